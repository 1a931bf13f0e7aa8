"""Import a motion file or a video onto the character, and export its head motion."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import BoolProperty, StringProperty

from kineme_backend.core.errors import KinemeError
from kineme_backend.core.files import reading
from kineme_backend.formats.options import ReadOptions
from kineme_backend.gltf import GLTF_SUFFIXES
from kineme_backend.media import VIDEO_SUFFIXES
from kineme_backend.outputs.writing import refuse_overwrite

from ..child import Child
from ..controls import READING, Reading, choice, frame, number, switch, values_of
from ..ui.viewport import look_at_heads, play_from
from .background import ChildOperator
from .base import KeyingOperator, Sampled

if TYPE_CHECKING:
    from kineme_backend.motion import HeadMotion

FLIPS = {"pitch": "flip_pitch", "yaw": "flip_yaw", "roll": "flip_roll"}
EXPORTS = (".csv", ".bvh", ".glb", ".fbx")
_tracked: dict[tuple[Path, int, int], "HeadMotion"] = {}
"""The last video's track, so that the redo panel does not track it again."""


class ImportMotion(Reading, ChildOperator, KeyingOperator, bpy.types.Operator):
    """Put head motion on the character from BVH, OpenFace, Live Link Face, a table, FBX, glTF or a video of a face"""

    bl_idname = "kineme.import_motion"
    bl_label = "Import Head Motion"

    filepath: StringProperty(subtype="FILE_PATH", options={"SKIP_SAVE", "HIDDEN"})
    filter_glob: StringProperty(options={"SKIP_SAVE", "HIDDEN"})
    video: switch("Videos", "Show videos in the file browser, rather than motion files")
    frame_start: frame("Start", "The frame at which the take begins")
    fit_scene: switch("Lengthen Scene", "Move the scene's last frame out to the end of the take", True)
    neutral: choice(
        "Neutral Pose",
        "The pose in the take that looks straight ahead",
        ("AUTO", "Automatic", "The median for a video, and as recorded for a motion file"),
        ("RECORDED", "As Recorded", "Keep the file's own angles"),
        ("MEDIAN", "Median", "The take's usual pose, which undoes a tilted or offset camera"),
        ("TIME", "At a Time", "The pose at a time that you give"),
    )
    neutral_time: number("At", "Seconds from the start of the take", 0, 0, 86_400, "NONE")
    flip_pitch: switch("Pitch", "Swap up and down")
    flip_yaw: switch("Yaw", "Swap turning left and right")
    flip_roll: switch("Roll", "Swap tilting left and right")
    smooth: switch("Remove Jitter", "Take the tracker's jitter out of a video's motion, and keep the nods", True)
    reference: switch("Picture and Sound", "Also show the video beside the character, and add its sound to the scene")
    analyze: switch("Analyse", "Label the take with its emotion, kinemes and movements", True)

    @property
    def file(self) -> Path:
        return Path(bpy.path.abspath(self.filepath)).absolute()

    @property
    def is_video(self) -> bool:
        return self.file.suffix.lower() in VIDEO_SUFFIXES if self.file.suffix and self.filepath else bool(self.video)

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        from kineme_backend.formats.motions import BLENDER_SUFFIXES, MOTION_SUFFIXES

        self.start_afresh()
        self.default(frame_start=context.scene.frame_start)
        if self.filepath:
            return set(context.window_manager.invoke_props_dialog(self, title=self.file.name, confirm_text="Import"))
        suffixes = VIDEO_SUFFIXES if self.video else {*MOTION_SUFFIXES, *BLENDER_SUFFIXES, *VIDEO_SUFFIXES}
        self.filter_glob = ";".join(f"*{suffix}" for suffix in suffixes)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def draw(self, context: bpy.types.Context) -> None:
        self.fields("frame_start", "neutral", *["neutral_time"] * (self.neutral == "TIME"))
        flips = self.layout.row(heading="Flip", align=True)
        for name in FLIPS.values():
            flips.prop(self, name, toggle=True)
        self.fields("fit_scene", "analyze")
        if self.is_video:
            self.fields("reference", "smooth", "face")
        else:
            self.section("Tables", "face", "rate", "columns", "units", "time_unit", "order", "py_feat")
            self.section("Skeletons and Axes", "source_head", "source_chest", "up", "forward")

    def act(self, context: bpy.types.Context, armature: bpy.types.Object) -> set[str] | None:
        from ..takes import read_file

        if not self.filepath:
            raise KinemeError("choose a file to import")
        if not self.is_video:
            self._put(context, read_file(self.file, ReadOptions(**values_of(self, READING))))
        elif motion := _tracked.get(self._video_key()):
            self._put(context, motion)
        else:
            child, face = Child("Tracking"), [f"--face={self.face}"] * (self.face >= 0)
            return self.wait_for(context, child, ["track", self.file, *face, "-o", child.folder / "track.csv"])
        return None

    def _video_key(self) -> tuple[Path, int, int]:
        with reading(self.file) as file:
            return file, file.stat().st_mtime_ns, self.face

    def finish(self, context: bpy.types.Context, child: Child) -> None:
        from kineme_backend.formats.motions import read_motion
        from kineme_backend.motion import Source

        motion = replace(read_motion(child.folder / "track.csv"), source=Source(str(self.file), "video"))
        _tracked.clear()
        _tracked[self._video_key()] = motion
        self._put(context, motion)

    def _put(self, context: bpy.types.Context, motion: "HeadMotion") -> None:
        from kineme_backend.cleaning import clean
        from kineme_backend.formats.neutral import centred
        from kineme_backend.tracking.jitter import remove_jitter

        from ..performing import label, layer_settings, put_take

        scene, armature = context.scene, self.armature(context)
        self.default(frame_start=scene.frame_start)
        motion = clean(remove_jitter(motion) if self.is_video and self.smooth else motion)
        motion = centred(motion, self.neutral_time if self.neutral == "TIME" else self.neutral.lower())
        motion = motion.flipped(axis for axis, name in FLIPS.items() if getattr(self, name))
        layer = put_take(armature, scene, motion, layer_settings(self, self.frame_start, armature), self.file.name)
        armature.kineme.imported_from = str(self.file)
        if self.fit_scene:
            scene.frame_end = max(scene.frame_end, layer.end_frame)
        if self.is_video and self.reference:
            self._add_reference(context, armature, motion.times[0])
        if self.analyze:
            try:
                label(armature, scene, motion, self.frame_start)
            except KinemeError as error:
                self.say(f"Imported, but not labelled: {error}", "WARNING")
        if self.just_pressed:
            play_from(context, self.frame_start)

    def _add_reference(self, context: bpy.types.Context, armature: bpy.types.Object, first_sample_s: float) -> None:
        from kineme_backend.media.reference import timing_of

        from ..scene.clock import to_frames
        from ..scene.reference import add_reference

        try:
            zero = to_frames(-first_sample_s, context.scene, self.frame_start)
            edge = add_reference(armature, context.scene, self.file, timing_of(self.file), zero)
        except KinemeError as error:
            self.say(f"Imported, but without the picture and sound: {error}", "WARNING")
        else:
            if self.just_pressed:
                look_at_heads(context, [armature], from_front=False, beside=[edge])


