"""How often labels that are shuffled by person would give a result as good."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..core.arrays import Array
from ..emotion.examples import Selection
from ..progress import steps
from .folds import is_between_people

SHUFFLES = 1999
SIGNIFICANT = 0.05
WIDENING = 2**0.5
"""Each of two people is in the other's training, so their errors are not independent. For a linear learner that at most
doubles the variance of a result, which shuffling against fixed predictions does not show."""


def shuffles(chosen: Selection, count: int, seed: int, folds: Array | None = None) -> Array:
    """(count, n) the clip whose label each clip gets.

    Where labels belong to people, whole people exchange them. Otherwise each person's recordings do. With `folds`,
    what is in several of them keeps its label, since fixed predictions have already seen it.
    """
    rng, origins = np.random.default_rng(seed), np.array(chosen.origins)
    _, firsts, recording = np.unique(origins, return_index=True, return_inverse=True)
    speakers, sources = chosen.speakers, np.tile(firsts, (count, 1))
    people = [np.flatnonzero(speakers[firsts] == name) for name in np.unique(speakers)]

    def is_whole(clips: Array) -> bool:
        return folds is None or len(set(folds[clips])) == 1

    for own in people:
        free = [index for index in own if is_whole(recording == index)]
        sources[:, free] = rng.permuted(sources[:, free], axis=1)
    if is_between_people(chosen) and all(is_whole(speakers == name) for name in np.unique(speakers)):
        sizes = np.array([len(own) for own in people])
        by_person, starts = sources[:, np.concatenate(people)], sizes.cumsum() - sizes
        givers = rng.permuted(np.tile(np.arange(len(people)), (count, 1)), axis=1)
        for own, giver in zip(people, givers.T, strict=True):
            places = starts[giver, None] + np.arange(len(own)) % sizes[giver, None]
            sources[:, own] = np.take_along_axis(by_person, places, axis=1)
    return np.asarray(sources[:, recording])


def p_with_fixed_predictions(observed: float, shuffled: Array) -> float:
    shuffled = np.nan_to_num(shuffled)
    return _p(observed, shuffled.mean() + WIDENING * (shuffled - shuffled.mean()))


def p_with_refits(
    observed: float, chosen: Selection, count: int, seed: int, run: Callable[[Selection], float]
) -> float:
    """The exact test, in which `run` repeats the whole cross-validation."""
    results = []
    for sources in steps(shuffles(chosen, count, seed), "Shuffling"):
        clips = [replace(clip, emotion=chosen.clips[n].emotion) for clip, n in zip(chosen.clips, sources, strict=True)]
        results.append(
            run(replace(chosen, clips=clips, scores=None if chosen.scores is None else chosen.scores[sources]))
        )
    return _p(observed, np.array(results))


def _p(observed: float, shuffled: Array) -> float:
    return float((1 + (shuffled >= observed - 1e-9).sum()) / (1 + len(shuffled)))


def shown_p(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"
