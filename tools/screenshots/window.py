"""Inside Blender: work its window as a person would. A tour is a generator that yields to let Blender redraw."""

import os
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import bpy
from PIL import Image

Steps = Iterator[None]
PAUSE_S = 0.15


def character() -> Any:
    return bpy.data.objects.get("Kineme Character")


class Window:
    def __init__(self, scratch: Path, output: Path) -> None:
        self.scratch, self.output = scratch, output
        self._originals: list[type] = []
        self._shown: list[type] = []
        self._layouts = 0
        self.clicks = 0
        self._mouse = {"x": 0, "y": 0}
        self.last = Image.new("RGB", (1, 1))

    @property
    def window(self) -> Any:
        return bpy.context.window_manager.windows[0]

    @property
    def view(self) -> Any:
        return self.area("VIEW_3D")

    def area(self, kind: str) -> Any:
        return next((area for area in self.window.screen.areas if area.type == kind), None)

    def region(self, kind: str) -> Any:
        return next(region for region in self.view.regions if region.type == kind)

    def inside(self, kind: str = "WINDOW") -> Any:
        return bpy.context.temp_override(window=self.window, area=self.view, region=self.region(kind))

    def settle(self, redraws: int = 4) -> Steps:
        for _ in range(redraws):
            for area in self.window.screen.areas:
                area.tag_redraw()
            yield

    def until(self, what: str, done: Callable[[], object], seconds: float = 60) -> Steps:
        deadline = time.monotonic() + seconds
        while not done():
            if time.monotonic() > deadline:
                raise AssertionError(f"waited in vain for {what}")
            yield
        print(f"checked: {what}", flush=True)

    def point(self, kind: str, across: float, down: int) -> Steps:
        """Move the mouse to a share of a region's width, this many pixels under its top."""
        region = self.region(kind)
        yield from self._move(round(region.x + across * region.width), region.y + region.height - down)

    def _move(self, x: int, y: int) -> Steps:
        self._mouse = {"x": x, "y": y}
        for _ in range(2):
            self.window.event_simulate("MOUSEMOVE", "NOTHING", **self._mouse)
            yield

    def press(self, key: str, **modifiers: bool) -> Steps:
        self.clicks += key == "LEFTMOUSE"
        for value in ("PRESS",) if key.startswith("WHEEL") else ("PRESS", "RELEASE"):
            self.window.event_simulate(key, value, **self._mouse, **modifiers)
            yield
        yield

    def click_at(self, x: int, y: int) -> Steps:
        """Pixels from the window's top left corner, for what lies outside the 3D view."""
        yield from self._move(x, self.window.height - y)
        yield from self.press("LEFTMOUSE")

    def click(self, kind: str, across: float, down: int) -> Steps:
        yield from self.point(kind, across, down)
        yield from self.press("LEFTMOUSE")
        yield from self.settle(2)

    def choose(self, across: float, down: int, key: str) -> Steps:
        """Open a menu in the sidebar, and pick an entry by its underlined letter."""
        yield from self.click("UI", across, down)
        yield from self.press(key)

    def enter(self, across: float, down: int, number: float) -> Steps:
        """Type into a field in the sidebar."""
        yield from self.click("UI", across, down)
        for digit in str(number):
            key = {".": "PERIOD", "-": "MINUS"}.get(digit, digit)
            self.window.event_simulate(f"NUMPAD_{key}", "PRESS", unicode=digit, **self._mouse)
            yield
        yield from self.press("RET")

    def browse(self, name: str) -> Steps:
        """Wait for the file browser, and name a file of the scratch folder in it."""
        yield from self.until("the file browser opens", lambda: self.area("FILE_BROWSER"), 10)
        parameters = self.area("FILE_BROWSER").spaces.active.params
        parameters.directory, parameters.filename = bytes(self.scratch), name
        yield

    def accept(self) -> Steps:
        """Press the file browser's own button."""
        with bpy.context.temp_override(window=self.window, area=self.area("FILE_BROWSER")):
            bpy.ops.file.execute()
        yield from self.until("the file browser closes", lambda: not self.area("FILE_BROWSER"), 10)
        yield from self.settle()

    def raise_timeline(self, pixels: int) -> Steps:
        """Drag the edge between the view and the timeline, which shows markers only if it is tall enough."""
        yield from self.point("WINDOW", 0.5, self.region("WINDOW").height + 2)
        self.window.event_simulate("LEFTMOUSE", "PRESS", **self._mouse)
        yield
        yield from self.point("WINDOW", 0.5, self.region("WINDOW").height - pixels)
        self.window.event_simulate("LEFTMOUSE", "RELEASE", **self._mouse)
        yield

    def invoke(self, operator: str, **properties: Any) -> Steps:
        """As its button does, with an undo step and the redo panel."""
        with self.inside("UI"):
            getattr(bpy.ops.kineme, operator)("INVOKE_DEFAULT", True, **properties)
        yield from self.settle(2)

    def pause_at(self, frame: int) -> Steps:
        with self.inside():
            bpy.ops.screen.animation_cancel(restore_frame=False)
        self.window.scene.frame_set(frame)
        yield from self.point("WINDOW", 0.3, 200)

    def show(self, *wanted: str) -> Steps:
        """Only these panels, open. Python cannot open a panel, so copies that start open take their places."""
        if not self._originals:
            classes = sys.modules[
                bpy.types.KINEME_PT_generate.__module__.replace("ui.generate", "registration")
            ].CLASSES
            self._shown = [item for item in classes if issubclass(item, bpy.types.Panel)]
            self._originals = list(self._shown)
        for panel in reversed(self._shown):
            bpy.utils.unregister_class(panel)
        self._shown, self._layouts = [], self._layouts + 1
        for original in self._originals:
            if original.__name__.removeprefix("KINEME_PT_") in wanted:
                parent = getattr(original, "bl_parent_id", "")
                changes: dict[str, Any] = {"bl_options": set(), "bl_parent_id": parent and f"{parent}_{self._layouts}"}
                self._shown.append(type(f"{original.__name__}_{self._layouts}", (original,), changes))
                bpy.utils.register_class(self._shown[-1])
        yield from self.settle()

    def picture(self, part: Any = None) -> Steps:
        """Keep the screen, or one area or region of it, as `self.last`. Blender's own screenshot is black here."""
        yield from self.settle()
        width, height = self.window.width, self.window.height
        pixels = (self.scratch / "Xvfb_screen0").read_bytes()[-4 * width * height :]
        self.last = Image.frombytes("RGB", (width, height), pixels, "raw", "BGRX")
        if part:
            self.last = self.last.crop((part.x, height - part.y - part.height, part.x + part.width, height - part.y))

    def save(self, name: str, *pictures: Image.Image) -> None:
        """Side by side."""
        sheet = Image.new("RGB", (sum(one.width for one in pictures), max(one.height for one in pictures)), "#3d3d3d")
        for index, picture in enumerate(pictures):
            sheet.paste(picture, (sum(one.width for one in pictures[:index]), 0))
        sheet.save(self.output / f"blender-{name}.webp", quality=90)


def run(tour: Callable[[Window], Steps], scratch: str, output: str) -> None:
    bpy.context.preferences.view.show_splash = False
    bpy.context.preferences.view.smooth_view = 0
    bpy.context.preferences.view.filebrowser_display_type = "SCREEN"
    window = Window(Path(scratch), Path(output))
    steps, errors = tour(window), []

    def complain(*error: Any) -> None:
        """Blender only prints an error in a panel or a handler, and goes on."""
        errors.append(error)
        traceback.print_exception(*error)

    def step() -> float | None:
        try:
            next(steps)
            return PAUSE_S
        except StopIteration:
            pass
        except Exception:
            complain(*sys.exc_info())
        sys.stdout.flush()
        os._exit(bool(errors))

    sys.excepthook = complain
    bpy.app.timers.register(step, first_interval=1, persistent=True)
