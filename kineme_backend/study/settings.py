"""What can be chosen about a study."""

from dataclasses import dataclass
from typing import Annotated

from ..core.errors import KinemeError
from ..core.options import Option, Settings


def _columns(text: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in text.split(",") if name.strip())


@dataclass(frozen=True)
class StudySettings(Settings):
    """The columns are the manifest's, by their own headings."""

    by: Annotated[
        str | None,
        Option("The groups to compare, or the score to correlate with.", form="COLUMN", automatic="only describe"),
    ] = None
    person: Annotated[
        str | None, Option("The column that says who moves.", form="COLUMN", automatic="speaker, person or the like")
    ] = None
    covariates: Annotated[
        tuple[str, ...],
        Option("Columns to adjust for. Seconds, tracked, jitter and rate_hz serve too.", form="A,B", parse=_columns),
    ] = ()
    categorical: Annotated[
        tuple[str, ...], Option("Columns whose numbers are codes for groups.", form="A,B", parse=_columns)
    ] = ()
    permutations: Annotated[int, Option("How many shuffles each test makes.", 99, 100_000)] = 9999
    resamples: Annotated[int, Option("How often people are drawn anew, to see how stable kinemes are.", 0, 1000)] = 20

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in "covariates", "categorical":
            value = getattr(self, name)
            object.__setattr__(self, name, _columns(value) if isinstance(value, str) else tuple(value))
        if self.covariates and not self.by:
            raise KinemeError("--covariates adjusts a comparison; name what to compare with --by")
