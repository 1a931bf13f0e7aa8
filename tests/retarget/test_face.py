"""Finding lids, blink shapes and the spine by their names."""

import numpy as np
import pytest

from kineme_backend.retarget.face import find_blinks, find_lids
from kineme_backend.retarget.skeleton import Skeleton
from kineme_backend.retarget.spine import find_spine


@pytest.mark.parametrize(
    ("blinks", "others"),
    [
        ("eyeBlinkLeft eyeBlinkRight", "eyeWideLeft eyesClosed"),
        ("AK_09_EyeBlinkLeft AK_10_EyeBlinkRight", "AU_43_L_EyeClosed AU_45_Blink SR_05_Eye_Left_Blink"),
        ("blendShape1.eyeBlink_L blendShape1.eyeBlink_R", "blendShape1.jawOpen"),
        ("Eye_Blink_L Eye_Blink_R", "Eye_Blink Mouth_Close"),
        ("Blink", "Blink_L Blink_R"),
        ("Blink_Left Blink_Right", "Smile_Left"),
        ("Fcl_EYE_Close", "Fcl_EYE_Close_L Fcl_EYE_Close_R Fcl_MTH_Close"),
        ("まばたき", "あ"),
        ("", "Basis mouthClose Blinker"),
    ],
)
def test_one_set_of_shapes_blinks(blinks, others):
    assert find_blinks((*others.split(), *blinks.split())) == tuple(blinks.split())


@pytest.mark.parametrize(
    ("lids", "others"),
    [
        ("orbicularis03.L orbicularis03.R orbicularis04.L orbicularis04.R", "oculi01.L"),
        ("lEyelidUpper rEyelidUpper lEyelidLower rEyelidLower", "lEyelidUpperInner lEyelidLowerOuter lEyelidInner"),
        ("c_eyelid_top.l c_eyelid_top.r c_eyelid_bot.l c_eyelid_bot.r", "c_eyelid_top_01.l c_eyelid_base.l"),
        ("LEyeBlinkTop REyeBlinkTop LEyeBlinkBottom REyeBlinkBottom", "LEye LInnerEyebrow"),
        ("eyelid.L eyelid.R", "eyelid.L_end"),
        ("", "eye.L eye.R solid"),
    ],
)
def test_lids_are_found_by_name(lids, others):
    assert find_lids((*others.split(), *lids.split())) == tuple(lids.split())


@pytest.mark.parametrize(
    ("legs_on", "spine"), [("Hips", ("Spine", "Spine1", "Spine2")), ("Spine", ("Spine1", "Spine2")), ("Spine2", ())]
)
def test_the_spine_begins_above_the_legs(legs_on, spine):
    parents = {"Root": None, "Hips": "Root", "Spine": "Hips", "Spine1": "Spine", "Spine2": "Spine1", "Head": "Spine2"}
    parents |= {"LeftUpLeg": legs_on, "RightUpLeg": legs_on}
    names = tuple(parents)
    rows = tuple(names.index(parent) if parent else -1 for parent in parents.values())
    assert find_spine(Skeleton(names, rows, np.outer(range(8), (0, 1, 0))), "Spine2") == spine
