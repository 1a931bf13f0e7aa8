"""`kineme evaluate-detector`."""

import json
from dataclasses import asdict
from typing import Annotated

from typer import Option

from ..detectors.settings import DetectorSettings
from ..formats.options import ReadOptions
from ..parallel.pool import Pool
from .options import PrintJson
from .train_detector import Corpus, Tier

TITLES = {
    "by_margin": "By margin and feature set: frames of movement against rest (%)",
    "by_type": "By movement type: frames found, with no margin (%)",
    "by_movement": "By whole movement: found with any overlap, with no margin (%)",
    "by_speaker": "By speaker: frames of movement against rest, at the detector's own margin (%)",
}


def command(
    corpus: Corpus,
    settings: DetectorSettings,
    reading: ReadOptions,
    pool: Pool,
    tier: Tier = None,
    folds: Annotated[int, Option(help="How many groups of speakers are held out in turn.")] = 3,
    print_json: PrintJson = False,
) -> None:
    """Cross-validate a movement detector by speaker, and print its figures by margin, type and whole movement.

    Example: kineme evaluate-detector annotated/manifest.csv --method svm
    """
    from ..evaluation.detection import evaluate_detector
    from ..evaluation.report import Table
    from ..formats.manifest import read_corpus

    result = asdict(evaluate_detector(read_corpus(corpus, options=reading, tier=tier), settings, folds, pool))
    tables = (
        Table(
            TITLES[name], list(rows[0]), [[f"{v:.2f}" if isinstance(v, float) else v for v in r.values()] for r in rows]
        )
        for name, rows in result.items()
    )
    print(json.dumps(result) if print_json else "\n\n".join(map(str, tables)))
