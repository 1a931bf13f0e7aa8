"""One shot: a recorded or generated motion, written as motion, on a character, or as video."""

from dataclasses import dataclass, replace
from math import inf
from pathlib import Path

from ..core.errors import naming
from ..core.options import check_suffix
from ..formats.motions import read_for_character, read_motion, write_motion
from ..formats.options import ReadOptions
from ..media import writer
from ..retarget.settings import LayerSettings, RigChoice
from ..spans import Span, cropped
from ..synthesis.direction import Direction
from ..synthesis.notes.kinds import Redo
from ..synthesis.notes.parsing import parse_note
from .applying import CHARACTER_OUTPUTS, apply
from .clips import with_timeline
from .generation import generate
from .render_settings import RenderSettings
from .rendering import Take, render
from .revision import read_notes, revise

MOTION_OUTPUTS = (".csv", ".bvh")
OUTPUTS = (*MOTION_OUTPUTS, *CHARACTER_OUTPUTS, *writer.SUFFIXES)


@dataclass(frozen=True)
class Shot:
    """The output's suffix decides what is made. Without a `motion`, the direction is generated.

    Either way the `notes` are applied, and the direction's sound is heard in a video from its first frame.
    """

    output: Path
    motion: Path | None
    direction: Direction
    timeline: Path | None
    rig: RigChoice
    model: Path | None
    picture: RenderSettings
    reading: ReadOptions
    notes: Path | None = None

    def __post_init__(self) -> None:
        check_suffix(self.output, OUTPUTS, "a shot")

    @property
    def written(self) -> Path:
        """The output or, for frames, their folder."""
        return writer.written_path(self.output) if self.output.suffix.lower() in writer.SUFFIXES else self.output

    @property
    def inputs(self) -> tuple[Path | None, ...]:
        return (
            self.motion,
            self.timeline,
            self.notes,
            Path(self.rig.path) if self.rig.path else None,
            self.model,
            *self.direction.files,
        )


def make_shot(shot: Shot) -> None:
    suffix = shot.output.suffix.lower()
    direction = with_timeline(shot.direction, shot.timeline, shot.model)
    notes = read_notes(shot.notes) if shot.notes else []
    if shot.motion:
        read = read_motion if suffix in MOTION_OUTPUTS else read_for_character
        take = Take(read(shot.motion, shot.reading))
        start_s = float(take.motion.times[0])
        if notes:
            direction = replace(direction, audio=tuple(replace(s, start_s=start_s) for s in direction.sounds))
    else:
        performance = generate(direction, shot.model)
        acted = _acted(performance.emotions, notes)
        take = Take(performance.motion, [replace(span, label=f"acting {span.label}") for span in acted])
    if notes:
        with naming(shot.notes):
            take = replace(take, motion=revise(take.motion, notes, direction, shot.model))
    if suffix in MOTION_OUTPUTS:
        write_motion(take.motion.starting_at(0), shot.output)
    elif suffix in CHARACTER_OUTPUTS:
        apply(take.motion, shot.output, LayerSettings(eyes=shot.picture.eyes), rig=shot.rig, fps=shot.picture.fps)
    else:
        audio = shot.direction.sounds[0].path if shot.direction.audio and suffix in (".mp4", ".mov") else None
        render(take, shot.output, shot.picture, rig=shot.rig, audio=audio, model=shot.model)


def _acted(emotions: list[Span], notes: list[Span]) -> list[Span]:
    """The directed emotions, with those of the redo notes in their place."""
    for note in map(parse_note, notes):
        if isinstance(note, Redo) and note.emotion:
            before, after = cropped(emotions, -inf, note.start), cropped(emotions, note.end, inf)
            emotions = [*before, Span(note.start, note.end, note.emotion), *after]
    return emotions
