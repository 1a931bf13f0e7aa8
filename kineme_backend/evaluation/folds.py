"""Who is held out in each fold, and what the fold may learn from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..core.arrays import Array
from ..core.errors import KinemeError
from ..corpus import Clip
from ..emotion.examples import Selection, deal
from ..emotion.settings import Folds

USUAL_FOLDS = 10
BETWEEN = 0.25
"""The share of the labels' variance that lies between people, from which holding one out tips the classes' shares."""
TIPPED = 0.01
"""The share of it that lies between folds, from which that matters."""


@dataclass(frozen=True, eq=False)
class Split:
    """folds: (n,) the fold that holds each clip out. known: (folds, n) what each fold learns from."""

    folds: Array
    known: Array

    def __len__(self) -> int:
        return len(self.known)

    @property
    def sides(self) -> list[tuple[Array, Array]]:
        """For each fold, which clips are learned from and which are tested."""
        return [(known, self.folds == fold) for fold, known in enumerate(self.known)]

    @property
    def is_balanced(self) -> bool:
        """Whether some fold gives up clips, to have the same shares of the classes as the others."""
        return bool(self.known.sum() < (len(self) - 1) * len(self.folds))


def variance_between(groups: Array, chosen: Selection) -> float:
    """The share of the variance of the labels or scores that lies between the groups of clips."""
    values = np.eye(len(chosen.emotions))[chosen.labels] if chosen.scores is None else chosen.scores[:, None]
    values, group = values - values.mean(axis=0), np.unique(groups, return_inverse=True)[1]
    sums = np.array([np.bincount(group, column) for column in values.T])
    return float((sums**2 / np.bincount(group)).sum() / ((values**2).sum() or 1))


def is_between_people(chosen: Selection) -> bool:
    """As with patients and controls, and unlike actors who each show every emotion."""
    return variance_between(chosen.speakers, chosen) > BETWEEN


def split(folds: Folds, chosen: Selection, seed: int) -> Split:
    if folds.by == "speaker":
        _check_speakers(chosen.clips)
    units = {"speaker": chosen.speakers, "clip": np.array(chosen.origins), "series": np.arange(len(chosen.clips))}
    groups = np.unique(units[folds.by], return_inverse=True)[1]
    most = int(groups.max()) + 1
    if folds.count and folds.count > most:
        raise KinemeError(f"{folds.count} folds by {folds.by} are too many: this corpus allows {most}")
    between = variance_between(groups, chosen) > BETWEEN
    count = min(USUAL_FOLDS, most) if between or folds.by != "speaker" else most
    if chosen.scores is not None:
        count = folds.count or count
        means = np.bincount(groups, chosen.scores) / np.bincount(groups)
        fold = deal(groups, (means.argsort(kind="stable").argsort() // count)[groups], count, seed)
        return Split(fold, fold != np.arange(count)[:, None])
    if between and folds.by == "speaker":
        sizes = [len(set(groups[chosen.labels == label])) for label in range(len(chosen.emotions))]
        if min(sizes) < 2:
            raise KinemeError(
                f"only one person has {chosen.emotions[np.argmin(sizes)]}, so it cannot be learned from one and tested "
                "on another; add people, or leave that class out"
            )
        count = min(count, max(sizes))
    fold = deal(groups, chosen.labels, folds.count or count, seed)
    known = fold != np.arange(fold.max() + 1)[:, None]
    if between and variance_between(fold, chosen) > TIPPED:
        known = _balanced(known, groups, chosen.labels, np.random.default_rng(seed))
    return Split(fold, known)


def _balanced(known: Array, groups: Array, labels: Array, rng: np.random.Generator) -> Array:
    """With as many people of each class in every fold, and then as many clips.

    Otherwise the class that is tested is always the one that was learned least, and noise scores far below chance.
    """
    known = known.copy()
    for label in np.unique(labels):
        for units in groups, np.arange(len(labels)):
            present = [np.unique(units[row & (labels == label)]) for row in known]
            fewest = max(min(map(len, present)), 1)
            for row, own in zip(known, present, strict=True):
                row[(labels == label) & np.isin(units, rng.permutation(own)[fewest:])] = False
    return known


def _check_speakers(clips: Sequence[Clip]) -> None:
    fix = "or use --by clip, whose figures hold only for people who were trained on"
    nameless = [clip for clip in clips if not clip.speaker]
    if len(nameless) == len(clips):
        raise KinemeError(f"the corpus names no speakers to hold out: name their column with --person, {fix}")
    if nameless:
        raise KinemeError(f"{nameless[0].motion.source.name}: has no speaker: name one in the manifest, {fix}")
    if len({clip.speaker for clip in clips}) == 1:
        raise KinemeError(
            f"the corpus has one speaker, {clips[0].speaker}, so none can be held out: add another, {fix}"
        )
