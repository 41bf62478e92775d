"""The engine "cistern" of `xarray.open_dataset`: a whole series, read lazily."""

from __future__ import annotations

import collections
import contextlib
import functools
import hashlib
import itertools
import os
import posixpath
from typing import Any, Hashable, Iterable, NamedTuple

import numpy as np
import xarray
from xarray.backends import BackendEntrypoint, api
from xarray.core.indexing import LazilyIndexedArray

from . import _core
from ._arrays import Array
from ._dataset import has_raw_bytes
from ._errors import Error, MismatchError, NotFoundError, UsageError
from ._reader import Path, Series, to_iteration
from ._stacks import AttributeStack, CoordinateStack, Stack, VariableStack, have_same_values
from ._variables import Axis, Iteration, Variable, readable

__all__ = ["CisternBackend"]

_ITERATION = "iteration"


def _common(tables: list[dict[str, Any]]) -> dict[str, Any]:
    """The attributes on which the scanned iterations do not disagree."""
    merged = {name: value for table in tables for name, value in table.items()}
    return {name: value for name, value in merged.items()
            if all(have_same_values(table.get(name, value), value) for table in tables)}


def _widened(name: str, dtypes: Iterable[np.dtype[Any]], is_padded: bool,
             is_scaled: bool = False) -> np.dtype[Any]:
    """A type that holds all of these, and NaN or the values in SI if it has to."""
    dtype, *others = dict.fromkeys(dtypes)
    try:
        dtype = np.result_type(dtype, *others) if others else dtype
    except TypeError:
        raise _unlike(name, f"the types {', '.join(map(str, [dtype, *others]))}") from None
    if dtype.kind == "U":
        return np.dtype(object)
    if is_padded and dtype.names:
        return np.dtype([(member, _widened(name, [dtype[member].base], True), dtype[member].shape)
                         for member in dtype.names])
    if (is_padded and dtype.kind in "biu") or (is_scaled and dtype.kind in "biufc"):
        return np.result_type(dtype, np.float64)
    return dtype


def _unlike(name: str, what: str) -> MismatchError:
    return MismatchError(f"{name!r} has {what}, which no one array can hold; leave it out with "
                         "drop_variables, or choose iterations")


def _signature(axis: Axis) -> Hashable:
    return axis.length, None if axis.values is None else axis.values.tobytes()


class _Outline(NamedTuple):
    """A variable in one iteration, without its values or its file."""

    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    scale: float
    axes: list[Axis]


