"""HeadMotion, the one type that every reader returns and every stage takes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from math import isfinite
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .core import rotations as quat
from .core.arrays import Array
from .core.errors import KinemeError

AXES = ("pitch", "yaw", "roll")
CAMERA_FORMATS = ("video", "OpenFace", "py-feat", "Live Link Face")
EXPRESSION_SHAPES = (
    "jawOpen", "mouthSmile", "mouthFrown", "mouthPress", "mouthStretch", "cheekSquint", "noseSneer", "browInnerUp",
    "browOuterUp", "browDown", "eyeWide", "eyeSquint",
)  # fmt: skip
"""ARKit's names. Where it has a left and a right shape, one weight is for both."""
CHANNELS = {
    "angles": (3,),
    "position": (2,),
    "confidence": (),
    "eyes": (2,),
    "blink": (),
    "chest": (3,),
    "expression": (len(EXPRESSION_SHAPES),),
}
"""The shape of one sample of each."""
COLUMNS = {"eyes": ("eye_pitch", "eye_yaw"), "blink": ("blink",), "chest": ("chest_pitch", "chest_yaw", "chest_roll")}
"""What accompanies the head in a motion CSV."""


@dataclass(frozen=True)
class Source:
    """Where a motion came from. `details` holds what `kineme info` shows, such as the joints that were used."""

    name: str = "the motion"
    format: str = ""
    details: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class HeadMotion:
    """A head's pose over time. NaN marks a missing sample.

    times: (n,) seconds.
    angles: (n, 3) degrees. +pitch lifts the chin, +yaw turns to the subject's own left, and +roll tips the crown
        toward their own right shoulder. All NaN in a 2D track.
    position: (n, 2) pixels in the picture, y down, if known.
    confidence: (n,) from 0 to 1, if known.
    eyes: (n, 2) degrees of pitch and yaw against the head, if known.
    blink: (n,) from 0, which is open, to 1, if known.
    chest: (n, 3) degrees against the hips, if known. `angles` are against the chest.
    expression: (n, 12) weights of face shapes, which only the shipped characters show and no motion file holds.
    """

    times: Array
    angles: Array
    position: Array | None = None
    confidence: Array | None = None
    source: Source = Source()
    eyes: Array | None = None
    blink: Array | None = None
    chest: Array | None = None
    expression: Array | None = None

    def __post_init__(self) -> None:
        count = np.size(self.times)
        for name, shape in ({"times": ()} | CHANNELS).items():
            if getattr(self, name) is not None:
                values = np.asarray(getattr(self, name), float)
                if values.shape != (count, *shape):
                    raise KinemeError(f"{self.source.name}: {name} has shape {values.shape}, not {(count, *shape)}")
                object.__setattr__(self, name, values)
        if not count or not np.isfinite(self.times).all():
            raise KinemeError(f"{self.source.name}: needs at least one sample, and a time for each")

    @classmethod
    def at_rate(cls, angles: ArrayLike, rate_hz: float, start_s: float = 0.0) -> "HeadMotion":
        """Evenly spaced (n, 3) degrees."""
        angles = np.asarray(angles, float)
        return cls(start_s + np.arange(len(angles)) / rate_hz, angles)

    def __len__(self) -> int:
        return len(self.times)

    @property
    def duration_s(self) -> float:
        """From the first sample to the last."""
        return float(self.times[-1] - self.times[0])

    @property
    def end_s(self) -> float:
        """Where the last sample's frame ends."""
        return float(self.times.max() + 1 / (self.rate_hz or np.inf))

    @property
    def rate_hz(self) -> float:
        """The usual rate, whatever rows were dropped and however the times were rounded; 0 for one sample."""
        steps = np.diff(self.times)
        steps = steps[steps > 0]
        if not len(steps):
            return 0.0
        return float(1 / steps[steps < 1.6 * np.median(steps)].mean())

    @property
    def has_angles(self) -> bool:
        """False for a 2D track."""
        return isfinite(self.angles[0].sum()) or bool(np.isfinite(self.angles).all(axis=1).any())

    @property
    def from_camera(self) -> bool:
        """Whether it is known to be tracked in a picture. Its zero is then only where the camera stood."""
        return self.position is not None or self.source.format.startswith(CAMERA_FORMATS)

    @property
    def present(self) -> Array:
        """(n,) whether each sample has a pose or, in a 2D track, a position."""
        values = self.angles if self.position is None or self.has_angles else self.position
        return np.asarray(np.isfinite(values).all(axis=1))

    def require_angles(self) -> None:
        """Raises `KinemeError` for a 2D track."""
        if not self.has_angles:
            held = "no head pose" if self.position is None else "a 2D track, which only `kineme detect` can use"
            raise KinemeError(f"{self.source.name}: holds {held}; this needs pitch, yaw and roll")

    @property
    def channels(self) -> dict[str, Any]:
        """The arrays that it has, by name, but for `times`."""
        return {name: getattr(self, name) for name in CHANNELS if getattr(self, name) is not None}

    def __getitem__(self, index: slice | Array) -> "HeadMotion":
        """Some of the samples."""
        return replace(self, times=self.times[index], **{name: v[index] for name, v in self.channels.items()})

    def between(self, start_s: float, end_s: float) -> "HeadMotion":
        """The samples from `start_s` to `end_s`, both included, on the same clock."""
        first, last = np.searchsorted(self.times, [start_s - 1e-9, end_s + 1e-9])
        return self[first:last]

    def at(self, times: ArrayLike) -> "HeadMotion":
        """Interpolated linearly at other times. The ends are held, and what borders a missing sample is missing."""
        times = np.asarray(times, float)

        def interpolate(values: Array) -> Any:
            columns = [np.interp(times, self.times, column) for column in values.reshape(len(self), -1).T]
            return np.ascontiguousarray(np.transpose(columns)).reshape(len(times), *values.shape[1:])

        return replace(self, times=times, **{name: interpolate(v) for name, v in self.channels.items()})

    def resample(self, rate_hz: float) -> "HeadMotion":
        """Evenly spaced from the first sample."""
        # The slack keeps the last frame of a file whose times are rounded to milliseconds.
        times = self.times[0] + np.arange(int(self.duration_s * rate_hz + 0.05) + 1) / rate_hz
        return self if len(times) == len(self) and np.abs(times - self.times).max() < 1e-9 else self.at(times)

    def starting_at(self, start_s: float) -> "HeadMotion":
        """The same samples, with the first at `start_s`."""
        return replace(self, times=self.times - self.times[0] + start_s)

    def median_pose(self) -> Array:
        """(3,) degrees: the usual choice of a neutral pose."""
        self.require_angles()
        return np.asarray(np.median(self.angles[self.present], axis=0))

    def with_neutral(self, pose: ArrayLike) -> "HeadMotion":
        """Measured from `pose` (3,), as if the sensor had been lined up with it. The eyes and the chest are kept."""
        self.require_angles()
        angles, present = np.full_like(self.angles, np.nan), self.present
        zero = quat.from_angles(np.asarray(pose, float))
        angles[present] = quat.to_angles(quat.product(quat.inverse(zero), quat.from_angles(self.angles[present])))
        return replace(self, angles=angles)

    def flipped(self, axes: Iterable[str]) -> "HeadMotion":
        """With the named axes reversed, in the eyes and the chest too. Yaw and roll together give the mirror image."""
        names = set(axes)
        if unknown := names - set(AXES):
            raise KinemeError(f"cannot flip {', '.join(sorted(unknown))}: the axes are {', '.join(AXES)}")
        signs = np.array([-1 if axis in names else 1 for axis in AXES])
        turned = {name: values for name, values in self.channels.items() if name in ("angles", "eyes", "chest")}
        return replace(self, **{name: values * signs[: values.shape[1]] for name, values in turned.items()})
