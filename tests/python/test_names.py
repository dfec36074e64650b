"""Results by name, and as text."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

import leeway
from leeway import Obstacle

AT_THE_BALL, FAR = [0.9, 0], [4, 4]


@pytest.fixture
def rooms():
    """Two environments, whose slots 0 hold different obstacles."""
    return leeway.World([{"sphere": {name: {"radius": 1}}} for name in ("red", "blue")], "cpu")


def nearest(robot, world, configs, **inputs):
    return robot.distance(world, configs, max_distance=1, want=["contacts"], **inputs)


def test_no_contact_has_no_name_and_bad_input_has_one(slider, ball):
    result = nearest(slider, ball, [AT_THE_BALL, FAR, [np.nan, 0]])
    assert result.world_contact_names.tolist() == [["hand", "ball"], [None, None], ["<bad input>"] * 2]
    assert result.self_contact_names[:2].tolist() == [[None, None]] * 2
    link, obstacle = nearest(slider, ball, FAR).world_contact_names
    assert link is None and obstacle is None
    assert ball.distance([[2, 0, 0, 0.5], [9, 0, 0, 0.5]], max_distance=1).obstacle_names.tolist() == ["ball", None]
    listed = slider.contacts(ball, [np.nan, 0], margin=0.1, capacity=1).contacts()
    assert [(contact.other, contact.distance) for contact in listed] == [("<bad input>", -np.inf)]


def test_each_entry_is_named_in_its_own_environment(slider, rooms):
    envs = np.int32([1, 0, 1, 7])
    configs = np.broadcast_to(np.float32(AT_THE_BALL), (4, 3, 2))
    result = slider.contacts(rooms, configs, margin=0.1, capacity=4, batch_env_idx=envs)
    envs[:] = 0
    assert result.contact_names[:, 2, 0, 1].tolist() == ["blue", "red", "blue", "<bad input>"]
    assert [result.contacts(entry, 1)[0].other for entry in range(3)] == ["blue", "red", "blue"]
    assert nearest(slider, rooms, AT_THE_BALL, batch_env_idx=[1]).world_contact_names.tolist() == ["hand", "blue"]
    with pytest.raises(leeway.ArgumentError, match=r"does not pick one row of a result of shape \[4, 3\]"):
        result.contacts(0)


def undone(world):
    with pytest.raises(KeyError), world.editing():
        world.set(0, Obstacle("sphere", name="other", radius=1))
        raise KeyError


@pytest.mark.parametrize(
    "edit",
    [
        lambda world: world.remove("red"),
        lambda world: world.set(0, Obstacle("sphere", name="other", radius=1)),
        lambda world: (world.clear_env(), world.add(Obstacle("sphere", name="other", radius=1))),
        lambda world: world.read({"sphere": {"other": {"radius": 1}}}),
        undone,
    ],
)
def test_a_result_never_names_the_obstacle_that_took_a_slot(slider, rooms, edit):
    result = nearest(slider, rooms, AT_THE_BALL)
    edit(rooms)
    with pytest.raises(leeway.ArgumentError, match=r"slot 0 cannot be named.*after the query"):
        _ = result.world_contact_names
    assert "hand with slot 0" in repr(result)


def test_other_edits_leave_the_names(slider, rooms):
    result = nearest(slider, rooms, AT_THE_BALL)
    rooms.set("red", Obstacle("sphere", name="red", radius=2))
    rooms.move("red", [9, 0, 0, 1, 0, 0, 0])
    rooms.remove(rooms.add(Obstacle("sphere", name="other", radius=1)))
    rooms.clear_env(1)
    assert result.world_contact_names.tolist() == ["hand", "red"]


def test_a_pickle_has_only_the_arrays_and_can_be_given_its_names_again(slider, rooms):
    data = pickle.dumps(nearest(slider, rooms, [AT_THE_BALL], batch_env_idx=[1]))
    assert b"World" not in data
    result = pickle.loads(data)
    assert "link 2 with slot 0" in repr(result)
    with pytest.raises(leeway.ArgumentError, match="with_names"):
        _ = result.world_contact_names
    assert result.with_names(slider, rooms, [1]).world_contact_names.tolist() == [["hand", "blue"]]


def test_poses_are_found_by_name(slider, ball):
    result = slider.kinematics([[1, 2], [3, 4]])
    assert_allclose(result.link_pose("carriage"), [[1, 0, 0, 1, 0, 0, 0], [3, 0, 0, 1, 0, 0, 0]], atol=1e-6)
    with pytest.raises(leeway.ArgumentError, match='no link "hend"; did you mean "hand"'):
        result.link_pose("hend")
    with pytest.raises(leeway.ArgumentError, match='add "link_poses" to `want`'):
        slider.distance(ball, FAR).link_pose("hand")


def test_results_print_with_names(slider, ball):
    assert repr(slider.distance(ball, [1.5, 0], want=["contacts", "gradient"])) == (
        "<leeway.RobotResult\n  value: 0.4\n  gradient: [1, 0]\n  world_contact: hand with ball\n  self_contact: none>"
    )
    assert "-200.00 mm  hand with ball" in repr(slider.contacts(ball, AT_THE_BALL, margin=0.1))
    many = repr(ball.distance(np.float32([[x, 0, 0, 0] for x in range(2, 1002)])))
    assert "value: float32 [1000], from 1 to 1000" in many and "ball and 992 more" in many and len(many) < 300
    assert "float32 [0]" in repr(ball.distance(np.zeros((0, 4))))


def test_a_held_object_goes_by_its_own_name(slider, ball):
    ball.add(Obstacle("sphere", name="can", radius=0.1, pose=[2, 0, 0, 1, 0, 0, 0]))
    ball.attach("can", "hand", [3, 0], robot=slider)
    result = nearest(slider, ball, [2.5, 0])
    assert result.world_contact_names.tolist() == ["can", "ball"]
    (contact,) = slider.contacts(ball, [2.5, 0], margin=1).contacts()
    assert contact[:3] == ("can", "ball", pytest.approx(0.4, abs=1e-5)) and not contact.is_self
    assert_allclose(contact.jacobian, [1, 0], atol=1e-6)
    ball.detach("can", [2.5, 0], robot=slider)
    assert result.world_contact_names.tolist() == ["can", "ball"]


def test_models_and_geometry_print_what_they_have():
    model = leeway.Model()
    assert repr(model) == "<leeway.Model of 0 links>"
    model.add_link("base", spheres=np.ones((1200, 4)))
    model.add_link("drone", "base", "floating")
    model.add_shape("drone", Obstacle("cuboid", dims=[1, 1, 1]))
    assert repr(model) == "<leeway.Model of 2 links, 1 joint, 1,200 spheres and 1 solid>"
    assert repr(leeway.Model(text="<robot name='r2'><link name='a'/></robot>")) == "<leeway.Model 'r2' of 1 link>"
    corners = [[0, 0, 0], [1, 0, 0], [0, 2, 0], [0, 0, 0.5]]
    assert repr(leeway.Mesh.convex_hull(corners)) == "<leeway.Mesh of 4 triangles, 1 x 2 x 0.5 m, closed>"
    assert repr(leeway.Mesh(corners[:3])) == "<leeway.Mesh of 1 triangle, 1 x 2 x 0 m, open along 3 edges>"
    assert repr(leeway.Cloud(corners)) == "<leeway.Cloud of 4 points>"
    field = leeway.Voxels(np.zeros((2, 3, 4)), 0.01, device="cpu")
    assert repr(field) == "<leeway.Voxels of 2 x 3 x 4 cells of 0.01 m on cpu>"
