#!/usr/bin/env python3
"""Times xarray's engine, `cistern netcdf` and `cistern diff` beside what a user would take instead.

Run it like reading.py. It needs xarray, netCDF4 and h5diff, and takes ADIOS2 if that is installed.
It prints Cistern's time over each peer's, and then the times.
"""

import argparse
import functools
import os
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import netCDF4
import numpy as np
import xarray
from mpi4py import MPI

import cistern
from comparing import Bench, Methods, Row, adios2, adios2_file, run, write, write_adios2

SIDE = 200  # Of a field of 160 kB.


def write_run(path: Path, fields: Any) -> None:
    """With times, named axes and coordinates."""
    axes = ("z", "y", "x")[1 - fields.ndim:]
    with cistern.Collector(MPI.COMM_SELF, path, "create") as out:
        for number, field in enumerate(fields):
            with out.begin(number) as step:
                step.set_time(number / 4, "s")
                step.put("T", field, dimensions=axes, attrs={"units": "K"}, copy=False)
                for axis, length in zip(axes, field.shape):
                    step.put(axis, np.arange(length) / length)


def small_run(bench: Bench) -> Any:
    fields = np.random.default_rng(0).random((bench.scaled(400), SIDE, SIDE), np.float32)
    write_run(bench.path, fields)
    return fields


def large_fields(bench: Bench) -> Any:
    """A gigabyte."""
    return np.random.default_rng(0).random((8, bench.scaled(480), 256, 256), np.float32)


def call(*words: Any) -> int:
    return subprocess.run(list(map(str, words))).returncode


def ratios(rows: list[Row]) -> list[Row]:
    for row in rows[1:]:
        row["cistern_over_this"] = rows[0]["lower_quartile"] / row["lower_quartile"]
        print("cistern / {method}: {cistern_over_this:.2f}".format(**row))
    return rows


def probes(bench: Bench) -> list[Row]:
    """Opens a run, and takes the history of ten points, one after the other."""
    fields = small_run(bench)
    points = np.random.default_rng(1).integers(SIDE, size=(10, 2)).tolist()
    call(bench.arguments.program, "netcdf", bench.path, "-o", f"{bench.path}.nc")

    def with_xarray(name: Any, engine: str) -> Any:
        with xarray.open_dataset(name, engine=engine) as opened:
            return [opened["T"].isel(y=y, x=x).values for y, x in points]

    methods: Methods = {"cistern": lambda: with_xarray(bench.path, "cistern"),
                        "one-netcdf-file": lambda: with_xarray(f"{bench.path}.nc", "netcdf4")}
    return ratios(bench.compare(methods, lambda _, result: np.array_equal(
        result, [fields[:, y, x] for y, x in points])))


def load(bench: Bench) -> list[Row]:
    """Opens the same run, and reads its field in all iterations."""
    fields = small_run(bench)

    def with_series() -> Any:
        series = cistern.Series(bench.path)
        return [series[number]["T"][...] for number in series]

    def with_adios2() -> Any:
        with adios2_file(bench.path, "ReadRandomAccess") as (io, engine):
            variable = io.InquireVariable("T")
            variable.SetStepSelection([0, len(fields)])
            result = np.empty_like(fields)
            engine.Get(variable, result, adios2.Mode.Sync)
            return result

    methods: Methods = {
        "cistern": lambda: xarray.open_dataset(bench.path, engine="cistern").load()["T"].values,
        "series-loop": with_series}
    if adios2:
        write_adios2(bench.path, [{"T": field} for field in fields], {})
        methods["adios2"] = with_adios2
    return ratios(bench.compare(methods, lambda _, result: np.array_equal(result, fields)))


def netcdf(bench: Bench) -> list[Row]:
    """The program, from its start to its end."""
    fields = large_fields(bench)
    write_run(bench.path, fields)
    os.sync()
    copies = bench.path.with_name("copies")
    copies.mkdir()
    files = sorted(bench.path.parent.glob("*.h5"))

    def remove_copies() -> None:
        for path in copies.iterdir():
            path.unlink()

    def is_right(method: str, status: int) -> bool:
        if method == "cp" or status != 0:
            return status == 0
        with netCDF4.Dataset(copies / "run.nc") as file:
            return all(map(np.array_equal, file["T"], fields))

    methods: Methods = {
        "cistern": lambda: call(bench.arguments.program, "netcdf", bench.path, "-o",
                                copies / "run.nc"),
        "cp": lambda: call("cp", "--reflink=never", *files, copies)}
    # Untimed, since a virtual machine is slow to hand out a gigabyte that it has not used lately.
    for method in methods.values():
        remove_copies()
        method()
    return ratios(bench.compare(methods, is_right, 5, remove_copies))


def diff(bench: Bench, is_exact: bool) -> list[Row]:
    """Two files that are equal, or whose values all differ by less than the tolerance."""
    fields = large_fields(bench)
    other = bench.path.with_name("other")
    for path in bench.path, other:
        write(path, [{f"field{index}": field for index, field in enumerate(fields)}], {})
        fields += 0 if is_exact else np.float32(1e-6)
    os.sync()
    files = bench.first_file, f"{other}_0.h5"
    methods: Methods = {
        "cistern": functools.partial(call, bench.arguments.program, "diff", *files,
                                     *([] if is_exact else ["--atol", 1e-5])),
        "h5diff": functools.partial(call, "h5diff", *([] if is_exact else ["-d", 1e-5]), *files,
                                    "/data")}
    return ratios(bench.compare(methods, lambda _, status: status == 0, 3))


SUBJECTS: dict[str, Callable[[Bench], list[Row]]] = {
    "probes": probes, "load": load, "netcdf": netcdf,
    "diff-equal": functools.partial(diff, is_exact=True),
    "diff-close": functools.partial(diff, is_exact=False)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the build's `cistern`")
    run(parser, "analyse", Bench, SUBJECTS)
