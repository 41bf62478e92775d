"""Series, iterations and groups, for reading. None of it needs MPI."""

from __future__ import annotations

import bisect
import copyreg
import datetime
import math
import operator
import os
import pathlib
import time
from typing import Any, Callable, Iterable, Iterator, Mapping, NamedTuple, SupportsIndex, Union

from . import _core, _display
from ._dataset import Attributes, Dataset
from ._errors import ChangedError, FormatError, IoError, NotFoundError, UsageError

Path = Union[str, "os.PathLike[str]"]
Timeout = Union[float, datetime.timedelta, None]
"""Seconds, or None for no limit."""

_LONGEST_PAUSE_SECONDS = 0.25
_TRIES = 10

# In the order of `cistern::LinkInfo`'s enumerations.
_LINK_KINDS = ("hard", "soft", "external")
_LINK_TARGETS = ("dataset", "group", "named_type", "known_group", "nothing", "damaged",
                 "unreadable")


def to_iteration(number: SupportsIndex) -> int:
    if hasattr(number, "__index__") and 0 <= (iteration := operator.index(number)) < 2**64:
        return iteration
    raise UsageError(f"expected an iteration from 0 to 2**64 - 1, received {number!r}")


def to_threads(threads: SupportsIndex | None) -> int:
    """0 stands for the default."""
    if threads is None:
        return 0
    if not hasattr(threads, "__index__") or not 0 < operator.index(threads) < 2**32:
        raise UsageError(f"threads: expected a number of at least 1, received {threads!r}")
    return operator.index(threads)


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


def _reopen(origin: tuple[Any, ...]) -> _core.Reader:
    return _core.Reader.reopen(origin)


copyreg.pickle(_core.Reader, lambda core: (_reopen, (core.origin(),)))


class Link(NamedTuple):
    """A name in a file, and what it leads to."""

    path: str
    kind: str
    """`hard`, `soft` or `external`."""
    target: str
    """`dataset`, `group`, `named_type`, `known_group`, `nothing`, `damaged` or `unreadable`."""
    destination: str
    """Where a soft or external link points, in words."""
    same_as: str
    """The name under which a known group is listed with its members."""
    fault: str
    """Why it is damaged or unreadable."""


def _to_links(rows: Iterable[tuple[str, int, int, str, str, str]]) -> list[Link]:
    return [Link(path, _LINK_KINDS[kind], _LINK_TARGETS[target], *texts)
            for path, kind, target, *texts in rows]


