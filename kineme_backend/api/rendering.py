"""Head motion as video on a character, with its labels burnt in. Blender does the drawing, in a child process."""

import math
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..cleaning import clean
from ..core.errors import KinemeError
from ..core.files import PathLike
from ..formats.options import ReadOptions
from ..media.timing import picture_times
from ..media.writer import check_sound, written_path
from ..model import Model, load_model
from ..motion import HeadMotion
from ..outputs.writing import forcing, refuse_overwrite
from ..parallel.blender_child import call_blender
from ..retarget.settings import RigChoice
from ..retarget.timing import smoothstep, usual_rate
from ..spans import Span
from ..synthesis.direction import Sound
from .acting import with_expression
from .analysis import analyze
from .band import band_labels
from .render_settings import GALLERY_SIZE, MAX_SIDE, RenderSettings

MAX_FRAMES = 1_000_000
SAME_TIME_S = 0.002
GALLERY_HOLD_S, GALLERY_RETURN_S = 0.4, 0.7


@dataclass(frozen=True)
class Take:
    """A motion, and what is written on its picture. Spans are on the motion's clock.

    title: stands at the top. Spans make it change over time.
    labels: spans under each heading, along the bottom. By default they are the model's analysis.
    plot: a part of the motion, whose pitch, yaw and roll are drawn along the bottom instead.
    """

    motion: HeadMotion
    title: str | Sequence[Span] = ""
    labels: Mapping[str, Sequence[Span]] | None = None
    plot: HeadMotion | None = None


@dataclass(frozen=True)
class Shot:
    """A render with everything decided, as Blender receives it."""

    takes: Sequence[Take]
    settings: RenderSettings
    fps: float
    frames: int
    columns: int
    sound_start_s: float = 0.0


Source = Take | HeadMotion | PathLike


def render(
    takes: Source | Sequence[Source],
    output: PathLike,
    settings: RenderSettings | None = None,
    *,
    rig: RigChoice | PathLike | None = None,
    audio: PathLike | None = None,
    model: Model | PathLike | None = None,
    reading: ReadOptions | None = None,
    force: bool = False,
) -> None:
    """Write one take, or several side by side, as .mp4, .mov, .gif or, for NAME.png, frames in the folder NAME.

    Every take and the audio start with the first frame. `rig` is a .blend, .glb, .gltf or .fbx file that stands in
    for the shipped character, or the name of one. A shipped character's jaw follows the audio, unless the take has an
    expression of its own. `force` keeps no backup of another file at `output`.
    """
    settings = settings or RenderSettings()
    sources = [takes] if isinstance(takes, Take | HeadMotion | str | os.PathLike) else list(takes)
    rig = rig if isinstance(rig, RigChoice) else RigChoice(rig)
    columns = _columns(len(sources), settings)
    inputs = [path for path in (*sources, rig.file, audio, model) if isinstance(path, str | os.PathLike)]
    refuse_overwrite(written_path(output), inputs)
    if audio is not None:
        check_sound(audio, output)
    read = [_take(source, reading, named=len(sources) > 1) for source in sources]
    fps = settings.fps or usual_rate(read[0].motion.rate_hz, highest=30)
    longest = max((take.motion for take in read), key=lambda motion: motion.duration_s)
    frames, start_s = count_frames(longest, fps), _sound_start_s(read[0].motion, audio)
    if audio is not None and settings.expression and may_be_shipped(rig):
        read = [_speaking(take, Sound(audio, skip_s=start_s)) for take in read]
    labelled = [_labelled(take, model) if settings.labels else replace(take, labels={}) for take in read]
    shot = Shot(labelled, settings, fps, frames, columns, start_s)
    with forcing(force):
        call_blender("render.video:render_shot", shot, output, rig, audio)


def count_frames(motion: HeadMotion, fps: float) -> int:
    # The slack keeps the last frame of a file whose times are rounded to milliseconds.
    if (frames := int(motion.duration_s * fps + 0.05) + 1) > MAX_FRAMES:
        raise KinemeError(
            f"{motion.source.name}: lasts {motion.duration_s:.0f} s, which is over {MAX_FRAMES:,} frames; "
            "check that its times are seconds, or render a part"
        )
    return frames


def may_be_shipped(rig: RigChoice) -> bool:
    """A .blend can hold a shipped character too."""
    return rig.file is None or rig.file.suffix.lower() == ".blend"


def _sound_start_s(motion: HeadMotion, audio: PathLike | None) -> float:
    """0, unless the take begins with the first picture of the video that gives the sound, as its own track does."""
    start_s = float(motion.times[0])
    with suppress(KinemeError):
        if audio and start_s > 0 and abs(picture_times(audio)[0] - start_s) < SAME_TIME_S:
            return start_s
    return 0.0


def _speaking(take: Take, sound: Sound) -> Take:
    return take if take.motion.expression is not None else replace(take, motion=with_expression(take.motion, [sound]))


def render_gallery(
    output: PathLike,
    settings: RenderSettings | None = None,
    *,
    rig: RigChoice | PathLike | None = None,
    model: Model | PathLike | None = None,
    force: bool = False,
) -> None:
    """Write all of a model's kinemes side by side, each with its number, name and curves, as a video that loops."""
    codebook, settings = load_model(model).codebook, settings or RenderSettings(GALLERY_SIZE)
    rate_hz, takes = codebook.settings.rate_hz, []
    hold, back = round(GALLERY_HOLD_S * rate_hz), smoothstep(np.arange(0, 1, 1 / (GALLERY_RETURN_S * rate_hz)))
    for number, (name, wave) in enumerate(zip(codebook.names, codebook.waveforms, strict=True)):
        angles = [np.pad(wave, ((hold, hold), (0, 0)), "edge"), wave[-1] + back[:, None] * (wave[0] - wave[-1])]
        motion = HeadMotion.at_rate(np.vstack(angles), rate_hz)
        takes.append(
            Take(motion, f"{number}  {name}", {}, motion[hold : hold + len(wave)] if settings.labels else None)
        )
    render(takes, output, settings, rig=rig, model=model, force=force)


def _columns(count: int, settings: RenderSettings) -> int:
    if not count:
        raise KinemeError("there is nothing to render: give at least one take")
    columns = min(count, settings.per_row or (count if count <= 4 else math.ceil(count**0.5)))
    width, height = settings.size[0] * columns, settings.size[1] * math.ceil(count / columns)
    if max(width, height) > MAX_SIDE:
        raise KinemeError(f"{count} takes need {width}x{height} pixels, over {MAX_SIDE} a side; choose a smaller size")
    return columns


def _take(source: Source, reading: ReadOptions | None, named: bool) -> Take:
    if isinstance(source, HeadMotion):
        source = Take(source)
    elif not isinstance(source, Take):
        from ..formats.motions import read_for_character

        source = Take(read_for_character(source, reading), Path(source).stem if named else "")
    source.motion.require_angles()
    return replace(source, motion=clean(source.motion))


def _labelled(take: Take, model: Model | PathLike | None) -> Take:
    if take.labels is not None:
        return take
    return replace(take, labels=band_labels(analyze(take.motion, load_model(model), allow_short=True)))
