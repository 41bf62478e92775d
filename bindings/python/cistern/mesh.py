"""Unstructured meshes, and block-structured adaptive ones.

As with a `Writer`, a bad argument for writing is an error of the next round, on every rank.
"""

from __future__ import annotations

from . import _core
from ._amr import AmrField, AmrGrid, AmrReader, AmrWriter, Patch
from ._reader import Reader
from ._unstructured import (Cells, CellType, Submesh, Unstructured, UnstructuredInfo,
                            describe_unstructured, read_cells, read_share)

__all__ = ["AmrField", "AmrGrid", "AmrReader", "AmrWriter", "CellType", "Cells", "Patch",
           "Submesh", "Unstructured", "UnstructuredInfo", "describe_unstructured", "list_meshes",
           "read_cells", "read_share"]


def list_meshes(reader: Reader) -> dict[str, str]:
    """The meshes of an iteration, each with its kind: "amr" or "unstructured"."""
    return _core.list_meshes(reader._core)
