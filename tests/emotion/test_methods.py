from dataclasses import replace

import numpy as np
import pytest
from hmmlearn.hmm import GaussianHMM
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import LeaveOneGroupOut, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from kineme_backend.core.errors import KinemeError
from kineme_backend.emotion.baselines import RawHmms
from kineme_backend.emotion.ensemble_fitting import RIDGE, fit_expert
from kineme_backend.emotion.estimator import EmotionClassifier
from kineme_backend.emotion.excerpts import Excerpt
from kineme_backend.emotion.fitting import fit_recogniser
from kineme_backend.emotion.lstm import Lstm
from kineme_backend.emotion.recogniser import Recogniser
from kineme_backend.motion import HeadMotion
from kineme_backend.storage.plain import from_plain, to_plain
from tests.emotion.corpora import act, corpus, small
from tests.seeds import SEED, seeded

SMALL = {"bases": 6, "kinemes": 6, "states": 2, "seed": SEED}


def columns(clips):
    return [[getattr(clip, name) for clip in clips] for name in ("motion", "emotion", "speaker")]


@pytest.mark.parametrize("method", ["default", "hmm", "lstm", "svm-baseline", "hmm-baseline"])
def test_every_method_learns_and_says_the_same_once_stored(method):
    if method == "lstm":
        pytest.importorskip("torch")
    fitted = EmotionClassifier(method, **SMALL).fit(*columns(corpus(each=8)))
    motions, emotions, _ = columns(corpus(1, 20, seed=0))
    assert fitted.score(motions, emotions) > 0.9
    probabilities = fitted.predict_proba(motions)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert 0.7 < probabilities.max(axis=1).mean() < 1
    fitted.recogniser_ = from_plain(Recogniser, to_plain(fitted.recogniser_), "recogniser")
    np.testing.assert_array_equal(fitted.predict_proba(motions), probabilities)
    with pytest.raises(KinemeError, match=f"needs {3 if method == 'svm-baseline' else 1} s"):
        fitted.predict([act("joy", 0.5)])


def test_clone_pipeline_and_cross_validation_work_with_numbers_for_labels():
    motions, emotions, speakers = columns(corpus())
    labels = [{"anger": 10, "joy": 9, "sadness": 2}[emotion] for emotion in emotions]
    mirror = FunctionTransformer(lambda takes: [take.flipped(["yaw", "roll"]) for take in takes])
    classifier = EmotionClassifier(**SMALL)
    pipeline = make_pipeline(mirror, clone(classifier))
    assert min(cross_val_score(pipeline, motions, labels, groups=speakers, cv=LeaveOneGroupOut())) > 0.9
    with pytest.raises(NotFittedError):
        classifier.predict(motions)


def test_the_lstm_runs_as_pytorch_does():
    torch = pytest.importorskip("torch")
    torch.manual_seed(SEED)
    layer, head = torch.nn.LSTM(5, 7), torch.nn.Linear(7, 3)
    sequences = [seeded(length).integers(5, size=length) for length in (9, 1, 4)]
    expected = [head(layer(torch.eye(5)[ids])[0][-1]).detach().numpy() for ids in sequences]
    ours = Lstm.from_torch(layer, head).scores([Excerpt(np.zeros((30, 3)), ids, 0, 1) for ids in sequences])
    np.testing.assert_allclose(ours, expected, atol=1e-6)


def test_raw_hmm_likelihoods_are_hmmlearns():
    hmms = [
        GaussianHMM(3, startprob_prior=2, transmat_prior=2, n_iter=2, random_state=SEED).fit(act(emotion).angles)
        for emotion in ("joy", "anger")
    ]
    takes = [act("sadness", seconds).angles for seconds in (1, 3)]
    ours = RawHmms.from_hmmlearn(hmms).scores([Excerpt(angles, np.zeros(1), 0, 1) for angles in takes])
    np.testing.assert_allclose(ours, [[hmm.score(angles) for hmm in hmms] for angles in takes])


def test_an_expert_is_kernel_ridge_regression():
    rng = seeded(0)
    features, targets = {"a": rng.normal(size=(40, 6))}, rng.normal(size=(40, 2))
    expert = fit_expert(features, {"a": 1}, targets, np.arange(40) % 2, 0)[0]
    rows = (features["a"] - expert.mean) * expert.scale
    expected = KernelRidge(alpha=RIDGE, kernel="rbf", gamma=0.5).fit(rows, targets).predict(rows)
    np.testing.assert_allclose(expert.likeness(features) @ expert.weights, expected, atol=5e-3)


def test_a_baseline_tells_posture_from_a_speakers_own_zero(trained):
    def posed(speaker, zero):
        takes = [(act("joy", seed=100 * speaker + i), ("down", "up")[i % 2]) for i in range(24)]
        return [
            replace(
                corpus()[0],
                motion=HeadMotion(m.times, m.angles + np.array([zero + 8 * (e == "up"), 0, 0])),
                emotion=e,
                speaker=str(speaker),
            )
            for m, e in takes
        ]

    clips = [clip for speaker, zero in enumerate((-20, -6, 9, 22)) for clip in posed(speaker, zero)]
    recogniser = fit_recogniser(clips, trained.codebook, small())
    takes = recogniser.excerpts_of_all([clip.motion for clip in posed(9, 45)], trained.codebook)
    own = recogniser.given(recogniser.baseline([excerpt for take in takes for excerpt in take]))
    alone, relative = ((r.probabilities(takes).argmax(axis=1) == np.arange(24) % 2).mean() for r in (recogniser, own))
    assert alone < 0.8 < relative


@pytest.mark.parametrize(
    "damage",
    [
        lambda plain: plain["emotions"].pop(),
        lambda plain: plain["classifier"]["experts"][0]["groups"].pop(),
        lambda plain: plain["classifier"].update(usual=0),
        lambda plain: plain["calibration"].update(lapse=2),
        lambda plain: plain.update(series_s=1e9),
    ],
)
def test_a_malformed_recogniser_is_refused(trained, damage):
    plain = to_plain(trained.recogniser)
    damage(plain)
    with pytest.raises(ValueError, match=r"recogniser|calibration"):
        from_plain(Recogniser, plain, "part")
