"""`xdmf`, judged by ParaView's own reader."""

import glob
import os
import shutil
import unittest
from xml.etree import ElementTree

import h5py
import numpy as np

from parts import DATA, main, needs, needs_data
from support import (ODD_NAMES, Case, close, constant, iteration, rows, set_mesh, write_amr,
                     write_field, write_unstructured)

try:
    from vtkmodules.util.numpy_support import vtk_to_numpy
    from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline as Pipeline
    from vtkmodules.vtkIOXdmf2 import vtkXdmfReader
except ImportError:
    vtkXdmfReader = None


class View:
    """An XDMF file in ParaView's reader."""

    def __init__(self, path):
        self.reader = vtkXdmfReader()
        self.reader.SetFileName(os.path.abspath(path))
        self.reader.UpdateInformation()
        self.times = self.reader.GetOutputInformation(0).Get(Pipeline.TIME_STEPS())

    def grids(self, step=0):
        """Each grid's arrays by name, with its coordinates as `points`."""
        self.reader.UpdateTimeStep(self.times[step] if self.times else 0)
        return list(self.leaves(self.reader.GetOutputDataObject(0)))

    def leaves(self, data):
        if data is not None and data.IsA("vtkMultiBlockDataSet"):
            for block in range(data.GetNumberOfBlocks()):
                yield from self.leaves(data.GetBlock(block))
        elif data is not None:
            arrays = data.GetPointData()
            yield {"points": np.array([data.GetPoint(i) for i in range(data.GetNumberOfPoints())]),
                   **{arrays.GetArrayName(i): vtk_to_numpy(arrays.GetArray(i)).copy()
                      for i in range(arrays.GetNumberOfArrays())}}


