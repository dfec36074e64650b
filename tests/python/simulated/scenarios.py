"""Streams and graphs from Python, on the CUDA simulator. test_streams.py runs each function in a process of its own.

The world is a ball of radius 0.5 at the origin. The probe, a sphere of radius 0.1 at x = 2, is 1.4 from it.
"""

import importlib.util
import os
import sys
from contextlib import contextmanager
from pathlib import Path

import cupy
import numpy as np
from numpy.testing import assert_allclose

import leeway

PROBE = np.float32([[2, 0, 0, 0.1]])
MOVED_TO_X_1 = [1, 0, 0, 1, 0, 0, 0]


def ball():
    return leeway.World({"sphere": {"ball": {"radius": 0.5}}}, "cuda")


def slider():
    """The probe on a rail along x."""
    model = leeway.Model()
    model.add_link("rail")
    model.add_link("probe", "rail", "prismatic", axis=[1, 0, 0], lower=-9, upper=9, spheres=[[0, 0, 0, 0.1]])
    return leeway.Robot(model, device="cuda")


def on_gpu(values):
    return cupy.asarray(values, np.float32)


def expect(array, value):
    assert_allclose(array.get() if isinstance(array, cupy.ndarray) else array, value, atol=1e-5)


@contextmanager
def refused(words):
    try:
        yield
    except leeway.ArgumentError as error:
        assert words in str(error), error
    else:
        raise AssertionError(f"nothing said {words!r}")


def scenario_host_query_and_bake_follow_poses_set_on_a_stream():
    world, poses = ball(), on_gpu([[MOVED_TO_X_1]])
    world.set_poses(poses)
    expect(world.distance(PROBE).value, 0.4)
    world = ball()
    world.set_poses(poses)
    expect(world.bake([1, 1, 1], 0.1, max_distance=9), 0.5)


def scenario_host_query_follows_a_field_set_on_a_stream():
    field = leeway.Voxels(np.full((2, 2, 2), 3, np.float32), 9, device="cuda")
    world, wall = leeway.World(device="cuda"), on_gpu(np.full((2, 2, 2), -1))
    world.add(leeway.Obstacle("voxels", voxels=field))
    world.commit()
    field.set(wall)
    expect(world.distance(PROBE).value, -1.1)


def scenario_captured_one_shot_calls_keep_their_memory():
    world, robot = ball(), slider()
    few, many = on_gpu(np.full((8, 1), 2)), on_gpu(np.full((256, 1), 1))
    with cupy.capture() as replay_few:
        cost_of_few = robot.cost(world, few, activation=2).value  # the gradient is dropped, but still written
    with cupy.capture() as replay_many:
        cost_of_many = robot.cost(world, many, activation=2).value
    robot.cost(world, on_gpu(np.zeros((1000, 1))))
    replay_few()
    replay_many()
    expect(cost_of_few, (2 - 1.4) ** 2 / 4)
    expect(cost_of_many, (2 - 0.4) ** 2 / 4)


def scenario_graph_outlives_binding_its_buffer_again():
    buffer = leeway.Buffer(ball(), on_gpu(PROBE))
    with cupy.capture() as replay:
        distance = buffer.distance().value
    buffer.bind(on_gpu(np.zeros((5, 4))))
    replay()
    expect(distance, 1.4)


def scenario_automatic_commit_is_refused_and_leaves_the_capture_whole():
    world, robot, probe, joint = ball(), slider(), on_gpu(PROBE), on_gpu([[2]])
    buffer, other, poses = leeway.Buffer(world, probe), ball(), on_gpu([[MOVED_TO_X_1]])
    buffer.distance()
    world.move("ball", MOVED_TO_X_1)
    calls = buffer.distance, lambda: world.cost(probe), lambda: robot.collide(world, joint)
    with cupy.capture() as replay:
        for call in (*calls, lambda: world.set_poses(poses)):
            with refused("call world.commit() before the capture"):
                call()
        distance = buffer.distance(other).value
    replay()
    expect(distance, 1.4)
    expect(buffer.distance().value, 0.4)


def scenario_list_that_needs_copying_is_refused_in_a_capture():
    world, probe = ball(), on_gpu(PROBE)
    with cupy.capture(), refused("batch_env_idx would have to be copied"):
        world.distance(probe, batch_env_idx=[0])


def scenario_buffer_is_dropped_while_its_query_runs_on_another_stream():
    world = ball()
    buffer = leeway.Buffer(world, on_gpu(PROBE))
    with cupy.Stream():
        distance = buffer.distance().value
    del buffer
    expect(distance, 1.4)


def scenario_captured_map_update_follows_the_camera_and_the_robot():
    seen, world = leeway.Map((8, 8, 8), 0.1, unobserved="free", device="cuda"), leeway.World(device="cuda")
    world.add(seen.obstacle())
    world.commit()
    depth, pose = cupy.asarray([[1000]], np.uint16), on_gpu([0.05, 0, -1, 1, 0, 0, 0])
    arm = leeway.PosedRobot(slider(), on_gpu([0]))
    with cupy.capture() as replay:
        seen.add_depth(depth, (1, 1, 0, 0), pose, exclude=arm)
    replay()
    assert (seen.counts().points_excluded, seen.counts().points_fused) == (1, 0)
    arm.config.set(np.float32([5]))
    pose.set(np.float32([0.25, 0, -1, 1, 0, 0, 0]))
    replay()
    assert world.distance([0.25, 0, 0, 0]).value < 0 < world.distance([0.05, 0, 0, 0]).value


def scenario_the_gradients_of_the_cuda_kernels_are_true():
    """The tensors are on the host, so the library copies them to the GPU and back."""
    if not importlib.util.find_spec("torch"):
        return
    import torch

    sys.path.append(str(Path(__file__).parents[1]))
    from gradient_cases import NAMES, made

    for name in NAMES:
        case, inputs = made(name, "cuda"), [torch.tensor(one, requires_grad=True) for one in made(name).inputs]
        loss = case.loss_with([torch.tensor(one) for one in case.weights])(*inputs)
        made(name).check(torch.autograd.grad(loss, inputs))


def scenario_the_handler_for_xla_launches_on_the_stream_that_it_is_given():
    if not importlib.util.find_spec("jax"):
        return
    from xla import called_as_by_xla

    world, robot = ball(), slider()
    with cupy.Stream():
        for rows, compiled in (
            (PROBE, called_as_by_xla(world, None, (1, 4))),
            ([[2]], called_as_by_xla(world, robot, (1, 1))),
        ):
            given, value = on_gpu(rows), on_gpu([0])
            world.move("ball", [0, 0, 0, 1, 0, 0, 0])
            compiled(given, value)
            expect(value, 1.4)
            with cupy.capture() as replay:  # which would spoil a launch on another stream, or any wait
                compiled(given, value)
            world.move("ball", MOVED_TO_X_1)
            replay()
            expect(value, 0.4)


if __name__ == "__main__":
    globals()[f"scenario_{sys.argv[1]}"]()
    os._exit(0)
