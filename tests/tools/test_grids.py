"""Grids appear where they are, in every format and reader.

Each field holds a function of its own coordinates, which must hold for what the viewer shows too.
"""

import glob
import importlib.util
import itertools
import json
import os
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np

from parts import main, needs
from support import Case, iteration, rows, set_mesh, write_field, write_unstructured

SCRIPT = Path(__file__).resolve().with_name("read_grids.py")
VTK_PYTHON = os.environ.get("CISTERN_TEST_VTK_PYTHON")
needs_paraview = needs("paraview", importlib.util.find_spec("paraview"), "ParaView is absent")

EVEN = {"x": 2.0 + 0.5 * np.arange(6), "y": 40.0 - 3 * np.arange(5), "z": 1.0 + np.arange(4)}
STRETCHED = {name: values**2 for name, values in EVEN.items()}


def field(x=0, y=0, z=0):
    return x + 100.0 * y + 1e4 * z


def put(group, name, values, dimensions=(), **attrs):
    """A dimension has coordinates if the group holds a dataset of its name by then."""
    dataset = group.create_dataset(name, data=values)
    dataset.attrs.update(attrs)
    for axis, dimension in enumerate(dimensions):
        if dimension not in group:
            group.create_dataset(dimension, dataset.shape[axis], "f4").attrs["cisternAxis"] = (
                np.bytes_(dimension))
        if "CLASS" not in group[dimension].attrs:
            group[dimension].make_scale(dimension)
        dataset.dims[axis].attach_scale(group[dimension])


def mesh_of(lists, order):
    return dict(zip(order, np.meshgrid(*(lists[name] for name in order), indexing="ij")))


def ring(radii=4, angles=7, start=0):
    radius, angle = np.meshgrid(np.linspace(1, 2, radii), start + np.linspace(0, np.pi, angles),
                                indexing="ij")
    return radius * np.cos(angle), radius * np.sin(angle)


