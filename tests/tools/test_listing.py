"""The command line, `ls`, `latest` and `prune`."""

import fcntl
import os
import shutil
from pathlib import Path

import h5py
import numpy as np

from parts import DATA, main, needs_data
from support import ODD_NAMES, Case, iteration

COMMANDS = "ls latest stats check plot xdmf repack prune export import".split()


def make_series(steps, base="out/sim", digits=0):
    for step in steps:
        with iteration(step, base, digits) as group:
            group["fields/rho"] = np.full((2, 3), step, "f4")


def make_leftover(target):
    path = Path(f"out/.{target}.0123456789abcdef.tmp")
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(b"torn")
    return path


class CommandLine(Case):
    def test_every_command_has_examples(self):
        for command in COMMANDS:
            self.assertIn(command, self.cistern("--help").stdout)
            self.assertIn(f"cistern {command} ", self.cistern(command, "--help").stdout)
        self.assertRegex(self.cistern("--version").stdout, r"cistern \d+\.\d+")
        self.assertIn("Usage", self.cistern(status=2).stderr)

    def test_mistakes_are_one_line(self):
        make_series([1])
        self.fails("lss", saying=["lss"])
        self.fails("stats", saying=["path"])
        self.fails("ls", "out", "-i", "-1", saying=["whole number", "-1"])
        self.fails("ls", "out", "-i", 7, saying=["no iteration 7", "newest is 1"])
        self.fails("stats", "out", "fields/roh", saying=['did you mean "fields/rho"'])
        self.fails("plot", "out", "rho", saying=['did you mean "fields/rho"'])

    def test_padded_numbers_are_decimal(self):
        make_series([64, 100], digits=6)
        self.assertEqual(self.json("ls", "out/sim", "-i", "000100")["iteration"], 100)

    def test_bad_inputs_are_one_line(self):
        make_series([1])
        Path("cut.h5").write_bytes(Path("out/sim_1.h5").read_bytes()[:1000])
        Path("text.h5").write_text("no HDF5 here\n" * 100)
        Path("empty.h5").touch()
        os.mkfifo("pipe.h5")
        causes = {"gone.h5": "no file", "no/base": "no file", "cut.h5": "truncated",
                  "text.h5": "not an HDF5", "empty.h5": "empty", "pipe.h5": "not a regular"}
        for name, cause in causes.items():
            for command in ["ls"], ["stats"], ["plot", "x"], ["xdmf"], ["repack", "-c", "lz4"]:
                with self.subTest(name=name, command=command):
                    self.fails(command[0], name, *command[1:], saying=[name, cause])


