"""programs.py BIN_DIRECTORY: splashtools and splash2xdmf.py, on the sample files of libSplash."""

import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

import h5py
import numpy as np

BIN = Path(sys.argv.pop(1))
SAMPLES = Path(os.environ["CISTERN_TEST_DATA"], "libsplash")
SET_LINES = ["grid (Int32) (4,2,2)", "poly (Float) (2,1,1)", "grid (Int32) (2,2,2)",
             "poly (Float) (3,1,1)", "grid (Int32) (4,3,2)", "poly (Float) (4,1,1)",
             "grid (Int32) (2,3,2)", "poly (Float) (5,1,1)"]


class Case(unittest.TestCase):
    def setUp(self):
        self.directory = Path(tempfile.mkdtemp(dir=".")).resolve()
        self.addCleanup(shutil.rmtree, self.directory)
        for sample in SAMPLES.glob("*.h5"):
            shutil.copyfile(sample, self.directory / sample.name)

    def call(self, *arguments, status=0, launcher=()):
        path = f"{self.directory}{os.pathsep}{os.environ['PATH']}"
        result = subprocess.run([*launcher, BIN / self.program, *arguments], cwd=self.directory,
                                env={**os.environ, "PATH": path}, capture_output=True, text=True,
                                timeout=60, check=False)
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def open(self, name, mode="r"):
        return h5py.File(self.directory / name, mode)


class Splashtools(Case):
    program = "splashtools"

    def test_usage(self):
        self.assertIn("--delete", self.call("-h").stdout)
        for arguments in ([], ["-x", "-f", "set"], ["-l"], ["-f"], ["-f", "set", "-d"],
                          ["-f", "set", "-d", "-1"]):
            self.call(*arguments, status=1)

    def test_lists_each_file(self):
        self.assertEqual(self.call("-l", "-f", "set").stdout.splitlines(), SET_LINES)
        lines = self.call("--list", "--parallel", "--file", "series").stdout.splitlines()
        self.assertEqual(len(lines), 44 + 8)
        self.assertIn("fields/E/x (Int32) (6,4,3)", lines)
        self.assertIn("words (VLString) (3,1,1)", self.call("-l", "-f", "serial.h5").stdout)

    def test_ranks_share_the_files(self):
        launcher = [os.environ["CISTERN_TEST_MPIEXEC"], "-n", "2"]
        lines = self.call("-v", "-l", "-f", "set", launcher=launcher).stdout.splitlines()
        self.assertIn("[1] listing set_1_1_0.h5", lines)
        self.assertCountEqual([line for line in lines if not line.startswith("[")], SET_LINES)

    def test_deletes_before_it_lists(self):
        self.call("-d", "2", "-f", "serial.h5")
        self.call("-p", "-d", "11", "-f", "series")
        for name, left in (("serial.h5", ["0"]), ("series_10.h5", ["10"]), ("series_20.h5", [])):
            with self.open(name) as file:
                self.assertEqual(list(file["data"]), left)
        self.assertEqual(self.call("-l", "-d", "0", "-f", "set").stdout, "no IDs\n" * 4)

    def test_goes_on_after_a_failure(self):
        (self.directory / "set_1_0_0.h5").unlink()
        result = self.call("-l", "-d", "5", "-f", "set", status=1)
        self.assertEqual(result.stdout.splitlines(), SET_LINES[:2] + SET_LINES[4:])
        self.assertIn("set_1_0_0.h5", result.stderr)
        self.assertFalse((self.directory / "set_1_0_0.h5").exists())
        self.call("-p", "-l", "-f", "missing", status=1)

    def test_checks_without_a_shell(self):
        checker = self.directory / "h5check"
        checker.write_text('#!/bin/sh\necho "checked <$1>"\ntest "$1" != set_0_1_0.h5\n')
        checker.chmod(0o755)
        self.assertEqual(self.call("-c", "-f", "a b; $x.h5").stdout, "checked <a b; $x.h5>\n")
        result = self.call("-c", "-l", "-f", "set", status=1)
        self.assertEqual(result.stdout.count("checked"), 4)
        self.assertEqual(len(result.stderr.splitlines()), 1)
        self.assertIn("set_0_1_0.h5", result.stderr)


