"""One iteration's arrays as labelled variables: axes, coordinates and units."""

from __future__ import annotations

import functools
import posixpath
from typing import Any, NamedTuple

import numpy as np

from ._arrays import Array
from ._dataset import Attributes, Dataset
from ._errors import NotFoundError, UnsupportedError
from ._reader import Group, Reader

# In the order of openPMD's unitDimension.
_BASE_UNITS = ("m", "kg", "s", "A", "K", "mol", "cd")


class Axis(NamedTuple):
    name: str | None
    length: int
    values: Array | None = None  # The coordinates.
    attrs: dict[str, Any] = {}  # Those of the coordinates.
    path: str | None = None  # The dataset that holds them.


class Variable(NamedTuple):
    """A dataset, or a constant of openPMD, in one iteration."""

    values: Dataset | Array
    axes: list[Axis]
    scale: float = 1  # From the stored values to SI.
    record: str | None = None  # Of openPMD.


def readable(attrs: Attributes) -> dict[str, Any]:
    """Leaves out those that NumPy has no type for. `unit` also goes by xarray's name, `units`."""
    values = {}
    for name in attrs:
        try:
            values[name] = attrs[name]
        except UnsupportedError:
            continue
    if "unit" in values:
        values.setdefault("units", values["unit"])
    return values


def _units(powers: Array) -> str:
    """As UDUNITS and the CF conventions write them: `m s-2`."""
    return " ".join(unit if power == 1 else f"{unit}{power:g}"
                    for unit, power in zip(_BASE_UNITS, powers) if power) or "1"


def _number(attrs: Attributes, name: str) -> float:
    return float(np.ravel(attrs.get(name, 1))[0])


class Iteration:
    """Describes the variables of one iteration."""

    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.is_openpmd = "openPMD" in reader.file_attrs
        self._coordinates: dict[str, Axis | None] = {}

    def paths(self, group: str) -> list[str]:
        """Of the variables at any depth below a group."""
        found = self.reader.get(group)
        if not isinstance(found, Group):
            return []
        paths = [posixpath.join(group, name) for name in found.datasets()]
        if self.is_openpmd:
            groups = (posixpath.join(group, name) for name in found.groups())
            paths += [path for path in groups if self._is_constant(path)]
        return [path for path in paths if not (self.is_openpmd and "/particlePatches/" in path)]

    def variable(self, path: str) -> Variable | None:
        """None if the iteration lacks it."""
        values = self.reader.get(path)
        if isinstance(values, Group):
            if not self._is_constant(path):
                return None
            values = np.broadcast_to(np.ravel(values.attrs["value"])[0],
                                     np.ravel(values.attrs["shape"]).tolist())
        elif values is None:
            return None
        elif values.dtype.kind == "S":
            values = values.astype(str)

        if parts := self._parts_below("meshesPath", path):
            record = posixpath.join(*parts[:2])
            axes = self._mesh_axes(record, path, values.shape)
        elif (parts := self._parts_below("particlesPath", path)) and values.ndim == 1:
            record = posixpath.join(*parts[:3])
            axes = [Axis(parts[1], values.shape[0])]
        else:
            names = values.dimensions if isinstance(values, Dataset) else ()
            return Variable(values, [
                self._named_axis(path, names[axis], length) if axis < len(names)
                else Axis(None, length) for axis, length in enumerate(values.shape)])
        return Variable(values, axes, _number(self._attrs(path), "unitSI"), record)

    def attributes(self, path: str, variable: Variable) -> dict[str, Any]:
        attrs = readable(self._attrs(path))
        if variable.record is not None:
            attrs = {**readable(self._attrs(variable.record)), **attrs}
            if "unitDimension" in attrs:
                attrs["units"] = _units(attrs["unitDimension"])
            for applied in ("unitSI", "value", "shape"):
                attrs.pop(applied, None)
        return attrs

    def number(self, name: str) -> tuple[Array | None, float]:
        """An attribute of the iteration, if it has it, and the factor to SI of openPMD's times."""
        attrs = self.reader.attrs
        if name not in attrs:
            return None, 1
        scale = _number(attrs, "timeUnitSI") if self.is_time(name) else 1
        return np.asarray(attrs[name]).squeeze(), scale

    def is_time(self, name: str) -> bool:
        return self.is_openpmd and name in ("time", "dt")

    def _attrs(self, path: str) -> Attributes:
        return Attributes(self.reader._core, path)

    @functools.cached_property
    def _openpmd_groups(self) -> dict[str, str]:
        attrs = self.reader.file_attrs
        return {name: attrs[name].strip("/") for name in ("meshesPath", "particlesPath")
                if self.is_openpmd and name in attrs}

    def _parts_below(self, attribute: str, path: str) -> list[str]:
        """The group that a file attribute names and the rest of the path, if it lies there."""
        group = self._openpmd_groups.get(attribute)
        if group is None or not path.startswith(group + "/"):
            return []
        return [group, *path[len(group) + 1:].split("/")]

    def _is_constant(self, group: str) -> bool:
        return self.is_openpmd and {"value", "shape"} <= set(self._attrs(group))

    def _mesh_axes(self, record: str, path: str, shape: tuple[int, ...]) -> list[Axis]:
        grid = self._attrs(record)
        try:
            labels, spacings, origins = (
                np.ravel(grid[name]) for name in ("axisLabels", "gridSpacing", "gridGlobalOffset"))
        except NotFoundError:
            return [Axis(None, length) for length in shape]
        positions = np.ravel(self._attrs(path).get("position", np.zeros(len(labels))))
        metres = np.broadcast_to(grid.get("gridUnitSI", 1.0), len(labels))
        columns = list(zip(labels, spacings, origins, positions, metres))
        if grid.get("dataOrder") == "F":
            columns.reverse()
        modes = [Axis("mode", length) for length in shape[:1] if len(shape) == len(columns) + 1]
        if len(modes) + len(columns) != len(shape):
            return [Axis(None, length) for length in shape]
        return modes + [
            Axis(str(label), length,
                 (origin + (np.arange(length) + float(position)) * spacing) * unit, {"units": "m"})
            for length, (label, spacing, origin, position, unit)
            in zip(shape[len(modes):], columns)]

    def _named_axis(self, path: str, name: str, length: int) -> Axis:
        """Its coordinates are the dataset of its name, in the same group or in one above."""
        group = path
        while group:
            group = posixpath.dirname(group)
            found = self._coordinates_at(posixpath.join(group, name))
            if found and found.length == length:
                return found
        return Axis(name, length)

    def _coordinates_at(self, path: str) -> Axis | None:
        if path not in self._coordinates:
            found = self.reader.get(path)
            self._coordinates[path] = None
            if isinstance(found, Dataset) and found.ndim == 1:
                values = found.astype(str)[:].astype(str) if found.dtype.kind in "SO" else found[:]
                self._coordinates[path] = Axis(posixpath.basename(path), len(found), values,
                                               readable(found.attrs), path)
        return self._coordinates[path]
