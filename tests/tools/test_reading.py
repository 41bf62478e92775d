"""`stats` and `check`."""

import os
import pty
import resource
import subprocess
from pathlib import Path

import h5py
import numpy as np

from parts import DATA, main, needs_data
from support import PROGRAM, Case, damage, iteration


class Statistics(Case):
    def rows(self, *words):
        return {row["name"]: row for row in self.json("stats", *words)}

    def check_row(self, row, values):
        numbers = values[values == values]
        self.assertEqual((row["count"], row["nan"]), (values.size, values.size - numbers.size))
        self.assertEqual((row["min"], row["max"]), (numbers.min().item(), numbers.max().item()))
        np.testing.assert_allclose(row["mean"], float(numbers.astype("g").mean()), rtol=1e-9)

    def test_every_type_and_layout_against_numpy(self):
        random = np.random.default_rng(1)
        layouts = [{}, {"chunks": (7, 100, 13)}, {"chunks": (33, 120, 150), "compression": 1},
                   {"chunks": (70, 120, 150)}, {"chunks": (2, 50, 50), "fletcher32": True}]
        expected = {}
        with h5py.File("f.h5", "w") as file:
            for i, kind in enumerate("f4 f8 >f4 f2 i1 u1 >i2 u2 i4 u4 i8 u8 ?".split()):
                values = random.uniform(0, 120, (70, 120, 150))
                expected[kind] = values.astype(kind)
                file.create_dataset(kind, data=expected[kind], **layouts[i % len(layouts)])
        rows = self.rows("f.h5")
        for kind, values in expected.items():
            with self.subTest(kind):
                self.check_row(rows[kind], values.astype("u1") if kind == "?" else values)

    def test_special_values(self):
        with h5py.File("f.h5", "w") as file:
            file.update(nans=[np.nan, 1, np.nan, 3] * 50, void=[np.nan], inf=[1, np.inf],
                        huge=[1.5e308] * 256, exact=np.array([2**64 - 1, 2**63 + 1], "u8"),
                        empty=np.zeros((0, 3)), null=h5py.Empty("f4"), scalar=-4, text="skip")
        rows = self.rows("f.h5")
        found = {name: [row[key] for key in ("count", "nan", "min", "max", "mean")]
                 for name, row in rows.items()}
        self.assertEqual(found, {
            "nans": [200, 100, 1, 3, 2], "void": [1, 1, None, None, None],
            "inf": [2, 0, 1, "inf", "inf"], "huge": [256, 0, 1.5e308, 1.5e308, 1.5e308],
            "exact": [2, 0, 2**63 + 1, 2**64 - 1, 1.5 * 2**63], "scalar": [1, 0, -4, -4, -4],
            "empty": [0, 0, None, None, None], "null": [0, 0, None, None, None]})
        self.assertRegex(self.cistern("stats", "f.h5").stdout, r"nans +200 +1 +3 +2 +100\n")
        self.fails("stats", "f.h5", "text", saying=["no numbers"])

    def test_members_of_structs(self):
        kind = np.dtype([("id", "u2"), ("tag", h5py.string_dtype()), ("x", "f8", 2), ("h", "f2")])
        with h5py.File("f.h5", "w") as file:
            file["p"] = np.array([(1, "a", (2, 3), 4), (5, "b", (6, 7), 8)], kind)
            file["z"] = [1 + 2j, 3 + 6j]
        self.assertEqual({name: row["mean"] for name, row in self.rows("f.h5").items()},
                         {"p.id": 3, "p.x[0]": 4, "p.x[1]": 5, "p.h": 6, "z.r": 2, "z.i": 4})

    def test_sparse_and_virtual_datasets(self):
        with h5py.File("f.h5", "w") as file:
            sparse = file.create_dataset("sparse", (2**20, 2**20), "f4", chunks=(64, 64),
                                         fillvalue=1)
            sparse[0, :64], sparse[-1, -1] = -3, 9
            file["part"] = np.arange(2.0**19)
            layout = h5py.VirtualLayout((2**19,), "f8")
            layout[:] = h5py.VirtualSource(file["part"])
            file.create_virtual_dataset("virtual", layout)
        rows = self.rows("f.h5")
        self.assertEqual([rows["sparse"][key] for key in ("count", "min", "max", "mean")],
                         [2**40, -3, 9, 1 + (8 - 4 * 64) / 2**40])
        self.check_row(rows["virtual"], np.arange(2.0**19))

    def test_choosing_iterations_and_names(self):
        for step in 1, 2:
            with iteration(step) as group:
                group.update({"E/x": [step], "E/y": [0], "E2": [0], f"only{step}": [7]})
        self.assertEqual(list(self.rows("out", "E/")), ["E/x", "E/y"])
        for words, means in [(["E/x"], [2]), (["E/x", "-i", 1], [1]), (["E/x", "--all"], [1, 2]),
                             (["/data/2/E/x"], [2]), (["only1", "only2", "--all"], [7, 7])]:
            self.assertEqual([row["mean"] for row in self.json("stats", "out", *words)], means)

    def test_memory_does_not_grow_with_the_file(self):
        with h5py.File("f.h5", "w") as file:
            file.create_dataset("hole", (2**27,), "f4", fillvalue=None)[-1] = 1

        def limit():
            resource.setrlimit(resource.RLIMIT_DATA, (128 << 20, 128 << 20))

        self.assertEqual(self.json("stats", "f.h5", preexec_fn=limit)[0]["mean"], 2**-27)
        self.assertEqual(self.json("check", "f.h5", preexec_fn=limit)["stored_bytes"], 2**29)

    def test_progress_only_on_a_terminal(self):
        with h5py.File("f.h5", "w") as file:
            file.create_dataset("hole", (2**36,), "f4")[-1] = 1
        ours, theirs = pty.openpty()
        with subprocess.Popen([PROGRAM, "stats", "f.h5"], stderr=theirs) as job:
            os.close(theirs)
            shown = os.read(ours, 100)
            job.kill()
        os.close(ours)
        self.assertRegex(shown, rb"Reading \d+%")


