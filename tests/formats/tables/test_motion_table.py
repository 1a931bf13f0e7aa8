import re

import numpy as np
import pytest
from hypothesis import given, strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from kineme_backend.core.errors import KinemeError
from kineme_backend.formats import ReadOptions, read_motion, write_motion
from kineme_backend.formats.tables import rows
from kineme_backend.motion import HeadMotion
from tests.formats.skeletons import head_matrices
from tests.formats.writers import SAVED_AS, motion_csv, sway, table, write

TAKE = sway(40)
TEXT = motion_csv(TAKE)
TIMES, ANGLES, TURNS = TAKE.times, TAKE.angles, Rotation.from_matrix(head_matrices(TAKE.angles))
Z_UP = Rotation.from_euler("x", 90, degrees=True)


def same(motion):
    assert_allclose(motion.times, TIMES, atol=1e-5)
    assert_allclose(motion.angles, ANGLES, atol=1e-3)


@pytest.mark.parametrize("way", SAVED_AS)
def test_as_people_save_it(read, way):
    same(read(SAVED_AS[way](TEXT)))


@pytest.mark.parametrize(
    ("header", "values", "options"),
    [
        ("Time (s),Pitch (deg),Yaw [°],Roll_degrees", np.c_[TIMES, ANGLES], {}),
        ("time_ms,pitchRad,yaw (rad),Roll in radians", np.c_[TIMES * 1000, np.radians(ANGLES)], {}),
        ("time,pitch,yaw,roll\n(ms),rad,rad,rad", np.c_[TIMES * 1000, np.radians(ANGLES)], {}),
        ("time,pitch,yaw,roll", np.c_[TIMES, np.radians(ANGLES)], {"units": "radians"}),
        ("timestamp,head_pitch,head_yaw,head_roll", np.c_[TIMES * 1000, ANGLES], {"time_unit": "ms"}),
        ("frame,pitch,yaw,roll", np.c_[1 + np.arange(40), ANGLES], {"rate_hz": 30}),
        ("pitch,yaw,roll", ANGLES, {"rate_hz": 30}),
        ("time,pitch,yaw,roll", np.c_[TIMES, ANGLES % 360], {}),
        ("time,pitch,yaw,roll", np.c_[TIMES, ANGLES * [1, -1, 1]], {"flip": ("yaw",)}),
        ("Zeit,a,b,c", np.c_[TIMES, ANGLES], {"columns": {"time": "zeit", "pitch": "a", "yaw": "3", "roll": "c"}}),
        ("", np.c_[ANGLES, TIMES], {"columns": {"time": "4", "pitch": "1", "yaw": "2", "roll": "3"}}),
        ("time,pitch,yaw,roll", np.c_[TIMES, ANGLES[:, ::-1]], {"columns": {"pitch": "roll", "roll": "pitch"}}),
        ("time,pitch,yaw,roll", np.c_[TIMES, TURNS.as_euler("XYZ", degrees=True) * [-1, 1, 1]], {"order": "XYZ"}),
        ("time,rz,rx,ry", np.c_[TIMES, TURNS.as_euler("ZXY", degrees=True)], {"order": "ZXY"}),
        ("t,qx,qy,qz,qw", np.c_[TIMES, TURNS.as_quat() * (-1.0) ** np.arange(40)[:, None]], {}),
        ("t,rx,ry,rz,rw", np.c_[TIMES, TURNS.as_quat()], {}),
        ("Temps (s),Pitch (degrés),Yaw (degrés),Roll (degrés)", np.c_[TIMES, ANGLES], {}),
        ("time,pitch,yaw,roll,remark", np.c_[TIMES, ANGLES], {}),
        ("t,W,X,Y,Z", np.c_[TIMES, np.roll((Z_UP * TURNS * Z_UP.inv()).as_quat(), 1, axis=1)], {"up": "z"}),
    ],
)
def test_plain_tables(read, header, values, options):
    same(read(table(header, values), **options))


