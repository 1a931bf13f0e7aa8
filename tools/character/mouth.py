"""Teeth and a tongue, where MakeHuman's stand-ins for them are."""

from dataclasses import replace

import numpy as np

from .makehuman import Human
from .part import Part, linear, mix, ramp

ENAMEL, GUM, TONGUE, THROAT = map(linear, ("e6ddcd", "8c4644", "a8504e", "2a0d0e"))
OVERBITE_MM = 2
"""The upper teeth hang this much lower than MakeHuman's, so that they show in speech."""
TEETH_MM = (8.4, 6.8, 7.2, 7, 7, 9.5)
"""The upper teeth's widths from the middle. The lower ones are narrower."""


def _teeth(human: Human, jaw: str) -> Part:
    """The outer face of a row of teeth, its gum and its biting edge."""
    helper, up = human.group(f"helper-{jaw}-teeth"), 1 if jaw == "upper" else -1
    place = human.points[helper]
    front = place[place[:, 1] < place[:, 1].min() + 6]
    bite = up * (up * front[:, 2]).min() - OVERBITE_MM * (up > 0)
    edges = np.cumsum([0, *TEETH_MM]) * (1 if jaw == "upper" else 0.85)
    phase = (np.arange(len(TEETH_MM))[:, None] + [0, 0.12, 0.5, 0.88]).ravel()
    phase = np.r_[-phase[:0:-1], phase]
    turn = np.sign(phase) * np.interp(abs(phase), np.arange(len(edges)), edges) / 27
    gap = (phase % 1 == 0).astype(float)
    height, sunk = np.array([[17, 9.5, 8, 4, 0.6, 0, 1.5], [2, 0.2, 0.4, 0, 0.3, 1.2, 6]])[..., None]
    radius = 1 - (sunk + 0.5 * gap + (up < 0)) / 28
    x, y = 28 * radius * np.sin(turn), front[:, 1].min() + 1 + 33 * (1 - radius * np.cos(turn))
    points = np.stack([x, y, bite + up * (height + 0.5 * gap * (height < 1))], axis=-1)
    colours = mix(ENAMEL * (1 - 0.4 * gap[:, None]), GUM, (height > 9) + 0 * gap)
    colours = mix(colours, THROAT, np.maximum(0.92 * ramp(abs(turn), 0.55, 1.6), 0.8 * (sunk > 5)) + 0 * height)
    colours = colours * (1 if jaw == "upper" else 0.6)
    # The jaw is rigid, so what a face shape does to it is linear in the place.
    motion = np.linalg.lstsq(np.c_[place, np.ones(len(place))], human.shapes[helper], rcond=None)[0]
    row = Part.grid(points[::up], colours[::up], human.weights[helper].mean(axis=0), "Teeth")
    return replace(row, shapes=np.c_[row.points, np.ones(len(row.points))] @ motion)


def inside(human: Human) -> Part:
    tongue = human.part("helper-tongue", TONGUE, "Tongue")
    depth = tongue.points[:, 1] - tongue.points[:, 1].min()
    tongue = replace(tongue, colours=mix(0.6 * TONGUE, THROAT, ramp(depth, -5, 32)))
    return Part.joined([_teeth(human, "upper"), _teeth(human, "lower"), tongue])
