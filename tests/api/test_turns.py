"""What a rig is asked to do for a take that lacks eyes or a chest."""

import numpy as np

from kineme_backend.api.turns import Played, completed, turns_of
from kineme_backend.motion import HeadMotion
from kineme_backend.retarget.solving import BLINK


def test_the_chest_that_is_added_to_a_loop_loops_too():
    angles = [6, 12, 4] * np.sin(2 * np.pi * np.arange(210)[:, None] / 210 * [3, 2, 5] + 1)
    steps = np.abs(np.diff(np.tile(completed(HeadMotion.at_rate(angles, 30), True, True).chest, (2, 1)), 2, axis=0))
    assert steps[207:211].max() <= steps[:207].max() * 1.5


def test_a_note_at_the_end_of_a_take_leaves_its_start_alone_even_if_the_ends_meet():
    times = np.arange(600) / 30
    take = HeadMotion(times, [6, 12, 4] * np.sin(2 * np.pi * times[:, None] / 20 * [3, 2, 5]))
    posed = take.angles + np.outer(np.interp(times, [18, 19], [0, 1]), (0, 30, 0))
    before, after = (turns_of(Played(take, True, 1), times, np.ones(600), None, own) for own in (None, posed))
    assert np.array_equal(before[:450], after[:450])


def test_every_blink_of_a_slow_take_shuts_the_lids():
    seconds = np.arange(3000) / 50
    blink = turns_of(Played(HeadMotion.at_rate(np.zeros((301, 3)), 5), True, 0), seconds, np.ones(3000), None)[:, BLINK]
    begun, shut = (np.count_nonzero(np.diff(1 * (blink > level)) > 0) for level in (0.05, 0.95))
    assert begun > 5 and shut >= begun - 1
