"""Writing one iteration."""

from __future__ import annotations

from types import TracebackType
from typing import TYPE_CHECKING, Any, Literal, Mapping, NamedTuple, SupportsFloat

from numpy.typing import ArrayLike, DTypeLike

from . import _core
from ._arrays import stored_type, to_data
from ._blocks import Block, Extents, block_for
from ._errors import Error, explain
from ._options import dataset_options
from ._reader import to_iteration

if TYPE_CHECKING:
    from ._collector import Collector


class Tally(NamedTuple):
    """One number from each rank, summed up."""

    before: int  # The sum over lower ranks.
    total: int
    largest: int


class PhaseTime(NamedTuple):
    """The time that one phase took on this rank, and on the rank that took longest."""

    seconds: float
    slowest_seconds: float
    slowest_rank: int


class WriteStats(NamedTuple):
    """Where an iteration's bytes and time went."""

    engine: str
    bytes_in: int
    bytes_stored: int
    rounds: int
    wait: PhaseTime
    plan: PhaseTime
    compress: PhaseTime
    metadata: PhaseTime
    write: PhaseTime
    publish: PhaseTime


class Checked:
    """A `with` block in which an exception becomes an error of the next round, on every rank.

    The other ranks of a collective call are waiting for that round, so it then runs at once.
    """

    __slots__ = ("_writer", "_what", "_name", "_is_collective")

    def __init__(self, step: Writer, what: str, name: object, collective: bool = False) -> None:
        self._writer = step._core
        self._what = what
        self._name = name
        self._is_collective = collective

    def __enter__(self) -> _core.Writer:
        return self._writer

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> bool:
        if not isinstance(error, Exception):
            return False
        try:
            if isinstance(error, MemoryError):
                self._writer.run_out_of_memory()
            else:
                self._writer.reject(f"{self._what} {self._name!r}: {explain(error)}")
        except Error as ended:  # The iteration is over, and all ranks know why.
            raise ended from None
        if self._is_collective:
            self._writer.flush()
        return True


