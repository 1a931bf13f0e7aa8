"""Seeded damage to files. KINEME_FUZZ multiplies the number of rounds."""

import os
import random
import re

SCALE = int(os.environ.get("KINEME_FUZZ", "1"))
TOKENS = [
    b"",
    b"nan",
    b"inf",
    b"-1",
    b"0",
    b"1e308",
    b"1e-320",
    b"9" * 400,
    b"\0",
    b"\xff",
    b'"',
    b"{",
    b"}",
    b"<",
    b"&",
]
TOKENS += [b"\n", b"\r", b",", b";", b"\t", b" ", b"1:2", b"time", b"ROOT", b"#", "²".encode(), b"1_0", b"a1", b"ts2"]


def damaged(data, rounds):
    """Copies with a few tokens, bytes or lines replaced, repeated, swapped or cut off."""
    for seed in range(rounds * SCALE):
        chance, copy = random.Random(seed), data
        for _ in range(chance.randint(1, 3)):
            parts = re.split(chance.choice([rb"([-\w.]+)", rb"(\n)", rb"(?s)(.)"]), copy)
            one, other = chance.randrange(len(parts)), chance.randrange(len(parts))
            kind = chance.random()
            if kind < 0.6:
                parts[one] = chance.choice(TOKENS)
            elif kind < 0.75:
                parts[one] = parts[other]
            elif kind < 0.9:
                parts[one], parts[other] = parts[other], parts[one]
            else:
                del parts[one:]
            copy = b"".join(parts)
        yield copy
