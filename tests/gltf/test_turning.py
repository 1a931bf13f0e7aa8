"""The head of a glTF character turns by the motion, however its nodes are arranged, and under every option."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from kineme_backend.core.errors import KinemeError
from kineme_backend.formats import read_motion
from kineme_backend.motion import HeadMotion
from tests.gltf.figures import BONES, File, degrees_off, figure, local_matrix, swaying
from tests.rotations import to_angles, to_rotation

TIMES, MOTION = swaying().times, to_rotation(swaying().angles)
ON_ITS_BACK = Rotation.from_euler("x", 90, degrees=True)
MIXAMO = {"space": 100 * ON_ITS_BACK.inv().as_matrix(), "rotation": ON_ITS_BACK.as_quat().tolist(), "scale": [0.01] * 3}


def mirrored_root():
    """The mirror is inside the skeleton, on its first bone."""
    file = figure()
    hips = file.node("Hips")
    file.node("Hips")["matrix"] = (np.diag([-1, 1, 1, 1]) @ local_matrix(hips)).T.ravel().tolist()
    del hips["rotation"], hips["translation"]
    return file


def with_matrices():
    file = figure(**MIXAMO)
    for node in file.json["nodes"][:-1]:
        node["matrix"] = local_matrix(node).T.ravel().tolist()
        for part in "translation", "rotation", "scale":
            node.pop(part, None)
    return file


def with_joints(*skins):
    file = figure()
    inverses = dict(zip(BONES, file.array(file.json["skins"][0]["inverseBindMatrices"]), strict=True))
    file.json["skins"] = []
    for number, bones in enumerate(skins):
        # Each skin has a space of its own.
        space = local_matrix({"rotation": (ON_ITS_BACK**number).as_quat(), "scale": 1 + number})
        matrices = file.add_array([(space.T @ inverses[bone].reshape(4, 4)).ravel() for bone in bones])
        file.add("skins", {"joints": [file.index(bone) for bone in bones], "inverseBindMatrices": matrices})
    return file


def in_two_scenes():
    file = File().add_figure("Spare", "x:").add_figure()
    roots = file.json["scenes"][0]["nodes"]
    file.json |= {"scene": 1, "scenes": [{"nodes": roots[:2]}, {"nodes": roots[2:]}]}
    return file


ARRANGEMENTS = {
    "plain": figure,
    "mixamo": lambda: figure(**MIXAMO),
    "no skin": lambda: figure(skinned=False, **MIXAMO),
    "mirrored": lambda: figure(scale=[-1, 1, 1]),
    "mirrored root": mirrored_root,
    "matrices": with_matrices,
    "several skins": lambda: with_joints(list(BONES), ["Head", "LeftEye"], ["Spine2", "Neck"]),
    "only the head in the skin": lambda: with_joints(["Head"]),
    "two scenes": in_two_scenes,
}


@pytest.mark.parametrize("arrangement", ARRANGEMENTS)
def test_the_head_turns_as_it_is_seen_and_reads_back(applied, tmp_path, arrangement):
    before = ARRANGEMENTS[arrangement]()
    after = applied(before)
    assert degrees_off(after.turned("Kineme", TIMES, rest=before), MOTION) < 0.01
    assert degrees_off(read_motion(tmp_path / "out.glb"), MOTION) < 0.01


def test_only_the_nodes_that_are_keyed_lose_their_matrix(applied):
    before = with_matrices()
    after = applied(before)
    assert [node["name"] for node in after.json["nodes"] if node not in before.json["nodes"]] == ["Neck", "Head"]
    assert "matrix" not in after.node("Head")
    assert after.world("LeftEye") == pytest.approx(before.world("LeftEye"))


def test_a_bone_with_a_negative_scale_of_its_own(applied):
    file = figure(skinned=False)
    file.node("Neck")["scale"] = [1, -1, 1]
    file.node("Head")["scale"] = [-1, -1, 1]
    assert degrees_off(applied(file).turned("Kineme", TIMES), MOTION) < 0.01


@pytest.mark.parametrize(("name", "head"), [(None, "Node_4"), ("Bone", "Bone.003")])
def test_bones_without_names_of_their_own(applied, name, head):
    file = figure()
    for node in file.json["nodes"][1:-1]:
        node.pop("name")
        node.update({"name": name} if name else {})
    assert degrees_off(applied(file).turned("Kineme", TIMES, 4, 2), MOTION) < 0.01
    with pytest.raises(KinemeError, match="has no bone named 'Head'"):
        applied(file, head="Head")
    assert degrees_off(applied(file, head=head).turned("Kineme", TIMES, 4, 2), MOTION) < 0.01


def test_an_exported_control_rig_is_refused(applied):
    file = figure()
    for old, new in ("Spine2", "chest"), ("Neck", "neck"), ("Head", "MCH-ROT-head"), ("LeftEye", "head"):
        file.node(old)["name"] = new
    with pytest.raises(KinemeError, match="exported Rigify rig, whose controls move nothing"):
        applied(file)


@pytest.mark.parametrize("share", [0, 0.3])
def test_the_neck_takes_its_share(applied, share):
    after = applied(figure(), HeadMotion.at_rate([[0, 40, 0]] * 5, 30), {"neck_share": share})
    assert to_angles(after.turned("Kineme", [0.1], "Neck"))[0] == pytest.approx([0, 40 * share, 0], abs=0.01)


def test_a_tolerance_needs_fewer_keys_and_the_clip_keeps_its_frame_rate(applied, tmp_path):
    motion = swaying(4, 60)
    after = applied(figure(), motion, {"tolerance_deg": 1})
    assert 0.1 < degrees_off(after.turned("Kineme", motion.times), motion) < 1
    assert len(after.array(after.clip("Kineme")["samplers"][0]["input"])) < len(motion) / 3
    assert read_motion(tmp_path / "out.glb").times == pytest.approx(motion.times)


def test_the_frame_rate_is_the_body_clips_or_else_the_one_asked_for(applied):
    for file, rate_hz in (figure(), 50), (figure().animate("Idle", ["Hips"], rate_hz=24), 24):
        after = applied(file, fps=50)
        assert after.array(after.clip("Kineme")["samplers"][-1]["input"])[:, 0] == pytest.approx(
            np.arange(rate_hz + 1) / rate_hz
        )


@pytest.mark.parametrize("arrangement", ["plain", "mixamo", "mirrored"])
@pytest.mark.parametrize("amount", [1, 0.5])
def test_the_head_follows_a_moving_target_while_the_body_turns(applied, arrangement, amount):
    file, still = ARRANGEMENTS[arrangement](), HeadMotion(TIMES, np.zeros((31, 3)))
    file.add_root(name="Ball")
    file.key("Idle", "Ball", "translation", [0, 1], [(-20, 1.7, 40), (30, 1.7, 40)])
    if amount == 1:
        file.animate("Idle", ["Spine2"])
    after = applied(file, still, {"look_at": "Ball", "look_amount": amount})
    head, ball = (after.world(name, "Kineme", TIMES) for name in ("Head", "Ball"))
    nose, line = (head @ np.linalg.inv(file.world("Head")))[:, :3, 2], (ball - head)[:, :3, 3]
    assert np.arctan2(nose[:, 0], nose[:, 2]) == pytest.approx(amount * np.arctan2(line[:, 0], line[:, 2]), abs=0.002)
    assert nose[:, 1] == pytest.approx(0, abs=0.002)
    with pytest.raises(KinemeError, match="no other object named 'Bell'"):
        applied(file, settings={"look_at": "Bell"})


def test_a_control_rig_whose_head_hangs_from_a_helper(applied):
    file = figure()
    neck, head = file.node("Neck"), file.index("Head")
    neck["children"] = [file.add("nodes", {"name": "head_scale_fix.x", "children": [head]})]
    for old, new in ("Spine2", "c_spine_02.x"), ("Neck", "c_neck.x"), ("Head", "c_head.x"):
        file.node(old)["name"] = new
    assert degrees_off(applied(file).turned("Kineme", TIMES, head, "c_spine_02.x"), MOTION) < 0.01
