"""The eyes, the lids and the face shapes, as Blender evaluates them."""

from dataclasses import replace

import bpy
import numpy as np
import pytest
from kineme_blender.scene import curves
from kineme_blender.scene.character import CHARACTERS, add_character
from kineme_blender.scene.face import choose_face, describe_face
from kineme_blender.scene.layer import apply_motion, mute_layer, refresh_layer, remove_layer, revise_layer
from kineme_blender.scene.rig_files import apply_to_file, open_rig
from kineme_blender.scene.shapes import shape_action

from kineme_backend.api.applying import apply
from kineme_backend.core.errors import KinemeError
from kineme_backend.motion import EXPRESSION_SHAPES, HeadMotion
from kineme_backend.retarget.settings import LayerSettings, RigChoice
from tests.blender_addon.scene.rigs import (
    animate,
    build_rig,
    degrees_off,
    lively,
    load,
    poses,
    save,
    shape_values,
    skin,
    swaying,
    turned,
)
from tests.gltf.figures import File
from tests.rotations import facing, to_angles, to_rotation

BLINKS = ("eyeBlinkLeft", "eyeBlinkRight")
TURNING_LIDS = [("lid_top", "head", (0, 0, 0), (0, -0.02, 0.006)), ("lid_bot", "head", (0, 0, 0), (0, -0.02, -0.008))]
SLIDING_LIDS = [(name, parent, tail, np.add(tail, (0, 0, 0.01))) for name, parent, _, tail in TURNING_LIDS]
CONTROL = [("eye_target", "head", (0, -0.3, 0), (0, -0.3, 0.02))]


def aim_eyes(rig):
    for side in "LR":
        track = rig.pose.bones[f"eye.{side}"].constraints.new("DAMPED_TRACK")
        track.target, track.subtarget = rig, f"eye_target.{side}"
    return rig


def lid_opening(rig, upper, lower, end):
    """(frames,) how far the upper lid's head or tail is above the lower one's, in the head."""
    played, bones = poses(rig), rig.pose.bones
    head = rig.data.bones["head"]
    to_rest = np.array(head.matrix_local) @ np.linalg.inv(played[:, bones.find("head")])
    heights = [to_rest @ played[:, bones.find(n)] @ [0, end * bones[n].length, 0, 1] for n in (upper, lower)]
    return (heights[0] - heights[1])[:, 2]


@pytest.mark.parametrize("tolerance", [0, 0.5])
@pytest.mark.parametrize("tracking", [False, True])
def test_the_eyes_do_what_the_take_says_over_any_body_animation(scene, tracking, tolerance):
    rig = aim_eyes(build_rig(scene, None, further=CONTROL)) if tracking else build_rig(scene, None)
    animate(rig)
    apply_motion(rig, lively(), scene, LayerSettings(tolerance_deg=tolerance))
    for eye in "eye.L", "eye.R":
        assert facing(turned(rig, eye, "head")) == pytest.approx(lively().eyes, abs=0.02 + 1.1 * tolerance)


@pytest.mark.parametrize("amount", [0, 0.5, 1])
def test_the_gaze_is_the_takes_however_much_of_the_chest_is_shown(scene, amount):
    rig, take = build_rig(scene), lively()
    apply_motion(rig, take, scene, LayerSettings(body_amount=amount))
    gaze = to_rotation(take.chest) * to_rotation(take.angles) * to_rotation(np.pad(take.eyes, ((0, 0), (0, 1))))
    assert facing(turned(rig, "eye.L", "hips")) == pytest.approx(facing(gaze), abs=0.02)


def test_eyes_are_added_only_when_asked_and_then_lead_a_turn(scene):
    rig, times = build_rig(scene), np.arange(97) / 24
    turn = HeadMotion(times, np.outer(np.interp(times, [2, 2.7], [0, 1]), (0, 35, 0)))
    scene.frame_end = 97
    apply_motion(rig, turn, scene)
    assert degrees_off(turned(rig, "eye.L"), turn) < 0.01
    apply_motion(rig, turn, scene, LayerSettings(eyes=True))
    gaze = facing(turned(rig, "eye.L"))[:, 1]
    assert np.argmax(gaze > 25) < np.argmax(turn.angles[:, 1] > 25) - 2
    assert gaze[[10, -1]] == pytest.approx([0, 35], abs=2)


@pytest.mark.parametrize(("lids", "end"), [(TURNING_LIDS, 1), (SLIDING_LIDS, 0)])
def test_lid_bones_meet_in_a_blink_and_follow_the_eye_between(scene, lids, end):
    rig, take = build_rig(scene, None, further=lids), lively()
    apply_motion(rig, take, scene)
    opening = lid_opening(rig, "lid_top.R", "lid_bot.R", end)
    assert -0.0015 < opening[8] <= 0 and opening[take.blink == 0].min() > 0.01
    assert np.corrcoef(opening[take.blink == 0], take.eyes[take.blink == 0, 0])[0, 1] > 0.95


