#!/usr/bin/env python3
"""Times a history of 10 columns beside h5py with a flush for each row, and as it grows.

Run it on one rank, with the build's python/ directory in PYTHONPATH. h5py checks the result.
"""

import argparse
import json
import statistics
import tempfile
import time
from pathlib import Path

import h5py
import numpy as np
from mpi4py import MPI

import cistern

COLUMNS = 10
PARTS = 10


def h5py_seconds(path: Path, rows: int) -> float:
    """For each row. One table is h5py's best: a dataset for each column takes far longer."""
    with h5py.File(path, "w") as file:
        table = file.create_dataset("table", (0, COLUMNS), float, maxshape=(None, COLUMNS),
                                    chunks=(1024, COLUMNS))
        row = np.zeros(COLUMNS)
        start = time.perf_counter()
        for step in range(rows):
            table.resize(step + 1, axis=0)
            table[step] = row
            file.flush()
        return (time.perf_counter() - start) / rows


def job_seconds(series: Path, steps: range) -> float:
    """For each row of a job that continues the history, until it is on disk."""
    start = time.perf_counter()
    with cistern.Collector(MPI.COMM_WORLD, series, "create") as out:
        history = out.history("energy")
        for step in steps:
            x = step / 2
            history.add(step, a=x, b=x, c=x, d=x, e=x, f=x, g=x, h=x, i=x, j=x)
    return (time.perf_counter() - start) / len(steps)


def measure(directory: Path, rows: int) -> dict[str, float]:
    """In microseconds. A short job, which adds one row, shows what a single write costs."""
    series, each = directory / "sim", rows // PARTS
    peer = min(h5py_seconds(directory / "peer.h5", min(each, 2000)) for _ in range(3))
    parts, writes = [], []
    for first in range(0, PARTS * each, each):
        end = first + each
        parts.append(job_seconds(series, range(first, end - 5)))
        writes.append(statistics.median(job_seconds(series, range(step, step + 1))
                                        for step in range(end - 5, end)))
    with h5py.File(directory / "sim.energy.h5") as file:
        if not all(np.array_equal(file[name], np.arange(PARTS * each) / 2) for name in "aj"):
            raise SystemExit("the history has wrong values")
    seconds = {"h5py, a row": peer, "Cistern, a row": statistics.mean(parts),
               "a row of the first tenth": parts[0], "a row of the last tenth": parts[-1],
               "a write after the first tenth": writes[0], "a write at the end": writes[-1]}
    return {name: round(1e6 * value, 3) for name, value in seconds.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--directory", default=".", help="where to write")
    arguments = parser.parse_args()
    if arguments.rows < 10 * PARTS:
        parser.error(f"expected at least {10 * PARTS} rows")
    with tempfile.TemporaryDirectory(dir=arguments.directory) as directory:
        microseconds = measure(Path(directory), arguments.rows)
    ratio = microseconds["h5py, a row"] / microseconds["Cistern, a row"]
    print(json.dumps({"microseconds": microseconds, "times as fast": round(ratio, 1)}, indent=1))


if __name__ == "__main__":
    main()
