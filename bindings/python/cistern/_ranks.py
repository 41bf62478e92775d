"""mpi4py's communicators, and turning one rank's exception into an error on all."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any, Callable, TypeVar

from . import _core
from ._errors import Error, OutOfMemoryError, PeerError, UsageError, explain

if TYPE_CHECKING:
    from mpi4py import MPI

Result = TypeVar("Result")


def _first_line(version: str) -> str:
    return " ".join(version.replace("\0", "").strip().partition("\n")[0].split())


def handle_of(item: object, class_name: str = "Comm") -> int:
    """The Fortran handle of an object of mpi4py, if that uses the same MPI as Cistern."""
    version, handle_bytes, is_initialized = _core.describe_mpi()
    mpi = sys.modules.get("mpi4py.MPI")  # Importing it would start MPI.
    if mpi is None or not isinstance(item, getattr(mpi, class_name)):
        raise UsageError(f"expected an mpi4py.MPI.{class_name}, received {type(item).__name__}")

    # Whichever library was loaded first may answer for both, so the size of a handle counts too.
    theirs, ours = _first_line(mpi.Get_library_version()), _first_line(version)
    if (theirs, mpi._sizeof(mpi.Comm), mpi.Is_initialized()) != (ours, handle_bytes,
                                                                 is_initialized):
        raise UsageError(
            f'mpi4py uses "{theirs}", but Cistern was built on another MPI'
            + (f', "{ours}"' if ours != theirs else "")
            + ". Build mpi4py with Cistern's: MPICC=/path/to/mpicc pip install --force-reinstall "
              "--no-cache-dir --no-binary mpi4py mpi4py")
    if not is_initialized or mpi.Is_finalized():
        raise UsageError("MPI is not running: call MPI.Init first, or read with cistern.Series")
    handle: Any = item
    return int(handle.py2f())


def run_together(collective: Callable[[_core.Callback], Result], work: Callable[..., object],
                 otherwise: type[Error] = PeerError) -> Result:
    """Makes a collective call of the library, which calls `work` back and shares its failure.

    An exception that is no `Error` arrives as `otherwise`, and on its own rank it is the cause of
    that. A `KeyboardInterrupt` or `SystemExit` stays what it is on its own rank.
    """
    raised: list[BaseException] = []

    def attempt(*arguments: object) -> tuple[int, str] | None:
        raised.clear()
        try:
            work(*arguments)
            return None
        except BaseException as error:
            raised.append(error)
            if isinstance(error, Error):
                return error.code, error.message
            if isinstance(error, MemoryError):
                return OutOfMemoryError.code, "out of memory"
            code = otherwise.code if isinstance(error, Exception) else PeerError.code
            return code, explain(error)

    try:
        return collective(attempt)
    except Error as common:
        if raised and not isinstance(raised[0], Exception):
            raise raised.pop() from None
        raise common from (raised.pop() if raised else None)


def result_together(collective: Callable[[_core.Callback], None], work: Callable[[], Result],
                    otherwise: type[Error] = PeerError) -> Result:
    """The same, but it returns what `work` has returned."""
    results: list[Result] = []
    run_together(collective, lambda: results.append(work()), otherwise)
    return results[0]


def check_together(comm: int, check: Callable[[], Result]) -> Result:
    """Checks a constructor's arguments, where there is no collector yet."""
    return result_together(lambda work: _core.together(comm, work), check, UsageError)


def together(comm: MPI.Comm, work: Callable[[], Result]) -> Result:
    """Collective. As `Collector.together`, for work that comes before there is a collector."""
    handle = handle_of(comm)
    return result_together(lambda attempt: _core.together(handle, attempt), work)
