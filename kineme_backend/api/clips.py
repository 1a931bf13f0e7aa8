"""Directions from files, and clips to files: what a batch of generated clips needs."""

import re
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from ..core.errors import KinemeError, naming
from ..core.files import PathLike
from ..formats.motions import read_motion, write_motion
from ..model import Model, load_model
from ..outputs.writing import refuse_overwrite
from ..parallel.jobs import Job
from ..synthesis.direction import Cue, Direction, Gesture, KinemeCue
from ..synthesis.notes.kinds import KinemeNote
from ..synthesis.notes.parsing import first_word, kineme_cue, parse_label
from .accents import accent_notes
from .generation import generate
from .revision import redo, write_notes


@dataclass(frozen=True)
class Redo:
    """A motion file, and the seconds of it to generate again."""

    path: Path
    start_s: float
    end_s: float


class Timeline(NamedTuple):
    """What a span file directs: a direction's `timeline`, `gestures` and `sequence`."""

    cues: tuple[Cue, ...]
    gestures: tuple[Gesture, ...]
    sequence: tuple[KinemeCue, ...]


def read_timeline(path: PathLike, model: Model | PathLike | None = None) -> Timeline:
    """The emotions, gestures and kinemes that a span file's labels name. A column `intensity` may give the intensity.

    Where tiers are called `emotions` or `gestures`, as in an analysis, the others are left out.
    """
    from ..emotion.calibration import UNCERTAIN
    from ..formats.annotations import read_tiers

    cues, gestures, sequence, tiers = [], [], [], read_tiers(path)
    named = [spans for name, spans in tiers.items() if name.casefold().removesuffix("s") in ("emotion", "gesture")]
    for span in chain(*(named or tiers.values())):
        with naming(f"{path}: at {span.start:g} s"):
            if gesture := Gesture.parse(span.label, span.start):
                gestures.append(gesture)
            elif first_word(span.label) == "kineme" and isinstance(note := parse_label(span.label), KinemeNote):
                sequence.append(kineme_cue(note, load_model(model).codebook.names, span.start))
            elif span.label.strip() not in ("", UNCERTAIN):
                intensity = {key.strip().lower(): cell for key, cell in span.extra.items()}.get("intensity", "")
                label = span.label if intensity == "" else f"{span.label}@{str(intensity).replace(',', '.')}"
                cues.append(Cue.parse(label, span.start, span.end))
    if not (cues or gestures or sequence):
        raise KinemeError(f"{path}: has no emotion or gesture; its rows should read like 0,4,joy")
    return Timeline(tuple(cues), tuple(gestures), tuple(sequence))


def with_timeline(direction: Direction, path: PathLike | None, model: Model | PathLike | None) -> Direction:
    """With what a span file directs, if one is given."""
    if path is None:
        return direction
    cues, gestures, sequence = read_timeline(path, model)
    return replace(direction, timeline=cues, gestures=gestures, sequence=sequence)


def numbered(direction: Direction, count: int) -> dict[str, Direction]:
    """A file stem and a direction for each clip. The first keeps the seed, and no two seeds share a clip."""
    stem = "timeline" if direction.timeline else re.sub(r"[\W_]+", "-", direction.emotion).strip("-")[:60] or "clip"
    digits = max(3, len(str(count)))
    return {f"{stem}_{n + 1:0{digits}}": replace(direction, seed=direction.seed + (n << 64)) for n in range(count)}


def write_accents(direction: Direction, model: Path | None, output: Path, take: Job) -> None:
    """Write the accents as notes, beside the take that this job writes."""
    refuse_overwrite(output, take.inputs)
    if take.output and output.resolve() == take.output.resolve():
        raise KinemeError(f"{output}: cannot hold both the take and its accents; choose another name for one")
    write_notes(accent_notes(direction, model), output)


def write_clip(direction: Direction, model: Path | None, output: Path, old: Redo | None = None) -> None:
    if old:
        performance = redo(read_motion(old.path), old.start_s, old.end_s, direction, model)
    else:
        performance = generate(direction, model)
    write_motion(performance.motion, output)
