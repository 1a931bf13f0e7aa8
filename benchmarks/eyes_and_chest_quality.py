"""Blinks, gaze and chest over five minutes, and the learnt chest against actors that it has not seen."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile

from kineme_backend.api.accompanying import with_chest
from kineme_backend.api.generation import emotions_of, generate_many
from kineme_backend.core.arrays import Array
from kineme_backend.formats import read_corpus
from kineme_backend.model import Model
from kineme_backend.motion import HeadMotion
from kineme_backend.synthesis.direction import Direction, Sound
from kineme_backend.synthesis.training.chest_fitting import fit_chest
from tools.default_model import with_recorded_chest

from .liveliness import figures, gaze
from .measure import SHARED, table

SECONDS, FPS, SEEDS = 300, 60, 5
LINES_A_TURN = 3
AT_FACE_DEG = 4.0
BANDS_HZ = (0.4, 1, 2, 4, 8)


def dialogue(folder: Path) -> Path:
    """Five minutes of RAVDESS's sentences, cut to their voice, with a short pause after each and a long one a turn."""
    parts = []
    for number, path in enumerate(sorted((SHARED / "corpora" / "ravdess" / "audio").iterdir()), 1):
        samples, rate_hz = soundfile.read(path)
        loud = np.flatnonzero(np.abs(samples) > 0.05 * np.abs(samples).max())
        parts += [samples[loud[0] : loud[-1]], np.zeros(round(rate_hz * (0.35 if number % LINES_A_TURN else 1.2)))]
    soundfile.write(folder / "dialogue.wav", np.resize(np.concatenate(parts), SECONDS * rate_hz), rate_hz)
    return folder / "dialogue.wav"


def ranges(sound: Path, seeds: int = SEEDS) -> Iterator[list[str]]:
    plain = Direction(seconds=SECONDS, fps=FPS, eyes=True, body=True)
    cases = {emotion: replace(plain, emotion=emotion) for emotion in sorted(emotions_of())}
    cases |= {f"{emotion}, speaking": replace(direction, audio=sound) for emotion, direction in cases.items()}
    cases["neutral, listening"] = replace(plain, heard=(Sound(sound),))
    for name, direction in cases.items():
        takes = [take.motion for take in generate_many(replace(direction, seed=seed) for seed in range(seeds))]
        rows = np.array([[*figures(m).values(), 100 * np.mean(np.hypot(*gaze(m).T) < AT_FACE_DEG)] for m in takes])
        cells = zip(rows.min(axis=0), rows.max(axis=0), (0, 0, 0, 2, 2, 2, 0), strict=True)
        yield [name, *(f"{low:.{digits}f} to {high:.{digits}f}" for low, high, digits in cells)]


def likeness(takes: list[HeadMotion]) -> list[str]:
    """How the chests of clips at 30 Hz go with their heads."""
    pairs = [[angles - angles.mean(axis=0) for angles in (take.angles, np.asarray(take.chest))] for take in takes]
    heads, chests = (np.vstack(side) for side in zip(*pairs, strict=True))
    speeds = np.hstack([np.linalg.norm(np.diff(pair, axis=1), axis=2) for pair in pairs])
    cells = (
        np.median([chest.std(axis=0) / head.std(axis=0) for head, chest in pairs], axis=0),
        np.corrcoef(heads.T, chests.T).diagonal(3),
        np.corrcoef(speeds)[0, 1:],
        np.sqrt(np.mean([_band_powers(np.diff(chest, axis=0) * 30) for _, chest in pairs], axis=0)),
    )
    return [", ".join(f"{value:.2f}" for value in cell) for cell in cells]


def _band_powers(velocities: Array) -> Array:
    window = np.hanning(len(velocities))
    powers = 2 * (np.abs(np.fft.rfft(velocities.T * window)) ** 2).sum(axis=0) / (len(window) * window @ window)
    return np.histogram(np.fft.rfftfreq(len(window), 1 / 30), (0, *BANDS_HZ), weights=powers)[0]


def held_out() -> Iterator[list[str]]:
    clips = [with_recorded_chest(clip) for clip in read_corpus(SHARED / "corpora" / "mpi")]
    made: list[HeadMotion] = []
    for speaker in sorted({str(clip.speaker) for clip in clips}):
        model = Model().with_parts(chest=fit_chest([clip.motion for clip in clips if clip.speaker != speaker]))
        heads = [replace(clip.motion, chest=None) for clip in clips if clip.speaker == speaker]
        made += [with_chest(head, len(made) + seed, model) for seed, head in enumerate(heads)]
    yield ["Recorded", *likeness([clip.motion for clip in clips])]
    yield ["Generated", *likeness(made)]
    copies = [replace(m, chest=0.4 * m.at(m.times - 0.2).angles) for m in made]
    yield ["0.4 of the head, 0.2 s late", *likeness(copies)]


def main() -> None:
    header: tuple[str, ...] = (
        "Blinks a minute",
        "Gaze under 15 deg/s, %",
        "Saccades a minute",
        "Chest: pitch",
        "Yaw",
        "Roll",
    )
    with TemporaryDirectory() as folder:
        title = f"{SECONDS} s at {FPS} fps, over {SEEDS} seeds"
        table(title, ("Take", *header, "Looking at the face, %"), ranges(dialogue(Path(folder))))
    header = "Spread against the head's", "Correlation of angles", "Of speeds", f"Deg/s in bands up to {BANDS_HZ} Hz"
    table("MPI's heads, each actor held out in turn", ("Chest", *header), held_out())


if __name__ == "__main__":
    main()
