import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from ..batch.pool import Pool
from .learning import By, Corpus, Emotions, FoldCount, names, with_settings
from .options import with_pool
from .reading import with_reading

if TYPE_CHECKING:
    from ..emotion.settings import TrainingSettings
    from ..formats.options import ReadOptions


@with_pool
@with_reading
@with_settings
def command(
    corpus: Corpus,
    settings: "TrainingSettings",
    reading: "ReadOptions",
    pool: Pool,
    emotions: Emotions = None,
    by: By = "speaker",
    fold_count: FoldCount = None,
    requests: Annotated[
        list[str] | None,
        Option("--sweep", metavar="NAME[=A,B]", help="Also vary bases, kinemes, window, series or all. Repeatable."),
    ] = None,
    print_json: Annotated[bool, Option("--json", help="Print JSON in place of text.")] = False,
    outputs: Annotated[
        list[Path] | None,
        Option("--output", "-o", metavar="FILE", help="Write a .html, .json or .txt report. Repeatable."),
    ] = None,
) -> None:
    """Cross-validate an emotion recogniser, by default leaving out one speaker at a time.

    Example: kineme evaluate corpus/manifest.csv --method hmm -o report.html
    """
    from ..emotion.evaluation import Folds, evaluate
    from ..emotion.report import as_json, as_text, check_report_name, write_report
    from ..emotion.sweeps import plan_sweeps, sweep
    from ..files import refuse_overwrites
    from ..formats.manifest import corpus_files, read_corpus

    folds, plan, outputs = Folds(by, fold_count), plan_sweeps(requests or (), settings), outputs or []  # type: ignore[arg-type]
    for output in outputs:
        check_report_name(output)
    clips = read_corpus(corpus, names(emotions, "--emotions"), reading)
    refuse_overwrites(outputs, corpus_files(corpus))
    result = evaluate(clips, settings, folds, pool)
    sweeps = sweep(clips, settings, plan, folds, pool)
    print(json.dumps(as_json(result, sweeps)) if print_json else as_text(result, sweeps))
    for output in outputs:
        write_report(result, output, sweeps)
