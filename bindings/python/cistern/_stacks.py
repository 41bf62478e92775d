"""Lazy arrays for xarray. `<cistern/detail/stack.hpp>` says what they hold."""

from __future__ import annotations

import math
import uuid
from typing import Any, Sequence

import numpy as np
import xarray
from xarray.backends import BackendArray
from xarray.core import indexing  # What xarray's guide to writing an engine prescribes.

from . import _core, _selection
from ._arrays import Array, assign
from ._errors import MismatchError
from ._selection import Indices

_BUFFER_BYTES = 16 << 20  # For boxes of which only some elements are wanted.
_TASK_BYTES = 128 << 20  # What dask's own chunks have by default.


class Stack(BackendArray):
    """Holds no open file, so that it pickles and any thread may read it."""

    def __init__(self, values: _core.StackValues, chunks: tuple[int, ...]) -> None:
        self._values = values
        self._stored = values.dtype()
        self._storage = _selection.Storage(values.shape(), self._stored.itemsize, chunks or None,
                                           bool(chunks))
        places = values.places()
        self._has_places = places is not None
        self.shape = values.shape() if places is None else (places, *values.shape())
        self.dtype = np.dtype(object) if self._stored.kind == "S" else self._stored
        self._masked: tuple[str, Array] | None = None

    def refuse_rounding(self, name: str, marks: Array) -> None:
        """For integers that xarray turns into float64, in order to put NaN for `marks`."""
        self._masked = name, marks

    def preferred_chunks(self) -> list[int | None]:
        """One iteration; its stored chunks, or else slabs. None leaves an axis to the user."""
        shape, itemsize, chunks, _ = self._storage
        within: list[int | None] = list(chunks or [None] * len(shape))
        for axis in range(0 if chunks else len(shape)):
            if math.prod(shape[axis:]) * itemsize > _TASK_BYTES:
                within[axis] = max(1, _TASK_BYTES // (math.prod(shape[axis + 1:]) * itemsize))
        return [1, *within] if self._has_places else within

    def __getitem__(self, key: Any) -> Array:
        """xarray's adapter is of no use here: it gets slices with a negative step wrong."""
        items = [_selection.expand(item, (extent,))[0]
                 for item, extent in zip(key.tuple, self.shape)]
        if isinstance(key, indexing.VectorizedIndexer):
            return self._points(items)
        needed, orders = _selection.separate(items, self.shape)
        out = self._combinations(needed)
        for axis in reversed(range(len(orders))):
            out = out[(*[slice(None)] * axis, orders[axis], ...)]
        return out

    def _points(self, arrays: list[Array]) -> Array:
        """Halves the points until reading all combinations of their indices wastes little."""
        needed, rest = _selection.separate(arrays, self.shape)
        shape = np.broadcast_shapes(*(array.shape for array in arrays))
        if math.prod(map(len, needed)) <= max(2 * math.prod(shape),
                                              _BUFFER_BYTES // self._stored.itemsize):
            return self._combinations(needed)[tuple(rest)]
        axis = max(range(len(shape)),
                   key=lambda axis: (sum(array.shape[axis] > 1 for array in arrays), shape[axis]))
        halves = zip(*(np.array_split(array, 2, axis) if array.shape[axis] > 1 else (array, array)
                       for array in arrays))
        return np.concatenate([self._points(list(half)) for half in halves], axis)

    def _combinations(self, needed: list[Indices]) -> Array:
        """Reads every combination of some places on each axis."""
        out = np.empty(tuple(map(len, needed)), self.dtype)
        if self._has_places:
            self._fill(out, needed[0], needed[1:])
        else:
            self._fill(out[np.newaxis], range(1), needed)
        return out

    def _fill(self, out: Array, places: Indices, needed: list[Indices]) -> None:
        is_text = self.dtype != self._stored
        for piece in _selection.pieces(needed, self._storage, is_text):
            is_direct = piece.is_dense() and not is_text
            box_bytes = math.prod(piece.shape) * self._stored.itemsize
            count = max(1, (_selection.DIRECT_BYTES if is_direct else _BUFFER_BYTES) // box_bytes)
            for first in range(0, len(places), count):
                batch = places[first:first + count]
                target = out[(slice(first, first + count), *piece.target)]
                if is_direct and target.flags.c_contiguous:
                    self._read(batch, piece, target)
                else:
                    boxes = np.empty((len(batch), *piece.shape), self._stored)
                    self._read(batch, piece, boxes)
                    assign(target, np.moveaxis(piece.pick(np.moveaxis(boxes, 0, -1)), -1, 0))

    def _read(self, places: Sequence[int] | Array, piece: _selection.Piece, out: Array) -> None:
        self._values.read(list(places), piece.offset, piece.shape, out.reshape(-1).view(np.uint8))
        if self._masked:
            name, marks = self._masked
            if not np.isin(out[(out > 2**53) | (out < -2**53)], marks).all():
                raise MismatchError(f'"{name}" has integers that float64 would round; open it '
                                    "with mask_and_scale=False")


class LazyVariable(xarray.Variable):
    """Gives dask's tasks names that no other opening has.

    xarray names them after the arguments of `open_dataset` and the time of that file. A name such
    as `out/sim` is no file, and may mean another run after a change of directory, or a moment
    later. dask would take the two for the same.
    """

    __slots__ = ()

    def chunk(self, *arguments: Any, **options: Any) -> Any:
        for table in options, options.get("from_array_kwargs") or {}:
            if table.get("name"):
                table["name"] += f"-{uuid.uuid4().hex}"
        return self.to_base_variable().chunk(*arguments, **options)

    def __reduce__(self) -> tuple[Any, ...]:
        return xarray.Variable.to_base_variable, (self.to_base_variable(),)
