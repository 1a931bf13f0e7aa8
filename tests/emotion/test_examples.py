from dataclasses import replace

import numpy as np
import pytest

from kineme_backend.core.errors import KinemeError
from kineme_backend.corpus import Clip
from kineme_backend.emotion.examples import deal, label_for, select
from kineme_backend.emotion.settings import TrainingSettings
from kineme_backend.motion import Source
from tests.emotion.corpora import act, corpus


def test_ratings_are_split_at_the_middle_of_their_range_not_at_their_mean():
    clips = [Clip(act("joy"), valence=rating) for rating in (1, 1, 1, 1, 2.9, 3, 5, None)]
    assert [clip.emotion for clip in label_for(clips, "valence")] == ["negative"] * 5 + ["positive"] * 2 + [None]
    with pytest.raises(KinemeError, match="no arousal column"):
        label_for(clips, "arousal")
    with pytest.raises(KinemeError, match="every clip's valence is 1"):
        label_for(clips[:4], "valence")


@pytest.mark.parametrize("rate_hz", [24, 30, 120])
def test_series_are_of_equal_length_and_dropped_clips_are_named(rate_hz, caplog):
    long, short = act("joy", 7, rate_hz=rate_hz), replace(act("joy", 2.5), source=Source("short.csv"))
    chosen = select([Clip(short, "joy"), Clip(long, "joy")], TrainingSettings(series_s=3))
    assert [(c.motion.times[0], len(c.motion.resample(30))) for c in chosen.clips] == [(0, 90), (3, 90)]
    np.testing.assert_allclose(chosen.clips[1].motion.angles, long.at(chosen.clips[1].motion.times).angles)
    assert chosen.origins == [1, 1]
    assert "Dropped 1 of 2 clips with less than 3 s of unbroken motion: short.csv" in caplog.text


def test_an_emotion_is_never_lost_or_mistaken_for_no_answer():
    with pytest.raises(KinemeError, match="every clip of fear has less than 1 s"):
        select([*corpus(), Clip(act("joy", 0.5), "fear")], TrainingSettings())
    with pytest.raises(KinemeError, match="rename that emotion"):
        select([*corpus(), Clip(act("joy"), "uncertain")], TrainingSettings())


def test_folds_keep_groups_whole_and_spread_a_rare_label():
    groups, labels = np.arange(24) // 2, np.r_[np.zeros(18), np.ones(6)]
    folds = deal(groups, labels, 3)
    assert (folds[::2] == folds[1::2]).all()
    assert np.bincount(folds).tolist() == [8, 8, 8]
    assert set(folds[labels == 1]) == {0, 1, 2}


def test_the_papers_kineme_methods_default_to_its_codebook():
    recipes = [TrainingSettings(method).codebook.recipe for method in ("default", "hmm", "lstm")]
    assert recipes == ["movement", "paper", "paper"]