def test_blink_shapes_follow_the_layer_and_are_given_back(scene):
    rig = build_rig(scene)
    face, blink = skin(rig, (*BLINKS, "smile")), lively().blink
    face.data.shape_keys.key_blocks["eyeBlinkRight"].value = face.data.shape_keys.key_blocks["smile"].value = 0.25
    layer = apply_motion(rig, lively(), scene)
    assert shape_values(face, "eyeBlinkLeft") == pytest.approx(blink, abs=1e-5)
    assert shape_values(face, "eyeBlinkRight") == pytest.approx(0.25 + 0.75 * blink, abs=1e-5)
    assert shape_values(face, "smile") == pytest.approx(0.25)
    layer.strip.frame_start_ui += 5
    refresh_layer(rig, scene)
    assert shape_values(face, "eyeBlinkLeft")[5:] == pytest.approx(blink[:-5], abs=1e-5)
    scene.frame_set(14)
    mute_layer(rig)
    assert shape_values(face, "eyeBlinkRight") == pytest.approx(0.25)
    mute_layer(rig, False)
    assert shape_values(face, "eyeBlinkLeft", [14]) == pytest.approx(1)
    remove_layer(rig)
    assert shape_values(face, "eyeBlinkLeft") == pytest.approx(0)
    assert not (bpy.data.actions or face.data.shape_keys.keys() or face.data.shape_keys.animation_data.nla_tracks)


def test_a_blink_that_was_edited_by_hand_outlasts_a_note_and_a_refresh(scene):
    rig, take = build_rig(scene), lively(12)
    take = replace(take, angles=take.angles / 10, eyes=take.eyes / 10)
    face, scene.frame_end = skin(rig, BLINKS), len(take)
    layer = apply_motion(rig, take, scene)
    for key in curves.curves_of(shape_action(layer.action))['key_blocks["eyeBlinkLeft"].value', 0].keyframe_points:
        key.co_ui.y /= 2
    revise_layer(rig, scene, take.angles + np.outer(np.interp(take.times, [8, 8.5], [0, 1]), (0, 60, 0)))
    refresh_layer(rig, scene, LayerSettings(neck_share=0.3))
    assert shape_values(face, "eyeBlinkLeft", [9]) == pytest.approx(0.5, abs=1e-4)
    assert shape_values(face, "eyeBlinkRight", range(180, 220)).max() > 0.99


def test_the_animators_eye_and_lid_keys_are_left_alone(scene, caplog):
    caplog.set_level("INFO")
    rig = build_rig(scene)
    face = skin(rig, BLINKS)
    animate(rig, ["eye.L"])
    for frame, face.data.shape_keys.key_blocks["eyeBlinkLeft"].value in (1, 0), (25, 1):
        face.data.shape_keys.key_blocks["eyeBlinkLeft"].keyframe_insert("value", frame=frame)
    eyes, lids = turned(rig, "eye.L", "head"), shape_values(face, "eyeBlinkLeft")
    apply_motion(rig, lively(), scene)
    assert degrees_off(turned(rig, "eye.L", "head"), eyes) < 0.01
    assert shape_values(face, "eyeBlinkLeft") == pytest.approx(lids) and not shape_values(face, "eyeBlinkRight").any()
    assert "eyes have keys already" in caplog.text and "lids have keys already" in caplog.text


def test_an_importers_level_keys_do_not_hide_the_blinks(scene):
    rig = build_rig(scene)
    face = skin(rig, (*BLINKS, "jawOpen"))
    for frame in 1, 25:
        face.data.shape_keys.key_blocks["jawOpen"].value = frame / 25
        for block in face.data.shape_keys.key_blocks[1:]:
            block.keyframe_insert("value", frame=frame)
    jaw = shape_values(face, "jawOpen")
    apply_motion(rig, lively(), scene)
    assert shape_values(face, "eyeBlinkLeft") == pytest.approx(lively().blink, abs=1e-5)
    assert shape_values(face, "jawOpen") == pytest.approx(jaw)


@pytest.mark.parametrize("lips_first", [True, False])
@pytest.mark.parametrize("name", CHARACTERS)
def test_a_lip_sync_strip_and_our_keys_coexist(scene, name, lips_first):
    rig = add_character(scene, name, camera=False, lights=False)
    face = next(item for item in rig.children if item.data.shape_keys and "jawOpen" in item.data.shape_keys.key_blocks)
    shapes, take = face.data.shape_keys, replace(lively(), expression=np.full((25, len(EXPRESSION_SHAPES)), 0.3))

    def add_lips():
        lips = curves.new_action("Lip sync", shapes)
        curves.set_keys(curves.new_curve(lips, ('key_blocks["jawOpen"].value', 0)), np.array([1, 25]), np.array([0, 1]))
        data = shapes.animation_data or shapes.animation_data_create()
        data.nla_tracks.new().strips.new("Lip sync", 1, lips)

    for step in (add_lips, lambda: apply_motion(rig, take, scene))[:: 1 if lips_first else -1]:
        step()
    assert shape_values(face, "jawOpen") == pytest.approx(np.linspace(0, 1, 25), abs=1e-5)
    assert shape_values(face, "eyeBlinkLeft") == pytest.approx(take.blink, abs=1e-5)
    assert shape_values(face, "browInnerUp", [5]) == pytest.approx(0.3)
    assert shape_values(face, "mouthSmileLeft", [5]) == pytest.approx(0 if lips_first else 0.3)
    refresh_layer(rig, scene, LayerSettings(expression=False))
    assert shape_values(face, "browInnerUp", [5]) == 0 and shape_values(face, "eyeBlinkLeft", [9]) == pytest.approx(1)


