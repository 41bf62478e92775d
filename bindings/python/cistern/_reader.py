"""Series, iterations and groups, for reading. None of it needs MPI."""

from __future__ import annotations

import bisect
import datetime
import functools
import math
import operator
import os
import pathlib
import time
from typing import Any, Callable, Iterator, Mapping, SupportsIndex, Union

from . import _core
from ._dataset import Attributes, Dataset
from ._errors import ChangedError, FormatError, NotFoundError, UsageError

Path = Union[str, "os.PathLike[str]"]
Timeout = Union[float, datetime.timedelta, None]
"""Seconds, or None for no limit."""

_LONGEST_PAUSE_SECONDS = 0.25
_TRIES = 10


def to_iteration(number: SupportsIndex) -> int:
    if not hasattr(number, "__index__") or not 0 <= operator.index(number) < 2**64:
        raise UsageError(f"expected an iteration from 0 to 2**64 - 1, received {number!r}")
    return operator.index(number)


def to_limits(after: int | None, timeout: Timeout) -> tuple[int | None, float]:
    """The arguments of `wait_for_next`, with the timeout as a value of `time.monotonic`."""
    seconds = timeout.total_seconds() if isinstance(timeout, datetime.timedelta) else timeout
    return (None if after is None else to_iteration(after),
            math.inf if seconds is None else time.monotonic() + float(seconds))


def wait_for(find: Callable[[], int | None], seconds_left: Callable[[], float]) -> int | None:
    """Calls `find` until it has a result. It sleeps in Python, so that Ctrl-C ends it."""
    pause_seconds = 0.001
    failures = 0
    while True:
        left_seconds = seconds_left()
        try:
            found = find()
            failures = 0
        except (ChangedError, FormatError):  # The one file may be in the middle of a commit.
            found = None
            failures += 1
            if failures > _TRIES or not left_seconds > 0:
                raise
        if found is not None or not left_seconds > 0:
            return found
        time.sleep(min(pause_seconds, left_seconds))
        pause_seconds = min(2 * pause_seconds, _LONGEST_PAUSE_SECONDS)


class _Contents:
    """The sorted paths in an iteration, which never change. They are listed when first needed."""

    def __init__(self, core: _core.Reader) -> None:
        self._core = core

    @functools.cached_property
    def datasets(self) -> list[str]:
        return sorted(self._core.datasets())

    @functools.cached_property
    def groups(self) -> list[str]:
        return sorted(self._core.groups())


class Group(Mapping[str, Any]):
    """Maps names to the datasets and groups within. A key may be a path, such as `fields/T`."""

    __eq__ = object.__eq__
    __hash__ = object.__hash__

    def __init__(self, core: _core.Reader, contents: _Contents, name: str) -> None:
        """For the package's own use."""
        self._core = core
        self._contents = contents
        self._prefix = name and name + "/"
        self.name = name
        """The path within the iteration."""
        self.attrs = Attributes(core, name)

    def __getitem__(self, name: str) -> Any:
        """A `Dataset` or a `Group`."""
        if not isinstance(name, str):
            raise NotFoundError(f"expected the name of a dataset or a group, received {name!r}")
        path = self._path_of(name)
        try:
            return Dataset(self._core, path)
        except NotFoundError:
            if not self._core.contains(path):
                raise
        return Group(self._core, self._contents, path)

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and self._core.contains(self._path_of(name))

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(name for name in self.datasets() + self.groups() if "/" not in name))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return f"<cistern.{type(self).__name__} {self.name or '/'!r}>"

    def datasets(self) -> list[str]:
        """The paths of the datasets at any depth below this group, sorted."""
        return self._below(self._contents.datasets)

    def groups(self) -> list[str]:
        """The same for groups."""
        return self._below(self._contents.groups)

    def _path_of(self, name: str) -> str:
        return "/".join(filter(None, (self._prefix + name).split("/")))

    def _below(self, paths: list[str]) -> list[str]:
        first = bisect.bisect_left(paths, self._prefix)
        end = bisect.bisect_left(paths, self.name + chr(ord("/") + 1)) if self.name else None
        return [path[len(self._prefix):] for path in paths[first:end]]


class Reader(Group):
    """A committed iteration, or any HDF5 file. Its calls are local, and any thread may make them.

    Its file takes no lock, and closes once the reader and all that came from it are gone.
    """

    def __init__(self, core: _core.Reader) -> None:
        """For the package's own use."""
        super().__init__(core, _Contents(core), "")
        self.file_attrs = Attributes(core, None)
        """The attributes of the file's root group. `attrs` are those of the iteration."""

    def __enter__(self) -> Reader:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Closes the file now. Its groups and datasets can no longer be read."""
        self._core.close()


def open_file(path: Path) -> Reader:
    """Opens any HDF5 file. Names are relative to its root group."""
    return Reader(_core.Reader(os.fsencode(path)))


class Series(Mapping[int, Reader]):
    """Maps the numbers of committed iterations to readers. Each call looks at the disk afresh."""

    __eq__ = object.__eq__
    __hash__ = object.__hash__

    def __init__(self, name: Path) -> None:
        """`name` is a base, a pattern or one file, as for a `Collector`. It need not exist yet."""
        self.name = os.path.join(os.getcwd(), os.fsdecode(name))
        self._core = _core.Series(os.fsencode(self.name))

    def __reduce__(self) -> tuple[Any, ...]:
        return Series, (self.name,)

    def __getitem__(self, iteration: SupportsIndex) -> Reader:
        try:
            number = to_iteration(iteration)
        except UsageError as error:
            raise NotFoundError(f"{error}; the newest is series[series.latest()]") from None
        return Reader(self._core.read(number))

    def __contains__(self, iteration: object) -> bool:
        return iteration in self._so_far()

    def __iter__(self) -> Iterator[int]:
        return iter(self.iterations())

    def __len__(self) -> int:
        return len(self.iterations())

    def __repr__(self) -> str:
        return f"cistern.Series({self.name!r})"

    def iterations(self) -> list[int]:
        """The committed iterations, ascending. A series that has no file is a `NotFoundError`."""
        return self._core.iterations()

    def latest(self) -> int | None:
        """None if there is no iteration, or no such series yet."""
        return max(self._so_far(), default=None)

    def wait_for_next(self, after: int | None = None, timeout: Timeout = None) -> int | None:
        """The first iteration above `after`, or None if none comes within `timeout` seconds."""
        last, deadline = to_limits(after, timeout)
        return wait_for(
            lambda: next((found for found in self._so_far() if last is None or found > last), None),
            lambda: deadline - time.monotonic())

    def file(self, iteration: int) -> pathlib.Path:
        """The file that holds, or would hold, an iteration."""
        return pathlib.Path(os.fsdecode(self._core.file(to_iteration(iteration))))

    def remove(self, iteration: int) -> None:
        """Deletes an iteration."""
        self._core.remove(to_iteration(iteration))

    def recover(self) -> bool:
        """Makes one file of all iterations readable for other programs after a killed job.

        Returns whether that was needed. Cistern itself needs no such call.
        """
        return self._core.recover()

    def _so_far(self) -> list[int]:
        try:
            return self.iterations()
        except NotFoundError:
            return []
