import pickle
import shutil

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import leeway
from leeway import _model


def test_a_robot_describes_itself(slider):
    assert (slider.joint_names, slider.link_names) == (("x", "y"), ("base", "carriage", "hand"))
    assert slider.limits.tolist() == [[-5, 5], [-4, 4]]
    assert slider.sphere_links.tolist() == [slider.find_link("hand")]
    with pytest.raises(leeway.ArgumentError, match='"hnad"'):
        slider.find_link("hnad")


def test_distance_gives_all_that_is_wanted(ball, slider):
    want = ("parts", "gradient", "contacts", "limits", "link_poses", "spheres")
    result = slider.distance(ball, [[3, 4], [0, 6]], want=want)
    assert_allclose([result.value, result.value_world], [[3.9, 4.9]] * 2, atol=1e-5)
    assert_allclose(result.gradient, [[0.6, 0.8], [0, 1]], atol=1e-5)
    assert_allclose(result.link_poses[0, :, :3], [[0, 0, 0], [3, 0, 0], [3, 4, 0]], atol=1e-6)
    assert_allclose(result.spheres[0], [[3, 4, 0, 0.1]], atol=1e-6)
    assert np.isinf(result.value_self).all()
    assert (result.world_contact[0].tolist(), result.self_contact[0].tolist()) == ([2, 0], [-1, -1])
    assert result.outside_limits.tolist() == [0, 1]
    assert result.gradient_next is None


def test_a_move_through_the_ball_is_blocked(ball, slider):
    moves = np.float32([[[-2, 0], [2, 0]], [[-2, 2], [2, 2]]])
    assert not slider.collide(ball, moves).value.any()
    assert slider.collide(ball, moves, swept=True).value.tolist() == [[1, 0], [0, 0]]
    result = slider.edges(ball, moves, want=["fraction"], tolerance=1e-4)
    assert result.value.tolist() == [1, 0]
    assert_allclose(result.fraction, [0.9 / 4, 1], atol=1e-3)
    assert slider.edges(ball, moves[1], activation=1).value == 1


def test_bases_attachments_and_masks_are_applied(ball, slider):
    assert_allclose(slider.distance(ball, [0, 0], base_poses=[[0, 0, 3, 1, 0, 0, 0]]).value, 1.9, atol=1e-5)
    held = leeway.Attachments([[[-1, 0, 0, 0.2]]], [[slider.find_link("hand")]], np.ones((1, 1, 3), bool))
    result = slider.distance(ball, [4, 0], attachments=held, want=["spheres"])
    assert_allclose(result.value, 1.8, atol=1e-5)
    assert_allclose(result.spheres[0], [4, 0, 0, 0.1], atol=1e-6)
    assert_allclose(slider.distance(ball, [4, 0], attachments=held, sphere_mask=[1, 0]).value, 2.9, atol=1e-5)


def test_a_goal_costs_its_nearest_choice(slider):
    goals = leeway.Goals([[[9, 0, 0, 1, 0, 0, 0], [1, 2, 0, 1, 0, 0, 0]]], "hand")
    result = slider.goal_cost([0, 0], goals, want=["gradient", "goal_choice"])
    assert_allclose([result.value, *result.gradient, result.goal_choice], [5, -2, -4, 1], atol=1e-5)


def test_a_robot_buffer_reads_its_configurations_anew(ball, slider):
    configs = np.zeros((1, 2), np.float32)
    buffer = leeway.RobotBuffer(slider, configs, want=["gradient", "spheres"])
    assert buffer.collide(ball).value == 1
    configs[0] = 0, 3
    assert_allclose(buffer.distance(ball).value, 1.9, atol=1e-5)
    posed = buffer.kinematics()
    assert (posed.value, posed.gradient) == (None, None)
    assert_allclose(posed.spheres, [[[0, 3, 0, 0.1]]], atol=1e-6)
    buffer.bind([[-2, 0], [2, 0]], edges=True)
    assert buffer.edges(ball).value == 1
    with pytest.raises(leeway.ArgumentError):
        buffer.distance(ball)


@pytest.mark.parametrize("method", ["distance", "cost", "collide", "edges", "kinematics", "goal_cost"])
def test_every_result_that_a_query_returns_is_written(ball, slider, method):
    want = ["parts", "gradient", "contacts", "limits", "link_poses", "spheres", "fraction", "goal_choice"]
    edges = method == "edges"
    goals = leeway.Goals([[0, 0, 0, 1, 0, 0, 0]], "hand")
    buffer = leeway.RobotBuffer(slider, np.ones((3, 2, 2), np.float32), want=want, edges=edges, goals=goals)
    query, worlds = getattr(buffer, method), [] if method in ("kinematics", "goal_cost") else [ball]
    first = query(*worlds)
    arrays = {name: getattr(first, name) for name in first.__slots__ if getattr(first, name) is not None}
    for array in arrays.values():
        array[...] = 12345
    query(*worlds)
    assert arrays
    assert [name for name, array in arrays.items() if (array == 12345).any()] == []


