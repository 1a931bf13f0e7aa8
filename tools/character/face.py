"""The skin, eyes, lashes and brows."""

from dataclasses import replace

import numpy as np
from mathutils.bvhtree import BVHTree
from scipy.interpolate import make_interp_spline
from scipy.spatial import KDTree

from kineme_backend.core.arrays import Array

from .makehuman import Human
from .part import Part, linear, mix, ramp, unit

SKIN, BLUSH, LIPS, BROW, LASH = map(linear, ("e3ab8a", "e08a78", "c46c64", "46291d", "1c110e"))
SHADOW, SCLERA, IRIS, PUPIL = map(linear, ("b37c66", "ece4df", "6a4626", "070505"))
FORWARD = np.array([0.0, -1.0, 0.0])


def bare_skin(human: Human) -> Part:
    colours = mix(SKIN, BLUSH, 0.45 * human.mask("ears"))
    colours = mix(mix(colours, SHADOW, 0.3 * human.mask("eyelids")), LIPS, ramp(human.mask("lips"), 0.15, 0.8))
    return human.part("body", colours, "Skin")


def coloured(head: Part) -> Part:
    """With warmth on the cheeks and nose, and a material for the lips."""
    colours, mirrored = head.colours, np.c_[abs(head.points[:, :1]), head.points[:, 1:]]
    lips = ramp(np.linalg.norm(colours - LIPS, axis=1), np.linalg.norm(SKIN - LIPS), 0)
    for centre, radius, amount in [((42, -10, -32), 24, 0.5), ((0, -40, -30), 13, 0.35), ((0, -25, -88), 16, 0.15)]:
        near = np.exp(-((mirrored - centre) ** 2).sum(axis=1) / radius**2)
        colours = mix(colours, BLUSH, amount * near * (1 - lips))
    materials = np.where((lips[head.quads].mean(axis=1) > 0.5) & (head.centres[:, 2] < -40), "Lips", "Skin")
    return replace(head, colours=colours, materials=materials)


def _depths(part: Part, x: Array, z: Array) -> Array:
    """The y at which a part is first met from the front; infinite where it is missed."""
    tree = BVHTree.FromPolygons(part.points.tolist(), part.quads.tolist())
    x, z = np.broadcast_arrays(x, z)
    hits = [tree.ray_cast((a, -200, b), -FORWARD)[0] for a, b in zip(x.flat, z.flat, strict=True)]
    return np.reshape([np.inf if hit is None else hit.y for hit in hits], x.shape)


def _mirrored(part: Part, human: Human) -> Part:
    """The left side's part on the right side."""
    names = list(human.bones)
    other = [names.index(name.translate(str.maketrans("LR", "RL")) if "." in name else name) for name in names]
    return replace(part, points=part.points * [-1, 1, 1], weights=part.weights[:, other], quads=part.quads[:, ::-1])


def _disc(axis: Array, degrees: Array, count: int) -> Array:
    """(rings, count, 3) directions at these angles from an axis."""
    across = unit(np.cross(axis, [0, 0, 1]))
    turn, polar = np.linspace(0, 2 * np.pi, count, endpoint=False)[:, None], np.radians(degrees)[:, None, None]
    return np.cos(polar) * axis + np.sin(polar) * (np.cos(turn) * across + np.sin(turn) * np.cross(axis, across))