@pytest.mark.parametrize("footer", ["Mean,1,2,3", "Notes:,,,\nmoved,,,", "Lab 3, room 2, camera 1, take 4, good"])
def test_text_under_the_table_is_left_out_and_reported(read, footer, caplog):
    same(read(TEXT + footer))
    assert "line 42: the text under the table" in caplog.text


@pytest.mark.parametrize(("thousands", "decimal"), [",.", ".,"])
def test_milliseconds_with_a_mark_between_thousands(read, thousands, decimal):
    cells = [[f"{ms:,}".replace(",", thousands), f"0{decimal}5", "20", "0"] for ms in (900, 1000, 1100)]
    motion = read(table("time (ms);pitch;yaw;roll", cells, ";"))
    assert_allclose(np.c_[motion.times, motion.angles[:, 0]], [[0.9, 0.5], [1, 0.5], [1.1, 0.5]])


def test_each_column_may_have_its_own_decimal_mark(read):
    motion = read("time;pitch;yaw;roll\n0.5;10,25;0;0\n0.75;11,5;0;0\n")
    assert np.c_[motion.times, motion.angles[:, 0]].tolist() == [[0.5, 10.25], [0.75, 11.5]]


def test_a_clock_runs_on_past_midnight(read):
    assert read("time,pitch,yaw,roll\n23:59:59.5,9,0,0\n00:00:00.0,9,0,0\n").times.tolist() == [86_399.5, 86_400]


@pytest.mark.parametrize("row", ["0.1", "0.1,0,0,0,0"])
def test_a_bare_time_or_a_failed_row_is_missing(read, row):
    motion = read(f"time,pitch,yaw,roll,success\n0,9,0,0,1\n{row}\n0.2,9,0,0,1\n")
    assert motion.present.tolist() == [True, False, True]


