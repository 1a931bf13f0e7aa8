"""What the manual promises of the shipped model's kinemes."""

import pytest

from kineme_backend import load_model
from tests.kinemes.planted import oscillating
from tests.seeds import seeded


@pytest.mark.parametrize(("axis", "word"), [(0, "nod"), (1, "shake")])
def test_quick_nods_and_shakes_have_kinemes_with_those_names(axis, word):
    codebook, rng = load_model().codebook, seeded(axis)
    found = [codebook.names[codebook.encode(oscillating(axis, rng)).ids[0]] for _ in range(200)]
    assert sum(word in name for name in found) >= 190
