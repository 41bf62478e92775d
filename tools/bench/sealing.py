#!/usr/bin/env python3
"""Times what the seal could make slow: small reads, `cistern check`, and commits to a long file.

Run it as reading.py is run."""

import argparse
import functools
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from mpi4py import MPI

import cistern
from comparing import Bench, Methods, Row, run, write


class Sealing(Bench):
    def slices(self, kept_axes: int, tiles: int) -> list[Row]:
        """Planes, lines or single values at random places, across each axis in turn.

        h5py reads the same file. With `tiles` above 1, it has the chunks of as many ranks."""
        field = self.make_field()
        chunks = [field.shape[0], field.shape[1], field.shape[2] // tiles]
        write(self.path, [{"field": field}], {}, chunks=chunks if tiles > 1 else "none")
        random = np.random.default_rng(0)
        keys = [tuple(slice(None) if (axis + turn) % 3 < kept_axes else int(random.integers(length))
                      for axis, length in enumerate(field.shape))
                for turn in range(9 if kept_axes == 2 else 300)]
        with h5py.File(self.first_file, locking=False) as file:
            datasets = {"cistern": cistern.Series(self.path)[0]["field"],
                        "h5py": file["data/0/field"]}
            methods: Methods = {
                name: functools.partial(lambda dataset: [dataset[key] for key in keys], dataset)
                for name, dataset in datasets.items()}
            return self.compare(methods, lambda _, result: all(
                np.array_equal(part, field[key]) for key, part in zip(keys, result)))

    def check(self) -> list[Row]:
        """The program on 2 GB, beside `dd` reading the file."""
        field = self.make_field()
        write(self.path, [{f"field{index}": field for index in range(10)}], {})
        commands = {"cistern": [self.arguments.program, "check", self.first_file],
                    "raw": ["dd", f"if={self.first_file}", "of=/dev/null", "bs=256K"]}
        methods: Methods = {name: functools.partial(subprocess.run, command, capture_output=True)
                            for name, command in commands.items()}
        return self.compare(methods, lambda _, done: done.returncode == 0)

    def commits(self) -> list[Row]:
        """The first and the last hundredth of 100,000 commits to the one file, without syncs."""
        count = self.scaled(100000)
        seconds = []
        with cistern.Collector(MPI.COMM_SELF, f"{self.path}.h5", "create", durable=False) as out:
            for number in range(count):
                start = time.perf_counter()
                with out.begin(number) as step:
                    step.write("u", np.full(100, number))
                seconds.append(time.perf_counter() - start)
        share = max(1, count // 100)
        return [{"method": name, "seconds": [max(part)], "lower_quartile": np.quantile(part, 0.25)}
                for name, part in (("cistern", seconds[-share:]),
                                   ("cistern-early", seconds[:share]))]


SUBJECTS: dict[str, Callable[[Any], list[Row]]] = {
    **{f"{name}-{layout}": functools.partial(Sealing.slices, kept_axes=kept_axes, tiles=tiles)
       for layout, tiles in (("contiguous", 1), ("tiles", 2))
       for name, kept_axes in (("planes", 2), ("lines", 1), ("values", 0))},
    "check": Sealing.check, "commits": Sealing.commits}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the build's `cistern`")
    run(parser, "seal", Sealing, SUBJECTS)


if __name__ == "__main__":
    main()
