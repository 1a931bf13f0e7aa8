import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

from kineme_backend.formats import read_motion
from kineme_backend.formats.tables import motion_table
from tests.formats.skeletons import bvh
from tests.formats.writers import motion_csv, sway, table, write

TAKE = sway(40)


@pytest.fixture
def take(tmp_path):
    return write(tmp_path / "take.csv", motion_csv(TAKE))


def test_bvh_to_csv_from_zero(kineme, tmp_path):
    kineme("convert", write(tmp_path / "a.bvh", bvh(TAKE.angles, first=0)), "-o", tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text().startswith("time,pitch,yaw,roll\n0.0")
    assert_allclose(
        np.loadtxt(tmp_path / "a.csv", delimiter=",", skiprows=1), np.c_[TAKE.times, TAKE.angles], atol=1e-3
    )


def test_it_neither_fills_nor_despikes(kineme, tmp_path):
    motion = sway(40).starting_at(7)[np.r_[:30, 29, 33:40]]
    motion.angles[5], motion.angles[10, 0] = np.nan, 70
    kineme("convert", write(tmp_path / "a.csv", motion_csv(motion)), "-o", tmp_path / "b.csv")
    written = np.genfromtxt(tmp_path / "b.csv", delimiter=",", skip_header=1)
    assert_allclose(written, np.c_[motion.times - 7, motion.angles], atol=1e-5)


def test_options_reach_the_reader(kineme, tmp_path):
    path = write(tmp_path / "a.txt", table("a b c", np.radians(TAKE.angles) * [1, -1, 1], " "))
    options = "--columns", "pitch=a,yaw=2,roll=c", "--units", "rad", "--rate", 30, "--flip", "yaw"
    kineme("convert", path, *options, "-o", tmp_path / "b.csv")
    assert_allclose(read_motion(tmp_path / "b.csv").angles, TAKE.angles, atol=1e-3)


@pytest.mark.parametrize("option", ["--columns=pitch", "--columns=nod=1", "--units=gon", "--flip=x", "--order=XXY"])
def test_bad_options(kineme, take, option):
    assert option.split("=")[0] in kineme("convert", take, option, "-o", take.with_name("b.csv"), fails=True).err


def test_several_files_go_into_a_folder(kineme, take, tmp_path):
    other = write(tmp_path / "other.csv", motion_csv(TAKE))
    kineme("convert", take, other, "--format", "bvh", "-o", tmp_path / "out")
    assert [len(read_motion(tmp_path / "out" / name)) for name in ("take.bvh", "other.bvh")] == [40, 40]


def test_through_blender_and_back(kineme, take, tmp_path):
    pytest.importorskip("bpy")
    kineme("convert", take, "-o", tmp_path / "a.glb")
    assert_allclose(read_motion(tmp_path / "a.glb").at(TAKE.times).angles, TAKE.angles, atol=0.1)


def test_never_over_an_input(kineme, take, tmp_path):
    (tmp_path / "link.csv").symlink_to(take)
    assert "overwrite an input" in kineme("convert", take, "-o", tmp_path / "link.csv", fails=True).err
    assert take.read_text() == motion_csv(TAKE)


@pytest.mark.parametrize("mishap", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_an_earlier_output_survives_a_failure_while_writing(kineme, take, tmp_path, monkeypatch, mishap):
    def fail(file, *_):
        file.write("0,1")
        raise mishap

    monkeypatch.setattr(motion_table, "write_rows", fail)
    kineme("convert", take, "-o", write(tmp_path / "out.csv", "earlier"), fails=True)
    assert (tmp_path / "out.csv").read_text() == "earlier"
    assert {path.name for path in tmp_path.iterdir()} == {"take.csv", "out.csv"}


def test_csv_needs_no_heavy_library(take, tmp_path):
    code = "import sys; from kineme_backend.formats import convert; convert(*sys.argv[1:]); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code, take, tmp_path / "b.csv"], capture_output=True, check=True)
    assert not {b"scipy", b"praatio", b"defusedxml", b"cv2", b"matplotlib"} & set(done.stdout.split())


@pytest.mark.parametrize(
    ("neutral", "pitches"), [("recorded", [10, 20, 50]), ("Median", [-10, 0, 30]), (0, [0, 10, 40])]
)
def test_a_neutral_pose_can_be_chosen(kineme, tmp_path, neutral, pitches):
    (tmp_path / "take.csv").write_text("time,pitch,yaw,roll\n5,10,0,0\n5.1,20,0,0\n5.2,50,0,0\n")
    kineme("convert", tmp_path / "take.csv", "--neutral", neutral, "-o", tmp_path / "out.csv")
    assert read_motion(tmp_path / "out.csv").angles[:, 0] == pytest.approx(pitches, abs=1e-5)
    assert "--neutral takes" in kineme("info", tmp_path / "take.csv", "--neutral", "level", fails=True).err
