"""Properties of notes, over random takes that are smooth functions of time, and known answers."""

from dataclasses import replace

import numpy as np
import pytest

from kineme_backend import read_notes
from kineme_backend.api import revision
from kineme_backend.api.revision import redo, revise
from kineme_backend.core.errors import KinemeError
from kineme_backend.model import load_model
from kineme_backend.motion import HeadMotion
from kineme_backend.spans import Span
from kineme_backend.synthesis.direction import GESTURES, Cue, Direction, Gesture
from tests.seeds import seeded
from tests.synthesis.measures import directed, jerk, write_voice

CASES = range(40)
RATES = (5, 12, 23.976, 30, 60, 240)
STILL = HeadMotion.at_rate(np.zeros((600, 3)), 30)


def swinging(rng, times, period_s=None):
    """Swings from 0.1 to 2 Hz, at about 25 degrees a second on each axis."""
    hz = np.geomspace(0.1, 2, 8) * rng.uniform(0.8, 1.2, (3, 8))
    hz = np.ceil(hz * period_s) / period_s if period_s else hz
    phases = 2 * np.pi * (hz * (times - times[0])[:, None, None] + rng.random((3, 8)))
    return HeadMotion(times, (np.minimum(2 / hz, 4) * np.sin(phases)).sum(axis=2))


def any_take(rng, rates=RATES):
    """At any rate, on a late and uneven clock, far from the neutral pose, and with the other channels."""
    rate_hz = rng.choice(rates)
    frames = np.arange(round(rng.uniform(8, 20) * rate_hz))
    times = rng.choice([0, -3, 3600.4]) + (frames + rng.choice([0, 0.3]) * rng.uniform(-1, 1, len(frames))) / rate_hz
    angles = swinging(rng, times).angles + rng.choice([0, 50]) * rng.normal(size=3)
    return HeadMotion(times, angles, rng.random((len(times), 2)), rng.random(len(times)))