class Group(Mapping[str, Any], _display.Shown):
    """Maps names to the datasets and groups within. A key may be a path, such as `fields/T`."""

    __eq__ = object.__eq__
    __hash__ = object.__hash__

    def __init__(self, core: _core.Reader, listed: dict[str, list[str]], name: str) -> None:
        """For the package's own use."""
        self._core = core
        self._listed = listed  # The iteration's sorted datasets and groups, once they were needed.
        self._prefix = name and name + "/"
        self.name = name
        """The path within the iteration."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Group, (self._core, {}, self.name)

    @property
    def attrs(self) -> Attributes:
        return Attributes(self._core, self.name)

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
        return Group(self._core, self._listed, path)

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and self._core.contains(self._path_of(name))

    def __iter__(self) -> Iterator[str]:
        datasets, groups = self._contents()
        return iter(sorted(name for name in datasets + groups if "/" not in name))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return f"<cistern.{type(self).__name__} {self.name or '/'!r}>"

    def _tables(self) -> Iterator[_display.Table]:
        return _display.group_tables(self)

    def _ipython_key_completions_(self) -> list[str]:
        return sorted(self.datasets() + self.groups())

    def datasets(self) -> list[str]:
        """The paths of the datasets at any depth below this group, sorted."""
        return self._contents()[0]

    def groups(self) -> list[str]:
        """The same for groups."""
        return self._contents()[1]

    def _path_of(self, name: str) -> str:
        if name and "/" not in name:
            return self._prefix + name
        return "/".join(filter(None, (self._prefix + name).split("/")))

    def _contents(self) -> tuple[list[str], list[str]]:
        """The datasets and the groups below this one."""
        datasets, groups = self._below("datasets"), self._below("groups")
        if datasets or groups or not self.name:
            return datasets, groups
        # The iteration's lists enter each group under one name only, and this may be another.
        own, *links = _to_links(self._core.links(self.name))
        for link in own, *links:
            if link.fault and (link.kind, link.target) != ("external", "damaged"):
                error = FormatError if link.target == "damaged" else IoError
                raise error(f"list {link.path!r}: {link.fault}")
            if link is not own and link.target in ("dataset", "group", "known_group"):
                path = link.path[len(own.path):].lstrip("/")
                (datasets if link.target == "dataset" else groups).append(path)
        return datasets, groups

    def _below(self, kind: str) -> list[str]:
        if kind not in self._listed:
            self._listed[kind] = sorted(getattr(self._core, kind)())
        paths = self._listed[kind]
        first = bisect.bisect_left(paths, self._prefix)
        end = bisect.bisect_left(paths, self.name + chr(ord("/") + 1)) if self.name else None
        return [path[len(self._prefix):] for path in paths[first:end]]


class Reader(Group):
    """A committed iteration, or any HDF5 file. Its calls are local, and any thread may make them.

    Its file takes no lock, and closes once the reader and all that came from it are gone. A
    pickle of it, or of a dataset, opens the file again, and refuses one that has changed meanwhile.
    """

    def __init__(self, core: _core.Reader) -> None:
        """For the package's own use."""
        super().__init__(core, {}, "")

    def __reduce__(self) -> tuple[Any, ...]:
        return Reader, (self._core,)

    @property
    def file_attrs(self) -> Attributes:
        """The attributes of the file's root group. `attrs` are those of the iteration."""
        return Attributes(self._core, None)

    @property
    def sealed(self) -> bool:
        """Whether all that is read from its file is checked against a seal."""
        return self._core.is_sealed()

    def links(self, start: str = "") -> list[Link]:
        """The object `start` and every link below it, sorted by path. No group is entered twice."""
        return _to_links(self._core.links(start))

    def __enter__(self) -> Reader:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Closes the file now. Its groups and datasets can no longer be read."""
        self._core.close()


def open_file(path: Path, threads: int | None = None, unchecked: bool = False) -> Reader:
    """Opens any HDF5 file. Names are relative to its root group. The rest is as for a `Series`."""
    return Reader(_core.Reader(os.fsencode(path), to_threads(threads), bool(unchecked)))


class Series(Mapping[int, Reader], _display.Shown):
    """Maps the numbers of committed iterations to readers. Each call looks at the disk afresh."""

    __eq__ = object.__eq__
    __hash__ = object.__hash__

    def __init__(self, name: Path, threads: int | None = None, unchecked: bool = False) -> None:
        """`name` is a base, a pattern or one file, as for a `Collector`. It need not exist yet.

        One read uses at most `threads` threads; by default, this process's share of the cores.
        With `unchecked`, seals are ignored, so damage may read as wrong values.
        """
        self.name = os.path.join(os.getcwd(), os.fsdecode(name))
        self._threads = threads
        self._unchecked = unchecked
        self._core = _core.Series(os.fsencode(self.name), to_threads(threads), bool(unchecked))

    def __reduce__(self) -> tuple[Any, ...]:
        return Series, (self.name, self._threads, self._unchecked)

    def __getitem__(self, iteration: SupportsIndex) -> Reader:
        try:
            number = to_iteration(iteration)
        except UsageError as error:
            raise NotFoundError(f"{error}; the newest is series[series.latest()]") from None
        return Reader(self._core.read(number))

    def __contains__(self, iteration: object) -> bool:
        return iteration in self._core.iterations()

    def __iter__(self) -> Iterator[int]:
        return iter(self.iterations())

    def __len__(self) -> int:
        return len(self.iterations())

    def __repr__(self) -> str:
        return f"cistern.Series({self.name!r})"

    def _tables(self) -> Iterator[_display.Table]:
        return _display.series_tables(self)

    def _ipython_key_completions_(self) -> list[int]:
        return self._core.iterations()

    def iterations(self) -> list[int]:
        """The committed iterations, ascending. A series that has no file is a `NotFoundError`."""
        found = self._core.iterations()
        if not found and not self.file(0).exists():  # The one file may be there, and empty.
            raise NotFoundError(f"there is no iteration to list: {self.name!r} names no file")
        return found

    def latest(self) -> int | None:
        """None if there is no iteration, or no such series yet."""
        return max(self._core.iterations(), default=None)

    def wait_for_next(self, after: int | None = None, timeout: Timeout = None) -> int | None:
        """The first iteration above `after`, or None if none comes within `timeout` seconds."""
        last, deadline = to_limits(after, timeout)
        return wait_for(
            lambda: next((found for found in self._core.iterations()
                          if last is None or found > last), None),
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
