"""Every recogniser beside the stock pipeline, and the choice of features: `python -m benchmarks.emotion_quality`."""

from collections.abc import Iterator
from pathlib import Path
from typing import get_args

import numpy as np
from sklearn.metrics import cohen_kappa_score

from kineme_backend.api.training import SHIPPED_EMOTIONS
from kineme_backend.corpus import Clip
from kineme_backend.emotion.ensemble_fitting import PLAIN, SHAPE, VIEW, evidence, fit_expert, prior
from kineme_backend.emotion.examples import select
from kineme_backend.emotion.features import measure
from kineme_backend.emotion.settings import Method, TrainingSettings
from kineme_backend.evaluation.metrics import Scores, score
from kineme_backend.evaluation.recognition import evaluate
from kineme_backend.formats import read_corpus
from kineme_backend.model import load_model

from .measure import SHARED, table, yardstick

CORPORA = {"MPI": ("mpi", SHIPPED_EMOTIONS), "RAVDESS": ("ravdess", None)}
VIEWS = {"Plain": PLAIN, "And shape": PLAIN | SHAPE, "And spectrum": VIEW, "And its floor": VIEW | {"floor": 1}}


def stock(manifest: Path, emotions: tuple[str, ...] | None) -> Scores:
    clips, labels, speakers = yardstick("corpus").read_manifest(manifest, emotions)
    named = np.empty_like(labels)
    for speaker in np.unique(speakers):
        known, tested = np.flatnonzero(speakers != speaker), np.flatnonzero(speakers == speaker)
        model = yardstick("stock_pipeline").StockPipeline().fit([clips[i] for i in known], labels[known])
        named[tested] = model.predict([clips[i] for i in tested])
    names, truth = np.unique(labels, return_inverse=True)
    return score(truth, (named[:, None] == names).astype(float), speakers)


def nested(clips: list[Clip]) -> list[float]:
    """Kappa with each of `VIEWS`, and then with the one that each fold chooses on its own training speakers."""
    clips = select(clips, TrainingSettings()).clips
    model = load_model()
    takes = model.recogniser.excerpts_of_all([clip.motion for clip in clips], model.codebook)
    features = measure([excerpt for take in takes for excerpt in take], len(model.codebook.names))
    owners = np.repeat(np.arange(len(clips)), [len(take) for take in takes])
    labels = np.unique([clip.emotion for clip in clips], return_inverse=True)[1]
    speakers = np.array([clip.speaker for clip in clips])[owners]
    scores = np.zeros((len(VIEWS) + 1, len(clips), labels.max() + 1))
    for speaker in np.unique(speakers):
        out, inner = speakers == speaker, []
        known, tested = ({name: table[side] for name, table in features.items()} for side in (~out, out))
        bias = prior(labels[owners[~out]], owners[~out])
        for own, view in zip(scores, VIEWS.values(), strict=False):
            expert, held_out, _ = fit_expert(known, view, evidence(labels[owners[~out]]), speakers[~out], 0)
            np.add.at(own, owners[out], expert.likeness(tested) @ expert.weights + bias)
            inner.append(cohen_kappa_score(labels[owners[~out]], (held_out + bias).argmax(axis=1)))
        scores[-1, owners[out]] = scores[np.argmax(inner), owners[out]]
    return [cohen_kappa_score(labels, own.argmax(axis=1)) for own in scores]


def choices() -> Iterator[list[object]]:
    for corpus, (folder, emotions) in CORPORA.items():
        yield [corpus, *(f"{kappa:.2f}" for kappa in nested(read_corpus(SHARED / "corpora" / folder, emotions)))]


def row(corpus: str, method: str, scores: Scores, calibrated: bool = True) -> list[object]:
    right = "" if scores.labelled_accuracy is None else f" ({scores.labelled_accuracy:.0%})"
    honesty = [f"{scores.calibration_error:.3f}", f"{scores.labelled:.0%}{right}"] if calibrated else ["", ""]
    figures = f"{scores.accuracy.value:.2f}", f"{scores.macro_f1.value:.2f}", scores.kappa
    return [corpus, method, np.sum(scores.confusion), *figures, *honesty]


def rows() -> Iterator[list[object]]:
    for corpus, (folder, emotions) in CORPORA.items():
        manifest = SHARED / "corpora" / folder / "manifest.csv"
        clips = read_corpus(manifest, emotions)
        for method in get_args(Method):
            result = evaluate(clips, TrainingSettings(method))
            yield row(corpus, f"`{method}`", result.scores)
            if result.baseline_scores:
                yield row(corpus, f"`{method}`, speaker baseline", result.baseline_scores)
                largest = result.largest_class
        yield row(corpus, "stock pipeline", stock(manifest, emotions), calibrated=False)
        yield row(corpus, "largest class", largest, calibrated=False)


def main() -> None:
    header = "Corpus", "Method", "Scored", "Accuracy", "Macro-F1", "Kappa", "Calibration error", "Labelled (right)"
    table("Emotion recognition, leaving out one speaker at a time", header, rows())
    table("The default method's features, as kappa", ["Corpus", *VIEWS, "Chosen in each fold"], choices())


if __name__ == "__main__":
    main()
