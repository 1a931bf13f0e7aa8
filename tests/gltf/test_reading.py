"""Head motion from glTF files."""

import json

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from scipy.spatial.transform import Rotation

from kineme_backend.api.applying import apply
from kineme_backend.core.errors import KinemeError
from kineme_backend.formats import ReadOptions, read_motion
from tests.gltf.figures import File, as_vrm, degrees_off, figure, swaying

TIMES = np.arange(31) / 30


def turning_left(file, head="Head"):
    """From 20 degrees to 30, so that the first frame is not the rest pose."""
    rest, parent = Rotation.from_quat(file.node(head)["rotation"]), file.world(head)[0, :3, :3]
    turns = Rotation.from_rotvec(np.outer(20 + 10 * TIMES, np.linalg.solve(parent, (0, 1, 0))), degrees=True)
    return file.key("Take", head, "rotation", TIMES, (rest * turns).as_quat())


def test_animation_without_a_skin_is_measured_from_the_nodes_own_pose(tmp_path):
    motion = read_motion(turning_left(figure(skinned=False)).save(tmp_path / "take.gltf"))
    assert motion.times == pytest.approx(TIMES)
    assert motion.angles == pytest.approx(np.outer(20 + 10 * TIMES, (0, 1, 0)), abs=0.001)
    assert motion.source.details == {"armature": "Rig", "clip": "Take", "chest": "Spine2", "joints": "Neck, Head"}


def test_with_a_skin_the_rest_pose_is_the_bind_pose(tmp_path):
    file = turning_left(figure())
    file.node("Head")["rotation"] = file.play("Take", [0.0])[file.index("Head"), "rotation"][0].tolist()
    assert read_motion(file.save(tmp_path / "take.glb")).angles[[0, -1], 1] == pytest.approx([20, 30], abs=0.001)


def test_a_vrm_animation(tmp_path):
    file = turning_left(as_vrm(1, skinned=False), "b3")
    file.json["extensions"] = {"VRMC_vrm_animation": file.json["extensions"]["VRMC_vrm"]}
    assert read_motion(file.save(tmp_path / "take.vrma")).angles[-1] == pytest.approx([0, 30, 0], abs=0.001)


@pytest.mark.parametrize("frames", [np.r_[:10, 14:25], np.r_[0, 1:24:2, 24], np.r_[:10, 9.01, 10:25]])
def test_the_clock_and_the_rate_are_the_clips_own_even_with_uneven_keys(tmp_path, frames):
    file, times = figure(), (2 + frames) / 24
    file.key("Take", "Head", "rotation", times, [file.node("Head")["rotation"]] * len(times))
    assert read_motion(file.save(tmp_path / "take.glb")).times == pytest.approx(np.arange(2, 27) / 24)


@pytest.mark.parametrize("skinned", [True, False])
def test_characters_and_bones_are_chosen_by_name(tmp_path, skinned):
    file = File().add_figure("Ann", "a:", skinned).add_figure("Bob", "b:", skinned, seed=2)
    file.animate("Both", ["a:Head", "b:Spine2", "b:Neck", "b:Head"])
    file.json["scenes"] = [
        {"nodes": [file.add("nodes", {"name": "Stage", "children": file.json["scenes"][0]["nodes"]})]}
    ]
    path = file.save(tmp_path / "two.glb")
    with pytest.raises(KinemeError, match="several characters, 'Ann', 'Bob'; choose one with --source-head NAME/"):
        read_motion(path)
    assert (
        degrees_off(read_motion(path, ReadOptions(head="Bob/")), file.turned("Both", TIMES, "b:Head", "b:Spine2"))
        < 0.01
    )
    for head in "Bob/b:Neck", "b:Neck":
        found = read_motion(path, ReadOptions(head=head, chest="b:Hips"))
        assert degrees_off(found, file.turned("Both", TIMES, "b:Neck", "b:Hips")) < 0.01


def test_the_take_is_the_first_clip_that_moves_the_character(tmp_path):
    file = turning_left(figure().key("Talk", "Face", "weights", [0, 3], [0, 0, 1, 1]))
    assert read_motion(file.save(tmp_path / "take.glb")).angles[:, 1] == pytest.approx(20 + 10 * TIMES, abs=0.001)


def test_sparse_and_interleaved_keys(tmp_path):
    file = turning_left(figure())
    wanted, index = read_motion(file.save(tmp_path / "plain.glb")), file.clip("Take")["samplers"][0]["output"]
    keys, accessor = file.array(index).astype("f4"), file.json["accessors"][index]
    gappy = np.c_[np.ones(31), keys, np.ones(31)].astype("f4")
    gappy[[3, 20]] = 0
    accessor.update(bufferView=file.add_view(gappy.tobytes()), byteOffset=4)
    file.json["bufferViews"][-1]["byteStride"] = 24
    rows = {"bufferView": file.add_view(bytes([3, 20])), "componentType": 5121}
    accessor["sparse"] = {"count": 2, "indices": rows, "values": {"bufferView": file.add_view(keys[[3, 20]].tobytes())}}
    assert read_motion(file.save(tmp_path / "sparse.glb")).angles == pytest.approx(wanted.angles)


def looped():
    file = figure().animate("Take")
    file.node("Head")["children"].append(file.index("Rig"))
    return file


def endless():
    file = figure().animate("Take")
    file.json["accessors"][-1] = {"componentType": 5126, "type": "VEC4", "count": 10**12}
    return file


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (figure, "has no animation"),
        (File, "has no armature"),
        (looped, "its nodes form a loop"),
        (endless, "limit of 100,000,000 numbers"),
        (lambda: figure().key("A", "Head", "rotation", [1, 0], np.eye(4)[:2]), "not in order"),
        (lambda: figure().animate("A").key("A", "Hips", "scale", [0, 1e6 / 30], np.ones((2, 3))), "frame 1,000,000"),
    ],
)
def test_a_file_without_a_take_says_why(tmp_path, build, message):
    with pytest.raises(KinemeError, match=rf"^[^\n]*bad\.glb: [^\n]*{message}[^\n]*$"):
        read_motion(build().save(tmp_path / "bad.glb"))


@pytest.mark.parametrize("suffix", [".glb", ".gltf"])
@pytest.mark.parametrize("damage", ["empty", "text", "cut early", "cut late"])
def test_a_damaged_file_gets_one_line(tmp_path, suffix, damage):
    path = figure().animate("Take").save(tmp_path / f"bad{suffix}")
    content = path.read_bytes()
    path.write_bytes({"empty": b"", "text": b"[1, 2]\n", "cut early": content[:900], "cut late": content[:-9]}[damage])
    with pytest.raises(KinemeError, match=rf"^[^\n]*bad\{suffix}: [^\n]+$"):
        read_motion(path)


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@settings(max_examples=150)
@given(st.randoms(), st.sampled_from([None, -1, 0, 1, 3, 10**12, 1e308, 0.5, "x", "\0", [], {}, [[]], True]))
def test_any_wrong_value_is_read_or_refused(tmp_path_factory, random, wrong):
    folder = tmp_path_factory.mktemp("wrong")
    path = figure().animate("Take", seconds=0.2).save(folder / "rig.gltf")
    document = json.loads(path.read_text())
    holder, key = random.choice(list(places(document)))
    holder[key] = wrong
    path.write_text(json.dumps(document))
    for use in lambda: read_motion(path), lambda: apply(swaying(0.5), folder / "out.glb", rig=path):
        try:
            use()
        except KinemeError as error:
            assert "rig.gltf" in str(error) and "\n" not in str(error)