GOAL = [0, 0, 0, 1, 0, 0, 0]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        (lambda robot, world: robot.distance(world, [[0, 0, 0]]), r"configs has shape \[1, 3\]"),
        (lambda robot, world: robot.distance(world, [[0, 0]], swept=True), "for a swept query"),
        (lambda robot, world: robot.distance(None, [0, 0]), "world must be a leeway.World"),
        (lambda robot, world: robot.distance(robot, [0, 0]), "world must be a leeway.World"),
        (lambda robot, world: robot.distance(world, [0, 0], want=["contact"]), "unknown want 'contact'"),
        (lambda robot, world: robot.collide(world, [0, 0], want=["gradient"]), "does not work out gradient"),
        (lambda robot, world: robot.edges(world, [[0, 0]]), r"\[B, 2, 2\]"),
        (lambda robot, world: robot.edges(world, [[0, 0], [1, 1]], tolerance=0), "tolerance"),
        (lambda robot, world: robot.cost(world, [0, 0], sphere_mask=[1, 1]), "sphere_mask has shape"),
        (lambda robot, world: robot.cost(world, [0, 0], base_poses=GOAL), "base_poses has shape"),
        (lambda robot, world: robot.cost(world, [0, 0], attachments=leeway.Attachments([[[0] * 4]], [2])), "links"),
        (lambda robot, world: robot.goal_cost([0, 0], leeway.Goals([GOAL], ["hand", "base"])), "goals.poses has"),
        (lambda robot, world: robot.goal_cost([0, 0], leeway.Goals(np.empty((1, 0, 7), "f"), "hand")), "goals.poses"),
        (lambda robot, world: robot.goal_cost([0, 0], leeway.Goals([GOAL], "hand", [1, 1])), "weights has shape"),
    ],
)
def test_a_wrong_call_is_refused(ball, slider, query, message):
    with pytest.raises(leeway.ArgumentError, match=message):
        query(slider, ball)


def test_indices_out_of_range_never_read_as_free_or_reached(ball, slider):
    held = leeway.Attachments([[[0, 0, 0, 0.1]]], [[10**6]])
    assert slider.collide(ball, [4, 4], attachments=held).value == 1
    assert slider.goal_cost([0, 0], leeway.Goals([GOAL], "hand"), goal_idx=[10**6]).value == np.inf
    assert slider.goal_cost([0, 0], leeway.Goals([GOAL], 10**6)).value == np.inf


@pytest.mark.parametrize("shape", [(0, 2), (3, 0, 2)])
def test_no_configurations_give_no_results(ball, slider, shape):
    assert slider.distance(ball, np.empty(shape, np.float32)).gradient.shape == shape


@pytest.fixture
def edited(data, tmp_path):
    """A model with every kind of edit, from files that are gone."""
    shutil.copytree(data, tmp_path / "data")
    model = leeway.Model(tmp_path / "data" / "arm.urdf", tmp_path / "data" / "arm.srdf")
    shutil.rmtree(tmp_path / "data")
    joints = leeway.Robot(model, device="cpu").joint_names
    model.add_link(
        "probe", "tool", "revolute", mimic=joints[0], multiplier=-2, offset=0.1, spheres=[[0, 0.1, 0.2, 0.01]]
    )
    model.ignore_pair("probe", "tool")
    model.choose_joints(joints[-2::-1])
    model.lock_joint(joints[-1], 0.02)
    return model


def test_a_pickled_robot_is_the_robot_as_it_was_built(edited, cell, random):
    robot = leeway.Robot(edited, device="cpu")
    from_model = leeway.Robot(pickle.loads(pickle.dumps(edited)), device="cpu")
    edited.lock_joint(robot.joint_names[0], 0)
    configs = random.uniform(*robot.limits.T, (200, 7)).astype(np.float32)
    for other in (pickle.loads(pickle.dumps(robot)), from_model):
        assert (other.joint_names, other.checked_link_pairs) == (robot.joint_names, robot.checked_link_pairs)
        ours, theirs = (one.cost(cell, configs, activation=0.1, self_activation=0.1) for one in (robot, other))
        assert_array_equal(ours.value, theirs.value)
        assert_array_equal(ours.gradient, theirs.gradient)


def test_damaged_model_bytes_are_refused(edited):
    whole = edited._serialized()
    for place in range(0, len(whole), 97):
        for damaged in (whole[:place], whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :]):
            with pytest.raises(leeway.InputError):
                _model.deserialized(damaged)


BRICK = """<robot name="brick"><link name="brick">
<collision><geometry><box size="0.4 0.2 0.1"/></geometry></collision></link></robot>"""


def assert_holds_the_brick(fit, random):
    points = random.uniform(-1, 1, (500, 1, 3)) * [0.2, 0.1, 0.05]
    assert (np.linalg.norm(points - fit.spheres[:, :3], axis=-1) <= fit.spheres[:, 3]).any(axis=1).all()
    assert 1 < len(fit.spheres) <= 8
    assert 0 < fit.bulge < 0.1


def test_an_obstacle_is_fitted(random):
    assert_holds_the_brick(leeway.fit(leeway.Obstacle("cuboid", dims=[0.4, 0.2, 0.1]), 8), random)


def test_a_model_is_fitted_after_pickling_and_saved(random, tmp_path):
    model = pickle.loads(pickle.dumps(leeway.Model(text=BRICK)))
    assert len(leeway.Robot(model, device="cpu").solids) == 1
    with pytest.raises(leeway.ArgumentError, match="brik"):
        model.fit(8, link_bulges={"brik": 0.05})
    fit = model.fit(8)
    assert_holds_the_brick(fit, random)
    assert (fit.link_names, fit.link_sphere_counts.tolist()) == (("brick",), [len(fit.spheres)])
    model.save(tmp_path / "brick.urdf")
    assert_array_equal(leeway.Robot(tmp_path / "brick.urdf", device="cpu").spheres, fit.spheres)
