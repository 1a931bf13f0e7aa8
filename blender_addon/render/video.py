"""From a shot to its video, in a process of its own: this replaces the open file."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from kineme_backend.api.rendering import Shot
from kineme_backend.core.arrays import Array
from kineme_backend.core.errors import KinemeError
from kineme_backend.core.files import PathLike
from kineme_backend.media.timing import picture_times
from kineme_backend.media.writer import write_video
from kineme_backend.motion import HeadMotion
from kineme_backend.progress import steps
from kineme_backend.retarget.gaze import POSTURE_S
from kineme_backend.retarget.settings import LayerSettings, RigChoice
from kineme_backend.retarget.timing import angles_at

from ..scene.clock import to_frames, to_seconds
from ..scene.layer import apply_motion
from .captions import caption
from .engines import start_engine
from .stage import set_stage

KEYED_FRAMES = 600
"""Keyed at a time, so that memory does not grow with the take."""
SAME_TIME_S = 0.002
WAITING_BYTES = 100_000_000
"""Takes side by side share one character, so the frames that they have begun wait for the last take's turn."""


def render_shot(shot: Shot, output: PathLike, rig: RigChoice, audio: PathLike | None) -> None:
    scene, armature = set_stage(rig, shot.settings, shot.fps)
    own_look = rig.path is not None and Path(rig.path).suffix.lower() == ".blend"
    with TemporaryDirectory(prefix="kineme-") as scratch:
        draw = start_engine(scene, shot.settings, own_look, Path(scratch))
        frames = steps(_frames(shot, scene, armature, draw), "Rendering frames", shot.frames)
        write_video(frames, output, shot.fps, sound=audio, sound_start_s=_sound_start_s(shot, audio))


def _sound_start_s(shot: Shot, audio: PathLike | None) -> float:
    """0, unless the take begins with the first picture of the video that gives the sound, as its own track does."""
    start_s = float(shot.takes[0].motion.times[0])
    with suppress(KinemeError):
        if audio and start_s > 0 and abs(picture_times(audio)[0] - start_s) < SAME_TIME_S:
            return start_s
    return 0.0


def _poses(motion: HeadMotion, times: Array, scene: Any, armature: Any, eyes: bool | None) -> Iterator[float]:
    """Put the scene at each of these seconds from the motion's start in turn, and yield the time."""
    frames = to_frames(times, scene, scene.frame_start).round(4)
    # The gaze depends on the posture around each frame.
    around = np.clip([times[0] - POSTURE_S, times[-1] + POSTURE_S], 0, max(motion.duration_s, times[-1]))
    first, last = to_frames(around, scene, scene.frame_start).round(4)
    keyed = np.arange(math.floor(first), math.ceil(last) + 1)
    key_times = to_seconds(keyed, scene, scene.frame_start)
    piece = HeadMotion(key_times, angles_at(motion, motion.times[0] + key_times))
    apply_motion(armature, piece, scene, LayerSettings(start_frame=int(keyed[0]), eyes=eyes))
    for time, frame in zip(times.tolist(), frames.tolist(), strict=True):
        scene.frame_set(math.floor(frame), subframe=frame % 1)
        yield time


def _frames(shot: Shot, scene: Any, armature: Any, draw: Callable[[], Array]) -> Iterator[Array]:
    (width, height), last = shot.settings.size, len(shot.takes) - 1
    shape = (height * math.ceil(len(shot.takes) / shot.columns), width * shot.columns, 3)
    block = min(KEYED_FRAMES, WAITING_BYTES // math.prod(shape) + 1) if last else KEYED_FRAMES
    for first in range(0, shot.frames, block):
        times = np.arange(first, min(first + block, shot.frames)) / shot.fps
        begun: dict[float, Array] = {}
        for number, take in enumerate(shot.takes):
            top, left = number // shot.columns * height, number % shot.columns * width
            for time in _poses(take.motion, times, scene, armature, shot.settings.eyes):
                picture = draw()
                caption(picture, take, time)
                if not number:
                    begun[time] = np.zeros(shape, np.uint8)
                begun[time][top : top + height, left : left + width] = picture
                if number == last:
                    yield begun.pop(time)
