"""What no button may destroy."""

import bpy
import numpy as np
import pytest
from kineme_blender.scene.labels import read_labels
from kineme_blender.scene.layer import find_layer

from tests.blender_addon.watching import nodding_file, played


@pytest.fixture
def changes(ops, hero, tmp_path):
    """Each button that replaces or removes the layer, on a character that has one."""
    ops.generate(emotion="joy")
    ops.add_kineme()
    take = nodding_file(tmp_path / "take.csv")
    return [
        ops.generate,
        ops.refresh,
        ops.play_sequence,
        ops.remove_layer,
        ops.remove_take,
        lambda: ops.add_note(kind="HIT"),
        lambda: ops.redo_range(frame_start=10, frame_end=50),
        lambda: ops.import_motion(filepath=take),
    ]


def test_a_locked_layer_stays(ops, hero, changes):
    layer, before = find_layer(hero), played(hero)
    layer.track.lock, action = True, layer.action
    for change in changes:
        with pytest.raises(RuntimeError, match="'Kineme' of Hero is locked"):
            change()
    assert find_layer(hero).action == action
    assert np.array_equal(played(hero), before)
    layer.track.lock = False
    ops.generate()
    assert not np.allclose(played(hero), before)


@pytest.mark.parametrize("newer", ["layer", "labels"])
def test_data_of_a_newer_version_is_refused_by_name_and_saved_whole(ops, hero, changes, tmp_path, newer):
    record, labels = find_layer(hero).action["kineme_layer"], hero.kineme.labels
    record["format"], record["notes"] = 2 + (newer == "layer"), "from the future"
    labels.version, labels.json = 1 + (newer == "labels"), '{"from": "the future"}'
    for change in *changes, ops.analyze, ops.clear_labels, ops.mute_layer, ops.play_kineme, ops.add_cue:
        with pytest.raises(RuntimeError, match=r"Hero.* made by a newer Kineme"):
            change()
    assert read_labels(hero) is None
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    hero = bpy.data.objects["Hero"]
    assert find_layer(hero).action["kineme_layer"]["notes"] == "from the future"
    assert hero.kineme.labels.json == '{"from": "the future"}'


@pytest.mark.parametrize("frame", [1_000_000, -500_000])
@pytest.mark.parametrize("in_a_strip", [False, True])
def test_a_stray_key_leaves_analysis_to_the_scenes_range(ops, hero, frame, in_a_strip, caplog):
    ops.generate(emotion="joy")
    for key in 1, 50, frame:
        hero.keyframe_insert("location", frame=key)
    if in_a_strip:
        data = hero.animation_data
        data.nla_tracks.new().strips.new("walk", min(frame, 1), data.action)
        data.action = None
    ops.analyze()
    assert 90 < read_labels(hero).kinemes[-1].end <= 97
    assert f"a key at frame {frame}," in caplog.text
