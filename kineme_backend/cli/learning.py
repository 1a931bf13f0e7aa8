"""The options of the commands that learn from a corpus of emotions."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, get_args

from typer import Argument, Option

from ..emotion.choices import FoldUnit, Method, Task
from ..errors import KinemeError
from ..kinemes.settings import CodebookSettings, Recipe
from .options import option_group

if TYPE_CHECKING:
    from ..emotion.settings import TrainingSettings


def one_of(choices: Any) -> str:
    return "|".join(get_args(choices))


Corpus = Annotated[
    Path, Argument(help="A manifest (path,emotion,speaker), or a folder with a subfolder for each emotion.")
]
Emotions = Annotated[str | None, Option(metavar="A,B", help="Use only the clips of these emotions.  [default: all]")]
By = Annotated[str, Option(metavar=one_of(FoldUnit), help="What a fold keeps whole.")]
FoldCount = Annotated[int | None, Option("--folds", help="How many folds.  [default: one a speaker, otherwise 10]")]
Seed = Annotated[int, Option(help="The same seed gives the same result.")]


def names(text: str | None, option: str) -> list[str] | None:
    """From "a, b"."""
    if text is None:
        return None
    if not (found := [name.strip() for name in text.split(",") if name.strip()]):
        raise KinemeError(f"{option} names nothing: give names with commas between them")
    return found


def _settings(
    method: Annotated[str, Option(metavar=one_of(Method), help="Ours, or one of the paper's four.")] = "default",
    task: Annotated[str, Option(metavar=one_of(Task), help="The manifest column to learn.")] = "categorical",
    codebook: Annotated[
        str | None,
        Option(metavar=one_of(Recipe), help="What kinemes describe.  [default: paper for hmm and lstm, else movement]"),
    ] = None,
    kinemes: Annotated[int, Option(help="Kinemes to discover.")] = CodebookSettings.kinemes,
    bases: Annotated[int, Option(help="NMF bases.")] = CodebookSettings.bases,
    window_seconds: Annotated[float, Option(help="A kineme's length.")] = CodebookSettings.window_s,
    overlap: Annotated[float, Option(help="The share of a window that the next repeats.")] = CodebookSettings.overlap,
    codebook_rate: Annotated[float, Option(help="Frames a second in a window.")] = CodebookSettings.rate_hz,
    series_seconds: Annotated[
        float | None,
        Option(help="Cut clips to this length, and drop shorter ones.  [default: whole clips; 3 for svm-baseline]"),
    ] = None,
    states: Annotated[int | None, Option(help="States of each HMM.  [default: chosen for each emotion]")] = None,
    posture: Annotated[bool, Option(help="Use the mean pose, which needs the same zero in every recording.")] = True,
    seed: Seed = CodebookSettings.seed,
) -> "TrainingSettings":
    from ..emotion.settings import TrainingSettings, usual_recipe

    recipe: Any = usual_recipe(method) if codebook is None else codebook
    book = CodebookSettings(recipe, window_seconds, overlap, bases, kinemes, codebook_rate, seed)
    return TrainingSettings(method, task, book, series_seconds, states, posture)  # type: ignore[arg-type]


with_settings = option_group("settings", _settings)
