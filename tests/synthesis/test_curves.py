import numpy as np
import pytest
from scipy.interpolate import CubicSpline

from kineme_backend.synthesis.curves import LIMITS_DEG, ramped, spline, within_limits
from tests.seeds import seeded


def test_the_spline_is_scipys():
    rng = seeded(0)
    values, positions = rng.normal(size=(80, 3)).cumsum(axis=0), np.r_[0, 79, rng.uniform(0, 79, 200)]
    expected = CubicSpline(np.arange(80), values, bc_type="natural")(positions)
    assert spline(values, positions) == pytest.approx(expected, abs=1e-6)


def test_a_smoothed_step_is_centred_and_takes_the_time_given():
    step = ramped(1.0 * (np.arange(100) >= 50), 33)
    assert step[:35] == pytest.approx(0) and step[65:] == pytest.approx(1)
    assert step[49] + step[50] == pytest.approx(1) and (np.diff(step[34:66]) > 0).all()


def test_limits_leave_everyday_poses_and_bend_the_rest_smoothly():
    wanted = np.linspace(-200, 200, 4001)[:, None] * np.ones(3)
    limited = within_limits(wanted)
    assert (limited == wanted)[np.abs(wanted) < 24].all()
    assert limited[[0, -1]] == pytest.approx(LIMITS_DEG, abs=0.01)
    assert (np.diff(limited, axis=0) >= 0).all() and np.abs(np.diff(limited, 2, axis=0)).max() < 1e-3
