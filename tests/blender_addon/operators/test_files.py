import bpy
import numpy as np
import pytest
from kineme_blender.scene.labels import read_labels

import kineme_backend as kineme
from kineme_backend.formats import read_motion, write_motion
from kineme_backend.motion import HeadMotion
from tests.blender_addon.scene.rigs import animate, swaying
from tests.blender_addon.watching import nodding_file, played

TAKE = swaying(2)


@pytest.fixture
def take(tmp_path):
    write_motion(TAKE, tmp_path / "take.csv")
    return str(tmp_path / "take.csv")


def test_a_take_lands_on_its_frames_and_lengthens_the_scene(ops, hero, take):
    ops.import_motion(filepath=take, frame_start=70, flip_yaw=True)
    assert np.allclose(played(hero, range(70, 119)), TAKE.angles * [1, -1, 1], atol=0.05)
    assert (bpy.context.scene.frame_end, bpy.context.scene.render.fps) == (118, 24)


def test_the_neutral_pose_looks_straight_ahead(ops, hero, take):
    ops.import_motion(filepath=take, neutral="TIME", neutral_time=0.5)
    assert np.abs(played(hero, [13])).max() < 0.05 < np.abs(played(hero, [1])).max()


def test_reader_options_settle_a_bare_table(ops, hero, tmp_path):
    np.savetxt(tmp_path / "bare.txt", np.radians(TAKE.angles[:, ::-1]), delimiter=",")
    with pytest.raises(RuntimeError, match=r"bare\.txt") as refusal:
        ops.import_motion(filepath=str(tmp_path / "bare.txt"))
    assert "--" not in str(refusal.value)
    ops.import_motion(filepath=str(tmp_path / "bare.txt"), columns="roll=1, yaw=2, pitch=3", units="radians", rate=24)
    assert np.allclose(played(hero, range(1, 50)), TAKE.angles, atol=0.05)


@pytest.mark.parametrize("suffix", [".csv", ".bvh", ".glb", ".fbx"])
def test_own_animation_is_exported_and_imported_again(ops, hero, tmp_path, suffix):
    animate(hero)
    wanted, path = played(hero, range(1, 26)), str(tmp_path / f"out{suffix}")
    ops.generate()
    ops.export_motion(filepath=path, source="OWN")
    ops.remove_layer()
    hero.animation_data_clear()
    for bone in hero.pose.bones:
        bone.matrix_basis.identity()
    ops.import_motion(filepath=path)
    assert np.abs(played(hero, range(1, 26)) - wanted).max() < 0.5
    assert list(bpy.data.objects) == [hero]


def test_an_export_never_replaces_the_import_and_keeps_its_gap(ops, hero, tmp_path):
    take = nodding_file(tmp_path / "take.csv", gap=(2, 3))
    ops.import_motion(filepath=take)
    with pytest.raises(RuntimeError, match="overwrite an input"):
        ops.export_motion(filepath=take)
    ops.export_motion(filepath=str(tmp_path / "out.csv"))
    exported = read_motion(tmp_path / "out.csv")
    assert not exported.between(2.1, 2.9).present.any() and exported.between(3.1, 6).present.all()


def test_a_video_drives_the_rig_and_its_nod_is_labelled(ops, hero, tmp_path):
    nod = read_motion(nodding_file(tmp_path / "nod.csv", seconds=2, rate_hz=24))
    kineme.render(nod, tmp_path / "nod.mp4", kineme.RenderSettings((256, 256), labels=False))
    ops.import_motion(filepath=str(tmp_path / "nod.mp4"))
    pitch = played(hero, range(1, 49))[:, 0]
    assert np.corrcoef(pitch, nod.angles[:48, 0])[0, 1] > 0.95 and np.ptp(pitch) > 6
    assert read_labels(hero).at(33)["movements"].label == "nod"


@pytest.mark.parametrize("name", ["missing.csv", "missing.mp4", "text.mp4", "flat.csv"])
def test_a_bad_file_is_named_and_changes_nothing(ops, hero, tmp_path, name):
    (tmp_path / "text.mp4").write_text("not a video")
    write_motion(HeadMotion(TAKE.times, TAKE.angles * np.nan, TAKE.angles[:, :2]), tmp_path / "flat.csv")
    with pytest.raises(RuntimeError, match=name) as refusal:
        ops.import_motion(filepath=str(tmp_path / name))
    assert "Traceback" not in str(refusal.value) and hero.animation_data is None
