import shutil

import numpy as np
import pytest

from kineme_backend import Actor, Direction, KinemeError, RenderSettings, Sound, stage_conversation
from kineme_backend.api.shot_list import run_shot_list
from kineme_backend.media.sound import read_sound
from tests.blender_addon.render.pictures import decoded
from tools.demo import SCENE

bpy = pytest.importorskip("bpy")

HEADER = "output,character,audio,audio_start,emotion,rig,look_at,eyes\n"
ROWS = ["{},Ann,3.ogg,0.5,sadness,,,", "{},Bob,3.ogg,3,neutral,,,", "{},Ann,3.ogg,5.5,joy,,,"]
"""The sound is speech for two seconds."""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scene")
    shutil.copy(SCENE / "3.ogg", folder)
    run(folder, *(row.format("out/scene.blend") for row in ROWS))
    yield folder
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


def run(folder, *rows, header=HEADER):
    (folder / "shots.csv").write_text(header + "\n".join(rows))
    run_shot_list(folder / "shots.csv")


def opened(path):
    bpy.ops.wm.open_mainfile(filepath=str(path))
    return bpy.context.scene


def during(scene, start_s, end_s, read):
    values = []
    for frame in range(round(start_s * 30), round(end_s * 30), 3):
        scene.frame_set(scene.frame_start + frame)
        values.append(read())
    return np.array(values)


def shape(scene, character, name):
    meshes = [item.data for item in scene.objects[character].children_recursive if item.type == "MESH"]
    (keys,) = (mesh.shape_keys for mesh in meshes if mesh.shape_keys)
    return lambda: keys.key_blocks[name].value


def off_target(scene, character, target):
    """Degrees between a character's gaze and the way to another's eyes."""
    rig, other = scene.objects[character], scene.objects[target]
    eye = rig.pose.bones["eye.L"]
    ahead = eye.matrix.to_3x3() @ eye.bone.matrix_local.to_3x3().inverted()
    gaze = -(rig.matrix_world.to_3x3() @ ahead).col[1]
    return np.degrees(gaze.angle(other.matrix_world @ other.pose.bones["eye.L"].head - rig.matrix_world @ eye.head))


def test_only_who_has_the_line_moves_the_jaw_and_an_emotion_holds_from_its_line(folder):
    scene = opened(folder / "out/scene.blend")
    for start_s, speaker, listener in (0.6, "Ann", "Bob"), (3.1, "Bob", "Ann"), (5.6, "Ann", "Bob"):
        assert during(scene, start_s, start_s + 1.8, shape(scene, speaker, "jawOpen")).max() > 0.15
        assert during(scene, start_s, start_s + 1.8, shape(scene, listener, "jawOpen")).max() < 0.01
    smile = shape(scene, "Ann", "mouthSmileLeft")
    assert during(scene, 0, 4.5, smile).max() < 0.1 < 0.3 < during(scene, 6.5, 8, smile).min()


def test_the_blend_has_each_line_as_a_strip_with_a_relative_path(folder):
    from kineme_blender.scene.sound import as_sounds, sound_strips

    scene = opened(folder / "out/scene.blend")
    strips = sound_strips(scene)
    assert [sound.start_s for sound in as_sounds(strips, scene.frame_start)] == pytest.approx([0.5, 3, 5.5], abs=0.02)
    assert [strip.channel for strip in strips] == [1, 2, 1]
    assert {strip.sound.filepath.replace("\\", "/") for strip in strips} == {"//../3.ogg"}
    assert (scene.frame_end - scene.frame_start) / 30 == pytest.approx(8.6, abs=0.1)


def test_armatures_of_a_rig_look_right_at_each_other_unless_told_otherwise(folder):
    rig = "out/scene.blend"
    run(folder, f"again.blend,Ann,3.ogg,0.5,,{rig},Kineme Camera,", "again.blend,Bob,,,,,,")
    scene = opened(folder / "again.blend")
    assert len(scene.sequence_editor.strips) == 3
    assert np.median(during(scene, 0, 3, lambda: off_target(scene, "Bob", "Ann"))) < 12
    assert np.median(during(scene, 0, 3, lambda: off_target(scene, "Ann", "Bob"))) > 45
    with pytest.raises(KinemeError, match="has no armature named 'Cy'; it has 'Ann', 'Bob'"):
        run(folder, f"other.blend,Ann,3.ogg,,,{rig},,", "other.blend,Cy,,,,,,")