class Writer:
    """An iteration in the making, from `Collector.begin`.

    A `with` block commits it, or abandons it on an exception. Local calls do not raise for bad
    arguments: the next collective call does, on every rank. Any error fails the iteration.

    The keywords `options` are the settings of one dataset: `chunks`, `compression`, `resizable`,
    `store_as`, `tolerance`, `significant_bits`, `fill` and `dimensions`.
    """

    def __init__(self, collector: Collector, core: _core.Writer, iteration: int) -> None:
        """For the package's own use."""
        self._collector = collector
        self._core = core
        self._is_open = True
        self.id = iteration
        """The iteration's number."""

    def __enter__(self) -> Writer:
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None,
                 trace: TracebackType | None) -> Literal[False]:
        try:
            if error is None and self._is_open:
                self.commit()
        finally:
            self.abandon()
        return False

    def write(self, name: str, data: ArrayLike, block: Block | None = None, *,
              attrs: Mapping[str, ArrayLike] | None = None, **options: Any) -> None:
        """Collective. Writes this rank's array, which is not copied and is free on return.

        Without a block, the ranks' arrays follow each other along axis 0, and a single value
        makes a dataset without axes. A rank with nothing to give passes an empty array.
        """
        with Checked(self, "dataset", name, collective=True) as core:
            self._set_attributes(name, attrs)
            typed = to_data(data)
            core.write(name, typed, block_for(block, typed[0]), dataset_options(options))

    def put(self, name: str, data: ArrayLike, block: Block | None = None, *,
            attrs: Mapping[str, ArrayLike] | None = None, copy: bool = True,
            **options: Any) -> None:
        """Local. Queues a copy of an array for the next round.

        With `copy=False` it borrows the array, and keeps it alive. Then leave its values alone
        until that round returns; after `commit_async`, until the collector's next call.
        """
        with Checked(self, "dataset", name) as core:
            self._set_attributes(name, attrs)
            typed = to_data(data, copy)
            core.put(name, typed, block_for(block, typed[0]), dataset_options(options))

    def write_slice(self, name: str, data: ArrayLike, block: Block | None,
                    cuts: Mapping[int, int], **options: Any) -> None:
        """Collective. Writes a plane or a line of a field that is given as for `write`.

        `cuts` fixes axes at indices of the whole field: `{0: 32}` selects `field[32]`.
        """
        with Checked(self, "dataset", name, collective=True) as core:
            typed = to_data(data)
            core.write_slice(name, typed, block_for(block, typed[0]), dict(cuts),
                             dataset_options(options))

    def write_coarsened(self, name: str, data: ArrayLike, block: Block | None, factors: Extents,
                        **options: Any) -> None:
        """Collective. Writes the means of boxes of `factors` cells of a field."""
        with Checked(self, "dataset", name, collective=True) as core:
            typed = to_data(data)
            core.write_coarsened(name, typed, block_for(block, typed[0]), factors,
                                 dataset_options(options))

    def set_attribute(self, path: str, name: str, value: ArrayLike) -> None:
        """Local. Describes a dataset, a group, or the iteration (`""`). One rank is enough."""
        with Checked(self, "attribute", name) as core:
            core.set_attribute(path, name, to_data(value))

    def set_file_attribute(self, name: str, value: ArrayLike) -> None:
        """Local. Describes the file's root group."""
        with Checked(self, "attribute", name) as core:
            core.set_attribute(None, name, to_data(value))

    def remove_attribute(self, path: str, name: str) -> None:
        """Local. Removes an attribute at the commit."""
        with Checked(self, "attribute", name) as core:
            core.remove_attribute(path, name)

    def remove_file_attribute(self, name: str) -> None:
        """Local. Removes an attribute of the file's root group at the commit."""
        with Checked(self, "attribute", name) as core:
            core.remove_attribute(None, name)

    def set_time(self, time: SupportsFloat, units: str | None = None) -> None:
        """Local. States the iteration's physical time. One rank is enough.

        The units are spelt as in the CF conventions: `"s"`, `"days since 2000-01-01"`.
        """
        with Checked(self, "attribute", "time") as core:
            core.set_time(time, "" if units is None else units)

    def declare(self, name: str, shape: Extents, dtype: DTypeLike, **options: Any) -> None:
        """Local. A dataset that reads as zeros, or as its `fill`, until blocks are placed in it."""
        with Checked(self, "dataset", name) as core:
            core.declare(name, stored_type(dtype), shape, dataset_options(options))

    def resize(self, name: str, shape: Extents) -> None:
        """Local. Grows or cuts a resizable dataset, before the next round writes its blocks."""
        with Checked(self, "dataset", name) as core:
            core.resize(name, shape)

    def remove(self, path: str, *, missing_ok: bool = False) -> None:
        """Local. Unlinks a dataset or a group, before the next round writes its blocks."""
        with Checked(self, "remove", path) as core:
            core.remove(path, bool(missing_ok))

    def reuse(self, path: str, iteration: int) -> None:
        """Local. Links to what an earlier iteration has at `path`, in place of writing it again."""
        with Checked(self, "reuse", path) as core:
            core.reuse(path, to_iteration(iteration))

    def reject(self, reason: str) -> None:
        """Local. Makes the next round raise a `UsageError` with this text on every rank."""
        self._core.reject(str(reason))

    def tally(self, name: str, value: int) -> Tally:
        """Collective. A flush that also sums up one number from each rank."""
        with Checked(self, "tally", name, collective=True) as core:
            sums = core.tally(name, value)
        return Tally(*sums)

    def flush(self) -> None:
        """Collective. One round: writes all that is queued."""
        self._core.flush()

    def commit(self) -> None:
        """Collective. Flushes, waits for the other ranks' rounds, and publishes the file."""
        self._is_open = False
        self._core.commit()

    def commit_async(self) -> None:
        """Collective. As `commit`, but returns while a thread is still writing what was queued.

        The collector's next call, such as `wait` or `close`, finishes it and raises its failure.
        """
        self._is_open = False
        self._collector._expect_background_commit()
        self._core.commit_async()

    def abandon(self) -> None:
        """Local, and never waits. Gives the iteration up; the other ranks get a `PeerError`."""
        self._is_open = False
        self._core.abandon()

    def stats(self) -> WriteStats:
        """Local. This rank's figures so far; once the iteration is published, those of all."""
        engine, bytes_in, bytes_stored, rounds, phases = self._core.stats()
        return WriteStats(engine, bytes_in, bytes_stored, rounds, *map(PhaseTime._make, phases))

    def _set_attributes(self, path: str, attrs: Mapping[str, ArrayLike] | None) -> None:
        if attrs is not None:
            for name, value in attrs.items():
                self.set_attribute(path, name, value)
