from dataclasses import replace

import bpy
import numpy as np
import pytest
from kineme_blender.scene.labels import read_labels
from kineme_blender.scene.layer import find_layer
from PIL import Image

from kineme_backend.api.analysis import analyze
from kineme_backend.formats import read_motion, write_motion
from tests.blender_addon.overrides import overridden
from tests.blender_addon.scene.rigs import turn_bone
from tests.blender_addon.watching import nodding_file


@pytest.fixture
def take(ops, hero, tmp_path):
    path = nodding_file(tmp_path / "take.csv")
    ops.import_motion(filepath=path, frame_start=11, analyze=False)
    assert read_labels(hero) is None
    ops.analyze()
    return read_motion(path)


def movements(rig):
    return [span.label for span in read_labels(rig).movements]


def test_the_labels_are_those_of_the_file_on_the_scene_s_frames(hero, take):
    labels, wanted = read_labels(hero), analyze(take)
    assert labels.probabilities == pytest.approx(wanted.probabilities)
    assert [span.label for span in labels.kinemes] == [span.label for span in wanted.kinemes]
    assert [labels.at(11 + 24 * seconds)["movements"].label for seconds in (1.4, 4.5)] == ["nod", "shake"]


def test_a_cameras_take_stays_without_posture_and_its_energy_follows_notes(ops, hero, tmp_path):
    motion = read_motion(nodding_file(tmp_path / "take.csv"))
    write_motion(replace(motion, position=motion.angles[:, :2]), tmp_path / "track.csv")
    ops.import_motion(filepath=str(tmp_path / "track.csv"), analyze=False)
    ops.analyze()
    before = read_labels(hero)
    ops.add_note(label="scale 2", frame_start=1, frame_end=140)
    assert {span.label for span in (*before.postures, *read_labels(hero).postures)} == {"usual pose"}
    assert read_labels(hero).energy > 1.2 * before.energy


def test_hand_set_keys_are_labelled_but_a_still_head_is_refused(ops, hero):
    with pytest.raises(RuntimeError, match="does not move"):
        ops.analyze()
    up = hero.data.bones["head"].matrix_local.to_3x3().row[2]
    for frame, angle in (1, 0), (40, 0), (44, 0.2), (50, -0.2), (56, 0.2), (62, -0.2), (66, 0), (96, 0):
        turn_bone(hero, "head", up * angle, frame)
    ops.analyze()
    assert movements(hero) == ["shake"]


def test_nothing_is_invented_across_a_gap(ops, hero, tmp_path):
    ops.import_motion(filepath=nodding_file(tmp_path / "take.csv", gap=(1.2, 3.5)))
    ops.analyze()
    assert read_labels(hero).at(60) == {} and "kinemes" in read_labels(hero).at(110)


def test_labels_survive_saving_and_follow_their_strip(ops, hero, take, tmp_path):
    before = read_labels(hero)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    hero = bpy.data.objects["Hero"]
    assert read_labels(hero) == before
    find_layer(hero).strip.frame_start_ui += 100
    assert read_labels(hero).movements[0].start == pytest.approx(before.movements[0].start + 100)
    ops.mute_layer()
    assert read_labels(hero) is None


def test_stored_labels_of_version_1_are_read_and_others_are_left_alone(hero):
    text = '{"emotion":"joy","probabilities":{},"tiers":{"emotions":[],"kinemes":[],"movements":[[1,9,"nod",0.5,{}]]}}'
    stored = hero.kineme.labels
    stored.version, stored.digest, stored.json = 1, "whole", text
    assert movements(hero) == ["nod"]
    for stored.version, stored.digest, stored.json in (2, "whole", text), (1, "cut", text[:50]):
        assert read_labels(hero) is None


def test_labels_and_settings_survive_on_a_library_override(ops, hero, tmp_path):
    hero = overridden(hero, tmp_path)
    ops.add_gesture(kind="shake", frame=30)
    ops.add_gesture(kind="nod", frame=60)
    ops.generate(neck_share=0.25)
    before = read_labels(hero)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    hero = bpy.context.view_layer.objects.active
    assert hero.override_library and read_labels(hero) == before and movements(hero) == ["shake", "nod"]
    assert hero.kineme.neck_share == 0.25 and [item.frame for item in hero.kineme.gestures] == [30, 60]
    ops.remove_item(items="gestures", index=0)
    assert [item.kind for item in hero.kineme.gestures] == ["nod"]


def test_markers_replace_only_ours_and_never_direct_the_motion(ops, hero, take):
    markers = bpy.context.scene.timeline_markers
    markers.new("cut", frame=5)
    for _ in range(2):
        ops.add_markers(tiers={"MOVEMENTS"})
    assert [marker.name for marker in markers] == ["cut", "nod", "shake"]
    assert markers["nod"].frame == pytest.approx(11 + 24, abs=4)
    markers["shake"].frame = 60
    ops.generate(marker_gestures=True)
    assert movements(hero) == ["shake"]
    ops.remove_markers()
    assert [marker.name for marker in markers] == ["cut", "shake"]


def test_renders_show_the_frame_s_labels_and_the_settings_come_back(hero, take, tmp_path):
    scene = bpy.context.scene
    scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.collection.objects.link(scene.camera)
    render = scene.render
    render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 1, False
    render.resolution_x, render.resolution_y, render.stamp_note_text = 320, 40, "mine"

    def ink(frame):
        scene.frame_current, render.filepath = frame, str(tmp_path / f"{frame}.png")
        bpy.ops.render.render(write_still=True)
        return (np.asarray(Image.open(render.filepath).convert("L")) > 100).sum()

    scene.kineme.show_in_renders = True
    assert ink(45) > 50 and render.stamp_note_text.endswith("nod")
    assert ink(500) == 0
    scene.kineme.show_in_renders = False
    assert (render.use_stamp, render.use_stamp_date, render.stamp_note_text) == (False, True, "mine")
    assert render.stamp_background[3] == 0.25
