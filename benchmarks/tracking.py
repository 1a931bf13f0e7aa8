"""`kineme track` beside MediaPipe's Face Mesh, what it keeps of a quick motion, and its memory against length.

    python -m benchmarks.tracking

The first run installs MediaPipe in build/mediapipe.
"""

import subprocess
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import cv2
import numpy as np

from benchmarks.measure import KINEME, SHARED, process, table
from kineme_backend.api.render_settings import RenderSettings
from kineme_backend.api.rendering import render
from kineme_backend.media.frames import read_frames
from kineme_backend.media.writer import write_video
from kineme_backend.motion import AXES, HeadMotion
from kineme_backend.tracking.face_models import WHEEL, face_model_folder
from kineme_backend.tracking.jitter import remove_jitter
from kineme_backend.tracking.poses import track

WEBCAM = SHARED / "samples/video/cap12_edit.mp4"
PEER = Path(__file__).parents[1] / "build/mediapipe"
PEER_NEEDS = ["numpy<2", "opencv-python-headless<4.12", "protobuf<5", "absl-py", "attrs", "flatbuffers", "matplotlib"]
PEER_SCRIPT = """
import sys, cv2, mediapipe
video = cv2.VideoCapture(sys.argv[1])
with mediapipe.solutions.face_mesh.FaceMesh() as mesh:
    while (frame := video.read()[1]) is not None:
        mesh.process(cv2.cvtColor(frame, cv2.COLOR_BGR2RGB))
"""


def peer_python() -> Path:
    python = PEER / "bin/python"
    if not list(PEER.glob("lib/*/site-packages/mediapipe")):
        subprocess.run([sys.executable, "-m", "venv", PEER], check=True)
        # Face Mesh needs neither JAX nor the sound and text libraries that the wheel asks for.
        for packages in PEER_NEEDS, ["--no-deps", WHEEL]:
            subprocess.run([python, "-m", "pip", "install", "--quiet", *packages], check=True)
    return python


def repeated(video: Path, count: int, path: Path) -> Path:
    """The same packets over and over."""
    with av.open(str(video)) as source, av.open(str(path), "w") as target:
        stream = source.streams.video[0]
        copy = target.add_stream_from_template(stream)
        for lap in range(count):
            source.seek(0)
            for packet in source.demux(stream):
                if packet.dts is not None:
                    packet.pts, packet.dts = (time + lap * stream.duration for time in (packet.pts, packet.dts))
                    packet.stream = copy
                    target.mux(packet)
    return path


def speeds(folder: Path) -> Iterator[list[object]]:
    large = folder / "large.mp4"
    write_video((frame.whole((960, 720)) for frame in islice(read_frames(WEBCAM, ""), 450, 800)), large, 25)
    videos = {
        "webcam, 400x300, 53 s": WEBCAM,
        "the same, 214 s": repeated(WEBCAM, 4, folder / "long.mp4"),
        "its liveliest part, 960x720, 56 s": repeated(large, 4, folder / "lively.mp4"),
    }
    for name, video in videos.items():
        ours, our_peak = process(*KINEME, "track", video, "-o", folder / "track.csv")
        theirs, their_peak = process(peer_python(), "-c", PEER_SCRIPT, video)
        yield [name, ours, theirs, ours / theirs, our_peak, their_peak]


def quick_motions(folder: Path) -> Iterator[list[object]]:
    times = np.arange(75) / 25
    wave = np.sin(2 * np.pi * 3 * times)

    def kept(video: Path, axis: int, degrees: float) -> list[float]:
        motion = track(video)
        return [np.polyfit(degrees * wave, one.angles[:, axis], 1)[0] for one in (motion, remove_jitter(motion))]

    for axis, name in enumerate(AXES):
        motion = HeadMotion(times, np.outer(5 * wave, np.eye(3)[axis]))
        render(motion, folder / "quick.mp4", RenderSettings(fps=25, labels=False))
        yield [f"the character's {name}, ±5°", *kept(folder / "quick.mp4", axis, 5)]
    frame = next(read_frames(WEBCAM, ""))
    for degrees in 2, 5:
        turns = (cv2.getRotationMatrix2D((210, 260), degrees * value, 1) for value in wave)
        write_video((cv2.warpAffine(frame.whole(frame.size), m, frame.size) for m in turns), folder / "quick.mp4", 25)
        yield [f"a webcam frame rolled ±{degrees}°", *kept(folder / "quick.mp4", 2, degrees)]


def main() -> None:
    face_model_folder()
    process(peer_python(), "-c", "import cv2, mediapipe")
    with TemporaryDirectory() as name:
        header = ["video", "Kineme, s", "Face Mesh, s", "ratio", "Kineme, MB", "Face Mesh, MB"]
        table("Tracking, as whole processes", header, speeds(Path(name)))
        table("The share of a 3 Hz motion that is kept", ["motion", "tracked", "smoothed"], quick_motions(Path(name)))


if __name__ == "__main__":
    main()
