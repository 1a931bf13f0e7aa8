"""The character's list of takes."""

from typing import Any

import bpy
from bpy.props import StringProperty

from kineme_backend.core.errors import KinemeError

from .base import CharacterOperator


class OnTakes(CharacterOperator):
    bl_options: Any = {"UNDO"}  # noqa: RUF012 - Blender wants a set

    @classmethod
    def refusal(cls, armature: bpy.types.Object) -> str | None:
        return None if armature.kineme.takes else f"{armature.name} has no takes: generate or import motion first"


class SwitchTake(OnTakes, bpy.types.Operator):
    """Play the take that played before this one, to compare the two"""

    bl_idname = "kineme.switch_take"
    bl_label = "Switch Take"

    take: StringProperty(
        name="Take", description="Its name; by default the one that played last", options={"SKIP_SAVE"}
    )

    def act(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        from ..noting import switch_take
        from ..scene.takes import find_take, other_take

        if not (take := find_take(armature, self.take) if self.take else other_take(armature)):
            raise KinemeError(f"{armature.name} has no other take")
        switch_take(armature, context.scene, take)


class RemoveTake(OnTakes, bpy.types.Operator):
    """Delete the take, with its notes and the edits of its keys. The take before it then plays"""

    bl_idname = "kineme.remove_take"
    bl_label = "Delete Take"

    take: StringProperty(name="Take", description="Its name; by default the one that plays", options={"SKIP_SAVE"})

    def act(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        from ..noting import switch_take
        from ..scene.labels import clear_labels
        from ..scene.takes import current_take, delete_take, find_take, other_take

        if not (take := find_take(armature, self.take) if self.take else current_take(armature)):
            raise KinemeError("no take is playing; choose the one to delete")
        if take == current_take(armature):
            if other := other_take(armature):
                switch_take(armature, context.scene, other)
            elif armature.kineme.labels.on_layer:
                delete_take(armature, take)
                clear_labels(armature)
                return
        delete_take(armature, take)


CLASSES = (SwitchTake, RemoveTake)
