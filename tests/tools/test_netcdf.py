"""`cistern netcdf`, judged by netCDF's own library, by ncdump and by xarray."""

import os
import resource
import subprocess
from pathlib import Path

import h5py
import netCDF4
import numpy as np
import xarray

from parts import main
from support import ODD_NAMES, Case, constant, damage, iteration, set_mesh

FIELD = np.arange(24, dtype="f4").reshape(2, 3, 4)


def name_axes(group, name, axes):
    for index, axis in enumerate(axes):
        group[axis].make_scale(axis)
        group[name].dims[index].attach_scale(group[axis])


class Converting(Case):
    def convert(self, *words, path="out/sim", status=0):
        self.said = self.cistern("netcdf", path, *words, "-o", "run.nc", status=status).stderr
        self.header = subprocess.run(["ncdump", "-h", "run.nc"], capture_output=True, check=True,
                                     encoding="utf-8").stdout
        subprocess.run(["ncdump", "-c", "run.nc"], stdout=subprocess.DEVNULL, check=True)
        file = netCDF4.Dataset("run.nc")
        self.addCleanup(file.close)
        return file


class Runs(Converting):
    def setUp(self):
        super().setUp()
        for step in 0, 10, 20:
            with iteration(step) as group:
                group.attrs.update(time=step / 10, time_units="days since 2000-01-01",
                                   title="µ <b>", sweeps=step)
                group.update(z=[0.5, 1.5], y=np.arange(3), x=np.arange(4) / 4, energy=step)
                group.create_dataset("T", data=FIELD + step, fletcher32=True)
                group["T"].attrs.update(units="K", _FillValue=10.0)
                name_axes(group, "T", "zyx")
                group.update({"ions/x": np.arange(step, dtype="f8"),
                              "ions/velocity": np.ones((step, 3), "i2")})

    def test_a_run_is_one_file_along_time(self):
        file = self.convert()
        self.assertEqual(self.said, "")
        for line in ["float T(time, z, y, x) ;", "T:_FillValue = 10.f ;", "double time(time) ;",
                     "int64 iteration(time) ;", "double velocity(time, ions, dim_0) ;"]:
            self.assertIn(line, self.header)
        self.assertEqual((file.data_model, file.title, file["T"].units), ("NETCDF4", "µ <b>", "K"))
        self.assert_equal(file["T"][:].data, [FIELD, FIELD + 10, FIELD + 20])
        self.assertEqual(file["T"][:].mask.sum(), 2)
        self.assert_equal(file["ions/x"][1], [*range(10), *[np.nan] * 10])
        with xarray.open_dataset("run.nc") as run:
            found = run["T"].sel(time="2000-01-03", z=1.5, y=2, x=0.25)
            self.assertEqual((found, found.iteration, found.sweeps), (FIELD[1, 2, 1] + 20, 20, 20))

    def test_choosing_variables_and_iterations(self):
        file = self.convert("T", "-i", 20, "-i", 0)
        self.assertEqual(set(file.variables), {"T", "z", "y", "x", "time", "iteration", "sweeps"})
        self.assertEqual((file.groups, file["iteration"][:].tolist()), ({}, [20, 0]))
        file = self.convert("-g", "ions", "-x", "velocity", "-x", "time")
        self.assertEqual(set(file.variables), {"x", "iteration", "sweeps"})
        self.assertEqual(file["x"].dimensions, ("iteration", "ions"))
        for words, saying in [(["Tee"], '"Tee"'), (["-g", "lions"], '"lions"'),
                              (["-i", 5], "no iteration 5")]:
            self.fails("netcdf", "out", *words, "-o", "other.nc", saying=[saying])

    def test_an_iteration_that_does_not_open_is_skipped(self):
        Path("out/sim_10.h5").write_bytes(b"")
        self.assert_equal(self.convert(status=1)["energy"][:], [0, 20])
        self.assertIn("skipped iteration 10", self.said)

    def test_a_failure_leaves_the_old_file_and_no_other(self):
        Path("run.nc").write_text("old")
        self.fails("netcdf", "out", "-o", "out/sim_0.h5", saying=[".nc"])
        self.fails("netcdf", "run.nc", "-o", "./run.nc", saying=["its own input"])
        self.fails("netcdf", "out", "-o", "run.nc", saying=["run.nc"],
                   preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500)))
        damage("out/sim_20.h5", "data/20/T")
        self.fails("netcdf", "out", "-o", "run.nc", saying=["sim_20.h5"])
        self.assertEqual(sorted(os.listdir()), ["out", "run.nc"])
        self.assertEqual(Path("run.nc").read_text(), "old")


