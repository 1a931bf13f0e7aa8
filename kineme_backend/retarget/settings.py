"""How a motion is put on a rig."""

from dataclasses import dataclass

from ..errors import KinemeError
from ..files import PathLike

LAST_FRAME = 1_048_574
"""Blender's timeline ends here."""


@dataclass(frozen=True)
class LayerSettings:
    """
    start_frame: where the motion's first sample lands; by default the scene's first frame.
    neck_share: how much of the rotation the neck takes, from 0 to 1. The head takes the rest.
    tolerance_deg: how far the head may stray so that it needs fewer keys; 0 keys every frame.
    eyes: whether the eyes hold their gaze; by default only the shipped character's do.
    look_at: the name of an object that the head faces, by `look_amount` from 0 to 1.
    """

    start_frame: int | None = None
    neck_share: float = 0.5
    tolerance_deg: float = 0.0
    eyes: bool | None = None
    look_at: str | None = None
    look_amount: float = 1.0

    def __post_init__(self) -> None:
        for name, value, low, high in (
            ("start frame", self.start_frame or 0, -LAST_FRAME, LAST_FRAME),
            ("neck share", self.neck_share, 0, 1),
            ("key tolerance", self.tolerance_deg, 0, 45),
            ("look amount", self.look_amount, 0, 1),
        ):
            if not low <= value <= high:
                raise KinemeError(f"the {name} must be from {low} to {high}, not {value}")


@dataclass(frozen=True)
class RigChoice:
    """A character's file, or None for the shipped one, and the names in it where they are not found automatically."""

    path: PathLike | None = None
    armature: str | None = None
    head: str | None = None
    chest: str | None = None
