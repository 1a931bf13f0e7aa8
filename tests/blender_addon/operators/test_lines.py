"""Each character's own lines and markers."""

import bpy
import pytest

from tests.blender_addon.operators.by_hand import Press
from tests.blender_addon.operators.stage import add_line, direction_of, rigs, set_handles, stems, strips
from tests.blender_addon.watching import reopened


def spoken(ops, rig, **controls):
    ops.generate(character=rig.name, **{"dialogue": "SCENE"} | controls)
    return stems(direction_of(rig).sounds)


def test_lines_outlast_new_names_and_saving(ops, tmp_path):
    ann, bob = rigs("Ann", "Bob")
    first, *_ = [add_line(tmp_path, name, 1 + 20 * place, 1 + place) for place, name in enumerate("abcd")]
    for name in "acd":
        ops.toggle_line(character="Ann", strip=name)
    ops.toggle_line(character="Ann", strip="d")
    assert spoken(ops, bob) == ["b", "d"] and spoken(ops, bob, listening=True) == ["a", "b", "c", "d"]
    first.name, ann.name = "renamed", "Anna"
    assert spoken(ops, reopened(tmp_path / "shot.blend", "Anna")) == ["a", "c"]


def test_a_channel_and_a_named_strip(ops, hero, tmp_path):
    lines = [add_line(tmp_path, *line) for line in (("a", 1, 1), ("b", 1, 2), ("c", 50, 2))]
    assert spoken(ops, hero, sound_channel=2) == ["b", "c"]
    lines[0].mute = lines[1].mute = True
    assert spoken(ops, hero, sound_channel=2, sound_strip="a") == ["a", "c"]
    lines[0].name = "renamed"
    with pytest.raises(RuntimeError, match="no sound strip named 'a'"):
        ops.generate(sound_strip="a")
    with pytest.raises(RuntimeError, match="no sound strip of Hero can be heard"):
        ops.generate(sound_channel=1)


@pytest.mark.parametrize("way", ["meta", "its name", "its channel", "each strip"])
def test_a_meta_strip_trims_the_lines_in_it(ops, hero, tmp_path, way):
    add_line(tmp_path, "outside", 1, 1)
    meta = strips().new_meta("scene 4", 5, 1)
    for name, frame in ("a", 1), ("b", 49), ("cut off", 100):
        add_line(tmp_path, name, frame, 2).move_to_meta(meta)
    set_handles(meta, 13, 73)
    for name in {"meta": ["scene 4"], "each strip": ["a", "b", "cut off"]}.get(way, ()):
        ops.toggle_line(strip=name)
    assert spoken(ops, hero, sound_strip="scene 4" * (way == "its name"), sound_channel=5 * (way == "its channel"))
    placed = [(sound.start_s, sound.skip_s, sound.length_s) for sound in direction_of(hero).sounds]
    assert placed == [(0.5, 0.5, 1), (2, 0, 1)]


def test_markers_are_a_character_s_own_or_everybody_s(ops):
    ann, bob = rigs("RIG-Ann", "Bob")
    names = {1: ["joy:2+fear:1", "bob: anger"], 25: ["Ann: nod x2"], 49: ["Ann:sad@2"], 61: ["shake", "Bobby: fear"]}
    for frame, own in names.items():
        for name in own:
            bpy.context.scene.timeline_markers.new(name, frame=frame)
    for rig in ann, bob:
        press = Press("generate", character=rig.name, timeline="MARKERS", marker_gestures=True)
        assert "'Bobby: fear' at frame 61 is left out" in press.said("WARNING")
    cues = [[(cue.start, cue.end, cue.emotion) for cue in direction_of(rig).timeline] for rig in (ann, bob)]
    assert cues == [[(0, 2, "joy:2+fear:1"), (2, 4, "sad")], [(0, 4, "anger")]]
    assert [[one.kind for one in direction_of(rig).gestures] for rig in (ann, bob)] == [["nod", "shake"], ["shake"]]


def test_notes_from_markers_are_a_character_s_own_or_everybody_s(ops):
    ann, bob = rigs("Ann", "Bob")
    for frame, name in (10, "Ann: hold"), (20, "Bob: hit"), (30, "end"), (80, "hit"):
        bpy.context.scene.timeline_markers.new(name, frame=frame)
    for rig in ann, bob:
        ops.generate(character=rig.name)
        ops.notes_from_markers(character=rig.name)
    notes = [[(note.kind, note.frame_start) for note in rig.kineme.take.notes] for rig in (ann, bob)]
    assert notes == [[("HOLD", 10), ("HIT", 80)], [("HIT", 20), ("HIT", 80)]]
    assert ann.kineme.take.notes[0].frame_end == 30
