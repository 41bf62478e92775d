"""From what a program passes as data to arrays that the library can take, and back."""

from __future__ import annotations

import functools
import sys
from typing import Any, Tuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core
from ._errors import UsageError

Array = NDArray[Any]
Data = Tuple[Array, _core.Type]
"""An array and the type of its elements, as `_core` takes them."""

_UTF8_BYTES = 4  # The most that one character takes.
_TEXTS_AT_ONCE = 1 << 14  # As Python objects, texts take many times their size.


@functools.lru_cache(maxsize=256)
def type_of(dtype: np.dtype[Any]) -> _core.Type:
    """Describes the elements as they lie in memory."""
    if dtype.subdtype:
        return _core.Type.array(type_of(dtype.base), dtype.shape)
    if dtype.names is not None and dtype.fields is not None:
        fields = [(name, dtype.fields[name][1], type_of(dtype[name])) for name in dtype.names]
        return _core.Type.compound(dtype.itemsize, fields)
    if dtype.kind == "b":
        return _core.Type.boolean()
    if dtype.kind == "S":
        return _core.Type.string(dtype.itemsize)
    if dtype.kind in "iu":
        number = _core.Type.integer(dtype.itemsize, dtype.kind == "i")
    elif dtype.kind == "f":
        number = _core.Type.floating_point(dtype.itemsize)
    elif dtype.kind == "c":
        number = _core.Type.complex(_core.Type.floating_point(dtype.itemsize // 2))
    else:
        advice = '; view times as "int64", and name their unit' if dtype.kind in "mM" else ""
        raise UsageError("expected numbers, booleans, strings or structures of them, "
                         f"received the dtype {dtype}{advice}")
    return number if dtype.isnative else _core.Type.swapped(number)


@functools.lru_cache(maxsize=256)
def _with_utf8(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """Makes room for UTF-8 in place of Unicode. The widths do not depend on a rank's values."""
    if dtype.kind == "U":
        return np.dtype(f"S{max(dtype.itemsize // np.dtype('U1').itemsize * _UTF8_BYTES, 1)}")
    if dtype.subdtype:
        return np.dtype((_with_utf8(dtype.base), dtype.shape))
    names = dtype.names or ()
    if all(_with_utf8(dtype[name]) == dtype[name] for name in names):
        return dtype
    return np.dtype([(name, _with_utf8(dtype[name])) for name in names])


def stored_type(dtype: DTypeLike) -> _core.Type:
    """The type that arrays of a dtype get in the file."""
    return type_of(_with_utf8(np.dtype(dtype)).newbyteorder("="))


def _to_bytes(text: object) -> bytes:
    if isinstance(text, str):
        return text.encode()
    if isinstance(text, bytes):
        return text
    raise UsageError("expected an array of numbers or of strings, received an object of type "
                     + type(text).__name__)


def _encode(texts: Array) -> Array:
    """An array of `str` or `bytes` as UTF-8 of one width."""
    batches = [np.empty(0, "S1")]
    for first in range(0, texts.size, _TEXTS_AT_ONCE):
        index = np.arange(first, min(first + _TEXTS_AT_ONCE, texts.size))
        items = np.atleast_1d(texts)[np.unravel_index(index, texts.shape or (1,))].tolist()
        try:
            encoded = list(map(str.encode, items))
        except TypeError:  # Not all are `str`.
            encoded = list(map(_to_bytes, items))
        batches.append(np.array(encoded, "S"))
    return np.concatenate(batches).reshape(texts.shape)


def _has_odd_booleans(array: Array) -> bool:
    """NumPy takes any byte but 0 as true, as in `image.view(bool)`. A file knows only 1."""
    if array.dtype.names:
        return any(_has_odd_booleans(array[name]) for name in array.dtype.names)
    return array.dtype.kind == "b" and array.view(np.uint8).max(initial=0) > 1


def _copy_encoding(source: Array, target: Array) -> None:
    if source.dtype.names:
        for name in source.dtype.names:
            _copy_encoding(source[name], target[name])
    elif source.dtype.kind == "b":
        np.not_equal(source.view(np.uint8), 0, out=target)
    else:
        target[...] = _encode(source) if source.dtype.kind == "U" else source


def _refuse_mask(data: object) -> None:
    masks = sys.modules.get("numpy.ma")  # Without it there are no masked arrays.
    if masks and isinstance(data, masks.MaskedArray):
        mask = masks.getmask(data)
        if np.frombuffer(mask.tobytes(), np.bool_).any():  # A mask may be structured.
            raise UsageError("the array has masked elements, which a file cannot show; "
                             "pass array.filled(value)")


def _kinds_within(items: list[Any] | tuple[Any, ...]) -> set[type]:
    """The types of what nested lists hold. An array stands for its elements."""
    kinds = set(map(type, items))
    nested = tuple(kind for kind in kinds if issubclass(kind, (list, tuple, np.ndarray)))
    kinds.difference_update(nested)
    for item in items if nested else ():
        if isinstance(item, np.ndarray):
            _refuse_mask(item)
            kinds.add(item.dtype.type)
        elif isinstance(item, nested):
            kinds |= _kinds_within(item)
    return kinds


def _from_list(items: list[Any] | tuple[Any, ...]) -> Array:
    """Refuses the lists for which NumPy would change values in silence."""
    kinds = _kinds_within(items)
    if any(issubclass(kind, (str, bytes)) for kind in kinds):
        return np.array(items, dtype=object)
    try:
        array = np.array(items)
    except ValueError as error:
        raise UsageError(f"expected rows of equal length: {error}") from None
    are_integers = kinds and all(issubclass(kind, (int, np.integer)) for kind in kinds)
    if are_integers and array.dtype.kind not in "biu":
        raise UsageError("no integer type holds all of the list's numbers")
    return array


def to_data(data: ArrayLike, copy: bool = False) -> Data:
    """With `copy`, the result shares no memory with `data`.

    Lists, Unicode text and odd booleans are converted in any case, and that is their one copy.
    """
    if type(data) is np.ndarray:
        array = data
    elif isinstance(data, str):
        array, copy = np.array(data.encode()), False
    elif isinstance(data, (list, tuple)):
        array, copy = _from_list(data), False
    else:
        _refuse_mask(data)
        array = np.asarray(data)

    dtype = array.dtype
    if dtype.kind in "UOT":  # T is NumPy 2's StringDType.
        array = _encode(array)
    elif (dtype.names and _with_utf8(dtype) != dtype) or _has_odd_booleans(array):
        source, array = array, np.zeros(array.shape, _with_utf8(dtype))
        _copy_encoding(source, array)
    elif copy:
        array = array.copy(order="K")  # In the order of its memory, which is quickest.
    return array, type_of(array.dtype)


def to_integers(numbers: ArrayLike, what: str, dtype: DTypeLike = np.int64) -> Array:
    """One axis of integers, contiguous and of one type."""
    array = to_data(numbers)[0]
    if array.ndim != 1 or (array.size > 0 and array.dtype.kind not in "iu"):
        raise UsageError(f"{what}: expected integers along one axis, received {array.dtype} "
                         f"with the shape {array.shape}")
    converted = np.ascontiguousarray(array, dtype)
    if not np.can_cast(array.dtype, converted.dtype) and np.any(converted != array):
        raise UsageError(f"{what}: expected numbers that fit {converted.dtype}")
    return converted


def to_destination(array: Array) -> Data:
    """Checks an array that a read is to fill."""
    if not isinstance(array, np.ndarray) or not array.flags.writeable:
        raise UsageError("expected a writable NumPy array to read into")
    return array, type_of(array.dtype)


def decode(texts: Array) -> Array:
    """An array of UTF-8 as one of `str` objects."""
    decoded = [text.decode(errors="surrogateescape") for text in texts.ravel().tolist()]
    return np.array(decoded, dtype=object).reshape(texts.shape)


def assign(out: Array, values: Array) -> None:
    """Fills each member of `out` from the one of its name. Text that becomes objects is decoded."""
    if out.dtype.names:
        for name in out.dtype.names:
            assign(out[name], values[name])
    else:
        out[...] = decode(values) if out.dtype.hasobject and values.dtype.kind == "S" else values


def without_objects(dtype: np.dtype[Any], stored: np.dtype[Any]) -> np.dtype[Any]:
    """`dtype`, with the text of `stored` wherever it has objects."""
    if dtype.subdtype:
        return np.dtype((without_objects(dtype.base, stored.base), dtype.shape))
    if dtype.names and dtype.hasobject:
        known = stored.names or ()
        return np.dtype([
            (name, without_objects(dtype[name], stored[name]) if name in known else dtype[name])
            for name in dtype.names])
    return stored if dtype.hasobject and stored.kind == "S" else dtype
