"""Eyes, Chest and Expression in the Character panel, and the correction of what was found."""

import bpy
import numpy as np
import pytest
from kineme_blender.scene.face import describe_face

from tests.blender_addon.operators.by_hand import Press
from tests.blender_addon.scene.rigs import skin, turned
from tests.blender_addon.watching import nodding_file, played

FRAMES = range(1, 96, 4)


def largest(rig, bone, against):
    return np.degrees(turned(rig, bone, against, FRAMES).magnitude()).max()


def test_a_user_s_rig_gets_eyes_and_a_chest_at_once_but_only_when_asked(hero):
    switches = bpy.context.scene.kineme
    Press("generate")
    head = played(hero, FRAMES)
    assert not (switches.eyes or switches.body)
    assert largest(hero, "eye.L", "head") < 0.01 and largest(hero, "chest", "hips") < 0.01
    switches.eyes = switches.body = True
    chest = largest(hero, "chest", "hips")
    assert largest(hero, "eye.L", "head") > 1 and chest > 0.2 and np.allclose(played(hero, FRAMES), head, atol=0.05)
    switches.body_amount = 2
    assert largest(hero, "chest", "hips") == pytest.approx(2 * chest, rel=0.05)
    switches.eyes = switches.body = False
    assert largest(hero, "eye.L", "head") < 0.01 and largest(hero, "chest", "hips") < 0.01
    assert len(hero.kineme.takes) == 1


def test_a_shipped_character_s_chest_moves_in_a_generated_take_and_not_in_a_recording(ops, tmp_path):
    ops.add_character()
    rig, switches = bpy.context.object, bpy.context.scene.kineme
    Press("generate")
    assert switches.eyes and switches.body and switches.expression and largest(rig, "spine01", "root") > 0.2
    switches.expression = False
    ops.import_motion(filepath=nodding_file(tmp_path / "take.csv"), analyze=False)
    assert not (switches.body or switches.expression) and largest(rig, "spine01", "root") < 0.01
    switches.body = True
    assert largest(rig, "spine01", "root") > 0.2


def test_a_switch_stays_as_it_was_on_a_locked_layer(ops, hero):
    ops.generate()
    hero.animation_data.nla_tracks[0].lock = True
    bpy.context.scene.kineme.eyes = True
    assert not bpy.context.scene.kineme.eyes


def test_the_eyes_and_the_blink_can_be_corrected(ops, hero):
    mesh = skin(hero)
    for name in "Basis", "shut":
        mesh.shape_key_add(name=name)
    with pytest.raises(RuntimeError, match="no bone named 'nose'"):
        ops.set_face(left_eye="nose")
    ops.set_face(left_eye="eye.R", left_blink="shut")
    found, press = describe_face(hero), Press("set_face")
    assert (found["Eyes"], found["Blinks"]) == (("eye.R",), ("shut",)) and press.operator.left_blink == "shut"
