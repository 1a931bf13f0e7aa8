"""The batched maths against scipy, and the gaze's limits."""

import numpy as np
import pytest
from scipy.interpolate import CubicHermiteSpline
from scipy.spatial.transform import Rotation

from kineme_backend.core import rotations as quat
from kineme_backend.retarget import looking
from kineme_backend.retarget.channels import Channels, to_quaternions
from kineme_backend.retarget.reduction import reduce_keys
from kineme_backend.retarget.settings import Look
from tests.rotations import to_rotation

ORDERS = ("XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX")


def as_rotation(quaternions):
    return Rotation.from_quat(quaternions[..., [1, 2, 3, 0]])


def same(found, rotation):
    return (as_rotation(found).inv() * rotation).magnitude().max() < 1e-7


def test_quaternions_agree_with_scipy():
    angles = np.random.default_rng(0).uniform(-180, 180, (2, 50, 3))
    (first, second), (one, two) = map(quat.from_angles, angles), map(to_rotation, angles)
    assert same(first, one)
    assert same(quat.product(first, quat.inverse(second), first[0]), one * two.inv() * one[0])
    assert same(quat.from_matrix(one.as_matrix() * [1, 20, 0.01]), one)
    assert quat.degrees_between(first, -second) == pytest.approx(np.degrees((one.inv() * two).magnitude()))


@pytest.mark.parametrize("order", ORDERS)
def test_euler_angles_agree_with_scipy_and_survive_gimbal_lock(order):
    turns = Rotation.random(200, random_state=3)
    found = quat.to_axes(order, quat.from_matrix(turns.as_matrix()))
    assert found[:, list(map("XYZ".index, order))] == pytest.approx(turns.as_euler(order))
    found[:, "XYZ".index(order[1])] = np.sign(found[:, 0]) * np.pi / 2
    locked = quat.about_axes(order, found)
    assert same(quat.about_axes(order, quat.to_axes(order, locked)), as_rotation(locked))


@pytest.mark.parametrize("order", ORDERS)
def test_an_euler_layer_reaches_any_pose_without_a_jump(order):
    rng = np.random.default_rng(1)
    under, other = rng.normal(0, 0.02, (2, 2000, 3)).cumsum(axis=1)
    assert same(
        to_quaternions(order, under), Rotation.from_euler(order.lower(), under[:, list(map("XYZ".index, order))])
    )
    # These angles pass through gimbal lock's neighbourhood and beyond a whole turn.
    wanted = to_quaternions(order, other + np.linspace(0, 8, 2000)[:, None])
    channels = Channels(order, under, under)
    layer = channels.layer_for(wanted)
    assert same(channels.rotation_with(layer), as_rotation(wanted))
    assert np.abs(np.diff(layer, axis=0)).max() < 0.2


@pytest.mark.parametrize("noise", [0, 0.05, 3])
def test_reduced_keys_stay_within_the_tolerance(noise):
    frames = np.arange(500)
    values = 10 * np.sin(frames[:, None] / [9, 23]) + np.random.default_rng(2).normal(0, noise, (500, 2))
    rows, slopes = reduce_keys(values, lambda curves: np.abs(curves - values).max(axis=1), 0.25)
    assert np.abs(CubicHermiteSpline(rows, values[rows], slopes)(frames) - values).max() <= 0.25
    assert len(rows) < 50 or noise > 0.25


def test_a_target_that_circles_the_head_never_snaps_or_overturns_it():
    around = np.radians(np.arange(720))
    target = looking.facing(np.c_[np.sin(around), np.full(720, 0.3), np.cos(around)])
    still = np.tile(quat.IDENTITY, (720, 1))
    turn = looking.look_at([Look(0, "it")], {"it": target}, np.arange(720.0), still, still, False)[:, looking.AIM]
    assert turn[40] == pytest.approx([np.degrees(np.arctan(0.3)), 40, 0])
    assert np.abs(turn[:, 1]).max() <= 85
    assert np.abs(np.diff(turn, axis=0)).max() < 3.1
