"""Head movements: velocity, acceleration and jerk; the detectors and their evaluation."""

from typing import TYPE_CHECKING

from ..errors import KinemeError
from ..motion import HeadMotion
from ..spans import Span
from .rules import detect_by_rules
from .signals import even_pieces, space_of
from .strokes import NAMES, REPETITIONS

if TYPE_CHECKING:
    from ..model import Model


def detect(motion: HeadMotion, model: "Model | None" = None) -> list[Span]:
    """The head's movements, in order and on the motion's clock; none lies in a long gap.

    The model's detector is used if it has one. Without, the labels are nod, up-nod, shake, turn and tilt.
    `extra["repetition"]` is single or repeated.
    """
    detector = model.detector if model and "detector" in model.parts else None
    space = detector.space if detector else space_of([motion])
    if space == "angles" and motion.present.any() and not motion.has_angles:
        raise KinemeError(f"{motion.source.name}: is a 2D track, but the detector was trained on 3D angles")
    if not (pieces := even_pieces(motion, space)):
        return []
    return detector.detect(pieces) if detector else detect_by_rules(pieces, space)


def movement_choices(tier: str, model: "Model | None" = None) -> dict[str, tuple[str, ...]]:
    """All that `detect` could say, as `write_spans` takes it. Only an ensemble has labels of its own."""
    detector = model.detector if model and "detector" in model.parts else None
    return {tier: getattr(detector, "labels", NAMES), f"{tier}.repetition": REPETITIONS}
