#!/usr/bin/env python3
"""Times reading from Python beside ADIOS2, h5py and TensorStore, and `cistern ls`.

Run it without mpirun, with the build's python/ directory in PYTHONPATH. A peer that is not
installed is left out. The methods take turns, and each one's first result is checked.
"""

import argparse
import concurrent.futures
import functools
import json
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import h5py
import numpy as np

import cistern
from comparing import (ATTRIBUTES, Bench, Methods, Row, adios2, adios2_file, get_later, open_zarr,
                       run, tensorstore, write, write_adios2, write_h5py, write_zarr)
from fields import smooth_fields


class Reading(Bench):
    def with_cistern(self, read: Callable[[cistern.Series], Any], steps: list[dict[str, Any]],
                     attributes: dict[str, float], **options: Any) -> Methods:
        """Writes a series with its seal and one without, and returns the methods that read them."""
        def method(path: Path, seal: bool) -> Callable[[], Any]:
            write(path, steps, attributes, seal=seal, **options)
            return lambda: read(cistern.Series(path))

        return {"cistern": method(self.path, True),
                "unsealed": method(self.path.with_name("unsealed"), False)}

    def datasets(self) -> list[Row]:
        """Every dataset of an iteration, with its attributes."""
        arrays = self.make_columns()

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

        methods = self.with_cistern(lambda series: read(series[0]), [arrays], ATTRIBUTES)
        methods["h5py"] = with_h5py
        if adios2:
            write_adios2(self.path, [arrays], ATTRIBUTES)
            methods["adios2"] = with_adios2
        return self.compare(methods, lambda _, result: (
            np.array_equal([array for array, _ in result], list(arrays.values()))
            and all(attributes == ATTRIBUTES for _, attributes in result)), 5)

    def iterations(self) -> list[Row]:
        """One value of one of the ten datasets in each iteration."""
        values = np.random.default_rng(0).random((self.scaled(1000), 10, 400), np.float32)
        steps = [{f"column{index}": row for index, row in enumerate(step)} for step in values]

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

        methods = self.with_cistern(
            lambda series: [series[number]["column3"][7] for number in series], steps, {})
        methods["h5py"] = lambda: list(map(with_h5py, range(len(steps))))
        if adios2:
            write_adios2(self.path, steps, {})
            methods["adios2"] = lambda: with_adios2(1)
            methods["adios2-one-call"] = lambda: with_adios2(len(steps))
        return self.compare(methods, lambda _, result: np.array_equal(result, values[:, 3, 7]))

    def readers_of(self, field: Any, compression: str,
                   with_slabs: bool) -> dict[str, Callable[[Any], Any]]:
        """Each library writes the field itself, and can then read a selection of it."""
        opened = self.with_cistern(lambda series: series[0]["field"], [{"field": field}], {},
                                   compression=compression)
        readers: dict[str, Callable[[Any], Any]] = {
            "cistern": lambda key: opened["cistern"]()[key],
            "unsealed": lambda key: opened["unsealed"]()[key]}

        def with_h5py(path: Path, key: Any) -> Any:
            with h5py.File(f"{path}_0.h5", locking=False) as file:
                return file["data/0/field"][key]

        if compression != "zstd":
            theirs = self.path.with_name("h5py")
            write_h5py(theirs, {"field": field}, {}, compression)
            readers["h5py"] = functools.partial(with_h5py, theirs)
        if tensorstore:
            write_zarr(self.path, {"field": field}, compression)
            readers["tensorstore"] = lambda key: open_zarr(self.path, "field")[key].read().result()
        if tensorstore and with_slabs:
            write_zarr(self.path, {"slabs": field}, compression, (2, *field.shape[1:]))
            readers["tensorstore-tuned"] = (
                lambda key: open_zarr(self.path, "slabs")[key].read().result())
        return readers

    def field(self, compression: str) -> list[Row]:
        """One whole field, into a new array."""
        field = self.make_field()
        methods: Methods = {name: functools.partial(reader, ...) for name, reader
                            in self.readers_of(field, compression, with_slabs=True).items()}

        def with_adios2() -> Any:
            with adios2_file(self.path, "ReadRandomAccess") as (io, engine):
                array = get_later(io, engine, "field")
                engine.PerformGets()
                return array.reshape(field.shape)

        if adios2 and compression == "none":
            # With one axis, it reads straight into the array.
            write_adios2(self.path, [{"field": field.ravel()}], {})
            methods["adios2"] = with_adios2
        return self.compare(methods, lambda _, result: np.array_equal(result, field), 7)

    def planes(self, compression: str) -> list[Row]:
        """For each library, the slowest of three planes, one across each axis."""
        field = self.make_field()
        readers = self.readers_of(field, compression, with_slabs=False)

        def across(axis: int) -> list[Row]:
            key = (*[slice(None)] * axis, field.shape[axis] * 2 // 5)
            return self.compare(
                {name: functools.partial(reader, key) for name, reader in readers.items()},
                lambda _, result: np.array_equal(result, field[key]))

        return [max(rows, key=lambda row: row["lower_quartile"])
                for rows in zip(*map(across, range(field.ndim)))]

    def threads(self) -> list[Row]:
        """A compressed field from each iteration. The readers start no threads themselves."""
        fields = smooth_fields(self.scaled(64), (16, 256, 256), 0)
        write(self.path, [{"field": field} for field in fields], {}, compression="gzip")

        def on_threads(count: int) -> Any:
            series = cistern.Series(self.path, threads=1)
            with concurrent.futures.ThreadPoolExecutor(count) as pool:
                return list(pool.map(lambda number: series[number]["field"][...], series))

        methods: Methods = {"cistern": lambda: on_threads(2),
                            "cistern-one-thread": lambda: on_threads(1)}
        return self.compare(methods, lambda _, result: np.array_equal(result, fields))

    def listing(self) -> list[Row]:
        """The program, from its start to its end."""
        count = self.scaled(10000)
        write(self.path, [{"x": np.arange(8.0), "y": np.arange(8.0)}] * count, ATTRIBUTES)
        programs = {"cistern": self.arguments.program,
                    "cistern-earlier": self.arguments.earlier_program}
        methods: Methods = {
            name: functools.partial(subprocess.check_output, [program, "ls", "--json", self.path])
            for name, program in programs.items() if program}
        return self.compare(methods, lambda _, text: list(range(count)) == [
            entry["iteration"] for entry in json.loads(text)["series"][0]["iterations"]], 5)


SUBJECTS: dict[str, Callable[[Reading], list[Row]]] = {
    "datasets": Reading.datasets, "iterations": Reading.iterations,
    **{f"field-{codec}": functools.partial(Reading.field, compression=codec)
       for codec in ("none", "gzip", "zstd")},
    **{f"planes-{codec}": functools.partial(Reading.planes, compression=codec)
       for codec in ("gzip", "zstd")},
    "threads": Reading.threads, "listing": Reading.listing}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the build's `cistern`")
    parser.add_argument("--earlier-program", help="the `cistern` of another release, to compare")
    run(parser, "read", Reading, SUBJECTS)


if __name__ == "__main__":
    main()
