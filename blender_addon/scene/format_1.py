"""Layers that Kineme 0.1 made."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from kineme_backend.core.errors import KinemeError

from . import curves
from .clock import frame_rate
from .own_keys import Part
from .record import FORMAT, write, write_keyed
from .strip import Layer, keep_edited

OLD_VERSION = "0.1.0"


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
        keyer.check_target()
        solver = keyer.solver(layer.strip)
        look = solver.look()
        parts = keyer.solve(solver, keyer.turns(layer.original, look), None, keyer.allowed((), {}))
    except KinemeError:
        return
    if _has_keys_of(layer, parts) or (layer.is_edited and _has_curves_of(layer, parts)):
        write_keyed(record, parts, {})
        write(record, look=look, checksum=None)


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
