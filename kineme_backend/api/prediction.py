"""A score for a take, from a model that was trained on a numeric column."""

from pathlib import Path

from ..cleaning import clean
from ..core.files import PathLike
from ..emotion.regressor import describe_takes
from ..formats.motions import read_motion
from ..formats.options import ReadOptions
from ..model import Model, load_model
from ..motion import HeadMotion


def predict(motion: HeadMotion, model: Model | PathLike) -> float:
    """The model's estimate of its score. Only `evaluate` can say whether that is better than guessing the mean."""
    model = load_model(model)
    return float(model.regressor.estimates(describe_takes([clean(motion)], model.codebook))[0])


def predict_file(path: Path, model: Path, reading: ReadOptions) -> tuple[Path, float]:
    return path, predict(read_motion(path, reading), model)
