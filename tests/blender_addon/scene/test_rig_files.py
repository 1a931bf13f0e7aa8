"""`kineme apply`, judged by opening what it writes in a Blender that has no add-on."""

from itertools import product

import bpy
import numpy as np
import pytest
from kineme_blender.scene import curves
from kineme_blender.scene.clock import set_frame_rate
from kineme_blender.scene.layer import apply_motion, remove_layer
from scipy.spatial.transform import Rotation

from kineme_backend.api.applying import apply
from kineme_backend.core.errors import KinemeError
from kineme_backend.formats import write_motion
from kineme_backend.motion import HeadMotion
from kineme_backend.retarget.settings import RigChoice
from tests.blender_addon.scene.rigs import (
    animate,
    build_rig,
    degrees_off,
    load,
    plant_scripts,
    push_down,
    save,
    skin,
    swaying,
    turn_bone,
    turned,
)
from tests.rotations import to_angles, to_rotation

MOTION = to_rotation(swaying().angles)
SAMPLES = {
    "mpfb_default.blend": ("head", "spine01", ["spine03", "neck02", "head"]),
    "mpfb_rigify.blend": ("DEF-spine.006", "ORG-spine.004", ["torso", "chest", "neck", "head"]),
    "mpfb_cmu_mb.glb": ("Head", "Spine1", ["Spine", "Neck1", "Head"]),
    "mpfb_game_engine.glb": ("head", "spine_03", ["spine_02", "neck_01", "head"]),
    "mpfb_mixamo.fbx": ("mixamorig:Head", "mixamorig:Spine2", ["mixamorig:Spine1", "mixamorig:Neck"]),
}


@pytest.fixture
def take(tmp_path):
    write_motion(swaying(), tmp_path / "take.csv")
    return tmp_path / "take.csv"


def test_the_shipped_character_one_axis_at_a_time(scene, kineme, tmp_path):
    wave = 25 * np.sin(np.linspace(0, 2 * np.pi, 10))
    motion = HeadMotion.at_rate(np.kron(np.eye(3), wave[:, None]), 25, start_s=3)
    write_motion(motion, tmp_path / "axes.csv")
    kineme("apply", tmp_path / "axes.csv", "-o", tmp_path / "out.blend")
    rig, opened = load(tmp_path / "out.blend"), bpy.context.scene
    assert (opened.frame_start, opened.frame_end, opened.render.fps, bool(opened.camera)) == (1, 30, 25, True)
    assert to_angles(turned(rig, "head", "spine01")) == pytest.approx(motion.angles, abs=0.01)
    parts = [to_angles(turned(rig, bone, "spine01", [13]))[0, 1] for bone in ("neck01", "neck02", "neck03", "eye.L")]
    assert parts == pytest.approx(wave[2] * np.array([1 / 6, 2 / 6, 3 / 6, 0]), abs=0.01)


@pytest.mark.parametrize("suffix", [".glb", ".fbx"])
def test_the_shipped_character_as_a_clip_from_time_0(scene, tmp_path, suffix):
    apply(swaying(0.25), tmp_path / f"out{suffix}")
    rig = load(tmp_path / f"out{suffix}")
    assert degrees_off(turned(rig, "head", "spine01", range(7)), swaying(0.25)) < 0.05


@pytest.mark.parametrize("body", [False, True])
@pytest.mark.parametrize("name", SAMPLES)
def test_the_sample_rigs(scene, shared, tmp_path, name, body):
    (head, chest, moving), path = SAMPLES[name], shared / "samples" / "rigs" / name
    before = Rotation.identity()
    if body:
        rig = load(path)
        animate(rig, moving)
        before, path = turned(rig, head, chest, range(1, 26)), save(tmp_path / "body.blend")
    apply(swaying(), tmp_path / "out.blend", rig=path)
    assert degrees_off(turned(load(tmp_path / "out.blend"), head, chest, range(1, 26)), before * MOTION) < 0.05


