"""Keys that the animator has edited, added or deleted."""

import bpy
import numpy as np
import pytest
from kineme_blender.scene import curves
from kineme_blender.scene.layer import find_layer

from tests.blender_addon.scene.rigs import build_rig, degrees_off, turned
from tests.blender_addon.watching import played, reopened, swaying_file
from tests.seeds import SEED


def layer_curves(rig, bone="head"):
    return [curve for (path, _), curve in curves.curves_of(find_layer(rig).action).items() if f'"{bone}"' in path]


def keys_of(rig, first, last, bone="head"):
    """As the Graph Editor shows them."""
    return [
        [(*key.co, key.interpolation, key.type) for key in curve.keyframe_points if first <= key.co.x <= last]
        for curve in layer_curves(rig, bone)
    ]


def nearest(curve, frame):
    return min(curve.keyframe_points, key=lambda key: abs(key.co.x - frame))


def polish(rig, frame):
    """One edit of each sort, within 40 frames after this one."""
    one, two, three = layer_curves(rig)[-3:]
    key = nearest(one, frame + 10)
    key.co_ui.y, key.type = key.co.y + 0.1, "BREAKDOWN"
    one.keyframe_points.insert(frame + 25.5, 0.07)
    for key in reversed([key for key in two.keyframe_points if frame + 5 < key.co.x < frame + 35]):
        two.keyframe_points.remove(key)
    nearest(three, frame + 10).interpolation = "BOUNCE"
    key = nearest(three, frame + 30)
    key.interpolation, key.handle_right_type, key.handle_left_type = "BEZIER", "FREE", "FREE"
    key.handle_right.y += 0.05
    for curve in one, two, three:
        curve.update()


@pytest.fixture(params=[("QUATERNION", 0), ("XYZ", 0), ("QUATERNION", 0.5), ("XYZ", 0.5)], ids=str)
def rig(ops, tmp_path, request):
    rig = build_rig(bpy.context.scene, request.param[0], name="Hero")
    ops.import_motion(filepath=swaying_file(tmp_path / "sway.csv"), tolerance=request.param[1], eyes=True)
    return rig


def test_polish_survives_all_that_does_not_cover_it(ops, rig, tmp_path):
    polish(rig, 200)
    frames = np.arange(200, 240, 0.5)
    keys, seen = keys_of(rig, 200, 240), played(rig, frames)

    def mute(muted):
        bpy.data.objects["Hero"].kineme.take.notes[0].mute = muted

    for change in (
        lambda: ops.add_note(label="hold", frame_start=50, frame_end=100),
        lambda: ops.redo_range(frame_start=290, frame_end=400, emotion="anger"),
        ops.refresh,
        lambda: mute(True),
        lambda: (ops.generate(), ops.switch_take()),
        lambda: reopened(tmp_path / "shot.blend"),
        lambda: mute(False),
        lambda: (ops.remove_layer(), ops.switch_take()),
        lambda: ops.remove_note(index=1),
    ):
        change()
        rig = bpy.data.objects["Hero"]
        assert keys_of(rig, 200, 240) == keys
        assert np.abs(played(rig, frames) - seen).max() < 0.01


@pytest.mark.parametrize(
    "options", [{"eyes": False}, {"tolerance": 0}, {"tolerance": 0.2}, {"neck_share": 0.2}], ids=str
)
def test_polish_survives_other_keying_options(ops, rig, options):
    tolerance, plain = rig.kineme.tolerance, played(rig)
    polish(rig, 200)
    seen, (*_, edited, thinned, _) = played(rig), keys_of(rig, 206, 234)
    ops.refresh(**options)
    *_, now_edited, now_thinned, _ = keys_of(rig, 206, 234)
    assert not now_thinned and not thinned
    assert {key[0] for key in edited if key[3] == "BREAKDOWN" or key[0] % 1} <= {key[0] for key in now_edited}
    if "neck_share" in options:
        ops.refresh(neck_share=0.5)
    assert np.abs(seen - plain).max() > 5 and np.abs(played(rig) - seen).max() < 0.01 + 2 * max(
        tolerance, 0.2 * ("tolerance" in options)
    )


def test_polish_rides_on_a_note_that_covers_it_and_is_as_before_without_it(ops, rig, caplog):
    plain = turned(rig)
    ops.add_note(label="nod x2", frame_start=205)
    nodding = turned(rig)
    ops.remove_note()
    polish(rig, 200)
    keys, polished = keys_of(rig, 1, 481), turned(rig)
    ops.add_note(label="nod x2", frame_start=205)
    assert "keys that you edited" in caplog.text
    # Offsets of several degrees add only nearly as rotations compose.
    assert degrees_off(turned(rig), polished * plain.inv() * nodding) < 2.5 < degrees_off(nodding, plain) / 3
    ops.refresh()
    for rig.kineme.take.notes[0].frame_start in 215, 190, 300:
        pass
    ops.remove_note()
    assert keys_of(rig, 1, 481) == keys and degrees_off(turned(rig), polished) < 0.01


