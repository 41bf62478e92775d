"""`plot`, judged by the pixels within the axes."""

import os

import h5py
import numpy as np
from PIL import Image

from parts import main
from support import ODD_NAMES, Case, iteration, set_mesh, write_amr

LOW, MIDDLE, HIGH, GREY = (68, 1, 84), (33, 145, 140), (253, 231, 37), (153, 153, 153)
BLUE, RED, BAR = (16, 48, 107), (110, 12, 28), (43, 115, 143)


def plot_area(path):
    """The pixels within the first frame, bottom row first."""
    pixels = np.asarray(Image.open(path).convert("RGB"))
    ink = (pixels == 33).all(axis=2)
    top = np.flatnonzero(ink.sum(axis=1) > 150)
    top = next(row for row in top if row > 60)
    left = np.flatnonzero(ink[top] & ink[top + 20] & ink[top + 41])[0]
    right = left + np.argmin(ink[top, left:]) - 1
    bottom = top + np.argmin(ink[top:, right]) - 1
    return pixels[bottom - 1:top:-1, left + 1:right]


class Plots(Case):
    def cells(self, shape, *words):
        """The colour in the middle of each cell."""
        self.cistern("plot", *words, "-o", "p.png")
        area = plot_area("p.png")
        rows, columns = (((np.arange(n) + 0.5) * size / n).astype(int)
                         for n, size in zip(shape, area.shape))
        return [[tuple(area[row, column]) for column in columns] for row in rows]

    def write(self, values, **options):
        with h5py.File("f.h5", "w") as file:
            file.create_dataset("v", data=values, **options)

    def test_orientation_and_colours(self):
        self.write([[0, 1, 2], [2, np.nan, 0]])
        self.assertEqual(self.cells((2, 3), "f.h5", "v"), [[LOW, MIDDLE, HIGH], [HIGH, GREY, LOW]])
        self.assertEqual(self.cells((2, 3), "f.h5", "v", "--max", 1)[0], [LOW, HIGH, HIGH])
        self.assertEqual(self.cells((2, 3), "f.h5", "v", "--log")[0], [GREY, LOW, HIGH])

    def test_missing_values_are_grey(self):
        self.write([[0, 1, 2], [2, -999, 0]])
        with h5py.File("f.h5", "a") as file:
            file["v"].attrs["_FillValue"] = -999
        self.assertEqual(self.cells((2, 3), "f.h5", "v"), [[LOW, MIDDLE, HIGH], [HIGH, GREY, LOW]])

    def test_missing_values_of_an_adaptive_mesh_are_grey(self):
        with h5py.File("f.h5", "w") as file:
            amr = file.create_group("amr")
            amr.attrs.update(mesh_type="amr", levels=1, origin=[0.0, 0], spacing=[1.0, 1])
            amr["level_0/boxes"] = np.int32([[0, 2, 0, 1, 0, 0]])
            amr["level_0/cell_data/v"] = [0.0, 1, 2, 2, -999, 0]
            amr["level_0/cell_data/v"].attrs["_FillValue"] = -999
        self.assertEqual(self.cells((2, 3), "f.h5", "amr/v"),
                         [[LOW, MIDDLE, HIGH], [HIGH, GREY, LOW]])

    def test_unwritten_elements_count_without_being_read(self):
        with h5py.File("f.h5", "w") as file:
            data = file.create_dataset("v", (2, 10**12), "f4", chunks=(1, 99), fillvalue=1)
            data[1, 0], data[1, -1] = 0, 2
        self.assertEqual(self.cells((2, 3), "f.h5", "v"), [[MIDDLE] * 3] * 2)
        self.assertEqual(self.cells((2, 2), "f.h5", "v", "--slice", ":,-2:"),
                         [[LOW, LOW], [LOW, HIGH]])
        self.cistern("plot", "f.h5", "v", "--slice", "1,:")

    def test_a_constant_mesh(self):
        with h5py.File("f.h5", "w") as file:
            file.create_group("v").attrs.update(value=2.0, shape=np.array([2, 3], "u8"))
        self.assertEqual(self.cells((2, 3), "f.h5", "v", "--min", 0, "--max", 2), [[HIGH] * 3] * 2)

    def test_both_signs_centre_on_zero(self):
        self.write([[-2, 2], [0, 2]])
        self.assertEqual(self.cells((2, 2), "f.h5", "v"), [[BLUE, RED], [(248, 247, 245), RED]])

    def test_slices(self):
        values = np.zeros((3, 4, 5), "i2")
        values[1, 2, 3] = 1
        self.write(values, chunks=(2, 3, 2), compression=1)
        for words, plane in [([], values[1]), (["-s", ":,2,:"], values[:, 2]),
                             (["--slice", "[1:, :, -2]"], values[1:, :, -2])]:
            cells = np.array(self.cells(plane.shape, "f.h5", "v", *words))
            self.assert_equal((cells == HIGH).all(axis=2), plane)
        for text in "3,:,:", "1,2:2,:", "x,:,:", ",:,:", "1,0:9,:", "1,:", ":,:,:":
            self.fails("plot", "f.h5", "v", "--slice", text, saying=["--slice"])

    def test_a_large_field_is_averaged(self):
        self.write(np.indices((1280, 1280)).sum(axis=0).astype("u1") % 2, chunks=(100, 300))
        self.assertEqual(self.cells((2, 2), "f.h5", "v"), [[MIDDLE] * 2] * 2)

    def test_degenerate_values(self):
        for value, colour in (0, None), (7, MIDDLE), (np.nan, GREY), (np.inf, GREY):
            self.write(np.full((2, 2), value))
            self.assertEqual(self.cells((1, 1), "f.h5", "v"), [[colour or (248, 247, 245)]])
        for low, high in (1, 1 + 2**-52), (0, 1.7e308), (0, 1e-300):
            self.write([[low, high]] * 2)
            self.assertEqual(self.cells((1, 2), "f.h5", "v"), [[LOW, HIGH]])

    def test_histogram(self):
        self.write(np.repeat([0, 1, 3, np.nan], [100, 50, 25, 5]))
        self.cistern("plot", "f.h5", "v", "--bins", 4, "-o", "h.png")
        heights = (plot_area("h.png") == BAR).all(axis=2).sum(axis=0)[80::160]
        np.testing.assert_allclose(heights / heights[0], [1, 0.5, 0, 0.25], atol=0.01)

    def line(self, *words):
        """The line's height in each of 640 columns, from 0 at its lowest to 1 at its highest."""
        self.cistern("plot", *words, "-o", "l.png")
        ink = 255.0 - plot_area("l.png")[:, :, 0]
        with np.errstate(invalid="ignore"):
            heights = (np.arange(400) + 0.5) @ ink / ink.sum(axis=0) / 400
        return heights * 1.08 - 0.04

    def test_a_history_against_its_time(self):
        time, energy = np.array([0., 1, 4]), np.array([5., 7, 6])
        with h5py.File("f.h5", "w") as file:
            file.update({"log/time": time, "log/energy": energy, "t": time, "short": [1, 2],
                         "table": np.c_[time, energy], "wide": np.c_[energy, -energy, time],
                         "structs": np.rec.fromarrays([time, energy], names="t,e")})
        expected = np.interp(np.arange(0.5, 640) / 160, time, (energy - 5) / 2)
        for words in (["log/energy", "--line"], ["log/energy", "--against", "t"],
                      ["table", "--against", 0], ["wide", "--against", 2, "-s", ":,0"],
                      ["structs", "--member", "e", "--against", "t"]):
            np.testing.assert_allclose(self.line("f.h5", *words), expected, atol=0.01)
        self.fails("plot", "f.h5", "wide", "--against", 0, saying=["--slice :,1"])
        self.fails("plot", "f.h5", "table", "--against", 2, saying=["2 columns"])
        self.fails("plot", "f.h5", "t", "--against", "short", saying=["3 values", "short"])
        self.fails("plot", "f.h5", "table", "--line", "-s", ":,:", saying=["one range"])

    def test_a_number_of_each_iteration_over_time(self):
        time, energy = np.array([0., 1, 4]), np.array([5., 7, 6])
        for step in range(3):
            with iteration(step) as group:
                group.attrs.update(time=time[step], total=energy[step])
                group.update({"energy": energy[step], "g/one": [[energy[step]]], "t": time[step],
                              "u": np.diag([0, energy[step]])})
                group["g"].attrs["sum"] = energy[step]
        with iteration(3) as group:
            group["other"] = 1.0
        for words, along in [(["energy"], time), (["energy", "--line"], time), (["total"], time),
                             (["g/sum"], time), (["g/one"], time), (["u", "-s", "1,-1"], time),
                             (["energy", "--against", "t"], time),
                             (["energy", "--against", "iteration"], [0, 2, 4])]:
            np.testing.assert_allclose(self.line("out/sim", *words), np.interp(
                np.arange(0.5, 640) / 160, along, (energy - 5) / 2), atol=0.01, err_msg=str(words))
        self.assertEqual(self.cistern("plot", "out/sim", "g/one").stdout, "g_one.png\n")
        self.fails("plot", "out/sim", "energy", "--against", "u", saying=["--against", '"u"'])
        with iteration(4) as group:
            group["energy"] = 1.0
            group["energy"].attrs["units"] = "keV"
        self.fails("plot", "out/sim", "energy", saying=["keV", "iteration 0"])

    def test_an_error_names_only_options_that_were_given(self):
        with iteration(0) as group:
            group.update(one=1.0, cell=[[1.0]])
        self.write(1.0)
        for words in ["out", "one", "-i", 0], ["out", "cell", "-i", 0], ["f.h5", "v"]:
            error = self.cistern("plot", *words, "--line", status=2).stderr
            self.assertIn("is one value", error)
            self.assertNotIn("--slice", error)
            self.assertEqual("-i" in words, " -i" in error)

    def test_the_column_of_a_history_is_a_line_over_its_time(self):
        time, energy = np.array([0., 1, 4]), np.array([5., 7, 6])
        for columns, along in ({"time": time}, time), ({}, [0, 3, 4]):
            with h5py.File("sim.energy.h5", "w") as file:
                file.update(columns, iteration=[10, 40, 50], kinetic=energy)
                file["iteration"].make_scale("iteration")
                file["kinetic"].dims[0].attach_scale(file["iteration"])
            np.testing.assert_allclose(self.line("sim.energy.h5", "kinetic"), np.interp(
                np.arange(0.5, 640) / 160, along, (energy - 5) / 2), atol=0.01)

    def test_stretched_cells_have_their_widths(self):
        with h5py.File("f.h5", "w") as file:
            file.update(v=np.int8([[0, 2, 4]] * 2), x=[0.0, 1, 4])
            for axis, name in enumerate("yx"):
                file.require_dataset(name, file["v"].shape[axis], "f8").make_scale(name)
                file["v"].dims[axis].attach_scale(file[name])
        self.assertEqual(self.cells((1, 6), "f.h5", "v"), [[LOW, MIDDLE, MIDDLE] + [HIGH] * 3])

    def test_a_vector_shows_its_first_component(self):
        self.write(np.stack([[[0, 1, 2], [2, 2, 0]], np.ones((2, 3))], axis=-1))
        with h5py.File("f.h5", "a") as file:
            for axis, name in enumerate(["y", "x", "component"]):
                file.create_dataset(name, data=range(file["v"].shape[axis])).make_scale(name)
                file["v"].dims[axis].attach_scale(file[name])
        self.assertEqual(self.cells((2, 3), "f.h5", "v"), [[LOW, MIDDLE, HIGH], [HIGH, HIGH, LOW]])

    def test_packed_values_are_unpacked(self):
        self.write(np.int8([[0, 2, 4]] * 2))
        with h5py.File("f.h5", "a") as file:
            file["v"].attrs.update(scale_factor=0.5, add_offset=10.0)
        self.assertEqual(self.cells((1, 3), "f.h5", "v", "--min", 10, "--max", 12),
                         [[LOW, MIDDLE, HIGH]])

    def test_a_line_through_a_field(self):
        y, x = np.indices((3, 5))
        self.write(10.0**(x * y))
        for words in [], ["-s", ":,2"]:
            np.testing.assert_allclose(self.line("f.h5", "v", "--line", "--log", *words),
                                       np.arange(0.5, 640) / 640, atol=0.01)

    def test_a_long_line_keeps_its_peak_and_its_gap(self):
        values = np.zeros(640_000)
        values[480_500], values[100_000:200_000] = 1, np.nan
        self.write(values)
        heights = self.line("f.h5", "v", "--line")
        self.assertGreater(heights[480], 0.4)
        self.assertTrue(np.isnan(heights[103:197]).all())
        np.testing.assert_allclose(heights[203:477], 0, atol=0.01)

    def test_units_from_any_convention_give_one_picture(self):
        def picture(**attributes):
            self.write(np.eye(2))
            with h5py.File("f.h5", "a") as file:
                set_mesh(file["v"], "yx", [1., 1.], [0., 0.])
                file["v"].attrs.update(attributes)
            self.cistern("plot", "f.h5", "v", "-o", "p.png")
            return Image.open("p.png").tobytes()

        spelled = picture(unit="0.001 m s-1")
        self.assertTrue(spelled != picture())
        self.assertTrue(spelled == picture(units="0.001 m s-1"))
        self.assertTrue(spelled == picture(unitSI=1e-3, unitDimension=[1., 0, -1, 0, 0, 0, 0]))

    def test_an_adaptive_mesh_shows_its_finest_values(self):
        with iteration(0) as group:
            write_amr(group, [0., 0, 0], [1., 1, 1],
                      [[([0, 0, 0], [3, 1, 3]), ([0, 1, 0], [3, 1, 2])], [([2, 0, 2], [2, 2, 2])],
                       [([4, 0, 4], [4, 4, 2])]],
                      u=lambda level, z, y, x: level + 0 * x,
                      v=lambda level, z, y, x: np.c_[x, z])
        self.assertEqual(self.cells((2, 6), "out", "amr/u"),
                         [[LOW, LOW, HIGH, MIDDLE, LOW, LOW], [LOW] * 4 + [GREY] * 2])
        self.assertEqual(self.cells((3, 2), "out", "amr/u", "-s", ":,0,1:2"),
                         [[LOW, LOW], [HIGH, MIDDLE], [LOW, LOW]])
        self.assertEqual(self.cells((3, 1), "out", "amr/v", "--member", 1, "-s", ":,:,0"),
                         [[LOW], [MIDDLE], [HIGH]])
        np.testing.assert_allclose(self.line("out", "amr/u", "-s", "1,0,:")[[99, 270, 370, 530]],
                                   [0, 1, 0.5, 0], atol=0.01)
        self.fails("plot", "out", "amr/w", saying=["amr/u", "amr/v"])
        self.fails("plot", "out", "amr/v", saying=["--member"])

    def test_members(self):
        self.write([[1j, 1], [1j, 1]])
        self.fails("plot", "f.h5", "v", saying=["--member", "r, i"])
        self.assertEqual(self.cells((1, 2), "f.h5", "v", "--member", "i"), [[HIGH, LOW]])

    def test_names_of_outputs(self):
        with iteration(3) as group:
            for name in ODD_NAMES:
                group[f"E/{name}"] = np.eye(2)
        for name in ODD_NAMES:
            self.assertEqual(self.cistern("plot", "out", f"E/{name}").stdout, f"E_{name}_3.png\n")
            self.assertTrue(os.path.exists(f"E_{name}_3.png"))
        self.fails("plot", "out", "E", saying=["no dataset", "did you mean"])
        self.fails("plot", "out", "E/a b", "-o", "out/sim_3.h5", saying=[".png"])
        self.fails("plot", "out", "E/a b", "-o", "no/p.png", saying=["No such file"])
        self.fails("plot", "out", "E/a b", "--min", 2, "--max", 1, saying=["--min"])


if __name__ == "__main__":
    main()
