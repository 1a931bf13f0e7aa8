"""What `apply` adds to a glTF file, and what it leaves."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from kineme_backend.api.applying import apply
from kineme_backend.core.errors import KinemeError
from kineme_backend.formats import read_motion, write_motion
from tests.gltf.figures import File, as_vrm, assert_only_gained_a_clip, degrees_off, figure, swaying
from tests.rotations import to_rotation

TIMES, MOTION = swaying().times, to_rotation(swaying().angles)


def names(file):
    return [clip.get("name") for clip in file.json["animations"]]


def stage():
    """Two clips, a prop, lip sync, a camera, a light, extras, and an extension that nobody knows."""
    file = figure().animate("Idle").animate("Walk", ["Hips", "Head", "LeftArm"], seconds=0.5, seed=2)
    file.add_root(name="Prop", extras={"collider": "bôx"})
    file.add_root(
        name="Camera", camera=file.add("cameras", {"type": "perspective", "perspective": {"yfov": 1, "znear": 1}})
    )
    file.add_root(name="Sun", extensions={"KHR_lights_punctual": {"light": 0}})
    file.json["extensions"] = {"KHR_lights_punctual": {"lights": [{"type": "directional"}]}, "ACME_x": {"n": [1, None]}}
    file.json["extensionsUsed"] = ["ACME_x", "KHR_lights_punctual", "KHR_node_visibility"]
    file.node("Prop")["extensions"] = {"KHR_node_visibility": {"visible": True}}
    file.key("Idle", "Prop", "translation", [0.2, 0.7], [(0, 0, 0), (3, 0, 1)])
    file.key("Idle", "Prop", "scale", [0, 0.5, 1], np.repeat([(1, 1, 1), (2, 1, 1), (1, 3, 1)], 3, 0), "CUBICSPLINE")
    file.key("Idle", "Face", "weights", [0, 0.4, 1], [0, 255, 255, 0, 0, 255], kind="u1", normalized=True)
    file.key("Idle", "LeftFoot", "scale", [0], [(1, 2, 1)])
    file.key("Idle", None, "/cameras/0/perspective/yfov", [0, 1], [1, 0.5])
    visible = f"/nodes/{file.index('Prop')}/extensions/KHR_node_visibility/visible"
    return file.key("Idle", None, visible, [0, 0.3, 0.6], [1, 0, 1], "STEP", kind="u1")


@pytest.mark.parametrize("target", [".glb", ".gltf"])
@pytest.mark.parametrize("source", [".glb", ".gltf"])
def test_the_file_gains_one_clip_and_keeps_all_else(tmp_path, source, target):
    before, rig = stage(), stage().save(tmp_path / f"rig{source}")
    apply(swaying(), tmp_path / f"out{target}", rig=rig)
    after = File.load(tmp_path / f"out{target}")
    assert names(after) == ["Kineme", "Idle", "Walk"]
    assert_only_gained_a_clip(before, after)
    assert degrees_off(after.turned("Kineme", TIMES), before.turned("Idle", TIMES) * MOTION) < 0.01


def test_all_that_the_body_clip_moves_cycles_for_as_long_as_the_motion(applied):
    before, motion = stage(), swaying(3.5)
    after = applied(before, motion)
    assert after.length("Kineme") == pytest.approx(3.5)
    in_cycle = motion.times - np.maximum(np.ceil(motion.times - 1e-9) - 1, 0)
    wanted, found = before.play("Idle", in_cycle), after.play("Kineme", motion.times)
    assert found.keys() == wanted.keys()
    for target in wanted.keys() - {(before.index(bone), "rotation") for bone in ("Neck", "Head")}:
        assert found[target] == pytest.approx(wanted[target], abs=1e-4), target
    assert (
        degrees_off(after.turned("Kineme", motion.times), before.turned("Idle", in_cycle) * to_rotation(motion.angles))
        < 0.01
    )
    steps = [own for own in after.clip("Kineme")["samplers"] if own["interpolation"] == "STEP"]
    assert [after.json["accessors"][own["output"]]["componentType"] for own in steps] == [5121]


def test_a_loop_from_frame_1_starts_the_motion_there_and_cycles_without_a_pause(applied):
    frames, file = np.arange(1, 14), figure()
    file.key("Hop", "Hips", "translation", frames / 24, np.outer(np.sin((frames - 1) * np.pi / 6), (0, 1, 0)))
    after, times = applied(file, swaying(2, 24)), np.arange(1, 50) / 24
    assert degrees_off(after.turned("Kineme", times), swaying(2, 24)) < 0.01
    assert after.world("Hips", "Kineme", times)[:, 1, 3] == pytest.approx(np.sin(np.arange(49) * np.pi / 6), abs=1e-4)
    assert after.array(after.clip("Kineme")["samplers"][0]["input"])[:, 0] == pytest.approx(times)


def test_a_longer_body_clip_keeps_its_length_and_the_head_eases_in_and_out(applied):
    before, times = figure().animate("Idle", seconds=3), np.arange(91) / 30
    after = applied(before, settings={"start_frame": 20})
    added = before.turned("Idle", times).inv() * after.turned("Kineme", times)
    assert after.length("Kineme") == 3
    assert degrees_off(added[20:51], MOTION) < 0.01
    size = np.degrees(added.magnitude())
    assert size[np.r_[:9, 62:91]].max() < 0.01
    assert (np.diff(size[8:21]) > 0).all() and (np.diff(size[50:63]) < 0).all()


def test_a_default_pose_that_is_not_the_bind_pose_stays_and_the_head_turns_in_its_bound_axes(applied):
    bound, posed = figure(), figure()
    for bone, turn in (
        ("LeftArm", (1, 0, 0)),
        ("Hips", (0.1, 0.05, 0.1)),
        ("Spine2", (0, 0.3, 0)),
        ("Head", (0.2, 0.3, 0)),
    ):
        node = posed.node(bone)
        node["rotation"] = (Rotation.from_quat(node["rotation"]) * Rotation.from_rotvec(turn)).as_quat().tolist()
    after = applied(posed.animate("Step", ["LeftLeg"]))
    assert_only_gained_a_clip(posed, after)
    assert (after.index("LeftArm"), "rotation") not in after.play("Kineme", TIMES)
    wanted = posed.turned(None, TIMES, rest=bound) * MOTION
    assert degrees_off(after.turned("Kineme", TIMES, rest=bound), wanted) < 0.01


@pytest.mark.parametrize("interpolation", ["STEP", "CUBICSPLINE", "quantised", "pointer"])
def test_the_head_turns_from_wherever_any_kind_of_key_has_it(applied, interpolation):
    file, plain = figure(), figure()
    rest = Rotation.from_quat(file.node("Head")["rotation"])
    keys, times = (rest * Rotation.from_rotvec([(0, 0, 0), (0.4, 0.1, 0), (0, 0.2, 0.3)])).as_quat(), [0, 0.3, 1]
    if interpolation == "pointer":
        file.key("Idle", None, f"/nodes/{file.index('Head')}/rotation", times, keys)
        plain.key("Idle", "Head", "rotation", times, keys)
    elif interpolation == "quantised":
        plain = file.key("Idle", "Head", "rotation", times, np.round(keys * 127), kind="i1", normalized=True)
    else:
        spline = np.stack([keys[::-1] / 4, keys, keys[::-1] / 4], axis=1).reshape(-1, 4)
        plain = file.key("Idle", "Head", "rotation", times, keys if interpolation == "STEP" else spline, interpolation)
    after = applied(file)
    assert len(after.clip("Kineme")["channels"]) == 2
    assert degrees_off(after.turned("Kineme", TIMES), plain.turned("Idle", TIMES) * MOTION) < 0.01


def test_the_command_picks_the_body_clip_and_names_the_new_one(kineme, tmp_path):
    write_motion(swaying(0.5), tmp_path / "take.csv")
    common = "apply", tmp_path / "take.csv", "--rig", stage().save(tmp_path / "rig.glb"), "-o", tmp_path / "out.glb"
    assert "no clip named 'Run'; it has 'Idle', 'Walk'" in kineme(*common, "--clip", "Run", fails=True).err
    assert "has a clip of its own named 'Idle'" in kineme(*common, "--name", "Idle", fails=True).err
    assert not (tmp_path / "out.glb").exists()
    kineme(*common, "--clip", "Walk", "--name", "Walk and talk")
    after, times = File.load(tmp_path / "out.glb"), TIMES[:16]
    assert names(after) == ["Walk and talk", "Idle", "Walk"]
    assert degrees_off(after.turned("Walk and talk", times), after.turned("Walk", times) * MOTION[:16]) < 0.01


@pytest.mark.parametrize(
    ("rig", "output", "options", "message"),
    [
        ("rig.blend", "out.glb", {"clip": "Idle"}, "--clip needs a glTF or VRM file both"),
        ("rig.glb", "out.fbx", {"clip": "Idle"}, "--clip needs"),
        (None, "out.glb", {"name": "Talk"}, "--name needs"),
        (None, "out.vrm", {}, "only a VRM can be written as one"),
        ("rig.glb", "out.vrm", {}, "rig.glb: is no VRM"),
        ("rig.vrm", "out.fbx", {}, "a VRM is written as .glb, .gltf, .vrm"),
    ],
)
def test_what_a_pair_of_formats_cannot_do_is_refused(tmp_path, rig, output, options, message):
    figure().save(tmp_path / "rig.glb")
    with pytest.raises(KinemeError, match=message):
        apply(swaying(), tmp_path / output, rig=rig and tmp_path / rig, **options)


@pytest.mark.parametrize("suffix", [".glb", ".gltf"])
@pytest.mark.parametrize("build", [figure, stage])
def test_applying_again_gives_what_applying_once_does(tmp_path, build, suffix):
    rig, (first, again, once) = build().save(tmp_path / f"rig{suffix}"), (tmp_path / f"{n}{suffix}" for n in "abc")
    apply(swaying(4), first, rig=rig)
    apply(swaying(2), again, rig=first)
    apply(swaying(2), once, rig=rig)
    assert again.read_bytes() == once.read_bytes()


def test_clips_of_other_names_collect_and_are_layered_only_on_request(applied):
    walking = applied(stage(), clip="Walk", name="One")
    two = applied(walking, name="Two")
    assert degrees_off(two.turned("Two", TIMES), walking.turned("One", TIMES)) < 0.01
    both = applied(two, clip="One", name="Both")
    assert degrees_off(both.turned("Both", TIMES), walking.turned("One", TIMES) * MOTION) < 0.01
    redone = applied(both, clip="Idle", name="One")
    assert names(redone) == ["One", "Both", "Two", "Idle", "Walk"]
    assert degrees_off(redone.turned("Both", TIMES), both.turned("Both", TIMES)) < 1e-6


def test_a_clip_named_kineme_without_our_record_is_kept_and_not_doubled(applied):
    before = figure().animate("Kineme")
    for after in applied(before), applied(applied(before)):
        assert names(after) == ["Kineme.001", "Kineme"]
        assert degrees_off(after.turned("Kineme.001", TIMES), MOTION) < 0.01
        assert after.world("Spine2", "Kineme.001", TIMES) == pytest.approx(before.world("Spine2", "Kineme", TIMES))


@pytest.mark.parametrize("clip", [None, "Idle"])
def test_characters_take_their_motions_one_after_another(applied, clip):
    file = File().add_figure("Ann", "a:").add_figure("Bob", "b:", seed=3).animate("Idle", ["a:Head", "b:Neck"])
    with pytest.raises(KinemeError, match="several characters, 'Ann', 'Bob'; choose one with --armature"):
        applied(file)
    with pytest.raises(KinemeError, match="no armature named 'Cy'; it has 'Ann', 'Bob'"):
        applied(file, armature="Cy")
    for name in "Ann", "Bob", "Ann":
        file = applied(file, armature=name, clip=clip)
    assert names(file) == ["Kineme", "Idle"]
    for bones in ("a:Head", "a:Spine2"), ("b:Head", "b:Spine2"):
        assert degrees_off(file.turned("Kineme", TIMES, *bones), file.turned("Idle", TIMES, *bones) * MOTION) < 0.01


@pytest.mark.parametrize("version", [0, 1])
def test_a_vrm_is_known_by_its_table_and_stays_one(tmp_path, version):
    before = as_vrm(version)
    apply(swaying(), tmp_path / "out.vrm", rig=before.save(tmp_path / "avatar.vrm"))
    after, facing = File.load(tmp_path / "out.vrm"), Rotation.from_euler("y", 0 if version else np.pi)
    assert_only_gained_a_clip(before, after)
    assert degrees_off(facing.inv() * after.turned("Kineme", TIMES, "b3", "b1") * facing, MOTION) < 0.01
    assert degrees_off(read_motion(tmp_path / "out.vrm"), MOTION) < 0.01


def test_a_shot_list_writes_a_vrm(kineme, tmp_path):
    write_motion(swaying(), tmp_path / "take.csv")
    as_vrm(1).save(tmp_path / "avatar.vrm")
    (tmp_path / "shots.csv").write_text("output,motion,rig\nshot.vrm,take.csv,avatar.vrm\n")
    kineme("batch", tmp_path / "shots.csv")
    assert degrees_off(File.load(tmp_path / "shot.vrm").turned("Kineme", TIMES, "b3", "b1"), MOTION) < 0.01


def test_a_motion_or_a_cycle_past_the_limits_is_refused(applied):
    with pytest.raises(KinemeError, match="past the limit of 1,048,574 frames"):
        applied(figure(), swaying(40_000, 1))
    file = figure().key("Flicker", "Face", "weights", [0, 0.004], np.arange(2000) / 2000)
    with pytest.raises(KinemeError, match="limit of 100,000,000 numbers"):
        applied(file, swaying(600, 1))
