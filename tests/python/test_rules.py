"""Pair rules, and picking and placing. The slider's hand is a sphere of radius 0.1 at its configuration."""

import dataclasses
import math
import pickle

import numpy as np
import pytest

import leeway


@pytest.fixture
def world():
    scene = {
        "cuboid": {"wall": {"dims": [0.2, 9, 9], "pose": [2.1, 0, 0, 1, 0, 0, 0]}},
        "cylinder": {"can": {"radius": 0.05, "height": 0.2, "pose": [0.5, 1, 0, 1, 0, 0, 0]}},
    }
    return leeway.World([scene, scene], "cpu")


def clearances(robot, world, config):
    return robot.distance(world, [config] * 2, batch_env_idx=[0, 1]).value


def test_rules_are_for_all_environments_or_some(slider, world):
    beside_can = [0.5, 0.5]
    world.allow("hand", "can", robot=slider, env=1)
    assert clearances(slider, world, beside_can) == pytest.approx([0.35, 1.4])
    world.set_padding("wall", 0.2)
    world.set_padding("hand", 0.1, robot=slider, env=[0])
    world.set_margin("wall", "hand", 0.3, robot=slider)
    assert clearances(slider, world, beside_can) == pytest.approx([0.25, 0.9])
    assert world.get("wall", 1).padding == pytest.approx(0.2)
    assert [(rule.a, rule.b, rule.verdict) for rule in world.rules(1)] == [
        ("hand", "wall", None),
        ("hand", "can", "allow"),
    ]
    world.allow("hand", robot=slider)
    world.forbid("wall", env=0)
    assert clearances(slider, world, beside_can) == pytest.approx([0.8, math.inf])
    for names in ("hand",), ("wall",), ("hand", "wall"), ("hand", "can"):
        world.clear_rule(*names, robot=slider)
    assert world.rules(0) == world.rules(1) == []
    assert clearances(slider, world, beside_can) == pytest.approx([0.35, 0.35])


def test_a_slip_in_a_name_is_an_error_at_once(slider, world):
    with pytest.raises(leeway.ArgumentError, match='did you mean "can"'):
        world.allow("hand", "cam", robot=slider)
    with pytest.raises(leeway.ArgumentError, match="robot="):
        world.allow("hand", "can")
    with pytest.raises(leeway.ArgumentError, match='did you mean "hand"'):
        world.attach("can", "hnad", [0, 0], robot=slider)
    with pytest.raises(leeway.ArgumentError, match="list of names"):
        world.attach("can", "hand", [0, 0], robot=slider, touch_links="base")
    with pytest.raises(leeway.ArgumentError, match="not finite"):
        world.attach("can", "hand", [[0, 0], [math.nan, 0]], robot=slider)
    with pytest.raises(leeway.ArgumentError, match="not held"):
        world.detach("can", [0, 0], robot=slider)
    assert world.rules() == []


def test_an_object_is_held_where_it_is_and_left_where_it_was_carried(slider, world):
    world.attach("can", "hand", [[0.25, 1], [0, 1]], robot=slider)
    result = slider.distance(world, [[1, 0]] * 2, batch_env_idx=[0, 1], want=["contacts"], sphere_mask=[1])
    assert result.value == pytest.approx([2 - 1.25 - 0.05, 2 - 1.5 - 0.05], abs=1e-4)
    assert result.world_contact_names.tolist() == [["can", "wall"]] * 2
    validator = leeway.Validator(slider, world)
    assert validator.edge_is_free([0, 0], [1.6, 0], env=0) and not validator.edge_is_free([0, 0], [1.6, 0], env=1)
    world.detach("can", [1, -1], robot=slider, env=1)
    assert (world.get("can", 0).link, world.get("can", 1).link) == ("hand", None)
    assert world.get("can", 1).pose == pytest.approx([1.5, -1, 0, 1, 0, 0, 0])


