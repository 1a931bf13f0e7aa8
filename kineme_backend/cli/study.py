from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..formats.options import ReadOptions
from ..kinemes.settings import CodebookSettings
from ..parallel.pool import Pool
from ..study.settings import StudySettings


def command(
    corpus: Annotated[
        Path, Argument(help="A manifest of videos or tracks with your own columns, or a folder of them.")
    ],
    output: Annotated[Path, Option("--output", "-o", help="The folder for the tables and the report.")],
    settings: StudySettings,
    codebook: CodebookSettings,
    reading: ReadOptions,
    pool: Pool,
    model: Annotated[
        Path | None, Option(help="Use this model's kinemes, and its detector if it has one.  [default: discover them]")
    ] = None,
) -> None:
    """Measure each person's kinemes and movements, compare groups or correlate with a score, and write a report.

    Example: kineme study manifest.csv --by diagnosis --covariates age,sex -o results
    """
    from ..study.prose import summary
    from ..study.running import REPORT, run_study

    result = run_study(corpus, output, settings, codebook, model, reading, pool)
    print("\n".join([*summary(result), *result.cautions, f"The report is {output / REPORT}"]))
