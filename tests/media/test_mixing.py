import numpy as np
import pytest
import soundfile

from kineme_backend.media.mixing import mixed
from kineme_backend.media.writer import SOUND_HZ
from kineme_backend.synthesis.direction import Sound


@pytest.fixture
def ramp(tmp_path):
    """Two seconds whose value is 0.4 times the time."""
    soundfile.write(tmp_path / "ramp.wav", np.arange(2 * SOUND_HZ)[:, None] / SOUND_HZ * [0.4, 0.4], SOUND_HZ)
    return tmp_path / "ramp.wav"


def heard(sounds, seconds, times):
    with mixed(sounds, seconds) as path:
        samples, _ = soundfile.read(path)
    assert len(samples) == seconds * SOUND_HZ and not path.exists()
    return samples[(np.array(times) * SOUND_HZ).astype(int), 0]


def test_sounds_are_placed_trimmed_and_added(ramp):
    sounds = [Sound(ramp, -1), Sound(ramp, 2, skip_s=0.5, length_s=1), Sound(ramp, 2.5), Sound(ramp, 9)]
    expected = [0.6, 0, 0.3, 0.5 + 0.1, 0.4]
    np.testing.assert_allclose(heard(sounds, 4, [0.5, 1.5, 2.25, 2.75, 3.5]), expected, atol=1e-3)


def test_a_sum_that_is_too_loud_is_turned_down_and_not_clipped(ramp):
    np.testing.assert_allclose(heard([Sound(ramp)] * 3, 2, [0.5, 1, 1.5]), [0.25, 0.5, 0.75], atol=1e-3)
