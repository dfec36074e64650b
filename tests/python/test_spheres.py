import gc
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import leeway


def clearance(spheres):
    return np.linalg.norm(spheres[..., :3], axis=-1) - 1 - spheres[..., 3]


@pytest.mark.parametrize("index", [(), (0,), (0, 0), (0, 0, 0)])
def test_distance_has_the_shape_of_the_leading_axes(ball, spheres, index):
    spheres = spheres[index]
    result = ball.distance(spheres)
    assert result.value.shape == result.obstacle.shape == spheres.shape[:-1]
    assert_allclose(result.value, clearance(spheres), atol=1e-5)
    assert_allclose(result.gradient, spheres[..., :3] / np.linalg.norm(spheres[..., :3], axis=-1)[..., None], atol=1e-5)
    assert not result.obstacle.any()
    assert result.gradient_next is None


def test_cost_and_collide_follow_the_activation_distance(ball, spheres):
    depth = np.maximum(0.3 - clearance(spheres), 0)
    cost = ball.cost(spheres, activation=0.3, weight=2)
    assert_allclose(cost.value, 2 * np.where(depth < 0.3, depth**2 / 0.6, depth - 0.15), atol=1e-5)
    assert cost.obstacle is None
    collide = ball.collide(spheres, activation=0.3)
    assert_array_equal(collide.value, depth > 0)
    assert collide.gradient is None


def test_a_zero_means_zero_and_not_the_default(ball):
    assert ball.cost([0, 0, 0.5, 0.1], weight=0).value == 0
    result = ball.distance([0, 0, 3, 0.1], max_distance=0)
    assert (result.value, result.obstacle) == (0, leeway.NO_OBSTACLE)


def test_a_sweep_through_the_ball_collides_and_costs_by_its_speed(ball):
    path = np.array([[[[-2, 0.5, 0, 0.1]], [[2, 0.5, 0, 0.1]]]], np.float32)
    assert not ball.collide(path).value.any()
    assert ball.collide(path, swept=True).value.tolist() == [[[1], [0]]]
    for dt in (0.5, np.float32(0.5), [0.5], np.array([0.5], np.float32)):
        assert_allclose(ball.cost(path, swept=True, dt=dt).value[0, 0], 0.6 * 4 / 0.5, rtol=1e-5)


def test_environments_switches_and_masks_choose_the_obstacles():
    floors = [{"plane": {"floor": {"pose": [0, 0, -depth, 1, 0, 0, 0], "groups": 2}}} for depth in (1, 2)]
    world, points = leeway.World(floors, "cpu"), np.zeros((3, 4), np.float32)
    result = world.distance(points, batch_env_idx=[1, 0, 9])
    assert result.value.tolist() == [2, 1, -np.inf]
    assert result.obstacle[2] == leeway.BAD_INPUT
    switched = world.distance(points, batch_env_idx=[1, 0, 1], enable_obs_env=np.array([[True], [False]]))
    assert switched.value.tolist() == [np.inf, 1, np.inf]
    assert world.distance(points, sphere_mask=[1, 2, 0xFFFFFFFF]).value.tolist() == [np.inf, 1, 1]


def test_each_checker_gives_its_own_answer(ball):
    ball.add(leeway.Obstacle("cloud", cloud=leeway.Cloud([[0, 0, 5]])))
    result = ball.distance([0, 0, 4, 0], per_checker=["cloud", "prim", "mesh"])
    assert {name: own.value for name, own in result.checkers.items()} == {"prim": 3, "mesh": np.inf, "cloud": 1}
    assert result.value == 1


@pytest.mark.parametrize("shape", [(0, 4), (2, 0, 4), (2, 0, 3, 4), (2, 3, 0, 4)])
def test_no_spheres_give_no_results(ball, shape):
    assert ball.distance(np.empty(shape, np.float32)).gradient.shape == (*shape[:-1], 3)


FOUR = np.zeros((2, 3, 4), np.float32)


