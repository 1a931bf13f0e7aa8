"""Eyes, Chest and Expression in the Character panel, and the correction of what was found."""

import bpy
import numpy as np
import pytest
from kineme_blender.scene.face import describe_face
from kineme_blender.scene.layer import apply_motion, find_layer

from kineme_backend.retarget.settings import LayerSettings, Look
from tests.blender_addon.operators.by_hand import Press
from tests.blender_addon.scene.rigs import shape_values, skin, swaying, turned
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


def test_the_face_shows_the_emotion_of_a_redo_note(ops):
    ops.add_character()
    face = next(item for item in bpy.context.object.children if item.data.shape_keys)
    ops.generate(emotion="joy", frame_end=250)
    smile = shape_values(face, "mouthSmileLeft", [20, 130])
    ops.add_note(kind="REDO", emotion="anger", frame_start=100, frame_end=160)
    assert smile.min() > 0.1 and shape_values(face, "mouthSmileLeft", [20, 130]) == pytest.approx([smile[0], 0])
    assert shape_values(face, "browDownLeft", [130]) > 0.1
    bpy.context.object.kineme.take.notes[0].mute = True
    assert shape_values(face, "mouthSmileLeft", [20, 130]) == pytest.approx(smile)


def test_the_blinks_go_along_with_a_strip_that_is_moved_or_muted_by_hand(ops, hero):
    face = skin(hero, ["Blink"])
    ops.generate(eyes=True, frame_end=400)
    blinks, track = shape_values(face, "Blink", range(1, 400)), find_layer(hero).track
    track.strips[0].frame_start_ui += 7
    bpy.context.view_layer.update()
    assert blinks.max() > 0.99 and shape_values(face, "Blink", range(8, 407)) == pytest.approx(blinks, abs=1e-4)
    track.mute = True
    bpy.context.view_layer.update()
    assert not shape_values(face, "Blink", range(8, 407)).any()


def test_the_looks_of_a_layer_that_a_command_made_outlast_a_refresh(ops, hero):
    scene = bpy.context.scene
    scene.collection.objects.link(door := bpy.data.objects.new("Door", None))
    door.location = 3, -3, 1.6
    apply_motion(hero, swaying(3), scene, LayerSettings(looks=(Look(0.5, "Door"),)))
    before = played(hero, FRAMES)
    ops.refresh()
    assert [look.target for look in hero.kineme.looks] == [door]
    assert np.allclose(played(hero, FRAMES), before, atol=0.05)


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
