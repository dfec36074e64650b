"""How threads share a world: its lock, its commits, its editing blocks, and what a fork leaves of them."""

from __future__ import annotations

import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

from ._calls import Handle, call
from ._compiled import new_key, wait_for_compiled_queries
from ._geometry import SavedFields, open_blocks
from ._library import lib
from ._locks import new_lock, no_fork, watch_forks
from ._names import Renames, name_in_slot
from ._runner import Runner

_POLL_SECONDS = 5e-5


class SharedWorld(Handle):
    """Edits and commits hold `_lock`. A query holds it only to commit and to join `_running`.

    Compiled functions query without Python, so once a world `_is_replayed`, each edit or block is committed at once.
    """

    def __init__(self) -> None:
        self._lock = new_lock()
        self._running: set[Runner] = set()
        self._edited = True
        self._renames = Renames()
        self._blocks: list[SavedFields] = []  # one for each open `editing` block, outermost first
        self._editor = 0  # the thread that is in those blocks
        self._key, self._is_replayed = new_key(self), False
        self._gate: Any = None  # an _xla.Gate, once JAX has compiled a query of this world
        watch_forks(self)

    @contextmanager
    def editing(self) -> Iterator[None]:
        """Makes the edits inside all or nothing.

        Other threads' queries wait for the block to end. If it raises, every edit inside is undone. Blocks may nest,
        and a query inside one sees the edits so far.
        """
        with self._lock, self._gate_closed():
            self._wait_for_queries()
            depth, keep = len(self._blocks), False
            saved: SavedFields = {}
            try:
                with no_fork():
                    call(lib.lw_world_begin_edits, self._handle)
                    self._blocks.append(saved)
                    self._editor = threading.get_ident()
                open_blocks.saved.append(saved)
                yield
                keep = True
            finally:
                open_blocks.saved = [other for other in open_blocks.saved if other is not saved]
                self._end_blocks(depth, keep)
                self._commit_if_replayed()

    def _gate_closed(self) -> AbstractContextManager[None]:
        return self._gate.closed() if self._gate and not self._blocks else nullcontext()

    def _commit_if_replayed(self) -> None:
        if self._is_replayed and not self._blocks:
            self._commit_edits()

    def _end_blocks(self, depth: int, keep: bool) -> None:
        with no_fork():
            while len(self._blocks) > depth:
                saved = self._blocks.pop()
                self._call(lib.lw_world_keep_edits if keep else lib.lw_world_undo_edits, edits=not keep)
                for field, values in () if keep else saved.items():
                    field.set(values)

    def _after_fork(self) -> None:
        """The other threads are gone, so their queries are over and their blocks will never end."""
        self._running.clear()
        self._gate = None
        if self._blocks and self._editor != threading.get_ident():
            self._end_blocks(0, keep=False)

    def _wait_for_queries(self) -> None:
        while self._running:
            time.sleep(_POLL_SECONDS)

    def _wait_for_compiled(self) -> None:
        if self._gate:
            wait_for_compiled_queries()

    def _call(self, function: Any, *arguments: Any, edits: bool = True) -> Any:
        with self._lock:
            if edits:
                self._wait_for_compiled()
            with no_fork():
                self._edited |= edits
                self._renames.before_edit(function, arguments)
                result = call(function, self._handle, *arguments)
            if edits:
                self._commit_if_replayed()
            return result

    def _name_at(self, env: int, slot: int) -> str | None:
        return name_in_slot(self._handle, env, slot)

    def commit(self) -> None:
        """Makes the edits visible now, and sorts obstacles that have moved far.

        Only a captured graph, which replays without Python, and poses from a GPU's memory have a use for this.
        """
        with self._lock:
            self._wait_for_queries()  # the library would wait too, but deaf to Ctrl-C
            self._call(lib.lw_world_commit, edits=False)
            self._edited = False

    def _commit_edits(self) -> None:
        if self._edited:
            self.commit()
