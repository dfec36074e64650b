"""Jacobians and gradients by velocities, against the libraries whose conventions they follow."""

import numpy as np
import pytest

import leeway

MJCF = """<mujoco><worldbody><body name="trunk" pos="0 0 1" euler="10 20 30"><freejoint/><geom size="0.1"/>
  <body name="arm" pos="0.3 0.1 0" euler="40 0 10"><joint type="ball" pos="0.05 0 0.02"/>
    <geom size="0.08" pos="0.2 0 0"/>
    <body name="hand" pos="0.3 0 0"><joint type="slide" axis="1 2 0" ref="0.1"/><joint axis="0 1 1" pos="0 0.1 0"/>
      <geom size="0.06" pos="0 0.1 0"/></body></body>
  <body name="leg" pos="-0.3 0 0" euler="0 50 0"><joint type="slide"/><joint type="ball"/>
    <geom size="0.07" pos="0 0 0.2"/></body></body></worldbody></mujoco>"""


def check_derivatives(robot, world, config, link_jacobian):
    """link_jacobian(name) is the library's: [6, velocities] at the link's origin, along the world's axes."""
    placed = robot.kinematics(config, want=["link_poses", "link_jacobians"])
    expected = np.array([link_jacobian(name) for name in robot.link_names])
    np.testing.assert_allclose(placed.link_jacobians, expected, atol=2e-5)

    def velocity(link, point):
        return expected[link, :3] + np.cross(expected[link, 3:].T, point - placed.link_poses[link, :3]).T

    near = robot.contacts(world, config, margin=100.0)
    count = int(near.contact_count)
    assert (near.contact_links[:count, 1] >= 0).any() and (near.contact_links[:count, 1] < 0).any()
    rows = [
        normal @ (velocity(first, points[0]) - (velocity(second, points[1]) if second >= 0 else 0))
        for (first, second), points, normal in zip(
            near.contact_links[:count], near.contact_points, near.contact_normal, strict=False
        )
    ]
    np.testing.assert_allclose(near.contact_jacobian[:count], rows, atol=1e-4)
    np.testing.assert_allclose(robot.distance(world, config).gradient, rows[0], atol=1e-4)


def test_mujoco_velocities(ball, random):
    mujoco = pytest.importorskip("mujoco")
    peer = mujoco.MjModel.from_xml_string(MJCF)
    state, model = mujoco.MjData(peer), leeway.Model(text=MJCF)
    model.set_conventions(derivatives="mujoco")
    robot = leeway.Robot(model, device="cpu")
    assert [(joint.numbers.start, joint.velocities.start) for joint in robot.joints] == list(
        zip(peer.jnt_qposadr, peer.jnt_dofadr, strict=True)
    )
    np.testing.assert_allclose(robot.configurations["qpos0"], peer.qpos0, atol=1e-6)

    def link_jacobian(name):
        jacobian = np.zeros((6, peer.nv))
        mujoco.mj_jacBody(peer, state, jacobian[:3], jacobian[3:], peer.body(name).id)
        return jacobian

    for config in random.normal(0, 0.7, (20, peer.nq)).astype(np.float32):
        state.qpos = config
        mujoco.mj_kinematics(peer, state)
        mujoco.mj_comPos(peer, state)
        check_derivatives(robot, ball, config, link_jacobian)


def test_pinocchio_velocities_and_quaternion_order(ball, random):
    pin = pytest.importorskip("pinocchio")
    peer, model, parent = pin.Model(), leeway.Model(), "universe"
    model.add_link(parent)
    kinds = {"floating": "FreeFlyer", "ball": "Spherical", "revolute": "RZ", "planar": "Planar"}
    for index, (kind, peer_kind) in enumerate(kinds.items()):
        shift, turn = random.normal(0, 0.3, 3), random.normal(size=4)
        placement = pin.SE3(pin.Quaternion(*turn).normalized(), shift)
        peer.addJoint(index, getattr(pin, f"JointModel{peer_kind}")(), placement, kind)
        model.add_link(kind, parent, kind, pose=[*shift, *turn], axis=[0, 0, 1], spheres=[[0.1, 0.2, 0, 0.05]])
        parent = kind
    model.set_conventions(quaternion_order="xyzw", derivatives="pinocchio")
    robot, state = leeway.Robot(model, device="cpu"), peer.createData()

    def link_jacobian(name):
        if name == "universe":
            return np.zeros((6, peer.nv))
        return pin.getJointJacobian(peer, state, peer.getJointId(name), pin.LOCAL_WORLD_ALIGNED)

    for config in random.normal(0, 0.7, (20, len(robot.neutral))).astype(np.float32):
        numbers = np.array([*config[:-1], np.cos(config[-1]), np.sin(config[-1])], float)  # its planar angle is two
        pin.computeJointJacobians(peer, state, pin.normalize(peer, numbers))
        check_derivatives(robot, ball, config, link_jacobian)
