"""The skin, eyes, lashes and brows."""

from dataclasses import replace

import numpy as np
from mathutils.bvhtree import BVHTree
from mathutils.interpolate import poly_3d_calc
from scipy.interpolate import make_interp_spline
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from kineme_backend.core.arrays import Array

from .designs import Design
from .makehuman import Human
from .mouth import THROAT
from .part import SHAPES, Part, linear, mix, ramp, unit

LASH, VEINS, LID_SHADOW, PUPIL = map(linear, ("1c110e", "e08a78", "b37c66", "070505"))
BLINK_GAIN = 1.12
"""Shut lids overlap a little, or they would part as they follow an eye that looks up."""
LASHES_TIP = 50
"""Degrees that the lashes turn down in a blink."""
FORWARD = np.array([0.0, -1.0, 0.0])


def bare_skin(human: Human, design: Design) -> Part:
    skin, blush, shadow, lips = (linear(design.colours[name]) for name in ("skin", "blush", "shadow", "lips"))
    colours = mix(skin, blush, 0.45 * human.mask("ears"))
    colours = mix(mix(colours, shadow, 0.3 * human.mask("eyelids")), lips, ramp(human.mask("lips"), 0.15, 0.8))
    return human.part("body", mix(colours, THROAT, ramp(human.mask("inside-mouth"), 0.3, 1)), "Skin")


def coloured(head: Part, design: Design) -> Part:
    """With warmth on the cheeks and nose, and a material for the lips."""
    colours, mirrored = head.colours, np.c_[abs(head.points[:, :1]), head.points[:, 1:]]
    skin, blush, red = (linear(design.colours[name]) for name in ("skin", "blush", "lips"))
    lips = ramp(np.linalg.norm(colours - red, axis=1), np.linalg.norm(skin - red), 0)
    for centre, radius, amount in [((42, -10, -32), 24, 0.5), ((0, -40, -30), 13, 0.35), ((0, -25, -88), 16, 0.15)]:
        near = np.exp(-((mirrored - centre) ** 2).sum(axis=1) / radius**2)
        colours = mix(colours, blush, amount * near * (1 - lips) * (colours[:, 0] > 0.5 * skin[0]))
    materials = np.where((lips[head.quads].mean(axis=1) > 0.5) & (head.centres[:, 2] < -40), "Lips", "Skin")
    return replace(head, colours=colours, materials=materials)


def at_rest(head: Part, design: Design) -> Part:
    """With the lips together and the lids where they belong. A blink still ends where it did."""
    for blink in ("eyeBlinkLeft", "eyeBlinkRight"):
        head = head.with_shape(blink, BLINK_GAIN * head.shape(blink))
    for name, weight in design.at_rest.items():
        if name.startswith("eye"):
            blink = "eyeBlinkLeft" if name.endswith("Left") else "eyeBlinkRight"
            head = head.with_shape(blink, head.shape(blink) - weight * head.shape(name))
    return head.showing(**design.at_rest)


def depths(part: Part, x: Array, z: Array) -> Array:
    """The y at which a part is first met from the front; infinite where it is missed."""
    tree = BVHTree.FromPolygons(part.points.tolist(), part.quads.tolist())
    x, z = np.broadcast_arrays(x, z)
    hits = [tree.ray_cast((a, -200, b), -FORWARD)[0] for a, b in zip(x.flat, z.flat, strict=True)]
    return np.reshape([np.inf if hit is None else hit.y for hit in hits], x.shape)


def _mirrored(part: Part, human: Human) -> Part:
    """The left side's part on the right side."""
    names = list(human.bones)
    other = [names.index(name.translate(str.maketrans("LR", "RL")) if "." in name else name) for name in names]
    opposite = [
        SHAPES.index(name.replace("Left", "Right") if "Left" in name else name.replace("Right", "Left"))
        for name in SHAPES
    ]
    shapes = (part.shapes.reshape(len(part.points), -1, 3)[:, opposite] * [-1, 1, 1]).reshape(part.shapes.shape)
    points, weights, quads = part.points * [-1, 1, 1], part.weights[:, other], part.quads[:, ::-1]
    return replace(part, points=points, weights=weights, quads=quads, shapes=shapes)


def _disc(axis: Array, degrees: Array, count: int) -> Array:
    """(rings, count, 3) directions at these angles from an axis."""
    across = unit(np.cross(axis, [0, 0, 1]))
    turn, polar = np.linspace(0, 2 * np.pi, count, endpoint=False)[:, None], np.radians(degrees)[:, None, None]
    return np.cos(polar) * axis + np.sin(polar) * (np.cos(turn) * across + np.sin(turn) * np.cross(axis, across))


