import bpy
import numpy as np
import pytest
from kineme_blender.scene.selection import find_stand_in

from kineme_backend.model import load_model
from kineme_backend.motion import HeadMotion
from tests.blender_addon.scene.rigs import skin
from tests.blender_addon.watching import played
from tests.seeds import SEED

CODEBOOK = load_model().codebook
TURNS = CODEBOOK.waveforms[:, -1, 1] - CODEBOOK.waveforms[:, 0, 1]
LEFT, RIGHT = CODEBOOK.names[TURNS.argmax()], CODEBOOK.names[TURNS.argmin()]


def turn(rig, first, last):
    return np.diff(played(rig, [first, last])[:, 1])[0]


def test_one_kineme_plays_on_the_character_until_that_has_motion_to_lose(ops, hero):
    ops.play_kineme(kineme=LEFT)
    wanted = HeadMotion.at_rate(CODEBOOK.waveforms[TURNS.argmax()], CODEBOOK.settings.rate_hz).resample(24).angles
    assert np.abs(played(hero, range(1, len(wanted) + 1)) - wanted).max() < 0.2
    ops.play_kineme(kineme=RIGHT)
    assert turn(hero, 1, 24) < -3 and not find_stand_in(hero)

    ops.generate()
    own = played(hero)
    ops.play_kineme(kineme=LEFT)
    assert turn(find_stand_in(hero), 1, 24) > 3 and np.array_equal(played(hero), own)


def test_a_sequence_plays_in_its_order_at_its_times_and_sizes(ops, hero):
    for name in LEFT, RIGHT, LEFT:
        ops.add_kineme(kineme=name)
    ops.remove_item(items="sequence")
    assert [item.time for item in hero.kineme.sequence] == [0, 1]
    hero.kineme.sequence[1].time = 4
    ops.play_sequence()
    left, right = turn(hero, 1, 25), turn(hero, 97, 121)
    assert left > 8 and right < -8
    hero.kineme.sequence[1].size = 0.5
    ops.move_item(items="sequence", index=1, by=-1)
    ops.play_sequence()
    assert turn(hero, 1, 25) < -3 and turn(hero, 97, 121) > 8
    assert turn(hero, 1, 25) == pytest.approx(right / 2, abs=4)
    with pytest.raises(RuntimeError, match="no kineme 'somersault'"):
        ops.add_kineme(kineme="somersault")


def test_a_replay_moves_a_stand_in_like_the_take_and_goes_without_trace(ops, hero):
    skin(hero)
    bpy.context.scene.frame_end = 1200
    ops.generate(emotion="joy", seed=SEED)
    take, objects = played(hero), set(bpy.data.objects)
    ops.replay()
    ops.replay()
    twin = find_stand_in(hero)
    assert len(bpy.data.objects) == 4 and twin.children[0].find_armature() == twin
    assert twin.matrix_world.translation.x > 0

    moves = [(angles[12:1180] - angles[:1168]).ravel() for angles in (take, played(twin))]
    assert np.corrcoef(moves)[0, 1] > 0.5
    ops.remove_stand_in()
    assert not [action for action in bpy.data.actions if "Stand-in" in action.name]
    assert set(bpy.data.objects) == objects and not bpy.data.collections and np.array_equal(played(hero), take)
