"""`kineme evaluate-detector`."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from typer import Option

from ..batch.pool import Pool
from .options import with_pool
from .reading import with_reading
from .train_detector import Corpus, Tier, with_settings

if TYPE_CHECKING:
    from ..formats.options import ReadOptions
    from ..movement.training import DetectorSettings

TITLES = {
    "by_margin": "By margin and feature set: frames of movement against rest (%)",
    "by_type": "By movement type: frames found, with no margin (%)",
    "by_movement": "By whole movement: found with any overlap, with no margin (%)",
    "by_speaker": "By speaker: frames of movement against rest, at the detector's own margin (%)",
}


@with_pool
@with_reading
@with_settings
def command(
    corpus: Corpus,
    settings: "DetectorSettings",
    reading: "ReadOptions",
    pool: Pool,
    tier: Tier = None,
    folds: Annotated[int, Option(help="How many groups of speakers are held out in turn.")] = 3,
    print_json: Annotated[bool, Option("--json", help="Print JSON in place of text.")] = False,
) -> None:
    """Cross-validate a movement detector by speaker, and print its figures by margin, type and whole movement.

    Example: kineme evaluate-detector annotated/manifest.csv --method svm
    """
    from ..emotion.report import Table
    from ..formats import read_corpus
    from ..movement.evaluation import evaluate_detector

    result = asdict(evaluate_detector(read_corpus(corpus, options=reading, tier=tier), settings, folds, pool))
    tables = (
        Table(
            TITLES[name], list(rows[0]), [[f"{v:.2f}" if isinstance(v, float) else v for v in r.values()] for r in rows]
        )
        for name, rows in result.items()
    )
    print(json.dumps(result) if print_json else "\n\n".join(map(str, tables)))