def eyes(human: Human, head: Part, design: Design) -> tuple[Part, Part]:
    """Eyeballs on the eye bones, and the lashes and brows on the skin around them."""
    centre = human.joint("joint-l-eye")
    radius = 0.985 * np.linalg.norm(human.points[human.group("helper-l-eye")] - centre, axis=1).mean()
    degrees = np.array([0, 9.5, 10.5, 15, 20.5, 23.5, 25, 33, 45, 60, 80, 105, 135])
    rings = _disc(unit(np.array([0.02, -1, 0.03])), degrees, 24)
    polar, up = degrees[:, None] + np.zeros(24), rings[..., 2]
    fibres = np.random.default_rng(1).uniform(0.8, 1.2, (24, 1))
    light = 0.45 + 1.5 * ramp(up, 0.15, -0.3) * ramp(polar, 24, 17) + 0.2 * ramp(polar, 24, 20)
    iris = linear(design.colours["iris"]) * fibres * light[..., None]
    white = mix(
        mix(linear(design.colours["sclera"]), VEINS, 0.5 * ramp(polar, 40, 85)),
        0.45 * LID_SHADOW,
        0.7 * ramp(up, -0.05, 0.4),
    )
    colours = mix(mix(PUPIL, iris, polar > 10), white, polar > 24)
    ball = Part.grid(centre + radius * rings, colours, human.rigid("eye.L"), "Eye", closed=True)
    ring = polar.ravel()[ball.quads].max(axis=1)
    ball = replace(ball, materials=np.select([ring < 11, ring < 26], ["Pupil", "Iris"], "Eye"))

    hairs = Part.joined([*_lashes(head, ball, centre, design.lashes), _brow(head, design)])
    spot = (radius + 0.08) * _disc(unit(np.array([-0.15, -1, 0.15])), np.array([0, 4.2]), 12)
    glints = [
        Part.grid(centre * [side, 1, 1] + spot, np.ones(3), human.rigid(bone), "Glint", closed=True)
        for side, bone in ((1, "eye.L"), (-1, "eye.R"))
    ]
    return Part.joined([ball, _mirrored(ball, human), *glints]), Part.joined([hairs, _mirrored(hairs, human)])


def _on_skin(part: Part, head: Part, roots: Array) -> Part:
    """Each point moves with the skin that is nearest to its root."""
    tree = BVHTree.FromPolygons(head.points.tolist(), head.quads.tolist())
    nearest = [tree.find_nearest(root) for root in roots.tolist()]
    corners = head.quads[[quad for _, _, quad, _ in nearest]]
    shares = np.array([poly_3d_calc(head.points[c].tolist(), hit[0]) for c, hit in zip(corners, nearest, strict=True)])
    weights, shapes = (np.einsum("nc,nck->nk", shares, values[corners]) for values in (head.weights, head.shapes))
    return replace(part, weights=weights, shapes=shapes)


def _lashes(head: Part, ball: Part, centre: Array, scale: float) -> list[Part]:
    """A dark line along the upper lid's edge, from which single lashes sweep up and outward."""
    x, z = np.meshgrid(centre[0] + np.arange(-16, 16, 0.4), np.arange(-12, 12, 0.1), indexing="ij")
    skin = depths(head, x, z)
    seen = depths(ball, x, z) < skin
    columns = np.flatnonzero(seen.any(axis=1))
    rows = seen.shape[1] + 2 - seen[columns, ::-1].argmax(axis=1)
    edge = np.c_[x[columns, 0], skin[columns, rows], z[0, rows]]
    curve = np.polynomial.polynomial.polyfit(np.linspace(0, 1, len(edge)), edge, 4)

    def sweep(along: Array, length: Array, out: Array) -> Array:
        """Points `out` of the way to the tips of the lashes that grow at `along`."""
        root = np.moveaxis(np.polynomial.polynomial.polyval(along, curve), 0, -1) + np.array([0, 0.3, -0.55])
        size = scale * length * (0.25 + 0.75 * ramp(along, 0, 0.75))
        sideways = (along - 0.35) * (0.3 + 0.7 * along) * out
        return root + size[..., None] * np.stack(np.broadcast_arrays(sideways, -0.9 * out**0.7, 0.55 * out**1.5), -1)

    out = np.linspace(0, 1, 3)[:, None]
    sheets = [sweep(np.linspace(1.03, 0, 24)[None], np.array(3.6), out)]
    for along, length in zip(np.linspace(0.3, 1, 22), np.random.default_rng(2).uniform(4.6, 5.8, 22), strict=True):
        sheets.append(sweep(along + 0.03 * (1 - out) * [1, -1], np.array(length), out))
    roots = np.concatenate([np.tile(sheet[0], (len(out), 1)) for sheet in sheets])
    lashes = _on_skin(Part.joined([Part.grid(sheet, LASH, np.ones(1), "Lashes") for sheet in sheets]), head, roots)
    # Lashes tip downward as the lid shuts.
    blink, reach = lashes.shape("eyeBlinkLeft"), lashes.points - roots
    tipped = Rotation.from_rotvec(np.outer(blink[:, 2] / blink[:, 2].min(), [LASHES_TIP, 0, 0]), degrees=True)
    lashes = lashes.with_shape("eyeBlinkLeft", blink + tipped.apply(reach) - reach + [0, -0.4, 0])
    return [lashes, replace(lashes, points=lashes.points + 0.02, quads=lashes.quads[:, ::-1])]


def _brow(head: Part, design: Design) -> Part:
    """A ribbon just above the skin, fading into it at the edges."""
    along, across = np.linspace(0, 1, 22), np.array([1.35, 0.75, 0, -0.8, -1.25])[:, None]
    x, z, half = make_interp_spline(np.linspace(0, 1, len(design.brow)), design.brow)(along).T
    x, z = x + 0.8 * across, z + half * across
    points = np.stack([x, depths(head, x, z) - 0.4, z], axis=-1)
    density = (abs(across) < 1) * 0.96 * ramp(along, -0.06, 0.16) * ramp(along, 1.08, 0.85)
    skin = head.colours[KDTree(head.points).query(points)[1]]
    brow = Part.grid(points, mix(skin, linear(design.colours["brow"]), density), np.ones(1), "Brows")
    return _on_skin(brow, head, brow.points)
