import gc
import pickle
import shutil

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import leeway


@pytest.fixture
def carriage():
    """A cube 0.2 m wide and a sphere behind it, which slide along x."""
    model = leeway.Model()
    model.add_link("base")
    model.add_link("carriage", "base", "prismatic", lower=-5, upper=5, spheres=[[-1, 0, 0, 0.1]])
    model.add_shape("carriage", leeway.Obstacle("cuboid", name="cube", dims=[0.2, 0.2, 0.2]))
    return leeway.Robot(model, device="cpu")


def test_a_robot_lists_its_solids(carriage):
    (cube,) = carriage.solids
    assert (cube.kind, cube.name, cube.enable) == ("cuboid", "cube", True)
    assert_allclose(cube.dims, 0.2)
    assert carriage.solid_links.tolist() == [carriage.find_link("carriage")]
    assert "1 solid on" in repr(carriage)


def test_a_listed_solid_serves_as_an_obstacle_after_its_robot_is_gone(data):
    robot = leeway.Robot(data / "solid_arm/solid_arm.urdf", data / "arm.srdf", "cpu")
    solid = next(solid for solid in robot.solids if solid.kind == "mesh")
    del robot
    gc.collect()
    world = leeway.World(device="cpu")
    world.set(0, solid)
    assert world.get(0).mesh is solid.mesh


def test_masks_count_the_solids_after_the_spheres(carriage, ball):
    for mask, clearance in ([1, 1], 0.9), ([0, 1], 1.9), ([1, 0], 0.9):
        result = carriage.distance(ball, [3.0], sphere_mask=np.array(mask, np.uint32))
        assert_allclose(result.value, clearance, atol=2e-5)


def test_a_robot_of_meshes_is_pickled_without_its_files(data, tmp_path, random):
    shutil.copytree(data / "solid_arm", tmp_path / "arm")
    robot = leeway.Robot(tmp_path / "arm/solid_arm.urdf", data / "arm.srdf", "cpu")
    pickled = pickle.dumps(robot)
    shutil.rmtree(tmp_path / "arm")
    world, configs = leeway.World(data / "shelf.json", "cpu"), random.uniform(-2, 2, (50, len(robot.joint_names)))
    assert_array_equal(pickle.loads(pickled).distance(world, configs).value, robot.distance(world, configs).value)


def test_a_missing_mesh_names_its_link_and_the_path(data, tmp_path):
    shutil.copytree(data / "solid_arm", tmp_path / "arm")
    (tmp_path / "arm/wrist.obj").unlink()
    with pytest.raises(leeway.Error, match=r'link "wrist".*arm/wrist\.obj'):
        leeway.Robot(tmp_path / "arm/solid_arm.urdf", data / "arm.srdf", "cpu")


def test_fitting_keeps_a_pair_that_mjcf_asks_for_between_neighbours():
    leg = """<mujoco><worldbody>
    <body><joint axis="0 1 0"/><geom name="thigh" pos="0 0 -0.1" type="box" size=".05 .05 .05"/>
    <body pos="0 0 -0.4"><joint axis="0 1 0"/><geom name="shin" pos="0 0 -0.3" type="box" size=".05 .05 .05"/>
    </body></body></worldbody><contact><pair geom1="thigh" geom2="shin"/></contact></mujoco>"""
    model = leeway.Model(text=leg)
    model.fit(4, progress=False)
    folded, straight = leeway.Robot(model, device="cpu").collide(leeway.World({}, "cpu"), [[0, np.pi], [0, 0]]).value
    assert folded and not straight


def test_a_shape_that_is_added_meets_geoms_that_collide_only_by_pairs():
    text = """<mujoco><default><geom size=".1" contype="0" conaffinity="0"/></default><worldbody>
    <body name="a"><joint type="slide"/><geom name="a"/></body>
    <body name="b" pos="1 0 0"><joint type="slide"/><geom name="b"/></body>
    </worldbody><contact><pair geom1="a" geom2="b"/></contact></mujoco>"""
    model = leeway.Model(text=text)
    model.add_shape("a", leeway.Obstacle("sphere", radius=0.1, pose=[0.9, 0, 0, 1, 0, 0, 0]))
    robot = pickle.loads(pickle.dumps(leeway.Robot(model, device="cpu")))
    assert_allclose(robot.distance(leeway.World({}, "cpu"), [0, 0]).value, -0.1, atol=1e-4)


def test_a_robot_of_solids_has_no_spheres_to_read_as_free(data, ball):
    robot = leeway.Robot(data / "solid_arm/solid_arm.urdf", data / "arm.srdf", "cpu")
    spheres = robot.kinematics(robot.neutral).spheres
    assert spheres is None
    with pytest.raises(leeway.ArgumentError):
        ball.cost(spheres)
