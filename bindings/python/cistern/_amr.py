"""Block-structured adaptive meshes: levels of rectangular patches, with values in their cells."""

from __future__ import annotations

from typing import Any, Iterable, NamedTuple, Sequence

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import Array, to_data, to_destination
from ._blocks import Extents
from ._errors import NotFoundError, UsageError
from ._options import dataset_options
from ._reader import Reader
from ._writer import Checked, Writer


class AmrGrid(NamedTuple):
    """Where the cells of each level lie. Axes are slowest first, so the last one is x."""

    origin: Sequence[float]  # The low corner of cell 0, on every level.
    spacing: Sequence[float]  # The size of a cell of level 0.
    ratios: Sequence[Extents] = ()  # For each finer level: one for all axes, or one for each.
    unit: str = ""


class Patch(NamedTuple):
    """A box of cells, counted in the cells of its level, without ghost cells."""

    level: int
    offset: Sequence[int]
    shape: Sequence[int]


class AmrField(NamedTuple):
    """A field of a stored hierarchy."""

    dtype: np.dtype[Any]
    components: int
    unit: str


def _with_ghosts(patch: Patch, ghosts: Extents) -> tuple[int, ...]:
    return tuple((np.asarray(patch.shape) + 2 * np.asarray(ghosts)).tolist())


class AmrWriter:
    """Writes the fields of one hierarchy."""

    def __init__(self, step: Writer, name: str, grid: AmrGrid, patches: Iterable[Patch]) -> None:
        """Collective. Starts the group `name` with this rank's patches, in any number and order."""
        self._step = step
        with Checked(step, "mesh", name, collective=True) as core:
            self._patches = [Patch(*patch) for patch in patches]
            self._core = _core.AmrWriter(core, name, grid, self._patches)

    def put(self, field: str, arrays: Iterable[ArrayLike], *, ghosts: Extents = 0, unit: str = "",
            copy: bool = True, **options: Any) -> None:
        """Local. Queues an array for each of this rank's patches, as `Writer.put` does.

        Each has its patch's shape plus `ghosts` cells on both sides, which are not stored, and
        may have a last axis of components. Ranks with patches give a field in the same round.
        """
        with Checked(self._step, "field", field):
            typed = [to_data(array, copy) for array in arrays]
            if len(typed) != len(self._patches):
                raise UsageError(f"expected {len(self._patches)} arrays, received {len(typed)}")
            components = typed[0][0].shape[len(self._patches[0].shape):][:1] if typed else ()
            for index, (patch, (array, _)) in enumerate(zip(self._patches, typed)):
                expected = _with_ghosts(patch, ghosts) + components
                if array.shape != expected:
                    raise UsageError(f"patch {index}: expected an array of shape {expected}, "
                                     f"received {array.shape}")
            self._core.put(field, typed, ghosts, components[0] if components else 1, unit,
                           dataset_options(options))


class AmrReader:
    """A stored hierarchy. Its calls are local, and name a patch by its index in `patches`."""

    def __init__(self, reader: Reader, name: str) -> None:
        self._core = _core.AmrReader(reader._core, name)
        grid, fields, patches = self._core.describe()
        self.grid = AmrGrid(*grid)
        self.fields = {field: AmrField(np.dtype(dtype), components, unit)
                       for field, (dtype, components, unit) in fields.items()}
        self.patches = [Patch(*patch) for patch in patches]
        """By level, then by the rank that wrote them, then in that rank's order."""

    def share(self) -> list[int]:
        """This rank's even part of each level's patches; without a collector, all of them."""
        return self._core.share()

    def meeting(self, low: Sequence[float], high: Sequence[float]) -> list[int]:
        """The patches of all levels that have a point with coordinates from `low` to `high`."""
        return self._core.meeting(list(low), list(high))

    def overlapping(self, cells: Patch) -> list[int]:
        """The patches of one level that have a cell in a box."""
        return self._core.meeting_cells(*cells)

    def read(self, field: str, patch: int) -> Array:
        """One patch's values, with the components last if there are several."""
        out = np.empty(self._shape(field, patch), self.fields[field].dtype)
        self.read_into(field, patch, out)
        return out

    def read_into(self, field: str, patch: int, out: Array) -> None:
        """The same into an array, such as the view of a patch without its ghost cells."""
        data = to_destination(out)
        if out.shape != self._shape(field, patch):
            raise UsageError(f"read {field!r}: expected an array of shape "
                             f"{self._shape(field, patch)}, received {out.shape}")
        self._core.read(field, patch % len(self.patches), data)

    def _shape(self, field: str, patch: int) -> tuple[int, ...]:
        if field not in self.fields:
            raise NotFoundError(f"there is no field {field!r}, only {list(self.fields)}")
        components = self.fields[field].components
        return tuple(self.patches[patch].shape) + ((components,) if components > 1 else ())
