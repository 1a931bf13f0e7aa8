"""All that a study has found."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..formats.listing import Entry
from ..formats.options import ReadOptions
from ..kinemes.codebook import Codebook
from ..kinemes.stability import Stability
from .comparison import Comparison
from .measures import Measure, Tally, Vocabulary, pooled
from .settings import StudySettings


@dataclass(frozen=True, eq=False)
class Study:
    """entries, tallies: one for each recording. people: each person's recordings, by their rows.

    model: the name of the one whose kinemes were used, or None if they were discovered.
    detector: the name of the model that found the movements, or None for the untrained detector.
    centred: whether each recording was measured from its median pose.
    notes: who or what was left out, and why.
    """

    corpus: Path
    settings: StudySettings
    reading: ReadOptions
    seed: int
    model: str | None
    detector: str | None
    centred: bool
    entries: list[Entry]
    people: dict[str, list[int]]
    tallies: list[Tally]
    codebook: Codebook
    names: Vocabulary
    stability: Stability | None
    comparison: Comparison | None
    notes: list[str]

    @cached_property
    def by_person(self) -> dict[str, Tally]:
        return {name: pooled([self.tallies[row] for row in rows]) for name, rows in self.people.items()}

    @property
    def unstable(self) -> list[Measure]:
        """The shares of the kinemes that are not reliably found when the people are drawn anew."""
        verdicts = self.stability.verdicts if self.stability else []
        return [measure for measure, word in zip(self.names.measures, verdicts, strict=False) if word != "stable"]

    @property
    def cautions(self) -> list[str]:
        return [*self.comparison.confounds, *self.comparison.limits, *self.notes] if self.comparison else self.notes
