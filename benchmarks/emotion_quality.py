"""Every recogniser beside the stock pipeline, and the shipped one abroad: `python -m benchmarks.emotion_quality`."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

import numpy as np

from kineme_backend.api.analysis import analyze
from kineme_backend.api.training import SHIPPED_EMOTIONS, fit_shipped_recogniser
from kineme_backend.emotion.calibration import UNCERTAIN
from kineme_backend.emotion.settings import Method, TrainingSettings
from kineme_backend.evaluation.metrics import Scores, score
from kineme_backend.evaluation.recognition import evaluate
from kineme_backend.formats import read_corpus
from kineme_backend.kinemes.discovery import fit_codebook

from .measure import SHARED, table, yardstick

CORPORA = {"MPI": ("mpi", SHIPPED_EMOTIONS), "RAVDESS": ("ravdess", None)}


def stock(manifest: Path, emotions: tuple[str, ...] | None) -> Scores:
    clips, labels, speakers = yardstick("corpus").read_manifest(manifest, emotions)
    named = np.empty_like(labels)
    for speaker in np.unique(speakers):
        known, tested = np.flatnonzero(speakers != speaker), np.flatnonzero(speakers == speaker)
        model = yardstick("stock_pipeline").StockPipeline().fit([clips[i] for i in known], labels[known])
        named[tested] = model.predict([clips[i] for i in tested])
    names, truth = np.unique(labels, return_inverse=True)
    return score(truth, (named[:, None] == names).astype(float), speakers)


def shipped_recipe() -> Scores:
    clips = read_corpus(SHARED / "corpora" / "mpi", SHIPPED_EMOTIONS)
    speakers, probabilities = np.array([clip.speaker for clip in clips]), np.empty((len(clips), len(SHIPPED_EMOTIONS)))
    for speaker in np.unique(speakers):
        known = [clip for clip in clips if clip.speaker != speaker]
        codebook = fit_codebook([clip.motion for clip in known])
        recogniser = fit_shipped_recogniser(known, codebook)
        takes = recogniser.excerpts_of_all([clip.motion for clip in clips if clip.speaker == speaker], codebook)
        probabilities[speakers == speaker] = recogniser.probabilities(takes)
    return score(np.array([SHIPPED_EMOTIONS.index(clip.emotion) for clip in clips]), probabilities, speakers)


def abroad() -> Iterator[list[object]]:
    """The shipped model's labels, as shares of the time, on corpora that its recogniser has not met."""
    for folder, emotion in ("reactidle", "idle"), ("ravdess", "joy"), ("ravdess", "sadness"):
        seconds = Counter()
        for clip in read_corpus(SHARED / "corpora" / folder, [emotion]):
            for span in analyze(clip.motion, movements=False).emotions:
                seconds[span.label] += span.end - span.start
        yield [f"{folder}, {emotion}", *(f"{seconds[k] / seconds.total():.0%}" for k in (UNCERTAIN, *SHIPPED_EMOTIONS))]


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
        if emotions == SHIPPED_EMOTIONS:
            yield row(corpus, "`default`, as shipped", shipped_recipe())
        yield row(corpus, "stock pipeline", stock(manifest, emotions), calibrated=False)
        yield row(corpus, "largest class", largest, calibrated=False)


def main() -> None:
    header = "Corpus", "Method", "Scored", "Accuracy", "Macro-F1", "Kappa", "Calibration error", "Labelled (right)"
    table("Emotion recognition, leaving out one speaker at a time", header, rows())
    table("The shipped model on other corpora", ["Motion", UNCERTAIN, *SHIPPED_EMOTIONS], abroad())


if __name__ == "__main__":
    main()
