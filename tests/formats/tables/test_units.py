"""Tables whose numbers could mean something else: they give the right result, or a refusal that names the option."""

import numpy as np
import pytest
from hypothesis import given, strategies as st
from numpy.testing import assert_allclose

from kineme_backend.core.errors import KinemeError
from kineme_backend.formats import read_corpus, read_motion, write_motion
from kineme_backend.motion import HeadMotion
from tests.formats.writers import motion_csv, sway, table, write

HEADER = "time,pitch,yaw,roll"
TAKE = sway(120)
TIMES, ANGLES, RADIANS = TAKE.times, TAKE.angles, np.radians(TAKE.angles)
WALKING_ROUND = np.c_[RADIANS[:, 0], (2 + TIMES + np.pi) % (2 * np.pi) - np.pi, RADIANS[:, 2]]


@pytest.mark.parametrize(
    "radians",
    [RADIANS, RADIANS % (2 * np.pi), RADIANS + np.array([0, 2, 0]), RADIANS + np.array([0, 5, 0]), WALKING_ROUND],
    ids=["plain", "0 to 2 pi", "heading", "heading from 0", "walking round"],
)
def test_radians_are_refused_until_they_are_named(read, radians):
    text = table(HEADER, np.c_[TIMES, radians])
    with pytest.raises(KinemeError, match="--units radians"):
        read(text)
    assert_allclose(read(text, units="radians").angles[:, 0], ANGLES[:, 0], atol=1e-3)


def test_a_mark_for_a_lost_pose_does_not_pass_radians_for_degrees(read):
    with pytest.raises(KinemeError, match="--units"):
        read(table(HEADER, np.c_[TIMES, np.where((TIMES == 1)[:, None], -999, RADIANS)]))


@pytest.mark.parametrize("header", [HEADER, "t,head_pitch,head_yaw,head_roll"])
@pytest.mark.parametrize("size", [(2, 0, 0), (0, 2, 0), (0, 0, 2), (1, 1.5, 0.5), (0, 0, 0)])
def test_a_head_that_moves_a_few_degrees_is_not_ambiguous(read, header, size):
    angles = np.sin(TIMES[:, None] * [4, 3, 2]) * size
    assert_allclose(read(table(header, np.c_[TIMES, angles])).angles, angles, atol=1e-5)


@pytest.mark.parametrize("count", [2, 5, 120])
@pytest.mark.parametrize(
    ("step", "option"), [(1.0, {"rate_hz": 30}), (2.0, {"time_unit": "ms"}), (33.0, {"time_unit": "ms"})]
)
def test_frames_and_milliseconds_are_refused_until_they_are_named(read, count, step, option):
    text = table(HEADER, np.c_[np.arange(count) * step, ANGLES[:count]])
    with pytest.raises(KinemeError, match=r"--time-unit.*--rate"):
        read(text)
    assert read(text, **option).rate_hz == pytest.approx(option.get("rate_hz", 1000 / step))


def test_dropped_frames_under_time_keep_their_place(read):
    frames = np.r_[100:120, 130:150]
    assert_allclose(read(table(HEADER, np.c_[frames, ANGLES[:40]]), rate_hz=10).times, (frames - 100) / 10)


@pytest.mark.parametrize(
    "text",
    [
        f"{HEADER}\n0,0,0,0\n2,0,30,0\n4,-15,0,0\n",
        "seconds,pitch,yaw,roll\n0,10,0,0\n2,10,0,0\n4,10,0,0\n",
        f"{HEADER}\n0:00:00,10,0,0\n0:00:02,10,0,0\n0:00:04,10,0,0\n",
    ],
    ids=["typed poses", "named", "on a clock"],
)
def test_seconds_far_apart_are_read_where_nothing_else_makes_sense(read, text):
    assert read(text).times.tolist() == [0, 2, 4]


