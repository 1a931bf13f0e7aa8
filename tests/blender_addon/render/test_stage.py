import subprocess
import sys

import numpy as np
import pytest

from kineme_backend.core.errors import KinemeError
from tests.blender_addon.render.pictures import figure, middle, poses, rendered

RIGS = """
import os, sys
import bpy

os.chdir(sys.argv[1])
bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
scene = bpy.context.scene
save = lambda name: bpy.ops.wm.save_as_mainfile(filepath=os.path.abspath(name + ".blend"), copy=True)

bpy.ops.object.armature_add(enter_editmode=True)
rig = bpy.context.object
bones = rig.data.edit_bones
bones.remove(bones[0])
for height, name in enumerate(["Hips", "Spine", "Spine1", "Neck", "Head"]):
    bone = bones.new(name)
    bone.head, bone.tail, bone.parent = (0, 0, height), (0, 0, height + 1), bones[height - 1] if height else None
bpy.ops.object.mode_set(mode="OBJECT")
save("bones")

def box(size, place, colour):
    bpy.ops.mesh.primitive_cube_add(size=size, location=place)
    item, material = bpy.context.object, bpy.data.materials.new("paint")
    material.use_nodes = True
    material.diffuse_color = material.node_tree.nodes["Principled BSDF"].inputs["Base Color"].default_value = colour
    item.data.materials.append(material)
    return item

for part in box(1, (0, 0, 4.5), (0, 0.6, 0, 1)), box(0.3, (0, -0.65, 4.5), (0.8, 0, 0, 1)):
    part.vertex_groups.new(name="Head").add(range(8), 1, "REPLACE")
    part.parent = part.modifiers.new("Armature", "ARMATURE").object = rig
box(3, (0, 0, 4.5), (0, 0, 1, 1)).hide_render = True
part.hide_viewport = True
save("plain")
rig.location, rig.rotation_euler, rig.scale = (30, -7, 2), (0, 0, 2), (0.01,) * 3
save("moved")

rig.location, rig.rotation_euler, rig.scale = (0, 0, 0), (0, 0, 0), (1,) * 3
scene.render.fps, scene.frame_start = 24, 101
for frame, x in (101, 0), (125, 2):
    rig.location.x = x
    rig.keyframe_insert("location", frame=frame)
save("walking")
bpy.ops.object.camera_add(location=(0, -20, 4.5), rotation=(1.5708, 0, 0))
bpy.context.object.data.type, bpy.context.object.data.ortho_scale = "ORTHO", 8
bpy.ops.object.light_add(type="SUN", rotation=(1.5708, 0, 0))
bpy.context.object.data.color, bpy.context.object.data.energy = (1, 0, 0), 3
scene.view_settings.view_transform = "Standard"
scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 2, False
scene.render.use_border, scene.render.border_max_x, scene.render.resolution_percentage = True, 0.2, 10
if bpy.app.version < (5, 0):
    scene.use_nodes = True
    tree = scene.node_tree
    output = tree.nodes.new("CompositorNodeOutputFile")
    output.base_path = os.path.abspath("stray")
    tree.links.new(tree.nodes["Render Layers"].outputs[0], output.inputs[0])
save("shot")

tree = part.active_material.node_tree
texture = tree.nodes.active = tree.nodes.new("ShaderNodeTexImage")
texture.image = bpy.data.images.new("blue", 4, 4)
texture.image.generated_color = (0, 0, 1, 1)
tree.links.new(texture.outputs["Color"], tree.nodes["Principled BSDF"].inputs["Base Color"])
save("textured")
texture.image.source, texture.image.filepath = "FILE", "//gone.png"
save("texture missing")
os._exit(0)
"""
LEVEL = poses((0, 0, 0))


@pytest.fixture(scope="module")
def rigs(tmp_path_factory):
    """A green box for a head with a red nose, which is hidden in the viewport, in a blue box that does not render."""
    folder = tmp_path_factory.mktemp("rigs")
    subprocess.run([sys.executable, "-c", RIGS, folder], check=True, capture_output=True)
    return folder


def coloured(picture, channel):
    return picture[..., channel] > 1.5 * np.delete(picture, channel, axis=-1).max(axis=-1) + 20


