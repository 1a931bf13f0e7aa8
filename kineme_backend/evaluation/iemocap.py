"""The paper's experiments on IEMOCAP, beside its published figures."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from ..core.arrays import Array, softmax
from ..core.errors import KinemeError
from ..corpus import Clip
from ..emotion.baselines import RawHmms, RawSvm
from ..emotion.examples import POLES, Examples, Selection, select
from ..emotion.excerpts import Excerpt
from ..emotion.lstm import require_torch
from ..emotion.settings import Folds, TrainingSettings
from ..formats.iemocap import EMOTIONS
from ..kinemes.discovery import fit_codebook
from ..kinemes.settings import Recipe
from ..parallel.pool import Pool
from ..progress import log, steps
from .permutation import shown_p
from .published import EXPERIMENTS, SERIES
from .recognition import Evaluation, cross_validate, with_refits
from .report import Table, as_json
from .sweeps import Plan, plan_sweeps, varied

SERIES_S, RATE_HZ = 10.0, 120.0
METHODS = ("hmm-baseline", "svm-baseline", "hmm", "lstm", "default")
BASELINES: dict[str, Any] = {"hmm-baseline": RawHmms, "svm-baseline": RawSvm}
SWEEPS: Plan = {
    "bases": (5, 10, 15, 20, 25, 30, 35, 40),
    "kinemes": (4, 8, 12, 16, 20, 24, 32),
    "window": (0.6, 1.0, 1.4, 1.8),
    "series": (6, 8, 10),
}
FIGURES = {
    "bases": "Figure 3: reconstruction error against the number of bases",
    "kinemes": "Figure 4: the number of kinemes",
    "lengths": "Figure 5: the lengths of the series and the window, in seconds",
}
Row = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Replication:
    """counts, results: for each of `EXPERIMENTS`, the series in each class, and each method's evaluation.

    sweeps: the rows of some of `FIGURES`.
    """

    excitement_as_joy: bool
    folds: Folds
    series: int
    counts: dict[str, dict[str, int]]
    results: dict[str, dict[str, Evaluation]]
    sweeps: dict[str, list[Row]] = field(default_factory=dict)

    def __str__(self) -> str:
        rows = [["all", self.series, SERIES]]
        for name in "four", "valence", "arousal":
            suffix = f" {name}" * (name in POLES)
            rows += [[c + suffix, self.counts[name][c], n] for c, n in EXPERIMENTS[name].counts.items()]
        preamble = (
            f"Series of {SERIES_S:g} s at {RATE_HZ:g} Hz, in folds by {self.folds.by}. "
            f"Excitement {'counts' if self.excitement_as_joy else 'does not count'} as joy. "
            "The paper's figures are in brackets."
        )
        tables = [Table("Series", ["", "here", "paper"], rows), *map(self._table, self.results)]
        for name, points in self.sweeps.items():
            cells = [[f"{v:.3g}" if isinstance(v, float) else v for v in point.values()] for point in points]
            tables += [Table(FIGURES[name], list(points[0]), cells)] if points else []
        return "\n\n".join([preamble, *map(str, tables)])

    def _table(self, name: str) -> Table:
        experiment, rows = EXPERIMENTS[name], []
        for method, result in self.results[name].items():
            scores, paper = result.scores, experiment.results.get(method)
            whole = [
                _beside(getattr(scores, figure).value, paper and getattr(paper, figure), style)
                for figure, style in (("accuracy", ".1%"), ("macro_f1", ".2f"), ("kappa", "z.2f"))
            ] + [shown_p(result.p)]
            for index, emotion in enumerate(experiment.counts):
                own = result.chosen.emotions.index(emotion)
                precision = _beside(scores.precision[own].value, paper and paper.precision[index], ".2f")
                recall = _beside(scores.recall[own].value, paper and paper.recall[index], ".2f")
                rows.append([method * (index == 0), emotion, precision, recall, *(whole if index == 0 else [""] * 4)])
        counts = self.counts[name].values()
        largest = _beside(
            max(counts) / sum(counts), max(experiment.counts.values()) / sum(experiment.counts.values()), ".1%"
        )
        rows.append(["largest class", "", "", "", largest, "", "0.00", ""])
        return Table(
            experiment.title, ["method", "class", "precision", "recall", "accuracy", "macro-F1", "kappa", "p"], rows
        )

    def as_json(self) -> dict[str, Any]:
        return {
            "excitement_as_joy": self.excitement_as_joy,
            "series": self.series,
            "published_series": SERIES,
            "sweeps": self.sweeps,
            "experiments": {
                name: {
                    "counts": self.counts[name],
                    "published_counts": experiment.counts,
                    "results": {method: as_json(result) for method, result in self.results.get(name, {}).items()},
                    "published": {method: figures._asdict() for method, figures in experiment.results.items()},
                }
                for name, experiment in EXPERIMENTS.items()
            },
        }


def _beside(ours: float, published: float | None, style: str) -> str:
    return f"{ours:{style}}" + ("" if published is None else f" ({published:{style}})")


def replicate(
    utterances: Sequence[Clip],
    methods: Sequence[str] | None = None,
    *,
    excitement_as_joy: bool = False,
    folds: Folds | None = None,
    seed: int = 0,
    pool: Pool | None = None,
    recipe: Recipe = "paper",
    sweeps: Sequence[str] = (),
) -> Replication:
    """From `read_iemocap`. By default every method that is installed, in the paper's ten folds of series.

    recipe: the codebook of the paper's kineme methods. sweeps: requests as `plan_sweeps` takes them.
    """
    folds, pool = folds or Folds("series"), pool or Pool()
    settings = [_settings(method, recipe, seed) for method in methods or _installed()]
    plan = plan_sweeps(sweeps, _settings("hmm", recipe, seed), SWEEPS)
    if methods and "lstm" in methods:
        require_torch()
    joyful = ("happiness", "excitement") if excitement_as_joy else ("happiness",)
    # The paper's counts come out only without the utterances on whose emotion the raters did not agree.
    utterances = [replace(u, emotion="joy") if u.emotion in joyful else u for u in utterances]
    utterances = [utterance for utterance in utterances if utterance.emotion != EMOTIONS["xxx"]]
    everything = _series(utterances, settings[0])
    counts, results = {}, {}
    for name, experiment in steps(EXPERIMENTS.items(), "Experiments"):
        chosen = _classes(everything, utterances, name)
        counts[name] = dict.fromkeys(experiment.counts, 0) | Counter(str(clip.emotion) for clip in chosen.clips)
        if missing := [emotion for emotion, count in counts[name].items() if not count]:
            log.warning("%s is left out: there is no series of %s", experiment.title, ", ".join(missing))
            continue
        results[name] = {str(own.method): _run(chosen, name, own, folds, pool) for own in settings}
    figures = {}
    if "bases" in plan:
        figures["bases"] = _sweep_bases(everything, _settings("hmm", recipe, seed), plan["bases"], pool)
    swept = [own for own in settings if own.method in ("hmm", "lstm")] or [_settings("hmm", recipe, seed)]
    if "kinemes" in plan:
        figures["kinemes"] = _sweep(utterances, swept, {"kinemes": plan["kinemes"]}, folds, pool)
    if plan.keys() & {"series", "window"}:
        lengths = {name: plan.get(name, SWEEPS[name]) for name in ("series", "window")}
        figures["lengths"] = _sweep(utterances, swept, lengths, folds, pool)
    return Replication(excitement_as_joy, folds, len(everything.clips), counts, results, figures)


def _settings(method: Any, recipe: Recipe, seed: int) -> TrainingSettings:
    usual = TrainingSettings(method, series_s=SERIES_S)
    recipe = recipe if method in ("hmm", "lstm") else usual.codebook.recipe
    return replace(usual, codebook=replace(usual.codebook, recipe=recipe, rate_hz=RATE_HZ, seed=seed))


def _series(utterances: Sequence[Clip], settings: TrainingSettings) -> Selection:
    return select([replace(utterance, emotion="any") for utterance in utterances], settings)


def _classes(series: Selection, utterances: Sequence[Clip], name: str) -> Selection:
    """Those of one experiment. Positive is a valence of 3 or more, and high an arousal of over 3."""

    def class_of(utterance: Clip) -> str | None:
        if name not in POLES:
            return utterance.emotion
        rating = getattr(utterance, name)
        return POLES[name][rating >= 3 if name == "valence" else rating > 3]

    classes = [class_of(utterances[origin]) for origin in series.origins]
    kept = [index for index, own in enumerate(classes) if own in EXPERIMENTS[name].counts]
    clips = [replace(series.clips[index], emotion=classes[index]) for index in kept]
    return Selection(clips, [series.origins[index] for index in kept], {})


def _run(chosen: Selection, name: str, settings: TrainingSettings, folds: Folds, pool: Pool) -> Evaluation:
    run = partial(cross_validate, folds=folds, pool=pool, test=_test_baseline if settings.method in BASELINES else None)
    return with_refits(run(chosen, replace(settings, task=name) if name in POLES else settings), folds, run)


def _test_baseline(
    chosen: Selection, known: Array, out: Array, settings: TrainingSettings, _: bool
) -> tuple[Array, Array, Array]:
    """On every frame at the paper's rate, which a model's recogniser does not take. It is not calibrated."""
    offsets = np.arange(round(SERIES_S * RATE_HZ)) / RATE_HZ
    series = [Excerpt(c.motion.at(c.motion.times[0] + offsets).angles, np.empty(0), 0, SERIES_S) for c in chosen.clips]
    examples = Examples(series, chosen.labels, chosen.speakers, np.array(chosen.origins))
    learned = np.unique(chosen.labels[known])
    probabilities = np.eye(len(chosen.emotions))[learned]
    if len(learned) > 1:
        fitted = BASELINES[settings.method].fit(examples[known], settings)
        probabilities = softmax(fitted.scores(examples[out].excerpts)) @ probabilities
    return probabilities, probabilities, np.zeros(out.sum())


def _sweep_bases(series: Selection, settings: TrainingSettings, values: Sequence[float], pool: Pool) -> list[Row]:
    motions = [clip.motion for clip in series.clips]
    calls = [partial(fit_codebook, motions, varied(settings, "bases", value).codebook) for value in values]
    return [{"bases": book.settings.bases, "rmse": book.rmse} for book in pool.run(calls, "Sweeping")]


def _sweep(
    utterances: Sequence[Clip], methods: Sequence[TrainingSettings], plan: Plan, folds: Folds, pool: Pool
) -> list[Row]:
    """Valence and arousal, at every combination of the values."""
    rows = []
    for task, settings, values in steps(list(product(POLES, methods, product(*plan.values()))), "Sweeping"):
        point = dict(zip(plan, values, strict=True))
        try:
            for name, value in point.items():
                settings = varied(settings, name, value)
            result = _run(_classes(_series(utterances, settings), utterances, task), task, settings, folds, pool)
        except KinemeError as error:
            log.warning("The sweep of %s leaves out %s: %s", task, point, error)
            continue
        figures = {name: getattr(result.scores, name).value for name in ("accuracy", "macro_f1", "kappa")}
        rows.append({"task": task, "method": settings.method, **point, "count": len(result.folds), **figures})
    return rows


def _installed() -> list[str]:
    try:
        require_torch()
    except KinemeError as error:
        log.warning("The LSTM is left out: %s", error)
        return [method for method in METHODS if method != "lstm"]
    return list(METHODS)
