"""Train a model, or adapt one to the user's own motion."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import StringProperty

from kineme_backend.core.errors import KinemeError

from ..child import Child, running
from ..controls import Styling, Training, names
from ..models import model_file, new_model_path
from .background import BUSY, ChildOperator
from .base import Sampled, in_sidebar


class Learning(ChildOperator):
    bl_options: Any = {"UNDO"}  # noqa: RUF012 - Blender wants a set
    _output: Path

    def finish(self, context: bpy.types.Context, child: Child) -> None:
        context.scene.kineme.model = str(self._output)
        self.say(f"Now using {self._output}")


class Train(Training, Learning, bpy.types.Operator):
    """Learn kinemes and emotions from labelled takes, save the model and switch to it. Esc stops the training"""

    bl_idname = "kineme.train"
    bl_label = "Train Model"

    name: StringProperty(name="Name", description="What to call the new model", default="My Model")

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        unready = in_sidebar(context) and not context.scene.kineme.corpus
        cls.poll_message_set("Choose a folder or manifest of takes first" if unready else BUSY)
        return not unready and not running

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        self.fetch(context.scene.kineme, names(Training))
        self.default(name=context.scene.kineme.model_name)
        return self.execute(context)

    def run(self, context: bpy.types.Context) -> set[str]:
        if not self.corpus:
            raise KinemeError("give the corpus: a manifest CSV, or a folder with a subfolder for each emotion")
        self._output = new_model_path(self.properties.name)
        only = [f"--emotions={self.emotions}"] if self.emotions.strip() else []
        corpus = Path(bpy.path.abspath(self.corpus)).absolute()
        return self.wait_for(context, Child("Training"), ["train", corpus, *only, "-o", self._output])


class LearnStyle(Styling, Learning, Sampled, bpy.types.Operator):
    """Adapt the model to a minute or more of the character's head motion, save that as a style and switch to it"""

    bl_idname = "kineme.learn_style"
    bl_label = "Learn Style"

    name: StringProperty(name="Name", description="What to call the style", default="My Style")

    @classmethod
    def refusal(cls, armature: bpy.types.Object) -> str | None:
        return BUSY if running else None

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        self.fetch(context.scene.kineme, ["source", "take_file"])
        self.default(name=context.scene.kineme.style_name)
        return self.execute(context)

    def act(self, context: bpy.types.Context, armature: bpy.types.Object) -> set[str]:
        from kineme_backend.formats.motions import write_motion
        from kineme_backend.formats.options import ReadOptions

        from ..takes import read_file

        self._output, file = new_model_path(self.properties.name), Path(bpy.path.abspath(self.take_file))
        motion = read_file(file, ReadOptions()) if self.take_file else self.take(context, armature)
        child = Child("Learning the style")
        take = child.folder / f"{bpy.path.clean_name(file.stem or armature.name)}.csv"
        write_motion(motion, take)
        base = [f"--model={model}"] if (model := model_file(context.scene)) else []
        return self.wait_for(context, child, ["style", take, *base, "-o", self._output])


CLASSES = (Train, LearnStyle)
