"""The options of the commands that learn from a corpus of emotions."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ..core.errors import KinemeError
from ..core.options import options_of
from ..emotion.settings import TrainingSettings, usual_recipe
from ..kinemes.settings import CodebookSettings
from .options import Flags

Corpus = Annotated[
    Path, Argument(help="A manifest (path,emotion,speaker), or a folder with a subfolder for each emotion.")
]
Emotions = Annotated[str | None, Option(metavar="A,B", help="Use only the clips of these emotions.  [default: all]")]
Person = Annotated[
    str | None,
    Option(metavar="COLUMN", help="The manifest's column that says who moves.  [default: speaker, person or the like]"),
]


def names(text: str | None, option: str) -> list[str] | None:
    """From "a, b"."""
    if text is None:
        return None
    if not (found := [name.strip() for name in text.split(",") if name.strip()]):
        raise KinemeError(f"{option} names nothing: give names with commas between them")
    return found


def _training(recipe: Any, **values: Any) -> TrainingSettings:
    numbers = {option.field: values.pop(option.field) for option in _NUMBERS}
    return TrainingSettings(codebook=CodebookSettings(recipe or usual_recipe(values["method"]), **numbers), **values)


_RECIPE, *_NUMBERS = options_of(CodebookSettings)
_BY_METHOD = replace(_RECIPE, default=None, automatic="paper for hmm and lstm, else movement")
Training = Annotated[TrainingSettings, Flags([*options_of(TrainingSettings), _BY_METHOD, *_NUMBERS], _training)]
