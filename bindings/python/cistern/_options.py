"""Keyword arguments as the library's options, which it reads and checks from JSON."""

from __future__ import annotations

import datetime
import functools
import json
import math
import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from . import _core
from ._arrays import stored_type, to_data
from ._errors import UsageError


def _plain(key: str, value: Any) -> Any:
    """A value in the types that JSON has."""
    if key == "store_as" and value is not None:
        return np.dtype(value).name
    if isinstance(value, (np.generic, np.ndarray)):
        value = value.tolist()
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if value is None or isinstance(value, (str, int, float)):
        return value
    if isinstance(value, datetime.timedelta):
        return value.total_seconds()
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, Mapping):
        return {name: _plain(name, member) for name, member in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        return [_plain(key, member) for member in value]
    raise UsageError(f"options: {key}: cannot take a value of type {type(value).__name__}")


def _as_json(settings: Mapping[str, Any]) -> str:
    return json.dumps(_plain("", settings))


def collector_options(text: str | None, settings: Mapping[str, Any]) -> _core.Options:
    """An unknown keyword is an error. In a text it is a warning, as in the other languages."""
    if text is None:
        return _core.Options(_as_json(settings), True)
    if settings:
        raise UsageError("expected either the text `options` or keywords, received both")
    return _core.Options(text, False)


@functools.lru_cache(maxsize=256)
def _parse_dataset_options(text: str) -> _core.DatasetOptions:
    return _core.DatasetOptions(text)


def dataset_options(settings: Mapping[str, Any]) -> _core.DatasetOptions:
    if not settings:
        return _parse_dataset_options("")
    rest = dict(settings)
    store_as, fill = rest.pop("store_as", None), rest.pop("fill", None)
    options = _parse_dataset_options(_as_json(rest))
    if store_as is None and fill is None:
        return options
    # These two may be of any type, which text cannot say.
    return options.with_elements(None if store_as is None else stored_type(store_as),
                                 None if fill is None else to_data(fill))
