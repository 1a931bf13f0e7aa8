"""Sounds that are laid on one timeline, as one sound."""

import wave
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Protocol

import numpy as np

from ..core.arrays import Array
from ..core.files import PathLike
from .sound import read_sound
from .writer import SOUND_HZ


class Placed(Protocol):
    """A sound file that is heard from `start_s`, without its first `skip_s` seconds, for `length_s` or to its end."""

    @property
    def path(self) -> PathLike: ...
    @property
    def start_s(self) -> float: ...
    @property
    def skip_s(self) -> float: ...
    @property
    def length_s(self) -> float | None: ...


@contextmanager
def mixed(sounds: Sequence[Placed], seconds: float) -> Iterator[Path | None]:
    """A temporary WAV file of the first `seconds` of their sum, or None if there are no sounds."""
    if not sounds:
        yield None
        return
    with TemporaryDirectory(prefix="kineme-") as scratch:
        # On the disk, so that a long scene needs no more memory than a short one.
        total = np.memmap(Path(scratch, "sum"), np.float32, "w+", shape=(max(round(seconds * SOUND_HZ), 1), 2))
        for sound in sounds:
            _add(total, sound)
        gain = 32_767 / max(float(total.max()), -float(total.min()), 1)
        with wave.open(str(path := Path(scratch, "mix.wav")), "wb") as file:
            file.setparams((2, 2, SOUND_HZ, 0, "NONE", ""))
            for first in range(0, len(total), SOUND_HZ):
                file.writeframes((gain * total[first : first + SOUND_HZ]).round().astype(np.int16).tobytes())
        del total
        yield path


def _add(total: Array, sound: Placed) -> None:
    place = round((sound.start_s - sound.skip_s) * SOUND_HZ)
    first = max(round(sound.start_s * SOUND_HZ), 0)
    end = len(total) if sound.length_s is None else min(round((sound.start_s + sound.length_s) * SOUND_HZ), len(total))
    with closing(read_sound(sound.path, SOUND_HZ, "stereo")) as blocks:
        for block in blocks:
            low, high = max(place, first), min(place + block.shape[1], end)
            if low < high:
                total[low:high] += np.nan_to_num(block.T[low - place : high - place])
            if (place := place + block.shape[1]) >= end:
                break
