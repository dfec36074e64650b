"""Editing blocks, forks and Ctrl-C."""

import ctypes
import io
import itertools
import os
import pickle
import signal
import sys
import threading

import numpy as np
import pytest

import leeway
from leeway import Obstacle, _progress

ORIGIN = np.zeros((1, 4), np.float32)


def at(x):
    return [x, 0, 0, 1, 0, 0, 0]


def clearance(world):
    return pytest.approx(float(world.distance(ORIGIN).value[0]), abs=1e-5)


def contents(world):
    envs = range(world.env_count)
    return [(world.slot_count(env), repr(world.obstacles(env))) for env in envs]


def test_a_block_that_raises_is_undone(ball):
    before = contents(ball)
    with pytest.raises(KeyError), ball.editing():
        ball.move("ball", at(3))
        assert clearance(ball) == 2
        ball.add(Obstacle("plane"))
        ball.set_poses([[at(5), at(6)]])
        ball.remove("ball")
        ball.duplicate_env(0)
        ball.read([{"sphere": {"other": {"radius": 2}}}] * 3)
        raise KeyError
    assert contents(ball) == before
    assert clearance(ball) == -1
    assert contents(pickle.loads(pickle.dumps(ball))) == before


def test_an_inner_block_is_undone_alone_or_with_the_outer_one(ball):
    with ball.editing():
        ball.move(0, at(3))
        with pytest.raises(leeway.ArgumentError), ball.editing():
            ball.move(0, at(4))
            ball.remove("no such obstacle")
    assert clearance(ball) == 2
    with pytest.raises(KeyboardInterrupt), ball.editing():
        with ball.editing():
            ball.move(0, at(5))
        raise KeyboardInterrupt
    assert clearance(ball) == 2


def test_a_block_that_raises_puts_back_the_voxels_that_it_set():
    field = leeway.Voxels(np.full((2, 2, 2), -1, np.float32), 0.1, device="cpu")
    world = leeway.World(None, "cpu")
    world.add(Obstacle("voxels", voxels=field))
    with pytest.raises(KeyError), world.editing():
        for value in (1, 2):
            field.set(np.full((2, 2, 2), value, np.float32))
        raise KeyError
    assert clearance(world) == -1


def test_poses_for_slots_that_never_were_are_refused(ball):
    with pytest.raises(leeway.ArgumentError, match="slot 1: there is no such slot"):
        ball.set_poses([[at(3), at(4)]])
    assert clearance(ball) == -1


def in_child(check):
    child = os.fork()
    if not child:
        try:
            signal.alarm(60)  # a hang fails the test
            os._exit(0 if check() else 1)
        finally:
            os._exit(2)
    return os.waitpid(child, 0)[1] == 0


forks_with_threads = pytest.mark.filterwarnings("ignore:.*fork")


@forks_with_threads
def test_a_child_goes_on_while_other_threads_were_in_calls(ball):
    buffer, stop = leeway.Buffer(ball, np.zeros((20_000, 4), np.float32)), threading.Event()

    def repeat(work):
        while not stop.is_set():
            work()

    def check():
        ball.move(0, at(3))
        return clearance(ball) == 2 and buffer.distance().value[0] == pytest.approx(2)

    works = (buffer.distance, lambda: ball.move(0, at(7)), lambda: ball.distance(ORIGIN))
    threads = [threading.Thread(target=repeat, args=(work,)) for work in works]
    for thread in threads:
        thread.start()
    try:
        assert all(in_child(check) for _ in range(6))
    finally:
        stop.set()
        for thread in threads:
            thread.join()


@forks_with_threads
def test_a_child_drops_another_threads_open_block_and_keeps_its_own(ball):
    halfway, finish = threading.Event(), threading.Event()

    def edit():
        with ball.editing():
            ball.move(0, at(3))
            halfway.set()
            finish.wait()

    thread = threading.Thread(target=edit)
    thread.start()
    halfway.wait()
    dropped = in_child(lambda: clearance(ball) == -1)
    finish.set()
    thread.join()
    assert dropped
    with ball.editing():
        ball.move(0, at(4))
        assert in_child(lambda: clearance(ball) == 3)


def test_a_bake_reports_progress_and_an_exception_cancels_it(ball):
    fractions = []
    ball.bake((30, 30, 30), 0.1, progress=fractions.append)
    assert fractions == sorted(fractions) and fractions[0] == 0 and fractions[-1] == 1
    with pytest.raises(ZeroDivisionError):
        ball.bake((30, 30, 30), 0.1, progress=lambda fraction: 1 / fraction)


def test_ctrl_c_during_a_call_cancels_it_at_the_next_report(ctrl_c):
    """The signal is raised from C, so that it is still pending when the callback starts."""
    answers = []
    with pytest.raises(KeyboardInterrupt), _progress.progress_relay("test", False) as fields:
        calls = [(getattr(ctypes.CDLL(None), "raise"), signal.SIGINT), (*fields.values(), 0.5)]
        answers.extend(itertools.starmap(ctypes._CFuncPtr.__call__, calls))
    assert answers == [0, 1]


def test_a_bar_shows_only_on_a_terminal_and_is_cleared(monkeypatch):
    monkeypatch.setattr(_progress, "_QUIET_SECONDS", 0)
    for is_terminal in (False, True):
        stream = io.StringIO()
        stream.isatty = lambda answer=is_terminal: answer
        monkeypatch.setattr(sys, "stderr", stream)
        with _progress.progress_relay("bake", True) as fields:
            fields["progress"](fields["progress_context"], 0.5)
        assert ("bake [###" in stream.getvalue() and stream.getvalue().endswith(" \r")) == is_terminal
