"""How much of the movement is left from moment to moment, in the pauses of speech and under a gesture."""

from collections.abc import Sequence

import numpy as np

from ...core.arrays import Array
from ..curves import ramped
from ..speech import Speech, during

PAUSE_GAIN, GESTURE_GAIN = 0.25, 0.2
SPEECH_GAIN = (0.85, 1.2)
"""At the softest and at the loudest."""
LEAD_S = 0.06
"""The head starts and stops this long before the voice."""
BRAKING_S, SLOW_BRAKING_S = 0.4, 2.0
SLOW_GAIN = (0.5, 0.7)
"""In pauses and in speech. A greater difference would itself move the head."""
HOLD_PACE, HOLD_CYCLE_S = 0.03, (2.0, 5.0)


def _lowered(stretches: Array, times: Array, to: float) -> Array:
    return 1 - (1 - to) * ramped(1.0 * during(stretches, times), BRAKING_S / (times[1] - times[0]))


def speech_gains(speech: Speech, times: Array, rate_hz: float) -> Array:
    """(times, 2) factors on the slow and the fast motion: moving with the phrases, and settling in the pauses.

    The times follow one another at that rate, but may start again in a loop.
    """
    effort = np.interp(times + LEAD_S, speech.times, speech.effort) if len(speech.times) else 0
    rising, places = np.unique(times + LEAD_S, return_inverse=True)
    gain = np.where(during(speech.phrases, rising)[places], np.interp(effort, (0, 1), SPEECH_GAIN), PAUSE_GAIN)
    slow = np.interp(gain, (PAUSE_GAIN, SPEECH_GAIN[0]), SLOW_GAIN)
    return np.c_[ramped(slow, SLOW_BRAKING_S * rate_hz), ramped(gain, BRAKING_S * rate_hz)]


def gesture_gain(stretches: Sequence[tuple[float, float]], times: Array) -> Array:
    """(times,) factors: the rest of the motion makes way, so that a gesture reads."""
    return _lowered(np.reshape(stretches, (-1, 2)) - [BRAKING_S / 2, 0], times, GESTURE_GAIN)


def stillness_pace(stillness: float, times: Array, rng: np.random.Generator) -> Array:
    """(times,) factors on the clock: holds of varied length, which take that share of the time.

    A slower clock holds the head wherever it is, but it delays all that follows. So a control with a time cannot
    use it.
    """
    cycles = rng.uniform(*HOLD_CYCLE_S, int((times[-1] - times[0]) / HOLD_CYCLE_S[0]) + 4)
    ends = times[0] - HOLD_CYCLE_S[1] + cycles.cumsum()
    return _lowered(np.stack([ends - stillness * cycles, ends], axis=1), times, HOLD_PACE)
