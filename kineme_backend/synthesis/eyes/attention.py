"""Where a generated character looks: at the person addressed, who is straight ahead, away, or where the head turns."""

from dataclasses import dataclass

import numpy as np

from ...core.arrays import Array
from ..ticks import RATE_HZ, Ticks, beginnings, count, latest, widened
from ..traits import Traits
from .blinks import RESTING_HZ
from .fixations import SHORTEST_S, Fixations, saccades, without_nods

FACE_DEG = np.array([[0.3, 1.4], [0.3, -1.4], [-2.4, 0.0]])
"""The other person's eyes and mouth, at the distance of a conversation."""
FACE_SHARES = (0.4, 0.8)
SHIFTS_HZ = 1.0
CONTACT_DEG = np.array([[-19.0, -23.0], [23.0, 23.0]])
"""The lowest and the highest pitch and yaw of the head from which the eyes stay on the person addressed."""
GLANCES_HZ = {"alone": 0.13, "listening": 0.07, "speaking": 0.27}
GLANCE_S = (0.8, 2.0)
GLANCE_PITCH_DEG, GLANCE_YAW_DEG = (-8.0, 5.0), (7.0, 14.0)
TURN_GAP_S = 0.8
"""A longer silence ends a turn to speak."""
BEFORE_TURN_S, HANDING_OVER_S = 0.25, (0.7, 0.6)
"""A speaker looks away this long before a turn, and at the listener this long before and after its end."""
SPEECH_BLINKS, PAUSE_BLINKS = 1.7, 4.0
"""Factors on the rate of blinks during a turn, and just as a phrase ends."""


@dataclass(frozen=True, eq=False)
class Situation:
    """(ticks,) whether the character is within a phrase, hears one, and makes a `turn` gesture.

    manner: (ticks, 6) what the emotion makes of the eyes, as `manner_of` gives it.
    """

    speaking: Array
    hearing: Array
    turning: Array
    manner: Array

    @property
    def has_turn(self) -> Array:
        """(ticks,) from the first phrase of each turn to its last."""
        half_s = TURN_GAP_S / 2
        return ~widened(~widened(self.speaking, half_s, half_s), half_s, half_s)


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
    handing_over = widened(beginnings(~has_turn), *HANDING_OVER_S)
    rates_hz = np.select([has_turn, listening], [GLANCES_HZ["speaking"], GLANCES_HZ["listening"]], GLANCES_HZ["alone"])
    away, began = _glances(ticks, rates_hz * glances, has_turn, handing_over)
    due = beginnings(away) | beginnings(~away) | beginnings(handing_over)
    rows, aims = saccades(ticks, faced, SHIFTS_HZ * shifts, due)
    # A saccade also does the work of those that were due just after it.
    now = np.minimum(rows + count(SHORTEST_S), len(ticks) - 1)
    head, contact = faced[aims], np.where(has_turn | listening, np.maximum(contact, contact**0.3), contact)
    reach = np.where(head < 0, *CONTACT_DEG) * np.where(handing_over, 1.15, contact.clip(max=1.15))[now, None]
    turned = situation.turning[aims]
    met = (np.hypot(*(head / reach).T) < 1) & ~turned
    part, *scatter = ticks.draws("fixations", 3)[:, rows]
    targets = np.where(met[:, None], 0, head) + FACE_DEG[np.searchsorted(FACE_SHARES, part)]
    averted = _averted(ticks, head, faced, began[now], situation.manner[now, 4:])
    targets = np.where((away[now] & ~turned)[:, None], averted + 3 * (np.transpose(scatter) - 0.5), targets)
    return Fixations(ticks, rows, targets)


def _glances(ticks: Ticks, rates_hz: Array, has_turn: Array, handing_over: Array) -> tuple[Array, Array]:
    """(ticks,) whether the gaze is averted, and the row at which that glance began."""
    opening = np.roll(beginnings(has_turn), -count(BEFORE_TURN_S))
    began = latest(opening | (ticks.events("glances", rates_hz) & ~widened(opening, 1.0, GLANCE_S[0])))
    lengths = np.interp(ticks.draws("glance lengths")[0], (0, 1), GLANCE_S) * RATE_HZ
    away = (np.arange(len(ticks)) - began < lengths[began]) & ~handing_over
    # A look that is too short to see anything, at the other person or away, reads as a twitch.
    away = ~widened(~widened(away, 0.2, 0.2), 0.2, 0.2)
    return widened(~widened(~away, 0.15, 0.15), 0.15, 0.15), began


def _averted(ticks: Ticks, head: Array, faced: Array, began: Array, bias: Array) -> Array:
    """(k, 2) degrees for glances that began at these rows. They go to the side that the head turns to."""
    side, up, far = ticks.draws("glance ways", 3)[:, began]
    leaning = faced[np.minimum(began + count(0.5), len(faced) - 1), 1] + bias[:, 1] + 8 * (side - 0.5)
    pitch = np.interp(up, (0, 1), GLANCE_PITCH_DEG) + bias[:, 0]
    yaw = np.where(leaning < 0, -1, 1) * np.interp(far, (0, 1), GLANCE_YAW_DEG) + bias[:, 1]
    return np.asarray(0.7 * head + np.column_stack([pitch, yaw]))