class Contents(Converting):
    def test_large_arrays_in_any_layout(self):
        random = np.random.default_rng(2)
        layouts = {"plain": {}, "boxes": {"chunks": (40, 50, 64), "compression": "lzf"},
                   "columns": {"chunks": (90, 130, 40)}}
        values = random.integers(9, size=(2, 90, 130, 200)).astype("f8")
        for step, array in enumerate(values):
            with iteration(step) as group:
                for name, options in layouts.items():
                    group.create_dataset(name, data=array, **options)
        file = self.convert()
        for name in layouts:
            self.assertTrue(np.array_equal(file[name][:], values), name)

    def test_types_that_netcdf_lacks(self):
        atoms = np.array([(7, (1, 2), b"Fe")], [("id", "u8"), ("at", "f4", 2), ("tag", "S2")])
        for step, word in enumerate(["µ", "longer"]):
            with iteration(step) as group:
                group.update(flag=[True, False], half=np.float16(0.5), wave=[1 + 2j], atoms=atoms,
                             word=word, none=np.empty((0, 2)), wide=np.longdouble(0.25),
                             link=group.ref, kind=np.array([b"a", b"bc"]), mass=[1.0, 2.0])
                name_axes(group, "mass", ["kind"])
                group.attrs.update(on=True, matrix=np.eye(2), words=["a", "bc"], empty="", z=1j,
                                   nothing=np.empty(0))
        file = self.convert()
        for name, expected in {"flag": [1, 0], "half": 0.5, "wave.i": [2], "atoms.id": [7],
                               "atoms.at": [[1, 2]], "atoms.tag": ["Fe"], "wide": 0.25}.items():
            self.assert_equal(file[name][1], expected)
        self.assertEqual(file["word"][:].data.view("S6").ravel().tolist(),
                         ["µ".encode(), b"longer"])
        self.assertEqual(file["kind_label"][:].tolist(), ["a", "bc"])
        self.assertEqual(file["none"].shape, (2, 0, 2))
        self.assertEqual((file.on, file.matrix.tolist(), file.words, file.empty,
                          file.getncattr("z.i")), (1, [1, 0, 0, 1], ["a", "bc"], "", 1))
        self.assertIn('left out "link"', self.said)
        self.assertIn('"wide" is rounded', self.said)
        with xarray.open_dataset("run.nc") as run:
            self.assertEqual(run.flag.dtype, bool)

    def test_the_zero_in_a_complex_mark_masks_nothing(self):
        with iteration(0) as group:
            group["z"] = [1 + 0j, -9 + 0j]
            group["z"].attrs["_FillValue"] = -9 + 0j
        file = self.convert()
        self.assertEqual((file["z.r"][0].tolist(), file["z.i"][0, 0]), ([1, None], 0))

    def test_openpmd_meshes_have_coordinates_and_si_units(self):
        with iteration(5) as group:
            group.file.attrs["openPMD"] = "1.1.0"
            group.attrs.update(time=2.0, timeUnitSI=0.5)
            group["meshes/E/x"] = FIELD[0]
            group["meshes/E/x"].attrs["unitSI"] = 2.0
            constant(group["meshes/E"], "y", 3.0, (3, 4))
            set_mesh(group["meshes/E"], "yx", [1.0, 2.0], [0.0, 10.0], unit=0.5)
        file = self.convert("-g", "meshes")
        self.assertEqual((file["time"][:].tolist(), file["time"].units), ([1], "s"))
        self.assert_equal(file["E/x"][0], 2 * FIELD[0])
        self.assert_equal(file["E/y"][0], np.full((3, 4), 3))
        self.assert_equal(file["E"][file["E/x"].dimensions[2]][:], [5, 6, 7, 8])

    def test_odd_names(self):
        with iteration(0) as group:
            group.update({name: [1] for name in [*ODD_NAMES, b"\xff\n", "time/iteration"]})
            group.attrs["a/b"] = 1
        file = self.convert()
        self.assertEqual(set(file.variables), {*ODD_NAMES, "\\xff\\x0a", "iteration"})
        self.assertEqual(file.a_b, 1)

    def test_a_file_without_iterations_gets_no_new_axis(self):
        with h5py.File("history.h5", "w") as file:
            file.update(iteration=[1, 2], energy=[0.5, 0.25])
            name_axes(file, "energy", ["iteration"])
        file = self.convert(path="history.h5")
        self.assertEqual(file["energy"].dimensions, ("iteration",))
        self.assertEqual((file["energy"][:].tolist(), file["iteration"].ncattrs()),
                         ([0.5, 0.25], []))


if __name__ == "__main__":
    main()
