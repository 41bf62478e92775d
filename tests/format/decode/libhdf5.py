"""The C functions of the libhdf5 that h5py has loaded, for what h5py does not offer."""
import ctypes
import weakref

import h5py

VERSION = h5py.version.hdf5_version_tuple
_library = ctypes.CDLL(h5py.h5t.__file__)


def call(name, *arguments, result=ctypes.c_int):
    """Takes h5py's identifiers and Python's integers as 64 bits. A negative result is an error."""
    def convert(argument):
        argument = getattr(argument, "id", argument)
        return ctypes.c_int64(argument) if isinstance(argument, int) else argument

    function = getattr(_library, name)
    function.restype = result
    value = function(*map(convert, arguments))
    if isinstance(value, int) and value < 0:
        raise OSError(f"{name} failed")
    return value


def wide(name, *arguments):
    """For a function that returns a size."""
    return call(name, *arguments, result=ctypes.c_int64)


class Handle:
    """Closes the identifier that a function returns."""

    def __init__(self, name, *arguments):
        self.id = wide(name, *arguments)
        weakref.finalize(self, call, "H5Idec_ref", self.id)


def outputs(name, *arguments, count, kind=ctypes.c_uint64):
    """For a function whose last arguments point to its results."""
    results = [kind() for _ in range(count)]
    call(name, *arguments, *map(ctypes.byref, results))
    return [result.value for result in results]
