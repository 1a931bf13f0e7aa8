"""From format 1 to format 2, in which the HMMs emit all that the networks are told.

The numbers here describe those two formats, and do not follow later changes to the code.
"""

from typing import Any

import numpy as np

from ..core.arrays import Array
from .plain import KIND

Content = dict[str, Any]
FEATURES, OLD_STYLE, STYLE = 57, 8, 16
LEVELS, PHASES = 6, 3
SIZE_EDGES = (0.2, 0.5, 0.9, 1.5, 2.3)
REACH_DEG, PULL = (30.0, 40.0, 25.0), 0.3


def to_format_2(content: Content) -> Content:
    for settings in _of_kind(content, "CodebookSettings"):
        settings["repetition_weights"] = [0.0, 0.0, 0.0]
    parts = content.get("parts", {})
    if "performer" in parts:
        parts["hmms"], parts["performer"] = _hmms(parts["hmms"], parts["performer"]), _generator(parts["performer"])
    return content


def _of_kind(value: Any, kind: str) -> list[Content]:
    """Every stored object of one kind, at any depth."""
    own = [value] if isinstance(value, dict) and value.get(KIND) == kind else []
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return own + [found for item in inner for found in _of_kind(item, kind)]


def _widened(styles: Array, axes: int = 1) -> Array:
    """With zeros for the numbers that a style vector has gained, which the old networks then ignore."""
    return np.pad(styles, [(0, 0)] * (styles.ndim - axes) + [(0, STYLE - OLD_STYLE)] * axes)


def _hmms(hmms: Content, performer: Content) -> Content:
    """All of an emotion's states emit what that emotion had. Each pair of an emotion and a persona is now a speaker."""
    casting, by_emotion = performer["casting"], {}
    emotions, personas = casting.nonzero()
    covariances = np.tensordot(casting, performer["spreads"] @ performer["spreads"].swapaxes(1, 2), axes=1)
    for row, name in enumerate(performer["emotions"]):
        hmm = hmms["by_emotion"][name]
        emitted = {
            "styles": _widened(performer["manners"][row]),
            "spreads": _widened(np.linalg.cholesky(covariances[row]), 2),
            "postures": performer["postures"][row],
        }
        by_emotion[name] = (
            hmm
            | {key: np.stack([values] * len(hmm["start"])) for key, values in emitted.items()}
            | {"reach": np.array(REACH_DEG), "pull": np.full(3, PULL)}
            | {KIND: "MotionHmm", "speakers": casting[row, personas] * (emotions == row), "variety": 1.0, "tempo": 1.0}
        )
    return {KIND: "MotionHmms", "by_emotion": by_emotion}


def _generator(performer: Content) -> Content:
    network, casting = performer["network"], performer["casting"]
    (emotions, personas), kinemes = casting.nonzero(), network["gate"].shape[1]

    def by_speaker(weights: Array) -> Array:
        """The inputs were the history features, the manner, the emotion, the persona, and any others."""
        first, by_emotion, by_persona, rest = np.split(weights, np.cumsum([FEATURES + OLD_STYLE, *casting.shape]))
        gained = np.zeros((STYLE - OLD_STYLE, weights.shape[1]))
        return np.vstack([first, gained, by_emotion[emotions] + by_persona[personas], rest]).astype(np.float32)

    # A kineme had no size, so its levels weigh nothing and are equally likely.
    known, cues = np.split(by_speaker(network["first"]), [-2 * PHASES * kinemes])
    cues = np.pad(cues.reshape(2 * PHASES, kinemes, -1), ((0, 0), (0, LEVELS), (0, 0)))
    # The gate was linear, which is the difference of two rectified halves.
    gate = np.pad(by_speaker(network["gate"]), ((0, kinemes + LEVELS), (0, 0)))
    halves = np.vstack([np.eye(kinemes), -np.eye(kinemes), np.zeros(kinemes)], dtype=np.float32).repeat(LEVELS, axis=1)
    no_layers = np.zeros((0, 2 * kinemes + 1, 2 * kinemes), np.float32)
    offsets = performer["gains"] * performer["habits"][personas] + performer["corrections"][emotions]
    return {
        KIND: "Generator",
        "mdn": {KIND: "Mlp", "first": np.vstack([known, *cues]), "hidden": network["hidden"], "last": network["last"]},
        "gate": {KIND: "Mlp", "first": np.hstack([gate, -gate]), "hidden": no_layers, "last": halves},
        "critic": {
            KIND: "Mlp",
            "first": np.zeros((2 * FEATURES + 1, 0)),
            "hidden": np.zeros((0, 1, 0)),
            "last": np.zeros((1, 1)),
        },
        **{key: network[key] for key in ("centre", "scale", "ceiling")},
        "predictor": network["inertia"],
        "unwhitening": network["colour"],
        "size_edges": np.array(SIZE_EDGES),
        "usual_style": _widened(performer["usual_manner"]),
        "offsets": _widened(offsets),
        "mixings": np.tile(np.eye(STYLE), (len(offsets), 1, 1)),
        "gains": _widened(performer["gains"]),
        "style": performer["style"],
    }
