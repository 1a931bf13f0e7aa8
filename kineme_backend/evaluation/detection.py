"""A detector against annotations that it has not seen, in the three tables of Jongejan et al. (2017)."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, SupportsFloat

import numpy as np

from ..core.arrays import Array
from ..core.errors import KinemeError
from ..core.options import check_range
from ..corpus import Clip
from ..detectors.activity import bridged, stretches
from ..detectors.examples import annotated, frame_classes, frames_of, label_of, labels_of
from ..detectors.settings import FEATURE_SETS, DetectorSettings
from ..detectors.signals import RATE_HZ
from ..movement.detection import detect
from ..movement.training import train_detector
from ..parallel.pool import Pool
from ..progress import log
from ..spans import Span

MARGINS = (0, 1, 2, 3, 15, 16, 17, 18, 19)
Row = dict[str, str | int | float]


@dataclass(frozen=True)
class DetectorEvaluation:
    """Tables as lists of rows. Shares are in per cent, of all held-out frames at 25 a second.

    by_margin: movement against rest, for each margin and, with the SVM, each set of features.
    by_type: the frames of each label that were found to move, and the least and most among its movements.
    by_movement: the whole movements that were found at all, those found in several pieces, and those mostly given
        their own label.
    by_speaker: movement against rest, at the margin that the detector would use.
    """

    by_margin: list[Row]
    by_type: list[Row]
    by_movement: list[Row]
    by_speaker: list[Row]


@dataclass(frozen=True, eq=False)
class _Tested:
    """One held-out clip, and what each variant of the detector found in it."""

    clip: Clip
    times: Array
    found: dict[str, list[Span]]

    def moving(self, spans: Sequence[Span], margin: int = 0) -> Array:
        return bridged(frame_classes(self.times, [replace(span, label="any") for span in spans], ["any"]) > 0, margin)


class _Count(NamedTuple):
    """Of one annotated stretch: its frames, those rightly found to move or to rest, and those given its label.

    pieces: the detected movements that overlap it.
    """

    frames: int
    right: int
    named: int = 0
    pieces: int = 0


def evaluate_detector(
    clips: Sequence[Clip], settings: DetectorSettings | None = None, folds: int = 3, pool: Pool | None = None
) -> DetectorEvaluation:
    """Cross-validate by speaker or, where fewer than two are named, by recording."""
    settings, clips = settings or DetectorSettings(), annotated(clips)
    fold = _assign(clips, folds) if settings.method != "untrained" else np.zeros(len(clips), int)
    calls = [partial(_test_fold, clips, fold == number, settings) for number in range(fold.max() + 1)]
    tested = [one for some in (pool or Pool(1)).run(calls, "Cross-validating") for one in some]
    chosen, margin = (settings.features, settings.margin) if settings.method == "svm" else (settings.method, 0)
    by_margin: list[Row] = [
        {"margin": margin, "features": variant, **_figures(tested, variant, margin)}
        for margin in sorted({*MARGINS, margin})
        for variant in tested[0].found
    ]
    by_speaker = [
        {"speaker": name or "not named"}
        | _figures([t for t in tested if (t.clip.speaker or "") == name], chosen, margin)
        for name in sorted({clip.speaker or "" for clip in clips})
    ]
    rests, movements = _count(tested, chosen, labels_of(clips))
    by_type = [_type_row(label, own) for label, own in [("(no movement)", rests), *movements.items()] if own]
    every = [count for own in movements.values() for count in own]
    by_movement = [_movement_row(label, own) for label, own in [*movements.items(), ("all", every)]]
    return DetectorEvaluation(by_margin, by_type, by_movement, by_speaker)


def _assign(clips: Sequence[Clip], folds: int) -> Array:
    """(clips,) the number of each one's fold."""
    check_range("--folds", folds, 2, whole=True)
    if len(clips) < 2:
        raise KinemeError("an evaluation needs two recordings or more")
    speakers, groups = np.unique([clip.speaker or "" for clip in clips], return_inverse=True)
    if len(speakers) < 2:
        log.warning("With fewer than two speakers the folds are by recording: the figures hold only for known people")
        groups = np.arange(len(clips))
    return np.asarray(groups % min(folds, len(clips)))


