import numpy as np
import pytest
from scipy.signal import savgol_filter

from kineme_backend.detectors.kinematics import derivatives, kinematic_tracks
from kineme_backend.detectors.signals import Piece, even_pieces
from kineme_backend.motion import HeadMotion
from tests.seeds import seeded


def test_the_fits_are_savitzky_golay_filters():
    values = seeded(0).normal(size=(100, 2))
    found = derivatives(Piece(0, 4, values))
    for order, frames in (1, 7), (3, 21):
        expected = savgol_filter(values, frames, order, deriv=order, delta=0.04, axis=0)
        assert found[10:-10, order - 1] == pytest.approx(expected[10:-10])
    assert found[50, 1] == pytest.approx(2 * np.polyfit(np.arange(14) / 25, values[43:57], 2)[0])


@pytest.mark.parametrize("rate", [25, 30, 120])
def test_the_papers_idealised_nod_has_its_jerk_at_any_rate(rate):
    times = np.arange(-rate, rate + 1) / rate
    height = 43.74 * times**3 / 6
    motion = HeadMotion(times, np.full((len(times), 3), np.nan), np.c_[0 * times, -height])
    assert derivatives(*even_pieces(motion, "picture"))[25, 2] == pytest.approx([0, 43.74], abs=0.3)


@pytest.mark.parametrize(("right", "down", "hour"), [(0, -5, 12), (5, 0, 3), (0, 5, 6), (-4, -3, 10)])
def test_tracks_hold_a_magnitude_and_a_clock_direction(right, down, hour):
    times = np.arange(50) / 25
    tracks = kinematic_tracks(HeadMotion(times, np.full((50, 3), np.nan), np.outer(times, [right, down])))
    middle = tracks["velocity"][25]
    assert (middle.start, middle.end) == pytest.approx((1, 1.04))
    assert middle.extra == {"magnitude": 5, "direction": hour}
    assert tracks["acceleration"][25].extra["magnitude"] == tracks["jerk"][25].extra["magnitude"] == 0
