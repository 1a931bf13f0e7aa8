"""How much of the movement is left from moment to moment, in pauses, while listening and under a gesture."""

from collections.abc import Sequence

import numpy as np

from ...core.arrays import Array
from ..curves import ramped
from ..speech import Speech, during

PAUSE_GAIN, GESTURE_GAIN = 0.52, 0.2
GAP_GAIN, GAP_S = 0.3, 0.7
"""Within this time of a phrase on both sides. The head has less time to slow there, so it brakes harder."""
SPEECH_GAIN = (0.95, 1.05)
"""At the softest and at the loudest."""
LISTENING_GAIN, ATTENDING_S = 0.38, 0.5
"""While somebody else speaks, and for this long before and after."""
LEAD_S = 0.06
"""The head starts and stops this long before the voice."""
BRAKING_S, SLOW_BRAKING_S = 0.4, 1.2
SLOW_GAIN = (0.45, 0.55, 0.7)
"""While listening, in pauses and in speech. A greater difference would itself move the head."""
HOLD_PACE, HOLD_CYCLE_S = 0.03, (2.0, 5.0)


def _lowered(stretches: Array, times: Array, to: float) -> Array:
    return 1 - (1 - to) * ramped(1.0 * during(stretches, times), BRAKING_S / (times[1] - times[0]))


def speech_gains(speaking: Speech | None, hearing: Speech | None, times: Array, rate_hz: float) -> Array:
    """(times, 2) factors on the slow and the fast motion: most in its own phrases, and least in those of others.

    The times follow one another at that rate, but may start again in a loop.
    """
    rising, places = np.unique(times + LEAD_S, return_inverse=True)
    slow, fast = np.full(len(rising), SLOW_GAIN[1]), np.full(len(rising), PAUSE_GAIN)
    if hearing:
        attending = during(hearing.phrases + np.array([-ATTENDING_S, ATTENDING_S]), rising)
        slow[attending], fast[attending] = SLOW_GAIN[0], LISTENING_GAIN
    if speaking and len(speaking.times):
        own, after, before = (
            during(speaking.phrases + np.array(more), rising) for more in ((0, 0), (0, GAP_S), (-GAP_S, 0))
        )
        fast[after & before] = GAP_GAIN
        effort = np.interp(rising[own], speaking.times, speaking.effort)
        slow[own], fast[own] = SLOW_GAIN[2], np.interp(effort, (0, 1), SPEECH_GAIN)
    return np.c_[ramped(slow[places], SLOW_BRAKING_S * rate_hz), ramped(fast[places], BRAKING_S * rate_hz)]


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
