"""`kineme train-detector`, and the options that it shares with `evaluate-detector`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..detectors.settings import DetectorSettings
from ..formats.options import ReadOptions
from .options import Credit, ModelOutput

Corpus = Annotated[Path, Argument(help="A manifest (path,labels,speaker) of motion or videos, and their annotations.")]
Tier = Annotated[str | None, Option(help="The tier of head movements, where a file has several.")]


def command(
    corpus: Corpus,
    output: ModelOutput,
    settings: DetectorSettings,
    reading: ReadOptions,
    tier: Tier = None,
    credit: Credit = "",
) -> None:
    """Learn to find and name head movements from your own ELAN, ANVIL, Praat or CSV annotations.

    Example: kineme train-detector annotated/manifest.csv -o detector.kineme
    """
    from ..formats.manifest import corpus_files, read_corpus
    from ..movement.training import train_detector
    from ..outputs.writing import refuse_overwrite

    clips = read_corpus(corpus, options=reading, tier=tier)
    refuse_overwrite(output, corpus_files(corpus))
    model = train_detector(clips, settings, credit)
    model.save(output)
    space = {"angles": "3D angles", "picture": "2D positions"}[model.detector.space]
    count = sum(bool(clip.labels) for clip in clips)
    print(f"{output}: method {settings.method}, on the {space} of {count} recording{'s' * (count > 1)}")
