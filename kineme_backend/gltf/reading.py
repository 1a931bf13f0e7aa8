"""Head motion from a glTF file: the head against the chest, on each frame of a clip."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ..core import rotations as quat
from ..core.errors import KinemeError
from ..motion import HeadMotion, Source
from .accessors import Accessors
from .armatures import loose_armatures, skinned_armatures
from .character import Character, find_character
from .clips import Clip, read_clips
from .document import opened
from .nodes import Nodes

SPARSE_RATE_HZ = 30
"""For a clip whose keys are too few to show its frames."""


def read_gltf(path: Path, head: str | None = None, chest: str | None = None) -> HeadMotion:
    """From the first clip that moves the character. `head` may be "armature/bone", or "armature/"."""
    with opened(path) as document:
        accessors, nodes = Accessors(document), Nodes(document)
        clips = read_clips(accessors)
        character = _choose(nodes, accessors, clips, head or "", chest)
        own = (_part(clip, character) for clip in clips)
        if not (clip := next((clip for parts in (own, clips) for clip in parts if clip.span), None)) or not clip.span:
            raise KinemeError("has no animation")
        rate_hz, (start, end) = clips[clip.index].rate_hz or SPARSE_RATE_HZ, clip.span
        clip.check_length(rate_hz)
        times = (round(start * rate_hz, 3) + np.arange(round((end - start) * rate_hz) + 1)) / rate_hz
        turned = character.turned(character.chain.head, character.chest, clip, times)
        angles, known = np.full((len(times), 3), np.nan), np.isfinite(turned).all(axis=1)
        angles[known] = quat.to_angles(turned[known])
    details = {
        "armature": character.armature.name,
        "clip": str(clip.name),
        "chest": character.chest or "none",
        "joints": ", ".join(character.chain.bones),
    }
    return HeadMotion(times, angles, source=Source(str(path), "glTF", details))


def _choose(nodes: Nodes, accessors: Accessors, clips: list[Clip], head: str, chest: str | None) -> Character:
    skinned, loose = skinned_armatures(nodes, accessors), loose_armatures(nodes, accessors)
    if name := next((a.name for a in (*skinned, *loose) if head.startswith(f"{a.name}/")), None):
        skinned, loose = ([armature for armature in kind if armature.name == name] for kind in (skinned, loose))
        head = head.removeprefix(f"{name}/")
    moving = {channel.target[0] for clip in clips[:1] for channel in clip.channels if len(channel.times) > 1}
    try:
        return find_character(skinned, loose, (head or None, chest), "--source-head NAME/", moving)
    except KinemeError as error:
        raise KinemeError(str(error).replace("(--head)", "with --source-head")) from None


def _part(clip: Clip, character: Character) -> Clip:
    """What moves this character, which may take less time than the whole clip."""
    own = {character.armature.parent, *character.armature.bones}
    return replace(clip, channels=tuple(channel for channel in clip.channels if channel.target[0] in own))
