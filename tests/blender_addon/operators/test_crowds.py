"""Generate, on several selected characters."""

from itertools import combinations

import bpy
import numpy as np
import pytest

import kineme_backend as kineme
from tests.blender_addon.operators.by_hand import Press
from tests.blender_addon.operators.stage import add_line, direction_of, rigs, select
from tests.blender_addon.scene.rigs import skin
from tests.blender_addon.watching import played


@pytest.fixture
def crowd(ops):
    """Three selected characters, the last of them by its mesh."""
    found = rigs("A", "B", "C")
    select(*found[:2], skin(found[2]))
    return found


def directed(crowd, name):
    return [getattr(direction_of(rig), name) for rig in crowd]


def test_each_moves_in_its_own_way_and_the_others_stay(ops, crowd):
    (other,) = rigs("Other")
    ops.generate(emotion="joy", seed=4)
    motions = [played(rig) for rig in crowd]
    assert all(np.abs(one - another).max() > 1 for one, another in combinations(motions, 2))
    assert np.allclose(motions[2], kineme.generate(kineme.Direction("joy", 4, seed=6, fps=24)).motion.angles, atol=0.1)
    assert not other.animation_data


def test_a_named_character_is_alone(ops, crowd):
    ops.generate(character="B")
    assert [len(rig.kineme.takes) for rig in crowd] == [0, 1, 0]


def test_those_without_settings_follow_the_panel_but_do_not_speak_its_lines(crowd, tmp_path):
    a, b, _ = crowd
    add_line(tmp_path, "line", 1)
    a.kineme.emotion, a.kineme.dialogue, b.kineme.emotion = "joy", "SCENE", "anger"
    Press("generate")
    seeds = directed(crowd, "seed")
    assert directed(crowd, "emotion") == ["joy", "anger", "joy"] and len(set(seeds)) == 3
    assert [len(sounds) for sounds in directed(crowd, "sounds")] == [1, 0, 0]
    a.kineme.emotion, a.kineme.listening = "fear", True
    press = Press("generate", seed=1)
    assert directed(crowd, "emotion") == ["fear", "anger", "fear"] and not press.operator.character
    assert directed(crowd, "seed") == [seed + 1 for seed in seeds] == [rig.kineme.seed for rig in crowd]
    assert directed(crowd, "listening") == [True, False, True]


def test_settings_can_be_copied_to_all(ops, crowd):
    a, b, _ = crowd
    a.kineme.emotion, a.kineme.eyes, a.kineme.seed, b.kineme.emotion = "joy", True, 3, "anger"
    ops.copy_settings()
    ops.generate()
    assert directed(crowd, "emotion") == ["joy"] * 3 and all(directed(crowd, "eyes"))
    assert b.kineme.seed == 0 and len(set(directed(crowd, "seed"))) == 3


@pytest.mark.parametrize("fault", ["emotion", "look_at", "locked"])
def test_one_refusal_leaves_them_all(ops, crowd, fault):
    ops.generate(character="C")
    if fault == "locked":
        crowd[2].animation_data.nla_tracks[0].lock = True
    else:
        setattr(crowd[2].kineme, fault, "nonsense")
    press = Press("generate")
    assert press.result == {"CANCELLED"} and "C" in press.said("ERROR").replace(":", " ").split()
    assert [len(rig.kineme.takes) for rig in crowd] == [0, 0, 1]


def test_added_characters_differ_and_have_seeds_of_their_own(ops):
    added = []
    for _ in range(3):
        ops.add_character()
        added.append(bpy.context.object)
    assert [rig.kineme.seed for rig in added] == [0, 1000, 2000]
    heights = [rig.data.bones["head"].head_local.z for rig in added]
    assert heights[0] == heights[2] != heights[1]