class InAnyViewer:
    def show(self):
        """The times, and for each step all rows of each array."""
        result = self.cistern(*self.command, "out/sim")
        self.remarks = result.stderr
        read = subprocess.run([self.python, "-B", SCRIPT, *map(os.path.abspath,
                                                               result.stdout.splitlines())],
                              capture_output=True, text=True, timeout=120, cwd="/")
        self.assertEqual((read.returncode, read.stderr), (0, ""))
        steps = {}
        for time, pieces in itertools.chain(*json.loads(read.stdout)):
            for name, found in itertools.chain(*(piece.items() for piece in pieces)):
                steps.setdefault(time, {}).setdefault(name.replace("/", "_"), []).extend(found)
        return steps

    def check(self, found, at, *values):
        """The viewer has these values at these places, and no others."""
        expected = rows(*(at.get(name, 0) for name in "xyz"), *(values or [field(**at)]))
        found = np.array(found)
        if self.thickens and len(found) > len(expected):
            flat = np.ptp(expected[:, :3], axis=0) == 0
            found = found[np.isclose(found[:, :3][:, flat], expected[0, :3][flat]).all(axis=1)]
        np.testing.assert_allclose(found, expected, rtol=1e-9, atol=1e-9)

    def test_named_axes_in_any_number_and_order(self):
        cases = {}
        with iteration(0) as top:
            for spacing, lists in ("even", EVEN), ("stretched", STRETCHED):
                for order in "zyx", "xyz", "yzx", "yx", "xy", "zx", "zy", "x", "y", "z":
                    group = top.require_group(spacing)
                    group.update({name: lists[name] for name in lists if name not in group})
                    cases[f"{spacing}_{order}"] = at = mesh_of(lists, order)
                    put(group, order + "_", field(**at), order)
        shown, = self.show().values()
        self.assertEqual(len(shown), len(cases))
        for name, at in cases.items():
            with self.subTest(name):
                self.check(shown[name + "_"], at)

    def test_staggered_fields_and_the_words_of_cf(self):
        faces = np.arange(7.0)**2
        with iteration(0) as group:
            group.update(EVEN, x_face=faces, time=[5.0], one=[7], lat=np.float32([10, 20, 40]))
            group["one"].attrs["positive"] = "down"
            put(group, "a", np.int16([2, 4, 8]), units="degrees_east", scale_factor=0.5)
            u = mesh_of({**EVEN, "x": faces}, "yx")
            put(group, "u", field(**u)[None], ("time", "y", "x_face"))
            p = mesh_of({"x": [1, 2, 4], "y": [10, 20, 40], "z": [7]}, "xzy")
            put(group, "p", field(**p), ("a", "one", "lat"))
            put(group, "packed", np.int16(p["y"]), ("a", "one", "lat"), scale_factor=2.0,
                add_offset=-1.0)
        shown, = self.show().values()
        self.assertEqual(set(shown), {"u", "p", "packed"})
        self.check(shown["u"], u)
        self.check(shown["p"], p)
        self.check(shown["packed"], p, 2 * p["y"] - 1)

    def test_openpmd_meshes_in_any_order(self):
        cases = {order: mesh_of(EVEN, order) for order in ("xyz", "xz", "zxy")}
        with iteration(0) as group:
            for order, at in cases.items():
                set_mesh(group.create_dataset(order, data=field(**at)), order,
                         [EVEN[name][1] - EVEN[name][0] for name in order],
                         [EVEN[name][0] for name in order])
        shown, = self.show().values()
        for order, at in cases.items():
            self.check(shown[order], at)

    def test_curvilinear_grids(self):
        x, y = ring()
        flat = {"x": x, "y": y}
        stacked = {**flat, "z": STRETCHED["z"][:, None, None]}
        terrain = mesh_of(EVEN, "zyx")
        terrain["z"] = terrain["z"] + np.sin(terrain["x"])
        centres = {name: (at[1:, 1:] + at[:-1, 1:] + at[1:, :-1] + at[:-1, :-1]) / 4
                   for name, at in flat.items()}
        with iteration(0) as group:
            group["z"] = STRETCHED["z"]
            put(group, "xc", x, "ji")
            put(group, "yc", y.T, "ij")
            put(group, "p", field(**flat), "ji", coordinates="yc xc")
            put(group, "q", field(**flat), "ji")
            put(group, "T", field(**stacked), "zji", coordinates="xc yc")
            hills = group.create_group("hills")
            hills.update(x=EVEN["x"], y=EVEN["y"])
            put(hills, "height", terrain["z"], "kyx")
            put(hills, "T", field(**terrain), "kyx", coordinates="height")
            bare = group.create_group("bare")
            bare.update(a=x, b=y)
            put(bare, "nodes", field(**flat), coordinates="a b")
            put(bare, "cells", field(**centres), coordinates="a b")
            corners = mesh_of(STRETCHED, "zyx")
            middles = mesh_of({k: (at[1:] + at[:-1]) / 2 for k, at in STRETCHED.items()}, "zyx")
            for name, coordinates in ("solid", corners), ("edges", STRETCHED):
                put(group, f"{name}/cells", field(**middles), coordinates="x y z")
                group[name].update(coordinates)
        shown, = self.show().values()
        expected = {"solid_cells": middles, "edges_cells": middles, "p": flat, "q": flat,
                    "T": stacked, "hills_T": terrain, "bare_nodes": flat, "bare_cells": centres}
        self.assertEqual(set(shown), set(expected))
        for name, at in expected.items():
            with self.subTest(name):
                self.check(shown[name], at)

    def test_coordinates_that_change_or_stay(self):
        places = [mesh_of({**EVEN, "x": EVEN["x"]**power}, "xy") for power in (1, 2, 2, 3)]
        for step, at in enumerate(places):
            with iteration(step) as group:
                group.update(x=at["x"][:, 0], y=EVEN["y"])
                put(group, "T", field(**at), "xy")
        for at, shown in zip(places, self.show().values(), strict=True):
            self.check(shown["T"], at)

    def test_components_lead_or_trail(self):
        cases = {}
        with iteration(0) as top:
            for kind, lists in ("even", EVEN), ("stretched", STRETCHED):
                group = top.create_group(kind)
                group.update(lists)
                for order in "zyx", "yx", "zx", "x":
                    at = mesh_of(lists, order)
                    parts = [at.get(name, 1 + at["x"])
                             for name in ("xyz" if order != "zx" else "xz")]
                    name = "c" if len(parts) == 3 else "d"
                    put(group, f"lead_{order}", np.stack(parts), (name, *order))
                    put(group, f"trail_{order}", np.stack(parts, -1), (*order, name))
                    for place in "lead", "trail":
                        cases[f"{kind}_{place}_{order}"] = at, *(
                            parts if len(parts) == 3 else [parts[0], 0, parts[1]])
            at = mesh_of({name: np.arange(len(EVEN[name])) for name in EVEN}, "zyx")
            top.update(lead=np.stack([at["x"], at["y"], at["z"]]),
                       trail=np.stack([at["x"], at["y"], at["z"]], -1))
            cases["lead"] = cases["trail"] = at, at["x"], at["y"], at["z"]
            thin = mesh_of({"z": range(3), "y": range(2), "x": range(3)}, "zyx")
            put(top.create_group("thin"), "T", field(**thin), ("level", "j", "i"))
            cases["thin_T"] = thin,
        shown, = self.show().values()
        self.assertEqual(set(shown), set(cases))
        for name, expected in cases.items():
            with self.subTest(name):
                self.check(shown[name], *expected)

    def test_blocks_share_the_names_of_their_fields(self):
        blocks = [ring(), ring(3, 5, np.pi), np.meshgrid([5.0, 6, 8], [1.0, 2])]
        for step in 0, 1:
            with iteration(step) as top:
                for number, (x, y) in enumerate(blocks):
                    group = top.create_group(f"blocks/{number}")
                    group.update(x=x, y=y, v=np.stack([x, y]))
                    put(group, "p", field(x, y) + step, coordinates="x y")
        x, y = (np.concatenate([block[axis].ravel() for block in blocks]) for axis in (0, 1))
        for step, shown in self.show().items():
            self.assertEqual(set(shown), {"p", "v"})
            self.check(shown["p"], {"x": x, "y": y}, field(x, y) + step)
            self.check(shown["v"], {"x": x, "y": y}, x, y, 0)

    def test_scattered_points(self):
        at = dict(zip("xy", np.random.default_rng(1).random((2, 11))))
        with iteration(0) as group:
            put(group, "lon", at["x"], ["column"])
            put(group, "lat", at["y"], ["column"])
            put(group, "T", field(**at), ["column"], coordinates="lat lon")
            group.update({"ions/position": np.stack([at["x"], at["y"]]),
                          "ions/v": np.stack([at["y"], at["x"], at["y"]])})
        shown, = self.show().values()
        self.check(shown["T"], at)
        self.check(shown["v"], at, at["y"], at["x"], at["y"])

    def test_a_moving_mesh_with_an_array_for_each_axis(self):
        x, y = (np.ravel(at) for at in ring(2, 2))
        for step in 0, 1:
            with iteration(step) as group:
                write_unstructured(group, [], [(9, [0, 1, 3, 2])])
                del group["mesh/points"]
                group["mesh"].update(x=x + step, y=y)
                group["mesh"].attrs["axes"] = 2
                write_field(group, "T", "point", field(x + step, y))
        for step, shown in self.show().items():
            self.assertEqual((set(shown), self.remarks), ({"T"}, ""))
            self.check(shown["T"], {"x": x + step, "y": y})

    def test_every_way_to_give_the_time(self):
        for give in (lambda group, time: group.attrs.update(time=time, time_units="days"),
                     lambda group, time: put(group, "time", time, units="s"),
                     lambda group, time: put(group, "t", [time], standard_name="time")):
            for step in 1, 2:
                with iteration(step) as group:
                    group["u"] = np.ones((2, 2, 2))
                    give(group, step / 4)
            self.assertEqual((list(self.show()), self.remarks), ([0.25, 0.5], ""))