@pytest.mark.parametrize(
    ("source", "target"), [pair for pair in product([".blend", ".glb", ".fbx"], repeat=2) if pair != (".glb", ".glb")]
)
def test_body_and_head_are_carried_together(scene, tmp_path, source, target):
    rig, frames = build_rig(scene, "XYZ"), range(1, 31)
    scene.render.fps, scene.frame_end = 30, 50
    skin(rig)
    turn_bone(rig, "hand.L", (0.4, 0, 0))
    animate(rig, ["chest", "neck1", "head", "arm.L"], frames=(1, 20, 50))
    head, hand = turned(rig, frames=frames), turned(rig, "hand.L", "hips")
    apply(swaying(29 / 30, 30), tmp_path / f"out{target}", rig=save(tmp_path / f"in{source}"))
    rig = load(tmp_path / f"out{target}", 30)
    assert degrees_off(turned(rig, frames=frames), head * to_rotation(swaying(29 / 30, 30).angles)) < 0.1
    assert degrees_off(turned(rig, "hand.L", "hips", range(1, 51)), hand) < 0.1


@pytest.mark.parametrize("suffix", [".glb", ".fbx"])
def test_strips_are_baked_on_a_bare_hidden_skeleton_at_an_ntsc_rate(scene, tmp_path, suffix):
    rig, rate_hz = build_rig(scene), 24000 / 1001
    set_frame_rate(scene, rate_hz)
    animate(rig)
    for frame, rig.pose.bones["hips"].location.x in (1, 0), (25, 2):
        rig.pose.bones["hips"].keyframe_insert("location", frame=frame)
    push_down(rig, blend_in=4)
    head, motion = turned(rig), swaying(1, rate_hz)
    rig.hide_set(True)
    apply(motion, tmp_path / f"out{suffix}", rig=save(tmp_path / "in.blend"))
    rig = load(tmp_path / f"out{suffix}")
    assert degrees_off(turned(rig, frames=np.arange(1, 26) * 1.001), head * to_rotation(motion.angles)) < 0.1
    assert rig.pose.bones["hips"].location.length == pytest.approx(2, abs=0.01)


@pytest.mark.parametrize("suffix", [".glb", ".fbx"])
def test_other_clips_are_kept_and_ours_plays_first(scene, tmp_path, suffix):
    rig = build_rig(scene)
    skin(rig)
    animate(rig, ["chest"], seed=5).name = "Amble"
    push_down(rig)
    rig.animation_data.nla_tracks[0].mute = True
    animate(rig, ["chest", "head"]).name = "Walk"
    turn_bone(rig, "hand.L", (0.5, 0, 0))
    head = turned(rig)
    apply(swaying(), tmp_path / f"out{suffix}", rig=save(tmp_path / "in.blend"))
    first = 0 if suffix == ".fbx" else 1
    assert degrees_off(turned(load(tmp_path / f"out{suffix}"), frames=range(first, first + 25)), head * MOTION) < 0.1
    rig = load(tmp_path / f"out{suffix}")
    assert degrees_off(turned(rig, "hand.L", frames=[5]), Rotation.identity()) == pytest.approx(28.65, abs=0.1)
    curves.assign(rig.animation_data, next(action for action in bpy.data.actions if "Amble" in action.name))
    assert degrees_off(turned(rig, frames=[5]), Rotation.identity()) < 0.1
    apply(swaying(), tmp_path / f"again{suffix}", rig=tmp_path / f"out{suffix}")
    playing = "Kineme" if suffix == ".glb" else "Walk"
    assert load(tmp_path / f"again{suffix}").animation_data.action.name.endswith(playing)
    assert sorted(action.name.rpartition("|")[2] for action in bpy.data.actions) == sorted({"Amble", "Walk", playing})