def test_attaching_follows_a_turned_base_and_link(arm, data, random):
    world, base = leeway.World(data / "cell.json", "cpu"), np.float32([[0.2, 0.1, 0.3, 0.8, 0, 0.6, 0]])
    before, config = world.get("part").pose, random.uniform(*arm.limits.T)
    world.attach("part", "hand", config, robot=arm, base_poses=base)
    hand = arm.kinematics(config, base_poses=base).link_pose("hand")
    assert math.hypot(*world.get("part").pose[:3]) == pytest.approx(math.dist(hand[:3], before[:3]), abs=1e-5)
    world.attach("part", "forearm", config, robot=arm, base_poses=base)
    world.detach("part", config, robot=arm, base_poses=base)
    after = world.get("part").pose
    assert after[:3] == pytest.approx(before[:3], abs=1e-5)
    assert abs(np.dot(after[3:], before[3:])) == pytest.approx(1, abs=1e-4)


def test_rules_and_held_objects_are_pickled_saved_and_undone(slider, world, tmp_path):
    world.set_padding("hand", 0.25, robot=slider)
    world.set_padding("hand", 0, robot=slider, env=1)
    world.set_margin("can", "wall", 0.125, env=1)
    world.attach("can", "hand", [0.25, 1], robot=slider, touch_links=["base"], env=1)
    with pytest.raises(KeyError), world.editing():
        world.detach("can", [0, 0], robot=slider)
        world.allow("wall")
        raise KeyError
    world.save(tmp_path / "saved.json")
    unpickled = pickle.loads(pickle.dumps(world))
    for copy in world, unpickled, leeway.World(tmp_path / "saved.json", "cpu"):
        assert clearances(slider, copy, [1, -1]) == pytest.approx([0.65, 0.575], abs=1e-4)
        assert copy.get("can", 1).touch_links == ("base",)
    assert unpickled.rules(unpickled.add_env()) == [leeway.Rule("hand", padding=0.25, a_kind="link")]


def test_held_spheres_are_placed_and_named_and_leave_a_mask_valid(slider, world):
    held = leeway.Attachments([[[0.5, 0, 0, 0.1]]], [[slider.find_link("hand")]])
    assert slider.kinematics([1, 2]).held_spheres is None
    assert slider.kinematics([1, 2], attachments=held).held_spheres[0] == pytest.approx([1.5, 2, 0, 0.1])
    for mask in [0], [0, 1]:
        result = slider.distance(world, [1, -1], attachments=held, sphere_mask=mask, want=["contacts"])
        assert result.value == pytest.approx(0.4)
        assert result.world_contact_names.tolist() == ["hand", "wall"]
    result = slider.distance(world, [1, -1], attachments=held, held_contacts=True, want=["contacts"])
    assert result.world_contact[0] == leeway.HELD_SPHERE
    assert result.world_contact_names.tolist() == ["held sphere 0", "wall"]


@pytest.mark.filterwarnings("error")
def test_fitting_an_obstacle_in_the_worlds_frame_warns(slider, world):
    can = world.get("can")
    with pytest.warns(leeway.InputWarning, match="World.attach"):
        assert leeway.fit(can, 1).spheres[0, :3] == pytest.approx([0.5, 1, 0], abs=0.01)
    assert leeway.fit(can, 1, frame="world").spheres[0, :3] == pytest.approx([0.5, 1, 0], abs=0.01)
    assert leeway.fit(can, 1, frame="own").spheres[0, :3] == pytest.approx([0, 0, 0], abs=0.01)
    leeway.fit(dataclasses.replace(can, pose=[0, 0, 0.1, 1, 0, 0, 0]), 1)
    world.attach("can", "hand", [0.25, 1], robot=slider)
    world.set_padding("can", 0.5)
    around = [0.25, 0, 0, math.hypot(0.05, 0.1) + 0.5]
    assert leeway.fit(world.get("can"), 1).spheres[0] == pytest.approx(around, abs=0.01)


def test_padding_outlasts_a_new_shape_of_the_same_name(ball):
    ball.set_padding("ball", 0.5)
    ball.set("ball", leeway.Obstacle("sphere", name="ball", radius=2))
    assert ball.distance([3, 0, 0, 0]).value == pytest.approx(0.5)
    ball.set("ball", leeway.Obstacle("sphere", name="other", radius=2))
    assert ball.distance([3, 0, 0, 0]).value == pytest.approx(1)