class _Builder:
    """Lays out a dataset after what some iterations hold."""

    def __init__(self, series: Series, iterations: Array, group: str) -> None:
        self._series = series
        self._iterations = iterations
        self._group = group
        self._scanned = 0
        self._variables: dict[str, dict[int, _Outline]] = {}
        self._measured: collections.Counter[str] = collections.Counter()
        self._axes: dict[Hashable, Axis] = {}  # One copy of each, however many iterations have it.
        self._variable_attrs: dict[str, list[dict[str, Any]]] = {}
        self._attrs: list[dict[str, Any]] = []
        self._numbers: dict[str, list[Any]] = {}
        self._times: set[str] = set()
        self._names = {_ITERATION}
        self._dimensions: dict[Hashable, str] = {}
        self._coords: dict[str, Any] = {_ITERATION: iterations}

    def scan(self, number: int, dropped: set[str]) -> None:
        """Learns all that an iteration holds."""
        iteration = Iteration(self._series[number])
        reader = iteration.reader
        self._scanned += 1
        for path in iteration.paths(self._group):
            variable = None if self._relative(path) in dropped else iteration.variable(path)
            if variable is not None and not has_raw_bytes(variable.values.dtype):
                self._note(path, number, variable)
                self._variable_attrs.setdefault(path, []).append(
                    iteration.attributes(path, variable))
        attrs = readable(reader.attrs)
        for name, value in attrs.items():
            if np.size(value) == 1 and (single := np.ravel(value)[0]).dtype.kind in "iuf":
                self._numbers.setdefault(name, []).append(single)
        self._times.update(filter(iteration.is_time, attrs))
        if self._group and self._group in reader:
            attrs.update(readable(reader[self._group].attrs))
        self._attrs.append({**readable(reader.file_attrs), **attrs})

    def measure(self, numbers: Iterable[int]) -> None:
        """Looks up in further iterations the variables whose shapes have been seen to change.

        A sample says nothing of their largest shape, as with the number of particles.
        """
        changing = [path for path, seen in self._variables.items()
                    if len({outline.shape for outline in seen.values()}) > 1]
        for number in numbers if changing else ():
            iteration = Iteration(self._series[number])
            self._measured.update(changing)
            for path in changing:
                if (variable := iteration.variable(path)) is not None:
                    self._note(path, number, variable)

    def build(self) -> xarray.Dataset:
        coordinates = {axis.path for seen in self._variables.values()
                       for variable in seen.values() for axis in variable.axes}
        # The outer groups come first, and so keep the plain names of their axes.
        paths = sorted(self._variables.keys() - coordinates, key=lambda p: (p.count("/"), p))
        if self._group and not self._variables:
            raise NotFoundError(f"no scanned iteration has datasets in the group {self._group!r}")
        names = [self._unique(self._relative(path)) for path in paths]
        variables = {name: self._variable(path) for name, path in zip(names, paths)}

        attrs = _common(self._attrs)
        for name, values in self._numbers.items():
            if name == "time" or name in self._times or len(set(values)) > 1:
                attrs.pop(name, None)
                dtype = _widened(name, (value.dtype for value in values),
                                 len(values) < self._scanned, name in self._times)
                stack = AttributeStack(self._series, self._iterations, name, (), dtype)
                self._coords[self._unique(name)] = self._lazy(
                    [], stack, {"units": "s"} if name in self._times else {})
        return xarray.Dataset(variables, self._coords, attrs)

    def _note(self, path: str, number: int, variable: Variable) -> None:
        axes = [self._axes.setdefault((axis.name, axis.path, _signature(axis)), axis)
                for axis in variable.axes]
        self._variables.setdefault(path, {})[number] = _Outline(
            variable.values.shape, variable.values.dtype, variable.scale, axes)

    def _relative(self, path: str) -> str:
        return path[len(self._group):].lstrip("/")

    def _unique(self, name: str) -> str:
        candidates = itertools.chain([name], (f"{name}_{number}" for number in itertools.count(1)))
        free = next(candidate for candidate in candidates if candidate not in self._names)
        self._names.add(free)
        return free

    def _lazy(self, dimensions: list[str], stack: Stack, attrs: dict[str, Any]) -> xarray.Variable:
        return xarray.Variable((_ITERATION, *dimensions), LazilyIndexedArray(stack), attrs,
                               encoding={"preferred_chunks": {_ITERATION: 1}})

    def _variable(self, path: str) -> xarray.Variable:
        seen = self._variables[path]
        shapes = {outline.shape for outline in seen.values()}
        if len(set(map(len, shapes))) > 1:
            examples = {len(shape): shape for shape in sorted(shapes)}
            raise _unlike(path, f"shapes such as {list(examples.values())}")
        extents = tuple(map(max, zip(*shapes)))
        dtype = _widened(path, (outline.dtype for outline in seen.values()),
                         len(shapes) > 1 or len(seen) < self._scanned + self._measured[path],
                         any(outline.scale != 1 for outline in seen.values()))
        axes = [self._dimension(path, axis, frozenset(shapes)) for axis in range(len(extents))]
        stack = VariableStack(self._series, self._iterations, path, extents, dtype,
                              [fixed for _, fixed in axes])
        return self._lazy([name for name, _ in axes], stack, _common(self._variable_attrs[path]))

    def _dimension(self, path: str, index: int, shapes: Hashable) -> tuple[str, Array | None]:
        """The name of a variable's axis, and its coordinates if they never change."""
        axes = {number: seen.axes[index] for number, seen in self._variables[path].items()}
        located = [axis for axis in axes.values() if axis.values is not None]
        first = (located or list(axes.values()))[0]
        is_fixed = (all(axis.length == first.length for axis in axes.values())
                    and all(have_same_values(axis.values, first.values) for axis in located))

        # Variables share a dimension only where it is the same in every respect.
        key: Hashable
        if first.name is None:
            key = posixpath.dirname(path), shapes, index
        elif is_fixed:
            key = first.name, _signature(first)
        else:
            key = first.name, tuple((number, _signature(axis)) for number, axis in axes.items())

        if key not in self._dimensions:
            unnamed = (f"dim_{number}" for number in itertools.count())
            name = self._dimensions[key] = self._unique(
                first.name or next(name for name in unnamed if name not in self._names))
            if first.values is not None and is_fixed:
                self._coords[name] = xarray.Variable((name,), first.values, first.attrs)
            elif first.values is not None:
                longest = max(axis.length for axis in axes.values())
                stack = CoordinateStack(self._series, self._iterations, path, (longest,),
                                        _widened(name, [first.values.dtype], True), index)
                self._coords[self._unique(f"{name}_values")] = self._lazy([name], stack,
                                                                          first.attrs)
        return self._dimensions[key], first.values if is_fixed else None


