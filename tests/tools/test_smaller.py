"""`repack` with the options that change values, and what `ls` says of them."""

from pathlib import Path

import h5py
import numpy as np

from parts import DATA, main, needs_data
from support import Case, iteration

FIELD = np.random.default_rng(1).normal(size=(50, 70)) * 10
FIELD[0, :4] = np.nan, np.inf, -999.9, 5e-324


class Smaller(Case):
    def setUp(self):
        super().setUp()
        with iteration(7) as step:
            step["fields/E"] = FIELD
            step["fields/E"].attrs["unit"] = "V/m"
            step.create_dataset("fields/big", data=FIELD.astype(">f8"), chunks=(16, 16),
                                fillvalue=-999.9, maxshape=(None, 70))
            step["fields/marked"] = [-999.9, 0.3]
            step["fields/marked"].attrs["missing_value"] = -999.9
            step["fields/id"] = np.arange(2000) + 2**60
            step.create_dataset("sparse", (100,), "f8", chunks=(10,))[:10] = 0.3
            step["time"] = 0.3
        self.original = Path("out/sim_7.h5").read_bytes()

    def repack(self, *words, source="out", to="small", **options):
        self.cistern("repack", source, "-c", "gzip", "-d", to, *words, **options)
        self.assertEqual(Path("out/sim_7.h5").read_bytes(), self.original)
        file = h5py.File(f"{to}/sim_7.h5")
        self.addCleanup(file.close)
        return file["data/7"]

    def test_the_matching_floats_are_rounded_and_converted(self):
        step = self.repack("--tolerance", "0.25", "--store-as", "float32", "--only", "fields/*",
                           ranks=3)
        expected = (np.round(FIELD * 2) / 2).astype("f4")
        self.assert_equal(step["fields/E"], expected)
        expected[0, 2] = -999.9
        self.assert_equal(step["fields/big"], expected)
        self.assertEqual((step["fields/big"].dtype, step["fields/big"].fillvalue),
                         ("<f4", np.float32(-999.9)))
        self.assert_equal(step["fields/marked"], np.float32([-999.9, 0.5]))
        self.assert_equal(step["fields/id"], np.arange(2000) + 2**60)
        self.assertEqual((step["sparse"][0], step["time"][()]), (0.3, 0.3))
        self.assertEqual(dict(step["fields/E"].attrs), {
            "unit": "V/m", "cisternTolerance": 0.25, "cisternGivenType": b"float64"})

    def test_every_marker_stays_and_no_data_becomes_one(self):
        with iteration(7, "marked/sim") as step:
            step["T"] = [-999.9, -888.1, -1000, -1000.1, 3.3]
            step["T"].attrs.update(_FillValue=-999.9, missing_value=[-888.1, -1000])
            step.create_dataset("gaps", (4,), "f8", chunks=(2,), fillvalue=-9)[0] = 3.3
        step = self.repack("--tolerance", "1", "--store-as", "float32", "--fill", "-1",
                           source="marked")
        self.assert_equal(step["T"], np.float32([-999.9, -888.1, -1000, -1000.1, 4]))
        self.assert_equal(step["T"].attrs["missing_value"], np.float32([-888.1, -1000]))
        self.assertEqual(step["T"].attrs["_FillValue"].dtype, "f4")
        self.assert_equal(step["gaps"], [4, -1, -1, -1])

    def test_coordinates_change_only_when_named_exactly_and_structure_never(self):
        coordinates = ("x", "grid/lat", "x_bounds", "m/points", "particles/e/position/x")
        with iteration(7, "grid/sim") as step:
            for name in (*coordinates, "grid/T"):
                step[name] = [0.001, 0.002]
            step["x"].make_scale()
            step["x"].attrs["bounds"] = "x_bounds"
            step["grid/T"].attrs["coordinates"] = "lat"
            step["particles/e/position/x"].attrs["unitSI"] = 1.0
            step["m"].attrs["mesh_type"] = "unstructured"
            step.create_dataset("m/offsets", (1,), "i8")
        step = self.repack("--tolerance", "1", "--fill", "7", source="grid")
        for name in coordinates:
            self.assert_equal(step[name], [0.001, 0.002])
        self.assert_equal(step["grid/T"], [0, 0])
        self.assert_equal(step["m/offsets"], [0])
        step = self.repack("--tolerance", "1", "--only", "x", source="grid", to="named")
        self.assert_equal(step["x"], [0, 0])

    def test_stats_leaves_out_the_fill_value_of_cisterns_files(self):
        with iteration(7, "gaps/sim") as step:
            step.file.require_group("header").attrs["cisternFormat"] = 1
            for name in "f2", "f8":
                step.create_dataset(name, (9,), name, chunks=(4,), fillvalue=-999)[:2] = 1, 3
        self.assertEqual([(row["mean"], row["missing"]) for row in self.json("stats", "gaps")],
                         [(2, 7)] * 2)

    def test_a_second_rounding_adds_to_the_record(self):
        self.repack("--tolerance", "0.25", "--store-as", "float32")
        step = self.repack("--tolerance", "1", "--store-as", "float16", source="small", to="tiny")
        self.assertEqual(dict(step["fields/E"].attrs), {
            "unit": "V/m", "cisternTolerance": 1.25, "cisternGivenType": b"float64"})
        self.assertLessEqual(np.abs(step["fields/E"][1:] - FIELD[1:]).max(), 1.25)

    def test_ls_shows_what_was_done(self):
        step = self.repack("--significant-bits", "1", "--fill", "-1", "--only", "sparse")
        self.assert_equal(step["sparse"][9:11], [0.25, -1])
        listing = self.cistern("ls", "small/sim_7.h5").stdout
        self.assertIn("(significant_bits 1, fill -1.0)", listing)
        sparse = [each for each in self.json("ls", "small/sim_7.h5")["datasets"]
                  if each["name"].endswith("sparse")][0]
        self.assertEqual((sparse["significant_bits"], sparse["fill"]), (1, -1))

    def test_loss_goes_only_into_a_copy_and_mistakes_leave_none(self):
        for words, cause in (
            (["--tolerance", "1"], "-d"),
            (["--fill", "1"], "-d"),
            (["--tolerance", "1", "-d", "out"], "would replace"),
            (["--tolerance=-1", "-d", "new"], "at least 0"),
            (["--tolerance", '1", "fill": "2', "-d", "new"], "at least 0"),
            (["--tolerance", "1", "--significant-bits", "2", "-d", "new"], "choose one"),
            (["--store-as", "int8", "-d", "new"], "does not fit int8"),
            (["--only", "x", "-d", "new"], "--only needs"),
        ):
            self.fails("repack", "out", "-c", "gzip", *words, saying=[cause])
        self.assertEqual(list(Path().glob("*/*")), [Path("out/sim_7.h5")])
        self.assertEqual(Path("out/sim_7.h5").read_bytes(), self.original)
        self.fails("repack", "out", "-c", "gzip", "-d", "new", "--tolerance", "1", "--only", "E",
                   saying=["no dataset is changed"], status=0)

    @needs_data
    def test_turbulence_shrinks_to_a_quarter(self):
        field = np.fromfile(DATA / "turbulence/vorticity.128_128_41", "<f4").reshape(41, 128, 128)
        tolerance = float(np.ptp(field)) / 1000
        with iteration(7, "flow/sim") as step:
            step["w"] = field
        stored = self.repack("--tolerance", repr(tolerance), source="flow")["w"]
        self.assertLessEqual(np.abs(stored[:].astype("f8") - field).max(), tolerance)
        self.assertGreaterEqual(field.nbytes / stored.id.get_storage_size(), 4)


if __name__ == "__main__":
    main()
