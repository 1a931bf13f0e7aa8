import re

import bpy
import numpy as np
import pytest
import zstandard
from bpy_extras.object_utils import world_to_camera_view
from kineme_blender.scene.character import add_character

from kineme_backend.core.shipped import asset_path


@pytest.fixture
def scene():
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    yield bpy.context.scene
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


def points(item):
    return np.array([vertex.co for vertex in item.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices])


def test_it_has_makehumans_default_rig_and_every_vertex_follows_it(scene):
    armature = add_character(scene)
    bones = armature.data.bones
    assert len(bones) == 163
    assert [bone.name for bone in bones["head"].parent_recursive[:4]] == ["neck03", "neck02", "neck01", "spine01"]
    assert armature["kineme_character"]
    before = [points(item) for item in armature.children]
    armature.pose.bones["root"].location.x = 1
    for item, rest in zip(armature.children, before, strict=True):
        np.testing.assert_allclose(np.linalg.norm(points(item) - rest, axis=1), 1, atol=1e-4)


def test_the_camera_looks_her_in_the_eye(scene):
    armature = add_character(scene)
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


def test_the_file_holds_no_path():
    with zstandard.open(asset_path("character.blend")) as file:
        assert not re.findall(rb"/(?:home|root|tmp|usr|work|Users)/", file.read())
