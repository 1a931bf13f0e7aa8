"""From a corpus to what a recogniser learns from: labelled for the task, cut to length, and accounted for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..cleaning import pieces
from ..core.arrays import Array
from ..core.errors import KinemeError
from ..corpus import Clip
from ..formats.columns import Column, read_column
from ..kinemes.settings import CodebookSettings
from ..progress import log
from .calibration import UNCERTAIN
from .excerpts import RATE_HZ, SHORTEST_S, Excerpt
from .settings import TrainingSettings

POLES = {"valence": ("negative", "positive"), "arousal": ("low", "high")}
MAX_EMOTIONS = 100


@dataclass(frozen=True, eq=False)
class Examples:
    """Excerpts, and for each the index of its emotion, its speaker ("" if unknown) and the index of its clip."""

    excerpts: Sequence[Excerpt]
    labels: Array
    speakers: Array
    clips: Array

    def __getitem__(self, mask: Array) -> "Examples":
        excerpts = [self.excerpts[index] for index in np.flatnonzero(mask).tolist()]
        return Examples(excerpts, self.labels[mask], self.speakers[mask], self.clips[mask])

    def folds(self, count: int) -> Array:
        """Each excerpt's fold, for calibration: by speaker where that can test every emotion, otherwise by clip."""
        by_speaker = can_hold_out_speakers(self.labels, self.speakers)
        return deal(self.speakers if by_speaker else self.clips, self.labels, count)


@dataclass(frozen=True, eq=False)
class Selection:
    """The clips or series to use, the index in the corpus that each came from, and why others were dropped.

    scores: each one's score, if the task is a regression. Their emotion is then the name of that column.
    """

    clips: list[Clip]
    origins: list[int]
    dropped: dict[str, list[str]]
    scores: Array | None = None

    @property
    def emotions(self) -> tuple[str, ...]:
        return tuple(sorted({str(clip.emotion) for clip in self.clips}))

    @property
    def labels(self) -> Array:
        """Each clip's index into `emotions`."""
        return np.asarray(np.unique([str(clip.emotion) for clip in self.clips], return_inverse=True)[1])

    @property
    def speakers(self) -> Array:
        return np.array([clip.speaker or "" for clip in self.clips])


def can_hold_out_speakers(labels: Array, speakers: Array) -> bool:
    """Whether at least two emotions have more than one speaker."""
    return sum(len(set(speakers[labels == label]) - {""}) > 1 for label in set(labels)) > 1


def deal(groups: Array, labels: Array, count: int, seed: int = 0) -> Array:
    """Each row's fold. Groups stay whole, and are dealt in turn by their commonest label, so that labels spread."""
    group, label = (np.unique(values, return_inverse=True)[1] for values in (groups, labels))
    tally = np.zeros((group.max() + 1, label.max() + 1))
    np.add.at(tally, (group, label), 1)
    order = np.lexsort((np.random.default_rng(seed).random(len(tally)), tally.argmax(axis=1)))
    return np.asarray((order.argsort() % count)[group])


def label_for(clips: Sequence[Clip], task: str) -> list[Clip]:
    """Valence and arousal are split at the middle of their annotated range, which itself counts as the upper half."""
    if task == "categorical":
        return list(clips)
    if task not in POLES:
        return _labelled(clips, _column(clips, task))
    ratings = [getattr(clip, task) for clip in clips]
    given = {rating for rating in ratings if rating is not None}
    if len(given) < 2:
        found = f"every clip's {task} is {given.pop():g}" if given else f"the corpus has no {task} column"
        raise KinemeError(f"{found}; --task {task} needs both higher and lower ratings in the manifest")
    middle = (min(given) + max(given)) / 2
    return [
        replace(clip, emotion=None if rating is None else POLES[task][int(rating >= middle)])
        for clip, rating in zip(clips, ratings, strict=True)
    ]


def _column(clips: Sequence[Clip], task: str) -> Column:
    return read_column([(clip.place or clip.motion.source.name, clip.extra) for clip in clips], task)


def _labelled(clips: Sequence[Clip], column: Column) -> list[Clip]:
    return [
        replace(clip, emotion=column.name if score is not None else group and group.lower())
        for clip, group, score in zip(clips, column.groups, column.scores, strict=True)
    ]


def select(clips: Sequence[Clip], settings: TrainingSettings) -> Selection:
    """Every clip that is left out is reported, and an emotion that would be lost altogether is an error."""
    column = None if settings.task in ("categorical", *POLES) else _column(clips, settings.task)
    if column and column.is_score and settings.method != "default":
        raise KinemeError(f"{column.name} is a score, and {settings.method} learns only classes; leave out --method")
    clips = _labelled(clips, column) if column else label_for(clips, settings.task)
    shortest_s = settings.series_s or max(SHORTEST_S, settings.codebook.window_s)
    unlabelled = f"no {'emotion' if settings.task == 'categorical' else settings.task}"
    short = f"less than {shortest_s:g} s of unbroken motion"
    chosen = Selection([], [], {})
    for index, clip in enumerate(clips):
        clip.motion.require_angles()
        parts = [
            part for part in _cut(clip, settings.series_s) if clip.emotion and _long_enough(part, settings.codebook)
        ]
        chosen.clips.extend(parts)
        chosen.origins.extend([index] * len(parts))
        if not parts:
            chosen.dropped.setdefault(short if clip.emotion else unlabelled, []).append(clip.motion.source.name)
    if lost := sorted({clip.emotion for clip in clips if clip.emotion} - set(chosen.emotions)):
        raise KinemeError(f"every clip of {', '.join(lost)} has {short}; shorten the series or leave that emotion out")
    _check_emotions(chosen.emotions)
    for reason, names in chosen.dropped.items():
        listed = ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")
        log.warning("Dropped %d of %d clips with %s: %s", len(names), len(clips), reason, listed)
    if column and column.is_score:
        return replace(chosen, scores=np.array([column.scores[origin] for origin in chosen.origins]))
    return chosen


def _long_enough(clip: Clip, codebook: CodebookSettings) -> bool:
    return any(
        len(piece.resample(RATE_HZ)) >= SHORTEST_S * RATE_HZ
        and len(piece.resample(codebook.rate_hz)) >= codebook.window
        for piece in pieces(clip.motion)
    )


def _cut(clip: Clip, series_s: float | None) -> list[Clip]:
    if series_s is None:
        return [clip]
    # A multiple of the excerpts' rate gives every series the same frames, and keeps what a faster codebook can use.
    frames, finer = round(series_s * RATE_HZ), max(1, round(clip.motion.rate_hz / RATE_HZ))
    offsets = np.arange(frames * finer) / finer
    series = []
    for piece in pieces(clip.motion):
        for first in range(0, len(piece.resample(RATE_HZ)) - frames + 1, frames):
            times = piece.times[0] + (first + offsets) / RATE_HZ
            # Slicing first keeps the time for a long take linear.
            low, high = piece.times.searchsorted(times[[0, -1]])
            series.append(replace(clip, motion=piece[max(low - 1, 0) : high + 1].at(times)))
    return series


def _check_emotions(emotions: Sequence[str]) -> None:
    if not emotions:
        raise KinemeError("the corpus labels no clip with an emotion; give its manifest an emotion column")
    if UNCERTAIN in emotions:
        raise KinemeError(f"{UNCERTAIN!r} is what Kineme says when it cannot tell; rename that emotion or leave it out")
    if len(emotions) > MAX_EMOTIONS:
        raise KinemeError(
            f"the corpus has {len(emotions)} emotions, and the limit is {MAX_EMOTIONS}; check that column"
        )
