"""Eyes and a chest for recorded takes, and under notes."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from benchmarks.liveliness import gaze, gaze_speeds, onsets
from kineme_backend import Direction, HeadMotion, KinemeError, Model, Span, read_motion, redo, revise, write_motion
from kineme_backend.api.accompanying import following, with_chest, with_eyes
from kineme_backend.synthesis.curves import ease
from tests.seeds import SEED, seeded
from tests.synthesis.measures import restless, speed

TIMES = np.arange(20 * 60) / 60
CHANNELS = ("eyes", "blink", "chest")


def completed(motion):
    return with_eyes(with_chest(motion, SEED), SEED)


def turning(degrees):
    return np.outer(ease((TIMES - 5) / 0.7), degrees)


@pytest.fixture(scope="module")
def take():
    """Someone who looks straight ahead throughout."""
    moving = with_chest(restless(20, (2, 2, 1), fps=60), SEED)
    return replace(moving, eyes=-gaze(moving), blink=np.zeros(len(moving)))


@pytest.mark.parametrize(("head", "chest"), [((0, 25, 0), None), ((-20, 0, 0), None), ((0, 0, 0), (0, -25, 0))])
def test_the_eyes_arrive_before_the_head_and_then_hold(head, chest):
    motion = HeadMotion(TIMES, turning(head), chest=chest and turning(chest))
    looked, goal = gaze(with_eyes(motion, SEED)), gaze(motion)[-1]
    assert np.abs(looked[TIMES < 4.8]).max() < 1
    assert np.abs(looked[TIMES > 5.25] - goal).max() < 1.5


@pytest.mark.parametrize("axis", [0, 1])
def test_the_gaze_holds_through_nods_and_shakes(axis):
    swings = 10 * np.sin(2 * np.pi * 1.8 * TIMES) * ease(TIMES - 5) * ease(12 - TIMES)
    assert np.abs(gaze(with_eyes(HeadMotion(TIMES, np.outer(swings, np.eye(3)[axis])), SEED))).max() < 2.5


def test_a_still_head_blinks_and_breathes_and_no_glance_is_invented():
    still = HeadMotion.at_rate(np.tile([5.0, 30, 0], (9000, 1)), 30)
    seeing, breathing = with_eyes(still, SEED), with_chest(still, SEED).chest
    assert np.abs(seeing.eyes).max() < 1e-6 and 8 <= len(onsets(seeing.blink == 1)) / 5 <= 21
    assert 12 <= len(onsets(breathing[:, 0] > breathing[:, 0].mean())) / 5 <= 18
    assert 0.5 < np.ptp(breathing[:, 0]) < 2 and np.ptp(breathing[:, 1:], axis=0).max() < 1e-6


def test_what_a_take_has_is_kept(take):
    assert with_chest(take) is take and with_eyes(take) is take
    blinking, looking = with_eyes(replace(take, blink=None)), with_eyes(replace(take, eyes=None))
    assert blinking.eyes is take.eyes and blinking.blink.max() == 1
    assert looking.blink is take.blink and looking.eyes.any()


def test_an_excerpt_has_the_eyes_and_chest_of_the_whole_take():
    whole = restless(40).starting_at(1.7e9)
    expected, part = completed(whole)[450:750], completed(whole[270:930])[180:480]
    for name in CHANNELS:
        assert_allclose(getattr(part, name), getattr(expected, name), atol=1e-3)


@pytest.mark.parametrize(
    "times",
    [[3.0], [0, 0, 0], np.arange(40) * 5000.0, seeded().uniform(-5, 5, 200), np.r_[0:3:0.01, 90:93:0.07]],
    ids=["one", "repeated", "days", "unordered", "uneven"],
)
def test_any_times_will_do_and_what_is_missing_stays_so(times):
    angles = seeded().normal(0, 10, (len(times), 3))
    angles[10:20] = np.nan
    done = completed(HeadMotion(times, angles))
    for own in done, following(done, angles + 20):
        for name in CHANNELS:
            assert_array_equal(np.isfinite(getattr(own, name)).reshape(len(own), -1).all(axis=1), done.present)


def test_a_2d_track_is_refused():
    with pytest.raises(KinemeError, match="2D track"):
        with_eyes(HeadMotion(TIMES, np.full((len(TIMES), 3), np.nan), np.ones((len(TIMES), 2))))


def test_a_model_without_a_chest_uses_the_shipped_one():
    assert_array_equal(with_chest(restless(3), 1, Model()).chest, with_chest(restless(3), 1).chest)


def test_the_gaze_goes_to_a_pose_by_a_saccade_that_leads_and_comes_back(take):
    posed = revise(take, [Span(8, 11, "pose 0 40 0")])
    looked, during = gaze(posed)[:, 1], (TIMES > 8) & (TIMES < 11)
    assert np.abs(looked - gaze(replace(posed, eyes=None))[:, 1])[during].max() < 9
    assert (looked > 20).argmax() < (posed.angles[:, 1] > 20).argmax() - 9 and gaze_speeds(posed).max() > 300
    assert np.abs(looked[TIMES > 12.5]).max() < 3 and np.abs(posed.eyes).max() <= 38


@pytest.mark.parametrize("label", ["hit", "nod", "nod x3 size=1.2", "shake x2", "hold", "scale 0.5"])
def test_the_gaze_holds_through_other_notes(take, label):
    revised = revise(take, [Span(8, 11, label)])
    assert np.abs(revised.angles - take.angles).max() > 1
    assert np.abs(gaze(revised) - gaze(take)).max() < 1.5


@pytest.mark.parametrize("label", ["hold", "scale 0.2"])
def test_a_calmer_head_calms_the_chest(label):
    lively, during = completed(restless(20, (6, 6, 3), fps=60)), (TIMES > 5) & (TIMES < 15)
    assert speed(revise(lively, [Span(4, 16, label)]).chest)[during].mean() < 0.6 * speed(lively.chest)[during].mean()


@pytest.mark.parametrize("label", ["pose 10 -40 0", "hold", "hit", "turn left", "redo sadness"])
def test_samples_away_from_a_note_keep_every_bit(label):
    before = completed(restless(20, fps=60))
    after = revise(before, [Span(8, 11, label)])
    first, *_, last = TIMES[(after.angles != before.angles).any(axis=1)]
    far = (first - 0.5 > TIMES) | (last + 0.5 < TIMES)
    assert (after.chest != before.chest).any() and np.abs(np.diff(after.chest - before.chest, 2, axis=0)).max() < 0.3
    for name in CHANNELS:
        assert_array_equal(getattr(after, name)[far], getattr(before, name)[far])


def test_a_pose_at_the_start_of_a_loop_is_led_at_its_end(take):
    posed = revise(take, [Span(0, 2, "pose 0 40 0")], Direction(loop=True))
    assert gaze(posed)[np.r_[-30:30], 1].min() > 25


def test_the_eyes_go_to_a_pose_in_one_saccade_if_they_were_about_to_move_anyway():
    times = np.arange(450) / 30
    for glance_s in np.arange(5, 7, 0.1):
        eyes = np.outer(times > glance_s, (0, -15))
        take = HeadMotion(times, np.zeros((450, 3)), eyes=eyes)
        yaw = gaze(revise(take, [Span(7, 9, "pose 0 35 0")]))[:, 1]
        assert not 0 < np.count_nonzero(yaw[:210] < -10) < 10


def test_a_note_leaves_the_eyes_and_chest_of_an_earlier_note_nearby_alone():
    take, first = completed(restless(30)), Span(10, 14, "redo anger")
    before, after = (revise(take, notes) for notes in ([first], [first, Span(16.2, 17, "pose -6 28 5")]))
    for name in "eyes", "blink", "chest":
        assert_array_equal(*(getattr(own, name)[take.times < 14.2] for own in (before, after)))


def test_a_redo_that_fills_a_gap_fills_it_in_every_column():
    angles = restless(10).angles
    angles[120:150] = np.nan
    redone = redo(completed(HeadMotion.at_rate(angles, 30)), 3, 6).motion
    assert all(np.isfinite(values).all() for values in redone.channels.values())


def test_the_commands_write_and_carry_the_columns(kineme, tmp_path):
    take, notes, revised, redone = (tmp_path / f"{name}.csv" for name in ("take", "notes", "revised", "redone"))
    kineme("generate", "--seconds", 8, "--eyes", "--body", "-o", take)
    notes.write_text("start,end,label\n5,6,pose 0 40 0\n")
    kineme("revise", take, "--notes", notes, "-o", revised)
    lines = revised.read_text().splitlines()
    assert lines[0] == "time,pitch,yaw,roll,eye_pitch,eye_yaw,blink,chest_pitch,chest_yaw,chest_roll"
    assert lines[:60] == take.read_text().splitlines()[:60] and gaze(read_motion(revised))[165, 1] > 25
    write_motion(restless(6), take, force=True)
    kineme("generate", "--redo", take, "--range", "2,4", "--eyes", "-o", redone)
    assert set(read_motion(redone).channels) == {"angles", "eyes", "blink"}
