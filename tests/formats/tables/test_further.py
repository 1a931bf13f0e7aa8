"""The columns of the eyes, the blinks and the chest."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from kineme_backend import clean, convert, read_motion, write_motion
from kineme_backend.api.info import describe
from kineme_backend.formats import ReadOptions
from tests.formats.writers import SAVED_AS, sway

HEAD = sway(40)
TAKE = replace(HEAD, eyes=HEAD.angles[:, 1:] / 2, blink=np.linspace(0, 1, 40), chest=HEAD.angles[::-1] / 3)


def with_cells(heading, *cells):
    rows = (f"{n / 30:.4f},{10 * n},20,30,{cell}" for n, cell in enumerate(cells))
    return "\n".join([f"time,pitch,yaw,roll,{heading}", *rows, ""])


def same(motion, expected=TAKE):
    assert motion.channels.keys() == expected.channels.keys()
    for name, values in expected.channels.items():
        assert_allclose(motion.channels[name], values, atol=1e-3)


@pytest.fixture
def path(tmp_path):
    write_motion(TAKE, tmp_path / "take.csv")
    return tmp_path / "take.csv"


def test_they_are_read_back_converted_and_described(path):
    convert(path, path.with_name("copy.csv"))
    same(read_motion(path.with_name("copy.csv")))
    assert describe(path)["blink"] == {"min": 0, "median": pytest.approx(0.5), "max": 1}
    assert describe(path)["chest_yaw_degrees"]["max"] == pytest.approx(TAKE.chest[:, 1].max(), abs=1e-5)


@pytest.mark.parametrize("way", SAVED_AS)
def test_as_people_save_them(read, path, way):
    same(read(SAVED_AS[way](path.read_text())))


def test_an_axis_without_a_column_is_zero_and_an_empty_cell_is_missing(read):
    motion = read(with_cells("Eye Yaw (rad),Blink (%),chest_roll", "0.5,50,350", ",100,1", "0,0,2"))
    assert_allclose(motion.eyes, [[0, 28.648], [0, np.nan], [0, 0]], atol=1e-3)
    assert_allclose(np.c_[motion.blink, motion.chest], [[0.5, 0, 0, -10], [1, 0, 0, 1], [0, 0, 0, 2]])


@pytest.mark.parametrize(
    ("heading", "cells", "noted"),
    [
        ("blink", ["open", "shut", "open"], False),
        ("blink", ["", "", ""], False),
        ("blink,blink", ["0,1", "0,1", "1,0"], False),
        ("blink", [3, 4, 5], True),
        ("blink (ms)", [0, 0, 1], True),
        ("eye_yaw", [640, 655, 700], True),
        ("eye_pitch (px)", [4, 5, 6], True),
    ],
)
def test_a_column_that_holds_something_else_is_left_out(read, caplog, heading, cells, noted):
    motion = read(with_cells(heading, *cells))
    assert list(motion.channels) == ["angles"] and motion.angles[:, 0].tolist() == [0, 10, 20]
    assert ("was left out" in caplog.text) == noted


def test_a_column_of_remarks_may_be_left_off_a_row(read):
    assert len(read("time,pitch,yaw,roll,blink\n0,10,20,30\n0.1,11,20,30,twice\n0.2,12,20,30\n")) == 3


def test_columns_that_are_given_to_the_head_are_not_also_the_eyes(read):
    motion = read(with_cells("eye_yaw", 11, 12, 13), columns={"yaw": "eye_yaw"})
    assert motion.eyes is None and motion.angles[:, 1].tolist() == [11, 12, 13]


def test_a_mirror_image_has_them_mirrored_and_a_neutral_pose_leaves_them(path):
    mirrored = replace(TAKE, angles=TAKE.angles * [1, -1, -1], eyes=TAKE.eyes * [1, -1], chest=TAKE.chest * [1, -1, -1])
    same(read_motion(path, ReadOptions(flip=("yaw", "roll"))), mirrored)
    same(replace(read_motion(path, ReadOptions(neutral="median")), angles=TAKE.angles))


def test_cleaning_fills_dropped_rows_and_keeps_what_is_known():
    holed = TAKE[np.r_[:10, 11:40]]
    holed.angles[20], holed.blink[20] = np.nan, 1
    cleaned = clean(holed)
    assert cleaned.blink[[10, 21]] == pytest.approx([10 / 39, 1])
    assert_allclose(cleaned.chest[10], TAKE.chest[[9, 11]].mean(axis=0))
    assert_allclose(cleaned.eyes[11:], TAKE.eyes[11:])


def test_bvh_holds_the_chest_and_says_what_it_leaves_out(tmp_path, caplog):
    write_motion(TAKE, bvh := tmp_path / "take.bvh")
    assert "leaves out the take's eyes, blink;" in caplog.text
    same(read_motion(bvh), HEAD)
    assert_allclose(read_motion(bvh, ReadOptions(head="Chest", chest="Kineme_Hips")).angles, TAKE.chest, atol=1e-4)
