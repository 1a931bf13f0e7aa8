"""Head movements with known names and times."""

import numpy as np

from kineme_backend.corpus import Clip
from kineme_backend.motion import HeadMotion
from kineme_backend.spans import Span
from tests.seeds import seeded

# Each goes from a phase of 0 to 1: its seconds, its axis and its degrees.
SHAPES = {
    ("nod", "single"): (0.6, 0, lambda phase: -10 * np.sin(np.pi * phase) ** 2),
    ("nod", "repeated"): (1.2, 0, lambda phase: -7 * np.sin(3 * np.pi * phase) ** 2),
    ("up-nod", "single"): (0.6, 0, lambda phase: 10 * np.sin(np.pi * phase) ** 2),
    ("shake", "single"): (0.7, 1, lambda phase: 10 * np.sin(2 * np.pi * phase) * np.sin(np.pi * phase)),
    ("shake", "repeated"): (1.4, 1, lambda phase: 10 * np.sin(6 * np.pi * phase) * np.sin(np.pi * phase) ** 0.5),
    ("turn", "single"): (0.7, 1, lambda phase: 25 * np.sin(np.pi * phase / 2) ** 2),
    ("tilt", "single"): (1.0, 2, lambda phase: 12 * np.sin(np.pi * phase) ** 2),
}


def acted(kinds, rate=30, pause_s=1.5, noise=0.0, size=1.0, seed=0):
    """The motion, from 10 s on, and its spans."""
    starts = 10 + pause_s + np.cumsum([0, *(SHAPES[kind][0] + pause_s for kind in kinds)])
    times = np.arange(10, starts[-1], 1 / rate)
    angles, spans = seeded(seed).normal([-8, 5, 2], noise, (len(times), 3)), []
    for start, kind in zip(starts, kinds, strict=False):
        length, axis, shape = SHAPES[kind]
        angles[:, axis] += size * shape(np.clip((times - start) / length, 0, 1))
        spans.append(Span(start, start + length, kind[0], extra={"repetition": kind[1]}))
    return HeadMotion(times, angles), spans


def flat(motion, pixels_a_degree=2.0):
    """As a 2D tracker would see it."""
    position = [320, 240] + motion.angles[:, [1, 0]] * [pixels_a_degree, -pixels_a_degree]
    return HeadMotion(motion.times, np.full_like(motion.angles, np.nan), position)


def speaker(seed, count=18):
    """A clip of nods, shakes and tilts in an order and a size of its own."""
    rng, kinds = seeded(seed), [("nod", "single"), ("shake", "repeated"), ("tilt", "single")]
    chosen = [kinds[n % 3] for n in rng.permutation(count)]
    motion, spans = acted(chosen, noise=0.1, size=rng.uniform(0.8, 1.2), seed=seed)
    return Clip(motion, speaker=f"s{seed}", labels=tuple(spans))


def assert_match(found, truth, slack_s=0.3):
    assert [span.label for span in found] == [span.label for span in truth]
    for span, true in zip(found, truth, strict=True):
        assert max(abs(span.start - true.start), abs(span.end - true.end)) < slack_s
        assert span.extra["repetition"] == true.extra["repetition"]
        assert 0.3 < span.confidence <= 1
