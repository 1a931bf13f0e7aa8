import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy.signal import lfilter

from benchmarks.measure import yardstick
from kineme_backend.motion import HeadMotion
from kineme_backend.movement.detection import detect
from tests.detectors.gestures import SHAPES, acted, assert_match, flat
from tests.seeds import seeded


@pytest.mark.parametrize("rate", [12, 24, 29.97, 120])
@pytest.mark.parametrize(("noise", "size"), [(0, 1), (0, 3), (0.1, 0.4), (0.3, 1)])
def test_each_movement_is_named_and_timed(rate, noise, size):
    motion, truth = acted(list(SHAPES), rate, noise=noise, size=size)
    assert_match(detect(motion), truth)


@pytest.mark.parametrize("kind", SHAPES)
@pytest.mark.parametrize("pause_s", [0, 0.2])
def test_a_clip_that_is_all_movement(kind, pause_s):
    motion, truth = acted([kind], pause_s=pause_s, noise=0.05)
    assert_match(detect(motion), truth)


def test_movements_that_run_into_each_other_are_told_apart():
    motion, truth = acted([("nod", "repeated"), ("shake", "repeated"), ("tilt", "single")], pause_s=0)
    assert_match(detect(motion), truth)


@pytest.mark.parametrize("pixels_a_degree", [0.5, 2, 20])
def test_a_2d_track_at_any_scale(pixels_a_degree):
    motion, truth = acted([kind for kind in SHAPES if kind[0] != "tilt"], noise=0.1)
    assert_match(detect(flat(motion, pixels_a_degree)), truth)


@pytest.mark.parametrize("rate", [15, 25, 60])
@pytest.mark.parametrize(("size", "memory"), [(0, 0), (0.1, 0), (0.5, 0), (2, 0), (0.3, 0.8)])
def test_jitter_alone_is_no_movement(rate, size, memory):
    noise = lfilter([np.sqrt(1 - memory**2)], [1, -memory], seeded(1).normal(0, size, (3, 60 * rate)))
    motion = HeadMotion.at_rate(noise.T, rate)
    track = flat(motion, 1)
    snapped = HeadMotion(track.times, track.angles, np.round(track.position + 0.4))
    assert detect(motion) == detect(track) == detect(snapped) == []


def test_nothing_is_found_in_a_gap_or_in_the_jump_across_it():
    motion, truth = acted([("nod", "single"), ("turn", "single"), ("tilt", "single")])
    lost = (motion.times > truth[1].start - 0.2) & (motion.times < truth[1].end + 0.2)
    assert_match(detect(motion[~lost]), truth[::2])
    motion.angles[lost] = np.nan
    assert_match(detect(motion), truth[::2])


@given(st.integers(0, 999), st.integers(1, 200), st.sampled_from([1, 10, 25, 500]), st.booleans())
def test_spans_are_in_order_and_within_any_take(seed, count, rate, as_track):
    rng = seeded(seed)
    angles = rng.normal(0, 2, (count, 3)).cumsum(axis=0)
    angles[rng.integers(count) :][: rng.integers(20)] = np.nan
    motion = HeadMotion.at_rate(angles, rate, -3)
    spans = detect(flat(motion) if as_track else motion)
    edges = [motion.times[0], *(time for span in spans for time in (span.start, span.end)), motion.times[-1]]
    assert edges == sorted(edges)
    assert all(span.start < span.end and 0 <= span.confidence <= 1 for span in spans)


def test_detecting_loads_nothing_heavy():
    code = "import sys, kineme_backend as k; k.detect(k.HeadMotion.at_rate([[0, 0, 0]] * 50, 25)); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"scipy", "sklearn", "cv2"} & set(loaded)


def test_agreement_with_the_nomco_annotators(kineme, shared, tmp_path):
    kineme("detect", shared / "corpora/nomco/tracks", "-o", tmp_path, "--workers", 1)
    figures = yardstick("movement_score").score(tmp_path, shared / "corpora/nomco/manifest.csv")
    assert figures["macro_f1"] >= 0.69 and figures["event_f1"] >= 0.55 and figures["types_f1"] >= 0.42
