"""A sound, or a video's sound, on the clock that a player shows."""

from collections.abc import Generator, Iterable, Iterator
from itertools import chain, groupby
from operator import itemgetter
from typing import Any

import av
import numpy as np

from ..core.arrays import Array
from ..core.errors import KinemeError
from ..core.files import PathLike
from .containers import Clock, decode, open_media

JITTER_S = 0.1
"""Sound that is stamped within this of where its samples lead has no gap."""
MAX_GAP_S = 86_400


def read_sound(path: PathLike, rate_hz: int, layout: str, start_s: float | None = 0.0) -> Generator[Array, None, None]:
    """(channels, n) blocks of a sound or a video's sound, "mono" or "stereo", with NaN where the file has none.

    They begin `start_s` into the file, as a player counts, or with None at the first sample that it has.
    """
    with open_media(path, "cannot be read as sound; save it again as WAV, FLAC or MP3") as container:
        streams = [stream for stream in container.streams.audio if stream.codec_context]
        if not streams:
            raise KinemeError(f"{path}: holds no sound that can be decoded")
        stream = max(streams, key=lambda stream: av.stream.Disposition.default in stream.disposition)
        if not container.streams.video:
            # With no pictures to keep in step with, an encoder's delay is no part of the sound.
            start_s = start_s or None
        frames, given, time = decode(container.demux(stream), path), 0, None
        for (time, _), run in groupby(_in_runs(frames, Clock(container)), itemgetter(0)):
            start_s = time if start_s is None else start_s
            gap = round((time - start_s) * rate_hz) - given
            if gap > MAX_GAP_S * rate_hz:
                raise KinemeError(f"{path}: its sound has a gap of over a day; save it again as WAV, FLAC or MP3")
            for block in chain(_missing(gap, layout, rate_hz), _resampled(run, rate_hz, layout, skip=max(-gap, 0))):
                given += block.shape[1]
                yield block
        if time is None:
            raise KinemeError(f"{path}: holds no sound that can be decoded")


def _in_runs(frames: Iterable[Any], clock: Clock) -> Iterator[tuple[tuple[float, Any], Any]]:
    """Each frame after its run's start and format. A run has no gap or overlap, and one format of samples."""
    run: tuple[float, Any] = 0.0, None
    end_s = None
    for frame in frames:
        time, kind = clock.time(frame.time, end_s), (frame.format.name, frame.layout.name, frame.sample_rate)
        if end_s is None or abs(time - end_s) > JITTER_S:
            run, end_s = (time, kind), time
        elif kind != run[1]:
            run = end_s, kind
        end_s += frame.samples / frame.sample_rate
        yield run, frame


def _missing(count: int, layout: str, rate_hz: int) -> Iterator[Array]:
    for done in range(0, count, rate_hz):
        yield np.full((len(av.AudioLayout(layout).channels), min(rate_hz, count - done)), np.nan, np.float32)


def _resampled(run: Iterable[tuple[Any, Any]], rate_hz: int, layout: str, skip: int) -> Iterator[Array]:
    resampler = av.AudioResampler("fltp", layout, rate_hz, frame_size=rate_hz)
    for frame in chain(map(itemgetter(1), run), [None]):
        for block in resampler.resample(frame):
            yield np.nan_to_num(block.to_ndarray()[:, skip:])
            skip = max(skip - block.samples, 0)