def test_a_video_of_three_has_them_all_in_the_picture_and_every_line_in_its_place(folder):
    lines = [Direction(audio=(Sound(folder / "3.ogg", start_s),)) for start_s in (0, 3)]
    actors = [Actor("a", lines[0]), Actor("b", lines[1]), Actor("c")]
    stage_conversation(actors, folder / "three.mp4", RenderSettings((192, 108), fps=1, labels=False))
    frames, _ = decoded(folder / "three.mp4")
    red, _, blue = frames[0, :60].transpose(2, 0, 1)
    skin = (red > blue + 25).any(axis=0)
    assert (np.diff(skin.astype(int)) == 1).sum() == 3 and not skin[[0, -1]].any()
    sound = np.hstack(list(read_sound(folder / "three.mp4", 8000, "mono")))[0]
    loud = [abs(sound[round(start * 8000) :][:3000]).max() > 0.05 for start in (0.1, 2.4, 3.1, 5.4)]
    assert loud == [True, False, True, False]


def test_an_export_moves_both_heads_and_the_speakers_jaw(folder):
    run(folder, "both.glb,Ann,3.ogg,,joy,,,", "both.glb,Bob,,,anger,,,")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene = bpy.context.scene
    scene.render.fps = 30
    bpy.ops.import_scene.gltf(filepath=str(folder / "both.glb"))
    for name, speaks in ("Ann", True), ("Bob", False):
        head = scene.objects[name].pose.bones["head"]
        assert np.ptp(during(scene, 0, 3, lambda head=head: tuple(head.rotation_quaternion)), axis=0).max() > 0.003
        assert (during(scene, 0, 2, shape(scene, name, "jawOpen")).max() > 0.15) == speaks


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (["a.csv,Ann,3.ogg,,,,,", "a.csv,Bob,,,,,,"], "for a conversation, end the name in"),
        (["a.mp4,Ann,3.ogg,,,,,", "a.mp4,Ann,3.ogg,3,,,,"], "takes two characters"),
        (["a.mp4,Ann,3.ogg,,,,,", "a.mp4,Bob,,,,,,", "a.mp4,Ann,3.ogg,,,,,"], "line 4: .* an audio_start"),
        (["a.mp4,Ann,3.ogg,,,,,no", "a.mp4,Bob,,,,,,", "a.mp4,Ann,3.ogg,3,,,,yes"], "eyes differs on lines 2 and 4"),
        (["a.mp4,Ann,3.ogg,,,man,,", "a.mp4,Bob,,,,out/scene.blend,,"], "cannot join"),
        (["a.mp4,Ann,3.ogg,,,,,", "a.mp4,Bob,,2,,,,"], "line 3: has an audio_start but no audio"),
        (["a.mp4,Ann,3.ogg,,,,,", "a.mp4,,,,joy,,,"], "would be written there"),
    ],
)
def test_an_unclear_conversation_is_refused_with_its_cause(folder, rows, cause):
    with pytest.raises(KinemeError, match=cause):
        run(folder, *rows)


def test_a_shot_of_one_moves_the_jaw_with_its_audio_unless_it_listens(folder):
    rows = ["speaks.blend,3.ogg,1,,man,my own note", "listens.blend,3.ogg,1,yes,man,"]
    run(folder, *rows, header="output,audio,audio_start,listening,rig,character\n")
    for name, opens in ("speaks", True), ("listens", False):
        scene = opened(folder / f"{name}.blend")
        jaw = shape(scene, "Kineme Man", "jawOpen")
        assert during(scene, 0, 0.8, jaw).max() < 0.01
        assert (during(scene, 1, 3, jaw).max() > 0.15) == opens


def test_the_jaw_of_a_rendered_take_follows_the_audio(kineme, folder):
    (folder / "still.csv").write_text("time,pitch,yaw,roll\n" + "".join(f"{n / 30},0,0,0\n" for n in range(90)))
    plain = ("--size", 128, "--fps", 5, "--no-labels", "--no-eyes", "--audio", folder / "3.ogg")
    for flag, moves in ("--expression", True), ("--no-expression", False):
        kineme("render", folder / "still.csv", *plain, flag, "-o", folder / "take.mp4")
        frames, _ = decoded(folder / "take.mp4")
        change = abs(frames - frames[-1]).max(axis=(1, 2, 3))
        assert (change[:10].max() > 60) == moves and change[12] < 30