@needs("paraview", vtkXdmfReader, "ParaView's Python modules (python3-paraview) are absent")
class InParaView(Case):
    def view(self, *words):
        return View(self.cistern("xdmf", *words).stdout.strip())

    def test_time_series_of_meshes(self):
        z, y, x = np.indices((2, 3, 4))
        for step in 5, 10, 200:
            with iteration(step) as group:
                group.attrs.update(time=float(step), timeUnitSI=1e-15)
                group["m/rho"] = (step + x + 10 * y + 100 * z).astype("f4")
                for name, values in zip("xyz", (x, y + step, -z)):
                    group.create_dataset(f"m/E/{name}", data=values / 3, compression=1)
                for record in "rho", "E":
                    set_mesh(group["m"][record], "zyx", [1., 2., 3.], [10., -20., 30.], 1e-6)
        view = self.view("out/sim")
        self.assertTrue(os.path.exists("out/sim.xmf"))
        close(view.times, [5e-15, 1e-14, 2e-13])
        for index, step in enumerate((5, 10, 200)):
            grid, = view.grids(index)
            close(grid["points"], 1e-6 * rows(30 + 3 * x, -20 + 2 * y, 10 + z))
            self.assert_equal(grid["m/rho"], np.ravel(step + x + 10 * y + 100 * z))
            self.assert_equal(grid["m/E"], rows(x, y + step, -z) / 3)

    def test_planes_lie_along_their_axes(self):
        slow, fast = np.indices((2, 3))
        cases = {"yx": (5 + 2 * fast, 7 + slow, 0), "zx": (5 + 2 * fast, 0, 7 + slow),
                 "zy": (0, 5 + 2 * fast, 7 + slow)}
        for labels, points in cases.items():
            with iteration(0) as group:
                group["B/x"], group["B/z"] = fast.astype("f4"), slow.astype("f4")
                constant(group, "B/y", -1.5, (2, 3))
                set_mesh(group["B"], labels, [1., 2.], [7., 5.])
            grid, = self.view("out").grids()
            close(grid["points"], rows(*points))
            self.assert_equal(grid["B"], rows(fast, -1.5, slow))

    def test_staggered_components_have_their_own_points(self):
        y, x = np.indices((2, 2))
        with iteration(0) as group:
            for name, position in ("x", [0, 0.5]), ("y", [0.5, 0]):
                group.create_dataset(f"E/{name}", data=x).attrs["position"] = position
            set_mesh(group["E"], "yx", [2., 4.], [0., 0.])
        first, second = self.view("out").grids()
        close(first["points"], rows(2 + 4 * x, 2 * y, 0))
        close(second["points"], rows(4 * x, 1 + 2 * y, 0))
        self.assertEqual((set(first), set(second)), ({"points", "E/x"}, {"points", "E/y"}))

    def test_particles_lie_in_a_mesh_whose_x_is_slowest(self):
        x, y, z = np.indices((2, 3, 4))
        with iteration(0) as group:
            group.update({"E/x": x, "E/y": y, "E/z": z})
            set_mesh(group["E"], "xyz", [1., 1., 1.], [0., 0., 0.])
            group.update({f"ions/position/{name}": [at] for name, at in zip("xyz", (1, 2, 3))})
        self.assertEqual(self.cistern("xdmf", "out").stderr, "")
        mesh, ions = View("out/sim.xmf").grids()
        close(mesh["points"], rows(x, y, z))
        close(mesh["E"], rows(x, y, z))
        close(ions["points"], [mesh["points"][-1]])

    def mesh(self, view, step):
        """The points, the cells, and the values on both."""
        grid, = view.grids(step)
        data = view.reader.GetOutputDataObject(0)
        data = data.GetBlock(0) if data.IsA("vtkMultiBlockDataSet") else data
        cells = []
        for cell in map(data.GetCell, range(data.GetNumberOfCells())):
            cells.append((cell.GetCellType(),
                          [cell.GetPointId(i) for i in range(cell.GetNumberOfPoints())]))
        return grid, cells, vtk_to_numpy(data.GetCellData().GetArray("p"))

    def test_unstructured_meshes(self):
        points = np.random.default_rng(1).random((27, 3))
        sizes = {5: 3, 7: 5, 9: 4, 10: 4, 12: 8, 13: 6, 14: 5, 2: 2, 4: 3, 21: 3, 22: 6, 23: 8,
                 24: 10, 25: 20, 26: 15, 27: 13, 28: 9, 32: 18, 33: 24}
        mixed = [(kind, list(range(26, 26 - size, -1))) for kind, size in sizes.items()]
        triangles = [(5, [0, 1, 2]), (5, [2, 1, 3])]
        for cells, lists in (triangles, 0), (mixed, 1):
            for step in 0, 1:
                with iteration(step) as group:
                    group.attrs["time"] = 0.5 + step
                    if step == 0:
                        write_unstructured(group, points, cells)
                    else:
                        group["mesh"] = h5py.ExternalLink("sim_0.h5", "/data/0/mesh")
                    write_field(group, "v", "point", points + step)
                    write_field(group, "p", "cell", np.arange(len(cells)) - step)
            view = self.view("out/sim")
            self.assertEqual((view.times, len(glob.glob("out/*.array"))), ((0.5, 1.5), lists))
            for step in 0, 1:
                grid, found, pressure = self.mesh(view, step)
                self.assertEqual(found, cells)
                self.assert_equal(grid["points"], points)
                self.assert_equal(grid["v"], points + step)
                self.assert_equal(pressure, np.arange(len(cells)) - step)

    def test_pixels_and_voxels_become_quadrilaterals_and_hexahedra(self):
        with iteration(0) as group:
            write_unstructured(group, np.zeros((8, 3)), [(8, range(4)), (11, range(8))])
            write_field(group, "p", "cell", [1, 2])
        self.assertEqual(self.mesh(self.view("out"), 0)[1],
                         [(9, [0, 1, 3, 2]), (12, [0, 1, 3, 2, 4, 5, 7, 6])])

    def test_meshes_that_xdmf_lacks_are_named(self):
        with iteration(0) as group:
            group["rho"] = np.eye(2)
            write_unstructured(group, np.zeros((4, 3)), [(6, range(4))])
            write_amr(group, [0.], [1.], [[([0], [2])], [([0], [2])]], u=lambda level, x: x)
        remarks = self.cistern("xdmf", "out").stderr
        self.assertIn("XDMF has no adaptive meshes", remarks)
        self.assertIn("cell type 6", remarks)
        grid, = View("out/sim.xmf").grids()
        self.assertEqual(set(grid), {"points", "rho"})

    def test_particles(self):
        for step, count in (1, 4), (2, 0), (3, 2):
            with iteration(step) as group:
                group["rho"] = np.eye(2)
                ions, i = group.create_group("particles/ions"), np.arange(count)
                for name, values, unit in [
                        ("position/x", (i / 4).astype("f4"), 1e-6), ("position/y", i / 2, -2),
                        ("positionOffset/x", i.astype("i4"), 1e-5), ("id", i + np.uint64(2**40), 1),
                        ("momentum/x", i, 1), ("momentum/z", -i, 1),
                        ("particlePatches/numParticles", np.ones(4), 1)]:
                    values = values.astype("u8") if name == "id" else values
                    ions.create_dataset(name, data=values).attrs["unitSI"] = float(unit)
                constant(ions, "positionOffset/y", -3.0, [count])
        view = self.view("out")
        self.assertEqual(view.times, (1, 2, 3))
        self.assertEqual(len(view.grids(1)), 1)
        for index, i in (0, np.arange(4)), (2, np.arange(2)):
            ions = view.grids(index)[0]
            self.assertEqual(set(ions), {"points", "id", "momentum"})
            close(ions["points"], rows(i / 4 * 1e-6 + i * 1e-5, -i - 3, 0))
            self.assert_equal(ions["id"], i + 2**40)
            self.assert_equal(ions["momentum"], rows(i, 0, -i))

    def test_meshes_of_one_axis(self):
        i = np.arange(5)
        with iteration(0) as group:
            group.update({"m/rho": i * 2.0, "m/E/x": i + 1.0, "m/E/y": -i * 1.0})
            for record in "rho", "E":
                set_mesh(group["m"][record], "z", [0.5], [3.0])
        line, = self.view("out").grids()
        close(line["points"], rows(0, 0, 3 + i / 2))
        self.assert_equal(line["m/rho"], i * 2)
        self.assert_equal(line["m/E"], rows(i + 1, -i, 0))

    def test_a_line_too_long_to_list(self):
        with iteration(0) as group:
            set_mesh(group.create_dataset("v", data=np.arange(70000.0)), "x", [2.0], [1.0])
        self.assertIn("VisIt", self.cistern("xdmf", "out").stderr)
        line, = View("out/sim.xmf").grids()
        close(line["points"], rows(1 + 2 * line["v"], 0, 0))

    def test_constant_meshes(self):
        with iteration(0) as group:
            group["a"] = np.full((2, 3), np.nan)
            for name, value in ("n", 1e-30), ("B/x", -1.0), ("B/z", 2.0):
                constant(group, name, value, (2, 3))
            del group["B/x"].attrs["shape"]
            constant(group, "vast", 4.0, (10**6, 10**6))
            for record in "a", "n", "B", "vast":
                set_mesh(group[record], "yx", [1., 2.], [7., 5.])
        small, corners = self.view("out").grids()
        y, x = np.indices((2, 3))
        close(small["points"], rows(5 + 2 * x, 7 + y, 0))
        close(small["n"], [1e-30] * 6)
        close(small["B"], [[-1, 0, 2]] * 6)
        close(corners["points"][[0, -1]], [[5, 7, 0], [5 + 2 * 999999, 7 + 999999, 0]])
        close(corners["vast"], [4] * 4)

    def test_rows_and_constants_of_particles(self):
        for count in 1, 4:
            table = np.arange(count * 3.0).reshape(count, 3)
            with iteration(0) as group:
                group.update({f"p/{name}": table[:, i] for i, name in enumerate("xyz")})
                group.update({"p/v": -table, "p/pair": table[:, :2], "q/position": table + 1})
                for species in "p", "q":
                    constant(group, f"{species}/charge", -1.6e-19, [count])
            p, q = self.view("out").grids()
            close(p["points"], table)
            close(p["v"], -table)
            close(p["pair"], table[:, :2])
            close(q["points"], table + 1)
            for species in p, q:
                close(species["charge"], [-1.6e-19] * count)

    def test_grids_that_come_and_go(self):
        for plan in ["ab", "a", "ab"], ["b", "a", "b"], ["b", "ab", "a"]:
            for step, names in enumerate(plan):
                with iteration(step) as group:
                    group.update({name: np.full((2, ord(name)), step) for name in names})
            view = self.view("out")
            self.assertEqual(view.times, (0, 1, 2))
            for step, names in enumerate(plan):
                found = {name: grid[name][0] for grid in view.grids(step) for name in grid
                         if name != "points"}
                self.assertEqual(found, dict.fromkeys(names, step))
            for grid in ElementTree.parse("out/sim.xmf").iterfind(".//*[@GridType='Collection']"):
                self.assertIsNotNone(grid.find("Grid"))

    def test_plain_datasets_of_every_number_type(self):
        kinds = "i1 u1 i2 u2 >i4 u4 i8 u8 f2 >f4 f8 g ?".split()
        with h5py.File("plain.h5", "w") as file:
            file.update({kind: np.eye(2, 3).astype(kind) for kind in kinds})
            file.update({"p/x": [1., 2.], "p/y": [3., 4.], "p/mass": [5, 6], "log": [1., 2., 3.]})
        mesh, points = self.view("plain.h5").grids()
        close(mesh["points"], rows(*np.indices((2, 3))[::-1], 0))
        for kind in kinds:
            self.assert_equal(mesh[kind], [1, 0, 0, 0, 1, 0])
        close(points["points"], [[1, 3, 0], [2, 4, 0]])
        self.assert_equal(points["mass"], [5, 6])

    def test_odd_names(self):
        for base in *ODD_NAMES, "12:30":
            with iteration(1, f"o ut/{base}") as group:
                group.update({name: np.full((2, 2), i) for i, name in enumerate(ODD_NAMES)})
            grid, = self.view(f"o ut/{base}").grids()
            self.assertEqual([grid[name][0] for name in ODD_NAMES], list(range(len(ODD_NAMES))))

    def test_paths_survive_a_move(self):
        with iteration(1) as group:
            group["v"] = np.eye(2)
        os.mkdir("views")
        self.cistern("xdmf", "out", "-o", "views/near.xmf")
        self.cistern("xdmf", "out", "-o", "far.xmf", "--full-paths")
        for name in "out", "views":
            shutil.copytree(name, f"moved/{name}")
        os.rename("far.xmf", "views/far.xmf")
        for path in "moved/views/near.xmf", "views/far.xmf":
            self.assert_equal(View(path).grids()[0]["v"], [1, 0, 0, 1])

    @unittest.skipUnless(os.environ.get("HEAT"), "the examples are not built")
    def test_the_example_simulation(self):
        self.cistern(3, 16, program=os.environ["HEAT"], ranks=2)
        self.cistern("repack", "out", "-c", "gzip", "-i", 0)
        view = self.view("out")
        close(view.times, [0, 0.15])
        z, y, x = np.indices((4, 16, 16)) + 0.5
        for index, step in enumerate((0, 3)):
            mesh, tracers = view.grids(index)
            close(mesh["points"], 1e-3 * rows(x, y, z))
            with h5py.File(f"out/heat_{step}.h5") as file:
                stored = file[f"data/{step}"]
                close(mesh["meshes/temperature"], np.ravel(stored["meshes/temperature"]))
                position = stored["particles/tracers/position"]
                close(tracers["points"], 1e-3 * rows(*(position[name] for name in "xyz")))

    @needs_data
    def test_libsplash_domains(self):
        cube, plane = self.view(DATA / "libsplash/domains", "-o", "d.xmf").grids()
        close(cube["grid"], (cube["points"] - [10, 20, 30]) @ [1, 10, 100])
        close(plane["slice"], (plane["points"] - [10, 20, 0]) @ [1, 10, 100])
        pieces = self.view(*sorted(DATA.glob("libsplash/set_*.h5")), "-o", "s.xmf").grids()
        self.assertEqual(sum(len(piece["grid"]) for piece in pieces), 6 * 5 * 2)
        for piece in pieces:
            close(piece["grid"], (piece["points"] - [100, 200, 0]) @ [1, 10, 100])

    @needs_data
    def test_the_splash_layout_loads(self):
        self.cistern("xdmf", "--splash", "--split", DATA / "libsplash/domains_5.h5", "-o", "d.xmf")
        cube, _ = View("d_grid.xmf").grids()
        close(cube["grid"], cube["points"] @ [1, 10, 100])


