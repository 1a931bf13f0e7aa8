"""Analysing a file: the work of one job of `kineme analyze`, and what it prints."""

import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, mode
from typing import Literal, NamedTuple

from ..core.options import check_choice
from ..emotion.calibration import UNCERTAIN
from ..emotion.description import energy_word
from ..emotion.features import Features
from ..formats.annotations import write_spans
from ..formats.motions import read_motion
from ..formats.options import ReadOptions
from ..kinemes.sequence import KinemeSequence
from ..model import load_model
from ..movement.detection import movement_choices
from ..spans import Span, span_at, spans_between
from .analysis import Analysis, analyze
from .exports import as_record

TIERS = ("kinemes", "emotions", "movements")
FURTHER_TIERS = ("energies", "postures")
"""Written only when asked for."""


@dataclass(frozen=True)
class Labelling:
    """tiers: the spans to write. printed: how to describe the take. keep_sequence: whether to return its kinemes."""

    model: Path | None
    reading: ReadOptions
    baseline: Features | None
    tiers: tuple[str, ...]
    printed: Literal["json", "line", "summary"] | None
    keep_sequence: bool
    posture: bool | None = None

    def __post_init__(self) -> None:
        for tier in self.tiers:
            check_choice("--tier", tier, TIERS + FURTHER_TIERS)


class Labelled(NamedTuple):
    path: Path
    text: str | None
    sequence: KinemeSequence | None


def label_file(path: Path, output: Path | None, how: Labelling) -> Labelled | None:
    """Nothing is returned if only the output is wanted, which lets a batch skip the file the next time."""
    wanted = "movements" in how.tiers and (output is not None or how.printed in ("json", "summary"))
    motion, model = read_motion(path, how.reading), load_model(how.model)
    analysis = analyze(motion, model, baseline=how.baseline, movements=wanted, posture=how.posture)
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
    chances = ", ".join(f"{emotion} {p:.2f}" for emotion, p in ranked)
    # Beside an uncertain label, the probabilities would read as a guess.
    emotion = UNCERTAIN if analysis.emotion == UNCERTAIN else f"{analysis.emotion} ({chances})"
    return f"{emotion}; {_in_words(analysis.energy or 0, analysis.posture)}"


def _details(analysis: Analysis) -> list[str]:
    lines = []
    for title in "kinemes", "movements":
        if counts := Counter(span.label for span in getattr(analysis, title)).most_common():
            more = "; ..." * (len(counts) > 5)
            lines.append(f"{title}: {'; '.join(f'{label} ({count})' for label, count in counts[:5])}{more}")
    for span in analysis.emotions if len(analysis.emotions) > 1 else ():
        verdict = UNCERTAIN if span.label == UNCERTAIN else f"{span.label} ({span.confidence:.2f})"
        lines.append(f"{span.start:7.1f} to {span.end:7.1f} s  {verdict}; {_manner(analysis, span)}")
    return lines


def _manner(analysis: Analysis, during: Span) -> str:
    """The mean energy and the commonest posture."""
    seconds = spans_between(analysis.energies, during.start, during.end)
    energy = fmean(float(second.extra["energy"]) for second in seconds)
    postures = (span_at(analysis.postures, (second.start + second.end) / 2) for second in seconds)
    return _in_words(energy, mode(span.label for span in postures if span))


def _in_words(energy: float, posture: str | None) -> str:
    return f"{', '.join(filter(None, [energy_word(energy), posture]))}; energy {energy:.2f}"
