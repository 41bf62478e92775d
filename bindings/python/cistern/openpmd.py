"""Meshes and particles with their units, as the openPMD standard 1.1.0 lays them out.

A component is named like `rho` if it is a scalar, and like `E/x` otherwise. As with a `Writer`, a
bad argument is an error of the next round, on every rank.
"""

from __future__ import annotations

import dataclasses
from typing import Any, Iterable, Literal, Mapping, Sequence, Tuple

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import Array, Data, to_data
from ._blocks import Block, Extents, block_for
from ._dataset import Dataset, to_slices
from ._errors import UsageError
from ._options import dataset_options
from ._reader import Reader
from ._writer import Checked, Writer

__all__ = ["Axis", "Grid", "Patch", "Quantity", "Species", "describe_iteration", "mesh_component",
           "put_constant_mesh", "put_mesh", "rows_near", "species_component"]

Region = Mapping[str, Tuple[float, float]]
"""For each axis, from where up to where, in the unit of the particles' positions."""

_GEOMETRIES = ("cartesian", "thetaMode", "other")  # In the order of `openpmd::Geometry`.


@dataclasses.dataclass(frozen=True)
class Quantity:
    """Powers of the SI base quantities, and a scale: a speed is `Quantity(length=1, time=-1)`."""

    length: float = 0
    mass: float = 0
    time: float = 0
    current: float = 0
    temperature: float = 0
    amount: float = 0
    luminous_intensity: float = 0
    unit_si: float = 1
    """A stored value times this is the value in SI."""
    time_offset: float = 0
    """From the iteration's time, in its unit."""


@dataclasses.dataclass(frozen=True)
class Axis:
    """One axis of a mesh."""

    label: str
    spacing: float = 1
    origin: float = 0
    """Where the first cell begins."""
    position: float = 0
    """Of this component's values within a cell, from 0 up to 1."""


@dataclasses.dataclass(frozen=True)
class Grid:
    """The axes of a mesh, slowest first. `thetaMode` has none for the modes."""

    axes: Sequence[Axis]
    unit_si: float = 1
    """Of spacing and origin, in metres."""
    geometry: Literal["cartesian", "thetaMode", "other"] = "cartesian"
    geometry_parameters: str = ""


@dataclasses.dataclass(frozen=True)
class Patch:
    """Particles that follow each other in the records, and the region in which they all lie."""

    count: int
    region: Region


def _geometry_of(grid: Grid) -> int:
    if grid.geometry not in _GEOMETRIES:
        raise UsageError(f"geometry: expected one of {_GEOMETRIES}, received {grid.geometry!r}")
    return _GEOMETRIES.index(grid.geometry)


def describe_iteration(step: Writer, time: float, dt: float = 1, unit_si: float = 1, *,
                       author: str = "", software: str = "", software_version: str = "") -> None:
    """Collective, once in every iteration. Marks the file as openPMD. `unit_si` is in seconds."""
    with Checked(step, "describe iteration", step.id, collective=True) as core:
        _core.describe_iteration(core, (time, dt, unit_si), author, software, software_version)


def put_mesh(step: Writer, name: str, data: ArrayLike, block: Block | None, grid: Grid,
             quantity: Quantity = Quantity(), *, copy: bool = True, **options: Any) -> None:
    """Local. Queues a block of a mesh component, as `Writer.put` does, and describes it."""
    with Checked(step, "mesh", name) as core:
        typed = to_data(data, copy)
        _core.put_mesh(core, name, typed, block_for(block, typed[0]), grid, _geometry_of(grid),
                       quantity, dataset_options(options))


def put_constant_mesh(step: Writer, name: str, value: ArrayLike, shape: Extents, grid: Grid,
                      quantity: Quantity = Quantity()) -> None:
    """Local. A mesh component that has the same value everywhere, and takes no space."""
    with Checked(step, "mesh", name) as core:
        _core.put_constant_mesh(core, name, to_data(value), shape, grid, _geometry_of(grid),
                                quantity)


def _column(data: ArrayLike, copy: bool) -> Data:
    typed = to_data(data, copy)
    if typed[0].ndim != 1:
        raise UsageError(f"expected one value for each particle, received {typed[0].shape}")
    return typed


class Species:
    """Writes the records of one particle species."""

    def __init__(self, step: Writer, name: str, count: int, length_unit_si: float = 1) -> None:
        """Collective. This rank has `count` particles, which follow those of lower ranks."""
        self._step = step
        with Checked(step, "species", name, collective=True) as core:
            self._core = _core.Species(core, name, count, float(length_unit_si))

    def put(self, name: str, data: ArrayLike, quantity: Quantity = Quantity(), *,
            copy: bool = True, **options: Any) -> None:
        """Local. Queues a component, as `Writer.put` does, with one value for each particle."""
        with Checked(self._step, "record", name):
            self._core.put(name, _column(data, copy), quantity, dataset_options(options))

    def put_position(self, axis: str, data: ArrayLike, *, copy: bool = True,
                     **options: Any) -> None:
        """Local. Queues `position/<axis>`, with a constant `positionOffset/<axis>` of 0."""
        with Checked(self._step, "position", axis):
            self._core.put_position(axis, _column(data, copy), dataset_options(options))

    def put_constant(self, name: str, value: ArrayLike, quantity: Quantity = Quantity()) -> None:
        """Local. A component that has the same value for all particles, and takes no space."""
        with Checked(self._step, "record", name):
            self._core.put_constant(name, to_data(value), quantity)

    def write_patches(self, patches: Iterable[Patch]) -> None:
        """Collective. Divides this rank's particles, in order, into patches."""
        with Checked(self._step, "write", "particlePatches", collective=True):
            self._core.write_patches(patches)


def _component(reader: Reader, species: str | None, name: str) -> Dataset | Array:
    path, shape, is_constant = _core.find_component(reader._core, species, name)
    if is_constant:
        return np.broadcast_to(np.ravel(reader[path].attrs["value"])[0], shape)
    return Dataset(reader._core, path)


def mesh_component(reader: Reader, name: str) -> Dataset | Array:
    """The stored values, not scaled. A constant comes as a read-only array that takes no memory."""
    return _component(reader, None, name)


def species_component(reader: Reader, species: str, name: str) -> Dataset | Array:
    """The same for a record of particles, such as `position/x`."""
    return _component(reader, species, name)


def rows_near(reader: Reader, species: str, region: Region) -> list[slice]:
    """The rows of the patches that overlap a region. An axis that is left out is unbounded."""
    return [to_slices(box)[0] for box in _core.rows_near(reader._core, species, region)]
