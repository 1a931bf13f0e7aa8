"""How a motion is put on a rig."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from ..core.files import PathLike
from ..core.options import Option, Settings
from ..core.shipped import CHARACTER_FILES
from ..storage.keys import Key, stored

if TYPE_CHECKING:
    from ..motion import HeadMotion

LAST_FRAME = 1_048_574
"""Blender's timeline ends here."""
LONGEST_PAUSE = 30_000
"""Frames. A key that is further than this from all others was set by accident."""
EYES = Option(
    "Key the gaze and the blinks. Where the take has none, they follow from its head.",
    automatic="on for the shipped characters, and for a take that has them",
)
BODY = Option(
    "Key the chest. Where the take has none, it moves with the head and breathes.",
    label="Chest",
    automatic="on for a take that has it",
)
EXPRESSION = Option("On the shipped characters, move the jaw with the voice and show the emotion in the face.")


@stored("Look")
@dataclass(frozen=True)
class Look(Settings):
    """From `time` until the next look, the head faces the object named `target`, or ahead if that is empty."""

    time: Annotated[float, Key("time"), Option("Seconds from the motion's first sample.", -86_400, 86_400, unit="s")]
    target: Annotated[str, Key("target")] = ""
    amount: Annotated[float, Key("amount"), Option("How far the head turns.", 0, 1, label="Influence")] = 1.0


@stored("LayerSettings")
@dataclass(frozen=True)
class LayerSettings(Settings):
    """A layer keeps these in its .blend."""

    start_frame: Annotated[
        int | None,
        Key("start_frame"),
        Option("Where the motion's first sample lands.", -LAST_FRAME, LAST_FRAME, automatic="the scene's first frame"),
    ] = None
    neck_share: Annotated[
        float, Key("neck_share"), Option("How much of the rotation the neck takes. The head takes the rest.", 0, 1)
    ] = 0.5
    tolerance_deg: Annotated[
        float,
        Key("tolerance_deg"),
        Option(
            "Use few, editable keys, with the head within this many degrees of the motion. 0 keys every frame.",
            0,
            45,
            unit="degrees",
            name="tolerance",
            label="Simplify",
            slider_end=5,
        ),
    ] = 0.0
    eyes: Annotated[bool | None, Key("eyes"), EYES] = None
    look_at: Annotated[str | None, Key("look_at"), Option("The name of an object that the head faces.")] = None
    look_amount: Annotated[
        float, Key("look_amount"), Option("How far the head turns toward that object.", 0, 1, label="Influence")
    ] = 1.0
    looks: Annotated[tuple[Look, ...], Key("looks")] = ()
    """Changes of the target and the amount. `look_at` and `look_amount` hold until the first."""
    look_chest: Annotated[
        bool, Key("look_chest"), Option("Turn the chest too, toward a target far to one side.", label="Turn Chest")
    ] = True
    body: Annotated[bool | None, Key("body"), BODY] = None
    body_amount: Annotated[
        float, Key("body_amount"), Option("Scales the chest's movement.", 0, 3, label="Chest Amount")
    ] = 1.0
    expression: Annotated[bool, Key("expression"), EXPRESSION] = True

    def keys_eyes(self, motion: "HeadMotion", shipped: bool = False) -> bool:
        return shipped or motion.eyes is not None or motion.blink is not None if self.eyes is None else self.eyes

    def keys_chest(self, motion: "HeadMotion") -> bool:
        return motion.chest is not None if self.body is None else self.body

    def keys_spine(self, motion: "HeadMotion") -> bool:
        return self.keys_chest(motion) or (self.look_chest and bool(self.targets))

    @property
    def all_looks(self) -> list[Look]:
        """In order, from the one that holds at the start. Empty if none has a target."""
        looks = sorted(self.looks, key=lambda look: look.time)
        begun = [Look(0, self.look_at or "", self.look_amount), *(look for look in looks if look.time <= 0)]
        looks = [begun[-1], *(look for look in looks if look.time > 0)]
        return looks if any(look.target for look in looks) else []

    @property
    def targets(self) -> list[str]:
        return list(dict.fromkeys(look.target for look in self.all_looks if look.target))


RIG = Option(
    f"Your character's file, or a shipped character: {' or '.join(CHARACTER_FILES)}.",
    name="rig",
    automatic=next(iter(CHARACTER_FILES)),
)


@dataclass(frozen=True)
class RigChoice(Settings):
    """A character's file, and the names in it where they are not found automatically."""

    path: Annotated[PathLike | None, RIG] = None
    armature: Annotated[str | None, Option("Which character, where the rig's file has several.")] = None
    head: Annotated[str | None, Option("The rig's head bone, if it is not found.")] = None
    chest: Annotated[str | None, Option("The bone that carries the rig's neck, if it is not found.")] = None

    @property
    def shipped(self) -> str | None:
        """The shipped character that is meant: by no path, or by its name where there is no such file."""
        name = next(iter(CHARACTER_FILES)) if self.path is None else str(self.path).casefold()
        return name if name in CHARACTER_FILES and not (self.path and Path(self.path).is_file()) else None

    @property
    def file(self) -> Path | None:
        """None for a shipped character."""
        return None if self.shipped else Path(self.path or "")