def eyes(human: Human, head: Part) -> Part:
    """Eyeballs on the eye bones, with lashes and brows on the skin around them."""
    centre = human.joint("joint-l-eye")
    radius = 0.985 * np.linalg.norm(human.points[human.group("helper-l-eye")] - centre, axis=1).mean()
    degrees = np.array([0, 9.5, 10.5, 15, 20.5, 23.5, 25, 33, 45, 60, 80, 105])
    rings = _disc(unit(np.array([0.02, -1, 0.03])), degrees, 24)
    polar, up = degrees[:, None] + np.zeros(24), rings[..., 2]
    fibres = np.random.default_rng(1).uniform(0.8, 1.2, (24, 1))
    iris = (
        IRIS * fibres * (0.45 + 1.5 * ramp(up, 0.15, -0.3) * ramp(polar, 24, 17) + 0.2 * ramp(polar, 24, 20))[..., None]
    )
    white = mix(mix(SCLERA, BLUSH, 0.5 * ramp(polar, 40, 85)), 0.45 * SHADOW, 0.7 * ramp(up, -0.05, 0.4))
    colours = mix(mix(PUPIL, iris, polar > 10), white, polar > 24)
    ball = Part.grid(centre + radius * rings, colours, human.rigid("eye.L"), "Eye", closed=True)
    ring = polar.ravel()[ball.quads].max(axis=1)
    ball = replace(ball, materials=np.select([ring < 11, ring < 26], ["Pupil", "Iris"], "Eye"))

    left = Part.joined([ball, *_lashes(head, ball, centre), _brow(head)])
    spot = (radius + 0.08) * _disc(unit(np.array([-0.15, -1, 0.15])), np.array([0, 4.2]), 12)
    glints = [
        Part.grid(centre * [side, 1, 1] + spot, np.ones(3), human.rigid(bone), "Glint", closed=True)
        for side, bone in ((1, "eye.L"), (-1, "eye.R"))
    ]
    return Part.joined([left, _mirrored(left, human), *glints])


def _on_skin(head: Part, points: Array, colours: Array, material: str) -> Part:
    """Each column moves as one, with the skin around its first point."""
    return Part.grid(points, colours, head.weights[KDTree(head.points).query(points[0], 6)[1]].mean(axis=1), material)


def _lashes(head: Part, ball: Part, centre: Array) -> list[Part]:
    """A dark line along the upper lid's edge, from which single lashes sweep up and outward."""
    x, z = np.meshgrid(centre[0] + np.arange(-16, 16, 0.4), np.arange(-12, 12, 0.1), indexing="ij")
    skin = _depths(head, x, z)
    seen = _depths(ball, x, z) < skin
    columns = np.flatnonzero(seen.any(axis=1))
    rows = seen.shape[1] + 2 - seen[columns, ::-1].argmax(axis=1)
    edge = np.c_[x[columns, 0], skin[columns, rows], z[0, rows]]
    curve = np.polynomial.polynomial.polyfit(np.linspace(0, 1, len(edge)), edge, 4)

    def sweep(along: Array, length: Array, out: Array) -> Array:
        """Points `out` of the way to the tips of the lashes that grow at `along`."""
        root = np.moveaxis(np.polynomial.polynomial.polyval(along, curve), 0, -1) + np.array([0, 0.3, -0.55])
        size = length * (0.25 + 0.75 * ramp(along, 0, 0.75))
        sideways = (along - 0.35) * (0.3 + 0.7 * along) * out
        return root + size[..., None] * np.stack(np.broadcast_arrays(sideways, -0.9 * out**0.7, 0.55 * out**1.5), -1)

    out = np.linspace(0, 1, 3)[:, None]
    parts = [_on_skin(head, sweep(np.linspace(1.03, 0, 24)[None], np.array(3.6), out), LASH, "Lashes")]
    for along, length in zip(np.linspace(0.3, 1, 22), np.random.default_rng(2).uniform(4.6, 5.8, 22), strict=True):
        parts.append(_on_skin(head, sweep(along + 0.03 * (1 - out) * [1, -1], np.array(length), out), LASH, "Lashes"))
    return [*parts, *(replace(part, points=part.points + 0.02, quads=part.quads[:, ::-1]) for part in parts)]


def _brow(head: Part) -> Part:
    """A ribbon just above the skin, fading into it at the edges."""
    along, across = np.linspace(0, 1, 22), np.array([1.35, 0.75, 0, -0.8, -1.25])[:, None]
    shape = [(10.5, 17.4, 2), (19.5, 19.3, 2.3), (30, 20.4, 2.1), (41, 19.2, 1.6), (52, 13.6, 0.4)]
    x, z, half = make_interp_spline(np.linspace(0, 1, len(shape)), shape)(along).T
    x, z = x + 0.8 * across, z + half * across
    points = np.stack([x, _depths(head, x, z) - 0.25, z], axis=-1)
    density = (abs(across) < 1) * 0.96 * ramp(along, -0.06, 0.16) * ramp(along, 1.08, 0.85)
    skin = head.colours[KDTree(head.points).query(points)[1]]
    return _on_skin(head, points, mix(skin, BROW, density), "Brows")
