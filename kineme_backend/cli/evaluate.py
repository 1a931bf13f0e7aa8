import json
from pathlib import Path
from typing import Annotated

from typer import Option

from ..core.errors import KinemeError
from ..core.options import check_suffix
from ..emotion.settings import Folds
from ..formats.options import ReadOptions
from ..parallel.pool import Pool
from .learning import Corpus, Emotions, Person, Training, names
from .options import PrintJson


def command(
    corpus: Corpus,
    settings: Training,
    reading: ReadOptions,
    pool: Pool,
    folds: Folds,
    emotions: Emotions = None,
    person: Person = None,
    requests: Annotated[
        list[str] | None,
        Option("--sweep", metavar="NAME[=A,B]", help="Also vary bases, kinemes, window, series or all. Repeatable."),
    ] = None,
    print_json: PrintJson = False,
    outputs: Annotated[
        list[Path] | None,
        Option("--output", "-o", metavar="FILE", help="Write a .html, .json or .txt report. Repeatable."),
    ] = None,
) -> None:
    """Cross-validate a recogniser or a regression, by default on speakers that it has not seen.

    Example: kineme evaluate corpus/manifest.csv --method hmm -o report.html
    """
    from ..emotion.examples import select
    from ..evaluation.recognition import evaluate
    from ..evaluation.report import as_json, as_text
    from ..evaluation.sweeps import plan_sweeps, sweep
    from ..evaluation.writing import REPORT_SUFFIXES, write_report
    from ..formats.manifest import corpus_files, read_corpus
    from ..outputs.writing import refuse_overwrites

    plan, outputs = plan_sweeps(requests or (), settings), outputs or []
    for output in outputs:
        check_suffix(output, REPORT_SUFFIXES, "a report")
    clips = read_corpus(
        corpus, names(emotions, "--emotions"), reading, person=person, labelled=settings.task == "categorical"
    )
    refuse_overwrites(outputs, corpus_files(corpus))
    if plan and select(clips, settings).scores is not None:
        raise KinemeError(f"--sweep is for classes, and {settings.task} is a score; leave it out")
    result = evaluate(clips, settings, folds, pool)
    sweeps = sweep(clips, settings, plan, folds, pool)
    print(json.dumps(as_json(result, sweeps)) if print_json else as_text(result, sweeps))
    for output in outputs:
        write_report(result, output, sweeps)
