#!/usr/bin/env python3
"""Times Cistern from C, Fortran and Python beside C++, and from Python beside h5py.

Run it under mpirun, with the build's python/ directory in PYTHONPATH. The workloads are those of
cistern-bench, and h5py checks each method's first result.
"""

import argparse
import ctypes
import json
import os
import re
import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from mpi4py import MPI

import cistern
from fields import smooth_fields, warm_memory

COMM = MPI.COMM_WORLD
IS_ROOT = COMM.rank == 0
GRID = (1, 1, COMM.size)
Row = dict[str, Any]


def memory(kind: str) -> int:
    status = Path("/proc/self/status").read_text()
    return 1024 * int(re.findall(rf"{kind}:\s*(\d+)", status)[0])


def cost_of(work: Callable[[], object]) -> tuple[float, int]:
    """The seconds and the extra memory of the rank that takes most."""
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before = memory("VmRSS")
    COMM.Barrier()
    start = time.perf_counter()
    work()
    COMM.Barrier()
    seconds = time.perf_counter() - start
    return COMM.allreduce(seconds, MPI.MAX), COMM.allreduce(memory("VmHWM") - before, MPI.MAX)


class Bench:
    def __init__(self, arguments: argparse.Namespace, directory: Path) -> None:
        self.library = ctypes.CDLL(str(arguments.library.resolve()))
        self.scale: float = arguments.scale
        self.repeats: int = arguments.repeats
        self.series = directory / "out"
        self.file = directory / "out_0.h5"

    def clear(self, warm_bytes: int = 0) -> None:
        if IS_ROOT:
            self.file.unlink(missing_ok=True)
            if warm_bytes:
                os.sync()
        COMM.Barrier()
        with warm_memory(warm_bytes):
            COMM.Barrier()

    def compare(self, workload: str, methods: dict[str, Callable[[], object]],
                before: Callable[[], None], check: Callable[[], bool]) -> list[Row]:
        """The methods take turns. The first is the peer of the others."""
        costs: dict[str, list[tuple[float, int]]] = {name: [] for name in methods}
        for repeat in range(self.repeats):
            for name, method in methods.items():
                before()
                costs[name].append(cost_of(method))
                if repeat == 0 and not COMM.allreduce(check(), MPI.LAND):
                    raise SystemExit(f"{name} on {workload}: the values are wrong")
        rows: list[Row] = [
            {"workload": workload, "method": name, "seconds": [run[0] for run in runs],
             "lower_quartile": np.quantile([run[0] for run in runs], 0.25),
             "peak_bytes": int(np.median([run[1] for run in runs]))}
            for name, runs in costs.items()]
        return [{**row, "ratio": row["lower_quartile"] / rows[0]["lower_quartile"]} for row in rows]

    def tile(self) -> tuple[int, int, int]:
        return max(1, round(256 * self.scale)), 256, 384 // COMM.size

    def fields(self, workload: str, ghosts: int) -> list[Row]:
        shape = self.tile()
        outer = [extent + 2 * ghosts for extent in shape]
        cells = np.random.default_rng(COMM.rank).random((8, *outer), np.float32)
        inner = cells[(slice(None), *(slice(ghosts, ghosts + extent) for extent in shape))]

        def from_python() -> None:
            with cistern.Collector(COMM, self.series, "create") as out, out.begin(0) as step:
                for index, field in enumerate(inner):
                    step.write(f"field{index}", field, cistern.tiled(GRID))

        def compiled(language: str) -> Callable[[], object]:
            return lambda: self.library[f"write_from_{language}"](
                bytes(self.series), ctypes.c_void_p(cells.ctypes.data), len(cells),
                (ctypes.c_int64 * 3)(*shape), ghosts)

        def check() -> bool:
            mine = slice(COMM.rank * shape[2], (COMM.rank + 1) * shape[2])
            with h5py.File(self.file, locking=False) as file:
                return all(np.array_equal(file[f"data/0/field{index}"][..., mine], field)
                           for index, field in enumerate(inner))

        methods = {"C++": compiled("cpp"), "C": compiled("c"), "Fortran": compiled("fortran"),
                   "Python": from_python}
        return self.compare(workload, methods, lambda: self.clear(4 * cells.nbytes), check)

    def small(self) -> list[Row]:
        """h5py writes on one rank, and is given all ranks' values for free. `put` borrows."""
        names = [f"small/{index}" for index in range(max(1, round(1000 * self.scale)))]
        attributes = {f"attribute{index}": 1.5 for index in range(4)}
        values = np.random.default_rng(0).random((len(names), COMM.size, 200), np.float32)

        def with_h5py() -> None:
            if IS_ROOT:
                with h5py.File(self.file, "w") as file:
                    group = file.create_group("data/0")
                    for name, parts in zip(names, values):
                        group.create_dataset(name, data=parts.ravel()).attrs.update(attributes)

        def with_cistern() -> None:
            with cistern.Collector(COMM, self.series, "create") as out, out.begin(0) as step:
                for name, parts in zip(names, values):
                    step.put(name, parts[COMM.rank], attrs=attributes, copy=False)

        def check() -> bool:
            with h5py.File(self.file, locking=False) as file:
                return all(np.array_equal(file["data/0"][name], parts.ravel()) and
                           dict(file["data/0"][name].attrs) == attributes
                           for name, parts in zip(names, values))

        return self.compare("small", {"h5py": with_h5py, "Python": with_cistern}, self.clear, check)

    def packed(self) -> list[Row]:
        """Each rank reads its own tiles into new arrays."""
        shape = self.tile()
        mine = slice(COMM.rank * shape[2], (COMM.rank + 1) * shape[2])
        fields = smooth_fields(3, shape, mine.start)
        self.clear()
        with cistern.Collector(COMM, self.series, "create", compression="gzip") as out:
            with out.begin(0) as step:
                for index, field in enumerate(fields):
                    step.write(f"field{index}", field, cistern.tiled(GRID))
        read: list[Any] = []

        def read_from(group: Any) -> None:
            read.extend(group[f"field{index}"][..., mine] for index in range(len(fields)))

        def with_h5py() -> None:
            with h5py.File(self.file, locking=False) as file:
                read_from(file["data/0"])

        methods: dict[str, Callable[[], object]] = {
            "h5py": with_h5py, "Python": lambda: read_from(cistern.Series(self.series)[0])}
        return self.compare("packed, reading", methods, read.clear,
                            lambda: np.array_equal(read, fields))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="the build's libcistern-bench-languages.so")
    parser.add_argument("-d", "--directory", default=".", help="where to make a scratch directory")
    parser.add_argument("-r", "--repeats", type=int, default=9)
    parser.add_argument("-s", "--scale", type=float, default=1)
    parser.add_argument("--json", type=Path, help="also write the results to this file")
    arguments = parser.parse_args()

    directory = COMM.bcast(tempfile.mkdtemp(dir=arguments.directory) if IS_ROOT else None)
    bench = Bench(arguments, Path(directory))
    rows = bench.fields("fields", 0) + bench.fields("ghost", 2) + bench.small() + bench.packed()
    if IS_ROOT:
        shutil.rmtree(directory)
        for row in rows:
            print("{workload:16} {method:8} {lower_quartile:7.3f} s {ratio:6.2f} x".format(**row),
                  f"{row['peak_bytes'] / 1e6:6.1f} MB")
        if arguments.json:
            arguments.json.write_text(json.dumps({"languages": rows}, indent=1) + "\n")


if __name__ == "__main__":
    main()
