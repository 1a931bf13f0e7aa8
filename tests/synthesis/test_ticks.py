"""Random numbers that depend on their time alone."""

import numpy as np
import pytest
from scipy.stats import kstest

from kineme_backend.synthesis.ticks import Ticks, highest
from tests.seeds import SEED, seeded


def test_each_tick_has_its_own_reach():
    values, reach = seeded().random(200), seeded(1).integers(0, 40, 200)
    expected = [values[max(row - own, 0) : row + own + 1].max() for row, own in enumerate(reach)]
    assert highest(values, reach).tolist() == expected


def test_draws_are_uniform_and_independent():
    draws = np.vstack([Ticks(np.arange(-9000, 9000), SEED + seed).draws(name, 2) for seed, name in enumerate("aab")])
    assert kstest(draws.ravel(), "uniform").pvalue > 1e-6
    assert np.abs(np.corrcoef([*draws[:, 1:], draws[0, :-1]]) - np.eye(7)).max() < 0.05


@pytest.mark.parametrize("rate_hz", [0.05, 0.25, 1.5])
def test_events_come_at_their_rate_but_not_evenly(rate_hz):
    ticks = Ticks(np.arange(round(30 * 1500 / rate_hz)), SEED)
    waits = np.diff(ticks.times[ticks.events("any", rate_hz)])
    assert waits.mean() == pytest.approx(1 / rate_hz, rel=0.12)
    assert 0.25 < waits.std() / waits.mean() < 1
