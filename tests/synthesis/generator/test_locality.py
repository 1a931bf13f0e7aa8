"""A control that has a time changes nothing more than 3 s away."""

from dataclasses import replace

import numpy as np
import pytest
import soundfile

from kineme_backend import Cue, Gesture, KinemeCue, Sound, generate
from kineme_backend.synthesis.direction import GESTURES
from tests.seeds import seeded
from tests.synthesis.measures import directed

EMOTIONS = ("joy", "sadness", "anger", "idle", "neutral", "fear+joy", "shame:2+pride")


def random_cue(rng, seconds):
    start = rng.uniform(-1, seconds - 1)
    return Cue(start, start + rng.uniform(0.3, 5), str(rng.choice(EMOTIONS)), rng.choice([None, 0.5, 3.0]))


def random_gesture(rng, seconds):
    return Gesture(str(rng.choice(GESTURES)), rng.uniform(0, seconds), rng.uniform(0.5, 2), int(rng.integers(1, 3)))


def random_direction(rng, **controls):
    seconds = round(rng.uniform(20, 45))
    return directed(
        str(rng.choice(EMOTIONS)),
        seconds,
        rng.uniform(0, 3),
        int(rng.integers(1000)),
        fps=float(rng.choice([24, 29.97, 60])),
        timeline=tuple(random_cue(rng, seconds) for _ in range(rng.integers(3))),
        gestures=tuple(random_gesture(rng, seconds) for _ in range(rng.integers(3))),
        transition_s=float(rng.choice([0, 1, 1, 3, 7])),
        tempo=rng.uniform(0.6, 1.8),
        stillness=float(rng.choice([0, 0.4])),
        loop=bool(rng.integers(2)),
        **controls,
    )


def assert_local(before, after, spans):
    """The two directions' motions differ, and only within 3 s of the spans."""
    old, new = generate(before).motion, generate(after).motion
    laps = len(old) / before.fps * np.array([-1, 0, 1] if before.loop else [0])[:, None]
    away = np.min([np.maximum(start - old.times - laps, old.times + laps - end) for start, end in spans], axis=(0, 1))
    change = np.abs(old.angles - new.angles).max(axis=1)
    assert change[away > 3].max(initial=0) < 0.01 < change.max()


@pytest.mark.parametrize("case", range(16))
def test_adding_moving_or_removing_a_cue(case):
    rng = seeded(case)
    direction = random_direction(rng)
    cues = [replace(random_cue(rng, direction.seconds - 1), emotion="disgust", intensity=2.0) for _ in range(2)]
    cues = [replace(cue, start=cue.start + 1, end=cue.end + 1) for cue in cues]
    one, other = (replace(direction, timeline=(cue, *direction.timeline)) for cue in cues)
    spans = [(cue.start - direction.transition_s / 2, cue.end + direction.transition_s / 2) for cue in cues]
    assert_local(direction, one, spans[:1])
    assert_local(one, other, spans)


def test_a_long_cue_keeps_its_motion_when_one_of_its_ends_moves():
    shorter, longer = (directed(seconds=50, timeline=(Cue(start, 45, "anger"),)) for start in (8, 5))
    assert_local(shorter, longer, [(5, 8)])


@pytest.mark.parametrize("case", range(12))
def test_adding_moving_or_removing_a_gesture_or_a_kineme(case):
    rng = seeded(100 + case)
    direction = random_direction(rng)
    gestures = [replace(random_gesture(rng, direction.seconds - 1), repeats=1, size=1.0) for _ in range(2)]
    gestures = [replace(gesture, kind="nod") if direction.tempo < 1 else gesture for gesture in gestures]
    one, other = (replace(direction, gestures=(gesture, *direction.gestures)) for gesture in gestures)
    assert_local(direction, one, [(gestures[0].time,) * 2])
    assert_local(one, other, [(gesture.time,) * 2 for gesture in gestures])
    cue = KinemeCue(int(rng.integers(16)), gestures[0].time)
    assert_local(direction, replace(direction, sequence=(cue,)), [(cue.time,) * 2])


def spoken(rng, seconds, rate_hz=8000, until=None):
    """Syllables of random loudness, in phrases of random length or in one phrase `until` a time."""
    times = np.arange(round(seconds * rate_hz)) / rate_hz
    speaking = np.cumsum(rng.uniform(0.4, 2, 100)).searchsorted(times) % 3 > 0 if until is None else times < until
    loudness = rng.uniform(0.3, 1, 4 * int(seconds) + 4)[(4 * times).astype(int)] * np.sin(4 * np.pi * times) ** 2
    tone = sum(np.sin(2 * np.pi * 140 * n * times) / n for n in range(1, 5))
    return 0.1 * tone * loudness * speaking + rng.normal(0, 2e-4, len(times))


@pytest.mark.parametrize("case", range(10))
def test_replacing_part_of_the_sound(case, tmp_path):
    rng = seeded(200 + case)
    direction = random_direction(rng, listening=case % 2 == 1)
    sound, start = spoken(rng, direction.seconds), int(rng.integers(direction.seconds - 4))
    sound[8000 * start : 8000 * (start + 4)] = spoken(rng, 4, until=1.2)  # So that a listener has a nod to lose.
    soundfile.write(tmp_path / "first.wav", sound, 8000)
    sound[8000 * start : 8000 * (start + 4)] = spoken(rng, 4) * rng.choice([0, 0.3, 4])
    soundfile.write(tmp_path / "second.wav", sound, 8000)
    first, second = (replace(direction, audio=tmp_path / name) for name in ("first.wav", "second.wav"))
    assert_local(first, second, [(start, start + 4)])


def test_moving_one_line_of_several(tmp_path):
    soundfile.write(line := tmp_path / "line.wav", spoken(seeded(), 4), 8000)
    first, second = (
        directed(seconds=30, audio=(Sound(line, 1), Sound(line, at), Sound(line, 25))) for at in (12, 13.3)
    )
    assert_local(first, second, [(12, 17.3)])
