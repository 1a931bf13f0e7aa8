"""`kineme train-detector`, and the options that it shares with `evaluate-detector`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from .options import option_group
from .reading import with_reading

if TYPE_CHECKING:
    from ..formats.options import ReadOptions
    from ..movement.training import DetectorSettings

Corpus = Annotated[Path, Argument(help="A manifest (path,labels,speaker) of motion or videos, and their annotations.")]
Tier = Annotated[str | None, Option(help="The tier of head movements, where a file has several.")]


def _settings(
    method: Annotated[
        str, Option(help="ensemble, or the paper's svm. An evaluation also takes untrained.")
    ] = "ensemble",
    features: Annotated[
        str, Option(metavar="VAJ|VA|V|A|J", help="The SVM's: velocity, acceleration and jerk.")
    ] = "VAJ",
    margin: Annotated[int, Option(help="The longest pause that the SVM fills, in frames of 40 ms.")] = 18,
    seed: Annotated[int, Option(help="The same seed gives the same result.")] = 0,
) -> "DetectorSettings":
    from ..movement.training import DetectorSettings

    letters: Any = features.upper()
    return DetectorSettings(method, letters, margin, seed)


with_settings = option_group("settings", _settings)


@with_reading
@with_settings
def command(
    corpus: Corpus,
    output: Annotated[Path, Option("--output", "-o", help="The .kineme file to write.")],
    settings: "DetectorSettings",
    reading: "ReadOptions",
    tier: Tier = None,
    credit: Annotated[str, Option(help="Whose data this is, to be kept in the model.")] = "",
) -> None:
    """Learn to find and name head movements from your own ELAN, ANVIL, Praat or CSV annotations.

    Example: kineme train-detector annotated/manifest.csv -o detector.kineme
    """
    from ..files import refuse_overwrite
    from ..formats.manifest import corpus_files, read_corpus
    from ..movement.training import train_detector

    clips = read_corpus(corpus, options=reading, tier=tier)
    refuse_overwrite(output, corpus_files(corpus))
    model = train_detector(clips, settings, credit)
    model.save(output)
    space = {"angles": "3D angles", "picture": "2D positions"}[model.detector.space]
    print(f"{output}: method {settings.method}, on the {space} of {len(clips)} recording{'s' * (len(clips) > 1)}")
