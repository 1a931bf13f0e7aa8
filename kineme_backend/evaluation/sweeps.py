"""The paper's figures 3 to 5: one setting varied at a time, and the whole cross-validation run for each value."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from ..core.errors import KinemeError
from ..corpus import Clip
from ..emotion.examples import select
from ..emotion.settings import Folds, TrainingSettings
from ..parallel.pool import Pool
from ..progress import log, steps
from .metrics import Estimate
from .recognition import cross_validate

USUAL_VALUES: dict[str, tuple[float, ...]] = {
    "bases": (5, 10, 20, 30, 40),
    "kinemes": (4, 8, 16, 24, 32),
    "window": (0.6, 1.0, 1.4, 1.8),
    "series": (2, 3, 4, 6, 8, 10),
}
Plan = dict[str, tuple[float, ...]]


@dataclass(frozen=True)
class SweepPoint:
    """`count` is of the clips or series that were scored, which differs between lengths."""

    value: float
    count: int
    accuracy: Estimate
    macro_f1: Estimate
    kappa: Estimate
    rmse: float
    p: float


def plan_sweeps(requests: Iterable[str], settings: TrainingSettings, usual_values: Plan = USUAL_VALUES) -> Plan:
    """From requests such as "kinemes", "window=0.5,1,2" or "all", with every value checked before any work starts."""
    plan: Plan = {}
    for name, given, values in (request.partition("=") for request in requests):
        if name == "all" and not given:
            plan = usual_values | plan
        elif name not in USUAL_VALUES:
            raise KinemeError(f"cannot sweep {name!r}: choose from {', '.join(USUAL_VALUES)}, or all")
        elif not given:
            plan[name] = usual_values[name]
        else:
            number = int if name in ("bases", "kinemes") else float
            try:
                plan[name] = tuple(sorted(set(map(number, values.split(",")))))
            except ValueError:
                usual = ",".join(map(str, USUAL_VALUES[name]))
                raise KinemeError(f"cannot sweep {name} over {values!r}: write it as in {name}={usual}") from None
            for value in plan[name]:
                varied(settings, name, value)
    return plan


def varied(settings: TrainingSettings, name: str, value: float) -> TrainingSettings:
    if name == "series":
        return replace(settings, series_s=value)
    change: dict = {"window_s" if name == "window" else name: value}
    return replace(settings, codebook=replace(settings.codebook, **change))


def sweep(
    clips: Sequence[Clip], settings: TrainingSettings, plan: Plan, folds: Folds | None = None, pool: Pool | None = None
) -> dict[str, list[SweepPoint]]:
    """A value that the corpus cannot support, such as series longer than its clips, is reported and left out."""
    points: dict[str, list[SweepPoint]] = {name: [] for name in plan}
    for name, value in steps([(name, value) for name, values in plan.items() for value in values], "Sweeping"):
        try:
            own = varied(settings, name, value)
            result = cross_validate(select(clips, own), own, folds or Folds(), pool or Pool())
        except KinemeError as error:
            log.warning("The sweep leaves out %s=%g: %s", name, value, error)
            continue
        scores = result.scores
        points[name].append(
            SweepPoint(value, len(result.folds), scores.accuracy, scores.macro_f1, scores.kappa, result.rmse, result.p)
        )
    return points
