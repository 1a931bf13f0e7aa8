"""A study in sentences: what it found, and its methods with their sources."""

from collections.abc import Iterator, Sequence
from importlib.metadata import version
from math import isfinite
from pathlib import Path

from ..cleaning import MAX_GAP_S
from ..emotion.description import USUAL_SPEED
from ..evaluation.permutation import SIGNIFICANT
from ..formats.duplicates import is_video
from ..kinemes.stability import MOST_WINDOWS
from .comparison import Comparison, number, shown
from .design import listed
from .results import Study
from .statistics import Finding

SOURCES = {
    "Benjamini and Hochberg, 1995": "Benjamini, Y. and Hochberg, Y. (1995). Controlling the false discovery rate: a "
    "practical and powerful approach to multiple testing. Journal of the Royal Statistical Society B, 57(1), 289-300.",
    "Brunner et al., 1997": "Brunner, E., Dette, H. and Munk, A. (1997). Box-type approximations in nonparametric "
    "factorial designs. Journal of the American Statistical Association, 92(440), 1494-1502.",
    "Freedman and Lane, 1983": "Freedman, D. and Lane, D. (1983). A nonstochastic interpretation of reported "
    "significance levels. Journal of Business & Economic Statistics, 1(4), 292-298.",
    "Greenhouse and Geisser, 1959": "Greenhouse, S. W. and Geisser, S. (1959). On methods in the analysis of profile "
    "data. Psychometrika, 24(2), 95-112.",
    "Hedges, 1981": "Hedges, L. V. (1981). Distribution theory for Glass's estimator of effect size and related "
    "estimators. Journal of Educational Statistics, 6(2), 107-128.",
    "Hennig, 2007": "Hennig, C. (2007). Cluster-wise assessment of cluster stability. Computational Statistics & Data "
    "Analysis, 52(1), 258-271.",
    "MacKinnon and White, 1985": "MacKinnon, J. G. and White, H. (1985). Some heteroskedasticity-consistent covariance "
    "matrix estimators with improved finite sample properties. Journal of Econometrics, 29(3), 305-325.",
    "Samanta and Guha, 2021": "Samanta, A. and Guha, T. (2021). Emotion sensing from head motion capture. Accepted "
    "manuscript at http://wrap.warwick.ac.uk/143725.",
}
"""By the words that cite each."""
EFFECTS = {"hedges_g": "g", "r": "r", "partial_eta_squared": "partial η²"}
MOST_TOLD = 3


def counted(count: int, one: str, several: str = "") -> str:
    return f"{count:,} {one if count == 1 else several or one + 's'}"


def extent(study: Study) -> str:
    minutes = sum(own.quality[0] for own in study.tallies) / 60
    people = counted(len(study.people), "person", "people")
    return f"{counted(len(study.entries), 'recording')} of {people}, {number(minutes)} minutes in all"


def summary(study: Study) -> list[str]:
    """The main result, and then the clearest of the significant measures."""
    comparison, lines = study.comparison, [f"{extent(study)}, and {len(study.names.kinemes)} kinemes."]
    if comparison is None:
        return [*lines, "Nothing was compared. To compare groups or to correlate with a score, give --by."]
    design, found = comparison.design, comparison.significant
    sizes = (
        [f"{name} (n = {size})" for name, size in zip(design.titles, design.sizes, strict=True)]
        if design.levels
        else []
    )
    verb = "correlate" if design.kind == "score" else "differ"
    subject = f"with {design.name} (n = {len(design.units)})" if design.kind == "score" else f"between {_and(sizes)}"
    within = ", within people" * (design.kind == "conditions")
    adjusted = f", adjusted for {_and(study.settings.covariates)}" if study.settings.covariates else ""
    lines.append(
        f"{len(found) or 'None'} of the {len(comparison.findings)} measures {verb}{'s' * (len(found) < 2)} "
        f"significantly {subject}{within}{adjusted}, at a false discovery rate of {SIGNIFICANT:.0%}."
    )
    lines[-1] += f" The {MOST_TOLD} clearest follow." * (len(found) > MOST_TOLD)
    for finding in comparison.findings[: 0 if found else 1]:
        effect = f"{EFFECTS[finding.effect_kind]} = {effect_of(finding)}"
        lines.append(f"The closest is {finding.measure.title} ({effect}, q = {finding.q:.2f}).")
    for finding in found[:MOST_TOLD]:
        doubt = " That kineme is not stable under resampling of people." * (finding.measure in study.unstable)
        lines.append(_sentence(finding, comparison) + doubt)
    return lines


