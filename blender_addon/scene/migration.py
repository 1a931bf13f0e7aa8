"""Bringing what an earlier version saved in a .blend to today's format. No key changes."""

from typing import Any

import bpy

from .renamed_kinemes import RENAMED_KINEMES

FORMAT = 2
"""Of a kineme's name, in the browser or in a sequence. Format 1 stored no number."""
OLD_STEP_S = 0.5
"""How far apart the kinemes of a sequence played before each had a time."""


def upgrade_file() -> None:
    for scene in bpy.data.scenes:
        if not scene.library:
            _rename(scene.kineme, scene)
            for armature in (item for item in scene.objects if item.type == "ARMATURE"):
                upgrade_character(armature, scene)


def upgrade_character(armature: Any, scene: Any) -> None:
    """It does nothing the second time. The character may also have been appended from an old file."""
    if armature.library:
        return
    settings = armature.kineme
    for place, item in enumerate(settings.sequence):
        if not item.is_property_set("time"):
            item.time = place * OLD_STEP_S
        _rename(item, scene)
    if settings.look_at and not settings.look_target and settings.look_at in scene.objects:
        settings.look_target = scene.objects[settings.look_at]
    # Most files have no layer, and need not wait for numpy.
    if armature.animation_data and armature.animation_data.nla_tracks:
        from .cast import set_looks
        from .labels import newer_data
        from .layer import find_layer
        from .takes import current_take, listed_take

        layer = find_layer(armature)
        if layer and not (
            current_take(armature) or settings.auditioning or settings.stand_in_for or newer_data(armature)
        ):
            # A command's looks must be in the list, or Refresh would drop them.
            if layer.settings.looks and not settings.looks:
                set_looks(armature, scene, layer.settings.looks, layer.start_frame)
                settings.planned_looks = -1
            listed_take(armature, scene)


def _rename(holder: Any, scene: Any) -> None:
    if holder.kineme and holder.format < FORMAT:
        renamed = {} if scene.kineme.model else RENAMED_KINEMES
        holder.kineme, holder.format = renamed.get(holder.kineme, holder.kineme), FORMAT
