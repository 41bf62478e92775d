"""Unstructured meshes: points, cells of mixed types, and values on either."""

from __future__ import annotations

import enum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import Array, Data, to_data, to_integers
from ._blocks import Block
from ._errors import UsageError
from ._options import dataset_options
from ._reader import Reader
from ._writer import Checked, Writer


class CellType(enum.IntEnum):
    """VTK's numbers. Its other types may be given by number, all but the polyhedron."""

    VERTEX = 1
    POLY_VERTEX = 2
    LINE = 3
    POLY_LINE = 4
    TRIANGLE = 5
    TRIANGLE_STRIP = 6
    POLYGON = 7
    PIXEL = 8
    QUAD = 9
    TETRA = 10
    VOXEL = 11
    HEXAHEDRON = 12
    WEDGE = 13
    PYRAMID = 14
    QUADRATIC_EDGE = 21
    QUADRATIC_TRIANGLE = 22
    QUADRATIC_QUAD = 23
    QUADRATIC_TETRA = 24
    QUADRATIC_HEXAHEDRON = 25
    QUADRATIC_WEDGE = 26
    QUADRATIC_PYRAMID = 27


class Cells(NamedTuple):
    """Cell `i` has the global node ids `connectivity[offsets[i]:offsets[i + 1]]`."""

    types: Array
    offsets: Array
    connectivity: Array

    @classmethod
    def of_type(cls, kind: int, nodes: ArrayLike) -> Cells:
        """Cells of one type, from a table with a row of node ids for each."""
        table = np.asarray(nodes)
        width = table.size // max(len(table), 1)
        return cls(np.full(len(table), int(kind)), np.arange(len(table) + 1) * width, table.ravel())


def _rows(data: ArrayLike, copy: bool) -> tuple[Data, int]:
    """The data, and the number of values in each of its rows."""
    typed = to_data(data, copy)
    shape = typed[0].shape
    if len(shape) not in (1, 2):
        raise UsageError(f"expected a value or a row for each node or cell, received {shape}")
    return typed, shape[1] if len(shape) == 2 else 1


class Unstructured:
    """One rank's part of a mesh. Keep it while the partition lasts: it holds the nodes' route."""

    def __init__(self, name: str, nodes: Block, cells: Cells) -> None:
        """Local. `nodes` is `indexed(node_count, ids)`, and `shared()` if ranks have common nodes.

        The cells are copied. This never raises: the calls below do.
        """
        self.name = name
        self._made: _core.Unstructured | Exception
        try:
            self._made = _core.Unstructured(
                name, nodes._for_shape(()), to_integers(cells.types, "the types", np.uint8),
                to_integers(cells.offsets, "the offsets"),
                to_integers(cells.connectivity, "the connectivity"))
        except Exception as error:
            self._made = error

    def write(self, step: Writer, points: ArrayLike | None = None, *, x: ArrayLike | None = None,
              y: ArrayLike | None = None, z: ArrayLike | None = None,
              cells_from: int | None = None, **options: Any) -> None:
        """Collective. Writes the cells, and a row of 1 to 3 coordinates for each node, x first.

        In place of `points` it takes `x`, `y` and `z`, or the first ones of those, without a copy.
        A mesh that has moved can reuse the cells of the earlier iteration `cells_from`.
        """
        with Checked(step, "mesh", self.name, collective=True) as core:
            given = [array for array in (x, y, z) if array is not None]
            if (points is None) != bool(given) or any(a is None for a in (x, y)[:len(given)]):
                raise UsageError("expected either points, or x, x and y, or x, y and z")
            if points is None:
                self._mesh().write_xyz(core, cells_from, [to_data(array, False) for array in given],
                                       dataset_options(options))
            else:
                self._mesh().write(core, cells_from, *_rows(points, copy=False),
                                   dataset_options(options))

    def put_point_field(self, step: Writer, name: str, data: ArrayLike, *, copy: bool = True,
                        **options: Any) -> None:
        """Local. Queues a value or a row for each of this rank's nodes, as `Writer.put` does."""
        with Checked(step, "dataset", name) as core:
            self._mesh().put_field(core, True, name, *_rows(data, copy), dataset_options(options))

    def put_cell_field(self, step: Writer, name: str, data: ArrayLike, *, copy: bool = True,
                       **options: Any) -> None:
        """Local. The same for cells. All ranks that have cells give a field in the same round."""
        with Checked(step, "dataset", name) as core:
            self._mesh().put_field(core, False, name, *_rows(data, copy), dataset_options(options))

    def _mesh(self) -> _core.Unstructured:
        if isinstance(self._made, Exception):
            raise self._made
        return self._made


class UnstructuredInfo(NamedTuple):
    """A stored mesh. The names of its fields are those of datasets."""

    node_count: int
    cell_count: int
    axes: int
    point_fields: list[str]
    cell_fields: list[str]


class Submesh(NamedTuple):
    """Some cells of a stored mesh, with just their nodes."""

    node_rows: Block  # These two read the fields, with `read_into`.
    cell_rows: Block
    cells: Cells
    node_ids: Array  # Ascending.
    local_connectivity: Array  # As `cells.connectivity`, with indices into `node_ids`.
    points: Array  # A row for each of `node_ids`.


def _read_submesh(reader: Reader, name: str, numbers: Array | None) -> Submesh:
    nodes, cells, types, *lists, points, axes = _core.read_submesh(reader._core, name, numbers)
    offsets, connectivity, node_ids, local = (np.frombuffer(each, np.int64) for each in lists)
    return Submesh(Block("indexed", _rows=nodes), Block("indexed", _rows=cells),
                   Cells(np.frombuffer(types, np.uint8), offsets, connectivity), node_ids, local,
                   np.frombuffer(points, np.float64).reshape(-1, axes))


def describe_unstructured(reader: Reader, name: str) -> UnstructuredInfo:
    return UnstructuredInfo(*_core.describe_unstructured(reader._core, name))


def read_share(reader: Reader, name: str) -> Submesh:
    """This rank's even, contiguous part of the cells; without a collector, all of them."""
    return _read_submesh(reader, name, None)


def read_cells(reader: Reader, name: str, cells: ArrayLike) -> Submesh:
    """The cells with these numbers, in this order."""
    return _read_submesh(reader, name, to_integers(cells, "the cells"))
