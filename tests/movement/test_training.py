from dataclasses import replace

import numpy as np
import pytest
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC

from kineme_backend.core.errors import KinemeError
from kineme_backend.corpus import with_head_size
from kineme_backend.detectors import svm
from kineme_backend.detectors.examples import Examples, annotated
from kineme_backend.detectors.perceptron import Perceptron
from kineme_backend.detectors.settings import DetectorSettings
from kineme_backend.model import Model, load_model
from kineme_backend.motion import HeadMotion, Source
from kineme_backend.movement.detection import detect
from kineme_backend.movement.training import train_detector
from kineme_backend.spans import Span
from tests.detectors.gestures import acted, assert_match, flat, speaker
from tests.seeds import SEED, seeded


def relabelled(clip, name):
    return replace(clip, labels=tuple(replace(span, label=label) for span in clip.labels if (label := name(span))))


def own_words(span):
    """These annotators have a word of their own for a shake, and do not mark tilts."""
    return {"nod": "nod", "shake": "nej på"}.get(span.label)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("detector") / "own.kineme"
    train_detector([relabelled(speaker(seed), own_words) for seed in (0, 1)], DetectorSettings(seed=SEED)).save(path)
    return load_model(path)


def test_the_users_own_labels_are_found_on_a_new_speaker(model):
    clip = relabelled(speaker(7), own_words)
    assert_match(detect(clip.motion, model), clip.labels, 0.2)


def test_a_still_head_has_no_movements(model):
    assert detect(HeadMotion.at_rate(seeded(0).normal(0, 0.5, (900, 3)), 30), model) == []


def test_a_model_of_angles_refuses_a_2d_track(model):
    with pytest.raises(KinemeError, match="trained on 3D angles"):
        detect(flat(speaker(0).motion), model)


def test_a_model_whose_parts_do_not_fit_is_refused(model):
    broken = Model(parts={"detector": model.parts["detector"] | {"labels": ["one"]}})
    with pytest.raises(KinemeError, match="malformed"):
        detect(speaker(0).motion, broken)


def test_left_and_right_are_learnt_from_2d_tracks_and_carry_to_another_camera():
    def looks(seed, count):
        motion, spans = acted([("tilt", "single")] * count, noise=0.1, seed=seed)
        signs = seeded(seed).permutation([1, -1] * (count // 2))
        yaw = motion.angles[:, 2] - 2
        yaw *= signs[np.searchsorted([span.end for span in spans[:-1]], motion.times)]
        named = [replace(span, label="left" if sign > 0 else "right") for span, sign in zip(spans, signs, strict=True)]
        return HeadMotion(motion.times, np.c_[motion.angles[:, 0], yaw, 0 * yaw]), tuple(named)

    (known, labels), (new, truth) = looks(0, 36), looks(1, 12)
    model = train_detector([replace(speaker(0), motion=flat(known), labels=labels)], DetectorSettings(seed=SEED))
    for motion in flat(new), flat(new, 30), new:
        assert_match(detect(motion, model), truth)


def test_the_stored_svm_decides_as_scikit_learns():
    examples = Examples.of([speaker(0, 6)])
    (piece,), moving = examples.takes[0].pieces, examples.takes[0].classes > 0
    detector = svm.SvmDetector.fit(examples, "VAJ", 18, SEED)
    rows = svm._features(piece, "VAJ")
    rows = rows / rows.std(axis=0)
    assert detector.decisions(piece) == pytest.approx(
        SVC(gamma="auto").fit(rows, moving).decision_function(rows), abs=0.01
    )


@pytest.mark.parametrize(("margin", "count"), [(0, 2), (18, 1)])
def test_the_svms_margin_fills_short_pauses(margin, count):
    model = train_detector([speaker(0), speaker(1)], DetectorSettings("svm", margin=margin, seed=SEED))
    motion, _ = acted([("nod", "single")] * 2, pause_s=0.6, noise=0.1)
    assert len(detect(motion, model)) == count


@pytest.mark.parametrize("classes", [2, 3])
def test_the_stored_network_answers_as_scikit_learns(classes, monkeypatch):
    fitted, fit = [], MLPClassifier.fit
    monkeypatch.setattr(MLPClassifier, "fit", lambda *args: fitted.append(fit(*args)))
    rows = seeded(0).normal(3, 2, (60, 4))
    network = Perceptron.fit(rows, rows[:, :classes].argmax(axis=1), SEED)
    assert network.probabilities(rows) == pytest.approx(fitted[0].predict_proba((rows - network.mean) * network.gain))


def test_spellings_of_a_label_are_one_label():
    clips = [relabelled(speaker(0), lambda span: span.label.title()), relabelled(speaker(1), own_words)]
    assert Examples.of(clips).labels == ("Shake", "Tilt", "nej på", "nod")


def test_a_long_end_that_nobody_annotated_is_not_taken_for_rest():
    clip = speaker(0, 30)
    (kept,) = annotated([replace(clip, labels=clip.labels[:3])])
    assert kept.motion.times[-1] == pytest.approx(clip.labels[2].end + 30, abs=0.1)


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (None, "has no annotations"),
        ((), "every tier is empty"),
        ((Span(0, 999, "nod"),), "0.0 s without"),
        ((Span(11_000, 12_000, "nod"),), "one clock"),
        (tuple(Span(10 + n / 2, 10.2 + n / 2, f"word {n}") for n in range(60)), "--tier"),
    ],
)
def test_labels_that_teach_nothing_get_a_message(labels, message):
    with pytest.raises(KinemeError, match=message):
        train_detector([replace(speaker(0), labels=labels)])


@pytest.mark.parametrize("bad", [{"method": "magic"}, {"features": "X"}, {"margin": -1}, {"seed": -1}])
def test_bad_settings_are_refused(bad):
    with pytest.raises(KinemeError, match=f"--{next(iter(bad))}"):
        DetectorSettings(**bad)


def test_a_recording_whose_tier_is_empty_is_left_out_and_named(caplog):
    empty = replace(speaker(1), labels=(), motion=replace(speaker(1).motion, source=Source("forgotten.csv")))
    assert len(annotated([speaker(0), empty])) == 1
    assert "forgotten.csv: is left out" in caplog.text


@pytest.mark.parametrize("known", [False, True])
def test_the_svm_finds_the_same_movements_in_a_picture_of_any_size(known, tmp_path):
    def filmed(seed, zoom):
        clip = relabelled(speaker(seed), lambda span: span.label != "tilt" and span.label)
        return replace(clip, motion=with_head_size(flat(clip.motion, zoom), 50 * zoom if known else None))

    train_detector([filmed(0, 2), filmed(1, 12)], DetectorSettings("svm", seed=SEED)).save(tmp_path / "svm.kineme")
    for clip in filmed(7, 1), filmed(7, 30):
        assert_match(detect(clip.motion, tmp_path / "svm.kineme"), clip.labels, 0.4)
    still = flat(HeadMotion.at_rate(seeded(0).normal(0, 0.1, (900, 3)), 30))
    assert detect(still, tmp_path / "svm.kineme") == []
