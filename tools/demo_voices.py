"""python -m tools.demo_voices FOLDER: speak the demo's lines again, with the Piper voices whose files are in FOLDER.

It needs piper-tts 1.9 or later. Piper speaks differently each time, so check the shot list's times afterwards.
"""

import csv
import sys
from pathlib import Path

import av
import numpy as np
from piper_tts import PiperVoice, SynthesisConfig

SCENE = Path(__file__).with_name("demo_scene")
PAUSE_S, PEAK, BITS_A_SECOND = 0.28, 0.8, 32_000


def speak(text: str, voice: PiperVoice, path: Path) -> None:
    pause = np.zeros(round(PAUSE_S * voice.config.sample_rate), np.float32)
    sentences = voice.synthesize(text, SynthesisConfig(volume=PEAK))
    samples = np.concatenate([part for each in sentences for part in (pause, each.audio_float_array)][1:])
    frame = av.AudioFrame.from_ndarray(samples[None].astype(np.float32), "fltp", "mono")
    frame.sample_rate, frame.pts = voice.config.sample_rate, 0
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libopus", 48_000, layout="mono", bit_rate=BITS_A_SECOND)
        container.mux([*stream.encode(frame), *stream.encode(None)])
    print(f"{path.name}: {len(samples) / frame.sample_rate:.2f} s")


if __name__ == "__main__":
    with (SCENE / "lines.csv").open(encoding="utf-8", newline="") as table:
        for row in csv.DictReader(table):
            voice_file = next(Path(sys.argv[1]).rglob(f"{row['voice']}.onnx"))
            speak(row["text"], PiperVoice.load(voice_file), SCENE / row["audio"])
