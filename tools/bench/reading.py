#!/usr/bin/env python3
"""Times reading from Python beside ADIOS2, h5py and TensorStore, and `cistern ls`.

Run it without mpirun, with the build's python/ directory in PYTHONPATH. A peer that is not
installed is left out. The methods take turns, and every result is compared with what was written.
"""

import argparse
import concurrent.futures
import contextlib
import functools
import gc
import importlib
import json
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from mpi4py import MPI

import cistern
from fields import smooth_fields

Row = dict[str, Any]
Methods = dict[str, Callable[[], Any]]
ATTRIBUTES = {f"attribute{index}": index + 0.5 for index in range(4)}


def if_installed(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError:
        return None


adios2 = if_installed("adios2.bindings")  # Its classes cost less than `Stream` and `FileReader`.
tensorstore = if_installed("tensorstore")


@contextlib.contextmanager
def adios2_file(path: Path, mode: str) -> Iterator[tuple[Any, Any]]:
    """Its `IO` and its `Engine`. Without statistics, there is less metadata to read."""
    adios = adios2.ADIOS()
    io = adios.DeclareIO("bench")
    io.SetEngine("BP5")
    io.SetParameter("StatsLevel", "0")
    engine = io.Open(f"{path}.bp", getattr(adios2.Mode, mode))
    yield io, engine
    engine.Close()


def write(path: Path, steps: list[dict[str, Any]], attributes: dict[str, float],
          **options: Any) -> None:
    with cistern.Collector(MPI.COMM_SELF, path, "create", **options) as out:
        for number, arrays in enumerate(steps):
            with out.begin(number) as step:
                for name, array in arrays.items():
                    step.put(name, array, attrs=attributes, copy=False)


def write_adios2(path: Path, steps: list[dict[str, Any]], attributes: dict[str, float]) -> None:
    with adios2_file(path, "Write") as (io, engine):
        variables = {name: io.DefineVariable(name, part, part.shape, [0] * part.ndim, part.shape)
                     for name, part in steps[0].items()}
        for name in variables:
            for key, value in attributes.items():
                io.DefineAttribute(key, np.array(value), name)
        for arrays in steps:
            engine.BeginStep()
            for name, array in arrays.items():
                engine.Put(variables[name], array)
            engine.EndStep()


def get_later(io: Any, engine: Any, name: str) -> Any:
    """An array that ADIOS2 fills, together with all others, at the latest when the file closes."""
    variable = io.InquireVariable(name)
    array = np.empty(variable.Shape(), np.float32)
    engine.Get(variable, array, adios2.Mode.Deferred)
    return array


class Bench:
    def __init__(self, arguments: argparse.Namespace, path: Path) -> None:
        self.arguments = arguments
        self.path = path
        self.first_file = f"{path}_0.h5"

    def scaled(self, count: int) -> int:
        return max(2, round(count * float(self.arguments.scale)))

    def compare(self, subject: str, methods: Methods, is_right: Callable[[Any], object],
                repeats: int = 9) -> list[Row]:
        seconds: dict[str, list[float]] = {name: [] for name in methods}
        for _ in range(self.arguments.repeats or repeats):
            for name, method in methods.items():
                gc.collect()
                start = time.perf_counter()
                result = method()
                seconds[name].append(time.perf_counter() - start)
                if not is_right(result):
                    raise SystemExit(f"{name} on {subject}: the values are wrong")
                del result
        return [{"subject": subject, "method": name, "seconds": runs,
                 "lower_quartile": np.quantile(runs, 0.25)} for name, runs in seconds.items()]

    def datasets(self) -> list[Row]:
        """Every dataset of an iteration, with its attributes."""
        values = np.random.default_rng(0).random((self.scaled(5000), 400), np.float32)
        arrays = {f"column{index}": row for index, row in enumerate(values)}
        write(self.path, [arrays], ATTRIBUTES)

        def read(group: Any) -> Any:
            return [((dataset := group[name])[...], dict(dataset.attrs)) for name in arrays]

        def with_h5py() -> Any:
            with h5py.File(self.first_file, locking=False) as file:
                return read(file["data/0"])

        def with_adios2() -> Any:
            with adios2_file(self.path, "ReadRandomAccess") as (io, engine):
                result = [(get_later(io, engine, name),
                           {key: io.InquireAttribute(key, name).Data()[0] for key in ATTRIBUTES})
                          for name in arrays]
                engine.PerformGets()
                return result

        methods: Methods = {"cistern": lambda: read(cistern.Series(self.path)[0]),
                            "h5py": with_h5py}
        if adios2:
            write_adios2(self.path, [arrays], ATTRIBUTES)
            methods["adios2"] = with_adios2
        return self.compare("datasets", methods, lambda result: (
            np.array_equal([array for array, _ in result], values)
            and all(attributes == ATTRIBUTES for _, attributes in result)), 5)

    def iterations(self) -> list[Row]:
        """One value of one of the ten datasets in each iteration."""
        values = np.random.default_rng(0).random((self.scaled(1000), 10, 400), np.float32)
        steps = [{f"column{index}": row for index, row in enumerate(step)} for step in values]
        write(self.path, steps, {})

        def with_cistern() -> Any:
            series = cistern.Series(self.path)
            return [series[number]["column3"][7] for number in series]

        def with_h5py(number: int) -> Any:
            with h5py.File(f"{self.path}_{number}.h5", locking=False) as file:
                return file[f"data/{number}/column3"][7]

        def with_adios2(steps_at_once: int) -> Any:
            with adios2_file(self.path, "ReadRandomAccess") as (io, engine):
                variable = io.InquireVariable("column3")
                variable.SetSelection([[7], [1]])
                result = np.empty(variable.Steps(), np.float32)
                for first in range(0, len(result), steps_at_once):
                    variable.SetStepSelection([first, steps_at_once])
                    engine.Get(variable, result[first:first + steps_at_once], adios2.Mode.Sync)
                return result

        methods: Methods = {"cistern": with_cistern,
                            "h5py": lambda: list(map(with_h5py, range(len(steps))))}
        if adios2:
            write_adios2(self.path, steps, {})
            methods["adios2"] = lambda: with_adios2(1)
            methods["adios2-one-call"] = lambda: with_adios2(len(steps))
        return self.compare("iterations", methods,
                            lambda result: np.array_equal(result, values[:, 3, 7]))

    def field(self, compression: str) -> list[Row]:
        """One whole field, into a new array."""
        field = smooth_fields(1, (self.scaled(512), 256, 384), 0)[0]
        write(self.path, [{"field": field}], {}, compression=compression)

        def with_h5py() -> Any:
            with h5py.File(self.first_file, locking=False) as file:
                return file["data/0/field"][...]

        def with_adios2() -> Any:
            with adios2_file(self.path, "ReadRandomAccess") as (io, engine):
                array = get_later(io, engine, "field")
                engine.PerformGets()
                return array.reshape(field.shape)

        methods: Methods = {"cistern": lambda: cistern.Series(self.path)[0]["field"][...],
                            "h5py": with_h5py}
        if adios2 and compression == "none":
            # With one axis, it reads straight into the array.
            write_adios2(self.path, [{"field": field.ravel()}], {})
            methods["adios2"] = with_adios2
        if tensorstore:
            # Zarr, in Cistern's chunks or in slabs. Its one way to shuffle before gzip is Blosc.
            chunks = cistern.Series(self.path)[0]["field"].chunks or (8, *field.shape[1:])
            codec = {"id": "blosc", "cname": "zlib", "clevel": 1, "shuffle": 1}
            metadata = {"chunks": chunks, "compressor": codec if compression == "gzip" else None}
            store: dict[str, Any] = {"driver": "zarr", "kvstore": f"file://{self.path}.zarr"}
            tensorstore.open({**store, "metadata": metadata}, create=True, dtype=field.dtype,
                             shape=field.shape).result().write(field).result()
            methods["tensorstore"] = lambda: tensorstore.open(store).result().read().result()
        return self.compare(f"field-{compression}", methods,
                            lambda result: np.array_equal(result, field), 7)

    def threads(self) -> list[Row]:
        """A compressed field from each iteration. The readers start no threads themselves."""
        fields = smooth_fields(self.scaled(64), (16, 256, 256), 0)
        write(self.path, [{"field": field} for field in fields], {}, compression="gzip")

        def on_threads(count: int) -> Any:
            series = cistern.Series(self.path, threads=1)
            with concurrent.futures.ThreadPoolExecutor(count) as pool:
                return list(pool.map(lambda number: series[number]["field"][...], series))

        methods: Methods = {"cistern": lambda: on_threads(2), "one-thread": lambda: on_threads(1)}
        return self.compare("threads", methods, lambda result: np.array_equal(result, fields))

    def listing(self) -> list[Row]:
        """The program, from its start to its end."""
        count = self.scaled(10000)
        write(self.path, [{"x": np.arange(8.0), "y": np.arange(8.0)}] * count, ATTRIBUTES)
        programs = {"cistern": self.arguments.program, "earlier": self.arguments.earlier_program}
        methods: Methods = {
            name: functools.partial(subprocess.check_output, [program, "ls", "--json", self.path])
            for name, program in programs.items() if program}
        return self.compare("listing", methods, lambda text: list(range(count)) == [
            entry["iteration"] for entry in json.loads(text)["series"][0]["iterations"]], 5)


SUBJECTS: dict[str, Callable[[Bench], list[Row]]] = {
    "datasets": Bench.datasets, "iterations": Bench.iterations,
    "field-gzip": lambda bench: bench.field("gzip"),
    "field-none": lambda bench: bench.field("none"),
    "threads": Bench.threads, "listing": Bench.listing}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the build's `cistern`")
    parser.add_argument("--earlier-program", help="the `cistern` of another release, to compare")
    parser.add_argument("--subjects", nargs="+", choices=SUBJECTS, default=list(SUBJECTS))
    parser.add_argument("-d", "--directory", default=".", help="where to make a scratch directory")
    parser.add_argument("-r", "--repeats", type=int, help="default: 5 to 9, by subject")
    parser.add_argument("-s", "--scale", type=float, default=1)
    parser.add_argument("--json", type=Path, help="also write the results to this file")
    arguments = parser.parse_args()

    rows = []
    for subject in arguments.subjects:
        with tempfile.TemporaryDirectory(dir=arguments.directory) as directory:
            for row in SUBJECTS[subject](Bench(arguments, Path(directory).resolve() / "out")):
                print("{subject:12} {method:16} {lower_quartile:8.4f} s".format(**row), flush=True)
                rows.append(row)
    if arguments.json:
        arguments.json.write_text(json.dumps({"reading": rows}, indent=1) + "\n")


if __name__ == "__main__":
    main()
