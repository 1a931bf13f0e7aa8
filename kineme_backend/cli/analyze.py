from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ..core.errors import KinemeError
from ..formats.options import ReadOptions
from ..parallel.pool import Pool
from .options import Format, ModelFile, PrintJson


def command(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Motion files, or folders of them.")],
    reading: ReadOptions,
    pool: Pool,
    print_json: PrintJson = False,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write the spans to this file; for several takes, to this folder.")
    ] = None,
    format: Format = None,
    tier: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="Write these spans: kinemes, emotions, movements, energies or postures. Repeatable.  "
            "[default: the first three]",
        ),
    ] = None,
    model: ModelFile = None,
    baseline: Annotated[
        list[Path] | None,
        Option(metavar="PATH", help="Judge against this speaker's recordings: a file or folder. Repeatable."),
    ] = None,
    posture: Annotated[
        bool | None,
        Option(
            "--posture/--no-posture",
            help="Whether the takes' zero is a level head.  [default: yes, but not for a take from a camera]",
            show_default=False,
        ),
    ] = None,
    sequences: Annotated[Path | None, Option(help="Write a CSV of every window's kineme and error.")] = None,
    histograms: Annotated[Path | None, Option(help="Write a CSV of each take's shares of the kinemes.")] = None,
) -> None:
    """Label takes with their emotion, energy, posture, kinemes and movements.

    Example: kineme analyze take.bvh -o labels.csv
    """
    from ..api.analysis import speaker_baseline
    from ..api.exports import write_histograms, write_sequences
    from ..api.labelling import TIERS, Labelling, label_file
    from ..formats.motions import MOTION_SUFFIXES, read_motions
    from ..model import load_model, model_path
    from ..outputs.writing import refuse_overwrites
    from ..parallel.jobs import Job, find_inputs, name_outputs, run_jobs

    paths, own = find_inputs(files, MOTION_SUFFIXES), find_inputs(baseline or [], MOTION_SUFFIXES)
    outputs = name_outputs([path.stem for path in paths], output, format, "csv") if output else [None] * len(paths)
    shared, tables = (model_path(model), *own), [table for table in (sequences, histograms) if table]
    manifests = [folder / "manifest.csv" for folder in (*files, *(baseline or ()))]
    refuse_overwrites([*tables, *filter(None, outputs)], [*paths, *shared, *manifests])
    for table in tables:
        if table.suffix.lower() != ".csv" or [p.resolve() for p in (*tables, *outputs) if p].count(table.resolve()) > 1:
            raise KinemeError(f"{table}: give each table a name of its own that ends in .csv")
    # A model that cannot analyse is one error, not one for each file.
    loaded = load_model(model)
    names, _ = (
        loaded.codebook.names,
        loaded.recogniser.without_posture() if posture is False and not own else loaded.recogniser,
    )
    habits = speaker_baseline(read_motions(own, reading), loaded) if own else None
    printed: Any = "json" if print_json else None if output else "line" if len(paths) > 1 else "summary"
    how = Labelling(model, reading, habits, tuple(tier or TIERS), printed, bool(tables), posture)
    jobs = [Job(str(p), partial(label_file, p, o, how), (p, *shared), o) for p, o in zip(paths, outputs, strict=True)]

    found, failure = {}, None
    try:
        for path, text, sequence in filter(None, run_jobs(jobs, pool, "Analysing", quick=True)):
            found[str(path)] = sequence
            if text:
                print(text)
    except KinemeError as error:
        failure = error
    if found and sequences:
        write_sequences(found, sequences)
    if found and histograms:
        write_histograms(found, names, histograms)
    if failure:
        raise failure
