"""The movement detectors on NOMCO, in three folds by speaker, through the commands and the independent scorer.

python -m benchmarks.movement_quality
"""

import csv
import subprocess
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import KINEME, SHARED, table, yardstick

NOMCO = SHARED / "corpora/nomco"
FOLDS = 3
FIGURES = ("accuracy", "movement_f1", "macro_f1", "event_f1", "types_f1")


def kineme(*args: str | Path) -> None:
    subprocess.run([*KINEME, *args], check=True, capture_output=True)


def scores(folder: Path) -> Iterator[list[object]]:
    rows = list(csv.DictReader((NOMCO / "manifest.csv").read_text().splitlines()))
    speakers = sorted({row["speaker"] for row in rows})
    manifest, model = folder / "manifest.csv", folder / "model.kineme"
    for method in "untrained", "svm", "ensemble":
        for held in (speakers[fold::FOLDS] for fold in range(FOLDS)):
            options: list[str | Path] = []
            if method != "untrained":
                known = [f"{NOMCO / r['path']},{NOMCO / r['labels']}" for r in rows if r["speaker"] not in held]
                manifest.write_text("\n".join(["path,labels", *known]))
                kineme("train-detector", manifest, "--method", method, "-o", model)
                options = ["--model", model]
            kineme(
                "detect", *(NOMCO / r["path"] for r in rows if r["speaker"] in held), *options, "-o", folder / method
            )
        figures = yardstick("movement_score").score(folder / method, NOMCO / "manifest.csv")
        yield [method, *(figures[name] for name in FIGURES)]


def main() -> None:
    with TemporaryDirectory() as name:
        table("Movement on NOMCO, three folds by speaker", ["detector", *FIGURES], scores(Path(name)))


if __name__ == "__main__":
    main()
