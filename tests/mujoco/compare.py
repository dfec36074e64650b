"""Holds what leeway read from an MJCF model to what MuJoCo compiled.

As a script, it compares the files that it is given, and says why for each one that either side refuses.
"""

import copy
import sys
import warnings

import mujoco
import numpy as np

import leeway

GEOM = mujoco.mjtGeom
METRES = 2e-5


def compiled(path):
    """With room for a contact of every pair."""
    spec = mujoco.MjSpec.from_file(str(path))
    spec.memory, spec.njmax, spec.nconmax, spec.nstack = 1 << 28, -1, -1, -1
    return spec.compile()


def random_qpos(m, rng, count):
    qpos = m.qpos0 + rng.uniform(-1, 1, (count, m.nq))
    return qpos.astype(np.float32)


def posed(m, qpos):
    data = mujoco.MjData(m)
    data.qpos[:] = qpos
    mujoco.mj_kinematics(m, data)
    return data


def pairs_that_mujoco_tests(m):
    """Asks mj_collision itself: with every geom a ball that holds the whole model, each tested pair is a contact."""
    m = copy.copy(m)
    m.geom_type[:], m.geom_size[:], m.geom_rbound[:], m.geom_aabb[:] = GEOM.mjGEOM_SPHERE, 1e4, 1e4, [0] * 3 + [1e4] * 3
    bits = mujoco.mjtDisableBit
    m.opt.disableflags = m.opt.disableflags & int(bits.mjDSBL_FILTERPARENT) | int(bits.mjDSBL_MIDPHASE)
    data = posed(m, m.qpos0)
    mujoco.mj_collision(m, data)
    return {tuple(sorted(pair)) for pair in data.contact.geom.tolist()}


def colliding_geoms(m):
    return [
        g
        for g in range(m.ngeom)
        if m.geom_contype[g] or m.geom_conaffinity[g] or g in m.pair_geom1 or g in m.pair_geom2
    ]


def is_ground(m, geom):
    return m.geom_type[geom] in (int(GEOM.mjGEOM_PLANE), int(GEOM.mjGEOM_HFIELD))


def matrix(quaternion):
    flat = np.empty(9)
    mujoco.mju_quat2Mat(flat, np.asarray(quaternion, float) / np.linalg.norm(quaternion))
    return flat.reshape(3, 3)


def reach(kind, size, directions):
    """How far a shape reaches along each of some directions of unit length, in its own frame."""
    x, y, z = np.abs(directions.T)
    return {
        "sphere": lambda: size[0] + 0 * x,
        "capsule": lambda: size[0] + size[1] * z,
        "cylinder": lambda: size[0] * np.hypot(x, y) + size[1] * z,
        "box": lambda: np.abs(directions) @ size,
        "ellipsoid": lambda: np.linalg.norm(directions * size, axis=1),
        "mesh": lambda: (directions @ size.T).max(1),
    }[kind]()


def reach_of_geom(m, data, geom, directions):
    kind, size = GEOM(m.geom_type[geom]).name[7:].lower(), m.geom_size[geom]
    if kind == "mesh":
        first = m.mesh_vertadr[m.geom_dataid[geom]]
        size = m.mesh_vert[first : first + m.mesh_vertnum[m.geom_dataid[geom]]]
    return directions @ data.geom_xpos[geom] + reach(kind, size, directions @ data.geom_xmat[geom].reshape(3, 3))


def reach_of_shape(shape, frame, directions):
    kind, size = {
        "sphere": lambda: ("sphere", [shape.radius]),
        "capsule": lambda: ("capsule", [shape.radius, shape.tip[2]]),
        "cylinder": lambda: ("cylinder", [shape.radius, shape.height / 2]),
        "cuboid": lambda: ("box", np.array(shape.dims) / 2),
        "ellipsoid": lambda: ("ellipsoid", shape.radii),
        "convex_hull": lambda: ("mesh", shape.mesh.vertices * shape.scale),
    }[shape.kind]()
    centre, turn = frame[:3] + matrix(frame[3:]) @ shape.pose[:3], matrix(frame[3:]) @ matrix(shape.pose[3:])
    return directions @ centre + reach(kind, size, directions @ turn)


