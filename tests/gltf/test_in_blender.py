"""Blender's importer and exporter as the judges of what Kineme writes and reads."""

import bpy
import numpy as np
import pytest

from kineme_backend.api.applying import apply
from kineme_backend.formats import read_motion
from kineme_backend.retarget.settings import LayerSettings
from tests.blender_addon.scene.rigs import animate, build_rig, load, save, skin, turn_bone, turned
from tests.gltf.figures import File, as_vrm, assert_only_gained_a_clip, degrees_off, figure, swaying
from tests.rotations import to_rotation

MOTION = to_rotation(swaying().angles)


@pytest.fixture(autouse=True)
def scene():
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    yield bpy.context.scene
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


def test_body_and_head_are_carried_together(scene, tmp_path):
    rig, frames = build_rig(scene, "XYZ"), range(1, 32)
    scene.render.fps, scene.frame_end = 30, 50
    skin(rig)
    turn_bone(rig, "hand.L", (0.4, 0, 0))
    animate(rig, ["chest", "neck1", "head", "arm.L"], frames=(1, 20, 50))
    head, hand = turned(rig, frames=frames), turned(rig, "hand.L", "hips")
    apply(swaying(), tmp_path / "out.glb", rig=save(tmp_path / "in.glb"))
    rig = load(tmp_path / "out.glb", 30)
    assert degrees_off(turned(rig, frames=frames), head * MOTION) < 0.1
    assert degrees_off(turned(rig, "hand.L", "hips", range(1, 51)), hand) < 0.1


def test_a_file_that_blender_wrote_gives_the_head_against_the_chest(scene, tmp_path):
    rig = build_rig(scene, "XYZ")
    skin(rig)
    animate(rig)
    found = read_motion(save(tmp_path / "body.glb"))
    assert found.times == pytest.approx(np.arange(1, 26) / 24, abs=1e-4)
    assert degrees_off(turned(rig, frames=range(1, 26)), found) < 0.05


@pytest.mark.parametrize("tolerance", [0, 0.5])
def test_a_vrm_turns_its_head(tmp_path, tolerance):
    rig = as_vrm(1).save(tmp_path / "avatar.vrm")
    apply(swaying(), tmp_path / "out.vrm", LayerSettings(tolerance_deg=tolerance), rig=rig)
    assert degrees_off(turned(load(tmp_path / "out.vrm", 30), "b3", "b1", range(31)), MOTION) < (tolerance or 0.1)


def test_a_spline_that_does_not_loop_cycles_without_swinging(tmp_path):
    keys = np.outer([0, 0, 0, 0, 1, 0], (1, 0, 0))
    rig = figure().key("Slide", "Hips", "translation", [0, 1], keys, "CUBICSPLINE").save(tmp_path / "rig.glb")
    apply(swaying(3), tmp_path / "out.glb", rig=rig)
    hips, found = load(tmp_path / "out.glb", 30).pose.bones["Hips"], []
    for frame in 15, 30, 36, 45, 84:
        bpy.context.scene.frame_set(frame)
        found.append(hips.head.x)
    assert found == pytest.approx([0.5, 1, 0.104, 0.5, 0.896], abs=1e-3)


@pytest.mark.parametrize(
    ("name", "head", "chest"),
    [("kaykit_knight", "head", "chest"), ("mpfb_cmu_mb", "Head", "Spine1"), ("mpfb_game_engine", "head", "spine_03")],
)
def test_the_sample_rigs(shared, tmp_path, name, head, chest):
    path = shared / "samples" / "rigs" / f"{name}.glb"
    apply(swaying(), tmp_path / "out.glb", rig=path)
    before, after = File.load(path), File.load(tmp_path / "out.glb")
    assert_only_gained_a_clip(before, after)
    body = before.turned(before.json.get("animations", [{}])[0].get("name"), swaying().times, head, chest)
    # Blender takes many seconds over the knight's other clips.
    del after.json["animations"][1:]
    assert (
        degrees_off(turned(load(after.save(tmp_path / "first.glb"), 30), head, chest, range(31)), body * MOTION) < 0.1
    )
