import numpy as np
import pytest
from scipy.signal import find_peaks

from kineme_backend.api.generation import generate
from kineme_backend.synthesis.direction import Gesture
from tests.synthesis.measures import angles, directed

WAYS = {
    "nod": (0, -1),
    "shake": (1, 1),
    "tilt-left": (2, -1),
    "tilt-right": (2, 1),
    "turn-left": (1, 1),
    "turn-right": (1, -1),
}


@pytest.mark.parametrize(("kind", "way"), WAYS.items())
def test_a_gesture_goes_its_way_as_often_as_asked_and_returns(kind, way):
    performance = generate(directed(seconds=9, amount=(0, 0, 0), gestures=(Gesture(kind, 1, repeats=3),)))
    motion, (span,), (axis, sign) = performance.motion, performance.gestures, way
    assert (span.start, span.label) == (1, kind)
    assert motion.angles[(motion.times <= span.start) | (motion.times >= span.end)] == pytest.approx(0, abs=1e-9)
    assert np.ptp(motion.angles, axis=0).argmax() == axis
    assert len(find_peaks(sign * motion.angles[:, axis], height=5, prominence=4)[0]) == 3


def test_size_scales_a_gesture():
    small, large = (angles(seconds=3, amount=(0, 0, 0), gestures=(Gesture("nod", 1, size),)) for size in (0.5, 2))
    assert large[:, 0].min() / small[:, 0].min() == pytest.approx(4, rel=0.05)


def test_a_nod_reads_through_lively_motion():
    def dips(size):
        nod = Gesture("nod", 2, size)
        pitch = np.array([angles("joy", 4, seed=seed, gestures=(nod,))[:, 0] for seed in range(15)])
        return (pitch[:, 60] + pitch[:, 80]) / 2 - pitch[:, 70]

    # In about one take in 600 the head's own motion runs against an everyday nod.
    assert np.sum(dips(1) > 5) >= 14 and dips(1.5).min() > 5


def test_in_a_loop_a_late_gesture_ends_at_the_start():
    yaw = angles(seconds=4, loop=True, amount=(0, 0, 0), gestures=(Gesture("turn-left", 3.2),))[:, 1]
    assert yaw[0] > 25 and yaw[60] == 0
