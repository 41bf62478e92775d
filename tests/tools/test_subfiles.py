"""The commands, on a series whose iterations have subfiles."""

import os
import subprocess
from pathlib import Path

import h5py
import numpy as np

import parts
import support


def subfiles(step):
    return sorted(Path("out").glob(f"sim_{step}.h5.*.sub"))


def size_of(step):
    return sum(path.stat().st_size for path in Path("out").glob(f"sim_{step}.h5*"))


class Subfiles(support.Case):
    def setUp(self):
        """Iterations 1 and 2, whose `field` lies in two subfiles."""
        super().setUp()
        subprocess.run([os.environ["CISTERN_TEST_MPIEXEC"], "-n", "2", os.environ["JOB"],
                        "checkpoint", "2", "plain"], check=True, timeout=120,
                       env=dict(os.environ, CISTERN_OPTIONS="subfiles=2\nchecksum=true"))
        self.assertEqual(len(subfiles(2)), 2)

    def test_sizes_include_the_subfiles_and_prune_takes_them(self):
        for path in ("out", "out/sim"):
            listing = self.json("ls", path)
            self.assertEqual([each["bytes"] for each in listing["series"][0]["iterations"]],
                             [size_of(1), size_of(2)])
            self.assertEqual((listing["files"], listing["leftovers"]), ([], []))
        self.assertEqual(self.json("latest", "out")["bytes"], size_of(2))
        self.assertGreaterEqual(self.json("check", "out")["stored_bytes"], 2 * 96 * 2048 * 8)
        dump = subprocess.check_output(["h5dump", "-d", "/data/2/field", "-s", "95,2047", "-c",
                                        "1,1", "out/sim_2.h5"], text=True)
        self.assertIn(f"(95,2047): {96 * 2048 + 1}", dump)
        size = size_of(1)
        self.assertEqual(self.json("prune", "out", "--keep", 1)["iterations"][0]["bytes"], size)
        self.assertEqual(size_of(1), 0)
        Path("out/sim_2.h5").unlink()
        self.assertEqual(len(self.json("prune", "out")["leftovers"]), 2)
        self.assertEqual(os.listdir("out"), [])

    def test_a_missing_subfile_is_named(self):
        lost = subfiles(2)[1]
        lost.unlink()
        self.assertIn(lost.name, self.cistern("check", "out", status=1).stdout)
        self.assertIn(lost.name, self.cistern("ls", "out").stderr)
        self.assertEqual(self.cistern("latest", "out").stdout, "1\n")
        self.fails("repack", "--compression", "gzip", "out/sim_2.h5", saying=[lost.name])
        self.assertEqual(len(subfiles(2)), 1)

    def test_repack_merges_them(self):
        self.cistern("repack", "--compression", "gzip", "out", "-d", "copies")
        self.assertEqual(len(subfiles(2)), 2)
        self.cistern("repack", "--compression", "gzip", "out", ranks=2)
        for directory in ("out", "copies"):
            self.assertEqual(sorted(os.listdir(directory)), ["sim_1.h5", "sim_2.h5"])
            with h5py.File(f"{directory}/sim_2.h5") as file:
                field = file["data/2/field"]
                self.assertTrue(field.fletcher32 and not field.is_virtual)
                self.assertNotIn("cisternSubfiles", file["header"].attrs)
                self.assert_equal(field[...].ravel(), 2 + np.arange(96 * 2048))


if __name__ == "__main__":
    parts.main()
