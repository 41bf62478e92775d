"""A command uses each thing in a file, or names it."""

import os
from pathlib import Path

import h5py
import numpy as np

from parts import main
from support import Case, damage, iteration, set_mesh


class Links(Case):
    def setUp(self):
        super().setUp()
        with iteration(1) as group:
            group["g/v"] = np.eye(2)
            group.update({"twin": group["g"], "g/up": group, "a_soft": h5py.SoftLink("/data/1/g"),
                          "broken": h5py.SoftLink("/nowhere"), "kind": np.dtype("f4"),
                          "far": h5py.ExternalLink("../far.h5", "/")})
            group.create_group("void")
        with h5py.File("far.h5", "w") as file:
            file.create_dataset("w", data=np.full((2, 2), 7), fletcher32=True)
            file["w"].attrs["note"] = "text of variable length"
            file["back"] = h5py.ExternalLink("out/sim_1.h5", "/data/1")

    def test_ls_shows_every_name(self):
        listing = self.json("ls", "out", "-i", 1)
        names = {key: [each["name"] for each in listing[key]]
                 for key in ("datasets", "groups", "types", "links")}
        self.assertEqual(names, {
            "datasets": ["far/w", "g/v"], "groups": [".", "far", "g", "void"], "types": ["kind"],
            "links": ["a_soft", "broken", "far", "far/back", "g/up", "twin"]})
        text = self.cistern("ls", "out", "-i", 1).stdout
        for part in "void/", "a named type", '"/nowhere" leads nowhere', 'in "../far.h5"':
            self.assertIn(part, text)

    def test_others_follow_links_or_say_why_not(self):
        self.assertEqual([row["name"] for row in self.json("stats", "out")], ["far/w", "g/v"])
        self.assertEqual(self.json("stats", "out", "far/w")[0]["max"], 7)
        for command in "stats", "xdmf":
            warnings = self.cistern(command, "out").stderr
            for name in "a_soft", "broken", "far/back", "g/up", "twin":
                self.assertIn(f'left out "{name}"', warnings)
        self.assertEqual([each["object"] for each in self.json("check", "out")["skipped"]],
                         ["/data/1/broken"])

    def test_data_behind_a_link_counts(self):
        damage("far.h5", "w")
        self.assertEqual(self.json("check", "out", status=1)["damaged"][0]["object"],
                         "/data/1/far/w")
        os.remove("far.h5")
        self.assertIn("far.h5", self.json("check", "out", status=1)["damaged"][0]["message"])
        self.assertIn("far.h5", self.cistern("stats", "out", status=1).stderr)


class Checking(Case):
    def spoil(self, signature, which=0):
        data = bytearray(Path("f.h5").read_bytes())
        places = [at for at in range(len(data)) if data.startswith(signature, at)]
        data[places[which]] ^= 1
        Path("f.h5").write_bytes(data)

    def test_reads_variable_length_data_of_every_kind(self):
        lists = np.empty(1, h5py.vlen_dtype("i4"))
        lists[0] = np.arange(5, dtype="i4")
        struct = np.array([(1, "text")], [("id", "i4"), ("tag", h5py.string_dtype())])

        def on_named_type(file):
            file["x"] = np.dtype("f4")
            file["x"].attrs["a"] = "text"

        writers = {"lists": lambda file: file.create_dataset("x", data=lists),
                   "member": lambda file: file.create_dataset("x", data=struct),
                   "scalar": lambda file: file.create_dataset("x", data="text"),
                   "attribute": lambda file: file.create_group("x").attrs.create("a", lists),
                   "attribute's member": lambda file: file.create_group("x").attrs.create(
                       "a", struct),
                   "named type": on_named_type}
        for name, write in writers.items():
            with self.subTest(name):
                with h5py.File("f.h5", "w") as file:
                    write(file)
                self.assertEqual(self.json("check", "f.h5")["skipped"], [])
                self.spoil(b"GCOL")
                self.assertEqual(self.json("check", "f.h5", status=1)["damaged"][0]["object"], "/x")

    def test_reads_opaque_values(self):
        with h5py.File("f.h5", "w") as file:
            file.create_dataset("x", data=np.ones(99).view("V8"), fletcher32=True)
        self.assertEqual(self.json("check", "f.h5")["datasets"], 1)
        damage("f.h5", "x")
        self.cistern("check", "f.h5", status=1)

    def test_a_damaged_object_does_not_hide_the_others(self):
        with h5py.File("f.h5", "w", libver="latest") as file:
            file.update(a=[1], b=[2], c=[3])
        self.spoil(b"OHDR", 2)
        report = self.json("check", "f.h5", status=1)
        self.assertEqual((report["datasets"], report["damaged"][0]["object"]), (2, "/b"))
        self.assertEqual(len(self.json("ls", "f.h5", status=1)["datasets"]), 2)
        self.assertEqual([row["max"] for row in self.json("stats", "f.h5", status=1)], [1, 3])

    def test_a_damaged_index_of_links(self):
        with h5py.File("f.h5", "w", libver="latest") as file:
            file.update({f"g/{i}": [i] for i in range(200)}, other=[1])
        sound = Path("f.h5").read_bytes()
        for signature in b"BTLF", b"FHDB":
            Path("f.h5").write_bytes(sound)
            self.spoil(signature, -1)
            report = self.json("check", "f.h5", status=1)
            self.assertEqual((report["datasets"], report["damaged"][0]["object"]), (1, "/g"))

    def test_names_what_lacks_the_iteration(self):
        for base, step in ("out/a", 1), ("out/b", 2):
            with iteration(step, base):
                pass
        os.symlink("gone", "out/c.h5")
        warnings = self.cistern("check", "out", "-i", 1).stderr
        self.assertIn('b_%T.h5" has no iteration 1', warnings)
        self.assertIn("c.h5", warnings)


