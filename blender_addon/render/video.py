"""From a shot to its video, in a process of its own: this replaces the open file."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from kineme_backend.api.conversation import Player
from kineme_backend.api.rendering import Shot
from kineme_backend.api.turns import completed, with_room_for_blinks
from kineme_backend.core.arrays import Array
from kineme_backend.core.files import PathLike
from kineme_backend.media.writer import write_video
from kineme_backend.motion import CHANNELS, HeadMotion
from kineme_backend.progress import steps
from kineme_backend.retarget.settings import LayerSettings, RigChoice
from kineme_backend.retarget.timing import values_at

from ..scene.clock import to_frames, to_seconds
from ..scene.conversation import key_players, open_cast
from ..scene.layer import apply_motion
from ..scene.moved import is_shipped
from .captions import caption
from .engines import start_engine
from .stage import prepare_scene, set_stage

KEYED_FRAMES = 600
"""Keyed at a time, so that memory does not grow with the take."""
AROUND_S = 2.0
"""Keyed on either side of them, since a layer eases in and out."""
KEYED_CHANNELS = ("angles", "eyes", "blink", "chest", "expression")
WAITING_BYTES = 100_000_000
"""Takes side by side share one character, so the frames that they have begun wait for the last take's turn."""

Draw = Callable[[], Array]


def render_shot(shot: Shot, output: PathLike, rig: RigChoice, audio: PathLike | None) -> None:
    scene, armature = set_stage(rig, shot.settings, shot.fps)
    settings = shot.settings.layer
    shot = replace(shot, takes=[replace(take, motion=_whole(take.motion, armature, settings)) for take in shot.takes])
    _write(partial(_frames, shot, scene, armature), shot, scene, output, rig.file, audio)


def render_conversation(
    players: Sequence[Player], shot: Shot, output: PathLike, rig: PathLike | None, audio: PathLike | None
) -> None:
    """The shot's one take only holds the labels."""
    scene, armatures = open_cast(players, rig, shot.settings.size, shot.fps)
    prepare_scene(scene, armatures, shot.settings, shot.fps, rig)
    key_players(players, armatures, scene, scene.frame_start)

    def frames(draw: Draw) -> Iterator[Array]:
        for time in _stepped(scene, np.arange(shot.frames) / shot.fps):
            caption(picture := draw(), shot.takes[0], time)
            yield picture

    _write(frames, shot, scene, output, rig, audio)


def _write(
    frames: Callable[[Draw], Iterator[Array]],
    shot: Shot,
    scene: Any,
    output: PathLike,
    rig: PathLike | None,
    audio: PathLike | None,
) -> None:
    own_look = rig is not None and Path(rig).suffix.lower() == ".blend"
    with TemporaryDirectory(prefix="kineme-") as scratch:
        draw = start_engine(scene, shot.settings, own_look, Path(scratch))
        pictures = steps(frames(draw), "Rendering frames", shot.frames)
        write_video(pictures, output, shot.fps, sound=audio, sound_start_s=shot.sound_start_s)


def _whole(motion: HeadMotion, armature: Any, settings: LayerSettings) -> HeadMotion:
    """With the chest and the eyes that the layer will key. Made for each piece, they would jump at its ends."""
    motion = replace(motion, chest=None) if settings.body is False and motion.eyes is None else motion
    motion = with_room_for_blinks(motion)
    return completed(motion, settings.keys_eyes(motion, is_shipped(armature)), settings.keys_chest(motion))


def _stepped(scene: Any, times: Array) -> Iterator[float]:
    """Put the scene at each of these seconds from its start in turn, and yield the time."""
    for time, frame in zip(times.tolist(), to_frames(times, scene, scene.frame_start).round(4).tolist(), strict=True):
        scene.frame_set(math.floor(frame), subframe=frame % 1)
        yield time


def _poses(motion: HeadMotion, times: Array, scene: Any, armature: Any, settings: LayerSettings) -> Iterator[float]:
    """Key the piece of the motion around these seconds from its start, and step through them."""
    around = np.clip([times[0] - AROUND_S, times[-1] + AROUND_S], 0, max(motion.duration_s, times[-1]))
    first, last = to_frames(around, scene, scene.frame_start).round(4)
    keyed = np.arange(math.floor(first), math.ceil(last) + 1)
    key_times = to_seconds(keyed, scene, scene.frame_start)
    channels: dict[str, Any] = {
        name: values_at(motion, values, motion.times[0] + key_times).reshape(-1, *CHANNELS[name])
        for name in KEYED_CHANNELS
        if (values := getattr(motion, name)) is not None
    }
    apply_motion(armature, HeadMotion(key_times, **channels), scene, replace(settings, start_frame=int(keyed[0])))
    return _stepped(scene, times)


def _frames(shot: Shot, scene: Any, armature: Any, draw: Draw) -> Iterator[Array]:
    (width, height), last = shot.settings.size, len(shot.takes) - 1
    shape = (height * math.ceil(len(shot.takes) / shot.columns), width * shot.columns, 3)
    block = min(KEYED_FRAMES, WAITING_BYTES // math.prod(shape) + 1) if last else KEYED_FRAMES
    for first in range(0, shot.frames, block):
        times = np.arange(first, min(first + block, shot.frames)) / shot.fps
        begun: dict[float, Array] = {}
        for number, take in enumerate(shot.takes):
            top, left = number // shot.columns * height, number % shot.columns * width
            for time in _poses(take.motion, times, scene, armature, shot.settings.layer):
                picture = draw()
                caption(picture, take, time)
                if not number:
                    begun[time] = np.zeros(shape, np.uint8)
                begun[time][top : top + height, left : left + width] = picture
                if number == last:
                    yield begun.pop(time)
