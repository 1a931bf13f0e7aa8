import numpy as np
import pytest
import soundfile

from kineme_backend.api.generation import generate
from kineme_backend.core.errors import KinemeError
from kineme_backend.synthesis.direction import Direction, Sound
from kineme_backend.synthesis.speech import hear
from tests.media.clips import SOUND_HZ, write_clip
from tests.synthesis.measures import PHRASES, speaking, speed, takes, write_voice

SPEAKING = speaking(np.arange(300) / 30)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("plain.wav", {}),
        ("quiet.wav", {"level": 0.003, "subtype": "FLOAT"}),
        ("noisy.wav", {"noise": 0.08}),
        ("coarse.wav", {"subtype": "PCM_U8", "rate_hz": 8000}),
        ("stereo.flac", {"channels": 2, "rate_hz": 48_000}),
        ("tä: 50%.mp3", {"rate_hz": 44_100}),
        ("small.ogg", {}),
    ],
)
def test_the_phrases_are_found_however_the_sound_was_saved(tmp_path, name, options):
    speech = hear([Sound(write_voice(tmp_path / name, **options))])
    assert speech.phrases == pytest.approx(np.array(PHRASES), abs=0.06)
    assert speech.end_s == pytest.approx(10, abs=0.01)


def test_strips_are_placed_and_trimmed(voice):
    speech = hear([Sound(voice, start_s=20, skip_s=2, length_s=3), Sound(voice, start_s=-6)])
    expected = [(20, 21), (22, 23), *np.subtract(PHRASES, 6)]
    assert speech.phrases == pytest.approx(np.array(expected), abs=0.06) and speech.end_s == 23


@pytest.mark.parametrize("noise", [0, 0.08])
def test_a_videos_sound_that_starts_late_is_heard_late(tmp_path, noise):
    voice, _ = soundfile.read(write_voice(tmp_path / "voice.wav", SOUND_HZ, noise=noise))
    video = write_clip(tmp_path / "late.mkv", sound=[(2, 12)], samples=np.r_[np.zeros(2 * SOUND_HZ), voice])
    speech = hear([Sound(video)])
    assert speech.phrases == pytest.approx(np.add(PHRASES, 2), abs=0.06)
    assert speech.end_s == pytest.approx(12, abs=0.03)
    strip = Sound(video, start_s=2, length_s=10)
    assert hear([strip]).phrases == pytest.approx(speech.phrases, abs=0.02)


def test_the_head_beats_on_the_stress(tmp_path):
    sound = write_voice(tmp_path / "stressed.wav", stress_s=2.125)
    stresses = hear([Sound(sound)]).stresses
    assert stresses[stresses[:, 1].argmax(), 0] == pytest.approx(2.125, abs=0.03)
    pitch = takes(40, "sadness", 3, audio=sound)[..., 0].mean(axis=0)
    assert (pitch[56] + pitch[72]) / 2 - pitch[64] > 1.5


@pytest.mark.parametrize("emotion", ["joy", "sadness", "neutral", "idle"])
def test_the_head_moves_in_speech_and_stays_alive_in_pauses(voice, emotion):
    speeds = speed(takes(16, emotion, audio=voice)).mean(axis=0)
    assert 1.5 < speeds[SPEAKING].mean() / speeds[~SPEAKING].mean() < 2.6


def test_a_listener_is_quieter_and_nods_as_phrases_end(voice):
    talks, listens = (takes(8, audio=voice, listening=on) for on in (False, True))
    assert speed(listens)[:, SPEAKING].mean() < 0.6 * speed(talks)[:, SPEAKING].mean()
    for frame in (round(30 * end) for _, end in PHRASES):
        pitch = listens[:, frame - 8 : frame + 23, 0]
        assert ((pitch[:, :-10] - pitch[:, 10:]).max(axis=1) > 2.5).all()


def test_silence_slows_the_head_as_a_pause_does(tmp_path):
    soundfile.write(tmp_path / "silent.wav", np.zeros(80_000), 8000)
    silent, free = takes(10, "joy", audio=tmp_path / "silent.wav"), takes(10, "joy")
    assert 1.5 < speed(free).mean() / speed(silent).mean() < 2.6


def test_a_changed_file_is_heard_again(tmp_path):
    sound = write_voice(tmp_path / "line.wav")
    assert len(generate(Direction(audio=sound)).motion) == 300
    soundfile.write(sound, soundfile.read(sound)[0][:32_000], 16_000)
    assert len(generate(Direction(audio=sound)).motion) == 60


def test_what_is_not_sound_is_named(tmp_path):
    (tmp_path / "text.wav").write_text("time,pitch\n")
    (tmp_path / "nothing.wav").touch()
    soundfile.write(tmp_path / "empty.wav", np.zeros(0), 8000)
    for name in ("text.wav", "nothing.wav", "empty.wav", "missing.wav"):
        with pytest.raises(KinemeError, match=name):
            hear([Sound(tmp_path / name)])
