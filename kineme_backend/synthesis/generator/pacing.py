"""How fast the performance runs from moment to moment. Slowing its clock holds the head without a kink or a drift."""

from collections.abc import Sequence

import numpy as np

from ...core.arrays import Array
from ..curves import ramped
from ..gestures import Move
from ..speech import Speech, during

PAUSE_PACE, HOLD_PACE, GESTURE_PACE = 0.27, 0.03, 0.25
SEAM_PACE = 0.8
SPEECH_PACE = (0.85, 1.2)
"""At the softest and at the loudest."""
LEAD_S = 0.06
"""The head starts and stops this long before the voice."""
BRAKING_S, SEAM_S = 0.3, 0.7
HOLD_CYCLE_S = (2.0, 5.0)


def _slowed(stretches: Array, times: Array, pace: float, braking_s: float = BRAKING_S) -> Array:
    return 1 - (1 - pace) * ramped(1.0 * during(stretches, times), braking_s / (times[1] - times[0]))


def speech_pace(speech: Speech, times: Array) -> Array:
    """(times,) factors: moving with the phrases, and settling in the pauses."""
    effort = np.interp(times + LEAD_S, speech.times, speech.effort) if len(speech.times) else 0
    pace = np.where(during(speech.phrases, times + LEAD_S), np.interp(effort, (0, 1), SPEECH_PACE), PAUSE_PACE)
    return ramped(pace, BRAKING_S / (times[1] - times[0]))


def stillness_pace(stillness: float, times: Array, rng: np.random.Generator) -> Array:
    """(times,) factors: holds of varied length, which take that share of the time."""
    cycles = rng.uniform(*HOLD_CYCLE_S, int((times[-1] - times[0]) / HOLD_CYCLE_S[0]) + 4)
    ends = times[0] - HOLD_CYCLE_S[1] + cycles.cumsum()
    return _slowed(np.stack([ends - stillness * cycles, ends], axis=1), times, HOLD_PACE, 1.5 * BRAKING_S)


def gesture_pace(moves: Sequence[Move], times: Array) -> Array:
    """(times,) factors: the rest of the motion makes way, so that a gesture reads."""
    return _slowed(
        np.array([(move.times[0] - 0.1, move.times[-1]) for move in moves]).reshape(-1, 2), times, GESTURE_PACE
    )


def seam_pace(seams: Sequence[float], times: Array) -> Array:
    """(times,) factors. A blend, or a change of posture, adds movement of its own, so the rest eases off there."""
    return _slowed(np.add.outer(seams, [-SEAM_S, SEAM_S]), times, SEAM_PACE, SEAM_S)
