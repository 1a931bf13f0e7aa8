"""A character's lists: emotions, gestures, looks and the kineme sequence."""

from typing import Any

import bpy
from bpy.props import IntProperty

from kineme_backend.core.errors import KinemeError

from ..controls import LISTS, Cueing, Feeling, Gesturing, Looking, Picking, Stretch, choice, names, text
from .base import CharacterOperator

CUE_S = 3


class Adding(CharacterOperator):
    bl_options: Any = {"UNDO"}  # noqa: RUF012 - Blender wants a set

    def append(self, armature: bpy.types.Object, items: str, *controls: type) -> None:
        listed = getattr(armature.kineme, items)
        self.keep(listed.add(), names(*controls))
        setattr(armature.kineme, LISTS[items], len(listed) - 1)


class AddCue(Feeling, Stretch, Adding, bpy.types.Operator):
    """Add an emotion to the list, after the last one. Emotions that overlap blend"""

    bl_idname = "kineme.add_cue"
    bl_label = "Add Emotion"

    def act(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        from ..scene.clock import to_frames

        self.fetch(armature.kineme, names(Feeling))
        last = max((cue.frame_end for cue in armature.kineme.cues), default=context.scene.frame_current - 1)
        self.default(frame_start=last + 1)
        self.default(frame_end=round(to_frames(CUE_S, context.scene, self.frame_start)) - 1)
        self.append(armature, "cues", Feeling, Stretch)


class AddGesture(Gesturing, Adding, bpy.types.Operator):
    """Add a gesture at the current frame"""

    bl_idname = "kineme.add_gesture"
    bl_label = "Add Gesture"

    def act(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        self.default(frame=context.scene.frame_current)
        self.append(armature, "gestures", Gesturing)


class AddLook(Looking, Adding, bpy.types.Operator):
    """Add a look at the current frame, from which on the character faces another target, or ahead"""

    bl_idname = "kineme.add_look"
    bl_label = "Add Look"

    target: text("Target", "The name of an object or of another character's armature. If empty, the head faces ahead")

    def act(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        self.default(frame=context.scene.frame_current, amount=1, target="")
        target, looks = context.scene.objects.get(self.target), armature.kineme.looks
        if self.target and target in (None, armature):
            raise KinemeError(f"the scene has no other object named {self.target!r} to look at")
        self.append(armature, "looks", Looking)
        looks[-1].target = target


class AddKineme(Picking, Cueing, Adding, bpy.types.Operator):
    """Add the browser's kineme to the end of the sequence"""

    bl_idname = "kineme.add_kineme"
    bl_label = "Add to Sequence"

    def act(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        from ..models import find_kineme, scene_model

        self.fetch(context.scene.kineme, names(Picking))
        model = scene_model(context.scene)
        self.kineme = model.codebook.names[find_kineme(model, self.kineme)]
        length_s = model.codebook.settings.window / model.codebook.settings.rate_hz
        self.default(time=max((item.time + length_s for item in armature.kineme.sequence), default=0), size=1)
        self.append(armature, "sequence", Picking, Cueing)


class OnItem(CharacterOperator):
    bl_options: Any = {"UNDO"}  # noqa: RUF012 - Blender wants a set

    items: choice("List", "Which list", *((name, name.title(), "") for name in LISTS))
    index: IntProperty(name="Index", description="From 0; by default the highlighted item", options={"SKIP_SAVE"})

    def chosen(self, armature: bpy.types.Object) -> Any:
        listed = getattr(armature.kineme, self.items)
        self.default(index=getattr(armature.kineme, LISTS[self.items]))
        if not 0 <= self.index < len(listed):
            raise KinemeError(f"the list has no item {self.index}" if listed else "the list is empty")
        return listed


class RemoveItem(OnItem, bpy.types.Operator):
    """Remove the highlighted item"""

    bl_idname = "kineme.remove_item"
    bl_label = "Remove Item"

    def act(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        listed = self.chosen(armature)
        listed.remove(self.index)
        if self.items == "looks":
            armature.kineme.planned_looks = -1
        setattr(armature.kineme, LISTS[self.items], max(min(self.index, len(listed) - 1), 0))


class MoveItem(OnItem, bpy.types.Operator):
    """Move the highlighted item up or down the list"""

    bl_idname = "kineme.move_item"
    bl_label = "Move Item"

    by: IntProperty(name="By", description="How many places down; negative for up", default=1)

    def act(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        listed = self.chosen(armature)
        target = max(0, min(self.index + self.by, len(listed) - 1))
        times = [item.time for item in listed] if self.items == "sequence" else []
        listed.move(self.index, target)
        # The times stay in their places, so that the kinemes play in the new order.
        for item, time in zip(listed, times, strict=False):
            item.time = time
        setattr(armature.kineme, LISTS[self.items], target)


CLASSES = (AddCue, AddGesture, AddLook, AddKineme, RemoveItem, MoveItem)
