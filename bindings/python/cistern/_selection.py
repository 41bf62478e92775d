"""NumPy's indexing, taken apart into boxes to read and what is left to do in memory."""

from __future__ import annotations

import itertools
import math
import operator
from typing import Any, Iterator, NamedTuple, Sequence, Union

import numpy as np

from ._arrays import Array

Indices = Union[range, Array]
"""Places along one axis: ascending, and none twice."""

DIRECT_BYTES = 256 << 20  # The most that one call reads, so that Ctrl-C is soon noticed.
_BUFFERED_BYTES = 4 << 20  # The same for a box from which only some elements are picked.
_GAP_BYTES = 64 << 10  # Reading this much in vain costs about as much as another call.
_PAGE_BYTES = 4 << 10


class Storage(NamedTuple):
    """What decides the cost of reading a box."""

    shape: tuple[int, ...]
    itemsize: int
    chunks: tuple[int, ...] | None
    is_filtered: bool


def is_integer(item: object) -> bool:
    return type(item) is int


def _is_array(item: object) -> bool:
    return isinstance(item, np.ndarray)


def _takes_axis(item: object) -> bool:
    return item is not None and item is not Ellipsis and not isinstance(item, bool)


def _plain(item: Any) -> Any:
    """One item of a key as None, an ellipsis, a slice, an int, a bool, or an array with axes."""
    if item is None or item is Ellipsis or type(item) in (slice, int):
        return item
    if hasattr(item, "__index__") and not isinstance(item, (bool, np.bool_, np.ndarray)):
        return operator.index(item)
    array = np.asarray(item)
    if array.size == 0 and array.dtype.kind == "f" and not _is_array(item):
        return array.astype(np.intp)
    if array.dtype.kind not in "biu":
        raise IndexError("only integers, slices, ellipsis, None and integer or boolean arrays are "
                         f"valid indices, but received {item!r}")
    return array if array.ndim else array.item()


def _within(item: Any, axis: int, extent: int) -> Any:
    """Checks the bounds, and counts negative indices from the start."""
    if isinstance(item, slice):
        return item
    ends = (item,) if is_integer(item) else (int(item.min()), int(item.max())) if item.size else ()
    for index in ends:
        if not -extent <= index < extent:
            raise IndexError(f"index {index} is out of bounds for axis {axis} with size {extent}")
    if is_integer(item):
        return item % extent
    return item.astype(np.intp) % max(extent, 1)


def expand(key: Any, shape: tuple[int, ...]) -> list[Any]:
    """The same key with one int, slice or integer array for each axis, all within bounds.

    None and bools stay. So does an ellipsis, which then stands for no axis.
    """
    items = [_plain(item) for item in (key if isinstance(key, tuple) else (key,))]
    given = sum(item.ndim if _is_array(item) and item.dtype == bool else _takes_axis(item)
                for item in items)
    ellipses = sum(item is Ellipsis for item in items)
    if ellipses > 1:
        raise IndexError("an index can only have a single ellipsis ('...')")
    if given > len(shape):
        raise IndexError(f"too many indices: the dataset has {len(shape)} axes, "
                         f"but {given} were indexed")

    others = [slice(None)] * (len(shape) - given)
    expanded: list[Any] = []
    axis = 0
    for item in items:
        if item is Ellipsis:
            expanded += [*others, item]
            axis += len(others)
        elif not _takes_axis(item):
            expanded.append(item)
        elif _is_array(item) and item.dtype == bool:
            if item.shape != shape[axis:axis + item.ndim]:
                raise IndexError(f"a mask of shape {item.shape} does not match the extents "
                                 f"{shape[axis:axis + item.ndim]} from axis {axis} on")
            expanded += item.nonzero()
            axis += item.ndim
        else:
            expanded.append(_within(item, axis, shape[axis]))
            axis += 1
    return expanded if ellipses else expanded + others


def separate(items: Sequence[Any], shape: tuple[int, ...]) -> tuple[list[Indices], list[Any]]:
    """What an expanded key needs of each axis, and the key that gives its result from that."""
    needed: list[Indices] = []
    rest: list[Any] = []
    for item in items:
        if not _takes_axis(item):
            rest.append(item)
        elif is_integer(item):
            needed.append(range(item, item + 1))
            rest.append(0)
        elif isinstance(item, slice):
            places = range(*item.indices(shape[len(needed)]))
            needed.append(places if places.step > 0 else places[::-1])
            rest.append(slice(None, None, 1 if places.step > 0 else -1))
        elif item.ndim == 1 and np.all(item[:-1] < item[1:]):
            needed.append(item)
            rest.append(np.arange(len(item)))
        else:
            unique, inverse = np.unique(item, return_inverse=True)
            needed.append(unique)
            rest.append(inverse.reshape(item.shape))
    return needed, rest


def _span(places: Indices) -> int:
    return int(places[-1] - places[0]) + 1


