"""Hair swept from a side parting into a bun: ridged sheets over a smooth stand-in for the skull.

A place on the head is (degrees from the nose toward the left ear, degrees above level), seen from the skull's centre.
"""

from collections.abc import Callable
from dataclasses import replace
from itertools import product

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import make_interp_spline
from scipy.spatial.transform import Rotation

from kineme_backend.core.arrays import Array

from .makehuman import Human
from .part import Part, linear, mix, ramp, unit

DARK, LIGHT = linear("3a2017"), linear("82492a")
CENTRE = np.array([0, 65, 15])
BUN = (180, 57)
HAIRLINE = [(0, 37), (30, 33), (50, 20), (66, 6), (80, -2), (102, -1), (114, -13), (126, -27), (150, -40), (180, -44)]
PARTING = [(-18, 35), (-23, 52), (-48, 74), (-160, 70)]
LEFT = [
    [PARTING[0], (6, 31), (32, 21), (57, 5), (82, -6), (110, -5), (140, 21), BUN],
    [PARTING[1], (14, 53), (50, 41), (80, 28), (110, 27), (143, 38), BUN],
    [PARTING[2], (25, 78), (85, 62), (122, 55), (152, 54), BUN],
    [PARTING[3], (-174, 66), (179, 61), BUN],
]
RIGHT = [
    [PARTING[3], (-169, 66), (-176, 61), BUN],
    [PARTING[2], (-85, 63), (-120, 56), (-152, 54), BUN],
    [PARTING[1], (-48, 45), (-78, 32), (-110, 29), (-143, 39), BUN],
    [PARTING[0], (-33, 30), (-48, 18), (-65, 3), (-86, -6), (-112, -4), (-140, 21), BUN],
]
SIDEBURN = [[(75, -17), (70, -3), (66, 8), (70, 20)], [(77, -17), (80, -8), (90, -2), (105, 8)]]
NAPE = [
    [(-100, -3), (-122, 12), (-150, 33), BUN],
    [(-122, -31), (-135, -4), (-155, 26), BUN],
    [(180, -48), (180, -14), (180, 21), BUN],
    [(122, -31), (135, -4), (155, 26), BUN],
    [(100, -3), (122, 12), (150, 33), BUN],
]


def direction(places: ArrayLike) -> Array:
    around, up = np.moveaxis(np.radians(np.asarray(places, float)), -1, 0)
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
    return ridge, mix(DARK, LIGHT, (tone + random.normal(0, 0.15, count)).clip(0, 1))


def with_scalp(head: Part) -> Part:
    """Dark where hair grows, so that no bare skin shows between the sheets."""
    cover = ramp(_above_hairline(head.points), -3, 3) * ramp(abs(head.points[:, 0]) - head.points[:, 2].clip(0), 73, 70)
    materials = np.where(cover[head.quads].min(axis=1) > 0.9, "Scalp", head.materials)
    return replace(head, colours=mix(head.colours, DARK, cover), materials=materials)


def over_skull(head: Part) -> Callable[[Array, ArrayLike], Array]:
    """A function from directions, and millimetres above the skull, to points."""
    skull = head.points[
        (_above_hairline(head.points) > -12) & (abs(head.points[:, 0]) < 69 + head.points[:, 2].clip(0))
    ]
    skull = skull[np.linalg.norm(skull - CENTRE, axis=1) > 60] - CENTRE
    shape = np.linalg.lstsq(_terms(unit(skull)), np.linalg.norm(skull, axis=1), rcond=None)[0]
    return lambda directions, lift: CENTRE + directions * (_terms(directions) @ shape + lift)[..., None]


def hair(human: Human, head: Part) -> Part:
    random, weights, lifted = np.random.default_rng(4), human.rigid("head"), over_skull(head)

    def sheet(
        guides: list[list[tuple[int, int]]], columns: int, locks: int, thickness: float, edges: Array, sunk: float = 0
    ) -> Part:
        along, across = np.linspace(0, 1, 20) ** 1.5, np.linspace(0, 1, columns)
        directions = unit(_spline([_spline(direction(guide), along) for guide in guides], across).swapaxes(0, 1))
        ridge, colours = _locks(columns, locks, random)
        # A quarter circle at the roots and the free edge makes the hair spring from the skin.
        rounding = np.sqrt(1 - (1 - (along[:, None] / 0.13).clip(0, 1)) ** 2) * np.sqrt(1 - edges**2)
        body = thickness * (1 - 0.55 * ramp(along, 0.35, 1))[:, None] + 2.4 * ridge * ramp(along, 1.1, 0.6)[:, None]
        colours = mix(DARK, colours, 0.3 + 0.7 * ramp(along, 0, 0.12)[:, None] + 0 * ridge)
        return Part.grid(lifted(directions, body * rounding - 1.2 - sunk * (1 - rounding)), colours, weights, "Hair")

    falling = (1 - np.linspace(0, 1, 72) / 0.22).clip(0)
    sheets = [
        sheet(LEFT, 72, 12, 15, falling),
        sheet(RIGHT, 72, 12, 12, falling[::-1]),
        sheet(NAPE, 64, 13, 5, np.zeros(64), sunk=7),
        sheet(SIDEBURN[::-1], 13, 3, 2, abs(np.linspace(-1, 1, 13)) ** 3),
        sheet(
            [[(-around, up) for around, up in guide] for guide in SIDEBURN], 13, 3, 2, abs(np.linspace(-1, 1, 13)) ** 3
        ),
    ]
    return Part.joined([*sheets, _bun(lifted(direction(BUN), 24), weights, random)])


def _bun(centre: Array, weights: Array, random: np.random.Generator) -> Part:
    """A ball of hair that spirals into its own top."""
    polar = np.linspace(0, 2.6, 12)[:, None]
    ridge, colours = _locks(61, 10, random)
    turn = np.linspace(0, 2 * np.pi, 61) + 0.75 * polar
    radius = (41 + 3.5 * ridge * ramp(polar, 0, 0.6)) * (1 - 0.22 * ramp(polar, 0.6, 0))
    ball = radius[..., None] * np.stack(
        np.broadcast_arrays(np.sin(polar) * np.cos(turn), np.sin(polar) * np.sin(turn), 0.8 * np.cos(polar)), axis=-1
    )
    tilt = Rotation.align_vectors([direction(BUN)], [[0, 0, 1]])[0].as_matrix()
    return Part.grid((centre + ball @ tilt.T)[:, :-1], colours[:-1], weights, "Hair", closed=True)