@pytest.mark.parametrize("suffix", [".glb", ".fbx"])
def test_what_constraints_do_is_exported(scene, tmp_path, suffix):
    rig = build_rig(scene)
    skin(rig)
    follow = rig.pose.bones["hand.L"].constraints.new("COPY_ROTATION")
    follow.target, follow.subtarget, follow.influence = rig, "head", 0.5
    path = save(tmp_path / "in.blend")
    apply_motion(rig, swaying(), scene)
    hand = turned(rig, "hand.L")
    apply(swaying(), tmp_path / f"out{suffix}", rig=path)
    assert degrees_off(turned(load(tmp_path / f"out{suffix}"), "hand.L", frames=range(25)), hand) < 0.1


def test_an_export_keeps_keys_past_the_scenes_range(scene, tmp_path):
    rig = build_rig(scene)
    animate(rig, frames=(1, 60))
    head = turned(rig, frames=[60])
    apply(swaying(), tmp_path / "out.glb", rig=save(tmp_path / "in.blend"))
    assert degrees_off(turned(load(tmp_path / "out.glb"), frames=[60]), head) < 0.1


def test_options_reach_the_rig(scene, kineme, take, tmp_path):
    build_rig(scene, name="Ann")
    build_rig(scene, name="Bob")
    common = "apply", take, "--rig", save(tmp_path / "two.blend"), "-o", tmp_path / "out.blend"
    assert "several characters, 'Ann', 'Bob'; choose one with --armature" in kineme(*common, fails=True).err
    kineme(*common, "--armature", "Bob", "--head", "neck2", "--neck-share", 0, "--start-frame", 20, "--tolerance", 1)
    load(tmp_path / "out.blend")
    assert (bpy.context.scene.frame_end, bpy.data.objects["Ann"].animation_data) == (44, None)
    assert 0.1 < degrees_off(turned(bpy.data.objects["Bob"], "neck2", "neck1", range(20, 45)), MOTION) < 1


def test_scripts_never_run_and_textures_are_still_found(scene, kineme, take, tmp_path):
    sign = plant_scripts(build_rig(scene), tmp_path)
    image = bpy.data.images.new("skin", 1, 1)
    image.source, image.filepath, image.use_fake_user = "FILE", "//skin.png", True
    kineme("apply", take, "--rig", save(tmp_path / "rig.blend"), "-o", tmp_path / "shots" / "out.blend")
    assert not sign.exists()
    assert [path.name for path in (tmp_path / "shots").iterdir()] == ["out.blend"]
    load(tmp_path / "shots" / "out.blend")
    assert bpy.data.images["skin"].filepath == "//../skin.png"
    assert bpy.data.texts["setup.py"].use_module


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--rig", "rig.blend", "-o", "rig.blend"], "would overwrite an input"),
        (["--rig", "none.glb"], "none.glb: no such file"),
        (["--rig", "take.csv"], "for a rig, end the name in one of"),
        (["--rig", "rig.blend", "--armature", "Bob"], "no armature named 'Bob'; it has 'Rig'"),
        (["--rig", "rig.blend", "--head", "nose"], "rig.blend: Rig: has no bone named 'nose'"),
        (["--rig", "rig.blend", "--look-at", "Ball"], "no other object named 'Ball'"),
        (["-o", "out.obj"], "for a character, end the name in"),
        (["--fps", "nan"], "--fps must be a number from 0.01"),
        (["--neck-share", "2"], "--neck-share must be a number from 0 to 1"),
    ],
)
def test_refusals_are_one_line_and_write_nothing(scene, kineme, take, monkeypatch, options, message):
    monkeypatch.chdir(take.parent)
    build_rig(scene)
    content = save(take.parent / "rig.blend").read_bytes()
    error = kineme("apply", take, "-o", "out.blend", *options, fails=True).err
    assert message in error and error.count("\n") == 1
    assert sorted(path.name for path in take.parent.iterdir()) == ["rig.blend", "take.csv"]
    assert (take.parent / "rig.blend").read_bytes() == content


