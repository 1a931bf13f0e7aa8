"""From a file of motion, or a video, to a file of annotations."""

from dataclasses import dataclass
from pathlib import Path

from ..cleaning import clean
from ..errors import KinemeError
from ..files import PathLike, reading, refuse_overwrite
from ..formats import SPAN_SUFFIXES, VIDEO_SUFFIXES, ReadOptions, read_motion, write_spans
from ..model import load_model
from ..progress import log
from . import detect
from .kinematics import WINDOWS, kinematic_tracks

TIER = "head-movements"


@dataclass(frozen=True)
class AnnotationSettings:
    """
    model: made by `train_detector`. By default the untrained detector is used.
    kinematics: whether to add a tier each for velocity, acceleration and jerk.
    add_to: an annotation file whose tiers are all kept beside the new ones.
    video: the footage that a track was made from, where the input is not the video itself.
    review: a video to write, with the pose, the jerk and the labels over the footage.
    """

    model: Path | None = None
    tier: str = TIER
    kinematics: bool = False
    add_to: Path | None = None
    video: Path | None = None
    review: Path | None = None


def annotate(
    source: PathLike, output: PathLike, settings: AnnotationSettings | None = None, options: ReadOptions | None = None
) -> None:
    """Detect the movements in `source`, and write them as CSV, ELAN, Praat or ANVIL, by the output's suffix."""
    settings = settings or AnnotationSettings()
    video = settings.video or (Path(source) if Path(source).suffix.lower() in VIDEO_SUFFIXES else None)
    _check(source, Path(output), video, settings)
    model = load_model(settings.model) if settings.model else None
    if model:
        _ = model.detector  # A model without one is refused, and before the long work.
    motion = clean(read_motion(source, options))
    spans = detect(motion, model)
    if settings.review and video:
        from ..video.review import write_review

        write_review(video, motion, spans, settings.review)
    tiers = {settings.tier: spans} | (kinematic_tracks(motion) if settings.kinematics else {})
    write_spans(tiers, output, media=video, add_to=settings.add_to)
    if not spans:
        log.info(f"{source}: no movement was found")


def _check(source: PathLike, output: Path, video: Path | None, settings: AnnotationSettings) -> None:
    if output.suffix.lower() not in map(str.lower, SPAN_SUFFIXES):
        raise KinemeError(f"{output}: movements are written as {', '.join(SPAN_SUFFIXES)}; end the name with one")
    if not settings.tier.strip() or (settings.kinematics and settings.tier in WINDOWS):
        raise KinemeError(f"the tier of movements cannot be named {settings.tier!r}; choose another with --tier")
    for path in filter(None, (settings.video, settings.add_to)):
        with reading(path):
            path.stat()
    refuse_overwrite(output, [source, video, settings.model])
    if settings.review:
        from ..video.writer import written_path

        if video is None:
            raise KinemeError(f"{source}: is not a video; name its footage with --video to get a review")
        refuse_overwrite(written_path(settings.review), [source, video])