@needs("vtk", VTK_PYTHON, "CISTERN_TEST_VTK_PYTHON names no Python with VTK")
class VtkhdfInVtk(InAnyViewer, Case):
    command, python, thickens = ["vtkhdf"], VTK_PYTHON, False


@needs_paraview
class VtkhdfInParaView(InAnyViewer, Case):
    command, python, thickens = ["vtkhdf", "--paraview-5.11"], sys.executable, True


@needs_paraview
class XdmfInParaView(InAnyViewer, Case):
    command, python, thickens = ["xdmf"], sys.executable, False


class Files(Case):
    def test_what_would_mislead_is_named(self):
        for step, units in enumerate(["s", "ms"]):
            with iteration(step) as group:
                group.attrs.update(time=step, time_units=units)
                put(group, "x", np.ones((7, 7)))
                put(group, "T", np.ones((2, 3, 4)), coordinates="x gone", _FillValue=-999.0)
        for command in "xdmf", "vtkhdf":
            remarks = self.cistern(command, "out").stderr
            for part in '"gone", which are absent', '"x", which do not fit', "-999", "other units":
                self.assertIn(part, remarks)

    def test_blocks_become_the_cells_of_partitions(self):
        shapes = [(2, 2, 3), (2, 3), (2, 2)]
        with iteration(0) as top:
            for number, shape in enumerate(shapes):
                group = top.create_group(f"b{number}")
                group.update(zip("xyz", np.indices(shape)[::-1]))
                put(group, "p", np.ones(shape), coordinates=" ".join("xyz"[:len(shape)]))
        self.cistern("vtkhdf", "out", "--partitions", 2)
        with h5py.File("out/sim.p.0.vtkhdf") as file:
            found = {name: item[:].tolist() for name, item in file["VTKHDF"].items()
                     if name[:5] != "Point" and name != "CellData"}
        self.assertEqual(found, {
            "NumberOfPoints": [18, 4], "NumberOfCells": [4, 1], "NumberOfConnectivityIds": [24, 4],
            "Types": [12, 12, 9, 9, 9], "Offsets": [0, 8, 16, 20, 24, 0, 4],
            "Connectivity": [0, 1, 4, 3, 6, 7, 10, 9, 1, 2, 5, 4, 7, 8, 11, 10,
                             12, 13, 16, 15, 13, 14, 17, 16, 0, 1, 3, 2]})

    def test_computed_points_are_written_once_and_stored_ones_never(self):
        x, y = ring(200, 300)
        for step in range(3):
            with iteration(step) as group:
                group.update(x=x, y=y, z=[0.0, 1, 5])
                put(group, "flat", x, coordinates="x y")
                put(group, "tall", np.ones((3, *x.shape)), coordinates="x y z")
        self.cistern("vtkhdf", "out")
        self.cistern("xdmf", "out")
        large = [path for path in glob.glob("out/sim.*") if os.path.getsize(path) > 20_000]
        self.assertEqual(sorted(large), ["out/sim.0.array", "out/sim.tall.0.vtkhdf"])
        with h5py.File("out/sim.tall.2.vtkhdf") as file:
            self.assert_equal(file["VTKHDF/Points"][2], np.stack([x, y, 5 + 0 * x], -1))


if __name__ == "__main__":
    main()