def test_a_users_face_gets_no_expression(scene):
    rig = build_rig(scene)
    face = skin(rig, ["jawOpen"])
    apply_motion(rig, replace(lively(), expression=np.full((25, len(EXPRESSION_SHAPES)), 0.3)), scene)
    assert face.data.shape_keys.animation_data is None


def test_a_rig_without_eyes_says_so_and_gets_the_rest(scene, caplog):
    caplog.set_level("INFO")
    rig = build_rig(scene)
    rig.data.bones["eye.L"].name, rig.data.bones["eye.R"].name = "globe.L", "globe.R"
    face = skin(rig, ["sleep"])
    apply_motion(rig, lively(), scene)
    assert "no eye bones" in caplog.text and "no lid bones or blink shapes" in caplog.text
    assert degrees_off(turned(rig), lively()) < 0.01

    choose_face(rig, ["globe.L", "globe.R"], blinks=["sleep"])
    assert describe_face(rig) == {"Eyes": ("globe.L", "globe.R"), "Lids": (), "Blinks": ("sleep",), "Spine": ("chest",)}
    refresh_layer(rig, scene)
    assert facing(turned(rig, "globe.L", "head")) == pytest.approx(lively().eyes, abs=0.02)
    assert shape_values(face, "sleep") == pytest.approx(lively().blink, abs=1e-5)
    with pytest.raises(KinemeError, match="no bone named 'orb'"):
        choose_face(rig, ["orb"])


def test_characters_that_share_a_mesh_do_not_blink_for_each_other(scene):
    rig, other = build_rig(scene), build_rig(scene, name="Other")
    face = skin(rig, BLINKS)
    skin(other).data = face.data
    apply_motion(rig, lively(), scene)
    assert not shape_values(face, "eyeBlinkLeft").any()


@pytest.mark.parametrize("suffix", [".glb", ".fbx"])
def test_eyes_blinks_and_chest_survive_export(scene, tmp_path, suffix):
    skin(build_rig(scene), BLINKS)
    apply_to_file(lively(), tmp_path / f"out{suffix}", RigChoice(save(tmp_path / "rig.blend")), LayerSettings(), 24)
    rig, frames = load(tmp_path / f"out{suffix}"), range(25)
    face = next(item for item in bpy.data.objects if item.type == "MESH" and item.data.shape_keys)
    assert shape_values(face, "eyeBlinkRight", frames) == pytest.approx(lively().blink, abs=0.01)
    assert facing(turned(rig, "eye.L", "head", frames)) == pytest.approx(lively().eyes, abs=0.1)
    assert to_angles(turned(rig, "chest", "hips", frames)) == pytest.approx(lively().chest, abs=0.1)


def test_an_exported_character_takes_another_motion_in_place_of_the_first(scene, tmp_path):
    skin(build_rig(scene), BLINKS)
    apply_to_file(lively(), tmp_path / "one.glb", RigChoice(save(tmp_path / "rig.blend")), LayerSettings(), 24)
    apply(swaying(), tmp_path / "two.glb", rig=tmp_path / "one.glb")
    played = File.load(tmp_path / "two.glb")
    assert not np.ptp(played.world("chest", "Kineme.001", np.arange(25) / 24), axis=0).any()
    assert all(path != "weights" for _, path in played.play("Kineme.001", [0.0]))


@pytest.mark.parametrize(
    ("file", "eye", "lids", "trunk"),
    [
        ("mpfb_default.blend", "eye.L", ("orbicularis03.L", "orbicularis04.L", 1), ("head", "spine01", "root")),
        (
            "mpfb_rigify.blend",
            "DEF-eye.L",
            ("lid.T.L.002", "lid.B.L.002", 0),
            ("DEF-spine.006", "DEF-spine.004", "DEF-spine"),
        ),
    ],
)
def test_makehumans_own_rigs_look_blink_and_breathe(shared, file, eye, lids, trunk):
    scene, rig = open_rig(shared / "samples" / "rigs" / file)
    (head, chest, hips), take, scene.frame_start, scene.frame_end = trunk, lively(), 1, 25
    scene.render.fps, scene.render.fps_base = 24, 1
    apply_motion(rig, take, scene)
    assert facing(turned(rig, eye, head)) == pytest.approx(take.eyes, abs=1)
    assert degrees_off(turned(rig, head, chest), take) < 0.1
    assert to_angles(turned(rig, chest, hips)) == pytest.approx(take.chest, abs=0.1)
    opening = lid_opening(rig, *lids)
    assert abs(opening[8]) < 0.15 * np.median(opening[take.blink == 0])
    apply_motion(rig, swaying(), scene)
    assert np.abs(to_angles(turned(rig, chest, hips))).max() < 0.01