def test_times_on_a_clock(read):
    same(read(table("time,pitch,yaw,roll", [(f"0:00:{t:09.6f}", *row) for t, row in zip(TIMES, ANGLES, strict=True)])))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (table("timestamp,pitch,yaw,roll", np.c_[TIMES, np.radians(ANGLES)]), "radians.*--units"),
        (table("pitch,yaw,roll", ANGLES), "no time column.*--rate"),
        (table("frame,pitch,yaw,roll", np.c_[np.arange(40), ANGLES]), "no time column.*--rate"),
        (table("time,pitch,yaw,roll", np.c_[TIMES * 1000, ANGLES]), "--time-unit"),
        (table("time,pitch,yaw,roll", [(frame, *row) for frame, row in enumerate(ANGLES)]), "--rate if they count"),
        (table("time,rx,ry,rz", np.c_[TIMES, ANGLES]), "--order"),
        (table("time,w,x,y,z", np.c_[TIMES, TIMES, ANGLES]), "not unit quaternions"),
        (table("time,x,y,z", np.c_[TIMES, ANGLES]), "--columns"),
        (table("time,pitch,yaw,roll,yaw", np.c_[TIMES, ANGLES, TIMES]), "several columns named yaw"),
        (table("time,pitch,yaw", np.c_[TIMES, ANGLES[:, :2]]), "no column for roll"),
        (table("time,pitch,yaw,roll", np.c_[TIMES, ANGLES * [1, np.nan, 1]]), "column yaw has no values"),
        (table("face_id,time,pitch,yaw,roll", np.c_[np.arange(40) % 2, TIMES, ANGLES]), "several faces.*--face"),
        (TEXT.replace("pitch", "pitch (gon)"), "'gon'.*--units"),
        (TEXT.partition("\n")[2], "--columns time=1"),
        (TEXT.replace(".", ","), "line 2: has 8 values where 4"),
        (TEXT.replace("0.100000,", "0.100000,7,"), "line 5: has 5 values"),
        (TEXT.replace("0.100000,", ""), "line 5: has 3 values"),
        (TEXT.replace("0.100000", "soon"), "line 5: 'soon' under time"),
        (TEXT.replace(",", ";").replace("0.100000", "1,100"), "line 5: '1,100'.*decimal point"),
        (table("time,pitch,yaw,roll", np.c_[TIMES // 1, ANGLES]), "time of the row before.*--rate"),
        (table("timestamp,pose_Rx,pose_Ry,pose_Rz", np.c_[TIMES, ANGLES]), "too large.*--units"),
        (TEXT + "1e9,0,0,0\n", "limit of 7 days"),
        (table("time,pitch,yaw,roll", np.c_[TIMES * 0, ANGLES]), "hardly advance"),
        ("time,pitch,yaw,roll\n0,,,\n1,,,\n", "no head pose"),
        ("time,pitch,yaw,roll\n", "no rows"),
        ("\n\n", "is empty"),
        ("1" * 2_000_000, "longer than the limit"),
    ],
    ids=lambda value: value[:20],
)
def test_a_refusal_names_the_cause(read, text, message):
    with pytest.raises(KinemeError, match=f"take.dat.*{message}"):
        read(text)


def test_utf_16_is_refused_with_the_fix(tmp_path):
    with pytest.raises(KinemeError, match="CSV UTF-8"):
        read_motion(write(tmp_path / "a.csv", TEXT, "utf-16"))


@pytest.mark.parametrize("mark", ["", "NaN", "NA", "#N/A", "#NV", "null", "-", "inf", "-999", "1e30"])
def test_marks_of_a_missing_pose(read, mark):
    motion = read(re.sub(r"(?m)^0.100000,.*", f"0.1,{mark},{mark},{mark}", TEXT))
    assert np.flatnonzero(~motion.present).tolist() == [3]
    assert_allclose(motion.angles[4:], ANGLES[4:], atol=1e-5)


@pytest.mark.parametrize(("given", "meant"), [([359, 0, 1], [-1, 0, 1]), ([179, -180, -179], [179, 180, 181])])
def test_angles_do_not_jump(read, given, meant):
    assert (
        read(table("time,pitch,yaw,roll", [(n / 30, 0, a, 0) for n, a in enumerate(given)])).angles[:, 1].tolist()
        == meant
    )


def test_rows_that_are_left_out_are_reported(read, caplog):
    assert len(read(TEXT.replace("0.100000", "")[:-15])) == 38
    assert "line 41: the last row is cut off" in caplog.text
    assert "1 row(s) with no time" in caplog.text


def test_an_empty_row_keeps_its_place_where_rows_are_the_clock(read):
    motion = read("pitch,yaw,roll\n10,0,0\n,,\n\n30,0,0\n", rate_hz=10)
    assert motion.times[motion.present].tolist() == [0, 0.2]


def test_blocks_join_up_and_keep_count_of_lines(read, monkeypatch):
    monkeypatch.setattr(rows, "MAX_LINE_CHARACTERS", 100)
    same(read(SAVED_AS["empty rows"](TEXT)))
    with pytest.raises(KinemeError, match="line 32:"):
        read(TEXT.replace("1.000000,", "x,"))
    monkeypatch.setattr(rows, "MAX_SAMPLES", 20)
    with pytest.raises(KinemeError, match="limit of 20 rows"):
        read(TEXT)


@given(seed=st.integers(0, 999), count=st.integers(1, 30), kind=st.sampled_from(["angles", "track", "both"]))
def test_round_trip(tmp_path_factory, seed, count, kind):
    random, path = np.random.default_rng(seed), tmp_path_factory.mktemp("a") / "a.csv"
    values = random.uniform(-80, 80, (count, 5))
    values[1:][random.random(count - 1) < 0.2] = np.nan
    angles = values[:, :3] * (np.nan if kind == "track" else 1)
    further = (None, None) if kind == "angles" else (values[:, 3:], random.random(count))
    motion = HeadMotion(np.cumsum(random.uniform(0.01, 0.1, count)), angles, *further)
    write_motion(motion, path)
    for name in "times", "angles", *["position", "confidence"] * (kind != "angles"):
        assert_allclose(getattr(read_motion(path), name), getattr(motion, name), atol=1e-6)
    assert "nan" not in path.read_text()


@pytest.mark.parametrize("rate_hz", [0, -1, np.nan, np.inf, 1e12])
def test_impossible_rates(rate_hz):
    with pytest.raises(KinemeError, match="--rate"):
        ReadOptions(rate_hz=rate_hz)
