import re

import bpy
import numpy as np
import pytest
import zstandard
from bpy_extras.object_utils import world_to_camera_view
from kineme_blender.scene.character import CHARACTERS, add_character
from mathutils import Matrix
from mathutils.bvhtree import BVHTree

from kineme_backend.core.shipped import CHARACTER_FILES, asset_path
from kineme_backend.motion import EXPRESSION_SHAPES


@pytest.fixture
def scene():
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    yield bpy.context.scene
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


def points(item):
    return np.array([vertex.co for vertex in item.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices])


@pytest.fixture(params=CHARACTERS)
def armature(request, scene):
    return add_character(scene, request.param)


def part(armature, name):
    return next(item for item in armature.children if item.name.endswith(name))


def seen(armature, centre, reach):
    """The material that each of a grid of level rays meets first, around a point on the face."""
    graph = bpy.context.evaluated_depsgraph_get()
    items = [part(armature, name) for name in ("Head", "Eyes")]
    trees = [BVHTree.FromObject(item, graph) for item in items]
    found = []
    for x, z in np.random.default_rng(0).uniform(-reach, reach, (3000, 2)):
        hits = [tree.ray_cast((centre[0] + x, -1, centre[2] + z), (0, 1, 0)) for tree in trees]
        met = [(hit[3], hit[2], item.data) for hit, item in zip(hits, items, strict=True) if hit[0]]
        _, face, mesh = min(met, key=lambda hit: hit[0])
        found.append(mesh.materials[mesh.polygons[face].material_index].name.split()[-1])
    return found


@pytest.mark.parametrize("pitch", [-25, 0, 25])
def test_a_blink_hides_its_own_eye_wherever_that_looks(armature, pitch):
    def showing(side):
        names = seen(armature, armature.data.bones[f"eye.{side}"].head_local, 0.018)
        return sum(name in ("Eye", "Iris", "Pupil", "Glint") for name in names)

    for eye in (armature.pose.bones[f"eye.{side}"] for side in "LR"):
        rest = eye.bone.matrix_local.to_3x3()
        eye.rotation_quaternion = (rest.inverted() @ Matrix.Rotation(np.radians(-pitch), 3, "X") @ rest).to_quaternion()
    shapes = part(armature, "Head").data.shape_keys.key_blocks
    for name, shut, other in ("eyeBlinkLeft", "L", "R"), ("eyeBlinkRight", "R", "L"):
        shapes[name].value = 1
        assert showing(shut) == 0 and showing(other) > 200
        shapes[name].value = 0


def test_one_mesh_has_every_expression_and_an_open_jaw_shows_teeth(armature):
    (shapes,) = (item.data.shape_keys.key_blocks for item in armature.children if item.data.shape_keys)
    for name in EXPRESSION_SHAPES:
        for key in [shapes[name]] if name in shapes else [shapes[name + side] for side in ("Left", "Right")]:
            assert max((new.co - old.co).length for new, old in zip(key.data, shapes[0].data, strict=True)) > 0.001
    lips = armature.data.bones["oris05"].tail_local
    assert seen(armature, lips, 0.02).count("Teeth") < 15
    shapes["jawOpen"].value = 0.45
    assert seen(armature, lips, 0.02).count("Teeth") > 100


def test_both_files_are_small():
    assert sum(asset_path(name).stat().st_size for name in CHARACTER_FILES.values()) < 3_500_000


def test_the_hands_hang_beside_the_thighs(armature):
    hands, legs = (points(part(armature, name)) for name in ("Hands", "Legs"))
    assert abs(hands[:, 0]).max() < abs(legs[:, 0]).max() + 0.12
    assert hands[:, 2].mean() < armature.data.bones["upperleg01.L"].head_local.z
    assert legs[:, 2].min() == pytest.approx(0, abs=1e-3)


def test_it_has_makehumans_default_rig_and_every_vertex_follows_it(armature):
    bones = armature.data.bones
    assert len(bones) == 163
    assert [bone.name for bone in bones["head"].parent_recursive[:4]] == ["neck03", "neck02", "neck01", "spine01"]
    assert armature["kineme_character"]
    before = [points(item) for item in armature.children]
    armature.pose.bones["root"].location.x = 1
    for item, rest in zip(armature.children, before, strict=True):
        np.testing.assert_allclose(np.linalg.norm(points(item) - rest, axis=1), 1, atol=1e-4)


def test_the_camera_looks_it_in_the_eye(scene, armature):
    bpy.context.view_layer.update()
    left, right = (world_to_camera_view(scene, scene.camera, armature.data.bones[f"eye.{s}"].head_local) for s in "LR")
    assert left.x - 0.5 == pytest.approx(0.5 - right.x, abs=1e-3)
    assert left.x > 0.52
    assert scene.camera.location.z == pytest.approx(armature.data.bones["eye.L"].head_local.z, abs=0.01)


def test_two_characters_are_independent_and_need_bring_no_stage(scene):
    one, other = (add_character(scene, camera=False, lights=False) for _ in range(2))
    assert {item.type for item in scene.objects} == {"ARMATURE", "MESH"}
    assert scene.world is None
    rest = [points(item) for item in other.children]
    one.pose.bones["head"].location.x = 1
    for item, before in zip(other.children, rest, strict=True):
        np.testing.assert_array_equal(points(item), before)


@pytest.mark.parametrize("name", CHARACTER_FILES.values())
def test_the_file_holds_no_path(name):
    with zstandard.open(asset_path(name)) as file:
        assert not re.findall(rb"/(?:home|root|tmp|usr|work|Users)/", file.read())
