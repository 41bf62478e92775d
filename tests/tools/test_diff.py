"""`cistern diff`, on files that h5py writes. NumPy says what the differences are."""

import re
import shutil
from pathlib import Path

import h5py
import numpy as np

from parts import main
from support import ODD_NAMES, Case, damage, iteration


def write(name, **datasets):
    """Each dataset is an array, or the keywords of `create_dataset`."""
    with h5py.File(name, "w") as file:
        for path, data in datasets.items():
            file.create_dataset(path, **(data if isinstance(data, dict) else {"data": data}))


class Comparing(Case):
    def lines(self, *words, status=1):
        return self.cistern("diff", *words, status=status).stdout.splitlines()

    def between(self, left, right, *options, status=1):
        write("a.h5", x=left)
        write("b.h5", x=right)
        return self.lines("a.h5", "b.h5", *options, status=status)

    def agree(self, left, right, *options):
        self.assertEqual(self.between(left, right, *options, status=0), [])


class Values(Comparing):
    def test_the_first_and_the_largest_difference_in_any_layouts(self):
        random = np.random.default_rng(1)
        left = random.random((70, 130, 150))
        right = left.copy()
        right.flat[random.choice(left.size, 500, replace=False)] += random.random(500)
        distance = np.abs(left - right)
        expected = [np.argwhere(distance > 0.25)[0].tolist(),
                    list(np.unravel_index(distance.argmax(), left.shape))]
        layouts = [{}, {"chunks": (70, 9, 11)}, {"chunks": (3, 130, 150), "compression": "lzf"},
                   {"chunks": (64, 64, 7), "fletcher32": True, "dtype": ">f8"}]
        for one, other in zip(layouts, layouts[1:] + layouts[:1]):
            count, *places = self.between({"data": left, **one}, {"data": right, **other},
                                          "--atol", 0.25)
            self.assertEqual(count, f"x: {(distance > 0.25).sum()} of {left.size} values differ")
            for line, position in zip(places, expected, strict=True):
                at, a, b = re.search(r"at \[(.*)\]: (\S+) and (\S+),", line).groups()
                self.assertEqual(list(map(int, at.split(","))), position)
                self.assertEqual((float(a), float(b)), (left[(*position,)], right[(*position,)]))
        self.agree({"data": left, **layouts[2]}, {"data": left, **layouts[3]})

    def test_tolerances(self):
        self.agree([1.0, 100.0], [1.5, 100.5], "--atol", 0.5)
        self.agree([1.0, 128.0], [1.5, 96.0], "--atol", 0.125, "--rtol", 0.25)
        self.assertEqual(self.between([1.0, 100.0], [1.5, 100.5], "--rtol", 0.01)[0],
                         "x: 1 of 2 values differs")
        for bad in "-1", "nan":
            self.fails("diff", "a.h5", "b.h5", "--atol", bad, saying=["tolerance"])

    def test_no_tolerance_hides_a_nan_or_an_infinity(self):
        self.agree([np.nan, np.inf, 0.0], [-np.nan, np.inf, -0.0])
        for left, right in [(np.nan, 1.0), (1.0, np.nan), (np.inf, 1.0), (np.inf, -np.inf)]:
            self.assertEqual(self.between(left, right, "--rtol", 9, "--atol", "inf"),
                             [f"x: {left:g} and {right:g}, by inf"])

    def test_numbers_of_two_types_are_compared_exactly(self):
        self.agree(np.array([1, 2], "u1"), np.array([1, 2], "f2"))
        self.assertEqual(self.between(np.int64(2**62), np.uint64(2**62 + 1)),
                         [f"x: {2**62} and {2**62 + 1}, by 1"])
        self.assertEqual(len(self.between(np.int64(-1), np.uint64(2**64 - 1))), 1)
        self.assertEqual(len(self.between(np.float32(0.1), 0.1)), 1)
        remark = self.cistern("diff", "a.h5", "b.h5", "--rtol", 1e-7).stderr
        self.assertIn("float32 and float64", remark)

    def test_members_and_text(self):
        left = np.zeros(3, [("id", "u2"), ("v", "f4", 2), ("z", "c16"), ("tag", "S2")])
        right = np.zeros(3, [("tag", "S5"), ("z", "c8"), ("v", "f8", 2), ("id", "i8")])
        self.agree(left, right)
        right["tag"][0], right["v"][1, 1], right["z"][1] = b"a\n", 2, 3j
        self.assertEqual(self.between(left, right), [
            "x: 2 of 3 values differ", '  first   at [0].tag: "" and "a\\x0a"',
            "  largest at [1].z.i: 0 and 3, by 3"])
        variable = {"data": ["µ", "long"], "dtype": h5py.string_dtype()}
        self.agree(variable, np.array(["µ".encode(), b"long"], "S9"))
        self.assertEqual(self.between(variable, {**variable, "data": ["µ", "lone"]})[1:],
                         ['  first   at [1]: "long" and "lone"'])
        self.assertIn("the types", self.between(left, left[["id", "v"]])[0])
        self.assertIn("the types", self.between([1], [b"1"])[0])

    def test_shapes(self):
        self.agree(np.empty((0, 3)), np.empty((0, 3)))
        self.assertEqual(self.between(np.ones((2, 3)), np.ones((3, 2))),
                         ["x: the shapes [2, 3] and [3, 2]"])

    def test_sparse_datasets_cost_what_they_store(self):
        for fill, count in (0, 2), (1, 10**14 - 1):
            for name, place, value in ("a.h5", 10**6, 0), ("b.h5", 9 * 10**6, fill):
                with h5py.File(name, "w") as file:
                    x = file.create_dataset("x", (10**7, 10**7), "f4", chunks=(8, 8),
                                            fillvalue=value)
                    x[0, 0], x[place, place] = 7, 5
            found = self.lines("a.h5", "b.h5")
            self.assertEqual(found[0], f"x: {count} of {10**14} values differ")
            self.assertEqual(found[2], "  largest at [9000000, 9000000]: 0 and 5, by 5" if fill
                             else "  largest at [1000000, 1000000]: 5 and 0, by 5")


