from itertools import product

import numpy as np

from tools.character.part import Part

CORNERS = np.array(list(product((-1.0, 1.0), repeat=3)))
QUADS = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])
CUBE = Part(CORNERS, CORNERS, np.ones((8, 1)), QUADS, np.full(6, "Skin"))


def test_a_cube_subdivides_to_catmull_and_clarks_points():
    finer = CUBE.subdivided(lambda a, b: np.ones(len(a), bool))
    assert len(finer.quads) == 24
    expected = [[5 / 9] * 3] * 8 + [[0, 0.75, 0.75]] * 12 + [[0, 0, 1]] * 6
    np.testing.assert_allclose(np.sort(abs(finer.points)), expected, atol=1e-12)
    np.testing.assert_allclose(finer.weights, 1)


def test_splitting_any_edges_leaves_it_closed_and_facing_out():
    random = np.random.default_rng(0)
    for _ in range(20):
        finer = CUBE.subdivided(lambda a, b: random.random(len(a)) < 0.4)
        assert not finer.rims()
        assert ((finer.normals * finer.points).sum(axis=1) > 0).all()


def test_a_missing_quad_leaves_a_rim():
    assert [sorted(rim) for rim in CUBE.only(np.arange(6) > 0).rims()] == [[0, 1, 2, 3]]
