import json

import numpy as np
import pytest

from kineme_backend import HeadMotion, write_motion
from kineme_backend.formats import read_spans
from tests.emotion.corpora import act


@pytest.fixture
def bowed(tmp_path):
    write_motion(HeadMotion.at_rate(np.tile([-20.0, 0, 0], (120, 1)), 30), tmp_path / "bowed.csv")
    return tmp_path / "bowed.csv"


def test_an_uncertain_take_gets_plain_words_and_no_guess(kineme, bowed):
    assert kineme("analyze", bowed).out.splitlines()[0] == f"{bowed}: uncertain; still, head lowered; energy 0.00"
    assert kineme("analyze", bowed, "--no-posture").out.splitlines()[0] == f"{bowed}: uncertain; still; energy 0.00"


def test_energy_and_posture_are_printed_as_json_and_written_as_tiers(kineme, bowed, tmp_path):
    write_motion(act("anger"), tmp_path / "anger.csv")
    record = json.loads(kineme("analyze", tmp_path / "anger.csv", "--json").out)
    assert 0.5 < record["energy"] == pytest.approx(np.mean([span["energy"] for span in record["energies"]]), abs=0.02)
    assert (record["posture"], record["postures"][0]["label"]) == ("head level", "head level")
    kineme("analyze", bowed, "--tier", "energies", "-o", tmp_path / "energy.csv")
    assert [(span.start, span.label) for span in read_spans(tmp_path / "energy.csv")] == [
        (n, "still") for n in range(4)
    ]
