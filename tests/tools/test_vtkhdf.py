"""`vtkhdf`, judged by the readers of VTK 9.7 and ParaView 5.11."""

import importlib.util
import json
import os
import subprocess
import sys
import unittest
from pathlib import Path

import h5py
import numpy as np

from parts import main, needs
from support import (ODD_NAMES, Case, close, constant, iteration, rows, set_mesh, write_amr,
                     write_field, write_unstructured)

SCRIPT = Path(__file__).resolve().with_name("read_vtkhdf.py")
VTK_PYTHON = os.environ.get("CISTERN_TEST_VTK_PYTHON")
EXAMPLES = os.environ.get("EXAMPLES")


def centres(patch):
    """Of a patch's cells, as z, y and x."""
    edges = [np.unique(column) for column in np.transpose(patch["points"])[::-1]]
    return np.meshgrid(*[(edge[1:] + edge[:-1]) / 2 for edge in edges], indexing="ij")


class InAnyReader:
    def read(self, *paths):
        """From another directory, and without a complaint."""
        result = subprocess.run([self.python, "-B", SCRIPT, *map(os.path.abspath, paths)],
                                capture_output=True, text=True, timeout=120, cwd="/")
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return json.loads(result.stdout)

    def steps(self, series):
        """The times in a list of files, and what those files hold."""
        files = json.loads(Path(series).read_text())["files"]
        return ([file["time"] for file in files],
                self.read(*(Path(series).with_name(file["name"]) for file in files)))

    def test_grids_after_a_move(self):
        z, y, x = np.indices((2, 3, 4))
        for step in 5, 200:
            with iteration(step, "100%/sim") as group:
                group.attrs.update(time=float(step), timeUnitSI=1e-15)
                group.update({"m/rho": (step + x + 10 * y).astype(">f4"), "m/wall": x > y,
                              "m/half": z.astype("f2"), "m/E/x": x.astype("i2")})
                group.create_dataset("m/E/z", data=z / step, compression=1)
                constant(group, "m/E/y", -1.5, x.shape)
                for record in group["m"].values():
                    set_mesh(record, "zyx", [1., 2., 3.], [10., -20., 30.], 1e-6)
        result = self.cistern("vtkhdf", "100%/sim")
        self.assertEqual((result.stdout, result.stderr), ("100%/sim.m_E.vtkhdf.series\n", ""))
        os.rename("100%", "moved")
        times, grids = self.steps("moved/sim.m_E.vtkhdf.series")
        close(times, [5e-15, 2e-13])
        for step, grid in zip((5, 200), grids):
            close(grid["points"], 1e-6 * rows(30 + 3 * x, -20 + 2 * y, 10 + z))
            for name, columns in {"m_rho": [step + x + 10 * y], "m_wall": [x > y], "m_half": [z],
                                  "m_E": [x, -1.5, z / step]}.items():
                self.assert_equal(grid["point_data"][name], rows(*columns))

    def write_flat_grids(self):
        """Gives the points of each iteration. Its vector `B` equals them."""
        slow, fast = np.indices((2, 3))
        cases = {"yx": (5 + 2 * fast, 7 + slow, 0), "zx": (5 + 2 * fast, 0, 7 + slow),
                 "zy": (0, 5 + 2 * fast, 7 + slow), "x": (5 + 2 * fast[0], 0, 0),
                 "y": (0, 5 + 2 * fast[0], 0), "z": (0, 0, 5 + 2 * fast[0])}
        for step, (labels, points) in enumerate(cases.items()):
            with iteration(step) as group:
                group.update(zip(["B/x", "B/y", "B/z"], np.broadcast_arrays(*points)))
                set_mesh(group["B"], labels, [1., 2.][-len(labels):], [7., 5.][-len(labels):])
        return [rows(*points) for points in cases.values()]

    def test_flat_grids_made_thick(self):
        expected = self.write_flat_grids()
        self.assertEqual(self.cistern("vtkhdf", "out", "--paraview-5.11").stderr, "")
        for points, grid in zip(expected, self.steps("out/sim.B.hdf.series")[1], strict=True):
            close(np.array(grid["points"]) * points.any(axis=0), grid["point_data"]["B"])
            close(np.unique(grid["point_data"]["B"], axis=0), np.unique(points, axis=0))

    def test_particles(self):
        for step, count in (1, 4), (2, 0), (3, 1):
            with iteration(step) as group:
                i = np.arange(count)
                group.update({"rho": np.ones((2, 2, 2)), "dust/x": i, "dust/y": i / 2,
                              "rocks/position": rows(i, -i, 3), "rocks/spin": rows(i, 1),
                              "ions/position/x": (i / 4).astype("f4"), "ions/momentum/x": i,
                              "ions/momentum/z": -i, "ions/positionOffset/x": i.astype("i4")})
                group["ions/position/x"].attrs["unitSI"] = 1e-6
                constant(group, "ions/positionOffset/y", -3.0, [count])
                constant(group, "ions/charge", 2.5, [count])
        remarks = self.cistern("vtkhdf", "out").stderr
        self.assertEqual(remarks.count("hold its coordinates"), 1, remarks)
        for name, expected in {
                "dust": lambda i: (rows(i, i / 2, 0), {}),
                "rocks": lambda i: (rows(i, -i, 3), {"spin": rows(i, 1)}),
                "ions": lambda i: (rows(i + i / 4 * 1e-6, -3, 0),
                                   {"momentum": rows(i, 0, -i), "charge": rows(2.5 + 0 * i)})
        }.items():
            times, (first, empty, last) = self.steps(f"out/sim.{name}.vtkhdf.series")
            self.assertEqual((times, empty["points"]), ([1, 2, 3], []))
            for grid, count in (first, 4), (last, 1):
                points, arrays = expected(np.arange(count))
                close(grid["points"], points)
                self.assertEqual(grid["cells"], [[1, [i]] for i in range(count)])
                self.assertEqual(grid["point_data"], {k: v.tolist() for k, v in arrays.items()})

    def test_a_mesh_through_links_and_virtual_datasets(self):
        points = np.random.default_rng(1).random((8, 3))
        cells = [[10, [0, 1, 2, 7]], [7, [4, 3, 2, 1, 0]], [12, list(range(8))]]
        with iteration(0) as group:
            write_unstructured(group, points, cells)
            write_field(group, "f/v", "point", points[:, :2])
            write_field(group, "wall", "cell", [True, False, True])
        with iteration(1) as group:
            group["mesh"] = h5py.ExternalLink("sim_0.h5", "/data/0/mesh")
            for name, shape, kind, centering in (("f/v", (8, 2), "f8", "point"),
                                                 ("wall", (3,), "?", "cell")):
                layout = h5py.VirtualLayout(shape, kind)
                layout[:] = h5py.VirtualSource("sim_0.h5", f"/data/0/{name}", shape)
                group.create_virtual_dataset(name, layout).attrs.update(
                    mesh=np.bytes_("mesh"), centering=np.bytes_(centering))
        self.assertEqual(self.cistern("vtkhdf", "out", "-d", "view/here").stderr, "")
        self.assertEqual(self.steps("view/here/sim.mesh.vtkhdf.series"), ([0, 1], 2 * [
            {"points": points.tolist(), "cells": cells, "cell_data": {"wall": [[1], [0], [1]]},
             "point_data": {"f_v": points[:, :2].tolist()}}]))

    def read_on_ranks(self, path, count):
        """The partitions that have points. No rank reads more than one."""
        found = []
        for own in self.read(*(f"{path}#{rank}#{count}" for rank in range(count))):
            parts = [part for part in (own if isinstance(own, list) else [own])
                     if part and part["points"]]
            self.assertLessEqual(len(parts), 1)
            found += parts
        return found

    def test_ranks_share_the_partitions(self):
        points = np.random.default_rng(1).random((40, 3))
        cells = [[3, [i, i + 1]] if i % 2 else [5, [i, (7 * i) % 40, 39]] for i in range(30)]
        for step, count in enumerate([10, 2, 0]):
            with iteration(step) as group:
                write_unstructured(group, points + step, cells)
                write_field(group, "v", "point", 2 * (points + step))
                write_field(group, "number", "cell", np.arange(30))
                group.update({"p/position": points[:count].T, "p/id": np.arange(count)})
        self.cistern("vtkhdf", "out", "--partitions", 3)
        for step, count in enumerate([10, 2, 0]):
            found = {name: self.read_on_ranks(f"out/sim.{name}.{step}.vtkhdf", 3)
                     for name in ("mesh", "p")}
            self.assertEqual([len(part["cells"]) for part in found["mesh"]], [10] * 3)
            for part in found["mesh"]:
                own = np.array(part["points"])
                self.assertLess(len(own), 40)
                close(part["point_data"]["v"], 2 * own)
                for (number,), (kind, nodes) in zip(part["cell_data"]["number"], part["cells"]):
                    self.assertEqual(kind, cells[int(number)][0])
                    close(own[nodes], points[cells[int(number)][1]] + step)
            self.assertEqual(len(found["p"]), min(count, 3))
            self.assertEqual([row for part in found["p"] for row in part["points"]],
                             points[:count].tolist())
            self.assertEqual([i for part in found["p"] for i, in part["point_data"]["id"]],
                             list(range(count)))

    def test_adaptive_meshes(self):
        levels = [[([0, 0, 0], [2, 3, 2]), ([0, 0, 2], [2, 3, 3])], [([0, 2, 4], [2, 4, 2])],
                  [([0, 4, 8], [2, 2, 2]), ([2, 6, 8], [2, 2, 4])], []]
        for axes in 3, 2, 1:
            with iteration(axes) as group:
                write_amr(group, [3., 2., 1.][-axes:], [2., 1., 0.5][-axes:],
                          [[(a[-axes:], b[-axes:]) for a, b in patches] for patches in levels],
                          level=lambda level, *at: np.full(len(at[0]), level),
                          at=lambda level, *at: np.c_[at].squeeze(1) if len(at) == 1 else np.c_[at])
        self.assertIn("level_3", self.cistern("vtkhdf", "out").stderr)
        times, meshes = self.steps("out/sim.amr.vtkhdf.series")
        for axes, mesh in zip(times, meshes):
            self.assertEqual(list(map(len, mesh)), [2, 1, 2])
            for level, patches in enumerate(mesh):
                for patch, (_, shape) in zip(patches, levels[level]):
                    close(patch["cell_data"]["at"], rows(*centres(patch)[-axes:]))
                    self.assertEqual(patch["cell_data"]["level"],
                                     [[level]] * np.prod(shape[-axes:]))
        self.assertEqual(np.count_nonzero(meshes[2][0][1]["cell_data"]["vtkGhostType"]), 2)

    def test_odd_and_clashing_names(self):
        names = [*ODD_NAMES, "a:b", "p/q", "p_q"]
        with iteration(0) as group:
            group.update({name: np.full((2, 2, 2), i) for i, name in enumerate(names)})
        grid, = self.steps(self.cistern("vtkhdf", "out").stdout.strip())[1]
        self.assertEqual({name: values[0][0] for name, values in grid["point_data"].items()},
                         {name: i for i, name in enumerate([*names[:-2], "p_q", "p_q_2"])})

    @unittest.skipUnless(EXAMPLES, "the examples are not built")
    def test_the_examples(self):
        for example in "diffusion", "advection":
            self.cistern(f"out/{example}", 1, program=f"{EXAMPLES}/{example}", ranks=2)
        mesh, = self.steps(self.cistern("vtkhdf", "out/diffusion").stdout.strip())[1]
        levels, = self.steps(self.cistern("vtkhdf", "out/advection").stdout.strip())[1]
        with h5py.File("out/diffusion_1.h5") as file:
            self.assert_equal(mesh["point_data"]["temperature"], rows(file["data/1/temperature"]))
        with h5py.File("out/advection_1.h5") as file:
            self.assert_equal(np.concatenate([patch["cell_data"]["dye"] for patch in levels[2]]),
                              rows(file["data/1/amr/level_2/cell_data/dye"]))


