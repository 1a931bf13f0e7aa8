"""Finding the neck, and the way that a skeleton faces."""

import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy.spatial.transform import Rotation

from kineme_backend.core.errors import KinemeError
from kineme_backend.retarget.axes import body_axes
from kineme_backend.retarget.chain import find_chain
from kineme_backend.retarget.skeleton import Skeleton


def figure(chest, *column, extra=(), legs=True, arms_on=None):
    """Y up and facing +Z. `column` runs from the neck to the head; `extra` holds (name, parent, offset)."""
    joints = [("base", None, (0, 1, 0)), ("waist", "base", (0, 0.15, 0)), (chest, "waist", (0, 0.2, 0))]
    joints += [(name, parent, (0, 0.07, 0.02)) for parent, name in zip((chest, *column), column, strict=False)]
    for side, x in ("L", 1), ("R", -1):
        limbs = [("arm", arms_on or chest, [(0.05, 0.1, 0), (0.15, 0, 0), (0.3, 0, 0), (0.25, 0, 0)])]
        limbs += [("leg", "base", [(0.1, 0, 0), (0, -0.45, 0), (0, -0.45, 0), (0, -0.08, 0.15)])] * legs
        for limb, parent, offsets in limbs:
            for index, offset in enumerate(offsets):
                joints.append((f"{limb}{index}.{side}", parent, np.multiply(offset, (x, 1, 1))))
                parent = joints[-1][0]
    names, parents, heads = [], [], []
    for name, parent, offset in [*joints, *extra]:
        parents.append(names.index(parent) if parent else -1)
        heads.append(np.add(offset, heads[parents[-1]] if parent else 0))
        names.append(name)
    return Skeleton(tuple(names), tuple(parents), np.array(heads, float))


def nameless(skeleton, seed=0):
    """In another order and with numbers for names, and the old name of each."""
    order = np.random.default_rng(seed).permutation(len(skeleton.names)).tolist()
    parents = tuple(order.index(skeleton.parents[old]) if skeleton.parents[old] >= 0 else -1 for old in order)
    names = {f"Bone.{new:03}": skeleton.names[old] for new, old in enumerate(order)}
    return Skeleton(tuple(names), parents, skeleton.heads[order]), names


@pytest.mark.parametrize(
    ("family", "bones"),
    [
        ("MakeHuman", "spine01 neck01 neck02 neck03 head"),
        ("Unreal", "spine_03 neck_01 head"),
        ("Unreal", "spine_05 neck_01 neck_02 head"),
        ("MotionBuilder", "Spine1 Neck Neck1 Head"),
        ("Mixamo", "mixamorig1:Spine2 mixamorig1:Neck mixamorig1:Head"),
        ("VRoid", "J_Bip_C_UpperChest J_Bip_C_Neck J_Bip_C_Head"),
        ("Auto-Rig Pro", "c_spine_02.x c_neck.x c_head.x"),
        ("Daz Genesis", "chestUpper neckLower neckUpper head"),
        ("Character Creator", "CC_Base_Spine02 CC_Base_NeckTwist01 CC_Base_NeckTwist02 CC_Base_Head"),
        ("Rigify metarig", "spine.003 spine.004 spine.005 spine.006"),
        ("by name", "mixamorig_Spine2 mixamorig_Neck mixamorig_Head"),
        ("by name", "Chest4 NECK HEAD"),
        ("by name", "spine.001 neck face"),
        ("by name", "上半身2 首 頭"),
        ("by name", "chest head"),
        ("by name", "chest link head"),
        ("Rigify deform bones", "DEF-spine.003 DEF-spine.004 DEF-spine.005 DEF-spine.006"),
        ("by shape", "DEF-spine.004 DEF-spine.005 DEF-spine.006"),
    ],
)
def test_rig_families(family, bones):
    chest, *column = bones.split()
    chain = find_chain(figure(chest, *column, extra=[("HeadTop_End", column[-1], (0, 0.2, 0))]))
    assert (chain.family, chain.chest, chain.bones) == (family, chest, tuple(column))