def some_directions(rng):
    directions = rng.normal(size=(40, 3))
    return directions / np.linalg.norm(directions, axis=1, keepdims=True)


def compare_joints(m, robot):
    assert len(robot.joint_names) == m.nq and len(robot.joints) == m.njnt
    for joint in range(m.njnt):
        assert m.joint(joint).name in ("", robot.joints[joint].name)
        if m.jnt_type[joint] >= mujoco.mjtJoint.mjJNT_SLIDE.value:
            limits = m.jnt_range[joint] if m.jnt_limited[joint] else [-np.inf, np.inf]
            np.testing.assert_allclose(robot.limits[m.jnt_qposadr[joint]], limits, rtol=1e-6)
    keys = {m.key(key).name: m.key_qpos[key] for key in range(m.nkey) if m.key(key).name} | {"qpos0": m.qpos0}
    for name, qpos in keys.items():
        if "/" not in name:  # else it is an attached model's
            got, wanted = posed(m, robot.configurations[name]), posed(m, qpos)
            np.testing.assert_allclose(got.xpos, wanted.xpos, rtol=1e-5, atol=METRES)
            np.testing.assert_allclose(got.xmat, wanted.xmat, atol=METRES)


def compare_robot(m, source, rng):
    """The joints, where each shape is and how far it reaches, and the pairs."""
    model = leeway.Model(source)
    robot = leeway.Robot(model, device="cpu")
    compare_joints(m, robot)
    geoms = [geom for geom in colliding_geoms(m) if not is_ground(m, geom)]
    assert len(robot.solids) == len(geoms)
    pairs = {(geoms[a], geoms[b]) for a, b in model.checked_pairs()}
    assert pairs == {pair for pair in pairs_that_mujoco_tests(m) if not any(is_ground(m, geom) for geom in pair)}
    directions, configs = some_directions(rng), random_qpos(m, rng, 2)
    for qpos, poses in zip(configs, robot.kinematics(configs, want=["link_poses"]).link_poses, strict=True):
        data = posed(m, qpos)
        for geom, shape, link in zip(geoms, robot.solids, robot.solid_links, strict=True):
            assert m.geom(geom).name in ("", shape.name)
            got, wanted = reach_of_shape(shape, poses[link], directions), reach_of_geom(m, data, geom, directions)
            np.testing.assert_allclose(got, wanted, atol=METRES * max(1, np.abs(wanted).max()), err_msg=shape.name)


def compare_scene(m, source, rng):
    """The scene holds the geoms that no joint moves."""
    world, data, directions = leeway.World(source, "cpu"), posed(m, m.qpos0), some_directions(rng)
    geoms = [geom for geom in colliding_geoms(m) if not m.body_dofnum[m.body_weldid[m.geom_bodyid[geom]]]]
    assert len(world.obstacles()) == len(geoms)
    for slot, geom in enumerate(geoms):
        shape = world.get(slot)
        if is_ground(m, geom):
            assert shape.kind == ("plane" if m.geom_type[geom] == int(GEOM.mjGEOM_PLANE) else "mesh")
            np.testing.assert_allclose(matrix(shape.pose[3:]).ravel(), data.geom_xmat[geom], atol=METRES)
        else:
            got, wanted = reach_of_shape(shape, np.eye(7)[3], directions), reach_of_geom(m, data, geom, directions)
            np.testing.assert_allclose(got, wanted, atol=METRES * max(1, np.abs(wanted).max()), err_msg=shape.name)


def compare_file(path, rng):
    try:
        m = compiled(path)
    except ValueError:
        return "MuJoCo refuses it"
    for source in m, path:
        try:
            compare_robot(m, source, rng)
            compare_scene(m, source, rng)
        except leeway.Error as error:
            return f"refused: {error}"
        except AssertionError as error:
            return f"DIFFERS as {type(source).__name__} at line {error.__traceback__.tb_next.tb_lineno}: {error}"
    return "agrees"


if __name__ == "__main__":
    warnings.simplefilter("ignore", leeway.InputWarning)
    verdicts = []
    for path in sys.argv[1:]:
        verdicts.append(compare_file(path, np.random.default_rng(0)))
        print(f"{path}: {verdicts[-1]}", flush=True)
    sys.exit(any(verdict.startswith("DIFFERS") for verdict in verdicts))