@needs("vtk", VTK_PYTHON, "CISTERN_TEST_VTK_PYTHON names no Python with VTK")
class InVtk(InAnyReader, Case):
    python = VTK_PYTHON

    def test_flat_grids(self):
        expected = self.write_flat_grids()
        self.assertIn("--paraview-5.11", self.cistern("vtkhdf", "out").stderr)
        for points, grid in zip(expected, self.steps("out/sim.B.vtkhdf.series")[1], strict=True):
            close(grid["points"], points)
            close(grid["point_data"]["B"], points)


@needs("paraview", importlib.util.find_spec("paraview"), "python3-paraview is absent")
class InParaView(InAnyReader, Case):
    python = sys.executable

    def test_times(self):
        for step in 1, 2, 10:
            with iteration(step) as group:
                group.attrs["time"] = step / 8
                group["rho"] = np.full((2, 2, 2), step)
        lists = [self.cistern("vtkhdf", "out", *words).stdout.strip()
                 for words in ([], ["--paraview-5.11"])]
        for steps in self.read(*lists):
            self.assertEqual([(time, grid["point_data"]["rho"][0]) for time, grid in steps],
                             [(step / 8, [step]) for step in (1, 2, 10)])


class Files(Case):
    def test_an_index_is_small(self):
        with iteration(0) as group:
            values = np.random.default_rng(1).random(10**6)
            group.update({"rho": values.reshape(100, 100, 100), "p/x": values, "p/y": values})
        self.cistern("vtkhdf", "out")
        self.assertLess(os.path.getsize("out/sim.rho.0.vtkhdf"), 2000)
        self.assertLess(os.path.getsize("out/sim.p.0.vtkhdf"), values.nbytes / 50)
        with h5py.File("out/sim.p.0.vtkhdf") as file:
            self.assert_equal(file["VTKHDF/NumberOfPoints"], [10**5] * 10)
            self.assert_equal(file["VTKHDF/Connectivity"], np.arange(10**6) % 10**5)
            self.assert_equal(file["VTKHDF/Points"], rows(values, values, 0))

    def test_a_mesh_is_divided_once_unless_its_nodes_are_scattered(self):
        count = 800_000
        for order, partitions in (np.arange, 8), (np.random.default_rng(1).permutation, 1):
            nodes = order(count + 1)
            for step in 0, 1:
                with iteration(step) as group:
                    group.create_group("mesh").attrs.update(mesh_type="unstructured", axes=3)
                    group["mesh"].update(points=np.zeros((count + 1, 3), "f4"),
                                         types=np.full(count, 3, "u1"),
                                         offsets=2 * np.arange(count + 1),
                                         connectivity=rows(nodes[:-1], nodes[1:]).ravel())
            self.cistern("vtkhdf", "out")
            self.assertLess(os.path.getsize("out/sim.mesh.1.vtkhdf"), 15_000)
            with h5py.File("out/sim.mesh.1.vtkhdf") as file:
                self.assert_equal(file["VTKHDF/NumberOfPoints"],
                                  [count // partitions + 1] * partitions)

    def test_what_is_left_out_is_named(self):
        with iteration(0) as group:
            group.update(rho=np.ones((2, 2, 2)), wave=np.ones((2, 2), "c8"), list=[1, 2])
            write_unstructured(group, np.zeros((3, 3)), [(5, range(3))])
            del group["mesh/offsets"]
        Path("out/sim_1.h5").write_text("not HDF5")
        result = self.cistern("vtkhdf", "out", status=1)
        self.assertEqual(result.stdout, "out/sim.rho.vtkhdf.series\n")
        for name in '"wave"', '"list"', '"mesh"', "sim_1.h5":
            self.assertIn(name, result.stderr)

    def test_a_failure_leaves_no_temporary_file(self):
        with iteration(0) as group:
            group["rho"] = np.ones((2, 2, 2))
        os.mkdir("out/sim.rho.0.vtkhdf")
        self.fails("vtkhdf", "out/sim", saying=["sim.rho.0.vtkhdf"])
        self.assertEqual(sorted(os.listdir("out")), ["sim.rho.0.vtkhdf", "sim_0.h5"])


if __name__ == "__main__":
    main()
