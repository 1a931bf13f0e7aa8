"""Takes in and out of FBX, glTF and .blend files."""

import json

import bpy
import numpy as np
import pytest
from kineme_blender.scene.exchange import _all_data, write_take
from kineme_blender.takes import read_file

from kineme_backend import ReadOptions
from kineme_backend.core.errors import KinemeError
from kineme_backend.motion import HeadMotion
from tests.blender_addon.scene.rigs import (
    animate,
    build_rig,
    degrees_off,
    plant_scripts,
    save,
    skin,
    swaying,
    turn_bone,
    turned,
)


def read_take(path, **names):
    return read_file(path, ReadOptions(**names))


@pytest.mark.parametrize("rate_hz", [30, 29.476])
@pytest.mark.parametrize("suffix", [".fbx", ".glb", ".gltf", ".blend"])
def test_a_take_comes_back_and_the_open_scene_is_untouched(scene, tmp_path, suffix, rate_hz):
    rig, motion, path = build_rig(scene, name="Take"), swaying(2, rate_hz), tmp_path / f"täke 1{suffix}"
    bpy.ops.object.mode_set(mode="POSE")
    scene.frame_set(7)
    data = _all_data()
    write_take(motion.starting_at(5), path)
    found = read_take(path)
    assert found.times == pytest.approx(motion.times, abs=1e-4)
    assert found.angles == pytest.approx(motion.angles, abs=0.01)
    assert (bpy.context.scene, bpy.context.object, rig.mode, rig.name) == (scene, rig, "POSE", "Take")
    assert (scene.frame_current, scene.render.fps, _all_data()) == (7, 24, data)
    assert list(tmp_path.iterdir()) == [path]


def test_gltf_has_true_seconds_and_the_subject_facing_forward(scene, tmp_path):
    write_take(HeadMotion.at_rate(np.outer(np.arange(31), [0, 1, 0]), 30000 / 1001), tmp_path / "take.gltf")
    document = json.loads((tmp_path / "take.gltf").read_text())
    ends = [document["accessors"][sampler["input"]]["max"][0] for sampler in document["animations"][0]["samplers"]]
    assert max(ends) == pytest.approx(1.001, abs=1e-5)
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "take.gltf"))
    assert degrees_off(turned(scene.objects["Take"], "Head", "Chest", [24.024]), HeadMotion([0], [[0, 30, 0]])) < 0.01


@pytest.mark.parametrize("suffix", [".fbx", ".glb", ".blend"])
def test_files_that_blender_wrote_give_the_head_against_the_chest(scene, tmp_path, suffix):
    rig = build_rig(scene, "XYZ")
    skin(rig)
    animate(rig)
    found = read_take(save(tmp_path / f"body{suffix}"))
    assert found.times == pytest.approx(np.arange(1, 26) / 24, abs=1e-4)
    assert degrees_off(turned(rig), found) < 0.05
    assert (
        degrees_off(turned(rig, "neck2", "hips"), read_take(tmp_path / f"body{suffix}", head="neck2", chest="hips"))
        < 0.05
    )


def test_several_characters_are_told_apart_by_name(scene, tmp_path):
    rigs = [build_rig(scene, name=name) for name in ("Ann", "Bob")]
    for seed, rig in enumerate(rigs):
        animate(rig, seed=seed)
    wanted, path = turned(rigs[1]), save(tmp_path / "two.blend")
    bpy.data.batch_remove(rigs)
    with pytest.raises(KinemeError, match="several characters, 'Ann', 'Bob'; choose one with --source-head"):
        read_take(path)
    assert degrees_off(wanted, read_take(path, head="Bob/")) < 0.01


def test_reading_runs_no_script_even_where_the_session_trusts_them(scene, tmp_path):
    rig = build_rig(scene)
    animate(rig)
    sign = plant_scripts(rig, tmp_path)
    path = save(tmp_path / "scripted.blend")
    bpy.data.objects.remove(rig)
    bpy.context.preferences.filepaths.use_scripts_auto_execute = True
    try:
        assert len(read_take(path)) == 25
    finally:
        bpy.context.preferences.filepaths.use_scripts_auto_execute = False
    assert not sign.exists()


@pytest.mark.parametrize("suffix", [".fbx", ".glb", ".gltf", ".blend"])
@pytest.mark.parametrize("damage", ["empty", "text", "cut"])
def test_a_damaged_file_gets_one_line(scene, tmp_path, suffix, damage):
    path = tmp_path / f"bad{suffix}"
    if damage == "cut":
        write_take(swaying(), path)
    path.write_bytes(path.read_bytes()[:900] if damage == "cut" else b"[1, 2]\n" * (damage == "text"))
    data = _all_data()
    with pytest.raises(KinemeError, match=rf"^[^\n]*bad\{suffix}: [^\n]+$"):
        read_take(path)
    assert _all_data() == data


def test_a_file_without_animation_or_armature_says_so(scene, tmp_path):
    with pytest.raises(KinemeError, match=r"empty\.blend: has no armature"):
        read_take(save(tmp_path / "empty.blend"))
    build_rig(scene)
    with pytest.raises(KinemeError, match=r"still\.blend: has no animation"):
        read_take(save(tmp_path / "still.blend"))


@pytest.mark.parametrize("suffix", [".blend", ".fbx"])
def test_a_stray_key_is_refused_by_its_frame(scene, tmp_path, suffix):
    rig, path = build_rig(scene), tmp_path / f"take{suffix}"
    for frame, angle in (0, 0), (100, 0.3), (1_000_000, 0.3):
        turn_bone(rig, "head", (angle, 0, 0), frame)
    if suffix == ".fbx":
        # The exporter samples the range, and then drops the keys between two that are the same.
        scene.frame_start, scene.frame_end = 0, 1_000_000
        options = {"bake_anim_use_all_actions": False, "bake_anim_use_nla_strips": False}
        bpy.ops.export_scene.fbx(filepath=str(path), bake_anim_step=100, **options)
    else:
        save(path)
    with pytest.raises(KinemeError, match=rf"take\{suffix}: has a key at frame 1000000"):
        read_take(path)
