import numpy as np
import pytest
from hypothesis import given, strategies as st

from kineme_backend.core.arrays import runs
from kineme_backend.core.errors import KinemeError
from kineme_backend.motion import HeadMotion
from kineme_backend.spans import Span, span_at
from tests.rotations import to_angles, to_rotation

LEFT, UP, FORWARD = np.eye(3)


@pytest.mark.parametrize(
    ("angles", "part", "goes"), [((90, 0, 0), FORWARD, UP), ((0, 90, 0), FORWARD, LEFT), ((0, 0, 90), UP, -LEFT)]
)
def test_the_signs_follow_the_convention(angles, part, goes):
    np.testing.assert_allclose(to_rotation(angles).apply(part), goes, atol=1e-12)


def test_yaw_comes_first_so_it_never_changes_how_high_the_face_points():
    assert to_rotation((30, 70, 20)).apply(FORWARD)[1] == pytest.approx(0.5)


@given(st.floats(-85, 85), st.floats(-179, 179), st.floats(-179, 179))
def test_angles_survive_a_rotation(pitch, yaw, roll):
    np.testing.assert_allclose(to_angles(to_rotation((pitch, yaw, roll))), (pitch, yaw, roll), atol=1e-8)


def test_a_series_does_not_jump_at_half_a_turn():
    angles = np.outer([170, 179, 185, 200], [0, 1, 0])
    np.testing.assert_allclose(to_angles(to_rotation(angles)), angles, atol=1e-9)


def test_the_rate_ignores_rounding_and_dropped_rows():
    times = np.delete(np.round(np.arange(900) / 29.97, 3), [10, 11, 500])
    assert HeadMotion(times, np.zeros((len(times), 3))).rate_hz == pytest.approx(29.97, abs=0.01)


def test_resampling_keeps_the_clock_the_last_frame_and_the_gaps():
    angles = np.outer([0, 1, np.nan, 3, 4], [1, 2, 3])
    even = HeadMotion.at_rate(angles, 1, start_s=7).resample(2)
    np.testing.assert_allclose(even.times, np.arange(7, 11.1, 0.5))
    np.testing.assert_allclose(even.angles[:, 0], [0, 0.5, 1, np.nan, np.nan, np.nan, 3, 3.5, 4])
    np.testing.assert_allclose(even.between(10, 10.5).angles[:, 1], [6, 7])


def test_the_neutral_pose_becomes_zero_and_a_gap_stays():
    motion = HeadMotion.at_rate([(10, 20, 30), (np.nan,) * 3, (10, 20, 35)], 30).with_neutral((10, 20, 30))
    np.testing.assert_allclose(motion.angles, [(0, 0, 0), (np.nan,) * 3, (0, 0, 5)], atol=1e-9)


def test_flipping_reverses_the_named_axes_only():
    motion = HeadMotion.at_rate([(1, 2, 3)], 30)
    assert motion.flipped(["yaw"]).angles.tolist() == [[1, -2, 3]]
    with pytest.raises(KinemeError, match="cannot flip x"):
        motion.flipped(["x"])


@pytest.mark.parametrize(("times", "angles"), [([], np.empty((0, 3))), ([0], [[1, 2]]), ([np.nan], [[1, 2, 3]])])
def test_malformed_motion_is_refused_at_the_door(times, angles):
    with pytest.raises(KinemeError):
        HeadMotion(times, angles)


def test_a_span_holds_its_start_and_not_its_end():
    spans = [Span(1, 2, "a"), Span(2, 3, "b"), Span(5, 6, "c")]
    assert [getattr(span_at(spans, time), "label", None) for time in (0, 1, 2, 3, 5.5)] == [None, "a", "b", None, "c"]
    assert np.transpose(runs(np.array([1, 1, 0, 1]))).tolist() == [[0, 2], [3, 4]]
