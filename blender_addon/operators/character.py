"""The character, its bones and its Kineme layer."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty

from kineme_backend.core.shipped import CHARACTER_FILES

from ..scene.selection import armatures
from ..ui.viewport import look_at_heads, show_skin
from .base import CharacterOperator, KeyingOperator, OnLayer, Operator

APART_M = 0.8
SHIPPED = "kineme_character"
FACE_FIELDS = {f"{part}s": (f"left_{part}", f"right_{part}") for part in ("eye", "lid", "blink")}


class AddCharacter(Operator, bpy.types.Operator):
    """Add a MakeHuman character at the 3D cursor, with a camera and lights if the scene has none"""

    bl_idname = "kineme.add_character"
    bl_label = "Add Character"

    who: EnumProperty(
        name="Character",
        description="Which of the shipped characters; by default the one of whom the scene has fewer",
        items=[(name, name.title(), f"Add the shipped {name}") for name in CHARACTER_FILES],
        options={"SKIP_SAVE"},
    )

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("Switch to Object Mode first")
        return bool(context.mode == "OBJECT")

    def run(self, context: bpy.types.Context) -> None:
        from ..scene.cast import unused_seed
        from ..scene.character import CHARACTERS, add_character

        scene, place = context.scene, context.scene.cursor.location.copy()
        context.view_layer.update()
        others = armatures(scene)
        while any((other.matrix_world.translation - place).length < APART_M / 2 for other in others):
            place.x += APART_M
        lit = any(item.type == "LIGHT" for item in scene.objects)
        marks = [other[SHIPPED] for other in others if SHIPPED in other]
        present = [mark if mark in CHARACTERS else CHARACTERS[0] for mark in marks]
        self.default(who=min(CHARACTERS, key=present.count))
        armature = add_character(scene, self.who, camera=scene.camera is None, lights=not lit)
        for item in armature.users_collection[0].objects:
            if item.parent is None:
                item.location += place
            if item.type == "LIGHT":
                # A sun's only size is that of the line which shows its direction, and that would cross the face.
                item.scale *= 0.01
            elif item.type == "CAMERA":
                # It still renders, and its frame would hang in front of the face.
                item.hide_set(True)
        armature[SHIPPED], armature.kineme.eyes = self.who, True
        if seed := unused_seed(other.kineme.seed for other in others):
            armature.kineme.seed = seed
        for item in context.selected_objects:
            item.select_set(False)
        context.view_layer.objects.active = armature
        scene.kineme.last_character = armature.name
        if self.just_pressed:
            look_at_heads(
                context, [*others[-1:], armature] if place != scene.cursor.location else [armature], from_front=True
            )
            show_skin(context)


class SetChain(CharacterOperator, bpy.types.Operator):
    """Choose the head and chest bones. The bones between them are the neck"""

    bl_idname = "kineme.set_chain"
    bl_label = "Correct the Neck Chain"

    head: StringProperty(name="Head", description="If empty, it is found automatically", options={"SKIP_SAVE"})
    chest: StringProperty(name="Chest", description="If empty, it is found automatically", options={"SKIP_SAVE"})

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        from ..scene.armature import chain_override

        with self.reporting():
            head, chest = chain_override(self.armature(context))
            self.default(head=head, chest=chest)
            return set(context.window_manager.invoke_props_dialog(self))
        return {"CANCELLED"}

    def draw(self, context: bpy.types.Context) -> None:
        self.fields()
        if armature := context.scene.objects.get(self.character):
            for name in ("head", "chest"):
                self.layout.prop_search(self, name, armature.data, "bones")
        self.layout.label(text="Leave a field empty to find it automatically", icon="INFO")

    def act(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        from ..scene.armature import set_chain
        from ..scene.layer import find_layer

        set_chain(armature, self.head, self.chest)
        if find_layer(armature):
            self.say("Press Refresh to move the Kineme layer onto these bones")


def _part(title: str, description: str, **details: Any) -> Any:
    description += ". If both are empty, they are found automatically"
    return StringProperty(name=title, description=description, options={"SKIP_SAVE"}, **details)


def _shapes(operator: Any, context: bpy.types.Context, _typed: str) -> list[str]:
    from ..scene.face import shape_names

    armature = context.scene.objects.get(operator.character)
    return shape_names(armature) if armature else []


class SetFace(CharacterOperator, bpy.types.Operator):
    """Choose the eye bones, and the lid bones or the shape keys that blink"""

    bl_idname = "kineme.set_face"
    bl_label = "Correct the Eyes"

    left_eye: _part("Eyes", "The bone that turns one eye")
    right_eye: _part("Other Eye", "The bone that turns the other eye")
    left_lid: _part("Upper Lids", "The bone that closes one upper lid")
    right_lid: _part("Other Lid", "The bone that closes the other upper lid")
    left_blink: _part("Blink Shapes", "The shape key that closes one eye, or both", search=_shapes)
    right_blink: _part("Other Shape", "The shape key that closes the other eye", search=_shapes)

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        from ..scene.face import chosen_face

        with self.reporting():
            for part, names in chosen_face(self.armature(context)).items():
                self.default(**dict(zip(FACE_FIELDS[part], names, strict=False)))
            return set(context.window_manager.invoke_props_dialog(self))
        return {"CANCELLED"}

    def draw(self, context: bpy.types.Context) -> None:
        self.fields()
        if armature := context.scene.objects.get(self.character):
            for part, (one, other) in FACE_FIELDS.items():
                column = self.layout.column(align=True)
                for name, text in (one, {}), (other, {"text": " "}):
                    if part == "blinks":
                        column.prop(self, name, icon="SHAPEKEY_DATA", **text)
                    else:
                        column.prop_search(self, name, armature.data, "bones", **text)
        self.layout.label(text="Leave a pair empty to find it automatically", icon="INFO")

    def act(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        from ..scene.face import choose_face
        from ..scene.layer import find_layer

        choose_face(armature, **{part: [getattr(self, name) for name in pair] for part, pair in FACE_FIELDS.items()})
        if find_layer(armature):
            self.say("Press Refresh to move the Kineme layer onto these")


class Refresh(OnLayer, KeyingOperator, bpy.types.Operator):
    """Key the layer's motion again, after a change to these settings, the chain or the animation under it"""

    bl_idname = "kineme.refresh"
    bl_label = "Refresh Layer"

    keep_edits: BoolProperty(
        name="Keep Edits", description="Keep the keys that you edited by hand", default=True, options={"SKIP_SAVE"}
    )

    def draw(self, context: bpy.types.Context) -> None:
        self.fields("neck_share", "tolerance", "keep_edits")

    def act(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        from ..performing import refresh

        refresh(armature, context.scene, self, keep_edits=self.keep_edits)


class MuteLayer(OnLayer, bpy.types.Operator):
    """Switch the Kineme layer off or on, to compare with the animation under it"""

    bl_idname = "kineme.mute_layer"
    bl_label = "Mute or Unmute Layer"

    def act(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        from ..scene.layer import find_layer, mute_layer

        if layer := find_layer(armature):
            mute_layer(armature, not layer.muted)


class RemoveLayer(OnLayer, bpy.types.Operator):
    """Remove the Kineme layer, which gives the old pose back. Its take stays in the list"""

    bl_idname = "kineme.remove_layer"
    bl_label = "Remove Layer"

    @classmethod
    def refusal(cls, armature: bpy.types.Object) -> str | None:
        from ..scene.obstacles import protection

        return super().refusal(armature) or protection(armature)

    def act(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        from ..scene.labels import clear_labels
        from ..scene.layer import remove_layer
        from ..scene.takes import put_aside

        put_aside(armature, context.scene)
        remove_layer(armature)
        if armature.kineme.labels.on_layer:
            clear_labels(armature)


CLASSES = (AddCharacter, SetChain, SetFace, Refresh, MuteLayer, RemoveLayer)
