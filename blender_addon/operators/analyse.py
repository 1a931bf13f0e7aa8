"""Label a character's head motion, and turn the labels into markers."""

from dataclasses import replace

import bpy
from bpy.props import EnumProperty

from .base import CharacterOperator, Sampled


class Analyse(Sampled, bpy.types.Operator):
    """Label the character's head motion with its emotion, kinemes and movements"""

    bl_idname = "kineme.analyze"
    bl_label = "Analyse Head Motion"

    def draw(self, context: bpy.types.Context) -> None:
        self.fields("source", "frame_start", "frame_end")

    def act(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        from ..performing import label
        from ..scene.clock import to_frames
        from ..scene.layer import find_layer
        from ..takes import as_recorded

        motion = as_recorded(self.take(context, armature), armature, context.scene, self.frame_start)
        if self.source != "OWN" and (layer := find_layer(armature)) and not layer.muted:
            # It says whether the take is from a camera.
            motion = replace(motion, source=layer.original.source)
        first = to_frames(motion.times[0], context.scene, self.frame_start)
        labels = label(armature, context.scene, motion, first, on_layer=self.source != "OWN")
        emotion = labels.emotion or "too short for an emotion"
        self.say(f"{armature.name}: {emotion}, {len(labels.kinemes)} kinemes, {len(labels.movements)} movements")


class Labelled(CharacterOperator):
    @classmethod
    def refusal(cls, armature: bpy.types.Object) -> str | None:
        from ..scene.labels import read_labels

        return None if read_labels(armature) else f"{armature.name} has no labels: press Analyse first"


class AddMarkers(Labelled, bpy.types.Operator):
    """Put a timeline marker at the start of each label, in place of the earlier ones. Your own markers stay"""

    bl_idname = "kineme.add_markers"
    bl_label = "Labels to Markers"

    tiers: EnumProperty(
        name="Labels",
        description="Which labels get markers",
        items=[(tier.upper(), tier.title(), "") for tier in ("emotions", "kinemes", "movements")],
        default={"EMOTIONS", "MOVEMENTS"},
        options={"ENUM_FLAG"},
    )

    def act(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        from ..scene.labels import TIERS, read_labels
        from ..scene.markers import add_markers

        labels = read_labels(armature)
        tiers = [getattr(labels, tier) for tier in TIERS if tier.upper() in self.tiers]
        self.say(f"{add_markers(context.scene, armature, tiers)} markers added")


class RemoveMarkers(CharacterOperator, bpy.types.Operator):
    """Remove the markers made from this character's labels, apart from those that you have moved or renamed"""

    bl_idname = "kineme.remove_markers"
    bl_label = "Remove Label Markers"

    def act(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        from ..scene.markers import remove_markers

        remove_markers(context.scene, armature)


class ClearLabels(Labelled, bpy.types.Operator):
    """Remove the character's labels"""

    bl_idname = "kineme.clear_labels"
    bl_label = "Clear Labels"

    def act(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        from ..scene.labels import clear_labels, keep_labels
        from ..scene.layer import own_layer

        if armature.kineme.labels.on_layer:
            keep_labels(own_layer(armature, context.scene), None)
        clear_labels(armature)


CLASSES = (Analyse, AddMarkers, RemoveMarkers, ClearLabels)
