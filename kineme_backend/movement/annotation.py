"""From a file of motion, or a video, to a file of annotations."""

from dataclasses import dataclass
from pathlib import Path

from ..cleaning import clean
from ..errors import KinemeError
from ..files import PathLike, reading, refuse_overwrite
from ..formats import SPAN_SUFFIXES, VIDEO_SUFFIXES, ReadOptions, read_motion, write_spans
from ..model import load_model
from ..motion import HeadMotion
from ..progress import log
from . import detect, movement_choices
from .kinematics import WINDOWS, kinematic_tracks

TIER = "head-movements"
OVERHANG_S = 0.5
"""A track may outlast its video by this much: trackers round the frame rate, and count frames from 0 or 1."""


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
    if settings.video:
        _check_fit(motion, source, settings.video)
    spans = detect(motion, model)
    if settings.review and video:
        from ..video.review import write_review

        write_review(video, motion, spans, settings.review)
    tiers = {settings.tier: spans} | (kinematic_tracks(motion) if settings.kinematics else {})
    choices = movement_choices(settings.tier, model)
    write_spans(tiers, output, media=video, add_to=settings.add_to, end_s=motion.end_s, choices=choices)
    if not spans:
        log.info(f"{source}: no movement was found")


def _check_fit(motion: HeadMotion, source: PathLike, video: Path) -> None:
    """Refuse a track that shares no time with its video, and tell of one that reaches past it."""
    from ..video.timing import picture_times

    try:
        _, length_s = picture_times(video)
    except KinemeError as error:
        # An annotation tool may well play what FFmpeg cannot.
        log.warning(f"{error}; {source} was not checked against it")
        return
    first_s, last_s = motion.times[[0, -1]]
    if first_s >= length_s or last_s < 0:
        raise KinemeError(
            f"{source}: runs from {first_s:.1f} to {last_s:.1f} s, on another clock than the {length_s:.1f} s of "
            f"{video}; if they start together, move the track to 0 with `kineme convert`"
        )
    if first_s < -OVERHANG_S or last_s > length_s + OVERHANG_S:
        log.warning(
            f"{source}: {motion.duration_s:.1f} s of track, from {first_s:.1f} s, do not fit {length_s:.1f} s of video "
            f"in {video}; check that this is its footage, and the track's --rate or --time-unit"
        )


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
