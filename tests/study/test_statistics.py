from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn.linear_model import LinearRegression

from benchmarks.study_quality import null_table
from kineme_backend.core.errors import KinemeError
from kineme_backend.study.design import Design
from kineme_backend.study.measures import Measure
from kineme_backend.study.statistics import compare, corrected
from tests.seeds import SEED, seeded


def design_of(kind, values, covariates=None, people=None):
    values, rows = np.array(values), np.arange(len(values))
    levels = () if kind == "score" else tuple("abcd"[: values.max() + 1])
    covariates = np.empty((len(rows), 0)) if covariates is None else covariates
    return Design("by", kind, levels, rows[:, None].tolist(), rows if people is None else people, values, covariates)


def found(design, table, permutations=0):
    table = table.reshape(len(table), -1)
    return compare(design, [Measure(str(n), "") for n in range(table.shape[1])], table, permutations, SEED)


def test_two_groups_get_welchs_test_and_hedges_g():
    a, b = seeded(0).normal(0, 1, 12), seeded(1).normal(1, 3, 5)
    (finding,) = found(design_of("groups", [0] * 12 + [1] * 5), np.r_[a, b])
    welch = stats.ttest_ind(b, a, equal_var=False)
    assert (finding.statistic, finding.df2, finding.p) == pytest.approx((welch.statistic**2, welch.df, welch.pvalue))
    assert (finding.low, finding.high) == pytest.approx(welch.confidence_interval())
    d = stats.ttest_ind(b, a).statistic * np.sqrt(1 / 12 + 1 / 5)
    assert (finding.contrast, finding.effect) == ("b - a", pytest.approx(d * (1 - 3 / 59)))


def test_few_people_are_shuffled_in_every_way():
    values = seeded(0).normal(size=(7, 3))
    ours = [finding.p_permutation for finding in found(design_of("groups", [0] * 3 + [1] * 4), values, 9999)]

    def statistic(a, b, axis):
        return stats.ttest_ind(a, b, equal_var=False, axis=axis).statistic ** 2

    exact = stats.permutation_test((values[:3], values[3:]), statistic, vectorized=True, alternative="greater")
    beaten = exact.pvalue > 1.5 / 35
    assert np.array(ours)[beaten] == pytest.approx(exact.pvalue[beaten])


def test_one_clear_effect_among_many_measures_survives_correction_with_few_people():
    table = seeded(0).normal(size=(10, 24))
    table[5:, 7] += 30
    first = corrected(found(design_of("groups", [0] * 5 + [1] * 5), table, 1999))[0]
    assert (first.measure.key, first.q) == ("7", pytest.approx(1 / 126, abs=0.008))


def test_equal_groups_get_the_f_and_eta_squared_of_an_anova():
    values = seeded(0).normal([[0], [0.5], [1]], 1, (3, 8))
    (finding,), f = found(design_of("groups", np.repeat([0, 1, 2], 8)), values.ravel()), stats.f_oneway(*values)[0]
    assert (finding.statistic, finding.effect) == pytest.approx((f, 2 * f / (2 * f + 21)))


def test_two_conditions_get_the_paired_test_and_its_exact_permutations():
    before, after = seeded(0).normal([[0], [0.7]], 1, (2, 9)) + seeded(1).normal(0, 5, 9)
    design = design_of("conditions", np.repeat([0, 1], 9), people=np.tile(np.arange(9), 2))
    (finding,), paired = found(design, np.r_[before, after], 9999), stats.ttest_rel(after, before)
    assert (finding.p_parametric, finding.df2, finding.people) == pytest.approx((paired.pvalue, 8, 9))
    assert (finding.low, finding.high) == pytest.approx(paired.confidence_interval())
    exact = stats.permutation_test((after - before,), np.mean, permutation_type="samples")
    assert finding.p_permutation == pytest.approx(exact.pvalue)


def test_more_conditions_get_a_repeated_measures_anova_with_greenhouse_and_geissers_correction():
    values = seeded(0).normal(0, [1, 1, 2, 4], (10, 4))
    design = design_of("conditions", np.tile(np.arange(4), 10), people=np.repeat(np.arange(10), 4))
    (finding,), within = found(design, values.ravel()), values - values.mean(axis=1, keepdims=True)
    covariance = np.cov(within.T)
    epsilon = covariance.trace() ** 2 / (3 * (covariance**2).sum())
    f = (10 * (within.mean(axis=0) ** 2).sum() / 3) / (((within - within.mean(axis=0)) ** 2).sum() / 27)
    assert (finding.statistic, finding.df1, finding.df2) == pytest.approx((f, 3 * epsilon, 27 * epsilon))


def test_a_score_gets_the_correlations_and_covariates_make_them_partial():
    age, noise, other = seeded(0).normal(size=(3, 30))
    score, values = age + other, 2 * age + noise
    (plain,), pearson = found(design_of("score", score), values), stats.pearsonr(score, values)
    assert (plain.effect, plain.effect_low, plain.effect_high) == pytest.approx(
        (pearson[0], *pearson.confidence_interval())
    )
    assert plain.rho == pytest.approx(stats.spearmanr(score, values)[0])
    (adjusted,) = found(design_of("score", score, age[:, None]), values)
    left = [y - LinearRegression().fit(age[:, None], y).predict(age[:, None]) for y in (score, values)]
    assert adjusted.effect == pytest.approx(stats.pearsonr(*left)[0])
    assert adjusted.estimate == pytest.approx(LinearRegression().fit(np.c_[score, age], values).coef_[0])


@pytest.mark.parametrize(
    ("kind", "sizes"), [("groups", (6, 24)), ("groups", (6, 10, 20)), ("score", (30,)), ("conditions", (12, 12, 12))]
)
def test_a_confounding_covariate_gives_no_false_positives_once_it_is_named(kind, sizes):
    rng = seeded(0)
    drawn = [null_table(rng, kind, sizes, [1] * len(sizes)) for _ in range(24)]
    adjusted = [finding.p for design, table in drawn for finding in found(design, table, 99)]
    naive = [f.p for design, table in drawn for f in found(replace(design, covariates=table[:, :0]), table)]
    assert 0.01 < np.mean(np.less_equal(adjusted, 0.05)) < 0.08 < 0.15 < np.mean(np.less_equal(naive, 0.05))


def test_the_correction_is_benjamini_and_hochbergs_and_a_constant_is_not_tested():
    table = np.c_[np.full(12, 0.3), seeded(0).normal(size=(12, 4))]
    findings = found(design_of("groups", [0, 1] * 6), table)
    assert [finding.measure.key for finding in findings] == list("1234")
    given = [replace(finding, p=p) for finding, p in zip(findings, (0.04, 0.001, 0.03, 0.5), strict=True)]
    assert [finding.q for finding in corrected(given)] == pytest.approx([0.004, 0.16 / 3, 0.16 / 3, 0.5])


def test_covariates_that_leave_nothing_to_test_are_refused():
    group = np.array([0, 1] * 4)
    with pytest.raises(KinemeError, match="determine it"):
        found(design_of("groups", group, 3.0 * group[:, None]), np.arange(8.0))
    with pytest.raises(KinemeError, match="too few for these covariates"):
        found(design_of("groups", group, seeded(0).normal(size=(8, 5))), np.arange(8.0))
