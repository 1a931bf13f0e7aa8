"""How fast notes are applied to a long take, as an editor does after every change."""

import numpy as np

from kineme_backend.api.generation import generate
from kineme_backend.api.revision import revise
from kineme_backend.spans import Span
from kineme_backend.synthesis.direction import Direction

from .measure import seconds, table

LABELS = ("scale 0.5", "hold", "pose 10 -25 0", "hit", "nod x2", "kineme 3", "redo anger")


def main() -> None:
    direction = Direction("joy", 600)
    take, starts = generate(direction).motion, np.linspace(10, 580, 20).tolist()
    mixed = [Span(start, start + 3, LABELS[number % len(LABELS)]) for number, start in enumerate(starts)]
    works = {"None": [], "20 of all kinds": mixed}
    works |= {f"20 of `{label}`": [Span(start, start + 3, label) for start in starts] for label in LABELS}
    works |= {"One `scale` of the whole take": [Span(0, 600, "scale 0.5")]}
    rows = (
        (name, *(1000 * seconds(lambda notes=notes: revise(take, notes, direction), runs) for runs in (1, 15)))
        for name, notes in works.items()
    )
    table("Notes of 3 s on a take of 10 minutes at 30 fps", ("Notes", "First ms", "Again ms"), rows)


if __name__ == "__main__":
    main()
