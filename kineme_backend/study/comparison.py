"""All the tests of a study, and the differences between recordings that could explain them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations
from math import factorial, prod

import numpy as np

from ..core.arrays import Array
from ..core.errors import KinemeError
from ..evaluation.permutation import SIGNIFICANT
from ..motion import AXES
from .design import LEAST_IN_GROUP, Design
from .measures import QUALITY, Measure, Tally, Vocabulary, pooled
from .settings import StudySettings
from .statistics import Finding, compare, corrected

SMALL_GROUP = 10
NOTABLE = {"seconds": (0, 0.1), "tracked": (0.02, 0), "jitter": (0.02, 0.2), "rate_hz": (0, 0.05)}
NOTABLE |= dict.fromkeys(AXES, (3, 0))
"""The least difference in each of `QUALITY` that is worth a word: in its own unit, and as a share of its mean."""


@dataclass(frozen=True, eq=False)
class Comparison:
    """table, quality: (units, measures) values. findings: the main tests, the clearest first.

    pairs: of each two groups, where there are more. transitions: of those that at least half of the units show.
    Each of the three lists is corrected by itself.
    limits, confounds: cautions about too few people, and about recordings of unequal length or quality.
    """

    design: Design
    tallies: list[Tally]
    table: Array
    quality: Array
    findings: list[Finding]
    pairs: list[Finding]
    transitions: list[Finding]
    limits: list[str]
    confounds: list[str]

    @property
    def significant(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.q <= SIGNIFICANT]


def run_tests(
    design: Design, recordings: Sequence[Tally], names: Vocabulary, settings: StudySettings, seed: int, centred: bool
) -> Comparison:
    tallies = [pooled([recordings[row] for row in unit]) for unit in design.units]
    table, quality = np.array([names.values(own) for own in tallies]), np.array([own.quality for own in tallies])
    findings = compare(design, names.measures, table, settings.permutations, seed)
    pairs, rows = [], {unit[0]: row for row, unit in enumerate(design.units)}
    for pair in combinations(range(len(design.levels)), 2) if len(design.levels) > 2 else ():
        two = design.among(pair)
        # Two conditions may have few people in common, and a covariate may tell two groups apart.
        with suppress(KinemeError):
            if two.sizes.min() >= LEAST_IN_GROUP:
                own = table[[rows[unit[0]] for unit in two.units]]
                pairs += compare(two, names.measures, own, settings.permutations, seed)
    counts = np.array([own.transitions.ravel() for own in tallies])
    common = np.flatnonzero((counts > 0).mean(axis=0) >= 0.5)
    shares, every = counts[:, common] / np.maximum(counts.sum(axis=1, keepdims=True), 1), names.transitions
    transitions = compare(design, [every[index] for index in common], shares, settings.permutations, seed)
    limits, confounds = [*_too_few(design), *_lopsided(design)], _unequal(design, quality, settings, centred)
    findings, pairs, transitions = map(corrected, (findings, pairs, transitions))
    return Comparison(design, tallies, table, quality, findings, pairs, transitions, limits, confounds)


def _too_few(design: Design) -> list[str]:
    """No q can be much less than one over the number of different shuffles."""
    people = len(set(design.people))
    if design.kind == "groups":
        sizes = design.sizes.tolist()
        alike = prod(factorial(sizes.count(size)) for size in set(sizes))
        ways = factorial(people) // prod(map(factorial, sizes)) // alike
    else:
        ways = factorial(people) if design.kind == "score" else 2 ** (people - 1)
    if ways >= 1 / SIGNIFICANT:
        return []
    return [f"{people} people are too few for any measure to be significant after correction. Go by the effect sizes."]


def _lopsided(design: Design) -> list[str]:
    if design.kind != "groups" or design.sizes.min() >= min(SMALL_GROUP, design.sizes.max() / 2):
        return []
    return [
        f"{design.titles[design.sizes.argmin()]} has only {design.sizes.min()} people, far fewer than the largest "
        "group. Where they are also more spread and skewed, p is too small: look at the dots before you trust it."
    ]


def _unequal(design: Design, quality: Array, settings: StudySettings, centred: bool) -> list[str]:
    """Not adjusted and not corrected, since a confound that is missed costs more than a needless word."""
    measures = [measure for measure in QUALITY if not (centred and measure.key in AXES)]
    plain = replace(design, covariates=design.covariates[:, :0])
    cautions = []
    for finding in compare(plain, measures, quality[:, : len(measures)], 0, 0):
        measure, values = finding.measure, quality[:, QUALITY.index(finding.measure)]
        if design.kind == "score":
            difference = 2 * abs(finding.estimate) * design.values.std()
            found = f"The {measure.title} of the recordings goes with {design.name} (r = {finding.effect:.2f})"
        else:
            means = np.bincount(design.values, values) / design.sizes
            each = ", ".join(f"{name} {shown(measure, mean)}" for name, mean in zip(design.titles, means, strict=True))
            difference, found = np.ptp(means), f"The {design.kind} differ in {measure.title} ({each})"
        least, share = NOTABLE[measure.key]
        if finding.p <= SIGNIFICANT and difference > max(least, share * abs(values.mean())):
            advice = "--neutral median" if measure.key in AXES else f"--covariates {measure.key}"
            adjusted = measure.key in map(str.lower, settings.covariates)
            then = (
                "The tests adjust for it." if adjusted else f"That alone can change the measures: check with {advice}."
            )
            cautions.append(f"{found}. {then}")
    return cautions


def shown(measure: Measure, value: float) -> str:
    space = "" if measure.unit[:1] in "%" else " "
    return f"{number(value * measure.scale)}{space}{measure.unit}"


def number(value: float) -> str:
    """To about three digits."""
    return f"{value:z.{0 if abs(value) >= 100 else 1 if abs(value) >= 10 else 2 if abs(value) >= 0.1 else 3}f}"
