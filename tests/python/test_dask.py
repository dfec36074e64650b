import os
import signal
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import leeway

distributed = pytest.importorskip("distributed")

import dask  # noqa: E402
import dask.array as da  # noqa: E402

import leeway.dask  # noqa: E402


def assert_same(lazy, expected, names, **options):
    for name, array in zip(names, dask.compute(*(getattr(lazy, name) for name in names), **options), strict=True):
        assert_array_equal(array, getattr(expected, name), strict=True)


def test_arrays_of_the_batch_are_split_with_it(data, spheres, random):
    world = leeway.World(data / "stations.json", "cpu")
    masks = random.integers(0, 2, spheres.shape[:-1], np.uint32)
    options = {"swept": True, "activation": 0.5, "dt": [1, 2, 3], "sphere_mask": masks, "per_checker": ["prim"]}
    envs = np.int32([3, 0, 2])
    chunked = da.from_array(spheres, (2, 3, 2, 1))
    lazy = leeway.dask.map_query(world.cost, chunked, batch_env_idx=da.from_array(envs, 1), device="cpu", **options)
    expected = world.cost(spheres, batch_env_idx=envs, **options)
    world.clear_env(3)  # too late to matter
    assert expected.value[0].any()
    assert (lazy.obstacle, lazy.value.chunks[0]) == (None, (2, 1))
    assert_same(lazy, expected, ["value", "gradient", "gradient_next"])
    assert_same(lazy.checkers["prim"], expected.checkers["prim"], ["value"])


def test_robot_queries_are_mapped(arm, cell, random):
    configs = random.uniform(*arm.limits.T, (40, 2, len(arm.joint_names))).astype(np.float32)
    chunked = da.from_array(configs, (7, 2, -1))
    lazy = leeway.dask.map_query(arm.edges, cell, chunked, want=["fraction"], device="cpu")
    assert_same(lazy, arm.edges(cell, configs, want=["fraction"]), ["value", "fraction"])
    goals, goal_idx = leeway.Goals(np.eye(2, 7, 3, np.float32), "tool"), np.arange(40, dtype=np.int32) % 2
    lazy = leeway.dask.map_query(arm.goal_cost, chunked, goals, goal_idx=goal_idx, device="cpu")
    assert_same(lazy, arm.goal_cost(configs, goals, goal_idx=goal_idx), ["value", "gradient"])


def test_a_wrong_call_is_refused_before_anything_runs(ball):
    with pytest.raises(leeway.ArgumentError, match="complex"):
        leeway.dask.map_query(ball.distance, da.zeros((8, 4), dtype=complex))
    with pytest.raises(leeway.ArgumentError, match="Dask array"):
        leeway.dask.map_query(ball.distance, np.zeros((8, 4), np.float32))
    with pytest.raises(leeway.ArgumentError, match="7 rows"):
        leeway.dask.map_query(ball.distance, da.zeros((8, 4), dtype="f"), batch_env_idx=[0] * 7)


def test_a_cluster_that_loses_a_worker_gives_the_single_process_answer(cell, random):
    points = random.uniform([-1, -1, -1, 0], [1, 1, 1, 0.1], (2400, 4)).astype(np.float32)

    def held_back(chunk, block_id=None):
        if block_id[0] % 2:
            distributed.Event("killed").wait()
        return chunk

    def count_builds():
        import leeway._world
        import leeway.dask

        rebuild, leeway.dask.builds = leeway._world._rebuild, []
        leeway._world._rebuild = lambda *state: leeway.dask.builds.append(1) or rebuild(*state)

    # There are threads for the chunks that wait, and for the others.
    workers = {"n_workers": 2, "threads_per_worker": 16, "host": "127.0.0.1", "memory_limit": None}
    quiet = {"dashboard_address": None, "scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"}}
    with distributed.LocalCluster(**workers, **quiet) as cluster, distributed.Client(cluster) as client:
        client.run(count_builds)
        pids = client.run(os.getpid)
        chunked = da.from_array(points, (100, 4)).map_blocks(held_back, meta=points[:0])
        lazy = leeway.dask.map_query(cell.distance, chunked, device="cpu")
        value, gradient = client.persist([lazy.value, lazy.gradient])
        chunks = sorted(distributed.futures_of(value), key=lambda future: future.key)
        distributed.wait(chunks[::2], timeout=120)
        assert not any(chunk.done() for chunk in chunks[1::2])
        victim = next(iter(client.who_has(chunks[:1]).values()))[0]
        os.kill(pids.pop(victim), signal.SIGKILL)
        distributed.Event("killed").set()
        assert_same(leeway.Result(value, gradient), cell.distance(points), ["value", "gradient"])
        builds = client.run(lambda: len(sys.modules["leeway.dask"].builds), workers=list(pids))
        assert list(builds.values()) == [1]


def test_workers_claim_different_gpus_and_a_dead_one_frees_its_own(tmp_path):
    claim = "import leeway.dask; print(leeway.dask.claim_gpu(2), flush=True); input()"
    started = []

    def start(visible=""):
        environment = {**os.environ, "TMPDIR": str(tmp_path), "CUDA_VISIBLE_DEVICES": visible}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        started.append(subprocess.Popen([sys.executable, "-c", claim], env=environment, **pipes))
        return int(started[-1].stdout.readline())

    try:
        assert [start(), start()] == [0, 1]
        started[0].kill()
        started[0].wait()
        assert start(visible="1,0") == 1  # the machine's GPU 0
    finally:
        for process in started:
            process.kill()
            process.communicate()