def test_a_rig_without_a_camera_is_framed_wherever_it_stands(rigs, tmp_path):
    plain, moved = (rendered(tmp_path, LEVEL, rig=rigs / name)[0] for name in ("plain.blend", "moved.blend"))
    assert 0.08 < coloured(plain, 1).mean() < 0.25
    assert middle(coloured(plain, 0))[0] == pytest.approx(47.5, abs=1)
    assert not coloured(plain, 2).any()
    assert abs(plain - moved).mean() < 0.5


def test_the_added_camera_follows_a_character_who_walks(rigs, tmp_path):
    first, last = rendered(
        tmp_path, poses((0, 0, 0), (0, 0, 0), rate_hz=1), rig=rigs / "walking.blend", fps=1, labels=False
    )
    assert coloured(first, 1).any()
    assert abs(first - last).mean() < 0.1


def test_the_files_camera_and_animation_keep_their_own_speed(rigs, tmp_path):
    motion = poses((0, 0, 0), (0, 30, 0), rate_hz=1)
    frames = rendered(tmp_path, motion, (160, 160), rigs / "shot.blend", fps=10, labels=False)
    # The camera shows 20 pixels a unit, and the body has eased half of its two units after half a second.
    for frame, walked, yaw in (0, 0, 0), (5, 1, 15), (10, 2, 30):
        nose = 79.5 + 20 * (walked + 0.65 * np.sin(np.radians(yaw)))
        assert middle(coloured(frames[frame], 0))[0] == pytest.approx(nose, abs=1)


def test_a_take_longer_than_one_block_of_keys_has_no_seam(rigs, tmp_path):
    motion = poses(*30 * np.sin(2 * np.pi * np.arange(610) / 40)[:, None] * [0, 1, 0])
    frames = rendered(tmp_path, motion, (32, 32), rigs / "plain.blend", labels=False)
    assert abs(frames[10] - frames[0]).mean() > 1
    assert abs(frames[590:] - frames[30:50]).mean() < 0.05


def test_a_rig_with_textures_shows_them(rigs, tmp_path):
    assert coloured(rendered(tmp_path, LEVEL, rig=rigs / "textured.blend")[0], 2).any()


def test_a_rig_whose_textures_are_missing_is_not_magenta(rigs, tmp_path):
    red, green, blue = rendered(tmp_path, LEVEL, rig=rigs / "texture missing.blend")[0].T
    assert not (np.minimum(red, blue) > green + 60).any()


def test_cycles_uses_the_files_light_and_writes_nothing_else(rigs, tmp_path):
    before = sorted(rigs.iterdir())
    picture = rendered(tmp_path, LEVEL, (64, 64), rigs / "shot.blend", engine="cycles")[0]
    assert middle(coloured(picture, 0)) == pytest.approx((31.5, 31.5), abs=1.5)
    assert picture[..., 1].max() < 20
    assert sorted(rigs.iterdir()) == before


def test_the_preview_draws_the_shape_that_workbench_does(tmp_path):
    motion = poses((10, -25, 8))
    ours, theirs = (rendered(tmp_path, motion, (160, 120), engine=name)[0] for name in ("preview", "workbench"))
    assert (figure(ours) != figure(theirs)).mean() < 0.015
    assert abs(ours - theirs).mean() < 8


def test_a_rig_with_nothing_to_see_is_refused(rigs, tmp_path):
    with pytest.raises(KinemeError, match="has no mesh to render"):
        rendered(tmp_path, LEVEL, rig=rigs / "bones.blend")


@pytest.mark.parametrize("name", ["mpfb_game_engine.glb", "mpfb_mixamo.fbx", "mpfb_rigify.blend"])
def test_real_rigs_are_framed_and_move(shared, tmp_path, name):
    motion = poses((0, 0, 0), (0, 0, 25), rate_hz=1)
    level, tipped = map(figure, rendered(tmp_path, motion, rig=shared / "samples/rigs" / name, fps=1, labels=False))
    assert not level[:8].any()
    assert middle(level[:40])[0] == pytest.approx(47.5, abs=1)
    assert middle(tipped[:40])[0] < 42
