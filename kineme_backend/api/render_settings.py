"""What can be chosen about a render."""

from dataclasses import dataclass
from typing import Annotated

from ..core.options import FRAME_RATES, Option, Settings
from ..retarget.settings import BODY, EXPRESSION, EYES, LayerSettings

ENGINES = ("preview", "workbench", "eevee", "cycles")
MIN_SIDE, MAX_SIDE = 16, 8192
GALLERY_SIZE, CONVERSATION_SIZE = (240, 240), (960, 540)


@dataclass(frozen=True)
class RenderSettings(Settings):
    """How a video is drawn."""

    size: Annotated[
        tuple[int, int],
        Option("The width and height of each take's picture.", MIN_SIDE, MAX_SIDE, unit="pixels", separator="x"),
    ] = (512, 512)
    fps: Annotated[
        float | None, Option("Frames a second.", *FRAME_RATES, automatic="the take's if usual and at most 30, else 30")
    ] = None
    engine: Annotated[
        str | None,
        Option("What draws.", choices=ENGINES, automatic="preview, or workbench for image textures", parse=str.lower),
    ] = None
    samples: Annotated[
        int | None, Option("For each pixel: more are smoother and slower.", 1, 4096, automatic="the rig's own, or few")
    ] = None
    labels: Annotated[bool, Option("Burn in the kineme, the recognised emotion and the movement.")] = True
    eyes: Annotated[bool | None, EYES] = None
    per_row: Annotated[
        int | None,
        Option("Of takes side by side.", 1, MAX_SIDE // MIN_SIDE, automatic="up to four in one row, else a square"),
    ] = None
    body: Annotated[bool | None, BODY] = None
    expression: Annotated[bool, EXPRESSION] = True
    look_at: Annotated[str | None, Option("The name of an object or a character that the head faces.")] = None

    @property
    def layer(self) -> LayerSettings:
        """How the character is keyed."""
        return LayerSettings(eyes=self.eyes, body=self.body, expression=self.expression, look_at=self.look_at)
