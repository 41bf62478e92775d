"""A table with a row of numbers for each step of a run."""

from __future__ import annotations

from typing import TYPE_CHECKING, SupportsFloat, SupportsIndex

from . import _core
from ._errors import Error, explain

if TYPE_CHECKING:
    from ._collector import Collector


class History:
    """From `Collector.history`. `cistern.open_file` and `xarray.open_dataset` read its file.

    Rows are buffered. They are written at the first `add` after 2 s, before every commit of the
    collector, and when that closes.
    """

    def __init__(self, collector: Collector, core: _core.History) -> None:
        """For the package's own use."""
        self._collector = collector  # Its end would be that of the history.
        self._core = core

    def add(self, iteration: SupportsIndex, /, **columns: SupportsFloat | None) -> None:
        """Local, and only the rows of rank 0 count. A column that a row lacks holds NaN.

        An `iteration` at or below the last one replaces the rows from there on, as after a restart.
        The collector's next collective call raises for a bad row or a failed write, on every rank.
        """
        try:
            self._core.add(iteration, columns)
        except Exception as error:
            try:
                self._core.reject(explain(error))
            except Error as closed:
                raise closed from None