@pytest.mark.parametrize(
    ("spheres", "options", "message"),
    [
        (FOUR.astype(complex), {}, "spheres is complex128; it must hold real numbers"),
        (np.zeros((2, 3), np.float32), {}, r"spheres has shape \[2, 3\]"),
        (np.zeros((), np.float32), {}, r"spheres has shape \[\]"),
        (np.zeros((1, 1, 1, 1, 4), np.float32), {}, "spheres has shape"),
        (np.zeros(17, np.uint8)[1:].view(np.float32), {}, "misaligned"),
        ("spheres", {}, "supports DLPack, not str"),
        ([[1, 2], [3]], {}, "not an array of numbers"),
        (FOUR, {"swept": True}, "for a swept query"),
        (FOUR, {"batch_env_idx": [0]}, r"batch_env_idx has shape \[1\]; it must be \[2\]"),
        (FOUR, {"batch_env_idx": np.zeros(2)}, "batch_env_idx is float64; it must hold whole numbers"),
        (FOUR, {"batch_env_idx": [0, 2**32]}, "out of range"),
        (FOUR, {"batch_env_idx": [0, 0.5]}, "whole numbers"),
        (FOUR, {"enable_obs_env": [1, 1]}, r"must be \[envs, slots\]"),
        (FOUR, {"sphere_mask": [1, 1]}, "sphere_mask has shape"),
        (FOUR, {"sphere_mask": np.array(1, np.uint32)}, "sphere_mask has shape"),
        (FOUR, {"dt": 0.1}, "LW_BUFFER_SWEPT"),
        (FOUR, {"per_checker": ["meshes"]}, "unknown checker 'meshes'"),
        (FOUR, {"activation": -1}, "activation is -1"),
    ],
)
def test_a_wrong_call_is_refused_and_harms_nothing(ball, spheres, options, message):
    with pytest.raises(leeway.ArgumentError, match=message):
        ball.cost(spheres, **options)
    assert ball.distance([0, 3, 0, 0]).value == 2


def test_a_buffer_reads_its_arrays_anew_and_writes_in_place(ball, spheres):
    value = np.empty(spheres.shape[:-1], np.float32)
    buffer = leeway.Buffer(ball, spheres, out={"value": value})
    first = buffer.distance()
    spheres[..., :3] *= 2
    second = buffer.distance()
    assert second.value is value
    assert second.gradient is first.gradient
    assert_allclose(value, clearance(spheres), atol=1e-5)
    assert buffer.collide().gradient is None
    assert np.isinf(buffer.distance(leeway.World(device="cpu")).value).all()


def test_a_buffer_keeps_its_arrays_and_its_world_alive():
    points = np.array([[0, 0, 2, 0]], np.float32)
    watcher = weakref.ref(points)
    buffer = leeway.Buffer(leeway.World({"plane": {"floor": {}}}, "cpu"), points)
    del points
    gc.collect()
    with pytest.raises(leeway.ArgumentError):
        buffer.bind([[0, 0, 3, 0]], dt=0.1)
    assert watcher() is not None
    assert buffer.distance().value == 2
    buffer.bind([[0, 0, 3, 0], [0, 0, 4, 0]])
    assert watcher() is None
    assert buffer.distance().value.tolist() == [3, 4]


@pytest.mark.parametrize(
    ("out", "message"),
    [
        ({"value": np.empty(5, np.float32)}, "has shape"),
        ({"obstacle": np.empty((2, 3), np.float32)}, "must be int32"),
        ({"value": np.frombuffer(bytes(24), np.float32).reshape(2, 3)}, "written in place"),
        ({"values": np.empty((2, 3), np.float32)}, "out has 'values'"),
    ],
)
def test_a_wrong_output_is_refused(ball, out, message):
    with pytest.raises(leeway.ArgumentError, match=message):
        leeway.Buffer(ball, FOUR, out=out)


def test_python_runs_during_a_query(random):
    """Only a thread that runs in the middle of the query can see its output half written."""
    balls = {str(i): {"radius": 0.01, "position": random.uniform(-1, 1, 3)} for i in range(30)}
    world = leeway.World({"sphere": balls}, leeway.Device("cpu", threads=1))
    value = np.empty(1 << 20, np.float32)
    buffer = leeway.Buffer(world, random.random((len(value), 4), np.float32), gradient=False, out={"value": value})
    seen = False
    for _ in range(50):
        value[:] = np.nan
        thread = threading.Thread(target=buffer.distance)
        thread.start()
        while thread.is_alive() and not seen:
            seen = not np.isnan(value[0]) and np.isnan(value[-1]) and np.isnan(value[-2])
        thread.join()
        if seen:
            break
    assert seen


def test_threads_see_whole_edits_while_another_thread_makes_them(ball):
    points = np.tile(np.array([0, 0, 9, 0], np.float32), (20000, 1))
    with ThreadPoolExecutor(3) as pool:
        answers = [pool.submit(lambda: np.unique(ball.distance(points).value).tolist()) for _ in range(60)]
        radius = 1
        while not all(answer.done() for answer in answers):
            radius = 3 - radius
            with ball.editing():
                ball.clear_env()
                ball.commit()
                ball.add(leeway.Obstacle("sphere", radius=radius))
    assert all(answer.result() in ([7], [8]) for answer in answers)
