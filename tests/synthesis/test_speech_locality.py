"""An edit of the sound changes nothing more than 3 s away, and deciding locally still tells speech from the rest."""

import numpy as np
import pytest
import soundfile
from scipy.signal import butter, lfilter

from kineme_backend.synthesis.accents import Accents
from kineme_backend.synthesis.direction import Direction, Sound
from kineme_backend.synthesis.gestures import agreements
from kineme_backend.synthesis.speech import Speech, during, hear
from tests.seeds import SEED, seeded

HZ = 8000
TIMES = np.arange(-500, 4000) / 100 + 0.002
REACH_S, SMOOTHING_S = 3.0, 0.4


def hiss(seconds, rng):
    return lfilter(*butter(2, (500, 2500), "band", fs=HZ), rng.standard_normal(round(seconds * HZ)))


def hum(seconds, mains_hz=60):
    return sum(np.sin(2 * np.pi * mains_hz * n * np.arange(round(seconds * HZ)) / HZ) / n for n in range(2, 12, 2))


def quiet(seconds):
    return np.zeros(round(seconds * HZ))


def phrase(seconds, rng, whispered=False):
    """Syllables of uneven length and level, at a wandering pitch."""
    times = np.arange(round(seconds * HZ)) / HZ
    phase = 2 * np.pi * np.cumsum(rng.uniform(90, 280) * (1 + 0.1 * np.sin(5 * times))) / HZ
    source = hiss(seconds, rng) if whispered else sum(np.sin(n * phase) / n for n in range(1, 9))
    count = max(round(4.5 * seconds), 1)
    edges = np.r_[0, rng.uniform(0.8, 1.2, count).cumsum()]
    place = np.interp(times, edges * seconds / edges[-1], np.arange(count + 1))
    return 0.1 * source * (0.15 + np.sin(np.pi * place) ** 2 * rng.uniform(0.5, 1, count + 1)[place.astype(int)])


def talk(seconds, rng):
    """Phrases and pauses of every length, some whispered, and some much softer than others."""
    parts = []
    while sum(map(len, parts)) < seconds * HZ:
        length_s, pause_s = np.exp(rng.uniform(np.log(0.08), np.log([5, 2])))
        parts += [phrase(length_s, rng, rng.random() < 0.25) * 10 ** rng.uniform(-1, 0), quiet(pause_s)]
    return np.concatenate(parts)[: round(seconds * HZ)]


def saved(path, samples):
    soundfile.write(path, samples, HZ, "FLOAT")
    return path


def added(moves):
    angles = np.zeros((len(TIMES), 3))
    for move in moves:
        move.add_to(angles, TIMES)
    return angles


def accented(speech):
    """The accents on a head that is otherwise still."""
    accents = Accents(speech.stresses, Direction(), TIMES[-1], ())
    still = np.zeros((len(accents.frames), 3))
    change = accents.change(accents.hits(still[:, 0]), still)
    return np.interp(TIMES, accents.frames, change[:, 0], left=0)


def assert_same_away_from(stretches, before, after):
    distance = np.min([np.maximum(start - TIMES, TIMES - end) for start, end in stretches], axis=0)
    for reach_s, measure in (
        (REACH_S - SMOOTHING_S, lambda speech: during(speech.phrases, TIMES)),
        (REACH_S - SMOOTHING_S, lambda speech: np.interp(TIMES, speech.times, speech.effort)),
        (REACH_S, accented),
        (REACH_S, lambda speech: added(agreements(speech, SEED))),
    ):
        far = distance > reach_s
        assert measure(before)[far].any()
        np.testing.assert_array_equal(measure(before)[far], measure(after)[far])


REPLACEMENTS = {
    "speech": talk,
    "louder": lambda seconds, rng: 100 * talk(seconds, rng),
    "softer": lambda seconds, rng: 0.02 * talk(seconds, rng),
    "silence": lambda seconds, rng: quiet(seconds),
    "noise": lambda seconds, rng: 0.3 * hiss(seconds, rng),
}


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("kind", REPLACEMENTS)
def test_replacing_a_stretch_changes_nothing_far_from_it(tmp_path, kind, seed):
    rng = seeded([*REPLACEMENTS].index(kind) * 100 + seed)
    sound = talk(30, rng) + (0, 0.002 * hiss(30, rng), 0.001 * hum(30))[seed % 3]
    before = hear([Sound(saved(tmp_path / "before.wav", sound))])
    for edit in range(4):
        start, new, edited = rng.integers(24 * HZ), REPLACEMENTS[kind](rng.uniform(0.2, 6), rng), sound.copy()
        edited[start : start + len(new)] = new
        after = hear([Sound(saved(tmp_path / f"{edit}.wav", edited))])
        assert_same_away_from([(start / HZ, (start + len(new)) / HZ)], before, after)