def _and(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def effect_of(finding: Finding) -> str:
    interval = f" [{finding.effect_low:z.2f}, {finding.effect_high:z.2f}]" * isfinite(finding.effect_low)
    return f"{finding.effect:z.2f}{interval}" if isfinite(finding.effect) else "undefined"


def _sentence(finding: Finding, comparison: Comparison) -> str:
    design, measure = comparison.design, finding.measure
    if design.kind == "score":
        what = f"{'rises' if finding.estimate > 0 else 'falls'} with {design.name}"
    elif len(design.levels) == 2:
        points = (
            shown(measure, abs(finding.estimate))
            if "%" not in measure.unit
            else f"{number(100 * abs(finding.estimate))} percentage points"
        )
        way = "higher" if finding.estimate > 0 else "lower"
        what = f"is {way} in {design.titles[1]} than in {design.titles[0]}, by {points}"
    else:
        what = f"differs by {design.name}"
    subject = "share of " * ("%" in measure.unit) + measure.title
    q = "q < 0.001" if finding.q < 0.001 else f"q = {finding.q:.3f}"
    return f"The {subject} {what} ({EFFECTS[finding.effect_kind]} = {effect_of(finding)}, {q})."


def methods(study: Study) -> str:
    return " ".join([*_measuring(study), *(_testing(study, study.comparison) if study.comparison else ())])


def references(text: str) -> list[str]:
    return [source for citation, source in SOURCES.items() if citation in text]


def _measuring(study: Study) -> Iterator[str]:
    book = study.codebook.settings
    yield (
        f"Head motion was analysed with Kineme {version('kineme')} (scikit-learn {version('scikit-learn')}, SciPy "
        f"{version('scipy')}), in {extent(study)}."
    )
    if videos := sum(is_video(Path(cells["path"])) for _, cells in study.entries):
        yield f"The head's pose in {counted(videos, 'video')} was tracked by Kineme, with MediaPipe's face models."
    yield (
        f"One-frame spikes were removed, gaps of up to {MAX_GAP_S:g} s were filled, and longer gaps were left out."
        + " Each recording was measured from its median pose." * study.centred
    )
    described = (
        "its net, out-and-back and repeated movement about each axis"
        if book.recipe == "movement"
        else "its angles and their absolute derivatives"
    )
    yield (
        f"Pitch, yaw and roll were resampled to {book.rate_hz:g} Hz and cut into windows of {book.window_s:g} s that "
        f"overlapped by {book.overlap:.0%}. Each window was described by {described}, projected onto {book.bases} "
        f"non-negative bases, and assigned to one of {book.kinemes} kinemes by a diagonal Gaussian mixture"
        f" ({'adapted from ' * (book.recipe == 'movement')}Samanta and Guha, 2021)."
    )
    solver = "multiplicative updates" if book.recipe == "paper-multiplicative" else "coordinate descent"
    yield (
        f"The bases and the mixture were those of the model {study.model}."
        if study.model
        else f"The bases (non-negative matrix factorisation by {solver}) and the mixture were fitted without any "
        f"labels, on up to {-(-MOST_WINDOWS // len(study.people)):,} windows of each person."
    )
    if study.stability:
        yield (
            f"Each kineme's stability was its mean Jaccard overlap with its match in {len(study.stability.overlaps)} "
            "refits on bootstrap samples of the people (Hennig, 2007)."
        )
    detector = f"the detector of the model {study.detector}" if study.detector else "Kineme's rule-based detector"
    yield (
        f"Movements ({listed(study.names.movements, 50)}) were found by {detector}, and counted per minute of usable "
        f"motion. Energy was the mean over time of 1 - exp(-v / {USUAL_SPEED:g}), where v is the local root mean "
        "square speed in degrees a second. Each person's recordings were pooled"
        + " within each condition" * bool(study.comparison and study.comparison.design.kind == "conditions")
        + ", so that longer ones weighed more."
    )


def _testing(study: Study, comparison: Comparison) -> Iterator[str]:
    design, covariates = comparison.design, study.settings.covariates
    two, paired = len(design.levels) == 2, design.kind == "conditions"
    terms = [design.name, *["the person"] * paired, *covariates]
    yield (
        f"Each of {len(comparison.findings)} measures was fitted by least squares on {_and(terms)}, with the person as "
        f"the unit of analysis (n = {len(set(design.people))})."
    )
    if paired:
        test = "a t test" if two else "an F test with corrected degrees of freedom (Greenhouse and Geisser, 1959)"
        test += " on variances clustered by person"
    else:
        test = "a t test" if two or not design.levels else "an ANOVA-type test (Brunner et al., 1997)"
        test += " on HC2 variances (MacKinnon and White, 1985)" + " with Satterthwaite's degrees of freedom" * two
    plain = "the paired t test" if paired else "Welch's t test"
    test += f", which is {plain}" * (two and not covariates)
    shuffle = "reversed the signs of each person's residuals" if paired else "permuted the residuals between people"
    yield (
        f"Its p was the larger of two, both two-sided: that of {test}, "
        f"and that of a permutation test of the same statistic, which {shuffle} (Freedman and Lane, 1983; "
        f"{study.settings.permutations:,} times with seed {study.seed}, or in every way if there were fewer). "
        "Where no shuffle of a measure exceeded its statistic, the shuffles of all measures were pooled."
    )
    further = (
        f" The {len(comparison.pairs):,} tests of pairs of {design.kind} were corrected as a second family."
        * bool(comparison.pairs)
    )
    yield (
        f"The false discovery rate over those measures was held at {SIGNIFICANT:.0%} (Benjamini and Hochberg, 1995)."
        f"{further} The {len(comparison.transitions)} transitions that occurred in at least half of the "
        f"{'units' if paired else 'people'} were explored as a family of their own."
    )
    if design.kind == "score":
        yield f"Effect sizes are {'partial ' * bool(covariates)}Pearson correlations, with Fisher's 95% intervals."
    else:
        yield (
            f"Effect sizes are {'partial η² and, for pairs, ' * (not two)}the {'adjusted ' * bool(covariates)}"
            "difference over the pooled standard deviation, corrected for bias (g; Hedges, 1981), with approximate "
            "95% intervals."
        )
