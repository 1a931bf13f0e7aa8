import re

import numpy as np
import pytest
from hypothesis import given, strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from kineme_backend.core.errors import KinemeError
from kineme_backend.formats import read_motion, write_motion
from kineme_backend.motion import HeadMotion
from tests.formats.skeletons import bvh
from tests.formats.writers import sway, write
from tests.rotations import to_rotation

TAKE = sway(30)
TEXT = bvh(TAKE.angles)
LINES = TEXT.splitlines()
FIRST_ROW = len(LINES) - len(TAKE)
ONE_JOINT = (
    "HIERARCHY\nROOT Head\n{\nOFFSET 0 0 0\nCHANNELS 3 Zrotation Xrotation Yrotation\n"
    "End Site\n{\nOFFSET 0 1 0\n}\n}\nMOTION\nFrames: 1\nFrame Time: 0.04\n"
)
SQUARE_AXES = Rotation.create_group("O").as_matrix().round()


def with_cell(row, column, text):
    lines = list(LINES)
    cells = lines[FIRST_ROW + row].split(" ")
    cells[column] = text
    lines[FIRST_ROW + row] = " ".join(cells)
    return "\n".join(lines) + "\n"


def test_channel_order_has_its_known_answer(read):
    assert_allclose(
        to_rotation(read(ONE_JOINT + "30 20 10").angles).apply([0, 0, 1]), [[0.3188, -0.2049, 0.9254]], 1e-3
    )


@pytest.mark.parametrize(("row", "angles"), [("0 10 0", [-10, 0, 0]), ("0 0 10", [0, 10, 0]), ("10 0 0", [0, 0, 10])])
def test_signs(read, row, angles):
    assert_allclose(read(ONE_JOINT + row).angles, [angles], atol=1e-9)


@given(
    orders=st.lists(st.permutations("XYZ").map("".join), min_size=1, max_size=4),
    axes=st.sampled_from(list(SQUARE_AXES)),
    necks=st.integers(0, 4),
    six=st.sets(st.sampled_from(["Chest", "Head", "Neck0", "LeftArm"])),
    sides=st.sampled_from([("Left{}", "Right{}"), ("{}.L", "{}.R"), ("l{}", "r{}"), ("{}_a", "{}_b")]),
    seed=st.integers(0, 99),
)
def test_random_skeletons(tmp_path_factory, orders, axes, necks, six, sides, seed):
    text = bvh(TAKE.angles, orders, axes, six, seed=seed, necks=[f"Neck{n}" for n in range(necks)], sides=sides)
    assert_allclose(read_motion(write(tmp_path_factory.mktemp("a") / "a.bvh", text)).angles, TAKE.angles, atol=1e-3)


@pytest.mark.parametrize(
    ("chest", "necks", "head"),
    [
        ("mixamorig1:Spine2", ["mixamorig1:Neck"], "mixamorig1:Head"),
        ("spine.003", ["spine.004", "spine.005"], "spine.006"),
        ("Bip01 Spine1", ["Bip01 Neck"], "Bip01 Head"),
        ("spine.001", ["neck"], "face"),
        ("thorax", ["lowerneck", "upperneck"], "head"),
        ("b3", ["b4", "b5"], "b6"),
        ("Brust", ["Hals"], "Kopf"),
    ],
)
def test_the_chain_is_found(read, chest, necks, head):
    motion = read(bvh(TAKE.angles, hips="root", chest=chest, necks=necks, head=head))
    assert motion.source.details["joints"] == ", ".join([*necks, head])
    assert_allclose(motion.angles, TAKE.angles, atol=1e-3)


def test_a_rest_pose_at_any_angle_about_the_vertical(read):
    axes = Rotation.from_euler("y", 40, degrees=True).as_matrix()
    assert_allclose(read(bvh(TAKE.angles, axes=axes)).angles, TAKE.angles, atol=1e-2)


def test_the_user_can_name_joints_and_axes(read):
    assert read(TEXT, chest="Neck").source.details["joints"] == "Head"
    assert read(TEXT, head="Neck").source.details["joints"] == "Neck"
    assert_allclose(read(TEXT, forward="-z").angles, TAKE.angles * [-1, 1, -1], atol=1e-3)
    assert read(TEXT, rate_hz=50).rate_hz == pytest.approx(50)
    with pytest.raises(KinemeError, match="Haed"):
        read(TEXT, head="Haed")


