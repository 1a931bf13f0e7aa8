"""Layers that Kineme 0.1 made."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from kineme_backend.core import rotations as quat
from kineme_backend.core.arrays import Array
from kineme_backend.core.errors import KinemeError
from kineme_backend.core.signals import smooth
from kineme_backend.retarget.gaze import within
from kineme_backend.retarget.looking import SIGHT
from kineme_backend.retarget.solving import EYES, HEAD
from kineme_backend.retarget.timing import angles_at, eased_frames, smoothstep

from . import curves
from .clock import frame_rate
from .keying import Keyer
from .own_keys import Part
from .record import FORMAT, write, write_keyed
from .strip import Layer, keep_edited

OLD_VERSION = "0.1.0"
POSTURE_S, DOWNCAST_DEG, EYE_REACH_DEG = 2.0, (8, 14), np.array([[20, 30, 30], [30, 40, 40]])


def upgrade_layer(layer: Layer, scene: Any) -> None:
    """Bring the record to today's format, without changing a key.

    Format 1 knew its keys only by a checksum. Solving the motion again tells which of them are the animator's. If that
    cannot be done, the checksum stays, and the next change of the layer keys all of it.
    """
    record = layer.record
    if record["format"] == 1:
        frames, seconds = record["last_frame"] - record["first_frame"], layer.original.duration_s
        rate_hz = frame_rate(scene) if round(seconds * frame_rate(scene)) == frames or not frames else frames / seconds
        target = scene.objects.get(layer.settings.look_at or "")
        write(record, format=FORMAT, version=OLD_VERSION, rate=rate_hz, keyed=layer.keyed, target=target)
        # The animator may have added or deleted keys at the ends.
        write(record, keyed=[int(frame - layer.shift) for frame in layer.keyer(scene).frames[[0, -1]]])
    if "checksum" not in record:
        return
    layer.strip.id_data.animation_data.use_tweak_mode = False
    try:
        keyer = layer.keyer(scene)
        keyer.check_targets()
        solver = keyer.solver(layer.strip)
        look = solver.look(keyer.seconds)
        parts = keyer.simplified(solver, keyer.parts(solver, _turns(keyer, look)), keyer.allowed((), {}))
    except KinemeError:
        return
    if _has_keys_of(layer, parts) or (layer.is_edited and _has_curves_of(layer, parts)):
        write_keyed(record, parts, {})
        write(record, look=look, checksum=None)


def _turns(keyer: Keyer, look: Array | None) -> Array:
    """The eyes turned against the head on all three axes. Without a target they sank with a head that stayed low."""
    turns, motion = keyer.turns(look), keyer.moved.motion
    weights = eased_frames(keyer.first, keyer.last, keyer.shown, keyer.rate_hz)[1][:, None]
    if look is None:
        angles = angles_at(motion, motion.times[0] + keyer.seconds)
        steps = np.abs(np.diff(np.r_[angles[-2:], angles[:2]], axis=0)).max(axis=1)
        loops = len(steps) == 3 and steps[1] <= 2 * max(steps[0], steps[2])
        window = np.hanning(2 * round(POSTURE_S * keyer.rate_hz) + 3)[1:-1]
        posture = smooth(angles[:, 0], window, "wrap" if loops else "reflect")
        sight = np.outer(posture * smoothstep(np.interp(-posture, DOWNCAST_DEG, (0, 1))), (1, 0, 0))
    else:
        sight = look[:, SIGHT] * max(keyer.moved.settings.look_amount, 0.5)
    gaze, head = quat.from_angles(sight * weights), quat.from_angles(turns[:, HEAD])
    needed = within(quat.to_angles(quat.product(quat.inverse(gaze), head)), EYE_REACH_DEG)
    turns = turns.copy()
    turns[:, EYES] = quat.to_angles(quat.inverse(quat.from_angles(needed)))
    return turns


def _has_keys_of(layer: Layer, parts: Sequence[Part]) -> bool:
    found = {channel: curves.key_points(curve) for channel, curve in curves.curves_of(layer.action).items()}
    own = {channel: part.curve(column)[:, :2] for part in parts for column, channel in enumerate(part.channels)}
    return all(
        c in found and found[c].shape == keys.shape and np.allclose(found[c], keys, 0, 1e-6) for c, keys in own.items()
    )


def _has_curves_of(layer: Layer, parts: Sequence[Part]) -> bool:
    paths = {path for path, _ in curves.curves_of(layer.action)}
    return {path for part in parts for path, _ in part.channels} <= paths


def forget_keys(layer: Layer) -> None:
    """For keys of format 1 in which Kineme's could not be told from the animator's."""
    if layer.is_edited:
        keep_edited(layer.action.copy())
    for channel in curves.curves_of(layer.action):
        curves.remove_curve(layer.action, channel)
    write(layer.record, checksum=None)
