"""The engine "cistern" of xarray: a whole series, read lazily."""

from __future__ import annotations

import os
import warnings
from typing import Any, Iterable

import numpy as np
import xarray
from xarray.backends import BackendEntrypoint
from xarray.core import indexing

from . import _core, _older_xarray
from ._errors import CisternWarning, UsageError
from ._reader import Path, Series, to_iteration, to_threads
from ._stacks import LazyVariable, Stack

__all__ = ["CisternBackend"]

_DECODERS = ("mask_and_scale", "decode_times", "decode_timedelta", "concat_characters",
             "use_cftime", "decode_coords")


def _variable(key: str, dimensions: list[str], attrs: dict[str, Any], stack: Stack,
              masks: bool) -> xarray.Variable:
    encoding: dict[str, Any] = {"preferred_chunks": {
        name: length for name, length in zip(dimensions, stack.preferred_chunks()) if length}}
    marks = [name for name in ("_FillValue", "missing_value") if name in attrs]
    if stack.dtype.names:  # xarray cannot mask a structure.
        encoding.update({name: attrs.pop(name) for name in marks})
    elif masks and marks and stack.dtype in (np.int64, np.uint64) and not (
            "scale_factor" in attrs or " since " in str(attrs.get("units"))):
        stack.refuse_rounding(key, np.hstack([attrs[name] for name in marks]))
    return xarray.Variable(dimensions, indexing.LazilyIndexedArray(stack), attrs, encoding)


def _open_groups(source: Path | Series, keeps_groups: bool, *,
                 drop_variables: str | Iterable[str] | None = None, group: str | None = None,
                 iterations: Iterable[int] | None = None, scan: object = None,
                 **decoders: Any) -> dict[str, xarray.Dataset]:
    """A dataset for each group, by its path. Every iteration is looked at, whatever `scan` is."""
    _older_xarray.catch_up()
    name = source.name if isinstance(source, Series) else os.path.abspath(
        os.path.expanduser(source))
    if isinstance(source, Series) and source._unchecked:
        raise UsageError("xarray reads only through the seal; give it a Series without `unchecked`")
    dropped = [drop_variables] if isinstance(drop_variables, str) else list(drop_variables or ())
    groups, arrays, remarks = _core.open_stack(
        os.fsencode(name), to_threads(source._threads if isinstance(source, Series) else None),
        None if iterations is None else list(map(to_iteration, iterations)), group or "", dropped,
        keeps_groups)
    for remark in remarks:
        warnings.warn(remark, CisternWarning, stacklevel=4)

    contents: dict[str, tuple[dict[str, Any], dict[str, Any]]] = {path: ({}, {}) for path in groups}
    masks = decoders.get("mask_and_scale")
    for path, key, dimensions, attrs, values, chunks, is_coordinate in arrays:
        contents[path][is_coordinate][key] = _variable(
            key, dimensions, attrs, Stack(values, chunks),
            (masks.get(key) if isinstance(masks, dict) else masks) is not False)
    datasets: dict[str, xarray.Dataset] = {}
    for path, (variables, coordinates) in contents.items():
        dataset = xarray.decode_cf(xarray.Dataset(variables, coordinates, groups[path]),
                                   drop_variables=dropped, **decoders)
        for variable in dataset.variables.values():
            if type(variable) is xarray.Variable:
                variable.__class__ = LazyVariable
        # A group inherits only those coordinates that have an index.
        time = datasets["/"].coords.variables.get("time") if path else None
        if time is not None and time.dims == ("iteration",) and "iteration" in dataset.dims:
            dataset.coords["time"] = time
        datasets["/" + path] = dataset
    return datasets


class CisternBackend(BackendEntrypoint):
    """Opens a series as one dataset or tree, whose variables have the axis `iteration` first.

    Beside xarray's own keywords, it takes `group` and `iterations`, which choose a part.
    """

    description = "Open a series of Cistern, libSplash or openPMD files, with an iteration axis"
    open_dataset_parameters = ("filename_or_obj", "drop_variables", "group", "iterations",
                               *_DECODERS)
    supports_groups = True

    def guess_can_open(self, filename_or_obj: Any) -> bool:
        return isinstance(filename_or_obj, Series)

    def open_dataset(self, filename_or_obj: Path | Series, **options: Any) -> xarray.Dataset:
        return _open_groups(filename_or_obj, False, **options)["/"]

    def open_groups_as_dict(self, filename_or_obj: Path | Series,
                            **options: Any) -> dict[str, xarray.Dataset]:
        return _open_groups(filename_or_obj, True, **options)

    def open_datatree(self, filename_or_obj: Path | Series, **options: Any) -> Any:
        return xarray.DataTree.from_dict(_open_groups(filename_or_obj, True, **options))