@pytest.mark.parametrize(
    "text",
    [
        TEXT.replace("\n", "\r"),
        "\ufeff" + TEXT.replace("\n", " \r\n\r\n"),
        TEXT.lower(),
        TEXT.upper(),
        TEXT.replace(" ", "\t"),
        TEXT.replace(" -", "  -"),
        TEXT.replace("\n{", " {"),
        TEXT.replace("{\nOFFSET", "{ OFFSET").replace("\nCHANNELS", " CHANNELS"),
        TEXT.replace(".", ","),
        TEXT.rstrip(),
        bvh(TAKE.angles, neck_length=0, six=["Neck", "Waist"]),
        with_cell(4, 8, "-1.#IND00"),
    ],
    ids=lambda _: "",
)
def test_the_same_take_as_vendors_write_it(read, text, caplog):
    motion = read(text)
    assert_allclose(motion.angles, TAKE.angles, atol=1e-3)
    assert_allclose(motion.times, TAKE.times, atol=1e-6)
    assert not caplog.text


def test_a_bad_value_in_the_neck_is_one_missing_sample(read):
    assert np.flatnonzero(~read(with_cell(4, -10, "-1.#IND00")).present).tolist() == [4]


@pytest.mark.parametrize("value", [0, 16])
def test_a_first_frame_at_rest_is_dropped(read, value):
    assert_allclose(read(bvh(TAKE.angles, first=value)).angles, TAKE.angles, atol=1e-3)


def test_a_glitch_in_one_joint_is_no_rest_pose(read):
    assert len(read(with_cell(0, -1, "120"))) == len(TAKE)


@pytest.mark.parametrize("sides", [("left{}", "right{}"), ("l{}", "r{}")])
def test_sides_in_one_letter_case_show_where_the_subject_faces(read, sides):
    toeless = bvh(TAKE.angles, axes=np.diag([-1.0, 1, -1]), sides=sides).lower().replace("-6 -15", "-6 0")
    assert_allclose(read(toeless).angles, TAKE.angles, atol=1e-3)


@pytest.mark.parametrize(("old", "new"), [("Head", "RigidBody1"), ("End Site", "EndSite"), ("End Site", "End Top")])
def test_a_lone_joint_under_any_name(read, old, new):
    assert_allclose(read(ONE_JOINT.replace(old, new) + "0 10 0").angles, [[-10, 0, 0]], atol=1e-9)


def test_an_end_site_at_the_nose_is_not_up(read):
    neck = "ROOT Neck\n{\nOFFSET 0 0 0\nJOINT Head\n{\nOFFSET 0 8 0"
    text = ONE_JOINT.replace("0 1 0", "0 2 14").replace("ROOT Head\n{\nOFFSET 0 0 0", neck).replace("MOT", "}\nMOT")
    assert_allclose(read(text + "0 0 10").angles, [[0, 10, 0]], atol=1e-9)


def test_a_spine_with_neither_names_nor_arms_is_not_taken_for_a_neck(read):
    def chain(prefix, offset, count):
        joint = "JOINT {}{} {{ OFFSET {} CHANNELS 1 Xrotation\n"
        return "".join(joint.format(prefix, number, offset) for number in range(count)) + "}" * count

    joints = chain("a", "2 -40 0", 2) + chain("c", "-2 -40 0", 2) + chain("b", "0 15 0", 4)
    armless = f"HIERARCHY\nROOT o {{\n{joints} }}\nMOTION\nFrames: 1\nFrame Time: 0.04\n0 0 0 0 1 2 4 8\n"
    with pytest.raises(KinemeError, match="--source-chest"):
        read(armless)
    assert_allclose(read(armless, chest="b1").angles, [[-12, 0, 0]], atol=1e-9)


@pytest.mark.parametrize("pitches", [30 * np.sin(np.arange(20) / 3), 20 - 20 * 0.75 ** np.arange(20)])
def test_motion_that_starts_from_zero_keeps_its_first_frame(read, pitches):
    rows = "\n".join(f"0 {pitch:.4f} 0" for pitch in pitches)
    assert len(read(ONE_JOINT.replace("Frames: 1", "Frames: 20") + rows)) == 20


@pytest.mark.parametrize("cell", ["", "1 2", "abc"])
def test_a_broken_row_is_named_by_its_line(read, cell):
    with pytest.raises(KinemeError, match=f"line {FIRST_ROW + 21}:"):
        read(with_cell(20, -10, cell))


def test_fewer_rows_than_declared(read):
    with pytest.raises(KinemeError, match=f"line {len(LINES) - 5}: ends after 25 of the 30"):
        read("\n".join(LINES[:-5]))