def _test_fold(clips: Sequence[Clip], out: Array, settings: DetectorSettings) -> list[_Tested]:
    known, held = ([clips[index] for index in np.flatnonzero(side).tolist()] for side in (~out, out))
    variants = {settings.method: settings}
    if settings.method == "svm":
        variants = {name: replace(settings, features=name, margin=0) for name in FEATURE_SETS}
    models = {name: train_detector(known, variant) if known else None for name, variant in variants.items()}
    return [
        _Tested(
            clip,
            clip.motion.resample(RATE_HZ).times,
            {name: detect(clip.motion, model) for name, model in models.items()},
        )
        for clip in held
    ]


def _percent(part: SupportsFloat, whole: SupportsFloat) -> float:
    return round(100 * float(part) / float(whole), 2) if whole else 0.0


def _figures(tested: Sequence[_Tested], variant: str, margin: int) -> Row:
    truth = np.concatenate([one.moving(one.clip.labels or ()) for one in tested])
    guess = np.concatenate([one.moving(one.found[variant], margin) for one in tested])
    rests, false, missed, hits = np.bincount(2 * truth + guess, minlength=4)
    moving_f1, resting_f1 = (_percent(2 * right, 2 * right + false + missed) for right in (hits, rests))
    return {
        "accuracy": _percent(hits + rests, len(truth)),
        "baseline": _percent(rests + false, len(truth)),
        "precision": _percent(hits, hits + false),
        "recall": _percent(hits, hits + missed),
        "F-score": moving_f1,
        "macro-F1": round((moving_f1 + resting_f1) / 2, 2),
    }


def _count(
    tested: Sequence[_Tested], variant: str, labels: Sequence[str]
) -> tuple[list[_Count], dict[str, list[_Count]]]:
    """Of each stretch of rest, and of each label's movements."""
    spelling = {label.casefold(): label for label in labels}
    rests, movements = [], defaultdict(list)
    for one in tested:
        names = sorted({span.label.casefold() for span in one.found[variant]})
        named = np.array(["", *names])[frame_classes(one.times, one.found[variant], names)]
        for start, end in stretches(~one.moving(one.clip.labels or ()), 1):
            rests.append(_Count(end - start, int((named[start:end] == "").sum())))
        numbers = np.zeros(len(named), int)
        for number, span in enumerate(one.found[variant], 1):
            numbers[frames_of(one.times, span)] = number
        for span in one.clip.labels or ():
            frames, label = frames_of(one.times, span), label_of(span).casefold()
            if len(own := named[frames]):
                right, pieces = int((own != "").sum()), len(set(numbers[frames]) - {0})
                movements[spelling[label]].append(_Count(len(own), right, int((own == label).sum()), pieces))
    return rests, dict(sorted(movements.items()))


def _type_row(label: str, counts: Sequence[_Count]) -> Row:
    frames, shares = sum(count.frames for count in counts), [_percent(count.right, count.frames) for count in counts]
    accuracy = _percent(sum(count.right for count in counts), frames)
    return {"movement": label, "frames": frames, "accuracy": accuracy, "min": min(shares), "max": max(shares)}


def _movement_row(label: str, counts: Sequence[_Count]) -> Row:
    found = sum(count.right > 0 for count in counts)
    return {
        "movement": label,
        "manual": len(counts),
        "automatic": found,
        "accuracy": _percent(found, len(counts)),
        "named right": _percent(sum(2 * count.named > count.right for count in counts), len(counts)),
        "in several pieces": sum(count.pieces > 1 for count in counts),
    }
