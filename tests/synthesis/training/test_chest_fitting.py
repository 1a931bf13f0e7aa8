"""Learning a chest whose behaviour is known."""

from dataclasses import replace

import numpy as np
import pytest

from kineme_backend import Model, load_model, train
from kineme_backend.api.accompanying import with_chest
from kineme_backend.synthesis.training.chest_fitting import fit_chest
from kineme_backend.synthesis.training.fitting import FEWEST_ROUNDS
from tests.emotion.corpora import corpus, small
from tests.seeds import SEED
from tests.synthesis.measures import restless, speed


def planted(head, seed):
    """A chest that takes a fifth off the head's pitch, sways in yaw by itself, and never rolls."""
    sway = restless(len(head) / 30, (0, 2, 0), seed=seed).angles
    return replace(head, chest=head.angles * [-0.2, 0, 0] + sway + [7, 0, 0])


def test_a_planted_chest_is_learnt_and_stored(tmp_path):
    Model().with_parts(chest=fit_chest([planted(restless(60, seed=n), 10 + n) for n in range(4)])).save(tmp_path / "m")
    wanted = planted(restless(200, seed=20), 21)
    made = with_chest(replace(wanted, chest=None), SEED, load_model(tmp_path / "m"))
    assert np.polyfit(made.angles[:, 0], made.chest[:, 0], 1)[0] == pytest.approx(-0.2, abs=0.03)
    assert made.chest[:, 1].std() == pytest.approx(2, rel=0.25) and made.chest[:, 2].std() < 0.2
    assert speed(made.chest).mean() == pytest.approx(speed(wanted.chest).mean(), rel=0.25)
    assert abs(np.corrcoef(made.angles[:, 1], made.chest[:, 1])[0, 1]) < 0.25


def test_nothing_is_learnt_from_a_chest_that_is_absent_still_missing_or_brief():
    head = restless(60)
    chests = None, np.zeros((len(head), 3)), np.full((len(head), 3), np.nan)
    assert fit_chest([*(replace(head, chest=chest) for chest in chests), planted(restless(10), 1)]) is None


def test_training_learns_a_chest_where_the_corpus_has_one(trained):
    clips = [replace(clip, motion=replace(clip.motion, chest=0.3 * clip.motion.angles)) for clip in corpus(each=4)]
    assert "chest" not in trained.parts
    assert train(clips, small(), performer_rounds=FEWEST_ROUNDS).chest.balance == pytest.approx([0.3] * 3, abs=0.15)