class Listing(Case):
    def test_series_by_base_pattern_and_directory(self):
        make_series([0, 50, 1000], digits=3)
        for name in "out/sim", "out/sim_%03T.h5", "out", "out/":
            rows = self.json("ls", name)["series"][0]["iterations"]
            self.assertEqual([row["iteration"] for row in rows], [0, 50, 1000])
            self.assertEqual(rows[1]["file"], "out/sim_050.h5")
            self.assertEqual(rows[1]["bytes"], os.path.getsize("out/sim_050.h5"))
            self.assertEqual(self.cistern("latest", name).stdout, "1000\n")
        self.assertIn("3 iterations", self.cistern("ls", "out").stdout)
        self.assertEqual(self.cistern("latest", "out", "--file").stdout, "out/sim_1000.h5\n")

    def test_directory_of_several_things(self):
        make_series([1, 2])
        make_series([3], "out/checkpoint")
        for name in "history.h5", "run2.h5":
            shutil.copy("out/sim_1.h5", f"out/{name}")
        leftover = make_leftover("probe_0.h5")
        listing = self.json("ls", "out")
        self.assertEqual([each["name"] for each in listing["series"]],
                         ["out/checkpoint_%T.h5", "out/sim_%T.h5"])
        self.assertEqual([each["file"] for each in listing["files"]],
                         ["out/history.h5", "out/run2.h5"])
        self.assertEqual([each["file"] for each in listing["leftovers"]], [str(leftover)])
        self.fails("latest", "out", saying=["name one"])
        self.fails("prune", "out", "--keep", 1, saying=["name one"])
        self.assertTrue(leftover.exists())

    def test_latest_without_an_iteration(self):
        self.fails("latest", "out/sim", saying=["no committed iteration"], status=1)
        make_leftover("sim_0.h5")
        self.assertEqual(self.cistern("latest", "out", status=1).stdout, "")
        self.assertIsNone(self.json("latest", "out/sim", status=1))

    def test_a_base_beats_a_directory_of_its_name(self):
        make_series([5])
        os.mkdir("out/sim")
        self.assertEqual(self.json("latest", "out/sim")["iteration"], 5)

    def test_contents_of_a_file(self):
        with iteration(7) as group:
            data = group.create_dataset("E", data=np.zeros((64, 64)), chunks=(16, 64), shuffle=True,
                                        compression=6, fletcher32=True)
            data.attrs.update(unit=2.5, big=np.uint64(2**64 - 1), name="µm", flag=True, z=1 + 2j,
                              grid=np.arange(4).reshape(2, 2), odd=[np.nan, -np.inf],
                              half=np.float16(0.5), none=h5py.Empty("f4"), link=group.ref,
                              long=np.arange(1000))
            stored = data.id.get_storage_size()
        entry, = self.json("ls", "out/sim_7.h5")["datasets"]
        values = {name: each["value"] for name, each in entry.pop("attributes").items()}
        self.assertEqual(entry, {
            "name": "/data/7/E", "shape": [64, 64], "type": "float64", "chunks": [16, 64],
            "codec": "gzip:6", "checksum": True, "resizable": False, "stored_bytes": stored,
            "ratio": 64 * 64 * 8 / stored})
        self.assertEqual(values, {
            "unit": 2.5, "big": 2**64 - 1, "name": "µm", "flag": True, "z": {"r": 1, "i": 2},
            "grid": [[0, 1], [2, 3]], "odd": ["nan", "-inf"], "half": 0.5, "none": [],
            "link": None, "long": list(range(1000))})
        text = self.cistern("ls", "out", "-i", 7).stdout
        self.assertRegex(text, r"\nE +\[64, 64\] +float64 +gzip:6, checksum")
        self.assertIn('@name = "µm"', text)
        self.assertIn("@long = <int64 [1000]>", text)
        self.assertNotIn("@", self.cistern("ls", "out/sim_7.h5", "--no-attributes").stdout)

    def test_odd_names_stay_text(self):
        with iteration(1, "o ut/é & <sim>") as group:
            for name in [*ODD_NAMES, "line\nbreak\x1b[2J"]:
                group[name] = [1]
            h5py.h5d.create(group.id, b"latin\xe9", h5py.h5t.STD_I8LE, h5py.h5s.create_simple((1,)))
        names = {each["name"] for each in self.json("ls", "o ut", "-i", 1)["datasets"]}
        self.assertEqual(names, {*ODD_NAMES, "line\nbreak\x1b[2J", "latin\ufffd"})
        lines = self.cistern("ls", "o ut/é & <sim>", "-i", 1, env={"LC_ALL": "C"}).stdout
        self.assertEqual(len(lines.splitlines()), 1 + len(names))
        column = lines.index("SHAPE")
        for name in r"line\x0abreak\x1b[2J", r"latin\xe9", "поле":
            self.assertIn(name.ljust(column) + "[1]", lines)
        self.assertIn("電場".ljust(column - 2) + "[1]", lines)
        for name in ODD_NAMES:
            self.assertEqual(self.json("stats", "o ut", "--", name)[0]["name"], name)

    @needs_data
    def test_files_of_other_programs(self):
        for path in sorted(DATA.glob("*/*.h*5")):
            if "byteshuffle" in path.name:
                self.fails("ls", path, saying=["h5clear"])
                continue
            with self.subTest(path=path), h5py.File(path) as file:
                listing = self.json("ls", path)
                self.assertTrue(listing["datasets"] or listing["groups"])
                for entry in listing["datasets"]:
                    if file.get(entry["name"]) is None:  # A type that this HDF5 is too old for.
                        self.assertRegex(entry["type"], "complex|reference")
                        continue
                    shape = file[entry["name"]].shape
                    self.assertEqual(entry["shape"], [0] if shape is None else list(shape))
                    self.assertEqual(set(entry["attributes"]), set(file[entry["name"]].attrs))


class Pruning(Case):
    def test_keeps_the_newest_and_the_multiples(self):
        make_series(range(0, 100, 10))
        make_series([1], "out/other")
        before = sorted(os.listdir("out"))
        plan = self.json("prune", "out/sim", "--keep", 2, "--every", 30, "--dry-run")
        self.assertEqual([each["iteration"] for each in plan["iterations"]], [10, 20, 40, 50, 70])
        self.assertEqual(sorted(os.listdir("out")), before)
        self.cistern("prune", "out/sim", "--keep", 2, "--every", 30)
        self.assertEqual(sorted(os.listdir("out")),
                         ["other_1.h5"] + [f"sim_{step}.h5" for step in (0, 30, 60, 80, 90)])
        self.fails("prune", "out/sim", "--keep", 0, saying=["from 1"])

    def test_spares_a_running_jobs_file(self):
        make_series([1, 2])
        dead, running = make_leftover("sim_3.h5"), make_leftover("sim_4.h5")
        with running.open("r+") as file:
            fcntl.lockf(file, fcntl.LOCK_EX)
            self.assertIn(str(dead), self.cistern("prune", "out").stdout)
        self.assertEqual(sorted(os.listdir("out")), [running.name, "sim_1.h5", "sim_2.h5"])

    def test_keeps_old_iterations_if_the_new_are_damaged(self):
        make_series([1, 2])
        os.truncate("out/sim_2.h5", 500)
        self.fails("prune", "out/sim", "--keep", 1, saying=["nothing removed", "sim_2.h5"])
        self.assertEqual(len(os.listdir("out")), 2)

    def test_one_file(self):
        with h5py.File("all.h5", "w") as file:
            for step in 1, 2, 3:
                file[f"data/{step}/x"] = [step]
        self.cistern("prune", "all.h5", "--keep", 1)
        with h5py.File("all.h5") as file:
            self.assertEqual(list(file["data"]), ["3"])


if __name__ == "__main__":
    main()
