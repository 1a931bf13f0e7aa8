"""Notes: the head does what the backend's `revise` gives, however they were added and edited."""

import bpy
import numpy as np
import pytest
from kineme_blender import revising
from kineme_blender.scene.labels import read_labels
from kineme_blender.scene.layer import find_layer

from kineme_backend.api.revision import read_notes, revise
from kineme_backend.formats import read_motion
from kineme_backend.model import load_model, model_path
from kineme_backend.spans import Span
from kineme_backend.synthesis.direction import Direction
from tests.blender_addon.operators.by_hand import Press
from tests.blender_addon.scene.rigs import animate, build_rig, degrees_off, turn_bone, turned
from tests.blender_addon.watching import nodding_file, played, reopened, speech_file, swaying_file

ROUNDING_DEG = 0.05
"""Blender combines a quaternion that is near its rest no better than this."""
NOTES = [
    ("scale 1 0.3 0", 25, 73),
    ("hold", 97, 133),
    ("pose 10 -25 4", 157, 169),
    ("redo anger seed=3", 181, 289),
    ("hit size=1.5", 205, 205),
    ("nod x2", 337, 337),
    ("kineme 1", 409, 409),
]


def give(ops, notes):
    for label, first, last in notes:
        ops.add_note(label=label, frame_start=first, frame_end=last)


def off(rig, path, notes):
    spans = [Span((first - 1) / 24, (last - 1) / 24, label) for label, first, last in notes]
    return np.abs(played(rig, range(1, 482)) - revise(read_motion(path), spans).angles).max()


def test_notes_are_added_edited_muted_moved_and_deleted(ops, hero, sway):
    plain = played(hero)
    give(ops, NOTES)
    assert off(hero, sway, NOTES) < ROUNDING_DEG
    notes, listed = hero.kineme.take.notes, list(NOTES)
    notes[0].scale, notes[2].pose[1], notes[2].frame_end, notes[5].frame_start, notes[3].seed = 0.5, 20, 175, 349, 4
    listed[0], listed[2], listed[5] = ("scale 0.5", 25, 73), ("pose 10 20 4", 157, 175), ("nod x2", 349, 349)
    listed[3] = "redo anger seed=4", 181, 289
    assert off(hero, sway, listed) < ROUNDING_DEG
    notes[2].mute = True
    assert off(hero, sway, listed[:2] + listed[3:]) < ROUNDING_DEG
    notes[2].mute = False
    ops.move_note(index=4, by=-3)
    listed.insert(1, listed.pop(4))
    assert off(hero, sway, listed) < ROUNDING_DEG
    while listed:
        ops.remove_note(index=0)
        listed.pop(0)
        assert off(hero, sway, listed) < ROUNDING_DEG
    assert np.array_equal(played(hero), plain)


@pytest.mark.parametrize("mode", ["QUATERNION", "ZXY", None])
@pytest.mark.parametrize("tolerance", [0, 0.5])
def test_a_note_keys_what_a_refresh_would_and_only_its_own_frames(ops, tmp_path, mode, tolerance):
    rig = build_rig(bpy.context.scene, mode)
    animate(rig, frames=(1, 200, 481))
    ops.import_motion(filepath=swaying_file(tmp_path / "sway.csv"), analyze=False, tolerance=tolerance, eyes=True)
    plain = played(rig)
    give(ops, [("redo sadness", 100, 200), ("pose -20 15 0", 400, 400)])
    noted, eyes = turned(rig), turned(rig, "eye.L")
    change = np.abs(played(rig) - plain).max(axis=1)
    assert np.r_[change[:100], change[199:350], change[449:]].max() < 0.01
    ops.refresh(tolerance=0)
    assert degrees_off(turned(rig), noted) < tolerance + 0.01
    assert degrees_off(turned(rig)[399], noted[399]) < 0.05
    assert degrees_off(turned(rig, "eye.L"), eyes) < 2 * tolerance + 0.01


def test_simplified_keys_come_back_as_they_were_after_a_note_is_dragged_over_them(ops, hero, sway):
    ops.refresh(tolerance=0.5)
    plain = played(hero)
    ops.add_note(kind="GESTURE", frame_start=30)
    for hero.kineme.take.notes[0].frame_start in range(40, 300, 20):
        pass
    assert np.abs(played(hero) - plain)[:278].max() < 0.01
    ops.remove_note()
    assert np.abs(played(hero) - plain).max() < 0.01