def with_gaps(rng, take):
    angles = take.angles.copy()
    for first in rng.choice([0, *rng.integers(len(take), size=3)], 2):
        angles[first : first + 1 + rng.integers(len(take) // 4)] = np.nan
    return replace(take, angles=angles)


def any_span(rng, take, label, lengths=(0, 0.01, 0.5, 3, 100)):
    length = rng.choice(lengths)
    start = rng.uniform(take.times[0] - length, take.times[-1])
    return Span(start, start + length, label)


def any_pose(rng):
    angles = rng.uniform(-80, 80, 3).round(2)
    return angles, "pose {} {} {}".format(*angles)


def any_note(rng, take):
    labels = [f"scale {rng.uniform(0, 3)} 0.5 0", "hold", any_pose(rng)[1], "hit", str(rng.choice(GESTURES)), "nod x3"]
    return any_span(rng, take, str(rng.choice(labels)))


def nearest(take, time):
    return np.abs(take.times - time).argmin()


def during(take, span, margin_s=0):
    return (span.start - margin_s <= take.times) & (take.times <= span.end + margin_s)


def steps(take):
    return np.linalg.norm(np.diff(take.angles, axis=0), axis=1)


@pytest.mark.parametrize("case", CASES)
def test_notes_change_nothing_beyond_two_seconds_and_keep_gaps_and_channels(case):
    rng = seeded(case)
    take = with_gaps(rng, any_take(rng, (0.7, *RATES)))
    take = take[rng.random(len(take)) > rng.choice([0, 0.3])]
    before, notes = take.angles.copy(), [any_note(rng, take) for _ in range(rng.integers(1, 5))]
    new = revise(take, notes)
    far = ~np.any([during(take, note, 2) for note in notes], axis=0)
    assert new.angles[far].tobytes() == before[far].tobytes() and take.angles.tobytes() == before.tobytes()
    assert (np.isfinite(new.angles) == np.isfinite(before)).all()
    assert all((getattr(new, name) == getattr(take, name)).all() for name in ("times", "position", "confidence"))


@pytest.mark.parametrize("case", CASES)
def test_a_pose_is_met_whatever_came_before(case):
    rng = seeded(case)
    take, (angles, label) = with_gaps(rng, any_take(rng)), any_pose(rng)
    note = any_span(rng, take, label)
    new = revise(take, [*(any_note(rng, take) for _ in range(3)), note])
    held = during(take, note)
    held[[nearest(take, note.start), nearest(take, note.end)]] = True
    assert (np.abs(new.angles[held & take.present] - angles) < 0.1).all()


@pytest.mark.parametrize("case", CASES)
def test_a_hit_bottoms_out_on_its_frame_while_the_head_moves_quickly(case):
    rng = seeded(case)
    take = any_take(rng, RATES[1:])
    time = rng.uniform(take.times[0] + 1, take.times[-1] - 1)
    take = replace(take, angles=take.angles + np.outer(take.times - time, (rng.uniform(-100, 100), 0, 0)))
    new, near = revise(take, [Span(time, time, "hit")]), np.abs(take.times - time) < 0.13
    assert np.where(near, new.angles[:, 0], np.inf).argmin() == nearest(take, time)
    assert 3 < (take.angles - new.angles)[nearest(take, time), 0] < 8


@pytest.mark.parametrize("case", CASES)
def test_a_hold_keeps_its_first_pose_and_some_but_at_most_a_quarter_of_the_speed(case):
    rng = seeded(case)
    take = any_take(rng)
    note = any_span(rng, take, "hold", (0.5, 3, 100))
    new, held, first = revise(take, [note]), during(take, note), nearest(take, note.start)
    shares = (steps(new) / steps(take))[held[1:] & held[:-1]]
    assert ((shares > 0.1) & (shares <= 0.25)).all()
    assert np.abs(new.angles[first] - take.angles[first]).max() <= steps(take)[max(first - 1, 0) : first + 1].max()


@pytest.mark.parametrize("rate_hz", [12, 30, 120])
def test_scale_keeps_the_posture(rate_hz):
    times = np.arange(20 * rate_hz) / rate_hz
    posture, movement = np.outer(times, (1, -2, 0)) + np.array([5, 60, -8]), 6 * np.sin(2 * np.pi * times)[:, None]
    take, note = HeadMotion(times, posture + movement), Span(5, 15, "scale 2,0.3,0")
    expected = posture + movement * (2, 0.3, 0)
    assert np.abs(revise(take, [note]).angles - expected)[during(take, note)].max() < 0.1
    assert (revise(take, [Span(0, 20, "scale 1")]).angles == take.angles).all()


@pytest.mark.parametrize("case", CASES)
def test_a_note_adds_no_jerk_beyond_the_takes_own(case):
    rng = seeded(case)
    take = swinging(rng, np.arange(0, 30, 1 / rng.choice([24, 60, 240])))
    for label in ("scale 0", "scale 0.5", "hold", "pose {} {} {}".format(*rng.uniform(-20, 20, 3))):
        new = revise(take, [any_span(rng, take, label)])
        assert jerk(new.angles).max() < 1.5 * jerk(take.angles).max()


@pytest.mark.parametrize("label", ["scale 2", "hold", "pose 9 30 0", "hit", "nod x2", "turn-left", "kineme 1", "redo"])
def test_neither_velocity_nor_acceleration_has_a_step(label, trained):
    """The largest change from one sample to the next would then not shrink with the time between them."""
    takes = [swinging(seeded(), np.arange(12 * rate_hz) / rate_hz) for rate_hz in (500, 2000)]
    coarse, fine = (jerk(revise(take, [Span(4, 7, label)], model=trained).angles).max() for take in takes)
    assert fine * 4**3 < 1.5 * coarse


def test_notes_apply_in_their_order():
    take, pose, nod = swinging(seeded(), STILL.times), Span(4, 8, "pose 0 20 0"), Span(5, 5, "nod")
    assert np.ptp(revise(take, [nod, pose]).angles[120:240, 0]) < 0.1
    assert np.ptp(revise(take, [pose, nod]).angles[120:240, 0]) > 7
    notes = [Span(3, 6, "scale 2"), nod, pose, Span(5, 7, "hold"), Span(6, 6, "hit")]
    in_turn = take
    for note in notes:
        in_turn = revise(in_turn, [note])
    assert (revise(take, notes).angles == in_turn.angles).all()


@pytest.mark.parametrize("case", range(10))
def test_poses_close_together_are_all_met_in_any_order(case):
    rng = seeded(case)
    take, frames = swinging(rng, STILL.times), 100 + rng.integers(18, 45, 6).cumsum()
    poses = rng.uniform(-20, 20, (6, 3))
    notes = [Span(f / 30, f / 30, "pose {} {} {}".format(*pose)) for f, pose in zip(frames, poses, strict=True)]
    new = revise(take, [notes[n] for n in rng.permutation(6)])
    assert np.abs(new.angles[frames] - poses).max() < 0.1


def test_a_pose_far_from_the_take_is_not_overshot():
    swing = HeadMotion(STILL.times, np.outer(np.cos(2 * np.pi * STILL.times / 1.5), (-30, 0, 0)))
    assert revise(swing, [Span(6, 6, "pose 30 0 0")]).angles[:, 0].max() < 40


def test_a_pose_that_is_then_held_stays_met_and_a_take_can_end_on_one():
    notes = [Span(5, 5, "pose 0 30 0"), Span(5, 7, "hold"), Span(20, 20, "pose 1 2 3")]
    new = revise(swinging(seeded(), STILL.times), notes)
    np.testing.assert_allclose(new.angles[[150, -1]], [(0, 30, 0), (1, 2, 3)], atol=0.1)


def test_a_gesture_is_the_one_named_and_depends_on_no_other_note():
    nods = Span(10, 10, "nod x2")
    pitch = revise(STILL, [nods]).angles[:, 0]
    dips = np.flatnonzero((pitch[1:-1] < np.minimum(pitch[:-2], pitch[2:])) & (pitch[1:-1] < -5))
    assert len(dips) == 2 and not pitch[:301].any()
    others = revise(STILL, [Span(2, 2, "nod x2"), nods, Span(15, 15, "shake")]).angles[:, 0]
    assert (others[200:400] == pitch[200:400]).all() and (others[60:120] != pitch[300:360]).any()
    assert 25 < revise(STILL, [Span(3, 3, "turn-left")]).angles[:, 1].max() < 35
    assert revise(STILL, [Span(3, 3, "turn-left size=4")]).angles[:, 1].max() <= 70


def test_a_long_gesture_takes_the_time_that_it_needs():
    changed = STILL.times[revise(STILL, [Span(2, 2, "nod x10")]).angles.any(axis=1)]
    assert 7 < changed[-1] < 9


def test_a_kineme_plays_its_waveform_by_number_or_name(trained):
    codebook = trained.codebook
    number = np.ptp(codebook.waveforms, axis=1).max(axis=1).argmax()
    take = HeadMotion.at_rate(np.zeros((600, 3)), codebook.settings.rate_hz)
    labels = (f"kineme {number} size=0.5", f"kineme {codebook.names[number]} size=0.5")
    numbered, named = (revise(take, [Span(0, 0, label)], model=trained).angles for label in labels)
    waveform = codebook.waveforms[number]
    assert (numbered == named).all() and not named[take.times > 2].any()
    velocities = (np.diff(angles[: len(waveform)], axis=0).ravel() for angles in (named, waveform))
    assert np.corrcoef(*velocities)[0, 1] > 0.7


@pytest.mark.parametrize("case", range(10))
def test_a_redo_changes_its_span_and_nothing_else(case):
    rng = seeded(case)
    take = with_gaps(rng, any_take(rng))
    start = rng.uniform(take.times[0] - 1, take.times[-1] - 1)
    note = Span(start, start + rng.choice([2, 5, 100]), "redo")
    new, inside = revise(take, [note]), during(take, note)
    assert new.angles[~inside].tobytes() == take.angles[~inside].tobytes()
    assert np.isfinite(new.angles[inside]).all() and (new.angles != take.angles)[inside].mean() > 0.9


def test_a_redo_is_new_and_repeatable_and_its_own_words_win(monkeypatch):
    asked, generate = [], revision.generate
    monkeypatch.setattr(revision, "generate", lambda direction, model: asked.append(direction) or generate(direction))

    def used(label, start=2, end=6):
        revision._generated.cache_clear()
        revise(STILL, [Span(start, end, label)], direction)
        return asked[-1]

    direction = directed("joy", seed=7, timeline=(Cue(0, 20, "fear", 1),))
    plain, own = used("redo"), used("redo anger@3 seed=5")
    assert plain == used("redo") and plain.timeline == (Cue(-2, 18, "fear", 1),)
    assert len({direction.seed, plain.seed, own.seed, used("redo", 3, 7).seed, used("redo", 2, 7).seed}) == 5
    assert (own.emotion, own.intensity, own.timeline) == ("anger", 3, ())
    direction = replace(direction, seed=direction.seed + 1)
    assert used("redo anger@3 seed=5") == own and used("redo").seed != plain.seed


def test_redone_motion_is_kept_until_its_sound_changes(tmp_path, monkeypatch):
    calls, generate = [], revision.generate
    monkeypatch.setattr(revision, "generate", lambda *args: calls.append(args) or generate(*args))
    direction = directed(audio=write_voice(tmp_path / "voice.wav"), gestures=[Gesture("nod", 4)])
    for factor in (0.5, 0.6):
        revise(STILL, [Span(1, 3, f"scale {factor}"), Span(2, 6, "redo")], direction, load_model())
    assert len(calls) == 1
    write_voice(tmp_path / "voice.wav", rate_hz=8000)
    revise(STILL, [Span(2, 6, "redo")], direction)
    assert len(calls) == 2


def test_the_function_redo_is_a_redo_note():
    take = swinging(seeded(), STILL.times + 50)
    noted = revise(take, [Span(52, 57, "redo anger seed=3")])
    assert (redo(take, 52, 57, Direction("anger", seed=3)).motion.angles == noted.angles).all()


def test_a_redo_faces_where_the_take_does_and_is_free_past_its_end():
    aside, quiet = replace(STILL, angles=STILL.angles + np.array([9, 40, 0])), directed(amount=(0, 0, 0))
    new = revise(aside, [Span(2, 25, "redo")], quiet).angles
    assert np.abs(new[:, 1] - 40).max() < 0.1 and abs(new[-1, 0]) < 0.1


@pytest.mark.parametrize("label", ["scale 0.3", "hold", "pose 9 30 0", "hit", "turn-left", "redo"])
@pytest.mark.parametrize("span", [(0.2, 1), (-0.5, 1), (9.7, 11), (0, 10), (-5, 50), (0.5, 9.5), (0, 9.9), (1, 8)])
def test_a_loop_stays_seamless(label, span):
    take = swinging(seeded(), np.arange(1200) / 120, period_s=10)
    laps, quiet = HeadMotion.at_rate(np.tile(take.angles, (3, 1)), 120, -10), directed(amount=(0, 0, 0))
    new = revise(take, [Span(*span, label)], replace(quiet, loop=True)).angles
    bound = jerk(revise(laps, [Span(*span, label)], quiet).angles).max()
    assert jerk(np.tile(new, (2, 1))).max() < 3 * bound
    if label.startswith("pose"):
        assert np.abs(new[during(take, Span(*span, ""))] - (9, 30, 0)).max() < 0.1


@pytest.mark.parametrize("frames", [1, 2, 10])
@pytest.mark.parametrize("loop", [False, True])
def test_a_very_short_take_takes_notes(frames, loop):
    notes = [Span(0, 0, label) for label in ("scale 2", "hold", *["hit", "nod"] * (not loop), "pose 1 2 3")]
    np.testing.assert_allclose(revise(STILL[:frames], notes, Direction(loop=loop)).angles[0], (1, 2, 3))


def test_a_gesture_much_longer_than_a_loop_is_refused():
    with pytest.raises(KinemeError, match="too long for a loop of 2 s"):
        revise(STILL[:60], [Span(0, 0, "nod x10")], Direction(loop=True))


def test_repeated_times_are_kept_and_times_that_go_back_are_refused():
    take = swinging(seeded(), STILL.times)
    rows, notes = np.sort(np.r_[:600, 3, 150, 150]), [Span(5, 5, "pose 1 2 3")]
    assert (revise(take[rows], notes).angles == revise(take, notes).angles[rows]).all()
    twice = take[rows]
    twice.angles[151] = np.nan
    np.testing.assert_allclose(revise(twice, notes).angles[151:153], [[np.nan] * 3, (1, 2, 3)])
    with pytest.raises(KinemeError, match="its times go back at 0 s"):
        revise(take[np.r_[:600, :9]], notes)


@pytest.mark.parametrize(
    ("note", "message"),
    [
        (Span(21, 22, "hold"), "'hold' at 21 s: is outside the take, which runs from 0 to 19.967 s"),
        (Span(-3, -1, "nod"), "'nod' at -3 s: is outside"),
        (Span(3, 3, "redo"), "'redo' at 3 s: has no frame to redo"),
        (Span(3, 5, "redo glee"), "'redo glee' at 3 s: unknown emotion"),
        (Span(3, 3, "kineme 9999"), "at 3 s: a kineme must be"),
    ],
)
def test_a_note_that_cannot_apply_is_named(note, message):
    with pytest.raises(KinemeError, match=message):
        revise(STILL, [note])


@pytest.mark.parametrize("error", ["#DIV/0!", "#REF!", "#NAME?", "#N/A"])
def test_a_note_can_be_commented_out_but_a_spreadsheets_error_is_no_comment(tmp_path, error):
    (path := tmp_path / "notes.csv").write_text("start,end,label\n#1,2,hold\n# later\n3,,hit\n")
    assert read_notes(path) == [Span(3, 3, "hit")]
    path.write_text(f"start,end,label\n{error},2,hold\n3,,hit\n")
    with pytest.raises(KinemeError, match="line 2: has no start"):
        read_notes(path)
