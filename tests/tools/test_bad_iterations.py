"""Every command on a series in which some files do not hold what their names promise."""

import os
from pathlib import Path
from xml.etree import ElementTree

import h5py
import numpy as np

from parts import main
from support import Case, damage, iteration

SPOILERS = {
    "empty": lambda path: os.truncate(path, 0),
    "cut": lambda path: os.truncate(path, os.path.getsize(path) // 2),
    "text": lambda path: Path(path).write_text("no HDF5 here\n" * 99),
    "without the iteration": lambda path: h5py.File(path, "w").close(),
}


def make_series(steps):
    for step in steps:
        with iteration(step) as group:
            data = group.create_dataset("v", data=np.full((4, 9), step), fletcher32=True)
            data.attrs.update(_class=np.int32(20))


def flip(step):
    damage(f"out/sim_{step}.h5", f"data/{step}/v")


def steps_left():
    return sorted(int(path.stem[4:]) for path in Path("out").glob("*.h5"))


class FilesThatDoNotOpen(Case):
    def warns(self, *words, status=0):
        result = self.cistern(*words, status=status)
        self.assertIn("sim_20.h5", result.stderr)
        return result.stdout

    def test_commands_go_on_with_the_others(self):
        for how, spoil in SPOILERS.items():
            make_series([0, 10, 20])
            spoil("out/sim_20.h5")
            with self.subTest(how):
                for name in "out/sim", "out":
                    self.assertEqual(self.warns("latest", name), "10\n")
                self.assertEqual(self.json("stats", "out")[0]["max"], 10)
                self.assertEqual(self.warns("plot", "out", "v"), "v_10.png\n")
                self.assertRegex(self.warns("ls", "out"), r"sim_10.h5\n.*20.h5 \(does not open")
                self.assertEqual(self.cistern("ls", "out", "--no-open").stderr, "")
                for names in [], ["v"]:
                    rows = self.json("stats", "out", *names, "--all", status=1)
                    self.assertEqual([row["max"] for row in rows], [0, 10])
                for layout in [], ["--splash"]:
                    self.warns("xdmf", "out", *layout, status=1)
                    times = ElementTree.parse("out/sim.xmf").iter("Time")
                    self.assertEqual([time.get("Value") for time in times], ["0", "10"])
                found = self.json("check", "out", status=1)["damaged"]
                self.assertEqual([each["file"] for each in found], ["out/sim_20.h5"])
                self.fails("stats", "out", "-i", 20, saying=["sim_20.h5"])

    def test_files_named_one_by_one(self):
        make_series([10, 20, 30])
        SPOILERS["cut"]("out/sim_20.h5")
        files = sorted(Path("out").iterdir())
        self.warns("xdmf", *files, "-o", "v.xmf", status=1)
        self.assertEqual(len(list(ElementTree.parse("v.xmf").iter("Time"))), 2)
        self.assertEqual(self.json("check", *files, "-i", 30, status=1)["files"], 2)
        self.assertEqual(len(self.json("repack", "out", "-c", "gzip", status=2)), 2)

    def test_ls_shows_what_a_restart_set_aside(self):
        make_series([10])
        for name in "sim_20.h5.damaged", "sim_20.h5.damaged-2", "other_20.h5.damaged":
            Path("out", name).touch()
        self.assertEqual([each["file"] for each in self.json("ls", "out/sim")["set_aside"]],
                         ["out/sim_20.h5.damaged", "out/sim_20.h5.damaged-2"])

    def test_a_newer_format_is_not_damage(self):
        make_series([10, 20])
        with h5py.File("out/sim_20.h5", "a") as file:
            file.create_group("header").attrs["splashFormat"] = np.bytes_("99.0")
        self.assertEqual(self.json("check", "out", status=2)["damaged"], [])

    def test_no_good_iteration_differs_from_no_iteration(self):
        make_series([10, 20])
        for path in Path("out").iterdir():
            SPOILERS["empty"](path)
        for words in ["latest"], ["stats"], ["stats", "--all"], ["xdmf"]:
            self.assertEqual(self.warns(*words, "out", status=2), "")


class DamagedValues(Case):
    def test_latest_reads_them_only_on_request(self):
        make_series([1, 2, 3])
        flip(3)
        flip(2)
        self.assertEqual(self.cistern("latest", "out").stdout, "3\n")
        result = self.cistern("latest", "out", "--verified")
        self.assertEqual((result.stdout, result.stderr.count("checksum")), ("1\n", 2))
        flip(1)
        self.assertEqual(self.cistern("latest", "out", "--verified", status=2).stdout, "")

    def test_one_file_is_verified_by_iteration(self):
        with h5py.File("all.h5", "w") as file:
            for step in 1, 2, 3:
                file.create_dataset(f"data/{step}/v", data=np.arange(99), fletcher32=True)
        damage("all.h5", "data/3/v")
        self.assertEqual(self.cistern("latest", "all.h5", "--verified").stdout, "2\n")
        self.cistern("prune", "all.h5", "--keep", 1, status=1)
        with h5py.File("all.h5") as file:
            self.assertEqual(list(file["data"]), ["2", "3"])

    def test_prune_spares_the_only_good_iteration(self):
        make_series([22, 23])
        flip(23)
        self.fails("prune", "out", "--keep", 1, saying=["nothing removed", "sim_23", "checksum"])
        self.assertEqual(steps_left(), [22, 23])

    def test_prune_keeps_a_good_iteration_for_each_bad_one(self):
        make_series(range(5, 65, 5))
        for step in 60, 50, 20, 35:
            flip(step)
        words = "prune", "out", "--keep", 2, "--every", 20
        plan = self.json(*words, "--dry-run", status=1)
        self.assertEqual([each["iteration"] for each in plan["iterations"]], [5, 10, 25, 30, 35])
        self.assertEqual(self.cistern(*words, status=1).stderr.count("does not count"), 3)
        self.assertEqual(steps_left(), [15, 20, 40, 45, 50, 55, 60])

    def test_prune_does_not_rely_on_data_in_a_missing_file(self):
        make_series([1, 2])
        with h5py.File("out/sim_2.h5", "a") as file:
            file["data/2/mesh"] = h5py.ExternalLink("gone.h5", "/mesh")
        self.fails("prune", "out", "--keep", 1, saying=["nothing removed", "gone.h5"])


if __name__ == "__main__":
    main()
