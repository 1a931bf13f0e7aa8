"""Small videos with a flash and a beep at the same moment, in files with odd clocks."""

from fractions import Fraction

import av
import numpy as np

from tests.tracking.footage import FPS

SOUND_HZ = 48_000
CUE_S = 1.2
B_FRAMES = {"libx264": {"x264-params": "bframes=3:b-adapt=0:scenecut=0"}, "mpeg4": {"bf": "2"}}


def write_clip(
    path, *, start_s=0, pictures=(0, 2), sound=((0, 2),), codec="libx264", samples=None, dropped=(), restamped=False
):
    """`pictures` and each stretch of `sound` are from and to, in seconds after `start_s` on the file's clock.

    `samples` stand in for the beep. The frames with the `dropped` numbers are left out. `restamped` frames
    claim to be shown in the order of decoding, as those copied out of an AVI do.
    """
    if samples is None:
        times = np.arange(5 * SOUND_HZ) / SOUND_HZ
        samples = 0.8 * np.sin(2 * np.pi * 600 * times) * ((times >= CUE_S) & (times < CUE_S + 0.3))
    with av.open(str(path), "w") as container:
        options = B_FRAMES.get(codec, {})
        video = container.add_stream(codec, FPS, options)
        video.codec_context.width, video.codec_context.height = 64, 48
        packets = []
        if sound:
            audio = container.add_stream("pcm_s16le" if path.suffix == ".mkv" else "aac", SOUND_HZ, layout="mono")
        container.start_encoding()
        for number in sorted(set(range(*(round(FPS * time) for time in pictures))) - set(dropped)):
            frame = av.VideoFrame.from_ndarray(np.full((48, 64, 3), 255 * (number == CUE_S * FPS), np.uint8), "rgb24")
            frame.pts, frame.time_base = round(start_s * FPS) + number, Fraction(1, FPS)
            packets += video.encode(frame)
        packets += video.encode(None)
        for number, packet in enumerate(packets if restamped else ()):
            packet.pts = packet.dts = number
        for stretch in sound:
            for first in range(*(round(SOUND_HZ * time) for time in stretch), 960):
                block = av.AudioFrame.from_ndarray(samples[None, first : first + 960].astype(np.float32), "flt", "mono")
                block.sample_rate, block.time_base = SOUND_HZ, Fraction(1, SOUND_HZ)
                block.pts = round(start_s * SOUND_HZ) + first
                packets += audio.encode(block)
        packets += audio.encode(None) if sound else []
        container.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return path


def onsets(samples, rate_hz):
    """The seconds at which beeps begin."""
    loud = np.flatnonzero(abs(samples) > 0.3)
    return loud[np.diff(loud, prepend=-rate_hz) > rate_hz / 4] / rate_hz


def beeps(path):
    """In a video that Kineme wrote, by counting its samples."""
    with av.open(str(path)) as container:
        return onsets(np.hstack([frame.to_ndarray()[0] for frame in container.decode(audio=0)]), SOUND_HZ)


def flashes(path):
    with av.open(str(path)) as container:
        return [frame.time for frame in container.decode(video=0) if frame.to_ndarray(format="gray").mean() > 128]
