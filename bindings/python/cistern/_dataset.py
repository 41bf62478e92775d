"""Stored datasets, which read like NumPy's arrays, and attributes."""

from __future__ import annotations

import copy
import functools
import math
import operator
from typing import Any, Iterator, KeysView, Mapping, Tuple

import numpy as np
from numpy.typing import DTypeLike

from . import _core, _display, _selection
from ._arrays import Array, assign, to_destination, type_of, without_objects
from ._blocks import Block, Extents, block_for
from ._errors import MismatchError, NotFoundError, UnsupportedError, UsageError
from ._selection import Indices

Slices = Tuple[slice, ...]

_ITERATION_BYTES = 1 << 20  # How much a loop over a dataset reads ahead.
# Texts within structures and arrays arrive padded to the longest one of their box. Counting this
# much for each element keeps the boxes small, so that one long text does not fill the memory.
_PADDED_TEXT_BYTES = 16 << 10


def to_slices(box: _core.Box) -> Slices:
    return tuple(slice(first, first + count) for first, count in zip(*box))


def _has_gaps(dtype: np.dtype[Any]) -> bool:
    members = [dtype[name] for name in dtype.names or ()]
    return bool(members) and sum(member.itemsize for member in members) < dtype.itemsize


def without_gaps(out: Array) -> Array:
    """`out`, or a stand-in for it if it has bytes between its members.

    A read may overwrite those, and in a view such as `atoms[["x", "z"]]` they hold other members.
    """
    return np.empty(out.shape, out.dtype) if _has_gaps(out.dtype) else out


def has_raw_bytes(dtype: np.dtype[Any]) -> bool:
    """Whether it stands for a type that cannot be read, such as a reference."""
    if dtype.base.names is None:
        return dtype.base.kind == "V"
    return any(has_raw_bytes(dtype.base[name]) for name in dtype.base.names)


class Attributes(Mapping[str, Any]):
    """The attributes of a dataset, a group or a file.

    Numbers come as NumPy's scalars and arrays, and text as a `str` or a list of them.
    """

    def __init__(self, reader: _core.Reader, path: str | None) -> None:
        """For the package's own use."""
        self._reader = reader
        self._path = path
        self._read_ahead: dict[str, Any] = {}  # Each is handed out once, since arrays can change.

    def keys(self) -> KeysView[str]:
        """The names. It reads the values too, since `dict(attrs)` asks for those next."""
        values = self._reader.attribute_values(self._path)
        self._read_ahead = values.copy()
        return values.keys()

    def __getitem__(self, name: str) -> Any:
        value = self._read_ahead.pop(name, None)
        return self._reader.attribute(self._path, name) if value is None else value

    def __contains__(self, name: object) -> bool:
        return name in self._reader.attributes(self._path)

    def __iter__(self) -> Iterator[str]:
        return iter(self._reader.attributes(self._path))

    def __len__(self) -> int:
        return len(self._reader.attributes(self._path))

    def __repr__(self) -> str:
        return f"<cistern.Attributes {list(self)}>"

    def _ipython_key_completions_(self) -> list[str]:
        return list(self)


