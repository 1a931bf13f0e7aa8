"""The eyes and the chest of generated takes."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from benchmarks.liveliness import figures, gaze, gaze_speeds, onsets
from kineme_backend import Cue, Gesture, Sound, generate
from kineme_backend.api.generation import generate_many
from tests.synthesis.measures import PHRASES, directed

ALIVE = {"eyes": True, "body": True}
CHANNELS = ("eyes", "blink", "chest")


def alive(*args, **controls):
    return generate(directed(*args, **ALIVE | controls)).motion


def seeds(count, *args, **controls):
    return [take.motion for take in generate_many(directed(*args, seed=n, **ALIVE | controls) for n in range(count))]


def at_face(motion):
    return np.hypot(*gaze(motion).T) < 4


@pytest.fixture(scope="module")
def takes(voice):
    lines = tuple(Sound(voice, start, 0.8, 8.6) for start in np.arange(0, 300, 8.6).tolist())
    cases = {name: {"emotion": name} for name in ("idle", "anger", "sadness")}
    cases |= {"speaking": {"audio": lines}, "listening": {"heard": lines}}
    performances = generate_many(directed(seconds=300, fps=60, **ALIVE, **case) for case in cases.values())
    return {name: performance.motion for name, performance in zip(cases, performances, strict=True)}


@pytest.mark.parametrize("name", ["idle", "anger", "sadness", "speaking", "listening"])
def test_five_minutes_are_within_the_normal_ranges(takes, name):
    found = figures(takes[name])
    least, most = (figures(takes["idle"])["blinks"] + 3, 33) if name == "speaking" else (8, 21)
    assert least <= found["blinks"] <= most
    assert found["steady"] >= 70 and 15 <= found["saccades"] <= 180
    assert all(0.15 <= found[axis] <= 0.8 for axis in ("pitch", "yaw", "roll"))
    assert (np.abs(takes[name].eyes) <= (32, 38)).all()


def test_a_listener_looks_at_the_other_about_twice_as_much(takes):
    assert 1.5 < at_face(takes["listening"]).mean() / at_face(takes["speaking"]).mean() < 2.6


def test_sadness_looks_down_and_anger_stares(takes):
    assert np.median(gaze(takes["sadness"])[:, 0]) < -12
    assert at_face(takes["anger"]).mean() > 0.8


def test_blinks_are_irregular_and_shut_faster_than_they_open(takes):
    blink = takes["idle"].blink
    waits, steps = np.diff(onsets(blink == 1)), np.diff(blink)
    assert waits.std() > 0.25 * waits.mean()
    assert (steps < 0).sum() > 1.5 * (steps > 0).sum()


def test_the_chest_is_no_copy_of_the_head(takes):
    head, chest = takes["anger"].angles, takes["anger"].chest
    for lag in range(0, 60, 6):
        assert np.corrcoef(np.roll(head, lag, axis=0).T, chest.T).diagonal(3).max() < 0.4
    assert np.corrcoef(*(np.linalg.norm(np.diff(own, axis=0), axis=1) for own in (head, chest)))[0, 1] > 0.25


def test_a_speaker_breathes_in_and_looks_away_to_begin_and_looks_back_to_end(voice):
    still = seeds(4, audio=voice, amount=(0, 0, 0))
    for start, end in PHRASES:
        rows = [round(30 * time) for time in (start - 0.6, start, start + 0.2, end - 0.2)]
        assert all(not at_face(take)[rows[2]] and at_face(take)[rows[3]] for take in still)
        assert all(take.chest[rows[1], 0] > take.chest[rows[0], 0] + 0.3 for take in still)


def test_the_eyes_lead_a_turn_and_hold_through_a_nod_and_a_shake():
    gestures = Gesture("turn-left", 2, 1.3), Gesture("nod", 6, 1.5, 3), Gesture("shake", 10, 1, 3)
    takes = seeds(8, seconds=13, fps=60, amount=(0, 0, 0), gestures=gestures)
    for take in takes:
        looked = gaze(take)
        assert (looked[120:, 1] > 28).argmax() < (take.angles[120:, 1] > 28).argmax() - 6
        assert 300 < gaze_speeds(take)[120:160].max() < 800
        assert at_face(take)[370:460].all() and at_face(take)[610:700].all()
    assert sum((take.blink[120:240] == 1).any() for take in takes) >= 7


def test_every_frame_rate_has_the_same_movement_and_shows_each_blink_shut(voice):
    takes = {fps: alive("fear", 20, audio=voice, fps=fps) for fps in (24, 25, 30, 60)}
    for fps, take in takes.items():
        step = np.gcd(fps, 60)
        for name in CHANNELS:
            assert_allclose(getattr(take, name)[:: fps // step], getattr(takes[60], name)[:: 60 // step], atol=1e-3)
        blinks = np.split(take.blink, onsets(take.blink > 0))[1:-1]
        assert blinks and all(own.max() == 1 for own in blinks)


@pytest.mark.parametrize("fps", [10, 24, 60])
def test_nothing_is_added_unasked_and_the_head_is_the_same(voice, fps):
    plain = directed("joy", 6, audio=voice, fps=fps)
    bare, eyes, body, face = (
        generate(replace(plain, **asked)).motion for asked in ({}, {"eyes": True}, {"body": True}, {"expression": True})
    )
    assert [set(take.channels) - {"angles"} for take in (bare, eyes, body, face)] == [
        set(),
        {"eyes", "blink"},
        {"chest"},
        {"expression"},
    ]
    assert all(np.array_equal(take.angles, bare.angles) for take in (eyes, body, face))


def test_takes_that_are_sampled_together_are_as_they_are_alone(voice):
    directions = [directed("joy", 5, **ALIVE), directed("idle", 3, fps=24, loop=True), directed(audio=voice, **ALIVE)]
    for direction, together in zip(directions, generate_many(directions), strict=True):
        alone = generate(direction)
        assert together.sampled == alone.sampled
        for name, values in alone.motion.channels.items():
            assert_allclose(together.motion.channels[name], values, atol=1e-2)


def test_a_loop_has_no_seam():
    takes = seeds(12, "joy", 4.3, fps=120, loop=True)
    for take in takes:
        bends = np.abs(np.diff(np.tile(take.chest, (2, 1)), 2, axis=0))
        assert bends[len(take) - 2 : len(take)].max() < 0.05
        assert abs(take.blink[0] - take.blink[-1]) < 0.2
    # A saccade may happen to cross the seam.
    assert sum(np.abs(gaze(take)[0] - gaze(take)[-1]).max() < 0.3 for take in takes) >= 9


@pytest.mark.parametrize("change", [{"gestures": (Gesture("turn-right", 9),)}, {"timeline": (Cue(9, 11.3, "shame"),)}])
def test_a_control_changes_nothing_far_away(change):
    before, after = alive("anger", 22), alive("anger", 22, **change)
    far = (before.times < 5.5) | (before.times > 15.8)
    assert np.abs(after.eyes - before.eyes).max() > 5
    for name in CHANNELS:
        assert_allclose(getattr(after, name)[far], getattr(before, name)[far], atol=1e-3)


def test_a_table_changes_the_eyes_alone_and_needs_no_columns_for_them(tmp_path):
    (old := tmp_path / "old.csv").write_text("emotion,pitch,synonyms\njoy,8,happy\n")
    (new := tmp_path / "new.csv").write_text("emotion,blinks,glances,gaze_pitch\njoy,3,4,-25\n")
    plain, same, other = (alive("joy", 40, table=table) for table in (None, old, new))
    assert_array_equal(same.eyes, plain.eyes)
    assert_array_equal(other.angles, plain.angles)
    assert other.blink.mean() > 1.5 * plain.blink.mean()
    assert gaze(other)[:, 0].mean() < gaze(plain)[:, 0].mean() - 5
