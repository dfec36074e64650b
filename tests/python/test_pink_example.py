"""examples/pink_ik.py never penetrates, as coal sees it, though the same controller does without leeway's rows."""

import runpy

import numpy as np
import pytest

pytest.importorskip("pink")
pinocchio, coal = pytest.importorskip("pinocchio"), pytest.importorskip("coal")


def least_clearance(kinematics, world, data, configs):
    """From the world, by Pinocchio's kinematics and coal's distances."""
    shapes = pinocchio.buildGeomFromUrdf(kinematics, str(data / "arm.urdf"), pinocchio.COLLISION)
    of_robot = shapes.ngeoms
    for obstacle in world.obstacles().values():
        if obstacle.kind == "cuboid":
            solid = coal.Box(*map(float, obstacle.dims))
        else:
            radius = float(obstacle.radius)
            solid = coal.Sphere(radius) if obstacle.kind == "sphere" else coal.Cylinder(radius, float(obstacle.height))
        pose = pinocchio.XYZQUATToSE3(np.array(obstacle.pose, float)[[0, 1, 2, 4, 5, 6, 3]])
        added = shapes.addGeometryObject(pinocchio.GeometryObject(obstacle.name, 0, 0, pose, solid))
        for shape in range(of_robot):
            shapes.addCollisionPair(pinocchio.CollisionPair(shape, added))
    state, distances = kinematics.createData(), pinocchio.GeometryData(shapes)
    nearest = (pinocchio.computeDistances(kinematics, state, shapes, distances, config) for config in configs)
    return min(distances.distanceResults[pair].min_distance for pair in nearest)


def test_no_run_penetrates(data):
    example = runpy.run_path(str(data.parent / "examples/pink_ik.py"))
    kinematics, robot, world = example["load"]()
    limit = example["CollisionLimit"](kinematics, robot, world)
    paths = np.array([example["chase"](kinematics, [limit], seed) for seed in range(example["RUNS"])])
    assert len(paths) == 30 and example["report"](robot, world, paths[..., limit.positions]) == 0
    assert 0 < least_clearance(kinematics, world, data, paths[:, ::5].reshape(-1, kinematics.nq)) < 0.01

    careless = np.array([example["chase"](kinematics, [], seed) for seed in range(3)])
    assert example["report"](robot, world, careless[..., limit.positions]) > 0
