"""What another program needs to know to play a video in step with the motion that was tracked from it."""

from contextlib import closing
from typing import NamedTuple

import numpy as np

from ..core.files import PathLike
from .containers import open_media
from .sound import read_sound
from .timing import NOT_A_VIDEO, frame_rate, picture_stream, picture_times

SOUND_HZ = 8000


class Timing(NamedTuple):
    """The pictures' rate, and the seconds from the file's start to its first picture and to its sound, if any."""

    rate_hz: float
    first_s: float
    sound_s: float | None


def timing_of(path: PathLike) -> Timing:
    with open_media(path, NOT_A_VIDEO) as container:
        rate_hz = frame_rate(picture_stream(container, path))
        has_sound = any(stream.codec_context for stream in container.streams.audio)
    return Timing(rate_hz, picture_times(path)[0], _silent_s(path) if has_sound else None)


def _silent_s(path: PathLike) -> float:
    missing = 0
    with closing(read_sound(path, SOUND_HZ, "mono")) as blocks:
        for block in blocks:
            if not np.isnan(block).all():
                break
            missing += block.shape[1]
    return missing / SOUND_HZ