class AsText(Case):
    def test_says_what_it_leaves_out(self):
        with iteration(1) as group:
            group.update({"a:b": np.eye(2), "bell\a": np.eye(2), "z": np.eye(2) * 1j,
                          "four": np.ones((10,) * 4)})
        self.assertEqual(self.cistern("xdmf", "out", status=2).stderr.count("left out"), 4)
        with h5py.File("out/sim_1.h5", "a") as file:
            file["data/1/v"] = np.eye(2)
        self.cistern("xdmf", "out")
        names = [each.get("Name") for each in ElementTree.parse("out/sim.xmf").iter("Attribute")]
        self.assertEqual(names, ["v"])
        self.fails("xdmf", "out", "-o", "out/sim_1.h5", saying=[".xmf"])

    def test_names_each_dataset_that_is_in_no_grid(self):
        with iteration(1) as group:
            group.update({"v": np.eye(2), "log": [1., 2.], "one": 1.0, "none": np.zeros((0, 2)),
                          "words": ["a", "b"], "ions/position/x": [1., 2.], "ions/odd": [1.] * 3,
                          "ions/particlePatches/n": [2], "flat": np.eye(2)})
            group.create_group("shapeless").attrs["value"] = 1.0
            set_mesh(group["flat"], "yx", [0., 0.], [0., 0.])
        lines = self.cistern("xdmf", "out", status=1).stderr.splitlines()
        self.assertEqual([line.split('"')[1] for line in lines],
                         ["flat", "ions/odd", "ions/particlePatches", "log", "none", "one",
                          "shapeless", "words"])
        self.assertIn('"v": it is no libSplash', self.cistern("xdmf", "--splash", "out").stderr)

    def test_coordinates_mean_the_same_to_every_viewer(self):
        with iteration(1) as group:
            set_mesh(group.create_dataset("v", (1, 2, 3), "f4"), "zyx", [1., 2., 3.], [4., 5., 6.])
        self.cistern("xdmf", "out")
        geometry, = ElementTree.parse("out/sim.xmf").iter("Geometry")
        self.assertEqual([geometry.get("GeometryType"), *(item.text for item in geometry)],
                         ["VXVYVZ", "6.0 9.0 12.0", "5.0 7.0", "4.0"])

    def test_splash_layout(self):
        for step in 10, 2:
            with iteration(step) as group:
                for name, values, kind in [("f/a", np.ones((2, 3), "f4"), 20),
                                           ("f/b", np.ones((2, 3), "u8"), 20),
                                           ("p", np.ones(5), 10), ("short", np.ones(5, "i2"), 10)]:
                    group.create_dataset(name, data=values).attrs.update(
                        {"_class": np.int32(kind), "u<&": 2.5, "text": "no"})
        self.assertIn("short", self.cistern("xdmf", "--splash", "out").stderr)
        grids, polys = ElementTree.parse("out/sim.xmf").find("Domain")
        self.assertEqual([each.get("Name") for each in (grids, *grids, polys, *polys)],
                         ["Grids", "Grid_2_0", "Grid_10_0", "Polys", "Poly_2_0", "Poly_10_0"])
        self.assertEqual(grids[0].find("Topology").attrib,
                         {"TopologyType": "2DCoRectMesh", "Dimensions": "2 3"})
        self.assertEqual(polys[0].find("Topology").get("NodesPerElement"), "5")
        information, item = grids[1].findall("Attribute")[1]
        self.assertEqual(information.attrib, {"Name": "u<&", "Value": "2.5"})
        self.assertEqual((item.text, item.get("NumberType"), item.get("Precision")),
                         ("sim_10.h5:/data/10/f/b", "UInt", "8"))


if __name__ == "__main__":
    main()