class Splash2xdmf(Case):
    program = "splash2xdmf.py"

    def grids(self, name):
        root = ElementTree.parse(self.directory / name).getroot()
        self.assertEqual(root.tag, "Xdmf")
        return root.findall("Domain/Grid")

    def test_describes_grids_and_polys_apart(self):
        with self.open("domains_5.h5", "r+") as file:
            file["data/5/grid"].attrs.update({"unit": 2.5, "note": "of variable length"})
            for name, data in (("empty", h5py.Empty("f4")), ("short", np.zeros(3, "i2"))):
                file["data/5"].create_dataset(name, data=data).attrs["_class"] = np.int32(20)
        self.assertIn("short", self.call("domains_5.h5").stderr)

        cube, plane = self.grids("domains_5_grid.xmf")
        self.assertEqual(cube.attrib, {"Name": "Grid_5_0", "GridType": "Uniform"})
        self.assertEqual(cube.find("Time").attrib, {"TimeType": "Single", "Value": "5"})
        self.assertEqual(cube.find("Topology").attrib,
                         {"TopologyType": "3DCoRectMesh", "Dimensions": "2 4 6"})
        self.assertEqual(cube.find("Geometry").get("Type"), "ORIGIN_DXDYDZ")
        self.assertEqual([item.text for item in cube.findall("Geometry/DataItem[@Format='XML']")],
                         ["0.0 0.0 0.0", "1.0 1.0 1.0"])
        self.assertEqual([item.attrib for item in cube.findall("Attribute/Information")],
                         [{"Name": "unit", "Value": "2.5"}])
        item = cube.find("Attribute[@Name='grid']/DataItem")
        self.assertEqual(item.text, "domains_5.h5:/data/5/grid")
        self.assertEqual(item.attrib, {"Dimensions": "2 4 6", "NumberType": "Float",
                                       "Precision": "4", "Format": "HDF"})
        self.assertEqual(plane.find("Topology").get("TopologyType"), "2DCoRectMesh")
        self.assertEqual(plane.find("Geometry").get("Type"), "ORIGIN_DXDY")

        (points,) = self.grids("domains_5_poly.xmf")
        self.assertEqual(points.find("Topology").attrib,
                         {"TopologyType": "Polyvertex", "NodesPerElement": "7"})
        self.assertIsNone(points.find("Geometry"))
        self.assertEqual([item.get("NumberType") for item in points.iter("DataItem")],
                         ["Float", "Int"])

    def test_sorts_a_series_and_times_each_iteration(self):
        shutil.copyfile(self.directory / "domains_5.h5", self.directory / "domains_100.h5")
        with self.open("domains_100.h5", "r+") as file:
            file.move("data/5", "data/100")
            file.copy("data/100", "data/20")
        self.call("-t", "--no_splitgrid", "--fullpath", "domains_5.h5")
        grids, polys = self.grids("domains.xmf")
        self.assertEqual(grids.attrib, {"Name": "Grids", "GridType": "Collection",
                                        "CollectionType": "Temporal"})
        self.assertEqual([grid.get("Name") for grid in polys],
                         ["Poly_5_0", "Poly_20_0", "Poly_100_0"])
        self.assertEqual(polys.find("Grid/Attribute/DataItem").text,
                         f"{self.directory}/domains_5.h5:/data/5/poly")

    def test_options_and_failures(self):
        self.assertIn("--no_splitgrid", self.call("-h").stdout)
        self.assertIn("/data/0/grid", self.call("-v", "-o", "a b.xmf", "set_1_1_0.h5").stdout)
        self.assertEqual(len(self.grids("a b_poly.xmf")), 1)
        self.call("-o", "wrong.txt", "domains_5.h5", status=1)
        self.call("missing.h5", status=1)
        self.call("-t", "missing", status=1)
        (self.directory / "text.h5").write_text("not HDF5")
        self.call("text.h5", status=1)


unittest.main()
