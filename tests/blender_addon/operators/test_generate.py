import bpy
import numpy as np
import pytest
from kineme_blender.scene.labels import read_labels

from kineme_backend.api.generation import generate
from kineme_backend.synthesis.direction import Cue, Direction, Gesture, Sound
from tests.blender_addon.watching import played, speech_file


def assert_performs(rig, first=1, frames=96, **direction):
    wanted = generate(Direction(seconds=frames / 24, fps=24, **direction)).motion.angles
    assert np.abs(played(rig, range(first, first + frames)) - wanted).max() < 0.1


@pytest.mark.parametrize(
    "controls",
    [
        {"emotion": "happy", "intensity": 1.5, "seed": 4},
        {"amount": (0.5, 2, 0), "tempo": 1.5, "stillness": 0.25},
        {"loop": True},
    ],
)
def test_the_head_performs_what_the_backend_generates(ops, hero, controls):
    ops.generate(**controls)
    assert_performs(hero, **controls)


def test_a_blend_over_other_frames(ops, hero):
    ops.generate(emotion="joy", blend_with="fear", blend=0.25, frame_start=20, frame_end=67)
    assert_performs(hero, 20, 48, emotion="joy:3+fear:1")


def test_a_script_is_not_affected_by_the_panel_or_an_earlier_call(ops, hero):
    hero.kineme.emotion = "anger"
    ops.generate(tempo=3, loop=True)
    ops.generate()
    assert_performs(hero)
    assert hero.kineme.emotion == "anger"


@pytest.mark.parametrize("source", ["LIST", "MARKERS", "FILE"])
def test_every_source_gives_the_same_timeline(ops, hero, tmp_path, source):
    ops.add_cue(emotion="joy", frame_start=1, frame_end=48)
    ops.add_cue(emotion="sadness", frame_end=96, intensity=1)
    for frame, name in (1, "joy"), (30, "camera cut"), (49, "sadness@1"):
        bpy.context.scene.timeline_markers.new(name, frame=frame)
    (tmp_path / "moods.csv").write_text("start,end,label\n0,2,joy\n2,4,sadness@1\n")
    ops.generate(timeline=source, timeline_file=str(tmp_path / "moods.csv"), transition=0.5)
    assert_performs(hero, timeline=(Cue(0, 2, "joy"), Cue(2, 4, "sadness", 1)), transition_s=0.5)
    assert [read_labels(hero).at(frame)["emotions"].label for frame in (20, 80)] == ["joy", "sadness"]


def test_gestures_come_from_the_list_and_from_markers(ops, hero):
    ops.add_gesture(kind="nod", frame=13, repeats=2)
    ops.add_gesture(kind="nod", frame=500)
    bpy.context.scene.timeline_markers.new("turn right size=1.5", frame=61)
    ops.generate(marker_gestures=True)
    assert_performs(hero, gestures=(Gesture("nod", 0.5, 1, 2), Gesture("turn-right", 2.5, 1.5)))
    assert read_labels(hero).at(15)["movements"].label == "nod"


def test_dialogue_from_a_file(ops, hero, tmp_path):
    line = speech_file(tmp_path / "line.wav", 1)
    ops.generate(audio=line, listening=True)
    assert_performs(hero, audio=line, listening=True)


def test_dialogue_from_a_trimmed_and_packed_strip_beside_a_muted_one(ops, hero, tmp_path):
    line, gone = speech_file(tmp_path / "line.wav", 1), speech_file(tmp_path / "gone.wav", 1)
    strips = bpy.context.scene.sequence_editor_create().strips
    strips.new_sound("music", speech_file(tmp_path / "music.wav"), 2, 1).mute = True
    strip = strips.new_sound("line", gone, 1, 13)
    setattr(strip, "left_handle" if hasattr(strip, "left_handle") else "frame_final_start", 25)
    strip.sound.pack()
    (tmp_path / "gone.wav").unlink()
    ops.generate(dialogue="SCENE")
    assert_performs(hero, audio=(Sound(line, 1, 0.5, 2.5),))


def test_redoing_a_range_leaves_the_rest_and_its_labels(ops, hero):
    ops.generate(emotion="joy")
    before = played(hero)
    ops.redo_range(frame_start=30, frame_end=70, emotion="anger", seed=5)
    change = np.abs(played(hero) - before).max(axis=1)
    assert change[:30].max() < 0.01 and change[69:].max() < 0.01 and change.max() > 1
    emotions = [(span.start, span.end, span.label) for span in read_labels(hero).emotions]
    assert emotions == [(1, 30, "joy"), (30, 70, "anger"), (70, 97, "joy")]


@pytest.mark.parametrize(
    ("controls", "message"),
    [
        ({"emotion": "hunger"}, "hunger"),
        ({"frame_start": 50, "frame_end": 10}, "must come after"),
        ({"timeline": "MARKERS"}, "no marker names an emotion"),
        ({"timeline": "FILE"}, "choose the span file"),
        ({"dialogue": "SCENE"}, "no sound strip"),
        ({"audio": "missing.wav"}, "missing.wav"),
        ({"table": "missing.csv"}, "missing.csv"),
        ({"look_at": "Nothing"}, "Nothing"),
    ],
)
def test_a_refusal_is_one_line_and_changes_nothing(ops, hero, controls, message):
    with pytest.raises(RuntimeError, match=message) as refusal:
        ops.generate(**controls)
    assert "Traceback" not in str(refusal.value)
    assert hero.animation_data is None and not hero.kineme.look_at


def test_redoing_a_range_keeps_a_stretched_strip_and_its_labels_follow(ops, hero):
    ops.generate(emotion="joy")
    end = read_labels(hero).emotions[-1].end
    strip = hero.animation_data.nla_tracks["Kineme"].strips[0]
    strip.scale, strip.blend_in, bpy.context.scene.frame_end = 2, 10, 191
    assert read_labels(hero).emotions[-1].end == pytest.approx(2 * end - 1)
    before = played(hero)
    ops.redo_range(frame_start=101, frame_end=161, emotion="anger")
    changed = np.flatnonzero(np.abs(played(hero) - before).max(axis=1) > 0.01) + 1
    assert 101 <= changed[0] < 110 and 150 < changed[-1] <= 161
    labels = read_labels(hero)
    assert [labels.at(frame)["emotions"].label for frame in (95, 105, 155, 185)] == ["joy", "anger", "anger", "joy"]


def test_labels_follow_a_refresh_at_another_rate(ops, hero):
    ops.add_gesture(kind="nod", frame=41)
    ops.generate()
    bpy.context.scene.render.fps = 48
    ops.refresh()
    assert read_labels(hero).movements[0].start == pytest.approx(81)


def test_a_timeline_file_gives_what_the_command_makes(ops, hero, kineme, tmp_path):
    (path := tmp_path / "scene.csv").write_text(
        "start,end,label,intensity\n0,1,joy,0.5\n1,2,uncertain,\n2,4,sadness:2+shame:1,\n1,1,shake x2,\n"
    )
    kineme("generate", "--timeline", path, "--seconds", 4, "--fps", 24, "-o", tmp_path / "out.csv")
    ops.generate(timeline_file=str(path))
    wanted = np.loadtxt(tmp_path / "out.csv", delimiter=",", skiprows=1)[:, 1:4]
    assert np.abs(played(hero, range(1, 97)) - wanted).max() < 0.1
