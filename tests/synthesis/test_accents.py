"""Stress from pitch and loudness, how plainly the head marks it, and the accents as notes."""

from dataclasses import replace

import numpy as np
import pytest
import soundfile

from kineme_backend import Cue, Direction, Gesture, Sound, accent_notes, generate, revise
from kineme_backend.synthesis.acoustics import loudness
from kineme_backend.synthesis.speech import hear
from tests.synthesis.measures import angles, directed, speaking, takes

HZ = 8000
TIMES = np.arange(4 * HZ) / HZ


def write_line(path, pitch_hz, stress_s=0.0, semitones=0.0, decibels=0.0):
    """Four syllables a second from 0.5 to 3.5 s, of which one is higher or louder."""
    marked = np.exp(-(((TIMES - stress_s) / 0.12) ** 4))
    phase = 2 * np.pi * np.cumsum(pitch_hz * 2 ** (semitones * marked / 12)) / HZ
    level = (0.2 + 0.8 * np.sin(4 * np.pi * TIMES) ** 2) * 10 ** (decibels * marked / 20) * (np.abs(TIMES - 2) < 1.5)
    soundfile.write(path, 0.05 * level * sum(np.sin(n * phase) for n in range(2, 7)), HZ, "FLOAT")
    return path


@pytest.mark.parametrize("pitch_hz", [80, 123, 210, 333, 480])
def test_the_pitch_is_found_from_the_harmonics(tmp_path, pitch_hz):
    found = loudness(write_line(tmp_path / "line.wav", pitch_hz)).pitch_hz[60:340]
    assert found == pytest.approx(pitch_hz, rel=0.02)


@pytest.mark.parametrize("stress_s", [0.875, 1.625, 3.125])
@pytest.mark.parametrize("pitch_hz", [100, 220])
@pytest.mark.parametrize("mark", [{"semitones": 5}, {"decibels": 8}])
def test_pitch_or_loudness_alone_marks_a_word(tmp_path, mark, pitch_hz, stress_s):
    times, strengths = hear([Sound(write_line(tmp_path / "line.wav", pitch_hz, stress_s, **mark))]).stresses.T
    assert times[strengths.argmax()] == pytest.approx(stress_s, abs=0.04)
    assert strengths.max() > 1.3 * np.sort(strengths)[-2]


def test_the_head_dips_furthest_on_the_word_that_the_pitch_marks(tmp_path):
    line = write_line(tmp_path / "line.wav", 120, 1.625, semitones=5)
    dips = [(takes(8, audio=line, accents=0) - takes(8, audio=line, accents=n))[..., 0].mean(axis=0) for n in (1, 2, 3)]
    assert [dip.argmax() for dip in dips] == pytest.approx([1.625 * 30] * 3, abs=1)
    assert 2 < dips[0].max() < dips[1].max() / 1.2 < dips[2].max() / 1.5


@pytest.mark.parametrize("emotion", ["neutral", "sadness"])
def test_plain_accents_are_common_to_all_seeds(voice, emotion):
    def common(accents):
        velocities = np.gradient(takes(16, emotion, audio=voice, accents=accents)[..., 0], axis=1)
        covariances = np.cov(velocities[:, speaking(np.arange(300) / 30)])
        return covariances[np.triu_indices(16, 1)].mean() / covariances.diagonal().mean()

    assert common(0) < 0.05 and common(2) > 0.25


@pytest.mark.parametrize(
    "controls",
    [{}, {"accents": 3, "tempo": 1.4}, {"timeline": (Cue(4, 8, "fear"),)}, {"loop": True, "seconds": 9.5}],
)
def test_the_notes_give_the_take_back(voice, controls):
    direction = directed(audio=voice, **controls)
    take, plain = (generate(own).motion for own in (direction, replace(direction, accents=0)))
    notes = accent_notes(direction)
    assert len(notes) >= 5 and all(note.label.startswith("hit") for note in notes)
    assert np.abs(take.angles - plain.angles).max() > 1
    assert revise(plain, notes, direction).angles == pytest.approx(take.angles, abs=1e-6)


def test_the_accents_are_the_same_at_every_rate_length_and_amount(voice):
    whole = angles(audio=voice, fps=120)
    assert angles(audio=voice, fps=24) == pytest.approx(whole[::5], abs=1e-6)
    for note in accent_notes(directed(audio=voice))[1:3]:
        short = angles(seconds=note.start - 0.1, audio=voice)
        assert short == pytest.approx(whole[::4][: len(short)], abs=1e-4)
    assert angles(audio=voice, amount=(0.5, 0.5, 0.5)) == pytest.approx(whole[::4] / 2, abs=1e-6)


def test_a_nod_on_cue_takes_an_accents_place(voice):
    notes = accent_notes(directed(audio=voice))
    nodding = accent_notes(directed(audio=voice, gestures=(Gesture("nod", notes[0].start - 0.3),)))
    assert notes[0] not in nodding and nodding[-1] == notes[-1]


def test_only_a_speaker_has_accents(voice):
    silent = ({}, {"audio": voice, "listening": True}, {"heard": (Sound(voice),)}, {"audio": voice, "accents": 0})
    assert not any(accent_notes(Direction(**controls)) for controls in silent)
