"""From a file of motion, or a video, to a file of annotations."""

from pathlib import Path

from ..cleaning import clean
from ..core.errors import KinemeError
from ..core.files import PathLike, reading
from ..core.options import check_suffix
from ..corpus import with_head_size
from ..detectors.kinematics import WINDOWS, kinematic_tracks
from ..formats.annotations import SPAN_SUFFIXES, write_spans
from ..formats.motions import read_motion
from ..formats.options import ReadOptions
from ..media import VIDEO_SUFFIXES
from ..model import load_model
from ..motion import HeadMotion
from ..outputs.writing import forcing, refuse_overwrite
from ..progress import log
from .detection import detect, movement_choices
from .settings import AnnotationSettings

OVERHANG_S = 0.5
"""A track may outlast its video by this much: trackers round the frame rate, and count frames from 0 or 1."""


def annotate(
    source: PathLike,
    output: PathLike,
    settings: AnnotationSettings | None = None,
    options: ReadOptions | None = None,
    *,
    force: bool = False,
) -> None:
    """Detect the movements in `source`, and write them as CSV, ELAN, Praat, ANVIL or text, by the output's suffix."""
    settings = settings or AnnotationSettings()
    video = settings.video or (Path(source) if Path(source).suffix.lower() in VIDEO_SUFFIXES else None)
    _check(source, Path(output), video, settings)
    model = load_model(settings.model) if settings.model else None
    if model:
        _ = model.detector  # A model without one is refused, and before the long work.
    motion = with_head_size(clean(read_motion(source, options)), settings.head_size)
    if settings.video:
        _check_fit(motion, source, settings.video)
    spans = detect(motion, model)
    tiers = {settings.tier: spans} | (kinematic_tracks(motion) if settings.kinematics else {})
    choices = movement_choices(settings.tier, model)
    with forcing(force):
        if settings.review and video:
            from .review import write_review

            write_review(video, motion, spans, settings.review)
        write_spans(tiers, output, media=video, add_to=settings.add_to, end_s=motion.end_s, choices=choices)
    if not spans:
        log.info(f"{source}: no movement was found")


def _check_fit(motion: HeadMotion, source: PathLike, video: Path) -> None:
    """Refuse a track that shares no time with its video, and tell of one that reaches past it."""
    from ..media.timing import picture_times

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
    check_suffix(output, SPAN_SUFFIXES, "movements")
    if not settings.tier.strip() or (settings.kinematics and settings.tier in WINDOWS):
        raise KinemeError(f"the tier of movements cannot be named {settings.tier!r}; choose another with --tier")
    for path in filter(None, (settings.video, settings.add_to)):
        with reading(path):
            path.stat()
    refuse_overwrite(output, [source, video, settings.model])
    if settings.review:
        from ..media.writer import written_path

        if video is None:
            raise KinemeError(f"{source}: is not a video; name its footage with --video to get a review")
        refuse_overwrite(written_path(settings.review), [source, video])
