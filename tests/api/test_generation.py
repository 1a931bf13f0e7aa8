import numpy as np
import pytest

from benchmarks.measure import yardstick
from kineme_backend.api.generation import emotions_of, generate
from kineme_backend.api.revision import redo
from kineme_backend.core.errors import KinemeError
from kineme_backend.motion import HeadMotion
from kineme_backend.synthesis.curves import LIMITS_DEG
from kineme_backend.synthesis.direction import MAX_INTENSITY, Cue, Gesture
from tests.synthesis.measures import angles, directed, jerk, speed

EMOTIONS = ["neutral", "joy", "sadness", "anger", "fear", "surprise", "disgust", "amusement", "pride", "shame", "idle"]


def test_a_seed_gives_one_motion_whatever_the_length():
    first = angles("joy", 5, seed=3)
    assert (first == angles("joy", 5, seed=3)).all()
    assert angles("joy", 9, seed=3)[:150] == pytest.approx(first, abs=1e-6)
    assert np.abs(first - angles("joy", 5, seed=4)).mean() > 1


@pytest.mark.parametrize(("seconds", "fps", "frames"), [(0.01, 30, 1), (0.2, 24, 5), (2, 29.97, 60), (3, 0.5, 2)])
@pytest.mark.parametrize("loop", [False, True])
def test_any_length_and_rate(seconds, fps, frames, loop):
    motion = generate(directed(seconds=seconds, fps=fps, loop=loop, stillness=0.3)).motion
    assert motion.times == pytest.approx(np.arange(frames) / fps) and np.isfinite(motion.angles).all()


def test_a_higher_rate_samples_the_same_motion_smoothly():
    usual, fine = angles("anger", 6), angles("anger", 6, fps=120)
    assert fine[::4] == pytest.approx(usual, abs=1e-6)
    assert jerk(fine).max() * 4**3 < 3 * jerk(usual).max()


def test_amount_scales_each_axis():
    assert angles(seconds=4, amount=(0.5, 0, 0.25)) == pytest.approx(angles(seconds=4) * [0.5, 0, 0.25], abs=0.1)


def test_tempo_changes_the_speed_and_not_the_range():
    slow, fast = angles("joy", 160, tempo=0.5), angles("joy", 40, tempo=2)
    assert speed(fast).mean() / speed(slow).mean() == pytest.approx(4, rel=0.25)
    assert fast.std() == pytest.approx(slow.std(), rel=0.25)


@pytest.mark.parametrize("stillness", [0, 0.5, 1])
def test_stillness_is_about_the_share_of_holds(stillness):
    assert np.mean(speed(angles("joy", 180, stillness=stillness)) < 4) == pytest.approx(stillness, abs=0.12)


@pytest.mark.parametrize(
    "controls",
    [
        {},
        {"fps": 23.976},
        {"seconds": 0.7},
        {"timeline": (Cue(2, 4, "sadness"),)},
        {"gestures": (Gesture("nod", 3.8),)},
    ],
)
def test_a_loop_has_no_bump_and_no_repeated_frame(controls):
    controls = {"seconds": 4, "loop": True} | controls
    twice = np.array([np.tile(angles("joy", seed=seed, **controls), (2, 1)) for seed in range(100)])
    seam, steps = twice.shape[1] // 2, np.linalg.norm(np.diff(twice, axis=1), axis=2).mean(axis=0)
    assert jerk(twice)[:, seam - 3 : seam].mean() < 1.5 * jerk(twice).mean()
    assert steps[seam - 1] == pytest.approx((steps[seam - 2] + steps[seam]) / 2, rel=0.2)


@pytest.mark.parametrize("emotion", EMOTIONS)
def test_the_highest_intensity_stays_within_what_a_neck_does(emotion):
    motion = angles(emotion, 90, MAX_INTENSITY)
    assert ((LIMITS_DEG[0] <= motion) & (motion <= LIMITS_DEG[1])).all()
    assert 1 < np.median(speed(motion)) < 80 and speed(motion).max() < 700 and jerk(motion).mean() < 1.5


def test_idle_is_even_and_does_not_wander():
    takes = np.array([angles("idle", 20, seed=seed) for seed in range(40)])
    speeds = speed(takes).mean(axis=1)
    assert 0.4 * np.median(speeds) < speeds.min() and speeds.max() < 2.5 * np.median(speeds)
    minutes = angles("idle", 1200).reshape(20, -1, 3).mean(axis=1)
    assert np.abs(minutes - minutes.mean(axis=0)).max() < 6


def test_the_listed_emotions_are_the_shipped_ones():
    assert sorted(emotions_of()) == sorted(EMOTIONS)


def test_redo_changes_only_its_range_and_leaves_no_bump():
    olds = [generate(directed("joy", 8, seed=seed)).motion.starting_at(100) for seed in range(12)]
    news = [redo(old, 102, 106, directed("joy", seed=50 + seed)) for seed, old in enumerate(olds)]
    old, new = np.array([motion.angles for motion in olds]), np.array([new.motion.angles for new in news])
    assert (old[:, :61] == new[:, :61]).all() and (old[:, 180:] == new[:, 180:]).all()
    assert np.abs(old - new)[:, 90:150].mean() > 3
    assert jerk(new)[:, np.r_[55:80, 160:185]].mean() < 1.5 * jerk(new).mean()
    assert (news[0].kinemes[0].start, news[0].kinemes[-1].end) == (102, 106) == (news[0].emotions[0].start, 106)


def test_redo_follows_cues_on_the_motions_clock_and_fills_a_gap():
    still = np.zeros((200, 3))
    still[80:120] = np.nan
    direction = directed(amount=(0, 0, 0), gestures=(Gesture("turn-left", 53),))
    motion = redo(HeadMotion.at_rate(still, 25, 50), 51, 57, direction).motion
    assert motion.angles[:, 1].max() > 25 and 53.4 < motion.times[motion.angles[:, 1].argmax()] < 54.4


def test_redo_keeps_a_pose_beyond_the_limits_without_a_jump():
    turned = HeadMotion.at_rate(np.tile([0, 100.0, 0], (300, 1)), 30)
    assert speed(redo(turned, 1, 9, directed(amount=(0, 0, 0))).motion.angles).max() < 150


@pytest.mark.parametrize("times", [(3, 2), (20, 30), (1, 1), (np.nan, 2), (1, np.nan)])
def test_redo_refuses_a_range_without_frames(times):
    with pytest.raises(KinemeError, match="no frame to redo"):
        redo(HeadMotion.at_rate(np.zeros((150, 3)), 30), *times)


def test_it_passes_for_recorded(shared):
    real, emotions, _ = yardstick("corpus").read_manifest(shared / "corpora/mpi/manifest.csv")
    ours = [angles(str(emotion), 15, 1, seed) for seed, emotion in enumerate(emotions[::3])]
    figures = yardstick("realism").score(ours, real)
    assert figures["frechet"] <= 1 and figures["detector"] <= 0.68
    assert figures["hellinger"] <= 0.06 and 0.8 <= figures["jerk"] <= 1.2


def test_its_emotions_read(shared):
    clips = {e: [angles(e, 15, seed=seed) for seed in range(20)] for e in ("anger", "joy", "neutral", "sadness")}
    figures = yardstick("legibility").score(clips, shared / "corpora/ravdess/manifest.csv")
    assert figures["stranger"] >= 0.9 and figures["distinct"] >= 0.75 and figures["dynamics"] >= 0.6