def test_a_character_at_rest_in_another_scene_moves(scene, tmp_path):
    build_rig(scene).data.pose_position = "REST"
    bpy.context.window.scene = bpy.data.scenes.new("Edit")
    apply(swaying(), tmp_path / "out.blend", rig=save(tmp_path / "rig.blend"))
    assert degrees_off(turned(load(tmp_path / "out.blend")), MOTION) < 0.05


def test_a_mirrored_character_still_turns_to_its_own_left(scene, tmp_path):
    rig = build_rig(scene)
    rig.scale.x = -1
    apply_motion(rig, HeadMotion.at_rate([[0, 40, 0]] * 25, 24), scene)
    scene.frame_set(5)
    head, *eyes = (rig.matrix_world @ rig.pose.bones[name].head for name in ("head", "eye.L", "eye.R"))
    nose = (eyes[0] + eyes[1]) / 2 - head
    assert np.degrees(np.arctan2(nose.x, -nose.y)) == pytest.approx(40, abs=0.05)
    with pytest.raises(KinemeError, match="is mirrored"):
        apply(swaying(), tmp_path / "out.glb", rig=save(tmp_path / "rig.blend"))


@pytest.mark.parametrize("suffix", [".glb", ".fbx"])
def test_keys_before_frame_0_do_not_delay_the_motion(scene, tmp_path, suffix, caplog):
    rig = build_rig(scene)
    skin(rig)
    animate(rig, ["hand.L"], frames=(-30, 20))
    apply(swaying(), tmp_path / f"out{suffix}", rig=save(tmp_path / "rig.blend"))
    assert degrees_off(turned(load(tmp_path / f"out{suffix}"), frames=range(1, 26)), MOTION) < 0.1
    assert "before frame 0 is left out" in caplog.text


def test_an_empty_file_and_a_linked_character_are_named_as_such(scene, tmp_path):
    (tmp_path / "empty.fbx").touch()
    with pytest.raises(KinemeError, match="is empty"):
        apply(swaying(), tmp_path / "out.blend", rig=tmp_path / "empty.fbx")
    build_rig(scene)
    library = save(tmp_path / "library.blend")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(str(library), link=True) as (_, linked):
        linked.objects = ["Rig"]
    bpy.context.scene["crowd"] = linked.objects[0]
    with pytest.raises(KinemeError, match="make a library override"):
        apply(swaying(), tmp_path / "out.blend", rig=save(tmp_path / "shot.blend"))


def test_the_layers_of_other_characters_and_props_reach_a_gltf(scene, tmp_path):
    for name in "Hero", "Extra":
        skin(rig := build_rig(scene, name=name))
    apply_motion(rig, swaying(), scene)
    scene.collection.objects.link(prop := bpy.data.objects.new("Prop", None))
    for frame, prop.location.x in (1, 0), (25, 3):
        prop.keyframe_insert("location", frame=frame)
    push_down(prop)
    apply(swaying(), tmp_path / "out.glb", rig=RigChoice(save(tmp_path / "two.blend"), "Hero"))
    load(tmp_path / "out.glb")
    for name in "Hero", "Extra":
        assert degrees_off(turned(bpy.data.objects[name], frames=range(1, 26)), MOTION) < 0.1
    assert bpy.data.objects["Prop"].location.x == pytest.approx(3)


def test_a_partly_keyed_quaternion_comes_back_or_is_refused(scene):
    rig = build_rig(scene)
    hand = rig.pose.bones["hand.L"]
    hand.rotation_quaternion.x = 0.8
    hand.keyframe_insert("rotation_quaternion", index=1)
    apply_motion(rig, swaying(), scene)
    scene.frame_set(2)
    remove_layer(rig)
    scene.frame_set(3)
    assert hand.rotation_quaternion[:] == pytest.approx((1, 0.8, 0, 0))
    hand.rotation_quaternion.z = 0.3
    with pytest.raises(KinemeError, match=r"only a part of .*hand\.L"):
        apply_motion(rig, swaying(), scene)
    assert not rig.animation_data.nla_tracks
