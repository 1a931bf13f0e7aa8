"""When a player shows each picture of a video, whatever time stamps its file has."""

from collections import deque
from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import chain
from typing import Any

import av

from ..core.errors import KinemeError
from ..core.files import PathLike
from ..progress import log
from .containers import Clock, decode, open_media

NOT_A_VIDEO = "not a video, or damaged or cut short"
MOST_REORDERED = 16
"""By how many frames H.264 and HEVC may decode a picture ahead of its turn."""
SLACK_S = 1.0


def picture_stream(container: Any, path: PathLike) -> Any:
    stream = container.streams.best("video")
    # FFmpeg would show a text file as a terminal's screen.
    if stream is None or stream.codec_context is None or container.format.name == "tty":
        raise KinemeError(f"{path}: not a video: it holds no pictures that can be decoded")
    return stream


def frame_rate(stream: Any) -> float:
    return float(stream.guessed_rate or stream.average_rate or 25)


def timed_pictures(container: Any, stream: Any, path: PathLike) -> Iterator[tuple[float, Any]]:
    """Each decoded picture after its time. The times rise, and are seconds from the start of the file."""
    clock, step_s, last_s = Clock(container), 1 / frame_rate(stream), None
    stamped = _avi_stamps if container.format.name == "avi" else _sorted_stamps
    for stamp, picture in stamped(decode(_packets(container, stream, path), path)):
        stamp_s = None if stamp is None else float(stamp * stream.time_base)
        time = max(clock.time(stamp_s, None if last_s is None else last_s + step_s), 0.0)
        last_s = time if last_s is None or time > last_s else last_s + step_s
        yield last_s, picture
    if last_s is None:
        raise KinemeError(f"{path}: {NOT_A_VIDEO} (no frame could be decoded)")


def picture_times(path: PathLike) -> tuple[float, float]:
    """The seconds at which a video's first picture appears and its last one ends. Quick, as none is decoded."""
    with open_media(path, NOT_A_VIDEO) as container:
        stream = picture_stream(container, path)
        clock, step_s, expected_s = Clock(container), 1 / frame_rate(stream), None
        first_s, end_s = float("inf"), 0.0
        for packet in filter(lambda packet: packet.size, _packets(container, stream, path)):
            # Packets come in the order of decoding, so it is those times that the clock can follow.
            stamps = [float(stamp * stream.time_base) for stamp in (packet.dts, packet.pts) if stamp is not None]
            time = clock.time(stamps[0] if stamps else None, expected_s)
            shown_s, expected_s = time + (stamps[-1] - stamps[0] if stamps else 0), time + step_s
            first_s = min(first_s, max(shown_s, 0.0))
            end_s = max(end_s, shown_s + (float((packet.duration or 0) * stream.time_base) or step_s))
    if expected_s is None:
        raise KinemeError(f"{path}: {NOT_A_VIDEO} (it has no frames)")
    return first_s, end_s


def _packets(container: Any, stream: Any, path: PathLike) -> Iterator[Any]:
    """The stream's packets. The others count toward the file's length, as the sound may outlast the pictures."""
    start_s, stated_s = (container.start_time or 0) / av.time_base, (container.duration or 0) / av.time_base
    is_avi, end_s = container.format.name == "avi", None
    for packet in container.demux():
        if is_avi:
            # AVI stores only when a frame is decoded, and FFmpeg's guess at when it is shown is wrong for B-frames.
            packet.pts = packet.dts
        if packet.pts is not None:
            reached_s = float((packet.pts + (packet.duration or 0)) * packet.time_base)
            end_s = reached_s if end_s is None else max(end_s, reached_s)
        if packet.stream.index == stream.index:
            yield packet
    # Some formats state their length, and others the time on their clock at which they end.
    if end_s is not None and end_s - start_s + SLACK_S < stated_s and abs(end_s - stated_s) > SLACK_S:
        log.warning(f"{path}: ends after {end_s - start_s:.1f} s, sooner than it states; it may have been cut short")


def _avi_stamps(pictures: Iterator[Any]) -> Iterator[tuple[int | None, Any]]:
    """A picture is shown as it leaves the decoder, less the delay that B-frames gave the first one."""
    delay = None
    for picture in pictures:
        if delay is None and None not in (picture.dts, picture.pts):
            delay = picture.dts - picture.pts
        yield None if picture.dts is None else picture.dts - (delay or 0), picture


def _sorted_stamps(pictures: Iterator[Any]) -> Iterator[tuple[int | None, Any]]:
    """Pictures leave the decoder in the right order, but may carry stamps in the order in which they went in."""
    if (first := next(pictures, None)) is None:
        return
    depth = 0 if first.dts in (None, first.pts) else MOST_REORDERED
    waiting, stamps = deque[Any](), list[int]()

    def oldest() -> tuple[int | None, Any]:
        picture = waiting.popleft()
        return None if picture.pts is None else heappop(stamps), picture

    for picture in chain([first], pictures):
        waiting.append(picture)
        if picture.pts is not None:
            heappush(stamps, picture.pts)
        if len(waiting) > depth:
            yield oldest()
    while waiting:
        yield oldest()
