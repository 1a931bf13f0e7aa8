import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..core.options import SEED
from ..emotion.settings import Folds
from ..parallel.pool import Pool
from .learning import names
from .options import PrintJson, flags_of


def command(
    folder: Annotated[Path, Argument(help="Your licensed copy: the folder that holds Session1 to Session5.")],
    pool: Pool,
    folds: Annotated[Folds, flags_of(Folds, by="series")],
    methods: Annotated[str | None, Option(metavar="A,B", help="The methods to run.  [default: all five]")] = None,
    excitement_as_joy: Annotated[bool, Option("--excitement-as-joy", help="Count excitement as joy.")] = False,
    multiplicative: Annotated[
        bool, Option("--multiplicative", help="Find the bases by the paper's NMF updates, which is much slower.")
    ] = False,
    sweeps: Annotated[
        list[str] | None,
        Option("--sweep", metavar="NAME[=A,B]", help="Add figures 3 to 5: bases, kinemes, window, series or all."),
    ] = None,
    seed: Annotated[int, Option(help=SEED.help)] = 0,
    print_json: PrintJson = False,
) -> None:
    """Repeat Samanta and Guha's experiments on IEMOCAP, and print their tables I and II beside the published figures.

    Example: kineme iemocap IEMOCAP_full_release
    """
    from ..evaluation.iemocap import replicate
    from ..formats.iemocap import read_iemocap

    chosen = names(methods, "--methods")
    result = replicate(
        read_iemocap(folder),
        chosen,
        excitement_as_joy=excitement_as_joy,
        folds=folds,
        seed=seed,
        pool=pool,
        recipe="paper-multiplicative" if multiplicative else "paper",
        sweeps=sweeps or (),
    )
    print(json.dumps(result.as_json()) if print_json else result)
