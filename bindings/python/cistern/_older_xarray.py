"""Two things that current releases of xarray do, for older ones such as Debian 12's.

xarray gives an engine no hook for either, so its functions are wrapped. Each wrapper acts only
where the call would otherwise fail. A release that needs none is left alone.
"""

from __future__ import annotations

import contextlib
import functools
import os
from typing import Any

import xarray


def _allow_chunks_without_a_file() -> None:
    """`open_dataset(chunks=...)` asks for the time of the file, and `out/sim` is none."""
    time_of_file = getattr(xarray.backends.api, "_get_mtime", lambda source: None)

    def time_if_any(source: Any) -> Any:
        with contextlib.suppress(FileNotFoundError):
            return time_of_file(source)

    try:
        time_of_file(os.path.join(os.path.dirname(__file__), "no file"))
    except FileNotFoundError:
        setattr(xarray.backends.api, "_get_mtime", time_if_any)


def _allow_selecting_by_time() -> None:
    """`sel` wants an index. But with a second one along `iteration`, all arithmetic would fail."""
    select = xarray.Dataset.sel

    @functools.wraps(select)
    def sel(self: Any, indexers: Any = None, *arguments: Any, **options: Any) -> Any:
        is_by_time = ("time" in (indexers or options) and "time" in self.coords
                      and self["time"].dims == ("iteration",) and "time" not in self.xindexes)
        if not is_by_time:
            return select(self, indexers, *arguments, **options)
        found = select(self.set_xindex("time"), indexers, *arguments, **options)
        return found.drop_indexes("time") if "time" in found.xindexes else found

    try:
        xarray.Dataset(coords={"time": ("iteration", [0])}).sel(time=0)
    except KeyError:
        setattr(xarray.Dataset, "sel", sel)


@functools.lru_cache(maxsize=None)
def catch_up() -> None:
    _allow_chunks_without_a_file()
    _allow_selecting_by_time()
