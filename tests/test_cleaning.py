import logging
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from kineme_backend.cleaning import Repairs, clean, pieces, repair
from kineme_backend.motion import HeadMotion, Source
from tests.formats.writers import sway

TAKE = sway(120, 40)


def changed(rows, value, name="angles"):
    values = getattr(TAKE, name).copy()
    values[rows] = value
    return replace(TAKE, **{name: values})


def pitch(values, rate_hz=30):
    return HeadMotion.at_rate(np.outer(values, [1, 0, 0]), rate_hz)


@pytest.mark.parametrize(
    "motion",
    [
        TAKE,
        TAKE[:1],
        TAKE[:2],
        pitch([0] * 10 + [40] * 10),
        pitch([0] * 10 + [-12, -25, -12] + [0] * 10),
        pitch([0] * 10 + [-20, -20] + [0] * 10),
        pitch(20 * np.sin(np.arange(60) * 2 * np.pi * 6 / 24), 24),
        pitch([0, 0, 0, 30, 0, 0, 0], 2),
        pitch(np.random.default_rng(0).normal(0, 2, 3000)),
        HeadMotion(np.array([0, 0.5, 2, 2.5, 4]), TAKE.angles[:5]),
        HeadMotion(np.cumsum(np.tile([0.025, 0.04, 0.033], 40)), TAKE.angles),
        HeadMotion.at_rate(np.outer(np.linspace(-400, 400, 200), [0, 1, 0]), 30),
    ],
)
def test_sound_motion_is_untouched(motion):
    assert clean(motion) is motion
    assert [len(piece) for piece in pieces(motion)] == [len(motion)]


@pytest.mark.parametrize("dropped", [False, True])
def test_a_quarter_second_is_filled_and_more_splits(dropped):
    def without(count):
        return TAKE[np.r_[:50, 50 + count : 120]] if dropped else changed(slice(50, 50 + count), np.nan)

    filled, repairs = repair(without(10))
    assert repairs == Repairs(filled_gaps=1)
    assert_allclose(filled.times, TAKE.times)
    assert_allclose(filled.angles[49:61], np.linspace(TAKE.angles[49], TAKE.angles[60], 12))
    assert repair(without(11))[1] == Repairs(long_gaps=1)
    assert [(piece.times[0], len(piece)) for piece in pieces(without(11))] == [(0, 50), (61 / 40, 59)]
    assert not clean(without(11)).at([1.3, 1.5]).present.any()


def test_the_ends_are_not_invented():
    assert [len(piece) for piece in pieces(changed([0, 1, -1], np.nan))] == [117]
    assert pieces(changed(slice(None), np.nan)) == []


@pytest.mark.parametrize("size", [8, -40, 90, 179, -181, 300])
@pytest.mark.parametrize("row", [1, 31, 60, 118])
def test_a_spike_is_removed(size, row):
    cleaned, repairs = repair(changed((row, 1), TAKE.angles[row, 1] + size))
    assert repairs == Repairs(spikes=1)
    assert_allclose(cleaned.angles, TAKE.angles, atol=0.15)


def test_a_gap_across_the_wrap_is_filled_the_short_way():
    motion = HeadMotion.at_rate(np.outer([358, 359, np.nan, 1, 2], [0, 1, 0]), 30)
    assert_allclose(clean(motion).angles[:, 1], [-2, -1, 0, 1, 2], atol=1e-9)


def test_a_2d_track():
    position = TAKE.angles[:, :2] + 300
    position[20], position[60:62] = 900, np.nan
    cleaned, repairs = repair(HeadMotion(TAKE.times, TAKE.angles * np.nan, position, np.ones(120)))
    assert repairs == Repairs(spikes=1, filled_gaps=1)
    assert_allclose(cleaned.position, TAKE.angles[:, :2] + 300, atol=0.3)


@pytest.mark.parametrize(
    "motion",
    [
        TAKE[np.r_[:50, 49:120]],
        TAKE[np.repeat(np.arange(120), 2)],
        TAKE[np.r_[:50, 45:120]],
        TAKE[np.r_[:50, 51, 50, 52:120]],
        TAKE[::-1],
        TAKE[np.random.default_rng(0).permutation(120)],
        changed(50, 0, "times"),
        changed(50, 5000, "times"),
    ],
)
def test_repeated_and_backward_times(motion):
    cleaned, repairs = repair(motion)
    assert repairs.bad_times
    assert_allclose(cleaned.times, TAKE.times)
    assert_allclose(cleaned.angles, TAKE.angles, atol=0.3)


def test_a_clock_that_restarts_loses_nothing():
    twice = TAKE[np.tile(np.arange(120), 2)]
    assert repair(twice)[1] == Repairs(restarts=1)
    assert_array_equal([piece.angles for piece in pieces(twice)], [TAKE.angles] * 2)


def test_one_note_names_the_source(caplog):
    caplog.set_level(logging.INFO, "kineme")
    pieces(clean(replace(changed(np.r_[5, 9, 50:80], np.nan), source=Source("take.csv"))))
    assert caplog.messages == ["take.csv: 2 short gaps filled, 1 long gap left missing"]


@settings(max_examples=150)
@given(st.integers(0, 10**6), st.integers(1, 80), st.floats(0, 0.4))
def test_cleaning_twice_changes_nothing(seed, count, damage):
    random = np.random.default_rng(seed)
    times, angles = sway(count).times, sway(count).angles
    times += (random.random(count) < damage / 3) * random.normal(0, 1, count)
    angles += (random.random((count, 3)) < damage / 2) * random.normal(0, 100, (count, 3))
    angles[random.random(count) < damage] = np.nan
    once = clean(HeadMotion(times, angles)[np.r_[True, random.random(count - 1) >= damage]])
    assert (np.diff(once.times) > 0).all()
    assert_array_equal(np.c_[clean(once).times, clean(once).angles], np.c_[once.times, once.angles])
