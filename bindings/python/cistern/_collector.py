"""A series of iterations, as the ranks of a communicator see it."""

from __future__ import annotations

import atexit
import itertools
import os
import sys
import time
import traceback
import weakref
from types import TracebackType
from typing import TYPE_CHECKING, Any, Callable, Literal

from . import _core
from ._arrays import Array, Data, assign, to_destination
from ._blocks import Block, block_for
from ._dataset import Dataset, without_gaps
from ._errors import Error, NotFoundError, UsageError
from ._history import History
from ._options import collector_options
from ._ranks import Result, check_together, handle_of, result_together, run_together
from ._reader import Path, Reader, Timeout, to_iteration, to_limits, wait_for
from ._writer import Writer

if TYPE_CHECKING:
    from mpi4py import MPI

_ACCESS = ("create", "append", "read_write", "read_only")  # In the order of `cistern::Access`.

_numbers = itertools.count()
_open: weakref.WeakValueDictionary[int, Collector] = weakref.WeakValueDictionary()
"""In the order of their making, which is the same on all ranks."""
_committing: set[Collector] = set()
"""Those with a background commit, which the garbage collector must not give up."""


class Collector:
    """Writes and reads the iterations of one series.

    Every call but `abandon` is collective: all ranks make it in the same order with the same
    arguments. A `with` block closes the collector, or abandons it on an exception.
    """

    def __init__(self, comm: MPI.Comm, name: Path,
                 access: Literal["create", "append", "read_write", "read_only"], *,
                 options: str | None = None, info: MPI.Info | None = None,
                 **settings: Any) -> None:
        """`name` is a base (`sim` gives `sim_100.h5`), a pattern (`sim_%06T.h5`), or one file.

        The keywords are settings, such as `compression="gzip"`, and those of rank 0 count. In
        their place, `options` may be JSON, TOML, or the name of such a file after an `@`. `info`
        has hints for MPI-IO.
        """
        def check() -> tuple[bytes, int, _core.Options, int | None]:
            if access not in _ACCESS:
                raise UsageError(f"access: expected one of {_ACCESS}, received {access!r}")
            text = options if comm.Get_rank() == 0 else None  # Only one rank has to read a file.
            return (os.fsencode(name), _ACCESS.index(access), collector_options(text, settings),
                    None if info is None else handle_of(info, "Info"))

        handle = handle_of(comm)
        self._core = _core.Collector(handle, *check_together(handle, check))
        self._number = next(_numbers)
        _open[self._number] = self

    def __enter__(self) -> Collector:
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None,
                 trace: TracebackType | None) -> Literal[False]:
        if error is None or (isinstance(error, SystemExit) and not error.code):
            self.close()
        else:
            self.abandon()
        return False

    def begin(self, iteration: int) -> Writer:
        """Starts an iteration, creating directories as needed. One may be open at a time."""
        number = self._checked(lambda: to_iteration(iteration))
        return Writer(self, self._core.begin(number), number)

    def history(self, name: str) -> History:
        """Starts or continues a history: `energy` of `out/sim` is the file `out/sim.energy.h5`."""
        def check() -> str:
            if not isinstance(name, str):
                raise UsageError(f"expected a history's name, received {type(name).__name__}")
            name.encode(errors="surrogateescape")
            return name

        return History(self, self._core.history(self._checked(check)))

    def read(self, iteration: int) -> Reader:
        """Opens a committed iteration. The reader's own calls are local."""
        return Reader(self._core.read(self._checked(lambda: to_iteration(iteration))))

    def restore(self, load: Callable[[Reader], object]) -> int | None:
        """Calls `load` with the newest iteration, and with older ones while any rank meets damage.

        Returns the one that loaded, or None for an empty series. `load` is local work, as in
        `together`, and must overwrite what an earlier call has left.
        """
        return run_together(self._core.restore, lambda core: load(Reader(core)))

    def read_into(self, dataset: Dataset, out: Array, block: Block) -> None:
        """As `Dataset.read_into` with an `indexed` block, but only one rank reads each byte."""
        def check() -> tuple[_core.Reader, str, Data, _core.Block]:
            if not isinstance(dataset, Dataset):
                raise UsageError(f"expected a Dataset, received {type(dataset).__name__}")
            to_destination(out)
            return (dataset._reader, dataset.name, to_destination(without_gaps(out)),
                    block_for(block, out))

        reader, name, data, rows = self._checked(check)
        self._core.read_into(reader, name, data, rows)
        if data[0] is not out:
            assign(out, data[0])

    def iterations(self) -> list[int]:
        """The committed iterations, ascending. One rank lists them, so all agree."""
        return self._core.iterations()

    def latest(self) -> int | None:
        return max(self.iterations(), default=None)

    def wait_for_next(self, after: int | None = None, timeout: Timeout = None) -> int | None:
        """The first iteration above `after`, or None if none comes within `timeout` seconds.

        If the ranks' timeouts differ, the shortest counts.
        """
        last, deadline = self._checked(lambda: to_limits(after, timeout))
        return wait_for(lambda: self._core.next_after(last), lambda: self._seconds_until(deadline))

    def together(self, work: Callable[[], Result]) -> Result:
        """Runs local work and returns its result, or raises the lowest failed rank's error on all.

        An exception that is not an `Error` arrives as a `PeerError` with its text.
        """
        return result_together(self._core.together, work)

    def remove(self, iteration: int) -> None:
        """Deletes an iteration."""
        self._core.remove(self._checked(lambda: to_iteration(iteration)))

    def remove_after(self, iteration: int) -> None:
        """Deletes all iterations above one, as after a restart from it."""
        self._core.remove_after(self._checked(lambda: to_iteration(iteration)))

    def wait(self) -> None:
        """Finishes a background commit, and raises its failure."""
        self._core.wait()
        _committing.discard(self)

    def close(self) -> None:
        """Finishes a background commit, and abandons an open iteration. Readers stay valid."""
        self._forget()
        self._core.close()

    def abandon(self) -> None:
        """Local. Closes without waiting for the other ranks, which get a `PeerError`."""
        self._forget()
        self._core.abandon()

    def _checked(self, check: Callable[[], Result]) -> Result:
        """Checks this rank's arguments, so that a bad one is an error on all ranks."""
        result = result_together(self._core.together, check, UsageError)
        _committing.discard(self)
        return result

    def _seconds_until(self, deadline: float) -> float:
        """0 on all ranks once any has passed its deadline."""
        def check() -> float:
            if not (seconds := deadline - time.monotonic()) > 0:
                raise NotFoundError("the time is up")
            return seconds

        try:
            return self._checked(check)
        except NotFoundError:
            return 0

    def _expect_background_commit(self) -> None:
        _committing.add(self)

    def _forget(self) -> None:
        _open.pop(self._number, None)
        _committing.discard(self)


@atexit.register
def _end_collectors() -> None:
    """Runs before mpi4py ends MPI. It waits for other ranks only to save a background commit."""
    has_failed = hasattr(sys, "last_value") and not hasattr(sys, "ps1")
    for collector in list(_open.values()):
        try:
            if collector in _committing and not has_failed:
                collector.close()
            else:
                collector.abandon()
        except Error:
            traceback.print_exc()


os.register_at_fork(after_in_child=_open.clear)
