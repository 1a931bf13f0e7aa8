"""The eyes and the chest of a generated take."""

from dataclasses import replace

import numpy as np

from ..core.arrays import Array
from ..motion import HeadMotion
from ..retarget.gaze import carriage, facing
from .chest import Chest
from .curves import within_limits
from .eyes.attention import Situation, attend, blink_rates, manner_of
from .eyes.blinks import blinks, closure
from .generator.trajectory import Trajectory
from .speech import Speech, during
from .ticks import Ticks

SWAY = np.array([0.6, 1.2, 1.0])
"""For its speed, a generated head wanders less in pitch and more in yaw. These keep its chest in proportion."""
TABLE_INTENSITY = 2.0
"""At which the eyes are as the emotion's row says. There are no recordings for them to start from at 1."""


def tick_times(trajectory: Trajectory) -> Array:
    """At which the head is read, so that the eyes and the chest are the same at every frame rate."""
    return _ticks(trajectory).own_times(trajectory.seconds)


def _ticks(trajectory: Trajectory) -> Ticks:
    direction, seconds = trajectory.direction, trajectory.seconds
    return Ticks.around(np.r_[np.arange(seconds), seconds], direction.seed, seconds if direction.loop else None)


class Accompaniment:
    def __init__(self, trajectory: Trajectory) -> None:
        self.trajectory, self.ticks, self.times = trajectory, _ticks(trajectory), tick_times(trajectory)

    def added_to(self, motion: HeadMotion, chest: Chest | None) -> HeadMotion:
        """The trajectory's motion with this chest, if one is given, and with eyes if its direction asks for them."""
        ticks, trajectory = self.ticks, self.trajectory
        same = np.array_equal(self.times, motion.times)
        head = self._on_ticks(motion.angles if same else within_limits(trajectory.angles(self.times)))
        speaking = self._during(trajectory.speaking)
        turns, nods, tilts = map(self._gestures, (("turn",), ("nod", "shake"), ("tilt",)))
        own = SWAY * (head - self._posture() - turns - nods - tilts)
        swayed = chest.moved(ticks, head, own, speaking) if chest else None
        if swayed is not None:
            motion = replace(motion, chest=ticks.at(swayed, motion.times))
        if not trajectory.direction.eyes:
            return motion
        turning, nodding = np.abs(turns[:, 1]) > 3, nods.any(axis=1)
        situation = Situation(speaking, self._during(trajectory.hearing), turning, nodding, self._manner())
        fixations = attend(ticks, facing(carriage(head - nods, swayed)), situation)
        return replace(
            motion,
            eyes=fixations.eyes(motion.times, carriage(motion.angles, motion.chest)),
            blink=closure(ticks, blinks(fixations, blink_rates(situation)), motion.times),
        )

    def _on_ticks(self, values: Array) -> Array:
        """From values at `times`. Beyond the clip its ends are held, or its laps repeat."""
        return np.asarray(values[self.ticks.in_lap.clip(0, len(values) - 1)])

    def _during(self, speech: Speech | None) -> Array:
        if speech is None:
            return np.zeros(len(self.ticks), bool)
        if self.ticks.period_s:
            return self._on_ticks(during(speech.phrases, self.times))
        return during(speech.phrases, self.ticks.times)

    def _gestures(self, kinds: tuple[str, ...]) -> Array:
        """(ticks, 3) degrees of the directed gestures of these kinds."""
        cued = zip(self.trajectory.direction.gestures, self.trajectory.gestures, strict=True)
        moves = [move for gesture, move in cued if gesture.kind.startswith(kinds)]
        return self._on_ticks(self.trajectory.moved(moves, self.times))

    def _posture(self) -> Array:
        """(ticks, 3) degrees in which the emotion holds the head."""
        schedule, tracks = self.trajectory.schedule, self.trajectory.tracks
        hmms = (tracks[stretch.mix].hmm for stretch in schedule.stretches)
        postures = schedule.blend([hmm.occupancy @ hmm.postures for hmm in hmms], self.times)
        return self._on_ticks(postures * self.trajectory.direction.amount)

    def _manner(self) -> Array:
        schedule = self.trajectory.schedule
        rows = np.array([manner_of(schedule.names.traits(index)) for index in range(len(schedule.names.names))])
        manners = [np.sum(stretch.mix, axis=0) / TABLE_INTENSITY @ rows for stretch in schedule.stretches]
        return self._on_ticks(schedule.blend(manners, self.times))
