import json

import numpy as np
import pytest
from PIL import Image

from kineme_backend.model import load_model
from tests.formats.skeletons import bvh
from tests.formats.writers import EAF, motion_csv, sway, write


def test_a_skeleton(kineme, tmp_path):
    out = " ".join(kineme("info", write(tmp_path / "a.bvh", bvh(sway(31).angles))).out.split())
    for fact in "format BVH", "joints Neck, Head against Chest", "rate (Hz) 30 ", "length (s) 1 ":
        assert fact in out


def test_gaps_ranges_and_a_plot(kineme, tmp_path):
    motion = sway(150)[np.r_[:20, 22:60, 90:150]]
    path = write(tmp_path / "$a^$.csv", motion_csv(motion))
    facts = json.loads(kineme("info", path, "--json", "--plot", tmp_path / "a.png").out)
    assert (facts["samples"], facts["filled_gaps"], facts["long_gaps"]) == (118, 1, 1)
    assert facts["longest_gap_s"] == pytest.approx(1, abs=1e-4)
    assert facts["yaw_degrees"]["max"] == pytest.approx(motion.angles[:, 1].max())
    grey = (np.asarray(Image.open(tmp_path / "a.png").convert("RGB")) == 224).all(axis=2).mean(axis=0) > 0.5
    assert 0.18 < grey.mean() < 0.24


def test_the_shipped_model(kineme):
    facts = json.loads(kineme("info", "--json").out)
    assert "joy" in facts["emotions"]
    assert facts["settings"]["kinemes"] == len(facts["kinemes"])
    assert facts["credit"] == load_model().credit


def test_a_corpus_and_spans(kineme, tmp_path):
    write(tmp_path / "a.csv", motion_csv(sway()))
    write(tmp_path / "b.csv", motion_csv(sway(40)))
    manifest = write(tmp_path / "list.csv", "path,emotion,speaker\na.csv,joy,x\nb.csv,joy,y\n")
    corpus, spans = map(json.loads, kineme("info", manifest, write(tmp_path / "a.eaf", EAF), "--json").out.splitlines())
    assert (corpus["emotions"], corpus["speakers"]) == ({"joy": 2}, {"x": 1, "y": 1})
    assert spans["spans"] == {"phrase": 1, "words": 2, "letters": 2}


def test_a_missing_file(kineme):
    assert kineme("info", "gone.bvh", fails=True).err == "kineme: gone.bvh: no such file\n"
