"""The C++ `heat` and the Fortran one continue from each other's checkpoints, on other rank counts.

usage: heat.py HEAT HEAT_FORTRAN
"""

import os
import subprocess
import sys
import tempfile

import h5py
import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

CPP, FORTRAN = sys.argv[1:3]
CELLS = 22  # No rank count below divides both this and its quarter.


def advance(directory, program, ranks, steps):
    launcher = [os.environ["CISTERN_TEST_MPIEXEC"], "-n", str(ranks)]
    command = [*launcher, program, str(steps), str(CELLS)]
    return subprocess.run(command, cwd=directory, check=True, timeout=200, text=True,
                          stdout=subprocess.PIPE).stdout


def state(directory, iteration):
    """The field, the tracers in the order of their ids, attributes, and the history so far."""
    with h5py.File(f"{directory}/out/heat_{iteration}.h5") as file:
        step = file[f"data/{iteration}"]
        tracers = step["particles/tracers"]
        order = np.argsort(tracers["id"])
        values = {name: tracers[name][()][order]
                  for name in ("id", "hottest", "position/x", "position/y", "position/z")}
        values.update(temperature=step["meshes/temperature"][()],
                      **step["meshes/temperature"].attrs, **step.attrs)
    with h5py.File(f"{directory}/out/heat.extremes.h5") as history:
        return {**values, **{f"history/{name}": history[name][:iteration + 1]
                             for name in history if name != "data"}}


def compare(actual, expected):
    assert actual.keys() == expected.keys(), actual.keys()
    for name, values in expected.items():
        assert np.asarray(actual[name]).dtype == np.asarray(values).dtype, name
        if np.asarray(values).dtype.kind == "f":
            # Two compilers need not have the same sine.
            assert_allclose(actual[name], values, rtol=1e-12, atol=1e-12, err_msg=name)
        else:
            assert_array_equal(actual[name], values, err_msg=name)


def main(unbroken, mixed, fresh):
    advance(unbroken, CPP, 1, 90)
    start, end = state(unbroken, 0), state(unbroken, 90)
    assert np.abs(end["temperature"] - start["temperature"]).max() > 10

    advance(mixed, CPP, 2, 20)
    assert "continuing from out/heat_20.h5" in advance(mixed, FORTRAN, 4, 50)
    assert "continuing from out/heat_70.h5" in advance(mixed, CPP, 3, 20)
    compare(state(mixed, 90), end)

    advance(fresh, FORTRAN, 3, 90)
    compare(state(fresh, 90), end)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(dir=".") as root:
        main(*(tempfile.mkdtemp(dir=root) for _ in range(3)))
