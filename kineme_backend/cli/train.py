from typing import Annotated

from typer import Option

from ..formats.options import ReadOptions
from .learning import Corpus, Emotions, Person, Training, names
from .options import Credit, ModelOutput


def command(
    corpus: Corpus,
    output: ModelOutput,
    settings: Training,
    reading: ReadOptions,
    emotions: Emotions = None,
    person: Person = None,
    credit: Credit = "",
    performer_rounds: Annotated[
        int | None,
        Option(help="More make generation more lifelike.  [default: up to 9000; 60 for the paper's methods]"),
    ] = None,
) -> None:
    """Learn kinemes and emotions from a corpus. The model can both label motion and generate it.

    Example: kineme train corpus/manifest.csv --emotions joy,sadness -o mine.kineme
    """
    from ..api.training import train
    from ..formats.manifest import corpus_files, read_corpus
    from ..outputs.writing import refuse_overwrite

    clips = read_corpus(
        corpus, names(emotions, "--emotions"), reading, person=person, labelled=settings.task == "categorical"
    )
    refuse_overwrite(output, corpus_files(corpus))
    model = train(clips, settings, credit, performer_rounds)
    model.save(output)
    if "regressor" in model.parts:
        print(f"{output}: a regression on {model.regressor.name}, for `kineme predict`")
        return
    states = ", ".join(f"{emotion} {len(hmm.start)}" for emotion, hmm in model.hmms.by_emotion.items())
    print(f"{output}: method {settings.method}, {len(model.codebook.names)} kinemes, HMM states: {states}")