class Checking(Case):
    def setUp(self):
        super().setUp()
        values = np.random.default_rng(2).integers(0, 9, 5000)
        for step in 1, 2, 3:
            with iteration(step) as group:
                group.create_dataset("sum", data=values, chunks=(1000,), fletcher32=True)
                group.create_dataset("a b/zip", data=values, chunks=(1000,), compression=1)
                group["words"] = ["one", "two"]

    def test_sound_files(self):
        report = self.json("check", "out", "out/sim_1.h5")
        self.assertEqual([report[key] for key in ("files", "datasets", "with_checksum", "damaged")],
                         [3, 9, 3, []])
        self.assertIn("no damage", self.cistern("check", "out/sim").stdout)

    def test_names_every_damaged_file_and_dataset(self):
        damage("out/sim_1.h5", "data/1/sum")
        damage("out/sim_1.h5", "data/1/a b/zip")
        os.truncate("out/sim_3.h5", 9000)
        found = self.json("check", "out", status=1)["damaged"]
        self.assertEqual([(each["file"], each["object"]) for each in found],
                         [("out/sim_1.h5", "/data/1/a b/zip"), ("out/sim_1.h5", "/data/1/sum"),
                          ("out/sim_3.h5", None)])
        self.assertIn("checksum", found[1]["message"])
        self.assertEqual(self.cistern("check", "out", status=1).stdout.count("DAMAGED"), 3)
        self.cistern("check", "out", "-i", 2)
        self.fails("stats", "out/sim_1.h5", "sum", saying=["sum", "checksum"])

    def test_a_missing_filter_is_not_damage(self):
        with h5py.File("private.h5", "w") as file:
            x = file.create_dataset("x", (2,), compression=300, allow_unknown_filter=True)
            x.id.write_direct_chunk((0,), b"????")
        report = self.json("check", "private.h5", status=2, env={"HDF5_PLUGIN_PATH": "none"})
        self.assertEqual(report["damaged"], [])
        self.assertIn("id 300", report["unreadable"][0]["message"])

    def test_a_missing_filter_of_a_source_is_not_damage(self):
        with h5py.File("private.h5", "w") as file:
            x = file.create_dataset("x", (2,), "f4", compression=300, allow_unknown_filter=True)
            x.id.write_direct_chunk((0,), b"????")
            layout = h5py.VirtualLayout((2,), "f8")
            layout[:] = h5py.VirtualSource(x)
            file.create_virtual_dataset("wider", layout)
        report = self.json("check", "private.h5", status=2, env={"HDF5_PLUGIN_PATH": "none"})
        self.assertEqual([each["object"] for each in report["unreadable"]], ["/wider", "/x"])

    def test_a_newer_type_is_not_damage(self):
        with h5py.File("newer.h5", "w") as file:
            file["x"] = np.zeros(2, "<f8")
        # The message of that type starts with its version and class, which become 15 and 1.
        message = bytes.fromhex("11203f0008000000")
        Path("newer.h5").write_bytes(
            Path("newer.h5").read_bytes().replace(message, b"\xf1" + message[1:]))
        report = self.json("check", "newer.h5", status=2)
        self.assertEqual([each["object"] for each in report["unreadable"]], ["/x"])

    def test_a_link_that_cannot_be_followed_is_not_damage(self):
        os.symlink("loop.h5", "loop.h5")
        with h5py.File("links.h5", "w") as file:
            file["far"] = h5py.ExternalLink("loop.h5", "/")
            file["near"] = [1]
        report = self.json("check", "links.h5", status=2)
        self.assertEqual([each["object"] for each in report["unreadable"]], ["/far"])
        self.assertEqual(report["datasets"], 1)

    def test_a_forbidden_file_is_not_damaged(self):
        Path(".").chmod(0o755)
        Path("out/sim_2.h5").chmod(0)
        user = {"user": 65534} if os.getuid() == 0 else {}
        try:
            report = self.json("check", "out", status=2, **user)
        except PermissionError:
            self.skipTest("other users cannot run the program")
        self.assertEqual([each["file"] for each in report["unreadable"]], ["out/sim_2.h5"])

    @needs_data
    def test_files_of_other_programs(self):
        report = self.json("check", *(DATA / name for name in ("libsplash", "openpmd", "h5py")))
        self.assertEqual(report["files"], 11)
        self.assertEqual({each["object"].split("/")[-1] for each in report["skipped"]},
                         {"placed_ref", "whole", "region"})
        rows = self.json("stats", DATA / "libsplash/series", "fields/rho", "--all")
        self.assertEqual([row["max"] for row in rows], [10035, 20035])


if __name__ == "__main__":
    main()