def test_a_cut_off_last_row_loses_only_that_row(read, caplog):
    assert_allclose(read(TEXT[:-50]).angles, TAKE.angles[:-1], atol=1e-3)
    assert f"line {len(LINES)}: the last row is cut off" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TEXT.replace("Frames: 30", "Frames: 99999999999"), "limit"),
        (re.sub("Time: .*", "Time: 0", TEXT), "--rate"),
        (re.sub("Time: .*", "Time: 33.3", TEXT), "--rate"),
        (TEXT.replace("}\nMOTION", "MOTION"), "braces"),
        (TEXT[:300], "cut short|OFFSET|CHANNELS"),
        (TEXT.replace("MOTION", TEXT[10 : TEXT.index("MOTION")] + "MOTION"), "2 skeletons"),
        ("HIERARCHY\nROOT a\n{\n" + "JOINT b\n{\n" * 10_000, "limit"),
        ("HIERARCHY\nROOT a\n{\n" + "JOINT b\n{\n}\n" * 10_000, "limit"),
    ],
    ids=lambda _: "",
)
def test_refusals(read, text, message):
    with pytest.raises(KinemeError, match=message):
        read(text)


@given(seed=st.integers(0, 999), rate_hz=st.floats(1, 240), count=st.integers(1, 40), gap=st.booleans())
def test_round_trip(tmp_path_factory, seed, rate_hz, count, gap):
    angles = np.random.default_rng(seed).uniform(-80, 80, (count, 3))
    angles[1 : 3 * gap] = np.nan
    motion, path = HeadMotion.at_rate(angles, rate_hz), tmp_path_factory.mktemp("a") / "a.bvh"
    write_motion(motion, path)
    assert_allclose(read_motion(path).angles, angles, atol=1e-5)
    assert_allclose(read_motion(path).times, motion.times, atol=1e-8)
    assert "nan" not in path.read_text()


def test_our_own_first_frame_is_never_taken_for_a_rest_pose(tmp_path):
    write_motion(HeadMotion.at_rate([[0, 0, 0]] + [[30, 0, 0]] * 9, 30), tmp_path / "a.bvh")
    assert len(read_motion(tmp_path / "a.bvh")) == 10


def test_rounded_times_and_dropped_rows_keep_their_samples(tmp_path):
    kept = np.r_[:10, 14:30]
    write_motion(HeadMotion(TAKE.times.round(3), TAKE.angles)[kept], tmp_path / "a.bvh")
    motion = read_motion(tmp_path / "a.bvh")
    assert np.flatnonzero(motion.present).tolist() == kept.tolist()
    assert_allclose(motion.angles[kept], TAKE.angles[kept], atol=1e-5)


def test_uneven_times_are_resampled(tmp_path):
    times = np.cumsum(np.tile([0.025, 0.035, 0.04], 20)) - 0.025
    write_motion(HeadMotion(times, np.outer(times, [10, 20, 5])), tmp_path / "a.bvh")
    motion = read_motion(tmp_path / "a.bvh")
    assert motion.duration_s == pytest.approx(times[-1])
    assert_allclose(motion.angles, np.outer(motion.times, [10, 20, 5]), atol=1e-5)


def test_blenders_importer_shows_the_same_pose(tmp_path):
    bpy = pytest.importorskip("bpy")
    write_motion(HeadMotion.at_rate([[20, 0, 0], [0, 20, 0], [np.nan] * 3, [0, 0, 20]], 24), tmp_path / "a.bvh")
    bpy.ops.wm.read_factory_settings(use_empty=True)
    try:
        bpy.ops.import_anim.bvh(filepath=str(tmp_path / "a.bvh"))
        head, seen = bpy.context.object.pose.bones["Head"], []
        for frame, vector in (1, [0, -1, 0]), (2, [0, -1, 0]), (3, [0, -1, 0]), (4, [0, 0, 1]):
            bpy.context.scene.frame_set(frame)
            seen.append(np.array((head.matrix @ head.bone.matrix_local.inverted()).to_3x3()) @ vector)
    finally:
        bpy.ops.wm.read_factory_settings(use_empty=True)
    sine, cosine = np.sin(np.radians(20)), np.cos(np.radians(20))
    assert_allclose(seen, [[0, -cosine, sine], [sine, -cosine, 0], [sine, -cosine, 0], [-sine, 0, cosine]], atol=1e-4)


def bust(turns, tip="0 8 0", head="0 8 0"):
    """A chest, a neck and a head, with (n, 2) rotations for the last two."""
    joint = "JOINT {} {{ OFFSET {} CHANNELS 3 Zrotation Xrotation Yrotation\n"
    arms = "".join(joint.format(name, f"{x} 10 0") + "}\n" for name, x in (("LeftArm", 15), ("RightArm", -15)))
    neck = joint.format("Neck", "0 12 0") + joint.format("Head", head) + f"End Site {{ OFFSET {tip} }} }} }}\n"
    values = np.hstack([*(turn.as_euler("ZXY", degrees=True) for turn in turns), np.zeros((len(turns[0]), 6))])
    rows = "\n".join(" ".join(f"{value:.5f}" for value in row) for row in values)
    return f"HIERARCHY\nROOT Chest {{\n{neck}{arms}}}\nMOTION\nFrames: {len(values)}\nFrame Time: 0.04\n{rows}\n"