class Runs(Comparing):
    def setUp(self):
        super().setUp()
        for step in 0, 10, 20:
            with iteration(step, "a/sim") as group:
                group.attrs["time"] = step / 4
                group.create_dataset("fields/T", data=np.arange(9.0) + step, fletcher32=True)
                group["fields/T"].attrs["units"] = "K"
                group["timers/io"] = 1.0
        shutil.copytree("a", "b")

    def test_equal_runs_print_nothing(self):
        result = self.cistern("diff", "a/sim", "b")
        self.assertEqual(result.stdout + result.stderr, "")

    def test_objects_attributes_and_iterations(self):
        with h5py.File("b/sim_10.h5", "r+") as file:
            file.attrs["author"] = "me"
            group = file["data/10"]
            group.attrs["time"] = 3.0
            group["fields/T"].attrs["units"] = "C"
            del group["timers"]
            group.update({"timers": 1, "new/deep/x": 1, "fields.old": 1})
        Path("a/sim_20.h5").unlink()
        expected = ["iteration 10: /@author: only in b", "iteration 10: @time: 2.5 and 3, by 0.5",
                    "iteration 10: fields.old: only in b",
                    'iteration 10: fields/T@units: "K" and "C"', "iteration 10: new: only in b",
                    "iteration 10: timers: a group and a dataset", "iteration 20: only in b"]
        self.assertEqual(self.lines("a", "b"), expected)
        self.assertEqual(self.lines("a", "b", "fields/"), [expected[3], expected[6]])
        self.assertEqual(self.lines("a", "b", "-i", 10, "-x", "*@*", "-x", "new", "-x", "[ft]*",
                                    status=0), [])
        self.fails("diff", "a", "b", "-i", 0, "feilds", saying=['"feilds"'])
        self.fails("diff", "a", "b", "-i", 20, saying=["no iteration 20"])

    def test_histories_and_what_lies_beside_the_iterations(self):
        for run in "ab":
            with h5py.File(f"{run}/sim_10.h5", "r+") as file:
                file["mesh/x"] = ord(run)
            write(f"{run}/sim.energy.h5", iteration=[0], total=[ord(run)])
            with h5py.File(f"{run}/sim.energy.h5", "r+") as file:
                file.attrs["cisternHistory"] = 1
        shutil.copy("b/sim.energy.h5", "b/sim.more.h5")
        expected = ["iteration 10: /mesh/x: 97 and 98, by 1",
                    "history energy: total: at [0]: 97 and 98, by 1", "history more: only in b/sim"]
        self.assertEqual(self.lines("a", "b/sim"), expected)
        self.assertEqual(self.lines("a", "b", "-i", 10), ["/mesh/x: 97 and 98, by 1"])
        self.assertEqual(self.lines("a", "b", "-i", 10, "-x", "/mesh", status=0), [])

    def test_the_absolute_tolerance_is_not_for_attributes(self):
        with h5py.File("b/sim_0.h5", "r+") as file:
            file["data/0"].attrs["time"] = 1e-9
        self.assertEqual(self.lines("a", "b", "--atol", 0.1),
                         ["iteration 0: @time: 0 and 1e-09, by 1e-09"])

    def test_two_iterations_of_one_run(self):
        found = self.lines("a/sim_0.h5", "a/sim_20.h5")
        self.assertEqual(found[:2], ["@time: 0 and 5, by 5", "fields/T: 9 of 9 values differ"])
        self.assertEqual(self.lines("a", "a", "-i", 0, "-j", 20), found)
        write("plain.h5", x=1)
        self.fails("diff", "plain.h5", "a", saying=["has no iterations"])

    def test_what_cannot_be_compared_is_status_2_and_the_rest_is_done(self):
        damage("b/sim_0.h5", "data/0/fields/T")
        Path("b/sim_10.h5").write_bytes(b"")
        for run in "ab":
            with h5py.File(f"{run}/sim_20.h5", "r+") as file:
                file["data/20"].update(link=file["data"].ref, z=ord(run))
        result = self.cistern("diff", "a", "b", status=2)
        self.assertEqual(result.stdout, "iteration 20: z: 97 and 98, by 1\n")
        for line, part in zip(result.stderr.splitlines(), ["0: fields/T", "10", "20: link"],
                              strict=True):
            self.assertIn(f"cannot compare iteration {part}", line)

    def test_odd_names_stay_on_their_lines(self):
        write("one.h5", **{name: 1 for name in [*ODD_NAMES, "a\nb"]})
        write("two.h5", **{name: 2 for name in [*ODD_NAMES, "a\nb"]})
        self.assertCountEqual(self.lines("one.h5", "two.h5"),
                              [f"{name}: 1 and 2, by 1" for name in [*ODD_NAMES, "a\\x0ab"]])


if __name__ == "__main__":
    main()
