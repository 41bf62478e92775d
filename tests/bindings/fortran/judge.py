"""Runs the Fortran programs, and judges their files with h5py.

usage: judge.py TEST_PROGRAM TILES_PROGRAM [unittest's arguments]
"""

import os
import shutil
import subprocess
import sys
import unittest

import h5py
import numpy as np
from numpy.testing import assert_array_equal

PROGRAM, TILES = sys.argv[1:3]


def run(ranks, *command):
    launcher = [os.environ["CISTERN_TEST_MPIEXEC"], "-n", str(ranks)] if ranks else []
    return subprocess.run([*launcher, *command], text=True, timeout=200, errors="replace",
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


def run_well(ranks, *command):
    result = run(ranks, *command)
    assert result.returncode == 0, result.stdout


def field(nx, ny, nz, first=(1, 1, 1)):
    """What Fortran has as (nx, ny, nz), with each cell's indices from 1 as its value."""
    z, y, x = np.indices((nz, ny, nx))
    return x + first[0] + 100 * (y + first[1]) + 10000 * (z + first[2])


def text(value):
    return value.decode() if isinstance(value, bytes) else value


class Files(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        shutil.rmtree("out", ignore_errors=True)
        run_well(4, PROGRAM, "all")

    def open(self, name, iteration):
        file = h5py.File(f"out/{name}_{iteration}.h5")
        self.addCleanup(file.close)
        return file[f"data/{iteration}"]

    def assert_holds(self, stored, expected):
        self.assertEqual(stored.shape, np.shape(expected))
        assert_array_equal(stored[()], expected)

    def test_fields(self):
        step = self.open("placements", 1)
        whole = field(7, 5, 3)
        for name in ("interior", "expression", "placed", "gzip", "named/T", "as in the file",
                     "reversed", "coordinates"):
            with self.subTest(name):
                self.assert_holds(step[name], whole)
        self.assert_holds(step["slice"], whole[:, 3, :])
        self.assert_holds(step["coarse"], whole.mean(axis=1, keepdims=True))
        self.assert_holds(step["declared"], [[0] * 5, [0] * 5, [0, 0, 0, 1, 2]])
        self.assertNotIn("removed", step)

    def test_options(self):
        step = self.open("placements", 1)
        self.assertEqual(step["gzip"].compression, "gzip")
        self.assertEqual(step["as in the file"].chunks, (2, 3, 4))
        named = step["named/T"]
        self.assertEqual((named.chunks, named.dtype), ((2, 3, 4), np.float32))
        self.assertEqual([axis[0].name.rpartition("/")[2] for axis in named.dims],
                         ["z", "y", 'x "\\'])

    def test_rows(self):
        step = self.open("placements", 1)
        self.assert_holds(step["joined"], field(3, 2, 5))
        self.assert_holds(step["flattened"], np.concatenate(
            [field(rank, 2, 1, (1, 1, rank + 1)).ravel() for rank in range(4)]))
        self.assert_holds(step["single"], 2.5)
        self.assert_holds(step["indexed"], 10 * np.arange(1, 13))
        self.assert_holds(step["shared"], 10 * np.arange(1, 14))
        self.assert_holds(step["rows"], field(3, 2, 13))

    def test_types(self):
        step = self.open("types", 2)
        n = np.array([1, -2, 3, -4, 5, -6, 7, -8])
        expected = {"int8": n, "int16": n, "int32": n, "int64": n * 2**40, "float32": n,
                    "float64": n, "complex64": n + 1j, "complex128": n + 1j}
        for name, values in expected.items():
            self.assertEqual(step[name].dtype, name)
            self.assert_holds(step[name], values)
        for bits in (8, 16, 32, 64):
            self.assertEqual(step[f"logical{bits}"].dtype, bool)
            self.assert_holds(step[f"logical{bits}"], n > 0)
        self.assertEqual(step["deep"].shape, (4, *[1] * 9, 3, 1, 1, 2, 1))
        assert_array_equal(step["deep"][()].ravel(), [1, 2, 3, 4, 5, 6] * 4)
        self.assertEqual(list(map(text, step["words"])),
                         [word for rank in range(4) for word in (f"µm{rank}", " a b", "")])
        self.assertEqual(list(map(text, step["lengths"])), ["", "x", "xx", "xxx"])

    def test_attributes(self):
        step = self.open("types", 2)
        self.assertEqual({name: text(value) for name, value in step["int8"].attrs.items()},
                         {"literal": "K", "padded": "K", "substring": "ad", "empty": "",
                          "expression": "padded!"})
        expected = {"int8": np.int8(7), "int64": np.int64(2**40), "float32": np.float32(0.5),
                    "complex128": np.complex128(1 + 2j), "logical": np.True_,
                    "logicals": np.array([True, False]), "row": np.int32([2, 5]),
                    "matrix": np.int32([[1, 2, 3], [4, 5, 6]])}
        for name, value in expected.items():
            self.assertEqual(step.attrs[name].dtype, value.dtype)
            self.assert_holds(step.attrs[name], value)
        self.assertEqual(list(map(text, step.attrs["words"])), ["x", "", "long"])
        self.assertEqual(text(step.file.attrs["code"]), "test")

    def test_put_copies_unless_it_borrows(self):
        step = self.open("types", 2)
        old = np.arange(1, 13)
        for name in ("written", "copied", "copied pointer", "copied expression"):
            self.assert_holds(step[name], old)
        self.assert_holds(step["borrowed"], -old)
        self.assert_holds(step["borrowed backwards"], -old.reshape(4, 3)[:, ::-1].ravel())
        self.assert_holds(step["borrowed logicals"], [False, True, False] * 4)
        self.assertEqual(list(step["tags"]), [b"p1", b"p2", b"p3"] * 4)

    def test_series(self):
        step = self.open("series", 20)
        self.assert_holds(step["u"], [20, 0, 20, 1, 20, 2, 20, 3])
        self.assert_holds(step["constant"], range(4))
        self.assert_holds(step["appended"], range(4))
        self.assertNotIn("draft", step["u"].attrs)
        self.assertTrue(os.path.exists("out/series_40.h5.damaged"))

    def test_unstructured_mesh(self):
        step = self.open("meshes", 3)
        ids = np.arange(1, 12)
        self.assert_holds(step["strip/points"], np.outer(ids, [1, -1, 0]))
        self.assert_holds(step["strip/types"], [9, 5] * 3)
        self.assert_holds(step["strip/offsets"], [0, 4, 7, 11, 14, 18, 21])
        self.assert_holds(step["strip/connectivity"],
                          np.add.outer([0, 3, 6], [0, 1, 2, 3, 2, 3, 4]).ravel())
        self.assert_holds(step["velocity"], np.outer(ids, [-1, 2, 3]))
        self.assert_holds(step["kind"], [9, 5, 109, 105, 209, 205])

    def test_adaptive_mesh(self):
        amr = self.open("meshes", 3)["amr"]
        assert_array_equal(amr.attrs["origin"], [3, 2, 1])
        assert_array_equal(amr.attrs["spacing"], [6, 5, 4])
        assert_array_equal(amr.attrs["refinement_ratios"], [1, 4, 2])
        self.assert_holds(amr["level_1/boxes"],
                          [[8 * rank + 2, 8 * rank + 3, 4, 6, 1, 1] for rank in range(3)])
        fine = np.concatenate([field(2, 3, 1, (8 * rank + 3, 5, 2)).ravel() for rank in range(3)])
        self.assert_holds(amr["level_1/cell_data/rho"], fine)
        self.assert_holds(amr["level_1/cell_data/pair"], np.outer(fine, [1, -1]))

    def test_openpmd(self):
        step = self.open("meshes", 3)
        self.assertEqual(text(step.file.attrs["author"]), "Ada")
        self.assert_holds(step["meshes/E/x"], field(3, 2, 4))
        record = step["meshes/E"].attrs
        self.assertEqual(list(map(text, record["axisLabels"])), ["z", "y", "x"])
        assert_array_equal(record["gridSpacing"], [3, 2, 1])
        assert_array_equal(record["gridGlobalOffset"], [30, 20, 10])
        assert_array_equal(record["unitDimension"], range(1, 8))
        assert_array_equal(step["meshes/E/x"].attrs["position"], [0.5, 0, 0])
        assert_array_equal(step["meshes/rho"].attrs["shape"], [4, 2, 3])
        self.assert_holds(step["particles/ions/position/x"], [1, 2, 2, 3, 3, 3])
        self.assertEqual(step["particles/ions/charge"].attrs["value"], 3)


class Tiles(unittest.TestCase):
    def test_ranks_lie_as_on_a_cartesian_communicator(self):
        run_well(6, TILES)
        with h5py.File("out/tiles_0.h5") as file:
            assert_array_equal(file["data/0/T"], field(7, 6, 1)[0] - 10000)


class Stops(unittest.TestCase):
    """Without `stat`, an error ends all ranks. A hang would be a timeout."""

    def assert_stops(self, ranks, which, message):
        result = run(ranks, PROGRAM, which)
        self.assertGreater(result.returncode, 0)
        self.assertRegex(result.stdout, "cistern: " + message)
        self.assertNotIn("went on", result.stdout)

    def test_in_a_collective_call(self):
        self.assert_stops(2, "stop-in-write", 'rank 1: write "a": .* offsets start at 1')

    def test_in_a_local_call_of_one_rank(self):
        self.assert_stops(2, "stop-in-read", '.*"missing"')

    def test_without_mpi(self):
        self.assert_stops(None, "stop-without-mpi", ".*missing.h5")


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1] + sys.argv[3:])
