"""One-shot calls convert their arrays, and buffers, which read theirs anew, refuse to."""

import importlib

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import leeway

POINTS = np.arange(24.0).reshape(6, 4) / 8
FORMS = {
    "float64": POINTS,
    "float16": POINTS.astype(np.float16),
    "whole numbers": (POINTS * 8).astype(np.int64),
    "big-endian": POINTS.astype(">f4"),
    "every other row": POINTS.astype(np.float32)[::2],
    "reversed": POINTS.astype(np.float32)[::-1],
    "Fortran order": np.asfortranarray(POINTS, np.float32),
    "broadcast": np.broadcast_to(POINTS[3].astype(np.float32), (3, 4)),
}


def clearance(points):
    points = np.asarray(points, float)
    return np.linalg.norm(points[..., :3], axis=-1) - 1 - points[..., 3]


@pytest.mark.parametrize("form", FORMS)
def test_spheres_in_any_form(ball, form):
    assert_allclose(ball.distance(FORMS[form]).value, clearance(FORMS[form]), atol=1e-5)
    with pytest.raises(leeway.ArgumentError, match=r"a buffer borrows it|not C-contiguous"):
        leeway.Buffer(ball, FORMS[form])


@pytest.fixture(params=["numpy", "torch"])
def make(request):
    pytest.importorskip(request.param)
    return importlib.import_module(request.param).asarray


def test_every_input_of_a_robot_is_converted(slider, make):
    world = leeway.World([{}, {"sphere": {"ball": {"radius": 1}, "off": {"radius": 9}}}], "cpu")
    paths = make(np.array([[[9.0, 9], [2, 0], [3, 0], [9, 9]]] * 2))
    inputs = {
        "batch_env_idx": make(np.array([1, 0])),
        "enable_obs_env": make(np.array([[1, 1], [1, 0]])),
        "sphere_mask": make(np.array([2**32 - 1, 1])),
        "base_poses": make(np.array([[0.0, 0, 0, 1, 0, 0, 0], [1, 0, 0, 1, 0, 0, 0]])),
        "attachments": leeway.Attachments(make(np.array([[[-0.5, 0, 0, 0.1]]] * 2)), make(np.array([[2], [2]]))),
    }
    assert_allclose(slider.distance(world, paths[:, 1:-1], **inputs).value, [[1.4, 2.4], [np.inf] * 2], atol=1e-6)
    with pytest.raises(leeway.ArgumentError, match="batch_env_idx is int64; a buffer borrows it"):
        leeway.RobotBuffer(slider, [[0, 0]] * 2, batch_env_idx=inputs["batch_env_idx"])


@pytest.mark.parametrize("name", ["batch_env_idx", "sphere_mask"])
def test_a_number_that_would_wrap_round_is_refused(ball, make, name):
    with pytest.raises(leeway.ArgumentError, match=f"{name} holds a number that is out of range"):
        ball.collide(make(np.zeros((1, 4))), **{name: make(np.array([2**32]))})


def test_a_mask_of_bools_is_refused_since_true_would_be_one_group(ball, make):
    with pytest.raises(leeway.ArgumentError, match="sphere_mask is bool"):
        ball.collide(make(np.zeros((1, 4))), sphere_mask=make(np.array([True])))


def test_goals_from_one_link_of_several_poses(slider):
    configs = np.array([[1.0, 2], [3, 0]])
    goals = leeway.Goals(slider.kinematics(configs).link_poses[:, slider.find_link("hand")], "hand")
    assert_array_equal(slider.goal_cost(configs, goals, goal_idx=np.array([1, 1])).value, [8, 0])


def test_poses_are_converted(ball):
    ball.set_poses(np.array([[[5.0, 0, 0, 1, 0, 0, 0]]]), slots=np.arange(1))
    assert ball.distance([0, 0, 0, 0]).value == 4


@pytest.mark.parametrize("shape", [(1,), (3, 1), (2, 3, 1)])
def test_a_robot_takes_masks_for_each_shape_step_or_row(ball, slider, shape):
    mask = np.arange(np.prod(shape)).reshape(shape) % 2
    expected = np.broadcast_to(mask[..., 0], (2, 3))
    assert_array_equal(slider.collide(ball, np.zeros((2, 3, 2)), sphere_mask=mask).value, expected)
    assert_array_equal(slider.edges(ball, np.zeros((2, 3, 2, 2)), sphere_mask=mask).value, expected)
    with pytest.raises(leeway.ArgumentError, match=r"must be the last axes of \[2, 3, 1\]"):
        slider.collide(ball, np.zeros((2, 3, 2)), sphere_mask=np.ones((2, 1), int))
