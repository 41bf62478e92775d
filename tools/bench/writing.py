#!/usr/bin/env python3
"""Times writing from one Python process beside ADIOS2, h5py, TensorStore and a raw file.

Run it without mpirun, with the build's python/ directory in PYTHONPATH. A peer that is not
installed is left out. The methods take turns, and each one's first output is read back.
"""

import argparse
import functools
import os
import shutil
from collections.abc import Callable
from typing import Any

import h5py
import numpy as np

import cistern
from comparing import (ATTRIBUTES, Bench, Methods, Row, adios2, adios2_file, get_later, open_zarr,
                       run, tensorstore, write, write_adios2, write_h5py, write_zarr)
from fields import warm_memory


class Writing(Bench):
    def clear(self, output_bytes: int) -> None:
        shutil.rmtree(self.path.parent)
        self.path.parent.mkdir()
        if output_bytes > 32 << 20:
            os.sync()
            warm_memory(4 * output_bytes).close()

    def read_back(self, method: str, names: list[str], compression: str) -> list[Any]:
        if method.startswith("tensorstore"):
            return [open_zarr(self.path, name).read().result() for name in names]
        if method == "adios2":
            with adios2_file(self.path, "ReadRandomAccess") as (io, engine):
                arrays = [get_later(io, engine, name) for name in names]
                engine.PerformGets()
                return arrays
        if compression == "zstd":  # h5py would need a plugin.
            return [cistern.Series(self.path)[0][name][...] for name in names]
        with h5py.File(self.first_file, locking=False) as file:
            return [file["data/0"][name][...] for name in names]

    def arrays(self, arrays: dict[str, Any], compression: str = "none",
               with_attributes: bool = False) -> list[Row]:
        """The raw file, and "cistern-contiguous", are given the values in C order for free."""
        attributes = ATTRIBUTES if with_attributes else {}
        packed: dict[str, Any] = {name: np.ascontiguousarray(array)
                                  for name, array in arrays.items()}
        first = next(iter(arrays.values()))

        def with_cistern(given: dict[str, Any], **options: Any) -> Callable[[], None]:
            return lambda: write(self.path, [given], attributes, compression=compression, **options)

        def raw() -> None:
            with self.path.open("wb") as file:
                os.posix_fallocate(file.fileno(), 0, len(arrays) * first.nbytes)
                file.writelines(packed.values())

        methods: Methods = {"cistern": with_cistern(arrays),
                            "unsealed": with_cistern(arrays, seal=False)}
        if compression == "none":
            methods["raw"] = raw
        else:
            methods["cistern-one-thread"] = with_cistern(arrays, threads=1)
        if not first.flags.c_contiguous:
            methods["cistern-contiguous"] = with_cistern(packed)
        if compression != "zstd":
            methods["h5py"] = lambda: write_h5py(self.path, arrays, attributes, compression)
        if adios2 and compression == "none":
            methods["adios2"] = lambda: write_adios2(self.path, [
                {name: np.ascontiguousarray(array) for name, array in arrays.items()}], attributes)
        if tensorstore and not attributes:
            methods["tensorstore"] = lambda: write_zarr(self.path, arrays, compression)
            slab = (max(1, 2**18 // first[0].size), *first.shape[1:])
            methods["tensorstore-tuned"] = lambda: write_zarr(self.path, arrays, compression, slab)

        def is_right(method: str, _: None) -> bool:
            if method == "raw":
                return self.path.read_bytes() == b"".join(packed.values())
            found = self.read_back(method, list(arrays), compression)
            return all(map(np.array_equal, found, packed.values()))

        return self.compare(methods, is_right, 5, lambda: self.clear(len(arrays) * first.nbytes))

    def field(self, compression: str) -> list[Row]:
        return self.arrays({"field": self.make_field()}, compression)

    def transposed(self) -> list[Row]:
        return self.arrays({"field": np.asfortranarray(self.make_field())})

    def structs(self) -> list[Row]:
        """Each member of an array of structs is a dataset."""
        structs = self.make_field().reshape(-1, 6)
        return self.arrays({f"member{index}": structs[:, index] for index in range(6)})

    def datasets(self) -> list[Row]:
        return self.arrays(self.make_columns(), with_attributes=True)


SUBJECTS: dict[str, Callable[[Writing], list[Row]]] = {
    "datasets": Writing.datasets,
    **{f"field-{codec}": functools.partial(Writing.field, compression=codec)
       for codec in ("none", "gzip", "zstd")},
    "transposed": Writing.transposed, "structs": Writing.structs}

if __name__ == "__main__":
    run(argparse.ArgumentParser(description=__doc__), "write", Writing, SUBJECTS)
