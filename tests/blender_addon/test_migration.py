"""Files of format 1, edited here as an animator of that time would have, while Kineme is not enabled."""

from pathlib import Path

import bpy
import kineme_blender
import numpy as np
import pytest
from kineme_blender.scene import curves, migration
from kineme_blender.scene.layer import find_layer
from kineme_blender.scene.renamed_kinemes import RENAMED_KINEMES

from kineme_backend.model import load_model
from tests.blender_addon.scene.rigs import degrees_off, poses, turned
from tests.blender_addon.watching import reopened

TESTS = Path(__file__).parents[1]
DIRECTED = TESTS / "fixtures/0.1/directed.blend"
FILES = [DIRECTED, TESTS / "blender_addon/scene/layer_format_1.blend"]


def opened_after(edit, path, tmp_path):
    kineme_blender.unregister()
    bpy.ops.wm.open_mainfile(filepath=str(path))
    edit(rig := bpy.data.objects["Rig"])
    before = poses(rig)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "old.blend"))
    kineme_blender.register()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "old.blend"))
    rig = bpy.data.objects["Rig"]
    assert np.array_equal(poses(rig), before)
    return rig


def head_curve(rig):
    return list(curves.curves_of(find_layer(rig).action).values())[-1]


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_edited_keys_survive_notes_and_a_refresh(ops, tmp_path, path):
    def edit(rig):
        head_curve(rig).keyframe_points[1].co_ui.y += 0.2

    rig = opened_after(edit, path, tmp_path)
    layer, key = find_layer(rig), head_curve(rig).keyframe_points[1].co[:]
    assert layer.record["format"] == 2 and rig.kineme.take.action == layer.action
    before, head, share = poses(rig), turned(rig), layer.settings.neck_share
    ops.add_note(kind="HIT", frame_start=layer.end_frame - 2)
    assert not np.allclose(poses(rig), before, atol=1e-3) and head_curve(rig).keyframe_points[1].co[:] == key
    ops.remove_note()
    ops.refresh(neck_share=0.9)
    assert not np.allclose(poses(rig), before, atol=1e-3)
    ops.refresh(neck_share=share)
    assert degrees_off(turned(rig), head) < 0.01 + 2 * layer.settings.tolerance_deg
    assert head_curve(rig).evaluate(key[0]) == pytest.approx(key[1], abs=1e-5)


@pytest.mark.parametrize("edited", [False, True])
def test_a_layer_whose_rig_has_changed_is_keyed_again_and_loses_no_edit(ops, tmp_path, edited):
    def edit(rig):
        head_curve(rig).keyframe_points[1].co_ui.y += 0.2 * edited
        rig.pose.bones["head"].rotation_mode = "ZYX"

    rig = opened_after(edit, DIRECTED, tmp_path)
    ops.add_note(label="pose 0 30 0", frame_start=50)
    assert head_curve(rig).data_path.endswith("rotation_euler")
    assert any(action.use_fake_user and action.name.endswith("edited") for action in bpy.data.actions) == edited


@pytest.mark.parametrize("model", ["", "own.kineme"])
def test_old_kinemes_get_their_new_names_once_and_a_time_each_half_second(ops, tmp_path, monkeypatch, model):
    monkeypatch.setattr(migration, "RENAMED_KINEMES", {"still": "sweep left", "sweep left": "sway", "nod up": "nod"})

    def edit(rig):
        stored = [
            owner.bl_system_properties_get() if bpy.app.version >= (5, 0) else owner
            for owner in (rig, bpy.context.scene)
        ]
        stored[0]["kineme"]["sequence"] = [{"kineme": name} for name in ("still", "nod up", "sweep left")]
        stored[1]["kineme"].update({"kineme": "still", "model": model})

    opened_after(edit, DIRECTED, tmp_path).kineme.sequence.add().kineme = "still"
    sequence = reopened(tmp_path / "new.blend", "Rig").kineme.sequence
    names = ["still", "nod up", "sweep left"] if model else ["sweep left", "nod", "sway"]
    assert [item.kineme for item in sequence] == [*names, "still"] and bpy.context.scene.kineme.kineme == names[0]
    assert [(item.time, item.size) for item in sequence] == [(0, 1), (0.5, 1), (1, 1), (1.5, 1)]


def test_every_new_name_is_in_the_shipped_model():
    assert len(RENAMED_KINEMES) == 16 and set(RENAMED_KINEMES.values()) <= set(load_model().codebook.names)
