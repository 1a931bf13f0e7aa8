import json
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..formats.options import ReadOptions
from ..parallel.pool import Pool
from .options import PrintJson


def command(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Motion files, or folders of them.")],
    model: Annotated[Path, Option(help="Made by train, with a numeric column as its --task.")],
    reading: ReadOptions,
    pool: Pool,
    print_json: PrintJson = False,
) -> None:
    """Estimate a score for each take, with a regression that you trained.

    Example: kineme predict takes --model phq9.kineme
    """
    from ..api.prediction import predict_file
    from ..formats.motions import MOTION_SUFFIXES
    from ..model import load_model
    from ..parallel.jobs import Job, find_inputs, run_jobs

    name = load_model(model).regressor.name
    jobs = [Job(str(path), partial(predict_file, path, model, reading)) for path in find_inputs(files, MOTION_SUFFIXES)]
    for path, score in run_jobs(jobs, pool, "Estimating", quick=True):
        record = {"path": str(path), "task": name, "score": score}
        print(json.dumps(record) if print_json else f"{path}: {name} {score:.4g}")
