from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from .learning import Corpus, Emotions, names, with_settings
from .reading import with_reading

if TYPE_CHECKING:
    from ..emotion.settings import TrainingSettings
    from ..formats.options import ReadOptions


@with_reading
@with_settings
def command(
    corpus: Corpus,
    output: Annotated[Path, Option("--output", "-o", help="The .kineme file to write.")],
    settings: "TrainingSettings",
    reading: "ReadOptions",
    emotions: Emotions = None,
    credit: Annotated[str, Option(help="Whose data this is, to be kept in the model.")] = "",
    performer_rounds: Annotated[
        int | None, Option(help="More make generation more lifelike.  [default: 500; 60 for the paper's methods]")
    ] = None,
) -> None:
    """Learn kinemes and emotions from a corpus. The model can both label motion and generate it.

    Example: kineme train corpus/manifest.csv --emotions joy,sadness -o mine.kineme
    """
    from ..files import refuse_overwrite
    from ..formats.manifest import corpus_files, read_corpus
    from ..training import train

    clips = read_corpus(corpus, names(emotions, "--emotions"), reading)
    refuse_overwrite(output, corpus_files(corpus))
    model = train(clips, settings, credit, performer_rounds)
    model.save(output)
    states = ", ".join(f"{emotion} {len(hmm.start)}" for emotion, hmm in model.hmms.by_emotion.items())
    print(f"{output}: method {settings.method}, {len(model.codebook.names)} kinemes, HMM states: {states}")