def test_a_biped_has_its_arms_on_the_neck():
    chain = find_chain(figure("Bip01 Spine3", "Bip01 Neck", "Bip01 Head", arms_on="Bip01 Neck"))
    assert (chain.chest, chain.bones) == ("Bip01 Spine3", ("Bip01 Neck", "Bip01 Head"))


def test_a_metarig_with_a_longer_spine():
    chain = find_chain(figure("spine.003", "spine.004", "spine.005", "spine.006", arms_on="spine.004"))
    assert (chain.chest, chain.bones) == ("spine.004", ("spine.005", "spine.006"))


def test_rigifys_controls_need_not_be_each_others_parents():
    extra = [("chest", "base", (0, 0.1, 0)), ("head_ik", "base", (0, 0.6, 1))]
    chain = find_chain(figure("spine_fk", "MCH-ROT-neck", "neck", "MCH-ROT-head", "head", extra=extra))
    assert (chain.family, chain.chest, chain.bones) == ("Rigify", "chest", ("neck", "head"))


@pytest.mark.parametrize("eye", ["eye.{}", "CC_Base_{}_Eye", "J_Adj_{}_FaceEye", "{}Eye", "rig:Eye_{}"])
def test_eyes_are_not_lids_or_brows(eye):
    names = ["eyelid.L", "EyeBrow_L", "eye_target.L", eye.format("L"), eye.format("R")]
    head = "CC_Base_Head" if "CC" in eye else "J_Bip_C_Head" if "J_" in eye else "head"
    skeleton = figure("chest", "neck", head, extra=[(name, head, (0, 0.05, 0.1)) for name in names])
    assert find_chain(skeleton).eyes == tuple(names[3:])


FACES = [[], [(0, -0.03, 0.05)], [(0.03, 0.05, 0.1), (-0.03, 0.05, 0.1), (0, -0.03, 0.05)]]
AXES = Rotation.create_group("O").as_matrix()


@given(st.integers(1, 3), st.sampled_from(FACES), st.booleans(), st.integers(0, 23), st.integers(0, 99))
def test_shape_alone_gives_the_neck_and_the_axes(necks, face, tail, turn, seed):
    column = [*(f"n{index}" for index in range(necks)), "top"]
    extra = [(f"f{index}", "top", offset) for index, offset in enumerate(face)]
    extra += [("tail", "base", (0, -0.05, -0.2)), ("pack", "ribs", (0, 0, -0.2))] * tail
    upright = figure("ribs", *column, extra=extra)
    skeleton, names = nameless(Skeleton(upright.names, upright.parents, 100 * upright.heads @ AXES[turn].T), seed)
    chain = find_chain(skeleton)
    assert [names[name] for name in (chain.chest, *chain.bones)] == ["ribs", *column]
    assert body_axes(skeleton, chain) == pytest.approx(AXES[turn])


def test_an_upper_body_without_names_faces_the_default_way():
    skeleton, names = nameless(figure("ribs", "n", "top", legs=False))
    assert names[find_chain(skeleton).head] == "top"
    assert body_axes(skeleton, find_chain(skeleton)) == pytest.approx(np.eye(3))


def test_a_lone_leaning_neck_stands_upright():
    skeleton = Skeleton(("neck", "head"), (-1, 0), np.array([[0, 0, 0], [0, 0.05, 0.09]]))
    assert find_chain(skeleton).chest is None
    assert body_axes(skeleton, find_chain(skeleton)) == pytest.approx(np.eye(3))


def test_the_user_has_the_last_word():
    skeleton = figure("Spine1", "Neck", "Neck1", "Head")
    assert find_chain(skeleton, chest="waist").bones == ("Spine1", "Neck", "Neck1", "Head")
    assert find_chain(skeleton, head="Neck1").bones == ("Neck", "Neck1")
    with pytest.raises(KinemeError, match="'Head' is not below 'leg0"):
        find_chain(skeleton, chest="leg0.L")


def test_a_prop_has_no_head():
    with pytest.raises(KinemeError, match="found no head"):
        find_chain(Skeleton(("a", "b", "c"), (-1, 0, 1), np.eye(3)))


