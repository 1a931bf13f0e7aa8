"""Where a generated character looks: at the person addressed, who is straight ahead, away, or where the head turns."""

from dataclasses import dataclass

import numpy as np

from ...core.arrays import Array
from ..ticks import RATE_HZ, Ticks, beginnings, closed, count, latest, steadied, widened
from ..traits import Traits
from .blinks import RESTING_HZ
from .fixations import SHORTEST_S, Fixations, saccades, without_nods

FACE_DEG = np.array([[0.3, 1.4], [0.3, -1.4], [-2.4, 0.0]])
"""The other person's eyes and mouth, at the distance of a conversation."""
FACE_SHARES = (0.4, 0.8)
SHIFTS_HZ = 1.0
CONTACT_DEG = np.array([[-18.0, -19.0], [20.0, 19.0]])
"""The lowest and the highest pitch and yaw of the head from which the eyes stay on the person addressed."""
MOST_CONTACT = 1.25
GLANCES_HZ = {"alone": 0.13, "listening": 0.08, "speaking": 0.45}
GLANCE_S = (0.8, 2.0)
GLANCE_PITCH_DEG, GLANCE_YAW_DEG = (-8.0, 5.0), (7.0, 14.0)
GLANCE_WITH_HEAD, GLANCE_SCATTER_DEG = 0.7, 3.0
"""A glance is aimed from this share of the head's direction, and its fixations lie this far apart at most."""
SHORTEST_LOOK_S = 0.45
"""A shorter look, at the other person or away, reads as a twitch."""
TURN_GAP_S = 0.8
"""A longer silence ends a turn to speak."""
BEFORE_TURN_S, HANDING_OVER_S = 0.25, (0.7, 0.6)
"""A speaker looks away this long before a turn, and at the listener this long before and after its end."""
SPEECH_BLINKS, PAUSE_BLINKS = 1.6, 3.6
"""Factors on the rate of blinks during a turn, and just as a phrase ends."""


@dataclass(frozen=True, eq=False)
class Situation:
    """(ticks,) whether the character is within a phrase, hears one, makes a `turn` gesture, and a `nod` or a `shake`.

    manner: (ticks, 6) what the emotion makes of the eyes, as `manner_of` gives it.
    """

    speaking: Array
    hearing: Array
    turning: Array
    nodding: Array
    manner: Array

    @property
    def has_turn(self) -> Array:
        """(ticks,) from the first phrase of each turn to its last."""
        return closed(self.speaking, TURN_GAP_S)


def manner_of(traits: Traits) -> Array:
    """An emotion's row of the table, as numbers that can be scaled and added."""
    factors = traits.blinks, traits.saccades, traits.glances, traits.eye_contact
    return np.array([*np.log(factors), traits.gaze_pitch, traits.gaze_yaw])


def blink_rates(situation: Situation) -> Array:
    """(ticks,) a second."""
    pausing = widened(beginnings(~situation.speaking), 0.05, 0.2)
    factors = np.select([pausing, situation.has_turn], [PAUSE_BLINKS, SPEECH_BLINKS], 1)
    return np.asarray(RESTING_HZ * factors * np.exp(situation.manner[:, 0]))


def attend(ticks: Ticks, faced: Array, situation: Situation) -> Fixations:
    """From (ticks, 2) degrees in which the head faces, without the nods and shakes that were directed."""
    faced, has_turn = without_nods(faced), situation.has_turn
    _, shifts, glances, contact = np.exp(situation.manner[:, :4].T)
    listening = widened(situation.hearing, 0.3, TURN_GAP_S) & ~has_turn
    addressing = widened(beginnings(~has_turn), *HANDING_OVER_S) | widened(situation.nodding, 0.3, 0)
    rates_hz = np.select([has_turn, listening], [GLANCES_HZ["speaking"], GLANCES_HZ["listening"]], GLANCES_HZ["alone"])
    away, began = _glances(ticks, rates_hz * glances, has_turn, addressing)
    due = beginnings(away) | beginnings(~away) | beginnings(addressing)
    rows, aims = saccades(ticks, faced, SHIFTS_HZ * shifts * np.where(situation.nodding, 0.1, 1), due)
    # A saccade also does the work of those that were due just after it.
    now = np.minimum(rows + count(SHORTEST_S), len(ticks) - 1)
    # Even someone who avoids the other's eyes meets them more in a conversation.
    contact = np.where(has_turn | listening, np.maximum(contact, contact**0.4), contact).clip(max=MOST_CONTACT)
    within = np.hypot(*(faced / np.where(faced < 0, *CONTACT_DEG)).T)
    met = steadied(within < contact, SHORTEST_LOOK_S)[aims] | (addressing[now] & (within[aims] < MOST_CONTACT))
    turned = situation.turning[aims]
    part, *scatter = ticks.draws("fixations", 3)[:, rows]
    targets = np.where((met & ~turned)[:, None], 0, faced[aims]) + FACE_DEG[np.searchsorted(FACE_SHARES, part)]
    averted = GLANCE_WITH_HEAD * faced[aims] + _aside(ticks, faced, began[now], situation.manner[now, 4:])
    averted += GLANCE_SCATTER_DEG * (np.transpose(scatter) - 0.5)
    return Fixations(ticks, rows, np.where((away[now] & ~turned)[:, None], averted, targets))


def _glances(ticks: Ticks, rates_hz: Array, has_turn: Array, addressing: Array) -> tuple[Array, Array]:
    """(ticks,) whether the gaze is averted, and the row at which that glance began."""
    opening = np.roll(beginnings(has_turn), -count(BEFORE_TURN_S))
    began = latest(opening | (ticks.events("glances", rates_hz) & ~widened(opening, 1.0, GLANCE_S[0])))
    lengths = np.interp(ticks.draws("glance lengths")[0], (0, 1), GLANCE_S) * RATE_HZ
    away = (np.arange(len(ticks)) - began < lengths[began]) & ~addressing
    return steadied(away, SHORTEST_LOOK_S), began


def _aside(ticks: Ticks, faced: Array, began: Array, bias: Array) -> Array:
    """(k, 2) degrees for glances that began at these rows.

    They go to the side that the head turns to, or else mostly to the side of the last one, which looks less shifty.
    """
    up, far = ticks.draws("glance ways", 2)[:, began]
    side = faced[np.minimum(began + count(0.5), len(faced) - 1), 1] + 4 * ticks.noise("glance sides", 1.5, 1)[began, 0]
    yaw = np.where(side + bias[:, 1] < 0, -1, 1) * np.interp(far, (0, 1), GLANCE_YAW_DEG)
    return np.asarray(np.column_stack([np.interp(up, (0, 1), GLANCE_PITCH_DEG), yaw]) + bias)
