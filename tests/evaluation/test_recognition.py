import json
import re
from base64 import b64decode
from dataclasses import replace

import numpy as np
import pytest

from kineme_backend.core.errors import KinemeError
from kineme_backend.emotion.settings import Folds, TrainingSettings
from kineme_backend.evaluation import recognition as evaluation
from kineme_backend.evaluation.recognition import evaluate
from kineme_backend.evaluation.report import as_json, as_text
from kineme_backend.evaluation.writing import write_report
from kineme_backend.formats import read_corpus
from kineme_backend.kinemes.settings import CodebookSettings
from kineme_backend.parallel.pool import Pool
from tests.emotion.corpora import corpus, small
from tests.seeds import SEED, seeded

HERE = Pool(1)


def test_nothing_is_fitted_on_the_speaker_who_is_tested(monkeypatch):
    speaker_of, seen = {id(clip.motion): clip.speaker for clip in corpus()}, []

    def spy(name, speakers):
        fit = getattr(evaluation, name)
        monkeypatch.setattr(
            evaluation, name, lambda data, *rest: seen.append(set(map(speakers, data))) or fit(data, *rest)
        )

    spy("fit_codebook", lambda motion: speaker_of[id(motion)])
    spy("fit_recogniser", lambda clip: clip.speaker)
    result = evaluate(corpus(), small(), pool=HERE)
    assert seen == [set(result.chosen.speakers[result.folds != fold]) for fold in (0, 0, 1, 1, 2, 2)]
    assert [len(speakers) for speakers in seen] == [2] * 6
    assert (result.scores.kappa.value, result.baseline_scores.kappa.value) == (1, 1)
    assert (result.largest_class.accuracy.value, result.largest_class.kappa.value) == pytest.approx((1 / 3, 0))


@pytest.mark.parametrize("method", ["default", "hmm"])
def test_shuffled_labels_give_a_kappa_of_about_zero_and_hardly_a_label(method):
    clips = corpus(4, 20)

    def figures(seed):
        emotions = seeded(seed).permutation([clip.emotion for clip in clips])
        shuffled = [replace(clip, emotion=str(emotion)) for clip, emotion in zip(clips, emotions, strict=True)]
        scores = evaluate(shuffled, small(method), pool=HERE).scores
        return scores.kappa.low, scores.kappa.value, scores.kappa.high, scores.labelled

    # Even a right interval misses 0 for one shuffle in twenty.
    low, kappa, high, labelled = np.mean([figures(seed) for seed in range(6)], axis=0)
    assert abs(kappa) < 0.1
    assert low < 0 < high
    assert labelled < 0.05


@pytest.mark.parametrize("method", ["default", "hmm", "svm-baseline"])
@pytest.mark.parametrize("rare", [(12, 13), (12, 24)])
def test_an_emotion_with_two_clips_gives_finite_figures(method, rare, caplog):
    clips = [clip for index, clip in enumerate(corpus()) if clip.emotion != "anger" or index in rare]
    result = evaluate(clips, small(method), pool=HERE)
    report = json.loads(json.dumps(as_json(result), allow_nan=False))
    assert [sum(row) for row in report["confusion"]] == [2, 12, 12]
    assert "nan" not in as_text(result).lower()
    assert ("All of anger is in one fold" in caplog.text) == (rare == (12, 13))


def test_one_speaker_or_none_cannot_be_held_out_but_clips_can():
    with pytest.raises(KinemeError, match=r"one speaker, actor0.*--by clip"):
        evaluate(corpus(1), small())
    with pytest.raises(KinemeError, match="names no speakers"):
        evaluate([replace(clip, speaker=None) for clip in corpus()], small())
    result = evaluate(corpus(1), small(series_s=2), Folds("clip", 2), HERE)
    assert (result.folds[::2] == result.folds[1::2]).all()
    assert result.scores.kappa.value > 0.8
    assert "Speakers are not held out" in as_text(result)


def test_the_page_stands_alone_and_names_stay_text(tmp_path):
    odd = "<b>$怒^$ & co"
    clips = [replace(clip, emotion=odd) if clip.emotion == "anger" else clip for clip in corpus(2)]
    write_report(evaluate(clips, small(), pool=HERE), tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    sources = re.findall(r'(?:src|href)="([^"]*)"', page)
    pictures = [
        b64decode(source.removeprefix("data:image/svg+xml;base64,"), validate=True).decode() for source in sources
    ]
    escaped = "&lt;b&gt;$怒^$ &amp; co"
    assert odd not in page
    assert escaped in page
    assert [escaped in picture for picture in pictures] == [True, False, False, True, True, True]
    assert "States of the HMMs" in page


def test_the_default_reads_ravdess_actors_that_it_has_not_met(shared):
    settings = TrainingSettings(codebook=CodebookSettings(seed=SEED))
    scores = evaluate(read_corpus(shared / "corpora" / "ravdess"), settings, pool=HERE).scores
    assert scores.kappa.value >= 0.64
    assert scores.calibration_error <= 0.08
