"""Where a rank's array goes in a dataset. The array itself gives the block's shape."""

from __future__ import annotations

import copy
import dataclasses
import operator
from typing import Any, Sequence, SupportsIndex, Union

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import Array, to_integers
from ._errors import UsageError

Extents = Union[SupportsIndex, Sequence[SupportsIndex], NDArray[np.integer[Any]]]
"""An integer for each axis. A single one stands for one axis."""

_SCALAR = _core.placed((), (), ())


@dataclasses.dataclass(frozen=True, eq=False)
class Block:
    """One rank's part of a dataset, made by `joined`, `tiled`, `placed`, `indexed` or `scalar`.

    Making one never raises: the call that uses it checks it, on all ranks together.
    """

    _placement: str
    _frame: Extents = ()  # The grid of a tiled block, or the dataset's shape of a placed one.
    _offset: Extents = ()
    _rows: _core.Block | Exception | None = None  # Holds the ids, and their route between ranks.
    _coordinates: Extents | None = None
    _axis: SupportsIndex | None = None
    _is_flat: bool = False
    _is_shared: bool = False

    def at(self, coordinates: Extents) -> Block:
        """This tiled block's place on the grid, for a program that numbers its ranks otherwise."""
        return dataclasses.replace(self, _coordinates=copy.copy(coordinates))

    def flattened(self) -> Block:
        """The array's elements in C order, as one axis."""
        return dataclasses.replace(self, _is_flat=True)

    def shared(self) -> Block:
        """This indexed or placed block may overlap other shared ones. The lowest rank counts."""
        return dataclasses.replace(self, _is_shared=True)

    def along(self, axis: SupportsIndex) -> Block:
        """The ids of this indexed block index `axis` of the array and the dataset; -1 is the last.

        Both blocks use the same route between ranks.
        """
        return dataclasses.replace(self, _axis=axis)

    def _for_shape(self, shape: tuple[int, ...]) -> _core.Block:
        if isinstance(self._rows, Exception):
            raise self._rows
        if self._axis is not None:
            block = self._along(operator.index(self._axis), shape)
        elif self._rows is not None:
            block = self._rows.rows_of(shape[1:])
        elif self._placement == "tiled":
            block = _core.tiled(self._frame, shape)
        elif self._placement == "placed":
            block = _core.placed(self._frame, self._offset, shape)
        elif self._placement == "joined":
            block = _core.joined(shape or (1,))
        else:
            block = _SCALAR
        if self._coordinates is not None:
            block = block.at(self._coordinates)
        if self._is_flat:
            block = block.flattened()
        return block.shared() if self._is_shared else block

    def _along(self, axis: int, shape: tuple[int, ...]) -> _core.Block:
        if not isinstance(self._rows, _core.Block):
            raise UsageError("along: expected an indexed block")
        if not -len(shape) <= axis < len(shape):
            raise UsageError(f"along: an array of the shape {shape} has no axis {axis}")
        axis %= len(shape)
        return self._rows.rows_of(shape[:axis] + shape[axis + 1:]).along(axis)


def joined() -> Block:
    """Arrays follow each other along axis 0, in rank order. A single number counts as one row."""
    return Block("joined")


def tiled(grid: Extents) -> Block:
    """The ranks form a grid, last axis fastest, as `Create_cart` numbers them.

    The dataset's shape and the offsets follow from the ranks' arrays, which may be uneven.
    """
    return Block("tiled", copy.copy(grid))


def placed(shape: Extents, offset: Extents) -> Block:
    """The array starts at `offset` in a dataset of this `shape`. A rank may give any number."""
    return Block("placed", copy.copy(shape), copy.copy(offset))


def indexed(rows: SupportsIndex, ids: ArrayLike) -> Block:
    """Row `k` of the array is row `ids[k]` of a dataset that has `rows` rows.

    The ids are copied. Keep the block: it remembers which rank sends what to which.
    """
    try:
        return Block("indexed", _rows=_core.indexed(rows, to_integers(ids, "the ids")))
    except Exception as error:
        return Block("indexed", _rows=error)


def scalar() -> Block:
    """The one element of a dataset without axes. Ranks that lack it pass an empty array."""
    return Block("scalar")


def block_for(block: Block | None, array: Array) -> _core.Block:
    """Without a block, an array is joined, and a single value is a scalar."""
    if block is None:
        return _core.joined(array.shape) if array.ndim else _SCALAR
    if not isinstance(block, Block):
        raise UsageError("expected a block, such as cistern.tiled(grid), received "
                         f"{type(block).__name__}")
    return block._for_shape(array.shape)
