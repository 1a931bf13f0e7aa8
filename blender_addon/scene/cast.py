"""What a scene's characters have to do with each other: their seeds, and whom they look at."""

from collections.abc import Iterable, Sequence
from itertools import count

import bpy

from kineme_backend.retarget.settings import Look

from .clock import to_frames
from .selection import armatures

SEEDS_APART = 1000
"""So that trying one character's next seeds does not lead to another's takes."""
SEEDS = 2**31


def unused_seed(used: Iterable[int]) -> int:
    blocks = {seed // SEEDS_APART for seed in used}
    return SEEDS_APART * next(block for block in count() if block not in blocks)


def different_seeds(characters: Sequence[bpy.types.Object], scene: bpy.types.Scene) -> list[int]:
    """Each character's own, or one that is unused in the scene where an earlier one of them has the same."""
    used, seeds = [armature.kineme.seed for armature in armatures(scene)], list[int]()
    for armature in characters:
        seeds.append(unused_seed(used + seeds) if armature.kineme.seed in seeds else armature.kineme.seed)
    return seeds


def looks_follow_lines(armature: bpy.types.Object) -> bool:
    """Whether its looks are still as a conversation made them, so that nothing is lost by making them again."""
    return bool(armature.kineme.planned_looks == len(armature.kineme.looks))


def set_looks(armature: bpy.types.Object, scene: bpy.types.Scene, looks: Sequence[Look], first_frame: int) -> None:
    """Those that a conversation made, in place of the list's."""
    settings = armature.kineme
    settings.looks.clear()
    for look in looks:
        item = settings.looks.add()
        item.frame, item.amount = round(to_frames(look.time, scene, first_frame)), look.amount
        item.target = scene.objects.get(look.target)
    settings.planned_looks, settings.looks_index = len(settings.looks), 0
