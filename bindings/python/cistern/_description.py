"""What the data of a run means. `<cistern/detail/description.hpp>` explains each field."""

from __future__ import annotations

from typing import Any, Callable, Iterable, NamedTuple

import numpy as np

from . import _core
from ._arrays import Array
from ._reader import Link, Series, _to_links

_KINDS = ("plain", "particle", "node", "cell", "component", "mode")
_ROLES = ("data", "coordinate", "time", "structure")


class Axis(NamedTuple):
    length: int
    name: str  # Empty if it has none, like the other texts.
    kind: str  # One of _KINDS.
    owner: str
    coordinates: str  # A key of `Run.coordinates`.
    ruler: tuple[float, float] | None  # The origin and the spacing.
    units: str


class Variable(NamedTuple):
    path: str
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    chunks: tuple[int, ...]
    constant: Any  # None for a dataset.
    attributes: dict[str, Any]
    role: str  # One of _ROLES.
    axes: list[Axis]
    coordinates: list[str]
    record: str
    geometry: str
    grid_fault: str
    units: str
    scale_factor: float
    add_offset: float
    unit_si: float
    missing: list[Any]


class Time(NamedTuple):
    value: float
    units: str
    variable: str


class Run(NamedTuple):
    """Each list of `(begin, end, value)` is a track: one thing in the course of the run.

    It has that value in `iterations[begin:end]`, and is absent from all iterations in no span. A
    value that equals the one before is the same object.
    """

    iterations: list[int]
    origins: list[tuple[Any, ...]]  # For `_core.Reader.reopen`, which refuses a changed file.
    times: list[Time | None]
    variables: dict[str, list[tuple[int, int, Variable]]]
    coordinates: dict[str, list[tuple[int, int, Array]]]  # As stored; text is bytes.
    groups: dict[str, list[tuple[int, int, dict[str, Any]]]]  # Their attributes.
    file_attributes: list[tuple[int, int, dict[str, Any]]]
    skipped: dict[str, list[tuple[int, int, Link]]]


def _to_variable(fields: tuple[Any, ...]) -> Variable:
    axes = [Axis._make((*axis[:2], _KINDS[axis[2]], *axis[3:])) for axis in fields[7]]
    return Variable._make((*fields[:6], _ROLES[fields[6]], axes, *fields[8:]))


def _converted(tracks: dict[str, list[Any]], convert: Callable[[Any], Any]) -> dict[str, list[Any]]:
    for track in tracks.values():
        last = value = None
        for index, (begin, end, fields) in enumerate(track):
            if fields is not last:
                last, value = fields, convert(fields)
            track[index] = begin, end, value
    return tracks


def describe_run(series: Series, iterations: Iterable[int], start: str = "") -> Run:
    """Describes `start` and all below it, with its coordinates and the time wherever those lie."""
    numbers = list(iterations)
    origins, times, variables, coordinates, groups, file_attributes, skipped = _core.describe_run(
        series._core, numbers, start)
    return Run(numbers, origins, [time and Time._make(time) for time in times],
               _converted(variables, _to_variable), coordinates, groups, file_attributes,
               _converted(skipped, lambda link: _to_links([link])[0]))