def test_polish_over_a_note_stays_as_an_offset_when_the_note_goes(ops, rig):
    plain = layer_curves(rig)[-1].evaluate
    values = [plain(frame) for frame in range(482)]
    ops.add_note(label="pose 10 20 0", frame_start=200)
    nearest(curve := layer_curves(rig)[-1], 200).co_ui.y += 0.1
    frame = round(nearest(curve, 200).co.x)
    ops.remove_note()
    assert curve.evaluate(frame) == pytest.approx(values[frame] + 0.1, abs=0.01)


def test_edits_at_the_ends_other_curves_and_modifiers_stay(ops, rig):
    one, two, three = layer_curves(rig)[-3:]
    one.keyframe_points.remove(one.keyframe_points[-1])
    one.keyframe_points.insert(-20, 0.1)
    two.modifiers.new("NOISE")
    action, deleted = find_layer(rig).action, (three.data_path, three.array_index)
    curves.remove_curve(action, deleted)
    curves.new_curve(action, ('pose.bones["arm.L"].location', 0)).keyframe_points.insert(5, 1)
    ends = [key.co.x for key in (one.keyframe_points[0], one.keyframe_points[-1])]
    ops.add_note(kind="HOLD", frame_start=200)
    ops.refresh(neck_share=0.3)
    found = curves.curves_of(action)
    assert deleted not in found and ('pose.bones["arm.L"].location', 0) in found and len(two.modifiers) == 1
    assert [key.co.x for key in (one.keyframe_points[0], one.keyframe_points[-1])] == ends


def test_polish_of_a_channel_that_is_no_longer_keyed_comes_back_with_it(ops, rig, caplog):
    key = nearest(layer_curves(rig, "eye.L")[1], 100)
    key.co_ui.y += 0.1
    frame, value = key.co
    ops.refresh(eyes=False)
    assert "eye.L" in caplog.text and not layer_curves(rig, "eye.L")
    ops.refresh(eyes=True)
    assert layer_curves(rig, "eye.L")[1].evaluate(frame) == pytest.approx(value, abs=1e-5)


def test_polish_keeps_its_time_at_another_frame_rate(ops, rig):
    key = nearest(layer_curves(rig)[1], 100)
    key.co_ui.y += 0.1
    frame, value = key.co
    bpy.context.scene.render.fps = 60
    ops.refresh()
    assert layer_curves(rig)[1].evaluate(1 + (frame - 1) * 2.5) == pytest.approx(value, abs=1e-3)


@pytest.mark.parametrize("seed", range(SEED, SEED + 3))
def test_any_notes_over_any_polish_go_without_trace(ops, rig, seed):
    rng = np.random.default_rng(seed)
    for frame in rng.choice(np.arange(-5, 445, 45), 4, replace=False):
        polish(rig, int(frame))
    keys, seen = keys_of(rig, -50, 500), played(rig)
    for label in rng.choice(["scale 0.3", "hold", "pose 9 -20 3", "hit", "shake x2", "redo fear"], 6):
        ops.add_note(label=label, frame_start=int(rng.integers(1, 470)))
        rng.choice(hero_notes := rig.kineme.take.notes[:]).mute = rng.random() < 0.3
        if rng.random() < 0.3:
            ops.refresh()
    for count in range(len(hero_notes), 0, -1):
        ops.remove_note(index=int(rng.integers(count)))
    assert keys_of(rig, -50, 500) == keys and np.abs(played(rig) - seen).max() < 0.01


def test_the_layer_s_curves_stay_open_for_editing_through_notes_and_takes(ops, rig):
    ops.generate()
    ops.switch_take()
    data, layer, plain = rig.animation_data, find_layer(rig), played(rig)
    data.nla_tracks.active, layer.strip.select = layer.track, True
    data.use_tweak_mode = True
    assert data.action == layer.action
    for change in lambda: ops.add_note(kind="HOLD"), ops.refresh, ops.switch_take, ops.switch_take, ops.remove_note:
        change()
        assert data.use_tweak_mode and data.action == rig.kineme.take.action
    assert np.abs(played(rig) - plain).max() < 0.05 and len(bpy.data.actions) == 3


def test_polish_is_dropped_only_on_request(ops, rig):
    plain = played(rig)
    polish(rig, 200)
    ops.refresh(keep_edits=False)
    assert np.abs(played(rig) - plain).max() < 0.01
