"""Analysing a file: the work of one job of `kineme analyze`, and what it prints."""

import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from ..core.options import check_choice
from ..emotion.calibration import UNCERTAIN
from ..emotion.features import Features
from ..formats.annotations import write_spans
from ..formats.motions import read_motion
from ..formats.options import ReadOptions
from ..kinemes.sequence import KinemeSequence
from ..model import load_model
from ..movement.detection import movement_choices
from .analysis import Analysis, analyze
from .exports import as_record

TIERS = ("kinemes", "emotions", "movements")


@dataclass(frozen=True)
class Labelling:
    """tiers: the spans to write. printed: how to describe the take. keep_sequence: whether to return its kinemes."""

    model: Path | None
    reading: ReadOptions
    baseline: Features | None
    tiers: tuple[str, ...]
    printed: Literal["json", "line", "summary"] | None
    keep_sequence: bool

    def __post_init__(self) -> None:
        for tier in self.tiers:
            check_choice("--tier", tier, TIERS)


class Labelled(NamedTuple):
    path: Path
    text: str | None
    sequence: KinemeSequence | None


def label_file(path: Path, output: Path | None, how: Labelling) -> Labelled | None:
    """Nothing is returned if only the output is wanted, which lets a batch skip the file the next time."""
    wanted = "movements" in how.tiers and (output is not None or how.printed in ("json", "summary"))
    motion, model = read_motion(path, how.reading), load_model(how.model)
    analysis = analyze(motion, model, baseline=how.baseline, movements=wanted)
    if output is not None:
        choices = {"kinemes": model.codebook.names, "emotions": (*model.recogniser.emotions, UNCERTAIN)}
        tiers = {tier: getattr(analysis, tier) for tier in how.tiers}
        write_spans(tiers, output, end_s=motion.end_s, choices=choices | movement_choices("movements", model))
    text = None
    if how.printed == "json":
        text = json.dumps(as_record(path, analysis))
    elif how.printed:
        text = "\n  ".join([f"{path}: {_verdict(analysis)}", *(_details(analysis) if how.printed == "summary" else ())])
    return Labelled(path, text, analysis.sequence if how.keep_sequence else None) if text or how.keep_sequence else None


def _verdict(analysis: Analysis) -> str:
    ranked = sorted(analysis.probabilities.items(), key=lambda pair: -pair[1])
    return f"{analysis.emotion} ({', '.join(f'{emotion} {p:.2f}' for emotion, p in ranked)})"


def _details(analysis: Analysis) -> list[str]:
    lines = []
    for title in "kinemes", "movements":
        if counts := Counter(span.label for span in getattr(analysis, title)).most_common():
            more = "; ..." * (len(counts) > 5)
            lines.append(f"{title}: {'; '.join(f'{label} ({count})' for label, count in counts[:5])}{more}")
    for span in analysis.emotions if len(analysis.emotions) > 1 else ():
        best = max(span.extra, key=lambda emotion: float(span.extra[emotion]))
        guess = "" if best == span.label else f"{best} "
        lines.append(f"{span.start:7.1f} to {span.end:7.1f} s  {span.label} ({guess}{span.confidence:.2f})")
    return lines