def test_a_spare_leg_is_no_neck():
    spare = [(f"s{index}", f"s{index - 1}" if index else "base", (0.1 * (not index), -0.2, 0)) for index in range(4)]
    poles = [(f"pole{x}", "floor", (2 * x, 0, 0)) for x in (1, -1)]
    body = figure("ribs", "n", "top", extra=[*spare, ("floor", None, (0, 1.2, 0)), *poles])
    hung = Skeleton(body.names, (body.names.index("floor"), *body.parents[1:]), body.heads)
    skeleton, names = nameless(hung)
    assert [names[name] for name in find_chain(skeleton).bones] == ["n", "top"]


def test_a_head_straight_on_an_armless_chest_is_measured_against_it():
    body = figure("chest", "head")
    kept = [joint for joint, name in enumerate(body.names) if "arm" not in name]
    parents = tuple(kept.index(body.parents[joint]) if joint else -1 for joint in kept)
    chain = find_chain(Skeleton(tuple(body.names[joint] for joint in kept), parents, body.heads[kept]))
    assert (chain.chest, chain.bones) == ("chest", ("head",))


@pytest.mark.parametrize("sides", [("LEFT", "RIGHT"), ("left", "right"), ("l", "r")])
def test_sides_in_one_letter_case_show_that_a_bust_faces_backward(sides):
    body, back = figure("chest", "neck", "head", legs=False), np.diag([-1, 1, -1])
    names = [sides[name.endswith("R")] + name[:-2] if "." in name else name for name in body.names]
    skeleton = Skeleton(tuple(map(str.upper, names) if sides[0].isupper() else names), body.parents, body.heads @ back)
    assert body_axes(skeleton, find_chain(skeleton)) == pytest.approx(back)


@pytest.mark.parametrize(
    "column",
    ["lowerneck Neck Head", "NECKBASE NECKTOP HEAD", "neck headtracker head", "neck gimbal head", "首1 首2 頭"],
)
def test_every_bone_between_the_chest_and_the_head_is_neck_despite_far_targets(column):
    targets = [(f"{side}-legorient", "base", (x, -0.5, 2.5)) for side, x in (("l", 0.1), ("r", -0.1))]
    chain = find_chain(figure("chest", *column.split(), extra=targets))
    assert (chain.chest, chain.bones) == ("chest", tuple(column.split()))


@pytest.mark.parametrize("named", [True, False])
def test_the_trunk_is_no_neck_where_the_arms_hang_from_the_hips(named):
    body = figure("body_upper", "head")
    parents = [0 if name.startswith("arm0") else parent for name, parent in zip(body.names, body.parents, strict=True)]
    skeleton = Skeleton(
        body.names, tuple(parents), body.heads - np.outer([n == "body_upper" for n in body.names], (0, 0.1, 0))
    )
    skeleton, names = (skeleton, {name: name for name in body.names}) if named else nameless(skeleton)
    assert [names[name] for name in find_chain(skeleton).bones] == ["head"]


@pytest.mark.parametrize("root", [(0, -1, -3), (0, -1, 3), (3, -1, 0)])
@pytest.mark.parametrize("roots", [1, 2])
def test_a_root_far_from_the_body_does_not_tip_it(root, roots):
    body = figure("chest", "neck", "head")
    count = len(body.names)
    parents = (count, *body.parents[1:], *([count + 1, -1] if roots == 2 else [-1]))
    skeleton = Skeleton((*body.names, *["root", "master"][:roots]), parents, np.vstack([body.heads, *[root] * roots]))
    assert body_axes(skeleton, find_chain(skeleton)) == pytest.approx(np.eye(3))


def test_a_stubby_figure_before_its_root_stands_along_the_formats_up():
    heads = np.array([(0, 0.1, -0.6), (0, 0.1, 0), (0, 0.5, 0), (0, 1.1, 0), (0.5, 0.5, 0), (-0.5, 0.5, 0)])
    skeleton = Skeleton(("root", "low", "link", "head", "hand_L", "hand_R"), (-1, 0, 1, 2, 1, 1), heads)
    assert body_axes(skeleton, find_chain(skeleton)) == pytest.approx(np.eye(3))
