"""Locks that survive a fork.

A forked child has only the thread that forked. It must neither wait for the other threads nor inherit an object that
one of them had half changed. So the child frees their locks, and a fork waits for their changes to end.
"""

from __future__ import annotations

import os
import threading
import weakref
from typing import Any, Protocol


class ForkAware(Protocol):
    def _after_fork(self) -> None: ...


_registry = threading.RLock()  # guards the three sets
_locks: weakref.WeakSet[Any] = weakref.WeakSet()
_change_locks: weakref.WeakSet[Any] = weakref.WeakSet()  # one for each thread, held while it changes something
_watchers: weakref.WeakSet[ForkAware] = weakref.WeakSet()
_thread = threading.local()
_forking = threading.RLock()  # two threads that fork at once take turns


def new_lock() -> threading.RLock:
    """A re-entrant lock that is free in a forked child, unless the thread that forked holds it."""
    lock = threading.RLock()
    with _registry:
        _locks.add(lock)
    return lock


def no_fork() -> threading.RLock:
    """`with no_fork():` makes other threads' forks wait until the block ends.

    Take every lock before it: nothing inside it may wait for another thread.
    """
    lock: threading.RLock | None = getattr(_thread, "lock", None)
    if lock is None:
        lock = _thread.lock = threading.RLock()
        with _registry:
            _change_locks.add(lock)
    return lock


def watch_forks(watcher: ForkAware) -> None:
    """Has `watcher._after_fork()` called in each forked child, once the locks are free."""
    with _registry:
        _watchers.add(watcher)


def _before_fork() -> None:
    held = _thread.held = []
    _forking.acquire()
    held.append(_forking)
    with _registry:
        waiting = list(_change_locks)
    while True:  # a thread may make its first change while this waits for another
        for lock in waiting:
            lock.acquire()
            held.append(lock)
        _registry.acquire()
        waiting = [lock for lock in _change_locks if lock not in held]
        if not waiting:
            held.append(_registry)
            return
        _registry.release()


def _after_fork_in_parent() -> None:
    while _thread.held:
        _thread.held.pop().release()


def _after_fork_in_child() -> None:
    _after_fork_in_parent()
    locks: list[Any] = [_registry, _forking, *_locks]
    for lock in locks:
        if lock.acquire(blocking=False):
            lock.release()
        else:
            lock._at_fork_reinit()  # as the standard library does for its own locks
    for watcher in list(_watchers):
        watcher._after_fork()


os.register_at_fork(before=_before_fork, after_in_parent=_after_fork_in_parent, after_in_child=_after_fork_in_child)
