"""Press an operator's button as a person does.

A Blender without a window has no events, so it calls neither `invoke` nor `modal`. Here Blender still makes the
operator, with its real properties and remembered values, and keeps it alive. Only the events and what needs a window
are stand-ins.
"""

import time
from types import SimpleNamespace

import bpy

PATIENCE_S = 300


class Overlaid:
    """An object with some of its attributes replaced."""

    def __init__(self, real, **replaced):
        vars(self).update(replaced, _real=real)

    def __getattr__(self, name):
        return getattr(self._real, name)


class Press:
    """One press of a button.

    `result` is what the operator last returned, and `opened` is "browser" or "dialog" if it asked for one. `timers` has
    the period of each timer that it has added and not removed, and `reports` a (level, message) for each report.
    """

    def __init__(self, name, **properties):
        self.opened, self.title, self.listening = None, None, False
        self.timers, self.reports = [], []
        self._failure = None
        self._class = getattr(bpy.types, f"KINEME_OT_{name}")
        self._stand_ins = {
            "options": SimpleNamespace(is_invoke=True, is_repeat=False),
            "report": lambda levels, message: self.reports.append((*levels, message)),
        }
        self._class.execute = lambda operator, _context: self._invoke(operator)
        # The second argument asks for an undo step, without which Blender would remember no values.
        getattr(bpy.ops.kineme, name)("EXEC_DEFAULT", True, **properties)
        if self._failure:
            raise self._failure

    def edit(self, **properties):
        """Change fields in the browser or the dialog. Returns whether `check` changed any in turn."""
        for name, value in properties.items():
            setattr(self.operator, name, value)
        return hasattr(self.operator, "check") and self._call("check")

    def confirm(self, **properties):
        assert self.opened
        self.edit(**properties)
        self.opened, self.result = None, self._call("execute")
        return self.result

    def dismiss(self):
        assert self.opened
        self._call("cancel")

    def send(self, kind, value="PRESS"):
        assert self.listening, "the operator has not asked for events, or has ended"
        self.result = self._call("modal", SimpleNamespace(type=kind, value=value))
        self.listening = not self.result & {"FINISHED", "CANCELLED"}
        return self.result

    def wait(self):
        """Let the timer tick until the operator ends."""
        (timer,) = self.timers
        deadline = time.monotonic() + PATIENCE_S
        while self.send("TIMER", "NOTHING") == {"PASS_THROUGH"}:
            assert time.monotonic() < deadline
            time.sleep(timer)
        return self.result

    def said(self, level):
        return " ".join(message for kind, message in self.reports if kind == level)

    def _invoke(self, operator):
        del self._class.execute
        self.operator = operator
        try:
            self.result = self._call("invoke", SimpleNamespace(type="LEFTMOUSE", value="RELEASE"))
        except Exception as failure:
            # Blender would only print it.
            self._failure, self.result = failure, {"CANCELLED"}
        if "RUNNING_MODAL" in self.result:
            # The window now owns the operator, and frees it when the add-on is unregistered.
            bpy.context.window_manager.modal_handler_add(operator)
        return self.result

    def _call(self, method, *event):
        manager = Overlaid(
            bpy.context.window_manager,
            fileselect_add=lambda _operator: self._open("browser"),
            invoke_props_dialog=lambda _operator, title=None, **_: self._open("dialog", title),
            modal_handler_add=lambda _operator: setattr(self, "listening", True),
            event_timer_add=lambda seconds, window: self.timers.append(seconds) or seconds,
            event_timer_remove=self.timers.remove,
        )
        # Blender looks up an operator's `options` and `report` before any attribute of its class.
        find, app = self._class.__getattribute__, bpy.app
        self._class.__getattribute__ = lambda operator, name: self._stand_ins.get(name) or find(operator, name)
        bpy.app = Overlaid(app, background=False)
        try:
            return getattr(self.operator, method)(Overlaid(bpy.context, window_manager=manager), *event)
        finally:
            bpy.app = app
            del self._class.__getattribute__

    def _open(self, what, title=None):
        self.opened, self.title = what, title
        return {"RUNNING_MODAL"}
