"""Frames to an H.264 MP4, a GIF or a folder of PNGs: streamed, and written whole or not at all."""

import re
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from fractions import Fraction
from itertools import chain, islice
from pathlib import Path
from typing import Any

import av
import av.filter
import numpy as np

from ..core.arrays import Array
from ..core.errors import KinemeError
from ..core.files import PathLike, reading
from ..core.options import check_suffix
from ..outputs.writing import whole_file, whole_folder
from ..progress import log
from .sound import read_sound

SUFFIXES = (".mp4", ".mov", ".gif", ".png")
WITH_SOUND = (".mp4", ".mov")
SOUND_HZ = 48_000
GIF_MAX_FPS = 50
"""Browsers slow down anything faster."""
GIF_PALETTE_BYTES = 40_000_000
"""So much of a GIF's frames waits in memory to share a palette."""


def written_path(path: PathLike) -> Path:
    """What `write_video` makes for `path`: that file or, for NAME.png, the folder NAME."""
    return Path(path).with_suffix("") if check_suffix(path, SUFFIXES, "a video") == ".png" else Path(path)


def check_sound(sound: PathLike, path: PathLike) -> None:
    """Refuse, before any long work, a sound that cannot go into `path`."""
    if Path(path).suffix.lower() in (".gif", ".png"):
        raise KinemeError(f"{path}: pictures cannot hold sound; write an .mp4, or leave the sound out")
    with closing(_samples(sound)) as samples:
        next(samples, None)


def write_video(
    frames: Iterable[Array],
    path: PathLike,
    fps: float,
    *,
    sound: PathLike | None = None,
    sound_start_s: float = 0.0,
    inputs: Iterable[PathLike | None] = (),
) -> Path:
    """Write (height, width, 3) RGB bytes in the format that the suffix picks, and return `written_path(path)`.

    The sound may be a video's. The first frame falls `sound_start_s` into it, and it is cut where the frames end.
    """
    target, suffix = written_path(path), Path(path).suffix.lower()
    if sound is not None:
        check_sound(sound, path)
    if suffix == ".png":
        _write_pngs(frames, target)
        return target
    rate = Fraction(fps).limit_denominator(1001)
    with whole_file(target, [*inputs, sound]) as scratch:
        frames = iter(frames)
        if (first := next(frames, None)) is None:
            raise KinemeError(f"{path}: there are no frames to write")
        try:
            if suffix == ".gif":
                _write_gif(first, frames, scratch, rate)
            else:
                _write_h264(first, frames, scratch, rate, None if sound is None else _samples(sound, sound_start_s))
        except av.FFmpegError as error:
            raise KinemeError(f"{path}: cannot be written: {error.strerror}") from error
    return target


def _samples(path: PathLike, start_s: float = 0.0) -> Generator[Array, None, None]:
    """(2, n) blocks at `SOUND_HZ`, and silence for ever after the sound's end."""
    yield from map(np.nan_to_num, read_sound(path, SOUND_HZ, "stereo", start_s))
    while True:
        yield np.zeros((2, 1024), np.float32)


def _write_h264(first: Array, rest: Iterator[Array], path: Path, rate: Fraction, sound: Iterator[Array] | None) -> None:
    height, width = first.shape[:2]
    padding = ((0, height % 2), (0, width % 2), (0, 0))
    if odd := height % 2 or width % 2:
        log.info(f"{path.name}: players need an even size, so it is {width + width % 2}x{height + height % 2}")
    with av.open(str(path), "w", options={"movflags": "+faststart"}) as container:
        video: Any = container.add_stream("libx264", rate, {"preset": "veryfast", "crf": "18"})
        codec = video.codec_context
        codec.width, codec.height, codec.pix_fmt = width + width % 2, height + height % 2, "yuv420p"
        # A fixed count of threads gives the same bytes on any number of cores.
        codec.thread_type, codec.thread_count = "FRAME", 2
        # FFmpeg converts RGB with the BT.601 matrix, and players guess another for large pictures unless told.
        codec.colorspace = 6
        audio: Any = container.add_stream("aac", SOUND_HZ, layout="stereo") if sound else None
        waiting, heard = np.zeros((2, 0), np.float32), 0
        for index, pixels in enumerate(chain([first], rest)):
            frame = av.VideoFrame.from_ndarray(np.pad(pixels, padding, "edge") if odd else pixels, "rgb24")
            frame.pts = index
            container.mux(video.encode(frame))
            if sound and (due := round((index + 1) * SOUND_HZ / rate) - heard):
                while waiting.shape[1] < due:
                    waiting = np.hstack([waiting, next(sound)])
                block = av.AudioFrame.from_ndarray(waiting[:, :due].copy(), "fltp", "stereo")
                block.sample_rate, block.pts = SOUND_HZ, heard
                container.mux(audio.encode(block))
                waiting, heard = waiting[:, due:], heard + due
        for stream in filter(None, (video, audio)):
            container.mux(stream.encode(None))


def _write_gif(first: Array, rest: Iterator[Array], path: Path, rate: Fraction) -> None:
    step = -(-rate // GIF_MAX_FPS)
    frames, rate = enumerate(islice(chain([first], rest), None, None, step)), rate / step
    with av.open(str(path), "w") as container:
        stream: Any = container.add_stream("gif", rate)
        codec = stream.codec_context
        codec.width, codec.height, codec.pix_fmt = first.shape[1], first.shape[0], "pal8"
        for lead in frames:
            graph = av.filter.Graph()
            source = graph.add_buffer(
                width=codec.width, height=codec.height, format=av.VideoFormat("rgb24"), time_base=1 / rate
            )
            split, palette = graph.add("split"), graph.add("palettegen")
            use = graph.add("paletteuse", "dither=none")
            graph.link_nodes(source, split, use, graph.add("buffersink"))
            split.link_to(palette, 1)
            palette.link_to(use, 0, 1)
            graph.configure()
            for index, pixels in chain([lead], islice(frames, GIF_PALETTE_BYTES // first.nbytes)):
                frame = av.VideoFrame.from_ndarray(pixels, "rgb24")
                frame.pts, frame.time_base = index, 1 / rate
                graph.push(frame)
            graph.push(None)
            for _ in range(lead[0], index + 1):
                container.mux(stream.encode(graph.pull()))
        container.mux(stream.encode(None))


def _write_pngs(frames: Iterable[Array], folder: Path) -> None:
    from PIL import Image

    def refuse_other_files() -> None:
        ours = re.compile(rf"{re.escape(folder.name)}_\d{{6,}}\.png")
        if folder.exists() and not (folder.is_dir() and all(ours.fullmatch(file.name) for file in folder.iterdir())):
            raise KinemeError(f"{folder}: exists, and holds more than an earlier render's frames; choose another name")

    with reading(folder):
        refuse_other_files()
    with whole_folder(folder) as scratch:
        for number, pixels in enumerate(frames, 1):
            Image.fromarray(pixels).save(scratch / f"{folder.name}_{number:06}.png", compress_level=1)
        refuse_other_files()
