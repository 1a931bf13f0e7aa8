"""What tells the two characters apart: their shape, colours, brows and lashes."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Design:
    """name: of the collection and the armature. prefix: of its meshes and materials. targets: MakeHuman's.

    colours: sRGB. brow: millimetres (x, z, half the width) from the nose outward. lashes: a factor on their length.
    neck_rows: MakeHuman's tights reach the jaw, and lose this many rows of quads to become a top.
    at_rest: face shapes that are part of the resting face.
    """

    file: str
    name: str
    prefix: str
    targets: Mapping[str, float]
    colours: Mapping[str, str]
    brow: tuple[tuple[float, float, float], ...]
    lashes: float
    neck_rows: int
    at_rest: Mapping[str, float]


WOMAN = Design(
    "character.blend",
    "Kineme Character",
    "Kineme",
    {
        "macrodetails/caucasian-female-young": 0.55,
        "macrodetails/african-female-young": 0.2,
        "macrodetails/asian-female-young": 0.25,
        "head/head-oval": 0.35,
        "eyes/{l,r}-eye-scale-incr": 0.9,
        "eyes/{l,r}-eye-height2-incr": 0.3,
        "eyes/{l,r}-eye-bag-decr": 0.5,
        "nose/nose-scale-horiz-decr": 0.25,
        "nose/nose-point-up": 0.2,
        "cheek/{l,r}-cheek-bones-incr": 0.25,
        "chin/chin-width-decr": 0.2,
        "mouth/mouth-angles-up": 0.35,
        "mouth/mouth-scale-horiz-incr": 0.15,
        "expression/units/caucasian/mouth-corner-puller": 0.17,
        "expression/units/caucasian/mouth-compression": 0.12,
        "mouth/mouth-scale-vert-decr": 0.15,
        "ears/{l,r}-ear-scale-decr": 0.35,
        "ears/{l,r}-ear-shape-round": 0.6,
        "ears/{l,r}-ear-lobe-decr": 0.4,
        "chin/chin-height-decr": 0.15,
        "eyebrows/eyebrows-trans-up": 0.2,
        "torso/measure-shoulder-dist-decr": 0.5,
    },
    {
        "skin": "e3ab8a", "blush": "e08a78", "lips": "c46c64", "shadow": "b37c66", "brow": "46291d", "iris": "6a4626",
        "sclera": "ece4df", "top": "2f8686", "trousers": "30384a", "shoes": "e6e0d6",
    },
    ((10.5, 17.4, 2), (19.5, 19.3, 2.3), (30, 20.4, 2.1), (41, 19.2, 1.6), (52, 13.6, 0.4)),
    1.0,
    4,
    {"mouthClose": 0.035},
)  # fmt: skip
MAN = Design(
    "character_man.blend",
    "Kineme Man",
    "Kineme Man",
    {
        "macrodetails/african-male-young": 0.62,
        "macrodetails/caucasian-male-young": 0.3,
        "macrodetails/asian-male-young": 0.08,
        "macrodetails/height/male-young-averagemuscle-averageweight-minheight": 0.33,
        "head/head-scale-horiz-incr": 0.2,
        "eyes/{l,r}-eye-height1-incr": 0.15,
        "mouth/mouth-lowerlip-volume-decr": 0.15,
        "mouth/mouth-lowerlip-middle-up": 0.25,
        "neck/measure-neck-height-decr": 0.3,
        "head/head-square": 0.2,
        "head/head-oval": 0.2,
        "eyes/{l,r}-eye-scale-incr": 0.85,
        "eyes/{l,r}-eye-height2-incr": 0.1,
        "eyes/{l,r}-eye-bag-decr": 0.5,
        "cheek/{l,r}-cheek-bones-incr": 0.25,
        "chin/chin-prominent-incr": 0.25,
        "chin/chin-width-incr": 0.15,
        "mouth/mouth-angles-up": 0.6,
        "mouth/mouth-scale-horiz-incr": 0.15,
        "mouth/mouth-scale-vert-decr": 0.25,
        "expression/units/african/mouth-corner-puller": 0.17,
        "expression/units/african/mouth-compression": 0.2,
        "ears/{l,r}-ear-scale-decr": 0.2,
        "ears/{l,r}-ear-shape-round": 0.5,
        "eyebrows/eyebrows-trans-up": 0.3,
        "torso/measure-shoulder-dist-decr": 0.6,
    },
    {
        "skin": "a06c4c", "blush": "a35c44", "lips": "94554b", "shadow": "744733", "brow": "1d130f", "iris": "54341c",
        "sclera": "d8ccc2", "top": "b9823a", "trousers": "3b4038", "shoes": "4a2e1e",
    },
    ((9.5, 16.2, 2.7), (19.5, 18.2, 3.2), (31, 19.4, 3.1), (43, 18.6, 2.6), (55, 13.2, 0.9)),
    0.6,
    3,
    {"eyeWideLeft": 0.3, "eyeWideRight": 0.3, "eyeSquintLeft": 0.2, "eyeSquintRight": 0.2, "mouthClose": 0.045},
)  # fmt: skip