@pytest.mark.parametrize("mode", ["QUATERNION", "XYZ"])
@pytest.mark.parametrize("under", ["nothing", "body", "target", "simplified", "constraint"])
def test_the_head_is_seen_in_the_pose_that_it_had_in_the_viewport(ops, tmp_path, mode, under):
    scene, rig = bpy.context.scene, build_rig(bpy.context.scene, mode)
    if under != "nothing":
        animate(rig, frames=(1, 50, 145))
    if under == "constraint":
        hinge = rig.pose.bones["neck2"].constraints.new("COPY_ROTATION")
        hinge.target, hinge.subtarget, hinge.influence = rig, "hips", 0.4
    scene.collection.objects.link(target := bpy.data.objects.new("Target", None))
    target.location = (4, -5, 2)
    keying = {"target": {"look_at": "Target"}, "simplified": {"tolerance": 1}}.get(under, {})
    ops.import_motion(filepath=swaying_file(tmp_path / "sway.csv", 6, 30), analyze=False, **keying)

    def head():
        return (rig.pose.bones["chest"].matrix.inverted() @ rig.pose.bones["head"].matrix).to_quaternion()

    for frame, vector, press in (
        (70, (0.2, -0.4, 0.1), lambda: ops.add_note(kind="POSE")),
        (100, (0, 0.5, 0), ops.use_pose),
    ):
        scene.frame_set(frame)
        turn_bone(rig, "head", vector)
        turn_bone(rig, "neck1", (0.1, 0, 0))
        bpy.context.view_layer.update()
        posed = head()
        press()
        scene.frame_set(1)
        scene.frame_set(frame)
        assert np.degrees(2 * np.linalg.norm(head().rotation_difference(posed)[1:])) < 0.1
    assert [(note.frame_start, note.frame_end) for note in rig.kineme.take.notes] == [(100, 100)]


def test_a_second_range_keeps_the_first_and_its_emotion_wins_inside_a_cue(ops, hero):
    bpy.context.scene.frame_end = 240
    ops.add_cue(emotion="joy", frame_start=1, frame_end=240)
    hero.kineme.timeline = "LIST"
    Press("generate")
    hero.kineme.emotion = "anger"
    Press("redo_range", frame_start=20, frame_end=100)
    first = played(hero)
    ops.redo_range(frame_start=130, frame_end=200, emotion="sadness", timeline="LIST")
    assert np.array_equal(played(hero)[:129], first[:129]) and len(hero.kineme.take.notes) == 2
    labels = [read_labels(hero).at(frame)["emotions"].label for frame in (10, 60, 115, 160, 220)]
    assert labels == ["joy", "anger", "joy", "sadness", "joy"]
    ops.remove_note(index=0)
    assert read_labels(hero).at(60)["emotions"].label == "joy"


def test_stored_notes_outlive_the_generator_the_model_and_the_sound(ops, hero, tmp_path, monkeypatch, caplog):
    bpy.context.scene.frame_end = 481
    (model := tmp_path / "own.kineme").write_bytes(model_path(None).read_bytes())
    bpy.context.scene.kineme.model, line = str(model), speech_file(tmp_path / "line.wav", 1, 8)
    ops.generate(audio=line)
    give(ops, NOTES)
    before = played(hero)
    model.unlink()
    (tmp_path / "line.wav").unlink()
    hero = reopened(tmp_path / "shot.blend")
    with monkeypatch.context() as later:
        later.setattr(revising.Revision, "redo", None)
        later.setattr(revising.Revision, "_reshape", lambda *_: None)
        notes = hero.kineme.take.notes
        notes[3].mute = True
        notes[3].mute = False
        ops.refresh()
        ops.add_note(kind="HIT", frame_start=385)
        assert np.array_equal(played(hero)[:370], before[:370]) and not np.allclose(played(hero), before)
        assert not any(note.problem for note in notes)
    ops.add_note(kind="REDO", frame_start=1, frame_end=20)
    assert "line.wav: no such file" in caplog.text and "the shipped model is used" in caplog.text


def test_labels_describe_the_motion_after_its_notes(ops, hero):
    bpy.context.scene.frame_end = 481
    ops.add_gesture(kind="shake", frame=100)
    ops.generate(emotion="joy")
    plain = read_labels(hero)
    give(ops, [("hold", 90, 160), ("nod x2", 300, 300)])
    labels = read_labels(hero)
    assert [(span.start, span.label) for span in labels.movements] == [(300, "nod")]
    found = load_model().codebook.encode(find_layer(hero).motion).spans()
    assert [span.label for span in labels.kinemes] == [span.label for span in found]
    for note in hero.kineme.take.notes:
        note.mute = True
    assert read_labels(hero) == plain


def test_analysed_labels_follow_a_note_and_its_removal(ops, hero, tmp_path):
    def movements():
        return [span.label for span in read_labels(hero).movements]

    ops.import_motion(filepath=nodding_file(tmp_path / "take.csv", seconds=12))
    ops.add_note(label="shake x3", frame_start=200)
    assert movements() == ["nod", "shake", "shake"]
    ops.analyze()
    ops.remove_note()
    assert movements() == ["nod", "shake"]


