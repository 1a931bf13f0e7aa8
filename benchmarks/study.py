"""A whole study of 50 simulated people, with ten minutes of tracks each."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from kineme_backend.formats import write_motion

from .measure import KINEME, process, table
from .simulated_people import Person

PEOPLE, SESSIONS, SECONDS = 50, 2, 300


def write_study(folder: Path) -> Path:
    """The patients nod half as often."""
    rng, rows = np.random.default_rng(0), ["path,participant,diagnosis,age,sex"]
    for number in range(PEOPLE):
        group = "patient" if number % 5 < 2 else "control"
        person, age = Person.draw(rng, {"nod down": 0.5 if group == "patient" else 1}), rng.integers(20, 70)
        for name in (f"p{number:02}_{session}.csv" for session in range(SESSIONS)):
            write_motion(person.record(SECONDS, rng), folder / name)
            rows.append(f"{name},p{number:02},{group},{age},{'fm'[number % 2]}")
    (folder / "manifest.csv").write_text("\n".join(rows), encoding="utf-8")
    return folder / "manifest.csv"


def main() -> None:
    with TemporaryDirectory() as name:
        options = "--by", "diagnosis", "--covariates", "age,sex", "-o", Path(name, "results")
        figures = process(*KINEME, "study", write_study(Path(name)), *options)
    table("`kineme study`", ["People", "Minutes", "Seconds", "Peak MB"], [[PEOPLE, PEOPLE * 10, *figures]])