@pytest.mark.parametrize("seed", range(6))
def test_a_longer_file_begins_as_the_shorter_did(tmp_path, seed):
    rng = seeded(seed)
    sound, cut = talk(30, rng) + seed % 2 * 0.002 * hiss(30, rng), rng.integers(18 * HZ, 25 * HZ)
    sound[cut:] *= 30
    short, long = (hear([Sound(saved(tmp_path / f"{end}.wav", sound[:end]))]) for end in (cut, None))
    assert_same_away_from([(cut / HZ, np.inf)], short, long)


@pytest.mark.parametrize("seed", range(6))
def test_adding_moving_or_removing_a_sound_leaves_the_others_alone(tmp_path, seed):
    rng = seeded(seed)
    line, other = (saved(tmp_path / f"{seconds}.wav", talk(seconds, rng)) for seconds in (16, 2))
    kept = [Sound(line, start_s=-4, length_s=rng.uniform(12, 15)), Sound(line, start_s=25, skip_s=rng.uniform(0, 3))]
    here, there = rng.uniform(-4, 35, 2)
    first, moved = hear([Sound(other, start_s=here), *kept]), hear([*kept, Sound(other, start_s=there)])
    assert_same_away_from([(here, here + 2)], hear(kept), first)
    assert_same_away_from([(here, here + 2), (there, there + 2)], first, moved)


def test_a_silent_sound_takes_no_effort_from_one_that_it_overlaps(tmp_path):
    line, silent = saved(tmp_path / "line.wav", phrase(3, seeded())), saved(tmp_path / "silent.wav", quiet(2))
    alone, both = hear([Sound(line)]), hear([Sound(line), Sound(silent, start_s=0.504)])
    assert np.array_equal(alone.effort, both.effort)


def test_each_nod_and_each_seed_has_its_own_luck():
    starts = np.arange(-9.0, 9, 3)
    speech = Speech(np.c_[starts, starts + 1], np.c_[starts, np.ones(6)], np.zeros(0), np.zeros(0), 9)
    assert len({move.poses[1, 0] for seed in (SEED, SEED + 1) for move in agreements(speech, seed)}) == 12


def test_a_listener_nods_at_some_of_many_short_phrases_and_at_the_last():
    starts = np.arange(100) * 0.55
    speech = Speech(np.c_[starts, starts + 0.3], np.zeros((0, 2)), np.zeros(0), np.zeros(0), 60)
    nods = agreements(speech, SEED)
    assert 15 < len(nods) < 60 and nods[-1].times[0] == pytest.approx(starts[-1] + 0.35, abs=0.3)


def breaths(seconds, rng):
    breath = 0.03 * hiss(0.5, rng) * np.hanning(HZ // 2)
    return np.resize(np.r_[quiet(2), breath, quiet(1.5)], round(seconds * HZ))


def clicks(seconds, rng):
    click = 0.3 * hiss(0.02, rng) * np.exp(-np.arange(160) / 40)
    return np.resize(np.r_[quiet(2), np.tile(np.r_[click, quiet(0.18)], 4), quiet(1.2)], round(seconds * HZ))


BACKGROUNDS = {
    "silence": lambda rng: 0,
    "room tone": lambda rng: 0.003 * hiss(32, rng),
    "hum": lambda rng: 0.005 * hum(32),
    "hum that starts late": lambda rng: np.r_[quiet(1), 0.005 * hum(31, 50)],
    "breaths": lambda rng: 0.001 * hiss(32, rng) + breaths(32, rng),
    "breaths and hum": lambda rng: 0.002 * hum(32) + breaths(32, rng),
    "clicks": lambda rng: 0.001 * hiss(32, rng) + clicks(32, rng),
}


@pytest.mark.parametrize("level", [1, 0.05])
@pytest.mark.parametrize("whispered", [False, True])
@pytest.mark.parametrize("background", BACKGROUNDS)
def test_only_speech_counts_in_long_pauses_and_long_sentences(tmp_path, background, whispered, level):
    rng = seeded()
    sound = np.r_[quiet(8), phrase(4, rng, whispered), quiet(8), phrase(12, rng, whispered)]
    speech = hear([Sound(saved(tmp_path / "line.wav", level * (sound + BACKGROUNDS[background](rng))))])
    assert speech.phrases == pytest.approx(np.array([(8, 12), (20, 32)]), abs=0.1)


def test_a_last_word_without_pitch_still_counts(tmp_path):
    rng = seeded()
    sound = np.r_[quiet(1), phrase(2, rng), 2 * phrase(0.5, rng, whispered=True), quiet(2)]
    assert hear([Sound(saved(tmp_path / "line.wav", sound))]).phrases == pytest.approx(np.array([(1, 3.5)]), abs=0.06)
