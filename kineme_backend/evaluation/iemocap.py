"""The paper's experiments on IEMOCAP, beside its published figures."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..core.errors import KinemeError
from ..corpus import Clip
from ..emotion.examples import POLES, Selection, label_for, select
from ..emotion.lstm import require_torch
from ..emotion.settings import Folds, TrainingSettings
from ..parallel.pool import Pool
from ..progress import log, steps
from .published import EXPERIMENTS, SERIES
from .recognition import Evaluation, cross_validate
from .report import Table, as_json

SERIES_S = 10.0
METHODS = ("hmm-baseline", "svm-baseline", "hmm", "lstm", "default")


@dataclass(frozen=True, eq=False)
class Replication:
    """counts, results: for each of `EXPERIMENTS`, the series in each class, and each method's evaluation."""

    excitement_as_joy: bool
    folds: Folds
    series: int
    counts: dict[str, dict[str, int]]
    results: dict[str, dict[str, Evaluation]]

    def __str__(self) -> str:
        rows = [["all", self.series, SERIES]]
        for name in "four", "valence", "arousal":
            suffix = f" {name}" * (name in POLES)
            rows += [[c + suffix, self.counts[name][c], n] for c, n in EXPERIMENTS[name].counts.items()]
        preamble = (
            f"Series of {SERIES_S:g} s, in folds by {self.folds.by}. "
            f"Excitement {'counts' if self.excitement_as_joy else 'does not count'} as joy. "
            "The paper's figures are in brackets."
        )
        tables = [Table("Series", ["", "here", "paper"], rows), *map(self._table, self.results)]
        return "\n\n".join([preamble, *map(str, tables)])

    def _table(self, name: str) -> Table:
        experiment, rows = EXPERIMENTS[name], []
        for method, result in self.results[name].items():
            scores, paper = result.scores, experiment.results.get(method)
            whole = [
                _beside(getattr(scores, field).value, paper and getattr(paper, field), style)
                for field, style in (("accuracy", ".1%"), ("macro_f1", ".2f"), ("kappa", "z.2f"))
            ]
            for index, emotion in enumerate(experiment.counts):
                own = result.chosen.emotions.index(emotion)
                precision = _beside(scores.precision[own].value, paper and paper.precision[index], ".2f")
                recall = _beside(scores.recall[own].value, paper and paper.recall[index], ".2f")
                rows.append([method * (index == 0), emotion, precision, recall, *(whole if index == 0 else [""] * 3)])
        counts = self.counts[name].values()
        largest = _beside(
            max(counts) / sum(counts), max(experiment.counts.values()) / sum(experiment.counts.values()), ".1%"
        )
        rows.append(["largest class", "", "", "", largest, "", "0.00"])
        return Table(
            experiment.title, ["method", "class", "precision", "recall", "accuracy", "macro-F1", "kappa"], rows
        )

    def as_json(self) -> dict[str, Any]:
        return {
            "excitement_as_joy": self.excitement_as_joy,
            "series": self.series,
            "published_series": SERIES,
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
) -> Replication:
    """From `read_iemocap`. By default every method that is installed, in the paper's ten folds of series."""
    folds, pool = folds or Folds("series"), pool or Pool()
    settings = [TrainingSettings(method, series_s=SERIES_S) for method in methods or _installed()]  # type: ignore[arg-type]
    settings = [replace(s, codebook=replace(s.codebook, seed=seed)) for s in settings]
    if methods and "lstm" in methods:
        require_torch()
    joyful = ("happiness", "excitement") if excitement_as_joy else ("happiness",)
    utterances = [replace(u, emotion="joy") if u.emotion in joyful else u for u in utterances]
    # The ratings' range is that of all utterances, including those that are too short for a series.
    labelled = {task: label_for(utterances, task) for task in POLES}  # type: ignore[arg-type]
    everything = select([replace(utterance, emotion="any") for utterance in utterances], settings[0])
    counts, results = {}, {}
    for name, experiment in steps(EXPERIMENTS.items(), "Experiments"):
        emotions = [labelled.get(name, utterances)[origin].emotion for origin in everything.origins]
        kept = [index for index, emotion in enumerate(emotions) if emotion in experiment.counts]
        counts[name] = dict.fromkeys(experiment.counts, 0) | Counter(str(emotions[index]) for index in kept)
        if missing := [emotion for emotion, count in counts[name].items() if not count]:
            log.warning("%s is left out: there is no series of %s", experiment.title, ", ".join(missing))
            continue
        clips = [replace(everything.clips[index], emotion=emotions[index]) for index in kept]
        chosen = Selection(clips, [everything.origins[index] for index in kept], {})
        results[name] = {
            str(s.method): cross_validate(chosen, replace(s, task=name if name in POLES else s.task), folds, pool)  # type: ignore[arg-type]
            for s in settings
        }
    return Replication(excitement_as_joy, folds, len(everything.clips), counts, results)


def _installed() -> list[str]:
    try:
        require_torch()
    except KinemeError as error:
        log.warning("The LSTM is left out: %s", error)
        return [method for method in METHODS if method != "lstm"]
    return list(METHODS)
