"""From a take to the turns that a rig makes on each frame, with the eyes and the chest that the take may lack."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from zlib import crc32

import numpy as np

from ..core import rotations as quat
from ..core.arrays import Array
from ..motion import HeadMotion
from ..retarget.gaze import eyes_for
from ..retarget.solving import turns_at
from .accompanying import following, with_chest, with_eyes


def completed(motion: HeadMotion, eyes: bool, chest: bool) -> HeadMotion:
    """With the eyes and the chest, if they are wanted and it has none. A new chest leaves its gaze where it was."""
    # Two recordings side by side must not blink together.
    seed = crc32((motion.angles[motion.present.argmax()].round(2) + 0.0).tobytes())
    if chest and motion.chest is None:
        motion = with_chest(motion, seed)
        if motion.eyes is not None and motion.chest is not None:
            head, own = quat.from_angles(motion.angles), quat.from_angles(np.pad(motion.eyes, ((0, 0), (0, 1))))
            held = eyes_for(quat.product(quat.from_angles(motion.chest), head), quat.product(head, own))
            motion = replace(motion, eyes=held[:, :2])
    return with_eyes(motion, seed) if eyes else motion


@dataclass(frozen=True, eq=False)
class Played:
    """A cleaned take, whether its eyes are shown, and how much of its chest is. Equal contents compare as equal."""

    motion: HeadMotion
    eyes: bool
    chest_amount: float

    @cached_property
    def _contents(self) -> tuple[object, ...]:
        channels = (getattr(self.motion, name) for name in ("times", "angles", "eyes", "blink", "chest"))
        return self.eyes, self.chest_amount, *map(_bytes, channels)

    def __hash__(self) -> int:
        return hash(self._contents)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Played) and self._contents == other._contents


def _bytes(values: Array | None) -> bytes | None:
    return None if values is None else values.astype(float, copy=False).tobytes()


def turns_of(played: Played, seconds: Array, weights: Array, look: Array | None, revised: Array | None = None) -> Array:
    """`turns_at` for seconds from the take's first sample, with the head's angles `revised` by notes if given."""
    return _turns(played, *map(_bytes, (seconds, weights, look, revised)))


@lru_cache(maxsize=3)
def _turns(played: Played, seconds: bytes, weights: bytes, look: bytes | None, revised: bytes | None) -> Array:
    """Kept, since an edit of a note needs those without notes and those of the edit before it."""
    motion, chest_amount = _shown(played)
    if revised:
        motion = following(motion, np.frombuffer(revised).reshape(-1, 3))
    times = motion.times[0] + np.frombuffer(seconds)
    toward = np.frombuffer(look).reshape(len(times), -1) if look else None
    return turns_at(motion, times, np.frombuffer(weights), toward, chest_amount, played.motion.eyes is not None)


@lru_cache(maxsize=2)
def _shown(played: Played) -> tuple[HeadMotion, float]:
    """The take with all that is shown and no more, and the factor that its chest still needs."""
    motion = replace(played.motion, expression=None)
    motion = motion if played.eyes else replace(motion, eyes=None, blink=None)
    if motion.eyes is not None:
        return completed(motion, True, played.chest_amount > 0), played.chest_amount
    # Eyes that follow from the head follow from the chest as it is shown.
    chest = completed(motion, False, True).chest if played.chest_amount else None
    return completed(
        replace(motion, chest=None if chest is None else chest * played.chest_amount), played.eyes, False
    ), 1
