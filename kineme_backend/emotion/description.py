"""A take's energy and posture. They are measured and not recognised, so they hold where the emotion is uncertain."""

from dataclasses import dataclass, field
from itertools import groupby, pairwise

import numpy as np

from ..cleaning import pieces
from ..core.arrays import Array
from ..core.signals import smooth
from ..motion import HeadMotion
from ..spans import Span
from .excerpts import RATE_HZ

JITTER_S, SPELL_S = 0.05, 0.8
"""The widths of the Gaussians that take a tracker's jitter out, and that average over single movements."""
USUAL_SPEED = 30.0
"""Degrees a second, at which the energy is 1 - 1/e."""
ENERGY_WORDS = ("still", "calm", "active", "lively")
ENERGY_EDGES = np.array([0, 0.12, 0.35, 0.6, 1])
POSTURE_WORDS = ("head raised", "turned left", "tilted right", "head lowered", "turned right", "tilted left")
POSTURE_DEG = np.array([8, 15, 8])
"""The pitch, yaw and roll from which a posture is named."""
LEVEL, USUAL = "head level", "usual pose"
ENERGY_MARGIN, POSTURE_MARGIN = 0.08, 0.3
"""How much better another word must fit before it replaces the present one."""


@dataclass(frozen=True)
class Description:
    """energy: from 0 to 1. posture: none where the take has no true zero.

    energies: a span for about each second, with a word as its label and the number as `extra["energy"]`.
    postures: without a true zero, they are measured from the take's median pose.
    """

    energy: float | None = None
    posture: str | None = None
    energies: list[Span] = field(default_factory=list)
    postures: list[Span] = field(default_factory=list)


def describe(motion: HeadMotion, true_zero: bool | None = None) -> Description:
    """By default every take has a true zero but one from a camera."""
    true_zero = not motion.from_camera if true_zero is None else true_zero
    parts = [even for piece in pieces(motion) if len(even := piece.resample(RATE_HZ)) > 1]
    if not parts:
        return Description()
    angles = np.concatenate([part.angles for part in parts])
    median = np.median(angles, axis=0)
    zero, words = (360 * np.round(median / 360), LEVEL) if true_zero else (median, USUAL)
    names, levels = (*POSTURE_WORDS, words), [_energy(part.angles) for part in parts]
    energies, postures = [], []
    for part, level in zip(parts, levels, strict=True):
        cuts = np.linspace(0, len(part), max(round(len(part) / RATE_HZ), 1) + 1).round().astype(int)
        times, middles = list(pairwise((part.times[0] + cuts / RATE_HZ).tolist())), (cuts[:-1] + cuts[1:]) // 2
        chosen = _steady(_energy_fits(level[middles]), ENERGY_MARGIN)
        for (start, end), word, value in zip(times, chosen, level[middles].round(3).tolist(), strict=True):
            energies.append(Span(start, end, ENERGY_WORDS[word], extra={"energy": value}))
        poses = smooth(part.angles, SPELL_S * RATE_HZ, "symmetric")[middles] - zero
        chosen = _steady(_posture_fits(poses), POSTURE_MARGIN)
        for word, run in groupby(range(len(times)), chosen.__getitem__):
            steps = list(run)
            postures.append(Span(times[steps[0]][0], times[steps[-1]][1], names[word]))
    posture = names[_posture_fits(angles.mean(axis=0, keepdims=True) - zero).argmax()] if true_zero else None
    return Description(float(np.concatenate(levels).mean()), posture, energies, postures)


def energy_word(energy: float) -> str:
    return ENERGY_WORDS[int(_energy_fits(np.array([energy])).argmax())]


def _energy(angles: Array) -> Array:
    """(n,) from 0 to 1, which rises with the root mean square speed around each frame."""
    velocity = np.gradient(smooth(angles, JITTER_S * RATE_HZ), axis=0) * RATE_HZ
    speed = np.sqrt(smooth((velocity**2).sum(axis=1), SPELL_S * RATE_HZ, "symmetric"))
    return np.asarray(1 - np.exp(-speed / USUAL_SPEED))


def _energy_fits(levels: Array) -> Array:
    """(n, words) how far inside each word's range each level lies."""
    return np.asarray(np.minimum(levels[:, None] - ENERGY_EDGES[:-1], ENERGY_EDGES[1:] - levels[:, None]))


def _posture_fits(poses: Array) -> Array:
    """(n, words and then level) how marked each posture is."""
    return np.asarray(np.c_[poses / POSTURE_DEG, -poses / POSTURE_DEG, np.ones(len(poses))])


def _steady(fits: Array, margin: float) -> list[int]:
    """The best word at each step, but one that is chosen stays for two steps, and until another is clearly better."""
    chosen: list[int] = []
    for step, row in enumerate(fits.tolist()):
        best = row.index(max(row))
        settled = 2 <= step < len(fits) - 1 and chosen[-1] == chosen[-2]
        chosen.append(best if not chosen or (settled and row[best] > row[chosen[-1]] + margin) else chosen[-1])
    return chosen
