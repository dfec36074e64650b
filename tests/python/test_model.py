import _thread
import pickle
import threading
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import leeway

SLIDER = """<robot name="r"><link name="base"/><link name="side"/>
<link name="hand"><collision><geometry><sphere radius="0.1"/></geometry></collision></link>
<joint name="y" type="prismatic"><parent link="base"/><child link="side"/><axis xyz="0 1 0"/></joint>
<joint name="x" type="prismatic"><parent link="side"/><child link="hand"/></joint></robot>"""
PLATE = """<robot name="r">
<link name="plate"><collision><geometry><box size="1 1 0.01"/></geometry></collision></link></robot>"""
WOULD_TAKE_MINUTES = 4000
FIRST_RELEASE = Path(__file__).parent / "stored" / "models-0.1.0.pickle"

# The base stands at x = 10, and a ball of radius 1 at x = 13.
SCENE = {
    "robot_state": {"multi_dof_joint_state": {"joint_names": ["v"], "transforms": [{"translation": [10, 0, 0]}]}},
    "link_padding": [{"link_name": "hand", "padding": 0.25}],
    "world": {
        "collision_objects": [
            {"id": "ball", "pose": {"position": [13, 0, 0]}, "primitives": [{"type": 2, "dimensions": [1]}]}
        ]
    },
}
CLEARANCE = 3 - 1 - 0.1 - 0.25
HOME = np.zeros(2, np.float32)


def test_a_moveit_scene_pads_and_places_its_robot_also_after_pickling():
    model = leeway.Model(text=SLIDER)
    world = leeway.World(SCENE, "cpu", model=model)
    world, robot = pickle.loads(pickle.dumps((world, leeway.Robot(model, device="cpu"))))
    assert_allclose(robot.distance(world, HOME).value, CLEARANCE, atol=1e-5)


def test_base_poses_keep_a_moveit_scene_in_its_own_frame():
    model, world, bases = leeway.Model(text=SLIDER), leeway.World(device="cpu"), np.zeros((1, 7), np.float32)
    world.read(SCENE, model=model, base_poses=bases)
    assert bases.tolist() == [[10, 0, 0, 1, 0, 0, 0]]
    result = leeway.Robot(model, device="cpu").distance(world, HOME, base_poses=bases)
    assert_allclose(result.value, CLEARANCE, atol=1e-5)
    with pytest.raises(leeway.ArgumentError, match="float32"):
        world.read(SCENE, model=model, base_poses=np.zeros((1, 7)))


def test_a_moveit_scene_says_what_does_not_reach_the_robot():
    with pytest.warns(leeway.InputWarning) as caught:
        leeway.World(SCENE, "cpu")
    assert ["moves the robot" in str(caught[0].message), "padding" in str(caught[1].message)] == [True, True]
    model = leeway.Model(text=SLIDER)
    robot = leeway.Robot(model, device="cpu")  # it need not be made again
    assert_allclose(robot.distance(leeway.World(SCENE, "cpu", model=model), HOME).value, CLEARANCE, atol=1e-5)


def test_the_order_of_joints_is_the_files_or_curobos(tmp_path):
    (tmp_path / "r.urdf").write_text(SLIDER)
    (path := tmp_path / "r.yml").write_text("urdf_path: r.urdf\ntool_frames: [hand]\ncspace: {joint_names: [x, y]}")
    with pytest.warns(leeway.InputWarning, match="differs from cuRobo's"):
        assert leeway.Robot(path, device="cpu").joint_names == ("x", "y")
    assert leeway.Robot(leeway.Model(path, joint_order="curobo"), device="cpu").joint_names == ("y", "x")


def test_a_link_may_be_given_an_empty_array_of_spheres():
    model = leeway.Model()
    model.add_link("base", spheres=np.empty((0, 4)))
    assert len(leeway.Robot(model, device="cpu").spheres) == 0


def test_fitting_reports_progress_and_an_exception_cancels_it():
    model, fractions = leeway.Model(text=PLATE), []
    before = pickle.dumps(model)
    with pytest.raises(ZeroDivisionError):
        model.fit(WOULD_TAKE_MINUTES, progress=lambda fraction: fraction and 1 / 0)
    assert pickle.dumps(model) == before
    model.fit(3, progress=fractions.append)
    assert fractions == sorted(fractions) and (fractions[0], fractions[-1]) == (0, 1)


def test_ctrl_c_stops_a_fit(ctrl_c):
    model = leeway.Model(text=PLATE)
    before = pickle.dumps(model)
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.1, _thread.interrupt_main).start()
        model.fit(WOULD_TAKE_MINUTES)
    assert pickle.dumps(model) == before


def test_pickles_of_the_first_release_open(ball):
    """They hold SLIDER with y locked at 0.5, its robot, PLATE before fitting, and the fit of a ball of radius 2."""
    model, robot, plate, fit, _ = pickle.loads(FIRST_RELEASE.read_bytes())
    for slider in robot, leeway.Robot(model, device="cpu"):
        assert_allclose(slider.distance(ball, np.float32([1.2])).value, 1.3 - 1 - 0.1, atol=1e-5)
    assert plate.fit(1).spheres[0, 3] >= 0.5**0.5
    assert fit.spheres.tolist() == [[0, 0, 0, 2]]


def test_version_1_bytes_of_a_latin_1_urdf_can_be_saved(tmp_path):
    """It holds SLIDER with its hand renamed."""
    pickle.loads(FIRST_RELEASE.read_bytes())[-1].save(tmp_path / "saved.urdf")
    assert leeway.Robot(tmp_path / "saved.urdf", device="cpu").link_names == ("base", "side", "händ")