class ExportMotion(Sampled, bpy.types.Operator):
    """Write the character's head motion as CSV, BVH, glTF or FBX"""

    bl_idname = "kineme.export_motion"
    bl_label = "Export Head Motion"
    bl_options: Any = set()  # noqa: RUF012 - Blender wants a set

    filepath: StringProperty(subtype="FILE_PATH", options={"HIDDEN"})
    filter_glob: StringProperty(default=";".join(f"*{suffix}" for suffix in EXPORTS), options={"HIDDEN"})
    check_existing: BoolProperty(default=True, options={"HIDDEN"})
    suffix: choice("Format", "The kind of file", *((suffix, suffix[1:].upper(), "") for suffix in EXPORTS))

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        from ..takes import animated_frames

        with self.reporting():
            armature = self.armature(context)
            first, last = animated_frames(armature, context.scene, self.source)
            self.default(frame_start=first, frame_end=last, filepath=bpy.path.clean_name(armature.name) + self.suffix)
            self._shown = self.suffix
            context.window_manager.fileselect_add(self)
            return {"RUNNING_MODAL"}
        return {"CANCELLED"}

    def check(self, context: bpy.types.Context) -> bool:
        """Keep the format and the name in the file browser in step, whichever was changed."""
        path = Path(self.filepath)
        typed = path.suffix.lower()
        if typed in EXPORTS and self.suffix == self._shown:
            self.suffix = typed
        self._shown = self.suffix
        if wrong := not path.is_dir() and typed != self.suffix:
            self.filepath = str(path.with_suffix("") if typed in EXPORTS else path) + self.suffix
        return wrong

    def draw(self, context: bpy.types.Context) -> None:
        self.fields("suffix", "source", "frame_start", "frame_end")

    def act(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        from ..takes import write_file

        if not self.filepath:
            raise KinemeError("name a file to write")
        path = Path(bpy.path.abspath(self.filepath))
        refuse_overwrite(path, [bpy.data.filepath or None, armature.kineme.imported_from or None])
        write_file(self.take(context, armature), path)
        self.say(f"Wrote {path}")


class Drop(bpy.types.FileHandler):
    bl_idname = "KINEME_FH_motion"
    bl_label = "Head Motion (Kineme)"
    bl_import_operator = ImportMotion.bl_idname
    bl_file_extensions = ";".join((".csv", ".tsv", ".txt", ".bvh", ".fbx", *GLTF_SUFFIXES, *VIDEO_SUFFIXES))

    @classmethod
    def poll_drop(cls, context: bpy.types.Context) -> bool:
        return bool(context.area and context.area.type == "VIEW_3D" and ImportMotion.poll(context))


def import_entry(menu: bpy.types.Menu, _context: bpy.types.Context) -> None:
    menu.layout.operator(ImportMotion.bl_idname, text="Head Motion or Face Video (Kineme)")


def export_entry(menu: bpy.types.Menu, _context: bpy.types.Context) -> None:
    menu.layout.operator(ExportMotion.bl_idname, text="Head Motion (Kineme)")


CLASSES = (ImportMotion, ExportMotion, Drop)