def test_the_span_file_goes_out_and_in_on_the_motion_s_clock(ops, hero, tmp_path):
    path, file = swaying_file(tmp_path / "late.csv", start_s=1000), str(tmp_path / "notes.csv")
    ops.import_motion(filepath=path, analyze=False)
    give(ops, [*NOTES, ("hit", 50, 50)])
    hero.kineme.take.notes[-1].mute = True
    ops.export_notes(filepath=file)
    assert [span.label for span in read_notes(file)] == [label for label, *_ in NOTES]
    noted = played(hero)
    assert np.abs(noted - revise(read_motion(path), file).angles).max() < 0.05
    ops.import_motion(filepath=path, analyze=False)
    ops.import_notes(filepath=file)
    assert np.abs(played(hero) - noted).max() < 0.05
    assert [(note.frame_start, note.frame_end) for note in hero.kineme.take.notes] == [note[1:] for note in NOTES]


def test_markers_give_notes_once_and_move_them(ops, hero, sway):
    markers = bpy.context.scene.timeline_markers
    for frame, name in (25, "scale 0.5"), (97, "end"), (120, "camera 2"), (200, "nod x2"), (300, "Hold"), (900, "hit"):
        markers.new(name, frame=frame)
    ops.notes_from_markers()
    markers["nod x2"].frame = 210
    ops.notes_from_markers()
    assert off(hero, sway, [("scale 0.5", 25, 97), ("nod x2", 210, 210), ("hold", 300, 348)]) < ROUNDING_DEG


def test_notes_stay_on_their_motion_when_the_strip_moves_or_the_rate_changes(ops, hero, sway):
    give(ops, NOTES[2:4])
    noted, notes = played(hero), hero.kineme.take.notes
    find_layer(hero).strip.frame_start_ui += 100
    assert notes[0].frame_start == 257
    ops.add_note(kind="HIT", frame_start=500)
    assert np.abs(played(hero, range(101, 450)) - noted[:349]).max() < 0.01
    bpy.context.scene.render.fps = 48
    ops.refresh()
    ops.remove_note()
    assert notes[0].frame_start == 101 + 2 * 156
    assert np.abs(played(hero, range(101, 1062, 2)) - noted).max() < 0.01


@pytest.mark.parametrize(
    ("note", "message"),
    [
        ({"kind": "HIT", "frame_start": 900}, "outside the take"),
        ({"label": "redo hunger"}, "hunger"),
        ({"label": "wiggle"}, "is unknown"),
        ({"kind": "KINEME", "kineme": "somersault"}, "no kineme 'somersault'"),
        ({"kind": "HOLD", "frame_start": 50, "frame_end": 40}, "must come after"),
    ],
)
def test_a_refused_note_changes_nothing(ops, hero, sway, note, message):
    before = played(hero)
    with pytest.raises(RuntimeError, match=message):
        ops.add_note(**note)
    assert not hero.kineme.take.notes and np.array_equal(played(hero), before)


def test_a_bad_edit_is_explained_and_can_be_put_right(ops, hero, sway, monkeypatch):
    plain = played(hero)
    ops.add_note(label="redo anger", frame_start=50, frame_end=150)
    noted, note = played(hero), hero.kineme.take.notes[0]
    note.emotion = "hunger"
    assert "hunger" in note.problem and np.array_equal(played(hero), plain)
    monkeypatch.setattr(revising.Revision, "redo", None)
    note.emotion = "anger"
    assert not note.problem and np.array_equal(played(hero), noted)
    find_layer(hero).track.lock = note.mute = True
    assert "is locked" in note.problem and np.array_equal(played(hero), noted)


def test_the_button_covers_the_preview_range(hero, sway):
    scene = bpy.context.scene
    scene.use_preview_range, scene.frame_preview_start, scene.frame_preview_end = True, 49, 145
    Press("add_note", kind="SCALE")
    assert off(hero, sway, [("scale 0.5", 49, 145)]) < ROUNDING_DEG


def test_a_note_is_one_undo_step(ops, hero, sway):
    plain = played(hero)
    bpy.ops.ed.undo_push()
    ops.add_note("EXEC_DEFAULT", True, kind="HOLD", frame_start=50)
    bpy.ops.ed.undo()
    hero = bpy.data.objects["Hero"]
    assert not hero.kineme.take.notes and np.array_equal(played(hero), plain)


def test_notes_at_a_loop_s_ends_and_over_a_gap_act_as_in_the_backend(ops, hero, tmp_path):
    ops.import_motion(filepath=nodding_file(tmp_path / "gap.csv", gap=(1.2, 2.5)))
    for direction in Direction(), Direction(seconds=6, fps=24, loop=True):
        layer, notes = find_layer(hero), [("hit", 2, 2), ("redo joy", 25, 50), ("redo", 110, 160), ("hold", 40, 70)]
        give(ops, notes)
        ops.move_note(by=-3)
        spans = [Span((first - 1) / 24, (last - 1) / 24, label) for label, first, last in [notes[3], *notes[:3]]]
        np.testing.assert_allclose(layer.motion.angles, revise(layer.original, spans, direction).angles, atol=1e-3)
        ops.generate(loop=True, frame_end=144)
