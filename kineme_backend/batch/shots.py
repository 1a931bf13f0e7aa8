"""One shot: a recorded or generated motion, written as motion, on a character, or as video."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from ..applying import CHARACTER_OUTPUTS, apply
from ..errors import KinemeError
from ..formats import read_motion, write_motion
from ..formats.motions import read_for_character
from ..formats.options import ReadOptions
from ..model import load_model
from ..rendering import RenderSettings, Take, render
from ..retarget.settings import RigChoice
from ..synthesis.direction import Direction
from ..synthesis.generation import generate
from ..synthesis.writing import read_timeline
from ..video import writer

MOTION_OUTPUTS = (".csv", ".bvh")
OUTPUTS = (*MOTION_OUTPUTS, *CHARACTER_OUTPUTS, *writer.SUFFIXES)


@dataclass(frozen=True)
class Shot:
    """The output's suffix decides what is made. `audio` drives a direction, and is heard in a video."""

    output: Path
    source: Path | Direction
    timeline: Path | None = None
    audio: Path | None = None
    rig: RigChoice = field(default_factory=RigChoice)
    model: Path | None = None
    picture: RenderSettings = field(default_factory=RenderSettings)
    neutral: str | float | None = None

    def __post_init__(self) -> None:
        if self.output.suffix.lower() not in OUTPUTS:
            raise KinemeError(f"{self.output}: an output ends in one of {', '.join(OUTPUTS)}")

    @property
    def written(self) -> Path:
        """The output or, for frames, their folder."""
        return writer.written_path(self.output) if self.output.suffix.lower() in writer.SUFFIXES else self.output

    @property
    def inputs(self) -> tuple[Path | None, ...]:
        motion = self.source if isinstance(self.source, Path) else None
        return motion, self.timeline, self.audio, Path(self.rig.path) if self.rig.path else None, self.model


def make_shot(shot: Shot) -> None:
    suffix = shot.output.suffix.lower()
    if isinstance(shot.source, Path):
        read = read_motion if suffix in MOTION_OUTPUTS else read_for_character
        take = Take(read(shot.source, ReadOptions(neutral=shot.neutral)))
    else:
        cues, gestures = read_timeline(shot.timeline) if shot.timeline else ((), ())
        direction = replace(shot.source, timeline=cues, gestures=gestures, audio=shot.audio)
        performance = generate(direction, load_model(shot.model))
        take = Take(performance.motion, [replace(s, label=f"acting {s.label}") for s in performance.emotions])
    if suffix in MOTION_OUTPUTS:
        write_motion(take.motion.starting_at(0), shot.output)
    elif suffix in CHARACTER_OUTPUTS:
        apply(take.motion, shot.output, rig=shot.rig, fps=shot.picture.fps)
    else:
        audio = shot.audio if suffix in (".mp4", ".mov") else None
        render(take, shot.output, shot.picture, rig=shot.rig, audio=audio, model=shot.model)
