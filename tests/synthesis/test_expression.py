import numpy as np
import pytest
from scipy.signal import find_peaks

from kineme_backend import Sound, Span
from kineme_backend.motion import EXPRESSION_SHAPES
from kineme_backend.synthesis.expression import expression_of
from kineme_backend.synthesis.speech import hear
from kineme_backend.synthesis.traits import load_traits
from tests.synthesis.measures import PHRASES, speaking, write_voice

TIMES = np.arange(1200) / 120


def shapes(speech=None, emotions=()):
    return dict(zip(EXPRESSION_SHAPES, expression_of(TIMES, speech, emotions).T, strict=True))


def test_the_jaw_opens_once_a_syllable_a_little_early_and_is_shut_in_pauses(voice):
    jaw = shapes(hear([Sound(voice)]))["jawOpen"]
    syllables = np.concatenate([np.arange(start + 0.125, end, 0.25) for start, end in PHRASES])
    assert TIMES[find_peaks(jaw, prominence=0.005)[0]] == pytest.approx(syllables - 0.04, abs=0.025)
    assert 0.3 < jaw.max() <= 0.45 and np.interp(syllables + 0.085, TIMES, jaw).max() < jaw.max() / 2
    assert not jaw[~speaking(TIMES + 0.15) & ~speaking(TIMES - 0.1)].any()


def test_the_brows_lift_on_a_strong_stress(tmp_path):
    brows = shapes(hear([Sound(write_voice(tmp_path / "line.wav", stress_s=2.125))]))["browOuterUp"]
    assert TIMES[brows.argmax()] == pytest.approx(2.125, abs=0.05) and 0.1 < brows.max() < 0.3
    assert not brows[TIMES > 3].any()


def test_emotions_pass_into_one_another_under_any_name():
    face = shapes(emotions=[Span(0, 3, "Happy"), Span(3, 6, "sadness"), Span(6, 10, "ennui")])
    smile, frown = face["mouthSmile"], face["mouthFrown"]
    assert smile[0] == smile[300] > 0.3 and frown[540] > 0.3 and frown[300] == 0 == pytest.approx(smile[540])
    assert all(own[-1] == shapes()[name][-1] and np.abs(np.diff(own)).max() < 0.02 for name, own in face.items())


def test_every_shipped_emotion_has_a_face_of_its_own():
    emotions = set(load_traits()) - {"idle"}
    assert len({expression_of(TIMES[:1], None, [Span(0, 1, name)]).tobytes() for name in emotions}) == len(emotions)


def test_the_face_is_the_same_at_every_frame_rate(voice):
    speech, emotions = hear([Sound(voice)]), [Span(0, 5, "anger"), Span(5, 10, "fear")]
    assert expression_of(TIMES[::5], speech, emotions) == pytest.approx(expression_of(TIMES, speech, emotions)[::5])
