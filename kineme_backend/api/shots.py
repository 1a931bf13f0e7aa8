"""One shot: a recorded or generated motion, written as motion, on a character, or as video."""

from dataclasses import dataclass, replace
from pathlib import Path

from ..cleaning import clean
from ..core.options import check_suffix
from ..formats.motions import read_for_character, read_motion, write_motion
from ..formats.options import ReadOptions
from ..media import writer
from ..media.mixing import mixed
from ..motion import HeadMotion
from ..retarget.settings import RigChoice
from ..synthesis.direction import Direction
from .acting import act, with_expression
from .applying import CHARACTER_OUTPUTS, apply
from .clips import with_timeline
from .render_settings import RenderSettings
from .rendering import Take, may_be_shipped, render
from .turns import completed

MOTION_OUTPUTS = (".csv", ".bvh")
OUTPUTS = (*MOTION_OUTPUTS, *CHARACTER_OUTPUTS, *writer.SUFFIXES)


@dataclass(frozen=True)
class Shot:
    """The output's suffix decides what is made. Without a `motion`, the direction is generated.

    Either way the `notes` are applied, and the direction's sounds count from the first frame. The `picture` alone
    says whether there are eyes and a chest.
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
            self.rig.file,
            self.model,
            *self.direction.files,
        )


def make_shot(shot: Shot) -> None:
    suffix, picture = shot.output.suffix.lower(), shot.picture
    on_shipped = bool(shot.rig.shipped) and suffix not in MOTION_OUTPUTS
    direction = with_timeline(shot.direction, shot.timeline, shot.model)
    direction = replace(direction, eyes=on_shipped if picture.eyes is None else picture.eyes, body=bool(picture.body))
    read = read_motion if suffix in MOTION_OUTPUTS else read_for_character
    motion, emotions = act(direction, read(shot.motion, shot.reading) if shot.motion else None, shot.notes, shot.model)
    if suffix in MOTION_OUTPUTS:
        write_motion(_with_columns(motion, picture).starting_at(0), shot.output)
        return
    is_heard, sounds = suffix in writer.WITH_SOUND, direction.sounds
    # A video keeps a take that was tracked from it in step with its sound, and moves the jaw itself.
    is_plain = is_heard and len(sounds) == 1 and not sounds[0].start_s
    jaw_follows = is_plain and shot.motion and direction.spoken
    if picture.expression and may_be_shipped(shot.rig) and (emotions or sounds) and not jaw_follows:
        motion = with_expression(clean(motion), direction.spoken, emotions)
    if suffix in CHARACTER_OUTPUTS:
        apply(motion, shot.output, picture.layer, rig=shot.rig, fps=picture.fps)
        return
    take = Take(motion, [replace(span, label=f"acting {span.label}") for span in emotions])
    with mixed(sounds if is_heard and not is_plain else (), motion.duration_s + 1) as mix:
        render(take, shot.output, picture, rig=shot.rig, audio=sounds[0].path if is_plain else mix, model=shot.model)


def _with_columns(motion: HeadMotion, picture: RenderSettings) -> HeadMotion:
    """With the chest and the eyes where they are asked for, and without them where they are refused."""
    motion = replace(motion, eyes=None, blink=None) if picture.eyes is False else motion
    motion = replace(motion, chest=None) if picture.body is False else motion
    return completed(motion, bool(picture.eyes), bool(picture.body))
