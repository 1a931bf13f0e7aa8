"""How fast eyes and chests are made: for a crowd, for a recording, and after notes."""

from dataclasses import replace

from kineme_backend.api.accompanying import following, with_chest, with_eyes
from kineme_backend.api.generation import generate, generate_many
from kineme_backend.api.revision import revise
from kineme_backend.motion import HeadMotion
from kineme_backend.spans import Span
from kineme_backend.synthesis.direction import Direction

from .measure import seconds, table

LABELS = ("pose 0 40 0", "hit", "hold", "nod x2", "scale 0.5")


def main() -> None:
    alive = Direction("joy", 30, fps=24, eyes=True, body=True, expression=True)
    crowd = [replace(alive, seed=seed) for seed in range(50)]
    heads = [replace(own, eyes=False, body=False, expression=False) for own in crowd]
    take = generate(replace(alive, seconds=600, fps=30)).motion
    noted = revise(take, [Span(100 * n, 100 * n + 2, label) for n, label in enumerate(LABELS, 1)]).angles
    bare = HeadMotion(take.times, take.angles)
    works = {
        "50 takes of 30 s, the heads alone": lambda: generate_many(heads),
        "With eyes, chest and expression": lambda: generate_many(crowd),
        "Eyes and blinks for a recording of 10 minutes": lambda: with_eyes(bare),
        "A chest for it": lambda: with_chest(bare),
        "Both changed to suit five notes": lambda: following(take, noted),
    }
    table("Eyes and chest", ("Work", "ms"), ((name, 1000 * seconds(work)) for name, work in works.items()))


if __name__ == "__main__":
    main()