class Statistics(Case):
    def rows(self, *words):
        return {row["name"]: [row[key] for key in ("count", "missing", "min", "max", "mean")]
                for row in self.json("stats", *words)}

    def test_missing_values(self):
        top = 2**64 - 1
        pair = np.dtype([("a", "i2"), ("b", "f8")])
        with h5py.File("f.h5", "w") as file:
            for name, values, attributes in [
                    ("f", np.array([1, 3, 1e20] * 99, "f4"), {"_FillValue": 1e20}),
                    ("u", np.array([top, top - 1], "u8"), {"_FillValue": np.uint64(top)}),
                    ("many", [-1, -2, 5, -3], {"missing_value": [-1, -2], "_FillValue": -3}),
                    ("all", [9, 9], {"_FillValue": 9}),
                    ("p", np.array([(1, 2), (2, 1)], pair),
                     {"_FillValue": np.array((1, 1), pair)})]:
                file.create_dataset(name, data=values).attrs.update(attributes)
            sparse = file.create_dataset("sparse", (2**30,), "f4", chunks=(9,), fillvalue=-9)
            sparse[5], sparse.attrs["_FillValue"] = 4, np.float32(-9)
        self.assertEqual(self.rows("f.h5"), {
            "f": [297, 99, 1, 3, 2], "u": [2, 1, top - 1, top - 1, 2.0**64],
            "many": [4, 3, 5, 5, 5], "all": [2, 2, None, None, None], "p.a": [2, 1, 2, 2, 2],
            "p.b": [2, 1, 2, 2, 2], "sparse": [2**30, 2**30 - 1, 4, 4, 4]})
        self.assertIn("MISSING", self.cistern("stats", "f.h5").stdout)

    def test_names_what_is_no_number(self):
        inner = [("n", "i4"), ("code", "S3")]
        kind = [("id", "u2"), ("tag", h5py.string_dtype()), ("long", "f4", 2000), ("in", inner)]
        with h5py.File("f.h5", "w") as file:
            file.create_dataset("p", (2,), kind)
            file["text"] = "words"
        self.assertEqual(list(self.rows("f.h5")), ["p.id", "p.in.n"])
        lines = self.cistern("stats", "f.h5").stderr.splitlines()
        self.assertEqual([line.split('"')[1] for line in lines],
                         ["p.in.code", "p.long", "p.tag", "text"])
        self.fails("plot", "f.h5", "p", "--member", "tag", saying=["p.tag", "not a number"])

    def test_constants_with_and_without_a_shape(self):
        with iteration(1) as group:
            group.update({"m/B/x": np.ones((2, 3)), "ions/position/x": np.ones(5),
                          "ions/particlePatches/offset/x": [1.0]})
            for name in "m/B/y", "m/rho", "m/n", "ions/mass", "ions/positionOffset/x":
                group.create_group(name).attrs["value"] = 2.5
            group["m/n"].attrs["shape"] = np.array([2**20, 2**20], "u8")
            for record in "B", "rho", "n":
                set_mesh(group["m"][record], "yx", [1., 1.], [0., 0.])
        rows = self.rows("out")
        for name, count in {"m/B/y": 6, "m/rho": 1, "m/n": 2**40, "ions/mass": 5,
                            "ions/positionOffset/x": 5}.items():
            self.assertEqual(rows[name], [count, 0, 2.5, 2.5, 2.5])
            self.assertEqual(self.rows("out", name), {name: rows[name]})
            self.cistern("plot", "out", name)
        self.assertRegex(self.cistern("stats", "out").stderr, r'^[^\n]*"m/rho" has no shape.*\n$')

    def test_says_which_iterations_lack_a_name(self):
        for step in 1, 2, 3:
            with iteration(step) as group:
                group[f"x{step % 2}"] = [step]
        self.assertIn("absent from 2 iterations", self.cistern("stats", "out", "x0", "-a").stderr)


if __name__ == "__main__":
    main()
