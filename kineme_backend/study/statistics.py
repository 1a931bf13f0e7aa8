"""One linear model for each measure, tested without assuming equal variances, and by permutation.

The statistic is the ANOVA-type one of Brunner, Dette and Munk (1997), on HC2 variances. Without covariates it is the
square of Welch's t for two groups, and of the paired t for two conditions. For more conditions it is the F of a
repeated-measures ANOVA, with Greenhouse and Geisser's degrees of freedom.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import nan

import numpy as np
from scipy import linalg, stats

from ..core.arrays import Array
from ..core.errors import KinemeError
from .design import Design
from .measures import Measure

LEAST_FREEDOM = 2
BATCH_CELLS = 500_000
TINY, TIE = 1e-18, 1e-5


@dataclass(frozen=True)
class Finding:
    """One measure's test. What does not apply is NaN.

    contrast: such as `patient - control`, or the column's name for a score and for several groups at once.
    estimate, low, high: the adjusted difference, or the change for each point of the score, with its 95% interval.
    effect: of the kind `effect_kind`, which is `hedges_g`, `partial_eta_squared` or `r`. rho: Spearman's.
    p: the larger of `p_parametric` and `p_permutation`. q: corrected for the false discovery rate.
    """

    measure: Measure
    contrast: str
    people: int
    effect_kind: str
    effect: float
    statistic: float
    df1: float
    df2: float
    p_parametric: float
    p_permutation: float
    p: float
    q: float = nan
    effect_low: float = nan
    effect_high: float = nan
    estimate: float = nan
    low: float = nan
    high: float = nan
    rho: float = nan


class LinearModel:
    """nuisance, tested: orthonormal (n, columns) bases of what is adjusted for, and of what `by` adds to that."""

    def __init__(self, design: Design) -> None:
        self.design, self.paired = design, design.kind == "conditions"
        self.person = np.unique(design.people, return_inverse=True)[1]
        self.members = np.eye(self.person.max() + 1)[self.person]
        covariates = design.covariates - design.covariates.mean(axis=0)
        covariates = covariates / np.where(covariates.std(axis=0) > 1e-9, covariates.std(axis=0), np.inf)
        means = self.members if self.paired else np.ones((len(self.person), 1))
        self.nuisance = linalg.orth(np.hstack([means, covariates]), rcond=1e-9)
        predictors = design.values[:, None] if design.kind == "score" else np.eye(len(design.levels))[design.values, 1:]
        self.predictors = self.adjusted(predictors.T).T
        lengths = linalg.svdvals(self.predictors)
        if lengths.min() < 1e-7 * np.linalg.norm(predictors - predictors.mean(axis=0)) + 1e-12:
            raise KinemeError(f"the covariates leave nothing of {design.name} to test, as they determine it; drop one")
        self.tested = linalg.orth(self.predictors)
        self.basis = np.hstack([self.nuisance, self.tested])
        self.freedom = len(self.basis) - self.basis.shape[1]
        if self.freedom < LEAST_FREEDOM:
            raise KinemeError(f"{len(self.members.T)} people are too few for these covariates; name fewer")
        self.spare = np.maximum(1 - (self.basis**2).sum(axis=1), 1e-9)
        # Residuals are smaller than errors, by what the fit has taken from them.
        self.weights = self.tested / np.sqrt(self.spare)[:, None]
        if self.paired:
            fitted = self.basis - self.members @ (self.members.T @ self.basis / self.members.sum(axis=0)[:, None])
            for own in self.members.T > 0:
                roots, axes = linalg.eigh(np.eye(own.sum()) - fitted[own] @ fitted[own].T)
                self.weights[own] = (axes / np.sqrt(np.maximum(roots, 1e-9))) @ axes.T @ self.tested[own]

    def adjusted(self, values: Array) -> Array:
        """(..., n) less what the covariates and, in conditions, the people explain."""
        return np.asarray(values - values @ self.nuisance @ self.nuisance.T)

    def residuals(self, values: Array) -> Array:
        return np.asarray(values - values @ self.basis @ self.basis.T)

    def statistic(self, values: Array) -> Array:
        """(..., n) values as (...) F."""
        flat = values.reshape(-1, values.shape[-1])
        errors = self.residuals(flat)
        if self.paired:
            variance = sum((((errors * column) @ self.members) ** 2).sum(axis=1) for column in self.weights.T)
        else:
            variance = errors**2 @ (self.weights**2).sum(axis=1)
        return np.asarray(((flat @ self.tested) ** 2).sum(axis=1) / (variance + TINY)).reshape(values.shape[:-1])

    def freedoms(self, values: Array) -> tuple[float, float, float]:
        """Of (n,) values: the variance under the statistic, and Box's two degrees of freedom."""
        parts = self.members.T @ (self.residuals(values)[:, None] * self.weights)
        covariance = parts.T @ parts + TINY * np.eye(parts.shape[1])
        variance = covariance.trace()
        first = variance**2 / (covariance**2).sum()
        if self.paired:
            return variance, first, first * (len(parts) - 1)
        groups = np.zeros(len(values), int) if self.design.kind == "score" else self.design.values
        shares = np.bincount(groups, (parts**2).sum(axis=1)[self.person] + TINY)
        return variance, first, shares.sum() ** 2 / (shares**2 / np.bincount(groups, self.spare)).sum()

    def shuffled_p(self, values: Array, permutations: int, seed: int) -> Array:
        """Of (measures, n) adjusted values, which people exchange or, in conditions, whose sign each may reverse."""

        def of_order(order: Array, axis: int) -> Array:
            # Every measure is shuffled alike.
            first = order.reshape(-1, *order.shape[-2:])[:, 0]
            shuffled = values * first[:, None, self.person] if self.paired else values.T[first].swapaxes(1, 2)
            # In single precision, SciPy's tolerance takes statistics that differ only by rounding for equal.
            return self.statistic(shuffled).reshape(order.shape[:-1]).astype(np.float32)

        start = np.ones(len(self.members.T)) if self.paired else np.arange(len(self.members))
        found = stats.permutation_test(
            (np.tile(start, (len(values), 1)),),
            of_order,
            permutation_type="samples" if self.paired else "pairings",
            vectorized=True,
            n_resamples=permutations,
            batch=max(BATCH_CELLS // values.size, 1),
            alternative="greater",
            axis=-1,
            random_state=np.random.default_rng(seed),
        )
        # Few people allow few shuffles, too few for a p that survives correction. Where a measure beats all of its own
        # shuffles, those of the other measures tell by how much.
        shuffled, observed = found.null_distribution, found.statistic
        pooled = np.array([((shuffled >= (1 - TIE) * own).sum() + 1) / (shuffled.size + 1) for own in observed])
        unbeaten = shuffled.max(axis=0) <= (1 + TIE) * observed
        return np.where(unbeaten, np.minimum(found.pvalue, pooled), found.pvalue)


def compare(design: Design, measures: Sequence[Measure], table: Array, permutations: int, seed: int) -> list[Finding]:
    """From (units, measures) values. A measure that does not vary is left out, and nothing is corrected yet."""
    model = LinearModel(design)
    adjusted = model.adjusted(table.T)
    sizes = np.linalg.norm(adjusted, axis=1)
    varying = np.flatnonzero(sizes > 1e-7 * np.linalg.norm(table, axis=0))
    units = adjusted[varying] / sizes[varying, None]
    shuffled = model.shuffled_p(units, permutations, seed) if permutations and len(units) else [nan] * len(units)
    two = len(design.levels) == 2
    contrast, findings = " - ".join(design.levels[::-1]) if two else design.name, []
    for index, values, by_shuffling in zip(varying.tolist(), units, shuffled, strict=True):
        statistic, (variance, *freedoms) = float(model.statistic(values)), model.freedoms(values)
        parametric, explained = stats.f.sf(statistic, *freedoms), ((values @ model.tested) ** 2).sum()
        numbers = explained, statistic, *freedoms, parametric, by_shuffling, np.fmax(parametric, by_shuffling)
        finding = Finding(measures[index], contrast, len(model.members.T), "partial_eta_squared", *map(float, numbers))
        if two or design.kind == "score":
            finding = _with_estimate(finding, model, table[:, index], np.sqrt(variance) * sizes[index])
        findings.append(finding)
    return findings


def _with_estimate(finding: Finding, model: LinearModel, values: Array, spread: float) -> Finding:
    design, predictor = model.design, model.predictors[:, 0]
    estimate, error = values @ predictor / (predictor @ predictor), spread / np.linalg.norm(predictor)
    reach = stats.t.ppf(0.975, finding.df2)
    finding = replace(finding, estimate=estimate, low=estimate - reach * error, high=estimate + reach * error)
    if design.kind == "score":
        r = np.sign(estimate) * np.sqrt(min(finding.effect, 1 - 1e-12))
        low, high = np.tanh(np.arctanh(r) + stats.norm.ppf([0.025, 0.975]) / np.sqrt(model.freedom - 1))
        ranks = stats.rankdata(np.c_[design.values, values, design.covariates], axis=0)
        known = linalg.orth(np.c_[np.ones(len(ranks)), ranks[:, 2:]])
        x, y = (ranks[:, :2] - known @ known.T @ ranks[:, :2]).T
        rho = x @ y / (np.linalg.norm(x) * np.linalg.norm(y) + TINY)
        return replace(finding, effect_kind="r", effect=r, effect_low=low, effect_high=high, rho=rho)
    within = values - (np.bincount(design.values, values) / design.sizes)[design.values]
    deviation, freedom = np.sqrt(within @ within / (len(values) - 2)), finding.people - 2 + model.paired
    scale = (1 - 3 / (4 * freedom - 1)) / deviation if deviation > 1e-9 * abs(estimate) else nan
    g = estimate * scale
    half = reach * np.sqrt((error * scale) ** 2 + g**2 / (2 * freedom))
    return replace(finding, effect_kind="hedges_g", effect=g, effect_low=g - half, effect_high=g + half)


def corrected(findings: Sequence[Finding]) -> list[Finding]:
    """With Benjamini and Hochberg's q over all of them, and the clearest first."""
    qs = stats.false_discovery_control([finding.p for finding in findings]) if findings else []
    found = [replace(finding, q=float(q)) for finding, q in zip(findings, np.atleast_1d(qs), strict=True)]
    return sorted(found, key=lambda finding: (finding.q, finding.p_parametric))