class Dataset(_display.Shown):
    """A stored array. Indexing it as in NumPy reads what is needed, and returns a new array."""

    def __init__(self, reader: _core.Reader, name: str) -> None:
        """For the package's own use."""
        self._reader = reader
        self._stored_shape, self._stored = reader.outline(name)
        self._element = self._stored  # What reads give. It may have axes of its own.
        self.name = name
        """The path within the iteration."""

    @functools.cached_property
    def _info(self) -> dict[str, Any]:
        """What the commonest reads do without."""
        return self._reader.info(self.name)

    @property
    def attrs(self) -> Attributes:
        return Attributes(self._reader, self.name)

    @property
    def chunks(self) -> tuple[int, ...] | None:
        return self._info["chunks"] or None

    @property
    def filters(self) -> tuple[str, ...]:
        return tuple(self._info["filters"])

    @property
    def stored_bytes(self) -> int:
        return self._info["stored_bytes"]

    @property
    def resizable(self) -> bool:
        return self._info["resizable"]

    @property
    def fill(self) -> Any:
        """What unwritten elements read as, or None for zero."""
        return self._info["fill"]

    @property
    def dimensions(self) -> tuple[str, ...]:
        """The names of the axes, if all have one."""
        return tuple(self._info["dimensions"])

    @property
    def shape(self) -> tuple[int, ...]:
        """As in NumPy, the axes of an element that is itself an array come last."""
        return self._stored_shape + self._element.shape

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._element.base

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def nbytes(self) -> int:
        return self.size * self.dtype.itemsize

    def __repr__(self) -> str:
        return f"<cistern.Dataset {self.name!r}: {self.dtype} {self.shape}>"

    def _tables(self) -> Iterator[_display.Table]:
        return _display.dataset_tables(self)

    def _ipython_key_completions_(self) -> list[str]:
        return list(self.dtype.names or ())

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("a dataset without axes has no length")
        return self.shape[0]

    def __bool__(self) -> bool:
        return True

    def __iter__(self) -> Iterator[Any]:
        rows = max(1, _ITERATION_BYTES * len(self) // max(self.nbytes, 1))
        for first in range(0, len(self), rows):
            yield from self[first:first + rows]

    def __array__(self, dtype: DTypeLike = None, copy: bool | None = None) -> Array:
        if copy is False:
            raise ValueError("a stored dataset cannot become an array without being read")
        return np.asarray(self[...], dtype)

    def __getitem__(self, key: Any) -> Any:
        if self._element is self._stored:
            values = self._reader.read_numbers(self.name, key, _selection.DIRECT_BYTES)
            if values is not None:
                return values
        if isinstance(key, str):
            return self._members([key])[...][key]
        if isinstance(key, list) and key and all(isinstance(name, str) for name in key):
            return self._members(key)[...]
        return self._index(_selection.expand(key, self.shape))

    def astype(self, dtype: DTypeLike) -> Dataset:
        """The same dataset, converted as it is read. A value that does not fit is an error.

        `str` decodes text. A structured type takes the members that it names.
        """
        wanted = np.dtype(dtype)
        if wanted.kind in "UO":
            if self._stored.base.kind not in "SO":
                raise MismatchError(f"read {self.name!r}: {self._info['type_name']} is not text")
            wanted = np.dtype(object)
        converted = copy.copy(self)
        converted._element = np.dtype((wanted, self._stored.shape))
        return converted

    def read_into(self, out: Array, where: Any = ...) -> None:
        """Fills an array of any strides, converting the values to its type.

        `where` is a key as in `dataset[where]`, or a `placed` or `indexed` block.
        """
        to_destination(out)
        if isinstance(where, Block):
            if where._placement != "placed" or where._is_flat:
                filled = without_gaps(out)
                self._reader.read(self.name, to_destination(filled), block_for(where, out))
                if filled is not out:
                    assign(out, filled)
                return
            where = self._slices_of(where, out.shape)

        source = self.astype(out.dtype)
        items = _selection.expand(where, self.shape)
        if self._stored.shape or any(isinstance(item, (bool, np.ndarray)) for item in items):
            values = source._index(items if any(item is ... for item in items) else [*items, ...])
            self._expect_shape(values.shape, out)
            assign(out, values)
            return
        needed, rest = _selection.separate(items, self.shape)
        counts = tuple(map(len, needed))
        self._expect_shape(np.broadcast_to(0, counts)[tuple(rest)].shape, out)
        # Undoes the key: axes that it drops come back, and those that it adds go.
        inverse = [0 if item is None else None if item == 0 else item
                   for item in rest if item is not ...]
        source._fill(out[(*inverse, ...)], needed)

    def share(self, grid: Extents = ()) -> Slices:
        """The key of this rank's even part along axis 0, or of its tile on a grid of ranks.

        A 0 in the grid is chosen to make the tiles compact. Without a collector, it is all.
        """
        return to_slices(self._reader.share(self.name, grid))

    def blocks(self) -> list[Slices]:
        """The keys of the regions that have storage."""
        return [to_slices(box) for box in self._reader.blocks(self.name)]

    def _members(self, names: list[str]) -> Dataset:
        for name in names:
            if name not in (self.dtype.names or ()):
                raise NotFoundError(f"the elements of {self.name!r} have no member {name!r}")
        return self.astype([(name, self.dtype[name]) for name in names])

    def _expect_shape(self, shape: tuple[int, ...], out: Array) -> None:
        if shape != out.shape:
            raise UsageError(f"read {self.name!r}: expected an array of shape {shape}, "
                             f"received {out.shape}")

    def _slices_of(self, block: Block, shape: tuple[int, ...]) -> Slices:
        """The key of a placed block. Unlike any other, it must not leave the dataset."""
        frame, offset = (tuple(map(operator.index, np.atleast_1d(np.array(extents, object))))
                         for extents in (block._frame, block._offset))
        if frame != self.shape:
            raise MismatchError(f"read {self.name!r}: the dataset's shape is {self.shape}, but the "
                                f"block states {frame}")
        if not len(offset) == len(shape) == len(frame) or not all(
                0 <= first <= extent - count for first, count, extent in zip(offset, shape, frame)):
            raise UsageError(f"read {self.name!r}: expected a block within {frame}, received "
                             f"{shape} at {offset}")
        return to_slices((offset, shape))

    def _index(self, items: list[Any]) -> Any:
        needed, rest = _selection.separate(items, self.shape)
        points = _selection.scattered(items, needed, self.dtype.itemsize)
        if points is None:
            return self._combinations(needed)[tuple(rest)]
        result = None
        for numbers, key in points.batches:
            needed, rest = _selection.separate(key, self.shape)
            part = np.moveaxis(self._combinations(needed)[tuple(rest)], points.axis, 0)
            if result is None:
                result = np.empty((math.prod(points.shape), *part.shape[1:]), self.dtype)
            result[numbers] = part
        assert result is not None
        result = np.moveaxis(result, 0, points.axis)
        return result.reshape(result.shape[:points.axis] + points.shape
                              + result.shape[points.axis + 1:])

    def _combinations(self, needed: list[Indices]) -> Array:
        """Reads every combination of some places on each axis."""
        axes = len(self._stored_shape)
        out = np.empty(tuple(map(len, needed[:axes])), self._element)
        self._fill(out, needed[:axes])
        for axis in range(axes, len(needed)):
            out = out.take(np.asarray(needed[axis], np.intp), axis)
        return out

    def _fill(self, out: Array, needed: list[Indices]) -> None:
        if has_raw_bytes(self._element):
            raise UnsupportedError(
                f"read {self.name!r}: cannot read elements of type {self._info['type_name']}")
        itemsize = self._element.itemsize
        if self.dtype.hasobject and self._stored.hasobject and self._stored != object:
            itemsize += _PADDED_TEXT_BYTES
        storage = _selection.Storage(self._stored_shape, itemsize, self.chunks, bool(self.filters))
        is_buffered = self.dtype.hasobject or (out.base is not None and _has_gaps(self.dtype))
        for piece in _selection.pieces(needed, storage, is_buffered):
            target = out[(*piece.target, ...)]  # type: ignore[arg-type]
            if piece.is_dense() and not is_buffered:
                self._read_box(piece.offset, piece.shape, target)
            else:
                box = np.empty(piece.shape, self._element)
                self._read_box(piece.offset, piece.shape, box)
                assign(target, piece.pick(box))

    def _read_box(self, offset: list[int], shape: list[int], out: Array) -> None:
        if self._stored == object and self._element == object:
            texts = self._reader.read_strings(self.name, offset, shape)
            out[...] = np.array(texts, object).reshape(shape)
        elif self.dtype.hasobject:
            encoded = self._reader.read_value(self.name, offset, shape)
            if self.dtype.names and self._element != self._stored:
                # The library converts the other members, since it checks that their values fit.
                converted = self.astype(without_objects(self.dtype, encoded.dtype))
                type_of(converted.dtype)  # Refuses objects in the place of anything but text.
                encoded = np.empty(encoded.shape, converted.dtype)
                converted._read_box(offset, shape, encoded)
            assign(out, encoded)
        elif self._element.shape:  # NumPy keeps an array as one element only within a structure.
            elements = np.empty(shape, [("element", self._element)])
            self._reader.read(self.name, (elements, type_of(self._element)),
                              _core.placed(self._stored_shape, offset, shape))
            out[...] = elements["element"]
        else:
            self._reader.read(self.name, (out, type_of(self._element)),
                              _core.placed(self._stored_shape, offset, shape))
