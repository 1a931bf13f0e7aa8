"""What an HMM's states mean, in words."""

import numpy as np

from ..core.arrays import Array
from .hmm import MotionHmm
from .style import HOLDS, SHARPNESS, SIZES, SPEEDS

SLOWER, FASTER = np.log(0.65), np.log(1.5)
"""Than the emotion's mean speed, for a hold and a burst."""
POSTURE_DEG, LEADING, SHARPER, MORE_HOLDS, WIDER = 3.0, 0.3, 0.3, 0.2, 0.12
"""The differences from the emotion's mean that are worth a word."""


def state_names(hmm: MotionHmm) -> list[str]:
    """Such as "hold", "burst, turning" or "withdrawal". Further words, the most telling first, part namesakes."""
    styles: Array = hmm.styles - hmm.occupancy @ hmm.styles
    pitches: Array = hmm.postures[:, 0] - hmm.occupancy @ hmm.postures[:, 0]
    words = [_words(styles[state], float(pitches[state])) for state in range(len(styles))]
    names: list[str] = []
    for state, (plain, further) in enumerate(words):
        options = (", ".join(plain + further[:count]) for count in range(len(further) + 1))
        names.append(next((name for name in options if name and name not in names), f"state {state + 1}"))
    return names


def _words(style: Array, pitch: float) -> tuple[list[str], list[str]]:
    """Those that the state clearly deserves, and the rest."""
    speed, size = style[SPEEDS].mean(), style[SIZES].mean()
    strengths = {
        **dict(zip(("nodding", "turning", "tilting"), (style[SPEEDS] - speed) / LEADING, strict=True)),
        "chin up" if pitch > 0 else "withdrawal" if speed < 0 else "chin down": abs(pitch) / POSTURE_DEG,
        "abrupt" if style[SHARPNESS] > 0 else "smooth": abs(style[SHARPNESS]) / SHARPER,
        "stop and go" if style[HOLDS] > 0 else "unbroken": abs(style[HOLDS]) / MORE_HOLDS,
        "wide" if size > 0 else "small": abs(size) / WIDER,
    }
    ranked = sorted((word for word in strengths if strengths[word] > 0), key=strengths.__getitem__, reverse=True)
    clear = [word for word in ranked[:1] if strengths[word] > 1]
    pace = ["hold"] if speed < SLOWER else ["burst"] if speed > FASTER else []
    return pace + clear or ["steady"], ranked[len(clear) :]
