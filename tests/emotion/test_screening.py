"""The shipped classifier's parts on made-up features, and its promises about the shipped model's own acting."""

from dataclasses import replace

import numpy as np
import pytest

from kineme_backend import Direction, analyze, generate, load_model
from kineme_backend.emotion.features import SIZES
from kineme_backend.emotion.recogniser import Recogniser
from kineme_backend.emotion.screening import Screen
from kineme_backend.motion import Source
from kineme_backend.storage.plain import from_plain, to_plain
from tests.seeds import SEED, seeded

FOUR = ("anger", "joy", "neutral", "sadness")


def features(pitches, seed):
    rng = seeded(seed)
    found = {name: rng.normal(size=(len(pitches), size)) for name, size in SIZES.items()}
    return found | {"posture": found["posture"] + np.asarray(pitches)[:, None]}


def test_a_screen_names_its_kinds_and_abstains_beyond_them():
    kinds = np.arange(1500) % 3
    screen = Screen.fit(features(np.take([-10, 10, 0], kinds), 0), kinds, (0.08, 0.08), posture=True, seed=SEED)
    low, high, between, beyond = (screen.chances(features([pitch] * 200, 1)).mean(axis=0) for pitch in (-10, 10, 0, 40))
    assert min(low[0], high[1]) > 0.7 and max(low[1], high[0], *between, *beyond) < 0.05
    small = features([10] * 200, 1)
    assert screen.chances(small | {"bands": small["bands"] - 0.7}).mean(axis=0)[1] < 0.2


def test_a_screen_that_does_not_fit_its_features_is_refused():
    plain = to_plain(load_model().recogniser)
    plain["classifier"]["screen"]["posture"] = False
    with pytest.raises(ValueError, match="screen does not fit"):
        from_plain(Recogniser, plain, "part")


def test_the_shipped_model_agrees_with_its_own_acting():
    """The bounds leave room for the luck of 80 clips. benchmarks/label_quality.py measures the shares."""
    wanted = np.array(FOUR * 20)
    takes = (generate(Direction(str(name), 5, seed=80 * SEED + n)).motion for n, name in enumerate(wanted))
    found = np.array([analyze(take, movements=False).emotion for take in takes])
    assert np.mean(found == wanted) > 0.75 and np.sum((found != wanted) & (found != "uncertain")) <= 4


def test_the_readmes_example_is_joy_whoever_wrote_the_file():
    motion = generate(Direction("joy", 4)).motion
    found = analyze(motion)
    assert found.emotion == "joy"
    assert analyze(replace(motion, source=Source("other.bvh", "BVH"))).probabilities == found.probabilities


def test_a_cameras_take_is_judged_without_posture_unless_asked():
    motion = generate(Direction("sadness", 20, seed=SEED)).motion
    tipped = replace(motion, angles=motion.angles + np.array([40, 0, 0]))
    filmed = replace(tipped, source=Source(format="OpenFace"))
    assert analyze(filmed).probabilities == pytest.approx(analyze(motion, posture=False).probabilities, abs=1e-4)
    assert analyze(filmed, posture=True).probabilities == analyze(tipped).probabilities
    assert analyze(tipped).probabilities["sadness"] < 0.4 < analyze(motion).probabilities["sadness"]
