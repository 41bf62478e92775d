"""Fast, safe HDF5 output and restart for MPI simulations.

A `Collector` writes a series of iterations from the ranks of an mpi4py communicator. A `Series`
reads one, and needs no MPI.
"""

from . import _core, mesh, openpmd
from ._blocks import Block, indexed, joined, placed, scalar, tiled
from ._clock import CheckpointClock, Due
from ._collector import Collector
from ._dataset import Attributes, Dataset
from ._errors import (ChangedError, CisternWarning, Error, FormatError, IoError, MismatchError,
                      MissingFilterError, NotFoundError, OutOfMemoryError, PeerError,
                      UnsupportedError, UsageError)
from ._history import History
from ._ranks import together
from ._reader import Group, Link, Reader, Series, open_file
from ._writer import PhaseTime, Tally, Writer, WriteStats

__version__: str = _core.version

__all__ = [
    "Attributes", "Block", "ChangedError", "CheckpointClock", "CisternWarning", "Collector",
    "Dataset", "Due", "Error", "FormatError", "Group", "History", "IoError", "Link",
    "MismatchError", "MissingFilterError", "NotFoundError", "OutOfMemoryError", "PeerError",
    "PhaseTime", "Reader", "Series", "Tally", "UnsupportedError", "UsageError", "WriteStats",
    "Writer", "indexed", "joined", "mesh", "open_file", "openpmd", "placed", "scalar", "tiled",
    "together",
]
