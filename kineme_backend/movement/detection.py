"""A take's head movements, by a model's detector or by the one that needs no training."""

from typing import TYPE_CHECKING

from ..core.errors import KinemeError
from ..core.files import PathLike
from ..detectors.rules import detect_by_rules
from ..detectors.signals import even_pieces, space_of
from ..detectors.strokes import NAMES, REPETITIONS
from ..model import Model, load_model
from ..motion import HeadMotion
from ..spans import Span

if TYPE_CHECKING:
    from ..detectors.detector import Detector


def detect(motion: HeadMotion, model: Model | PathLike | None = None) -> list[Span]:
    """The head's movements, in order and on the motion's clock; none lies in a long gap.

    The model's detector is used if it has one. Without, the labels are nod, up-nod, shake, turn and tilt.
    `extra["repetition"]` is single or repeated.
    """
    detector = _detector(model)
    space = detector.space if detector else space_of([motion])
    if space == "angles" and motion.present.any() and not motion.has_angles:
        raise KinemeError(f"{motion.source.name}: is a 2D track, but the detector was trained on 3D angles")
    if not (pieces := even_pieces(motion, space)):
        return []
    return detector.detect(pieces) if detector else detect_by_rules(pieces, space)


def movement_choices(tier: str, model: Model | PathLike | None = None) -> dict[str, tuple[str, ...]]:
    """All that `detect` could say, as `write_spans` takes it. Only an ensemble has labels of its own."""
    detector = _detector(model)
    return {tier: getattr(detector, "labels", NAMES), f"{tier}.repetition": REPETITIONS}


def _detector(model: Model | PathLike | None) -> "Detector | None":
    loaded = None if model is None else load_model(model)
    return loaded.detector if loaded and "detector" in loaded.parts else None