STILL = Rotation.identity(len(TAKE))


@pytest.mark.parametrize(("axes", "degrees"), [("z", -90), ("x", 90), ("y", 90), ("y", 180), ("zx", (90, 90))])
def test_a_head_whose_rest_is_turned_stands_upright_and_nods_as_it_did(read, axes, degrees):
    angles = TAKE.angles / 2
    turned = to_rotation(angles) * Rotation.from_euler(axes, degrees, degrees=True)
    assert_allclose(read(bust([STILL, turned])).angles, angles, atol=1e-2)


def test_a_pose_for_looking_far_aside_is_no_rest(read):
    half = Rotation.from_euler("y", np.full((len(TAKE), 1), 42), degrees=True)
    assert_allclose(read(bust([half, half])).angles[0], [0, 84, 0], atol=1e-3)


@pytest.mark.parametrize("deepest", [-88, -92, -125, 100])
@pytest.mark.parametrize("sideways", [0, 3])
def test_a_deep_bow_is_only_pitch(read, deepest, sideways):
    pitch = deepest * np.exp(-(np.linspace(-3, 3, 120) ** 2))
    turns = Rotation.from_euler("XZ", np.c_[-pitch, np.zeros(120)], degrees=True) * Rotation.from_euler(
        "y", sideways, degrees=True
    )
    motion = read(bust([Rotation.identity(120), turns]))
    assert_allclose(motion.angles[:, 0], pitch, atol=1)
    assert np.abs(motion.angles[:, 1:]).max() < 4 * sideways + 0.01
    assert np.degrees((to_rotation(motion.angles).inv() * turns).magnitude()).max() < 1.5 * sideways + 0.01


@pytest.mark.parametrize("tip", ["0 0 10", "0 2 14", "0 0 -10"])
def test_a_lone_head_whose_end_site_may_be_the_nose(read, tip):
    text = ONE_JOINT.replace("0 1 0", tip) + "0 0 10"
    with pytest.raises(KinemeError, match="crown or the nose; give --source-up"):
        read(text)
    assert_allclose(read(text, up="y").angles, [[0, 10, 0]], atol=1e-9)
    assert_allclose(read(text.replace("OFFSET 0 0 0", "OFFSET 0 160 5")).angles, [[0, 10, 0]], atol=1e-9)


def test_a_nose_is_not_up_where_z_is(read):
    text = bust([STILL, Rotation.from_euler("z", np.full((len(TAKE), 1), 10), degrees=True)], "0 -30 2", "0 0 8")
    assert_allclose(
        read(text.replace("0 12 0", "0 0 12").replace(" 10 0 C", " 0 10 C")).angles[0], [0, 10, 0], atol=1e-6
    )


@pytest.mark.parametrize("backward", [False, True])
def test_a_skeleton_without_names_or_feet_is_never_silently_turned_round(read, backward, caplog):
    names = {"hips": "j0", "chest": "j1", "necks": ["j2"], "head": "j3", "sides": ("a{}", "b{}")}
    text = bvh(TAKE.angles, axes=np.diag([-1.0, 1, -1]) if backward else None, **names)
    text = re.sub("-6 -?15", "-6 0", text)
    if backward:
        with pytest.raises(KinemeError, match="which way it faces; give --source-forward"):
            read(text)
    assert_allclose(read(text, forward="-z" if backward else None).angles, TAKE.angles, atol=1e-3)
    assert backward or "if it is not +Z, give --source-forward" in caplog.text


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        (
            "shift_jis",
            {"hips": "センター", "chest": "上半身ボーン", "necks": ["首"], "head": "頭", "sides": ("左{}", "右{}")},
        ),
        ("euc_jp", {"hips": "腰", "chest": "胸", "necks": ["首"], "head": "頭", "sides": ("左{}", "右{}")}),
        ("latin-1", {"hips": "Hüfte", "chest": "Brust", "necks": ["Cou"], "head": "Tête", "sides": ("{}_à", "{}_é")}),
    ],
)
def test_joint_names_need_not_be_utf_8(tmp_path, encoding, names):
    (tmp_path / "a.bvh").write_bytes(bvh(TAKE.angles, **names).encode(encoding))
    assert_allclose(read_motion(tmp_path / "a.bvh").angles, TAKE.angles, atol=1e-3)
