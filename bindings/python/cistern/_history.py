"""A table with a row of numbers for each step of a run."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Callable, Protocol, SupportsFloat, SupportsIndex

from . import _core
from ._errors import Error, explain

if TYPE_CHECKING:
    from ._collector import Collector


class _Add(Protocol):
    def __call__(self, iteration: SupportsIndex, /, **columns: SupportsFloat | None) -> None: ...


def _defer(collector: Collector, core: _core.History, fail: Callable[[], None]) -> None:
    """Hands what `fail` raises to the next collective call of the `collector`."""
    try:
        fail()
    except Exception as error:
        try:
            core.reject(explain(error))
        except Error as closed:
            raise closed from None


class History:
    """From `Collector.history`. `cistern.open_file` and `xarray.open_dataset` read its file.

    Rows are buffered. They are written at the first `add` after 2 s, before every commit of the
    collector, and when that closes.
    """

    def __init__(self, collector: Collector, core: _core.History) -> None:
        """For the package's own use. It keeps the collector, whose end would be its own."""
        self._add = core.adder(functools.partial(_defer, collector, core))

    @functools.cached_property
    def add(self) -> _Add:
        """`add(iteration, /, **columns)` is local, and only the rows of rank 0 count.

        An `iteration` at or below the last one replaces the rows from there on, as after a restart.
        A column that a row lacks holds NaN. The collector's next collective call raises for a bad
        row or a failed write, on every rank.
        """
        return self._add
