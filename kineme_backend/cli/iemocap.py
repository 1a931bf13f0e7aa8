import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..batch.pool import Pool
from .learning import By, FoldCount, Seed, names
from .options import with_pool


@with_pool
def command(
    folder: Annotated[Path, Argument(help="Your licensed copy: the folder that holds Session1 to Session5.")],
    pool: Pool,
    methods: Annotated[str | None, Option(metavar="A,B", help="The methods to run.  [default: all five]")] = None,
    excitement_as_joy: Annotated[bool, Option("--excitement-as-joy", help="Count excitement as joy.")] = False,
    by: By = "series",
    fold_count: FoldCount = None,
    seed: Seed = 0,
    print_json: Annotated[bool, Option("--json", help="Print JSON in place of text.")] = False,
) -> None:
    """Repeat Samanta and Guha's experiments on IEMOCAP, and print their tables I and II beside the published figures.

    Example: kineme iemocap IEMOCAP_full_release
    """
    from ..emotion.evaluation import Folds
    from ..emotion.iemocap import replicate
    from ..formats.iemocap import read_iemocap

    folds, chosen = Folds(by, fold_count), names(methods, "--methods")  # type: ignore[arg-type]
    result = replicate(
        read_iemocap(folder), chosen, excitement_as_joy=excitement_as_joy, folds=folds, seed=seed, pool=pool
    )
    print(json.dumps(result.as_json()) if print_json else result)
