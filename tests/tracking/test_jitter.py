import numpy as np
import pytest

from kineme_backend.motion import HeadMotion
from kineme_backend.tracking.jitter import remove_jitter


@pytest.mark.parametrize("rate", [15, 25, 60, 240])
def test_a_still_head_is_steadied_and_its_nod_kept_in_time(rate):
    times = np.arange(8 * rate) / rate
    nodding = (times >= 5) & (times < 7)
    true = np.outer(3 * np.sin(2 * np.pi * 3 * times) * nodding, [1, 0, 0])
    noisy = true + np.random.default_rng(0).normal(0, 0.25, true.shape)
    steady = remove_jitter(HeadMotion(times, noisy)).angles
    assert np.diff(steady[times < 4], axis=0).std() < 0.2 * np.diff(noisy[times < 4], axis=0).std()
    assert np.polyfit(true[nodding, 0], steady[nodding, 0], 1)[0] > 0.93
    assert abs(steady - true).max() < 0.8


def test_times_gaps_and_scraps_stay_as_they_are():
    times = np.cumsum(np.random.default_rng(0).uniform(0.02, 0.06, 100))
    angles = np.outer(times, [1, 2, 3])
    angles[[*range(40, 50), 52, 54, 59]] = np.nan
    steady = remove_jitter(HeadMotion(times, angles, angles[:, :2]))
    assert steady.times == pytest.approx(times)
    assert steady.angles == pytest.approx(angles, abs=0.3, nan_ok=True)
    assert steady.position == pytest.approx(angles[:, :2], abs=0.3, nan_ok=True)