def _tile(spans: list[int], storage: Storage, limit_bytes: int) -> list[int]:
    """The extents of the largest box to read at once: whole chunks, filled from the last axis."""
    units = storage.chunks or (1,) * len(spans)
    tile = [min(unit, span) for unit, span in zip(units, spans)]
    is_too_large = math.prod(tile) * storage.itemsize > limit_bytes
    if is_too_large and storage.chunks and not storage.is_filtered:
        return _tile(spans, storage._replace(chunks=None), limit_bytes)
    for axis in reversed(range(len(spans))):
        fitting = limit_bytes * tile[axis] // (math.prod(tile) * storage.itemsize)
        tile[axis] = min(spans[axis], max(fitting // units[axis], 1) * units[axis])
    return tile


def _widest_step(axis: int, spans: list[int], storage: Storage) -> int:
    """The longest distance between two places that is cheaper to read across than to skip."""
    if storage.chunks and storage.is_filtered:
        return storage.chunks[axis]
    stride_bytes = math.prod((storage.chunks or storage.shape)[axis + 1:]) * storage.itemsize
    cost_bytes = max(math.prod(spans[axis + 1:]) * storage.itemsize, min(stride_bytes, _PAGE_BYTES))
    return 1 + _GAP_BYTES // cost_bytes


def _runs(places: Indices, tile: int, widest_step: int) -> list[slice]:
    """Cuts an axis at wide gaps, and where a tile ends."""
    is_tiled = tile < _span(places)
    if not isinstance(places, range):
        is_cut = np.diff(places) > widest_step
        if is_tiled:
            is_cut |= np.diff(places // tile) > 0
        cuts = (np.flatnonzero(is_cut) + 1).tolist()
    elif places.step > min(widest_step, tile):
        cuts = list(range(1, len(places)))
    else:
        edges = range((places[0] // tile + 1) * tile, places[-1] + 1, tile) if is_tiled else ()
        cuts = [len(range(places[0], edge, places.step)) for edge in edges]
    return list(map(slice, [0, *cuts], [*cuts, len(places)]))


class Piece(NamedTuple):
    """A box to read, the places to pick from it, and where they go in the result."""

    offset: list[int]
    shape: list[int]
    places: list[Indices]
    target: tuple[slice, ...]

    def is_dense(self) -> bool:
        return self.shape == list(map(len, self.places))

    def pick(self, box: Array) -> Array:
        for axis, (places, first) in enumerate(zip(self.places, self.offset)):
            if isinstance(places, range):
                box = box[(slice(None),) * axis + (slice(None, None, places.step),)]
            elif len(places) < self.shape[axis]:
                box = box.take(places - first, axis)
        return box


def pieces(needed: list[Indices], storage: Storage, is_buffered: bool) -> Iterator[Piece]:
    """Boxes of a bounded size that hold every combination of the needed places, and little else."""
    if not all(map(len, needed)):
        return
    spans = list(map(_span, needed))
    if math.prod(spans) * storage.itemsize <= _GAP_BYTES and not storage.is_filtered:
        runs = [[slice(None)]] * len(needed)
    else:
        is_direct = not is_buffered and spans == list(map(len, needed))
        tile = _tile(spans, storage, DIRECT_BYTES if is_direct else _BUFFERED_BYTES)
        runs = [_runs(places, tile[axis], _widest_step(axis, spans, storage))
                for axis, places in enumerate(needed)]
    for target in itertools.product(*runs):
        places = [whole[run] for whole, run in zip(needed, target)]
        yield Piece([int(part[0]) for part in places], list(map(_span, places)), places, target)


class Points(NamedTuple):
    """A key whose arrays name scattered points, cut into keys that each need a small box."""

    shape: tuple[int, ...]  # Of the arrays, broadcast together.
    axis: int  # Where that shape stands in the result.
    batches: Iterator[tuple[Array, list[Any]]]  # The numbers of some points, and their key.


def scattered(items: list[Any], needed: list[Indices], itemsize: int) -> Points | None:
    """None if reading every combination of the needed places wastes little memory."""
    arrays = [item for item in items if _is_array(item)]
    combined_bytes = math.prod(map(len, needed)) * itemsize
    if len(arrays) < 2 or combined_bytes <= _BUFFERED_BYTES or any(item is False for item in items):
        return None
    try:
        shape = np.broadcast_shapes(*(array.shape for array in arrays))
    except ValueError as error:
        raise IndexError(str(error)) from None
    listed = [places for places in needed if not isinstance(places, range)]
    if math.prod(map(len, listed)) <= 2 * math.prod(shape):
        return None

    # NumPy leaves the points in the arrays' place if those and the integers are neighbours.
    advanced = [place for place, item in enumerate(items) if isinstance(item, (int, np.ndarray))]
    are_neighbours = advanced[-1] - advanced[0] == len(advanced) - 1
    axis = sum(item is not Ellipsis for item in items[:advanced[0]]) if are_neighbours else 0

    flat = [np.broadcast_to(item, shape).ravel() if _is_array(item) else item for item in items]
    leading = next(item for item in flat if _is_array(item))
    order = np.argsort(leading, kind="stable")
    rows = max(1, _BUFFERED_BYTES * len(listed[0]) // combined_bytes)
    starts = np.searchsorted(leading[order], listed[0][rows::rows])
    return Points(shape, axis, (
        (batch, [item[batch] if _is_array(item) else item for item in flat])
        for batch in np.split(order, starts)))
