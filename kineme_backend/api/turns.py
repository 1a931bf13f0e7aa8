"""From a take to the turns that a rig makes on each frame, with the eyes and the chest that the take may lack."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from math import ceil
from zlib import crc32

import numpy as np

from ..core.arrays import Array
from ..motion import HeadMotion
from ..retarget.gaze import carriage, eyes_for, gaze_of
from ..retarget.solving import turns_at
from .accompanying import following_rounds, with_chest, with_eyes

SLOWEST_HZ = 20


def completed(motion: HeadMotion, eyes: bool, chest: bool) -> HeadMotion:
    """With the eyes and the chest, if they are wanted and it has none. A new chest leaves its gaze where it was."""
    # Two recordings side by side must not blink together.
    seed, loop = crc32((motion.angles[motion.present.argmax()].round(2) + 0.0).tobytes()), _loops(motion)
    if chest and motion.chest is None:
        motion = with_chest(motion, seed, loop=loop)
        if motion.eyes is not None:
            gaze = gaze_of(carriage(motion.angles, None), motion.eyes)
            motion = replace(motion, eyes=eyes_for(carriage(motion.angles, motion.chest), gaze))
    return with_eyes(motion, seed, loop=loop) if eyes else motion


def with_room_for_blinks(motion: HeadMotion) -> HeadMotion:
    """With further samples if it has so few that a blink could fall between two."""
    if motion.blink is not None or not 1 <= motion.rate_hz < SLOWEST_HZ:
        return motion
    parts = ceil(SLOWEST_HZ / motion.rate_hz)
    return motion.at(np.interp(np.arange((len(motion) - 1) * parts + 1) / parts, np.arange(len(motion)), motion.times))


def _loops(motion: HeadMotion) -> bool:
    """Whether it moves, and passes from its last sample to its first as smoothly as between those around them."""
    jolts = np.abs(np.diff(np.r_[motion.angles[-6:], motion.angles[:6]], 2, axis=0))
    return len(motion) > 12 and bool(jolts.any() and (jolts[4:6] <= 2 * np.delete(jolts, [4, 5], 0).max()).all())


@dataclass(frozen=True, eq=False)
class Played:
    """A cleaned take, whether its eyes are shown, how much of its chest is, and whether its notes run over its ends.

    Equal contents compare as equal.
    """

    motion: HeadMotion
    eyes: bool
    chest_amount: float
    loop: bool = False

    @cached_property
    def _contents(self) -> tuple[object, ...]:
        channels = (getattr(self.motion, name) for name in ("times", "angles", "eyes", "blink", "chest"))
        return self.eyes, self.chest_amount, self.loop, *map(_bytes, channels)

    def __hash__(self) -> int:
        return hash(self._contents)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Played) and self._contents == other._contents


def _bytes(values: Array | None) -> bytes | None:
    return None if values is None else values.astype(float, copy=False).tobytes()


def turns_of(played: Played, seconds: Array, weights: Array, look: Array | None, revised: Array | None = None) -> Array:
    """`turns_at` for seconds from the take's first sample, after the notes' rounds of `revised` angles if given."""
    return _turns(played, *map(_bytes, (seconds, weights, look, revised)))


@lru_cache(maxsize=3)
def _turns(played: Played, seconds: bytes, weights: bytes, look: bytes | None, revised: bytes | None) -> Array:
    """Kept, since an edit of a note needs those without notes and those of the edit before it."""
    motion, chest_amount = _shown(played)
    if revised:
        noted = [
            replace(played.motion, angles=own) for own in np.frombuffer(revised).reshape(-1, len(played.motion), 3)
        ]
        rounds = (own.angles if len(own) == len(motion) else own.at(motion.times).angles for own in noted)
        motion = following_rounds(motion, rounds, loop=played.loop)
    times = motion.times[0] + np.frombuffer(seconds)
    toward = np.frombuffer(look).reshape(len(times), -1) if look else None
    return turns_at(motion, times, np.frombuffer(weights), toward, chest_amount, played.motion.eyes is not None)


@lru_cache(maxsize=2)
def _shown(played: Played) -> tuple[HeadMotion, float]:
    """The take with all that is shown and no more, and the factor that its chest still needs."""
    motion = replace(played.motion, expression=None)
    motion = with_room_for_blinks(motion) if played.eyes else replace(motion, eyes=None, blink=None)
    if motion.eyes is not None:
        return completed(motion, True, played.chest_amount > 0), played.chest_amount
    # Eyes that follow from the head follow from the chest as it is shown.
    chest = completed(motion, False, True).chest if played.chest_amount else None
    return completed(
        replace(motion, chest=None if chest is None else chest * played.chest_amount), played.eyes, False
    ), 1