def _state_of(series: Series) -> str:
    """A text that changes whenever a file of the series comes, goes, or is written again.

    The time of their directory would not do: on Lustre it has whole seconds.
    """
    digest = hashlib.sha256()
    for path in dict.fromkeys(map(series.file, series)):
        with contextlib.suppress(FileNotFoundError):  # A job may just have removed it.
            file = path.stat()
            digest.update(repr((path, file.st_ino, file.st_size, file.st_mtime_ns)).encode())
    return digest.hexdigest()


@functools.lru_cache(maxsize=None)
def _name_tasks_after_the_files() -> None:
    """With `chunks`, xarray names dask's tasks after the time at which the file was modified.

    A name such as `out/sim` is no file. Older releases then fail, and newer ones take a series
    that has grown for the same as before. They offer no hook, so this wraps their function.
    """
    time_of_file: Any = getattr(api, "_get_mtime", None)
    if time_of_file is None:
        return

    def state_of(source: Any) -> Any:
        if isinstance(source, Series):
            return _state_of(source)
        name = os.path.expanduser(source) if isinstance(source, (str, os.PathLike)) else None
        if name and not os.path.isfile(name):
            # A URL or a directory may belong to another engine, which must not get these errors.
            with contextlib.suppress(Error if os.path.isdir(name) else NotFoundError, UsageError):
                return _state_of(Series(name))
        return time_of_file(source)

    setattr(api, "_get_mtime", state_of)


class CisternBackend(BackendEntrypoint):
    """Opens a series as one dataset, whose variables have the axis `iteration` first."""

    description = "Open a series of Cistern, libSplash or openPMD files, with an iteration axis"
    open_dataset_parameters = ("filename_or_obj", "drop_variables", "group", "iterations", "scan")

    def guess_can_open(self, filename_or_obj: Any) -> bool:
        return isinstance(filename_or_obj, Series)

    def open_dataset(self, filename_or_obj: Path | Series, *,
                     drop_variables: str | Iterable[str] | None = None, group: str = "",
                     iterations: Iterable[int] | None = None,
                     scan: int | None = 16) -> xarray.Dataset:
        """Opens the datasets below `group`, in all iterations or in the chosen ones.

        It learns the variables from `scan` evenly spread iterations, or from all if that is None.
        Where those differ in a variable's shape, it looks that shape up in all.
        """
        series = filename_or_obj
        if not isinstance(series, Series):
            series = Series(os.path.expanduser(series))
        _name_tasks_after_the_files()
        present = series.iterations()
        if iterations is None:
            _core.warn_of_two_runs(os.fsencode(series.name))
        numbers = present if iterations is None else list(map(to_iteration, iterations))
        if absent := set(numbers).difference(present):
            raise NotFoundError(f"there is no iteration {min(absent)} in {series.name!r}")
        if not numbers:
            raise NotFoundError(f"there is no iteration to open in {series.name!r}")
        if scan is not None and scan < 1:
            raise UsageError(f"scan: expected at least 1, or None, received {scan}")

        dropped = {drop_variables} if isinstance(drop_variables, str) else set(drop_variables or ())
        labels = np.array(numbers, np.int64 if max(numbers) < 2**63 else np.uint64)
        builder = _Builder(series, labels, (group or "").strip("/"))
        count = min(scan or len(numbers), len(numbers))
        places = np.linspace(0, len(numbers) - 1, count).round().astype(int)
        sample = dict.fromkeys(numbers[place] for place in places)
        for number in sample:
            builder.scan(number, dropped)
        builder.measure(number for number in dict.fromkeys(numbers) if number not in sample)
        return builder.build().drop_vars(dropped, errors="ignore")
