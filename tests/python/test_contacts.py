"""Lists of contacts. The slider is a sphere of radius 0.1 at (x, y, 0), so each distance follows from geometry."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import leeway


@pytest.fixture
def posts():
    balls = {"east": [1, 0, 0], "north": [0, 1.5, 0], "far": [-4, 0, 0]}
    scene = {name: {"radius": 0.5, "pose": [*at, 1, 0, 0, 0]} for name, at in balls.items()}
    return leeway.World({"sphere": scene}, "cpu")


def test_a_robots_rows_are_nearest_first_and_the_rest_is_harmless(slider, posts):
    result = slider.contacts(posts, [0, 0], margin=1, capacity=3)
    assert result.contact_count == 2
    assert_allclose(result.value, 0.4, atol=1e-6)
    assert_allclose(result.contact_distance, [0.4, 0.9, 1], atol=1e-6)
    assert_allclose(result.contact_jacobian, [[-1, 0], [0, -1], [0, 0]], atol=1e-6)
    assert_allclose(
        result.contact_points[:, :, :2], [[[0.1, 0], [0.5, 0]], [[0, 0.1], [0, 1]], [[0, 0]] * 2], atol=1e-6
    )
    assert result.contact_links.tolist() == [[2, -1], [2, -1], [-1, -1]]
    assert result.contact_names.tolist() == [["hand", "east"], ["hand", "north"], [None, None]]


def test_the_count_shows_an_overflow(slider, posts):
    result = slider.contacts(posts, [[0, 0], [4.9, 3.9]], margin=3.5, capacity=1, want=())
    assert result.contact_count.tolist() == [3, 0] and result.contact_jacobian is None
    assert [(contact.other, contact.jacobian) for contact in result.contacts(0)] == [("east", None)]
    assert result.contacts(1) == result.contacts(-1) == []


def test_plain_spheres_get_the_same_list(slider, posts):
    result = posts.contacts([0, 0, 0, 0.1], margin=1, capacity=3)
    of_robot = slider.contacts(posts, [0, 0], margin=1, capacity=3)
    for name in ("contact_count", "contact_distance", "contact_points", "contact_normal", "contact_obstacle"):
        assert_allclose(getattr(result, name), getattr(of_robot, name), atol=1e-6)
    assert result.contact_names.tolist() == ["east", "north", None]
    assert [(contact.link, contact.other) for contact in result.contacts()] == [(None, "east"), (None, "north")]


def test_one_row_for_each_pair_of_bodies_is_the_nearest_of_its_rows(arm, cell, random):
    configs = random.uniform(*arm.limits.T, (12, len(arm.joint_names)))
    every = arm.contacts(cell, configs, margin=0.1, capacity=512)
    merged = arm.contacts(cell, configs, margin=0.1, capacity=64, per_link_pair=True)
    assert 0 < merged.contact_count.sum() < every.contact_count.sum() and every.contact_count.max() <= 512
    for row in range(len(configs)):
        nearest = {}
        for contact in every.contacts(row):
            nearest.setdefault((contact.link, contact.other), contact.distance)
        assert [((one.link, one.other), one.distance) for one in merged.contacts(row)] == list(nearest.items())


def test_buffers_list_contacts_beside_their_other_queries(slider, posts):
    configs, spheres = np.zeros((1, 2), np.float32), np.float32([[0, 0, 0, 0.1]])
    of_robot = leeway.RobotBuffer(slider, configs, contact_capacity=2, want=["contact_jacobian", "gradient"])
    of_spheres = leeway.Buffer(posts, spheres, contact_capacity=2, per_checker=["prim"])
    configs[0, 1] = spheres[0, 1] = 0.75
    for buffer in (of_robot, of_spheres):
        result = buffer.contacts(posts, margin=1)
        assert_allclose(result.contact_distance, [[0.15, 0.65]], atol=1e-6)
        assert result.gradient is None and [contact.other for contact in result.contacts()] == ["north", "east"]
        assert buffer.distance(posts).contact_distance is None
    assert of_spheres.contacts(margin=1).checkers is None
    assert of_spheres.distance().checkers["prim"].obstacle_names.tolist() == ["north"]


def test_an_empty_batch_has_empty_lists(slider, posts):
    assert slider.contacts(posts, np.zeros((0, 2)), margin=1).contact_names.shape == (0, 16, 2)
    assert posts.contacts(np.zeros((0, 4)), margin=1).contact_points.shape == (0, 4, 2, 3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"margin": -1}, "margin is -1"),
        ({"margin": np.nan}, "margin is nan"),
        ({"margin": 1, "capacity": 0}, "capacity for contacts is 0"),
        ({"margin": 1, "capacity": 10**9}, "must be from 1 to"),
        ({"margin": 1, "capacity": 2.5}, "whole number"),
        ({"margin": 1, "swept": True}, "along a move"),
    ],
)
def test_bad_options_are_refused(slider, posts, options, message):
    with pytest.raises(leeway.ArgumentError, match=message):
        slider.contacts(posts, np.zeros((1, 2, 2)), **options)
    with pytest.raises(leeway.ArgumentError, match=message):
        posts.contacts(np.zeros((1, 2, 1, 4)), **options)


def test_a_buffer_needs_room_for_contacts(slider, posts):
    configs = np.zeros((1, 2), np.float32)
    with pytest.raises(leeway.ArgumentError, match="contact_capacity"):
        leeway.RobotBuffer(slider, configs).contacts(posts, margin=1)
    with pytest.raises(leeway.ArgumentError, match="contact_capacity"):
        leeway.RobotBuffer(slider, configs, want=["contact_jacobian"])
