"""One shot: a recorded or generated motion, written as motion, on a character, or as video."""

from dataclasses import dataclass, replace
from pathlib import Path

from ..core.options import check_suffix
from ..formats.motions import read_for_character, read_motion, write_motion
from ..formats.options import ReadOptions
from ..media import writer
from ..retarget.settings import LayerSettings, RigChoice
from ..synthesis.direction import Direction
from .applying import CHARACTER_OUTPUTS, apply
from .clips import read_timeline
from .generation import generate
from .render_settings import RenderSettings
from .rendering import Take, render

MOTION_OUTPUTS = (".csv", ".bvh")
OUTPUTS = (*MOTION_OUTPUTS, *CHARACTER_OUTPUTS, *writer.SUFFIXES)


@dataclass(frozen=True)
class Shot:
    """The output's suffix decides what is made. Without a `motion`, the direction is generated.

    The direction's sound is heard in a video either way.
    """

    output: Path
    motion: Path | None
    direction: Direction
    timeline: Path | None
    rig: RigChoice
    model: Path | None
    picture: RenderSettings
    reading: ReadOptions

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
            Path(self.rig.path) if self.rig.path else None,
            self.model,
            *self.direction.files,
        )


def make_shot(shot: Shot) -> None:
    suffix = shot.output.suffix.lower()
    if shot.motion:
        read = read_motion if suffix in MOTION_OUTPUTS else read_for_character
        take = Take(read(shot.motion, shot.reading))
    else:
        cues, gestures = read_timeline(shot.timeline) if shot.timeline else ((), ())
        direction = replace(shot.direction, timeline=cues, gestures=gestures)
        performance = generate(direction, shot.model)
        take = Take(performance.motion, [replace(s, label=f"acting {s.label}") for s in performance.emotions])
    if suffix in MOTION_OUTPUTS:
        write_motion(take.motion.starting_at(0), shot.output)
    elif suffix in CHARACTER_OUTPUTS:
        apply(take.motion, shot.output, LayerSettings(eyes=shot.picture.eyes), rig=shot.rig, fps=shot.picture.fps)
    else:
        audio = shot.direction.sounds[0].path if shot.direction.audio and suffix in (".mp4", ".mov") else None
        render(take, shot.output, shot.picture, rig=shot.rig, audio=audio, model=shot.model)
