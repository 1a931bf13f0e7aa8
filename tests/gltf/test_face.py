"""The eyes, the blinks and the chest in a patched file, as an independent player shows them."""

from dataclasses import replace

import numpy as np
import pytest

from kineme_backend.motion import HeadMotion
from tests.gltf.figures import File, as_vrm, assert_only_gained_a_clip, degrees_off, figure, swaying
from tests.rotations import facing, to_rotation

TIMES = np.arange(31) / 30
WAVES = np.sin(TIMES[:, None] * [3, 4, 6] + [1, 2, 3])
BLINK = np.interp(np.arange(31), [6, 8, 9, 13], [0, 1, 1, 0])
LIVELY = replace(swaying(), eyes=WAVES[:, :2] * [12, 20], blink=BLINK, chest=WAVES * [6, 8, 4])


def named_shapes():
    file = figure()
    file.json["meshes"][0]["extras"] = {"targetNames": ["jawOpen", "eyeBlinkLeft"]}
    return file


def vrm_with_blink(version):
    file = as_vrm(version)
    if version:
        binds = {"morphTargetBinds": [{"node": file.index("Face"), "index": 1, "weight": 1}]}
        file.json["extensions"]["VRMC_vrm"]["expressions"] = {"preset": {"blink": binds}}
    else:
        group = {"presetName": "blink", "binds": [{"mesh": 0, "index": 1, "weight": 100}]}
        file.json["extensions"]["VRM"]["blendShapeMaster"] = {"blendShapeGroups": [group]}
    return file


def weights(file):
    return file.play("Kineme", TIMES)[file.index("Face"), "weights"]


@pytest.mark.parametrize(
    ("build", "bones"),
    [(named_shapes, ("Hips", "Spine2", "Head", "LeftEye")), (lambda: vrm_with_blink(1), ("b0", "b1", "b3", "b4"))],
)
def test_a_take_with_eyes_and_a_chest_shows_them(applied, build, bones):
    (hips, chest, head, eye), after = bones, applied(build(), LIVELY)
    assert degrees_off(after.turned("Kineme", TIMES, head, chest), LIVELY) < 0.01
    assert degrees_off(after.turned("Kineme", TIMES, chest, hips), to_rotation(LIVELY.chest)) < 0.01
    assert facing(after.turned("Kineme", TIMES, eye, head)) == pytest.approx(LIVELY.eyes, abs=0.01)
    assert weights(after) == pytest.approx(np.c_[0 * BLINK, BLINK], abs=1e-5)
    assert after.json["nodes"] == build().json["nodes"]


def test_a_vrm_of_version_0_blinks(applied):
    assert weights(applied(vrm_with_blink(0), LIVELY))[:, 1] == pytest.approx(BLINK, abs=1e-5)


@pytest.mark.parametrize(("motion", "settings"), [(swaying(), {}), (LIVELY, {"eyes": False, "body": False})])
def test_nothing_is_added_unasked(applied, motion, settings):
    after = applied(named_shapes(), motion, settings)
    assert set(after.play("Kineme", TIMES)) == {(after.index(bone), "rotation") for bone in ("Neck", "Head")}


def test_eyes_that_follow_from_the_head_hold_the_gaze_through_a_shake(applied):
    shake = HeadMotion(TIMES, np.outer(np.sin(TIMES * 6 * np.pi), (0, 7, 0)))
    after = applied(figure(), shake, {"eyes": True, "body": True})
    assert np.ptp(facing(after.turned("Kineme", TIMES, "LeftEye", "Hips")), axis=0).max() < 1


def test_lip_keys_stay_under_the_blinks(applied, tmp_path):
    talking = named_shapes().key("Talk", "Face", "weights", [0, 0.55, 1], [0, 0, 1, 0, 0.2, 0])
    after = applied(talking, LIVELY)
    assert weights(after) == pytest.approx(np.c_[np.interp(TIMES, [0, 0.55, 1], [0, 1, 0.2]), BLINK], abs=1e-5)
    assert_only_gained_a_clip(File.load(tmp_path / "rig.glb"), after)
    assert weights(applied(after, replace(LIVELY, blink=0 * BLINK)))[:, 1] == pytest.approx(0)


def test_a_clips_own_eyes_and_blinks_are_left_alone(applied, caplog):
    caplog.set_level("INFO")
    acted = named_shapes().animate("Act", ["LeftEye"]).key("Act", "Face", "weights", [0, 1], [0, 0, 0, 1])
    after = applied(acted, LIVELY)
    assert weights(after)[:, 1] == pytest.approx(TIMES, abs=1e-5)
    assert degrees_off(*(after.turned(clip, TIMES, "LeftEye", "Head") for clip in ("Kineme", "Act"))) < 0.01
    assert "eyes have keys already" in caplog.text and "lids have keys already" in caplog.text


def test_a_lid_in_front_of_the_eye_slides_down_around_it(applied):
    file = figure(skinned=False)
    for side, x in ("Left", 0.03), ("Right", -0.03):
        place = np.linalg.inv(file.world("Head")[0]) @ [x, 1.705, 0.112, 1]
        lid = file.add("nodes", {"name": f"{side}UpperLid", "translation": place[:3].tolist()})
        file.node("Head")["children"].append(lid)
    after = applied(file, HeadMotion(TIMES, np.zeros((31, 3)), eyes=np.zeros((31, 2)), blink=BLINK))
    lever = after.world("LeftUpperLid", "Kineme", TIMES)[:, :3, 3] - [0.03, 1.7, 0.1]
    assert np.linalg.norm(lever, axis=1) == pytest.approx(0.013, abs=1e-5)
    assert lever[0, 1] == pytest.approx(0.005, abs=1e-5) and lever[8, 1] < -0.003


def test_another_character_is_looked_in_the_eyes(applied):
    file = figure().add_figure("Other", "Other", translation=[1, 0.3, 2], seed=1)
    after = applied(file, HeadMotion(TIMES, np.zeros((31, 3))), {"look_at": "Other"}, armature="Rig")
    pitch, yaw = facing(after.turned("Kineme", TIMES, "Head", "Hips"))[0]
    assert (pitch, yaw) == pytest.approx(np.degrees([np.arctan2(0.3, 2.31), np.arctan2(1, 2.08)]), abs=0.3)
