"""Training and analysing, as whole commands: `python -m benchmarks.emotion`."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from kineme_backend.api.training import SHIPPED_EMOTIONS
from kineme_backend.formats import read_corpus, write_motion
from kineme_backend.motion import HeadMotion

from .measure import KINEME, SHARED, process, table

MPI = SHARED / "corpora" / "mpi"


def rows(scratch: Path) -> Iterator[list[object]]:
    four = MPI, "--emotions", ",".join(SHIPPED_EMOTIONS)
    yield ["`train`, 519 clips", *process(*KINEME, "train", *four, "-o", scratch / "model.kineme")]
    yield ["`evaluate`, 519 clips in 8 folds", *process(*KINEME, "evaluate", *four)]
    yield ["`analyze --json`, one clip", *process(*KINEME, "analyze", min((MPI / "clips").iterdir()), "--json")]
    yield ["`analyze --json`, 1,052 clips", *process(*KINEME, "analyze", MPI / "clips", "--json")]
    idling = np.vstack([clip.motion.resample(30).angles for clip in read_corpus(SHARED / "corpora" / "reactidle")])
    for minutes in 10, 100:
        write_motion(HeadMotion.at_rate(np.resize(idling, (minutes * 1800, 3)), 30), scratch / "take.csv")
        yield [
            f"`analyze --json`, a take of {minutes} min",
            *process(*KINEME, "analyze", scratch / "take.csv", "--json"),
        ]


def main() -> None:
    with TemporaryDirectory() as scratch:
        table("Emotions", ["Command", "Seconds", "Peak MB"], rows(Path(scratch)))


if __name__ == "__main__":
    main()
