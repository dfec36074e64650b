"""Misuse that would read as free, and forks beside other threads' calls."""

import os
import signal
import threading

import numpy as np
import pytest

import leeway


def test_a_result_has_no_truth_value(ball, slider):
    far = [3.0, 0.0]
    results = ball.collide([3, 0, 0, 0]), ball.distance([3, 0, 0, 0]), slider.collide(ball, far)
    for result in (*results, slider.edges(ball, [far, far])):
        with pytest.raises(TypeError, match="test its `value`"):
            bool(result)
    assert not slider.collide(ball, far).value


def test_results_may_not_share_memory(ball, slider):
    configs, room = np.zeros((4, 2), np.float32), np.zeros(7, np.float32)
    with pytest.raises(leeway.ArgumentError, match="value_self overlaps value"):
        leeway.RobotBuffer(slider, configs, want=["parts"], out={"value": room[:4], "value_self": room[3:]})
    with pytest.raises(leeway.ArgumentError, match="gradient overlaps the input configs"):
        leeway.RobotBuffer(slider, configs, want=["gradient"], out={"gradient": configs})
    with pytest.raises(leeway.ArgumentError, match="obstacle overlaps value"):
        leeway.Buffer(ball, np.zeros((7, 4), np.float32), out={"value": room, "obstacle": room.view(np.int32)})


def test_an_array_that_no_query_of_the_buffer_writes_is_refused(slider):
    edges, unwritten = np.zeros((1, 2, 2), np.float32), np.zeros(1, np.float32)
    with pytest.raises(leeway.ArgumentError, match="out has 'value_world'"):
        leeway.RobotBuffer(slider, edges, edges=True, want=["parts"], out={"value_world": unwritten})


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("action", ["query", "bind"])
def test_a_child_that_is_forked_while_another_thread_has_a_buffer_can_use_it(ball, slider, action):
    sizes = (1, 20_000)
    spheres = [np.tile(np.float32([3, 0, 0, 0]), (size, 1)) for size in sizes]
    configs = [np.tile(np.float32([3.1, 0]), (size, 1)) for size in sizes]
    buffer, robot_buffer = leeway.Buffer(ball, spheres[1]), leeway.RobotBuffer(slider, configs[1])
    stop = threading.Event()

    def keep_busy(one_turn):
        turn = 0
        while not stop.is_set():
            one_turn(turn := 1 - turn)

    turns = {
        "query": (lambda _: buffer.distance(), lambda _: robot_buffer.distance(ball)),
        "bind": (lambda turn: buffer.bind(spheres[turn]), lambda turn: robot_buffer.bind(configs[turn])),
    }
    threads = [threading.Thread(target=keep_busy, args=[turn]) for turn in turns[action]]
    for thread in threads:
        thread.start()
    try:
        for _ in range(5):
            if not (child := os.fork()):
                signal.signal(signal.SIGALRM, signal.SIG_DFL)
                signal.alarm(20)
                try:
                    values = buffer.distance().value, robot_buffer.distance(ball).value
                    os._exit(0 if all(np.allclose(value, 2) for value in values) else 1)
                finally:
                    os._exit(2)
            assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 0
    finally:
        stop.set()
        for thread in threads:
            thread.join()
