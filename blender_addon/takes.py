"""Takes from files, and from what a character already does."""

from dataclasses import replace
from math import ceil, floor
from pathlib import Path

import bpy
import numpy as np

from kineme_backend.core.errors import KinemeError
from kineme_backend.formats.motions import BLENDER_SUFFIXES, read_motion, write_motion
from kineme_backend.formats.options import ReadOptions
from kineme_backend.gltf import GLTF_SUFFIXES
from kineme_backend.kinemes.codebook import Codebook
from kineme_backend.motion import HeadMotion, Source
from kineme_backend.progress import log

from .scene.clock import to_seconds
from .scene.evaluation import animated_range, stray_key
from .scene.exchange import read_take, write_take
from .scene.layer import find_layer, mute_layer
from .scene.sampling import sample_motion

SAME_DEG = 1.0
"""Keys at the scene's rate stay this near to the take that they were made from."""


def read_file(path: Path, options: ReadOptions) -> HeadMotion:
    if path.suffix.lower() in {*BLENDER_SUFFIXES} - {*GLTF_SUFFIXES}:
        return read_take(path, head=options.head, chest=options.chest)
    return read_motion(path, options)


def write_file(motion: HeadMotion, path: Path) -> None:
    (write_take if path.suffix.lower() in BLENDER_SUFFIXES else write_motion)(motion, path)


def animated_frames(armature: bpy.types.Object, scene: bpy.types.Scene, source: str) -> tuple[int, int]:
    """From the first frame of the character's animation to its last; the scene's range if it has none to go by."""
    if source != "LAYER" and (frame := stray_key([armature], scene)) is not None:
        log.warning("%s has a key at frame %d, far from the others, so the scene's range is used", armature.name, frame)
        return scene.frame_start, scene.frame_end
    layer = find_layer(armature)
    ends = [] if source == "LAYER" else [*(animated_range([armature], [layer.strip] if layer else []) or ())]
    if layer and (source == "LAYER" or (source == "ALL" and not layer.muted)):
        ends += layer.stretched(layer.start_frame), layer.stretched(layer.end_frame)
    return (floor(min(ends)), ceil(max(ends))) if ends else (scene.frame_start, scene.frame_end)


def character_take(
    armature: bpy.types.Object, scene: bpy.types.Scene, source: str, first: int, last: int
) -> HeadMotion:
    """The head's motion over these frames, with time 0 at `first`. `source` is as in `Sampling`."""
    if last <= first:
        raise KinemeError(f"the last frame, {last}, must come after the first, {first}")
    layer = find_layer(armature)
    heard = layer is not None and not layer.muted
    recorded = layer.played(scene, first) if layer else None
    if source == "LAYER":
        if recorded is None:
            raise KinemeError(f"{armature.name} has no Kineme layer: generate or import motion first")
        motion = replace(recorded, source=Source(armature.name)).between(0, to_seconds(last, scene, first))
    elif source == "OWN" and heard:
        mute_layer(armature, True)
        try:
            motion = sample_motion(armature, scene, first, last)
        finally:
            mute_layer(armature, False)
    else:
        motion = sample_motion(armature, scene, first, last)
        if recorded is not None and heard:
            # The keys glide across a long gap in the take, and that glide is nobody's movement.
            inside = (motion.times >= recorded.times[0]) & (motion.times <= recorded.times[-1])
            lost = inside & ~recorded.at(motion.times).present
            motion = replace(motion, angles=np.where(lost[:, None], np.nan, motion.angles))
    motion.require_angles()
    return motion


def as_recorded(seen: HeadMotion, armature: bpy.types.Object, scene: bpy.types.Scene, first: int) -> HeadMotion:
    """The layer's own samples where they are all that is seen, so that the scene's rate does not change the labels."""
    if (layer := find_layer(armature)) is None:
        return seen
    recorded = layer.played(scene, first)
    half_frame = to_seconds(0.5, scene) + 1e-6
    covered = recorded.times[0] <= half_frame and recorded.times[-1] >= seen.times[-1] - half_frame
    strays = np.abs(recorded.at(seen.times).angles - seen.angles) > SAME_DEG
    return recorded.between(0, seen.times[-1] + half_frame) if covered and not strays.any() else seen


def require_movement(motion: HeadMotion, armature: bpy.types.Object) -> None:
    if np.ptp(motion.angles[motion.present], axis=0).max() < 0.01:
        raise KinemeError(f"{armature.name}'s head does not move in these frames: import, generate or animate it first")


def kinemes_in(motion: HeadMotion, codebook: Codebook) -> list[int]:
    """One kineme a hop from time 0, with the stillest standing in across gaps so that the rest stay in time."""
    sequence = codebook.encode(motion)
    steps = np.round(sequence.starts * codebook.settings.rate_hz / codebook.settings.hop).astype(int)
    ids = np.full(steps.max(initial=-1) + 1, np.ptp(codebook.waveforms, axis=1).sum(axis=1).argmin())
    ids[steps] = sequence.ids
    return list(ids.tolist())
