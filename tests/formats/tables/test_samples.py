"""Real files, from the reference data."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from kineme_backend.cleaning import repair
from kineme_backend.core.errors import KinemeError
from kineme_backend.formats import read_motion, read_spans, read_tiers


@pytest.mark.parametrize("name", ["bvh/MaMa_*", "bvh/003_genuine.bvh", "openface/01-01-03-*"])
def test_angles_match_the_corpora(shared, name):
    (path,) = shared.glob(f"samples/{name}")
    (right,) = shared.glob(f"corpora/*/clips/{path.stem}.csv")
    assert_allclose(read_motion(path).angles, np.loadtxt(right, delimiter=",", skiprows=1)[:, 1:], atol=0.001)


def test_one_take_on_two_skeletons(shared):
    one, other = (read_motion(shared / f"samples/bvh/05_20-{name}.bvh").angles for name in ("mb", "daz"))
    assert np.abs(one - other + [16, 0, 0]).mean(axis=0).max() < 2


def test_a_bow_with_x_along_the_bone_is_pitch(shared):
    motion = read_motion(shared / "samples/bvh/dataset-1_bow_normal_001.bvh")
    assert motion.source.details["axes"] == "up +X, forward +Y"
    assert np.ptp(motion.angles, axis=0).argmax() == 0


@pytest.mark.parametrize(
    ("name", "count"),
    [("bvh/xsens_with_bad_value.bvh", 539), ("openface/OpenFace_Test.csv", 100), ("openface/head_test.csv", 715)],
)
def test_every_sample_is_there(shared, name, count):
    assert read_motion(shared / "samples" / name).present.sum() == count


@pytest.mark.parametrize("name", ["no_head_rotation.csv", "base60_at_30hz.csv"])
def test_live_link_takes_without_head_rotation(shared, name):
    with pytest.raises(KinemeError, match=f"{name}.*head rotation was off"):
        read_motion(shared / "samples/livelinkface" / name)


def test_cleaning_leaves_real_motion_alone(shared):
    for path in sorted(shared.glob("corpora/*/clips/*.csv"))[::5]:
        motion = read_motion(path)
        assert repair(motion)[0] is motion


def test_annotations(shared):
    folder = shared / "samples/annotations"
    assert [span.label for span in read_spans(folder / "head_utf16.anvil")] == ["Nod", "Shake"]
    assert read_spans(folder / "mary.TextGrid", "word")[0].label == "mary"
    assert [len(spans) for spans in read_tiers(folder / "sample_3.0.eaf").values()] == [
        399,
        1995,
        1995,
        1197,
        1197,
        1995,
    ]
