"""Notes on the character's take."""

from pathlib import Path
from random import randrange
from typing import Any

import bpy
from bpy.props import BoolProperty, IntProperty, StringProperty

from kineme_backend.core.errors import KinemeError, naming
from kineme_backend.outputs.writing import refuse_overwrite

from ..controls import NOTE_KINDS, Noting, Stretch, names, number, text
from .base import OnLayer

SPAN_FILES = "*.csv;*.eaf;*.TextGrid"


class OnNotes(OnLayer):
    """The panel edits a note, so these have no redo panel."""

    bl_options: Any = {"UNDO"}  # noqa: RUF012 - Blender wants a set

    @classmethod
    def refusal(cls, armature: bpy.types.Object) -> str | None:
        from ..scene.obstacles import obstacle

        return super().refusal(armature) or obstacle(armature)


class AddNote(Noting, Stretch, OnNotes, bpy.types.Operator):
    """Add a note to the take at the current frame, or over the preview range if there is one"""

    bl_idname = "kineme.add_note"
    bl_label = "Add Note"

    scale: number("Scale", "The same factor for pitch, yaw and roll", 0.5, 0, 10)
    label: text("Label", "The note as a span file has it, such as nod x2, in place of the kind and its fields")

    @classmethod
    def description(cls, _context: bpy.types.Context, properties: Any) -> str:
        kinds = {kind: about for kind, _, about, *_ in NOTE_KINDS}
        return str(kinds[properties.kind] if properties.is_property_set("kind") else cls.__doc__)

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        from ..scene.notes import LASTING

        self.start_afresh()
        if context.scene.use_preview_range and self.kind in LASTING:
            self.default(frame_start=context.scene.frame_preview_start, frame_end=context.scene.frame_preview_end)
        if self.kind == "REDO":
            self.default(seed=randrange(10_000))
        elif self.kind == "KINEME":
            self.default(kineme=context.scene.kineme.kineme)
        return self.execute(context)

    def act(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        from kineme_backend.synthesis.notes.parsing import parse_label

        from ..noting import LENGTH_S, add_notes, meet_pose
        from ..revising import read_direction
        from ..scene.layer import find_layer
        from ..scene.notes import LASTING, fields_of
        from ..scene.sampling import head_now
        from ..scene.takes import listed_take

        scene, fields = context.scene, {name: getattr(self, name) for name in names(Noting) if self.given(name)}
        if self.given("scale"):
            fields["factors"] = (self.scale,) * 3
        if self.given("label"):
            with naming(f"the note {self.label!r}"):
                fields = fields_of(parse_label(self.label), 0) | fields
        kind = fields.setdefault(
            "kind", "GESTURE" if "gesture" in fields else "POSE" if "pose" in fields else self.kind
        )
        self.default(frame_start=scene.frame_current)
        if self.given("frame_end") and self.frame_end < self.frame_start + (kind in LASTING):
            raise KinemeError(f"the last frame, {self.frame_end}, must come after the first, {self.frame_start}")
        posed = head_now(armature) if kind == "POSE" and "pose" not in fields else None
        take, layer = listed_take(armature, scene), find_layer(armature)
        assert layer
        start, motion = layer.time_at(self.frame_start), layer.head.starting_at(0)
        usual_end = max(min(start + LENGTH_S, motion.duration_s), start) if kind in LASTING else start
        fields |= {"start": start, "end": layer.time_at(self.frame_end) if self.given("frame_end") else usual_end}
        if posed is not None:
            fields["pose"] = motion[motion.present].at([start]).angles[0]
        if kind == "REDO" and self.by_hand:
            # The fields start from what the take was generated with, or else from the Generate panel.
            if not take.direction:
                fields = {"emotion": armature.kineme.emotion, "intensity": armature.kineme.intensity} | fields
            elif not (direction := read_direction(take.direction)[0]).timeline:
                fields.setdefault("intensity", direction.intensity)
        item = add_notes(armature, scene, [fields])
        if posed is not None:
            meet_pose(armature, scene, item, self.frame_start, posed)


class OnNote(OnNotes):
    index: IntProperty(name="Index", description="From 0; by default the highlighted note", options={"SKIP_SAVE"})

    def take(self, context: bpy.types.Context, armature: bpy.types.Object) -> Any:
        from ..scene.takes import listed_take

        take = listed_take(armature, context.scene)
        self.default(index=take.notes_index)
        if not 0 <= self.index < len(take.notes):
            raise KinemeError(f"the take has no note {self.index}" if take.notes else "the take has no notes")
        return take


class RemoveNote(OnNote, bpy.types.Operator):
    """Delete the highlighted note, which gives those frames back as they were"""

    bl_idname = "kineme.remove_note"
    bl_label = "Delete Note"

    def act(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        from ..noting import remove_note

        self.take(context, armature)
        remove_note(armature, context.scene, self.index)


class MoveNote(OnNote, bpy.types.Operator):
    """Move the highlighted note up or down. Each note acts on the result of those above it"""

    bl_idname = "kineme.move_note"
    bl_label = "Move Note"

    by: IntProperty(name="By", description="How many places down; negative for up", default=1)

    def act(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        from ..noting import move_note

        take = self.take(context, armature)
        move_note(armature, context.scene, self.index, max(0, min(self.index + self.by, len(take.notes) - 1)))


class UsePose(OnNote, bpy.types.Operator):
    """Make this note's pose the one that you have given the head in the viewport, on the current frame"""

    bl_idname = "kineme.use_pose"
    bl_label = "Use Viewport Pose"

    def act(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        from ..noting import meet_pose
        from ..scene.sampling import head_now

        posed, item = head_now(armature), self.take(context, armature).notes[self.index]
        if item.kind != "POSE":
            raise KinemeError(f"note {self.index} is not a pose; choose one that is")
        meet_pose(armature, context.scene, item, context.scene.frame_current, posed)


class NotesFromMarkers(OnNotes, bpy.types.Operator):
    """Add a note for each marker named like hold, scale 0.5, hit or nod x2. A marker named end closes a range"""

    bl_idname = "kineme.notes_from_markers"
    bl_label = "Notes from Markers"

    def act(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        from ..noting import add_from_markers

        self.say(f"{add_from_markers(armature, context.scene)} notes added or moved")


class AccentsToNotes(OnNotes, bpy.types.Operator):
    """Add this take again with each of its accents as a Hit note, which you can move, resize and delete"""

    bl_idname = "kineme.accents_to_notes"
    bl_label = "Accents to Notes"

    def act(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        from ..accenting import accents_to_notes

        self.say(f"{accents_to_notes(armature, context.scene)} accents are now in the Notes panel")


class NoteFile:
    filepath: StringProperty(subtype="FILE_PATH", options={"HIDDEN", "SKIP_SAVE"})
    filter_glob: StringProperty(default=SPAN_FILES, options={"HIDDEN"})

    @property
    def file(self) -> Path:
        if not self.filepath:
            raise KinemeError("name a span file")
        return Path(bpy.path.abspath(self.filepath))

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        self.filepath = self.filepath or "notes.csv"
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}


class ImportNotes(NoteFile, OnNotes, bpy.types.Operator):
    """Add the notes of a span file, such as one for kineme revise, to the end of the list"""

    bl_idname = "kineme.import_notes"
    bl_label = "Import Notes"

    def act(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        from kineme_backend.api.revision import read_notes
        from kineme_backend.synthesis.notes.parsing import parse_note

        from ..noting import add_parsed

        notes = [parse_note(span) for span in read_notes(self.file)]
        with naming(self.file):
            add_parsed(armature, context.scene, notes)
        self.say(f"{len(notes)} notes added")


class ExportNotes(NoteFile, OnLayer, bpy.types.Operator):
    """Write the notes that are not muted as a span file, which kineme revise can apply"""

    bl_idname = "kineme.export_notes"
    bl_label = "Export Notes"
    bl_options: Any = set()  # noqa: RUF012 - Blender wants a set

    check_existing: BoolProperty(default=True, options={"HIDDEN"})

    def act(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        from kineme_backend.api.revision import write_notes

        from ..noting import note_spans

        path = self.file if self.file.suffix else self.file.with_suffix(".csv")
        refuse_overwrite(path, [bpy.data.filepath or None, armature.kineme.imported_from or None])
        write_notes(note_spans(armature), path)
        self.say(f"Wrote {path}")


CLASSES = (AddNote, RemoveNote, MoveNote, UsePose, NotesFromMarkers, AccentsToNotes, ImportNotes, ExportNotes)
