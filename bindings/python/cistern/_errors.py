"""Errors by cause, warnings, and how both cross between Python and the library."""

from __future__ import annotations

import atexit
import sys
import warnings
from types import FrameType
from typing import Any, ClassVar

from . import _core


class Error(Exception):
    """The base of Cistern's errors. A collective call raises the same one on every rank."""

    __module__ = "cistern"
    code: ClassVar[int] = 8
    """The class as a number, which is the same in C++, C and Fortran."""

    def __init__(self, message: str, rank: int | None = None) -> None:
        super().__init__(message if rank is None else f"rank {rank}: {message}")
        self.message = message
        """The text without its rank."""
        self.rank = rank
        """Where the error arose, if it belongs to a rank. Of several, the lowest."""

    def __str__(self) -> str:
        return str(self.args[0])  # A KeyError would put it in quotes.

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.message, self.rank), self.__dict__


class UsageError(Error, ValueError, TypeError):
    """A call or an argument is wrong in itself."""

    __module__ = "cistern"
    code = 1


class MismatchError(Error, ValueError):
    """Ranks disagree with each other, or a request with what is stored."""

    __module__ = "cistern"
    code = 2


class NotFoundError(Error, FileNotFoundError, KeyError):
    """There is no such file, iteration, dataset or attribute."""

    __module__ = "cistern"
    code = 3


class IoError(Error, OSError):
    """The system refused: no space, no permission, a failed transfer."""

    __module__ = "cistern"
    code = 4


class OutOfMemoryError(IoError, MemoryError):
    """There was not enough memory."""

    __module__ = "cistern"
    code = 10


class ChangedError(IoError):
    """A file was changed or replaced while it was read. Opening it again gives its new state."""

    __module__ = "cistern"
    code = 11


class FormatError(Error, OSError):
    """A file's bytes are wrong: it is damaged, or is not HDF5. But see `UnsupportedError`."""

    __module__ = "cistern"
    code = 5


class UnsupportedError(FormatError):
    """No damage: a file holds what this release cannot read, such as an unknown type or version."""

    __module__ = "cistern"
    code = 9


class MissingFilterError(Error, OSError):
    """A dataset needs an HDF5 filter that is not available."""

    __module__ = "cistern"
    code = 6


class PeerError(Error, RuntimeError):
    """A rank abandoned the iteration, left the collector, or failed in the program's own code."""

    __module__ = "cistern"
    code = 7


class CisternWarning(UserWarning):
    """Something was ignored or given up, and the program may go on."""

    __module__ = "cistern"


_CLASSES = {kind.code: kind for base in (Error, *Error.__subclasses__())
            for kind in (base, *base.__subclasses__())}


def explain(error: BaseException) -> str:
    """The text under which an exception travels to the other ranks."""
    if isinstance(error, Error):
        return error.message
    text = f"{type(error).__name__}: {error}" if str(error) else type(error).__name__
    return text.encode(errors="backslashreplace").decode()


def _make_error(code: int, text: str, rank: int) -> Error:
    return _CLASSES[code](text.removeprefix(f"rank {rank}: "), rank if rank >= 0 else None)


def _warn(text: str) -> None:
    """Issues a warning at the program's own line."""
    level = 1
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
        level += 1
    warnings.warn(text, CisternWarning, stacklevel=level)


_core.set_hooks(_make_error, _warn)
atexit.register(_core.send_warnings_to_stderr)
