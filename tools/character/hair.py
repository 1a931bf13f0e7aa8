"""Hair swept from a side parting into a bun: ridged sheets over a smooth stand-in for the skull.

A place on the head is (degrees from the nose toward the left ear, degrees above level), seen from the skull's centre.
"""

from dataclasses import replace
from itertools import product

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import make_interp_spline
from scipy.spatial.transform import Rotation

from kineme_backend.arrays import Array

from .makehuman import Human
from .part import Part, linear, mix, ramp, unit

DARK, LIGHT = linear("3a2017"), linear("7a4629")
CENTRE = np.array([0, 65, 15])
BUN = (180, 42)
HAIRLINE = [(0, 37), (30, 33), (50, 20), (66, 4), (77, -10), (84, -5), (102, -3), (114, -22), (140, -44), (180, -48)]
PARTING = [(-18, 35), (-23, 52), (-48, 74), (-160, 70)]
LEFT = [
    [PARTING[0], (6, 31), (32, 21), (57, 7), (82, -2), (110, -1), (143, 15), BUN],
    [PARTING[1], (14, 53), (50, 41), (80, 28), (110, 24), (143, 29), BUN],
    [PARTING[2], (25, 78), (85, 62), (122, 51), (152, 45), BUN],
    [PARTING[3], (-176, 62), (179, 52), BUN],
]
RIGHT = [
    [PARTING[3], (-171, 61), (-176, 52), BUN],
    [PARTING[2], (-85, 63), (-120, 52), (-152, 45), BUN],
    [PARTING[1], (-48, 45), (-78, 32), (-110, 26), (-143, 30), BUN],
    [PARTING[0], (-33, 30), (-48, 18), (-65, 5), (-86, -2), (-112, 0), (-143, 15), BUN],
]
NAPE = [
    [(-100, -3), (-122, 8), (-150, 24), BUN],
    [(-122, -31), (-135, -8), (-155, 18), BUN],
    [(180, -48), (180, -18), (180, 12), BUN],
    [(122, -31), (135, -8), (155, 18), BUN],
    [(100, -3), (122, 8), (150, 24), BUN],
]


def _direction(places: ArrayLike) -> Array:
    around, up = np.moveaxis(np.radians(places), -1, 0)
    return np.stack([np.sin(around) * np.cos(up), -np.cos(around) * np.cos(up), np.sin(up)], axis=-1)


def _spline(knots: ArrayLike, at: Array) -> Array:
    count = np.shape(knots)[0]
    return make_interp_spline(np.linspace(0, 1, count), knots, k=min(3, count - 1))(at)


def _above_hairline(points: Array) -> Array:
    """Degrees, negative on bare skin."""
    x, y, z = unit(points - CENTRE).T
    return np.degrees(np.arcsin(z)) - np.interp(abs(np.degrees(np.arctan2(x, -y))), *np.transpose(HAIRLINE))


def _terms(directions: Array) -> Array:
    powers = [power for power in product((0, 2, 4), range(6), range(6)) if 4 <= sum(power) <= 5]
    return np.stack([(directions**power).prod(axis=-1) for power in powers], axis=-1)


def _locks(count: int, locks: int, random: np.random.Generator) -> tuple[Array, Array]:
    """Across a sheet: the ridges' heights from 0 to 1, and the strands' colours."""
    edges = np.cumsum([0, *random.uniform(0.6, 1.4, locks)])
    phase = np.interp(np.linspace(0, edges[-1], count), edges, np.arange(locks + 1))
    ridge = abs(np.sin(np.pi * phase)) ** 0.8
    tone = random.uniform(0.25, 0.7, locks + 1)[phase.astype(int)] * (0.4 + 0.6 * ridge)
    return ridge, mix(DARK, LIGHT, (tone + random.normal(0, 0.11, count)).clip(0, 1))


def with_scalp(head: Part) -> Part:
    """Dark where hair grows, so that no bare skin shows between the sheets."""
    cover = ramp(_above_hairline(head.points), -3, 3) * ramp(abs(head.points[:, 0]) - head.points[:, 2].clip(0), 73, 70)
    materials = np.where(cover[head.quads].min(axis=1) > 0.9, "Hair", head.materials)
    return replace(head, colours=mix(head.colours, DARK, cover), materials=materials)


def hair(human: Human, head: Part) -> Part:
    skull = head.points[
        (_above_hairline(head.points) > -12) & (abs(head.points[:, 0]) < 69 + head.points[:, 2].clip(0))
    ]
    skull = skull[np.linalg.norm(skull - CENTRE, axis=1) > 60] - CENTRE
    shape = np.linalg.lstsq(_terms(unit(skull)), np.linalg.norm(skull, axis=1), rcond=None)[0]
    random, weights = np.random.default_rng(4), human.rigid("head")

    def lifted(directions: Array, lift: ArrayLike) -> Array:
        return CENTRE + directions * (_terms(directions) @ shape + lift)[..., None]

    def sheet(guides: list[list[tuple[int, int]]], columns: int, locks: int, thickness: float, edges: Array) -> Part:
        along, across = np.linspace(0, 1, 24) ** 1.5, np.linspace(0, 1, columns)
        directions = unit(_spline([_spline(_direction(guide), along) for guide in guides], across).swapaxes(0, 1))
        ridge, colours = _locks(columns, locks, random)
        # A quarter circle at the roots and the free edge makes the hair spring from the skin.
        rounding = np.sqrt(1 - (1 - (along[:, None] / 0.13).clip(0, 1)) ** 2) * np.sqrt(1 - edges**2)
        body = thickness * (1 - 0.55 * ramp(along, 0.35, 1))[:, None] + 2.4 * ridge * ramp(along, 1.1, 0.6)[:, None]
        colours = mix(DARK, colours, 0.3 + 0.7 * ramp(along, 0, 0.12)[:, None] + 0 * ridge)
        return Part.grid(lifted(directions, body * rounding - 1.2), colours, weights, "Hair")

    falling = (1 - np.linspace(0, 1, 110) / 0.22).clip(0)
    sheets = [
        sheet(LEFT, 110, 14, 15, falling),
        sheet(RIGHT, 110, 13, 12, falling[::-1]),
        sheet(NAPE[::-1], 90, 16, 5, np.zeros(90)),
    ]
    return Part.joined([*sheets, _bun(lifted(_direction(BUN), 22), weights, random)])


def _bun(centre: Array, weights: Array, random: np.random.Generator) -> Part:
    """A ball of hair that spirals into its own top."""
    polar = np.linspace(0, 2.6, 16)[:, None]
    ridge, colours = _locks(97, 11, random)
    turn = np.linspace(0, 2 * np.pi, 97) + 0.75 * polar
    radius = (41 + 3.5 * ridge * ramp(polar, 0, 0.6)) * (1 - 0.22 * ramp(polar, 0.6, 0))
    ball = radius[..., None] * np.stack(
        np.broadcast_arrays(np.sin(polar) * np.cos(turn), np.sin(polar) * np.sin(turn), 0.8 * np.cos(polar)), axis=-1
    )
    tilt = Rotation.align_vectors([_direction(BUN)], [[0, 0, 1]])[0].as_matrix()
    return Part.grid((centre + ball @ tilt.T)[:, :-1], colours[:-1], weights, "Hair", closed=True)
