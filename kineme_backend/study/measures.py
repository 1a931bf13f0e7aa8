"""What a study measures in a recording, and in several recordings together."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..cleaning import in_order, pieces
from ..core.arrays import Array
from ..detectors.signals import even_pieces
from ..emotion.description import describe
from ..kinemes.codebook import Codebook
from ..model import Model
from ..motion import AXES, HeadMotion
from ..movement.detection import detect


class Measure(NamedTuple):
    """key: its column in the tables. title: in the report, where `scale` times its value is in `unit`."""

    key: str
    title: str
    unit: str = ""
    scale: float = 1.0


QUALITY = (
    Measure("seconds", "length", "min", 1 / 60),
    Measure("tracked", "share tracked", "%", 100),
    Measure("jitter", "jitter", "degrees"),
    Measure("rate_hz", "frame rate", "Hz"),
    *(Measure(axis, f"median {axis}", "degrees") for axis in AXES),
)


@dataclass(frozen=True, eq=False)
class Tally:
    """quality: the values of `QUALITY`. usable_s: the seconds with a pose, once short gaps are filled.

    windows: (kinemes,) counts. transitions: (kinemes, next kinemes) counts, none across a gap.
    """

    quality: Array
    usable_s: float
    energy: float
    windows: Array
    transitions: Array
    movements: Counter[str]


def quality_of(motion: HeadMotion, cleaned: HeadMotion) -> Array:
    """Of a motion as it is in its file, and once it is cleaned. Rows that were dropped count as not tracked."""
    motion = in_order(motion)[0]
    step_s = 1 / (motion.rate_hz or np.inf)
    seconds, parts = motion.duration_s + step_s, even_pieces(cleaned, "angles")
    tracked = min(motion.present.sum() * step_s / (seconds or 1), 1)
    noise = np.average([part.noise for part in parts], weights=[len(part.values) for part in parts]) if parts else 0
    return np.array([seconds, tracked, np.sqrt(noise), motion.rate_hz, *motion.median_pose()])


def tally(motion: HeadMotion, quality: Array, codebook: Codebook, detector: Model | None) -> Tally:
    """Of a cleaned motion."""
    sequence, count = codebook.encode(motion), len(codebook.names)
    transitions = np.zeros((count, count), int)
    for ids in sequence.pieces():
        np.add.at(transitions, (ids[:-1], ids[1:]), 1)
    usable_s = sum(piece.end_s - piece.times[0] for piece in pieces(motion)) if len(sequence) else 0
    movements = Counter(span.label for span in detect(motion, detector)) if usable_s else Counter[str]()
    windows = np.bincount(sequence.ids, minlength=count)
    return Tally(quality, float(usable_s), describe(motion).energy or 0, windows, transitions, movements)


def pooled(tallies: Sequence[Tally]) -> Tally:
    """As if they were one recording with gaps."""
    qualities, usable = np.array([own.quality for own in tallies]), np.array([own.usable_s for own in tallies])
    quality = np.average(qualities, axis=0, weights=qualities[:, 0] + 1e-9)
    return Tally(
        np.r_[qualities[:, 0].sum(), quality[1:]],
        float(usable.sum()),
        float(np.average([own.energy for own in tallies], weights=usable + 1e-9)),
        np.sum([own.windows for own in tallies], axis=0),
        np.sum([own.transitions for own in tallies], axis=0),
        sum((own.movements for own in tallies), Counter[str]()),
    )


@dataclass(frozen=True)
class Vocabulary:
    """The names of a study's kinemes and movements, which decide its measures."""

    kinemes: tuple[str, ...]
    movements: tuple[str, ...]

    @property
    def measures(self) -> list[Measure]:
        """The kinemes' shares come first."""
        return [
            *(Measure(f"share_{_key(name)}", f"kineme “{name}”", "% of windows", 100) for name in self.kinemes),
            Measure("kineme_changes", "changes of kineme", "% of transitions", 100),
            *(Measure(f"{_key(name)}_per_min", f"{name} rate", "per min") for name in self.movements),
            Measure("movements_per_min", "rate of all movements", "per min"),
            Measure("energy", "energy"),
        ]

    @property
    def transitions(self) -> list[Measure]:
        pairs = [(first, second) for first in self.kinemes for second in self.kinemes]
        return [Measure(f"{_key(a)}_to_{_key(b)}", f"{a} → {b}", "% of transitions", 100) for a, b in pairs]

    def values(self, own: Tally) -> Array:
        """Those of `measures`, or NaN if there is not one window."""
        if not own.usable_s:
            return np.full(len(self.measures), np.nan)
        counts = np.array([*(own.movements[name] for name in self.movements), own.movements.total()])
        changes = 1 - own.transitions.trace() / own.transitions.sum() if own.transitions.any() else np.nan
        return np.asarray(np.r_[own.windows / own.windows.sum(), changes, counts * 60 / own.usable_s, own.energy])


def _key(name: str) -> str:
    return re.sub(r"\W+", "_", name).strip("_")