@pytest.mark.parametrize("first_ms", [0, 1200, 999_000])
@pytest.mark.parametrize("mark", ".,")
def test_thousands_beside_whole_angles(read, first_ms, mark):
    ms = first_ms + np.round(TIMES * 1000).astype(int)
    rows = [(f"{time:,}".replace(",", mark), *pose) for time, pose in zip(ms, ANGLES.astype(int), strict=True)]
    assert_allclose(read(table("time_ms;pitch;yaw;roll", rows, ";")).times, ms / 1000)
    if first_ms != 1200:
        with pytest.raises(KinemeError, match="--time-unit"):
            read(table("time;pitch;yaw;roll", rows, ";"))


@pytest.mark.parametrize("first", [0, 1])
def test_milliseconds_with_three_decimals_are_no_thousands(read, first):
    rows = [(f"{round(time * 1000, 3):g}", 10, 0, 0) for time in TIMES[first:20]]
    assert_allclose(read(table("time_ms,pitch,yaw,roll", rows)).times, TIMES[first:20], atol=1e-6)


@pytest.mark.parametrize(
    ("column", "good", "lost"), [("confidence", 0.9, 0), ("confidence", 1, -1), ("valid", True, False)]
)
def test_rows_that_their_tracker_disowns_are_missing(read, column, good, lost):
    rows = [
        (time, 0, 0, 0, lost) if 1 <= time < 2 else (time, *pose, good)
        for time, pose in zip(TIMES, ANGLES, strict=True)
    ]
    assert np.flatnonzero(~read(table(f"{HEADER},{column}", rows)).present).tolist() == list(range(30, 60))


def test_a_confidence_that_was_never_filled_in_disowns_nothing(read):
    assert read(table(f"{HEADER},confidence", np.c_[TIMES, ANGLES, 0 * TIMES])).present.all()


@pytest.mark.parametrize("form", ["{:.3f}", "{:g}", "{:.0f}"])
def test_a_file_cut_inside_its_last_number(read, form, caplog):
    rolls = np.linspace(20, 24.125, 34)
    whole = table(HEADER, [(n / 30, 10, 0, form.format(roll)) for n, roll in enumerate(rolls)]).rstrip()
    assert (len(read(whole)), caplog.text) == (34, "")
    for lost in range(1, len(whole.rpartition(",")[2])):
        motion = read(whole[:-lost])
        assert_allclose(motion.angles[:, 2], rolls[: len(motion)], atol=0.51)
    assert "the last row is cut off" in caplog.text


@given(
    size=st.sampled_from([0, 1e-3, 0.02, 0.1, 1]),
    step_s=st.sampled_from([0.01, 0.9999999, 1, 2, 40]),
    count=st.integers(1, 120),
)
@pytest.mark.parametrize("suffix", [".csv", ".bvh"])
def test_what_we_write_reads_back_however_small_or_slow(tmp_path_factory, suffix, size, step_s, count):
    motion = HeadMotion(np.arange(count) * step_s, ANGLES[:count] * size)
    write_motion(motion, path := tmp_path_factory.mktemp("own") / f"a{suffix}")
    again = read_motion(path)
    assert_allclose(np.c_[again.times, again.angles], np.c_[motion.times, motion.angles], atol=1e-5)


def test_only_a_doubtful_file_gains_a_column_and_it_is_numeric(tmp_path):
    for size, header in (1, HEADER), (0.01, f"{HEADER},seconds_and_degrees"):
        write_motion(HeadMotion(TIMES, ANGLES * size), tmp_path / "a.csv")
        assert (tmp_path / "a.csv").read_text().partition("\n")[0] == header
        assert_allclose(np.loadtxt(tmp_path / "a.csv", delimiter=",", skiprows=1)[:, 1:4], ANGLES * size, atol=1e-6)


def test_a_corpus_is_judged_over_all_its_files(tmp_path):
    still = HeadMotion(TIMES, ANGLES / 50)
    for name, motion in {"joy/a": TAKE, "joy/b": TAKE, "sad/c": still}.items():
        write(tmp_path / f"{name}.csv", motion_csv(motion))
    assert_allclose(read_corpus(tmp_path)[2].motion.angles, still.angles, atol=1e-6)
    write(tmp_path / "joy/b.csv", motion_csv(still))
    with pytest.raises(KinemeError, match=r"b\.csv.*--units.*2 of the 3"):
        read_corpus(tmp_path)
