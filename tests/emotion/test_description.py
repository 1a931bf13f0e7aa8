from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np
import pytest

from kineme_backend.emotion.captions import LINGER_S, each_second, energy_at, lingering
from kineme_backend.emotion.description import describe
from kineme_backend.motion import HeadMotion, Source
from kineme_backend.spans import Span, span_at
from tests.seeds import seeded


def circling(speed, seconds=10, pose=(0, 0, 0), rate_hz=30):
    """Half a circle a second, at a constant speed in degrees a second."""
    phases = np.pi * np.arange(round(seconds * rate_hz)) / rate_hz
    return speed / np.pi * np.c_[np.sin(phases), np.cos(phases), 0 * phases] + pose


@pytest.mark.parametrize("rate_hz", [24, 30, 120])
@pytest.mark.parametrize(("speed", "word"), [(0, "still"), (8, "calm"), (20, "active"), (60, "lively")])
def test_energy_follows_the_speed_at_any_rate(speed, word, rate_hz):
    found = describe(HeadMotion.at_rate(circling(speed, rate_hz=rate_hz), rate_hz))
    assert found.energy == pytest.approx(1 - np.exp(-speed / 30), abs=0.015)
    assert {span.label for span in found.energies} == {word}


def test_a_trackers_jitter_is_no_energy():
    assert describe(HeadMotion.at_rate(seeded(0).normal(0, 0.2, (600, 3)), 30)).energy < 0.1


@pytest.mark.parametrize(
    ("pose", "words"),
    [
        ((2, -5, 1), "head level"),
        ((-15, 0, 0), "head lowered"),
        ((12, 0, 360), "head raised"),
        ((9, 30, 0), "turned left"),
        ((0, 0, 12), "tilted right"),
    ],
)
def test_the_most_marked_posture_is_named_but_not_against_a_camera(pose, words):
    motion = HeadMotion.at_rate(circling(5, pose=pose), 30)
    assert {describe(motion).posture, *(span.label for span in describe(motion).postures)} == {words}
    for filmed in replace(motion, source=Source(format="py-feat 2")), replace(motion, position=motion.angles[:, :2]):
        assert (describe(filmed).posture, describe(filmed).postures[0].label) == (None, "usual pose")


def test_changes_are_followed_on_the_takes_clock_and_not_into_a_gap():
    parts = circling(8), np.full((90, 3), np.nan), circling(60, pose=(-20, 0, 0))
    found = describe(HeadMotion.at_rate(np.vstack(parts), 30, start_s=100))
    said = [
        [getattr(span_at(spans, t), "label", None) for t in (105, 111, 118)]
        for spans in vars(found).values()
        if isinstance(spans, list)
    ]
    assert said == [["calm", None, "lively"], ["head level", None, "head lowered"]]


def test_words_do_not_flicker_at_a_boundary():
    wander = seeded(0).normal(0, 0.4, (1800, 3))
    found = describe(HeadMotion.at_rate(circling(11, 60, pose=(-8, 0, 0)) + wander, 30))
    assert len(list(groupby(span.label for span in found.energies))) == len(found.postures) == 1


def test_each_second_shows_the_kineme_in_its_middle():
    spans = [Span(10.25 + n / 2, 10.75 + n / 2, str(n)) for n in range(6)]
    assert [(s.start, s.end, s.label) for s in each_second(spans, 10)] == [
        (10.25, 11, "0"),
        (11, 12, "2"),
        (12, 13.25, "4"),
    ]


def test_movements_stay_long_enough_to_be_read_and_leave_no_brief_blank():
    edges = seeded(0).exponential(0.6, 400).cumsum().reshape(-1, 2)
    spans = [Span(start, end, str(number)) for number, (start, end) in enumerate(edges)]
    shown = lingering(spans)
    assert all(span.end - span.start > LINGER_S - 1e-9 for span in shown)
    assert all(b.start == a.end or b.start - a.end > LINGER_S - 1e-9 for a, b in pairwise(shown))
    assert all(spans[int(s.label)].start <= s.start < spans[int(s.label)].end for s in shown)
    assert {span.label for span in spans if span.end - span.start > LINGER_S} <= {span.label for span in shown}


def test_the_meter_moves_smoothly_and_not_across_a_gap():
    spans = [Span(start, start + 1, "", extra={"energy": value}) for start, value in ((0, 0.2), (1, 0.6), (5, 1))]
    assert [energy_at(spans, time) for time in (0, 0.5, 1, 1.25, 1.9, 3, 5.1)] == pytest.approx(
        [0.2, 0.2, 0.4, 0.5, 0.6, None, 1]
    )
