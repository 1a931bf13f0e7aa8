import bpy
import numpy as np
import pytest

from tests.blender_addon.operators.by_hand import Press
from tests.blender_addon.operators.stage import add_line, direction_of, move, rigs, select, stems, strips
from tests.blender_addon.scene.rigs import turned
from tests.blender_addon.watching import played, reopened
from tests.rotations import to_angles


@pytest.fixture
def pair(ops, tmp_path):
    """Ann, and Bob on her left, who speaks first."""
    add_line(tmp_path, "bob_1", 1)
    add_line(tmp_path, "ann_1", 49)
    return rigs("Ann", "Bob")


@pytest.fixture
def trio(ops, pair):
    """With Cy, who has no line, in front of the two."""
    (cy,) = rigs("Cy")
    cy.location, cy.rotation_euler.z = (0.5, -1.5, 0), np.pi
    ops.conversation()
    return *pair, cy


def parts(rig):
    return stems(direction_of(rig).sounds), stems(direction_of(rig).heard)


def looks(rig):
    return [(look.frame, look.target and look.target.name) for look in rig.kineme.looks]


def test_the_button_shows_its_guess_and_then_they_talk(pair, tmp_path):
    ann, bob = pair
    add_line(tmp_path, "music", 1, 4)
    press = Press("conversation")
    assert {line.name: line.speaker for line in press.operator.lines} == {"bob_1": "Bob", "ann_1": "Ann", "music": ""}
    assert not ann.animation_data and press.confirm() == {"FINISHED"}
    assert parts(ann) == (["ann_1"], ["bob_1"]) and parts(bob) == (["bob_1"], ["ann_1"])
    assert (looks(ann), looks(bob)) == ([(1, "Bob")], [(1, "Ann")]) and ann.kineme.seed != bob.kineme.seed
    assert ann.rotation_euler.z == bob.rotation_euler.z == 0
    yaws = [np.median(to_angles(turned(rig, chest="hips"))[:, 1]) for rig in pair]
    assert yaws == pytest.approx([85, -85], abs=20)


def test_the_guess_can_be_swapped_and_corrected(pair, tmp_path):
    add_line(tmp_path, "ann_2", 49, 2)
    press = Press("conversation")
    press.edit(swap=True)
    assert not press.operator.swap
    press.operator.lines["ann_2"].speaker_menu = "0"
    press.confirm()
    assert parts(pair[0]) == (["bob_1"], ["ann_1"])


def test_a_strip_is_taken_from_a_channel_and_a_character_from_the_cast(pair, tmp_path):
    (cy,), (ann, bob) = rigs("Cy"), pair
    bob.kineme.sound_channel = 1
    press = Press("conversation")
    press.operator.lines["ann_1"].speaker, press.operator.characters["Cy"].joins = "", False
    press.confirm()
    assert parts(ann) == ([], ["bob_1"]) and not cy.animation_data


def test_they_are_turned_toward_each_other_on_request(ops, pair):
    pair[1].rotation_mode = "QUATERNION"
    ops.conversation(turn=True)
    bpy.context.view_layer.update()
    assert np.degrees([rig.matrix_world.to_euler().z for rig in pair]) == pytest.approx([55, -55], abs=1)
    assert np.median(to_angles(turned(pair[0], chest="hips"))[:, 1]) == pytest.approx(35, abs=15)


def test_the_dialog_offers_to_turn_only_shipped_characters_as_they_were_added(ops, tmp_path):
    add_line(tmp_path, "line", 1)
    ops.add_character()
    ops.add_character()
    assert Press("conversation").operator.turn
    bpy.context.object.rotation_euler.z = -0.3
    assert not Press("conversation").operator.turn


def test_a_listener_follows_the_speaker_and_a_moved_line(ops, trio, tmp_path):
    cy = trio[2]
    (_, first), (frame, second) = looks(cy)
    assert not parts(cy)[0] and set(parts(cy)[1]) == {"ann_1", "bob_1"}
    assert (first, second) == ("Bob", "Ann") and 49 <= frame <= 68
    cy = reopened(tmp_path / "shot.blend", "Cy")
    move(strips()["ann_1"], 12)
    ops.generate(character="Cy", emotion="joy")
    assert 61 <= looks(cy)[1][0] <= 80 and sorted(sound.start_s for sound in direction_of(cy).heard) == [0, 2.5]
    assert direction_of(cy).seed == cy.kineme.seed


@pytest.mark.parametrize("edit", ["frame", "added", "removed"])
def test_edited_looks_survive(ops, trio, edit):
    select(cy := trio[2])
    if edit == "frame":
        cy.kineme.looks[1].frame = 30
    else:
        ops.add_look(frame=90) if edit == "added" else ops.remove_item(items="looks")
    planned, edited = 2, looks(cy)
    Press("generate", seed=7)
    assert looks(cy) == edited and len(direction_of(cy).heard) == 2
    ops.conversation()
    assert looks(cy) == edited
    ops.conversation(replace_looks=True)
    assert looks(cy) != edited and len(looks(cy)) == planned


def test_a_refusal_changes_nothing(ops, pair, tmp_path):
    ann, bob = pair
    add_line(tmp_path, "bob_2", 200)
    (tmp_path / "bob_2.wav").unlink()
    with pytest.raises(RuntimeError, match=r"bob_2\.wav"):
        ops.conversation(turn=True)
    assert not any(strip.kineme_speaker for strip in strips()) and bpy.context.scene.frame_end == 96
    for rig in ann, bob:
        assert not (rig.animation_data or rig.kineme.conversation or rig.kineme.is_property_set("seed"))
        assert rig.rotation_euler.z == 0


def test_a_script_selects_the_cast_and_a_channel_stays_a_character_s(ops, pair, tmp_path):
    (cy,), (ann, bob) = rigs("Cy"), pair
    bob.kineme.sound_channel = 3
    add_line(tmp_path, "late", 120, 3)
    bpy.context.scene.timeline_markers.new("Ann: joy", frame=1)
    strips()["bob_1"].kineme_speaker = ann
    select(ann, bob)
    ops.conversation()
    assert parts(ann) == (["bob_1", "ann_1"], ["late"]) and bob.kineme.sound_channel == 3 and not cy.animation_data
    assert bpy.context.scene.frame_end >= 156 and direction_of(ann).timeline[0].emotion == "joy"


def test_a_redo_hears_the_others_and_one_who_leaves_does_not(ops, trio):
    ann, _, cy = trio
    ops.redo_range(character="Ann", frame_start=10, frame_end=40)
    assert "bob_1" in ann.kineme.take.notes[0].direction
    ops.leave_conversation(character="Cy")
    Press("generate", character="Cy")
    assert parts(cy) == ([], []) and not looks(cy) and np.abs(played(cy)).max() > 1
