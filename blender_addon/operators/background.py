"""Operators whose work runs in a child process."""

from collections.abc import Sequence
from typing import Any

import bpy

from ..child import Child, running, stop_all
from ..ui.viewport import redraw
from .base import Operator

POLL_S = 0.1
BUSY = "Wait for the work that is running, or stop it with Esc"


class ChildOperator(Operator):
    """Waits for a child process: blocking for a script, and for a person in the background until Esc."""

    _child: Child
    _timer: Any

    def finish(self, context: bpy.types.Context, child: Child) -> None:
        raise NotImplementedError

    def wait_for(self, context: bpy.types.Context, child: Child, arguments: Sequence[object]) -> set[str]:
        self._child = child
        child.start(arguments)
        if not self.just_pressed:
            return self._check(context, wait=True)
        self._timer = context.window_manager.event_timer_add(POLL_S, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def _check(self, context: bpy.types.Context, wait: bool = False) -> set[str]:
        over = True
        try:
            if over := self._child.finished(wait):
                for note in self._child.notes:
                    self.say(note)
                self.finish(context, self._child)
        finally:
            if over:
                self._child.close()
        return {"FINISHED"} if over else {"PASS_THROUGH"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        result = {"CANCELLED"}
        if self._child.stopped or (event.type == "ESC" and event.value == "PRESS"):
            self.say(f"{self._child.title} stopped, and nothing was changed", "WARNING")
        elif event.type != "TIMER":
            return {"PASS_THROUGH"}
        else:
            with self.reporting():
                result = self._check(context)
        if result != {"PASS_THROUGH"}:
            self.cancel(context)
        return result

    def cancel(self, context: bpy.types.Context) -> None:
        # Blender also calls this when the file browser is dismissed, before any child has started.
        if hasattr(self, "_timer"):
            context.window_manager.event_timer_remove(self._timer)
            self._child.close()
            redraw()


class Stop(bpy.types.Operator):
    """Stop the training or tracking, as Esc does"""

    bl_idname = "kineme.stop"
    bl_label = "Stop"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("Nothing is running")
        return bool(running)

    def execute(self, context: bpy.types.Context) -> set[str]:
        stop_all()
        return {"FINISHED"}


CLASSES = (Stop,)
