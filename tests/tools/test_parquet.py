"""`export` and `import`, judged by pyarrow and h5py."""

import json
import os
import shutil
from pathlib import Path

import h5py
import numpy as np

from parts import main, needs
from support import ODD_NAMES, PROGRAM, Case, iteration

try:
    import pyarrow as pa
    import pyarrow.parquet as pq
except ImportError:
    pa = None

BIG = [0, -1, 2**64, -2**127, 3**80]


def write_big_integers(group, numbers):
    group.attrs.update(ObjType=1, isBigInt=1, NumLimbs=2, MaxBits=-1, isSigned=1,
                       file_version=np.float32(2))
    for limb in range(2):
        group[f"Limb_{limb}"] = np.array([n >> 64 * limb & 2**64 - 1 for n in numbers], "u8")
        group[f"Limb_{limb}"].attrs["ObjType"] = 1


def attributes(item):
    values = {name: np.asarray(value) for name, value in item.attrs.items()}
    return {name: (each.dtype, each.shape, each.tobytes()) for name, each in values.items()}


class WithoutArrow(Case):
    def test_says_how_to_get_it(self):
        alone = os.path.abspath(shutil.copy(PROGRAM, "."))
        for words in ["export", "a", "b", "-o", "c.parquet"], ["import", "a", "b", "c"]:
            self.fails(*words, program=alone, saying=["libparquet", "CISTERN_PARQUET_ROOT"])


@needs("conda", pa, "pyarrow is absent")
@needs("conda", Path(PROGRAM).with_name("cistern-parquet").exists(), "built without Parquet")
class Tables(Case):
    def test_every_type_there_and_back(self):
        columns = {kind: np.array([0, 1, 100]).astype(kind)
                   for kind in "i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8 ?".split()}
        columns.update({name: np.array([np.nan, -0.0, np.inf]) for name in ODD_NAMES})
        columns["deep/er/s"] = np.array([b"", b"abc", "µ".encode()])
        with iteration(4) as group:
            table = group.create_group("t")
            table.update(columns, swapped=np.array([1, 2, 3], ">i4"), words=["a", "", "é"])
            table.attrs.update(name=np.bytes_("ions"), flag=True, grid=np.eye(2), nan=np.nan,
                               labels=np.array(["x", "yy"], "S"), none=np.zeros(0, "i2"))
            table["f4"].attrs.update(unitSI=0.1, top=np.uint64(2**64 - 1), small=np.float32(0.1))
            table.create_group("mass").attrs.update(value=9.1e-31, shape=np.array([3], "u8"))
        self.assertEqual(self.cistern("export", "out", "t", "-o", "t.parquet").stderr, "")
        table = pq.read_table("t.parquet")
        self.assertEqual(table["deep/er/s"].to_pylist(), ["", "abc", "µ"])
        self.assertEqual(table["words"].to_pylist(), ["a", "", "é"])
        self.assertEqual(table["swapped"].to_pylist(), [1, 2, 3])
        self.cistern("import", "t.parquet", "back/sim", "u/v", "-i", 9)
        with h5py.File("out/sim_4.h5") as old, h5py.File("back/sim_9.h5") as new:
            for name, values in columns.items():
                copies = [new["data/9/u/v"][name][()], table[name].to_numpy()]
                for copy in copies[:1] if name == "deep/er/s" else copies:
                    self.assertEqual((copy.dtype, copy.tobytes()), (values.dtype, values.tobytes()))
            for name in ".", "f4", "mass":
                self.assertEqual(attributes(new["data/9/u/v"][name]),
                                 attributes(old["data/4/t"][name]))

    def test_big_integers_come_back_exactly(self):
        with iteration(0) as group:
            write_big_integers(group.create_group("t/id"), BIG)
            group["t/x"] = np.arange(5)
        for i, (source, words) in enumerate([("t", ["--column", "id"]), ("t/id", [])]):
            self.cistern("export", "out", source, "-o", "t.parquet", *words)
            prefix = "id" if words else ""
            table = pq.read_table("t.parquet")
            self.assertEqual(table.schema.types, [pa.uint64()] * 2)
            metadata = json.loads(table.schema.metadata[b"cistern"])
            self.assertEqual(metadata["groups"][prefix]["isSigned"]["value"], 1)
            self.cistern("import", "t.parquet", "out", f"copy{i}")
            with h5py.File("out/sim_0.h5") as file:
                copy = file[f"data/0/copy{i}/{prefix}"]
                self.assertEqual(attributes(copy), attributes(file["data/0/t/id"]))
                limbs = np.stack([copy["Limb_0"], copy["Limb_1"]], axis=1).astype("<u8")
                self.assertEqual([int.from_bytes(row.tobytes(), "little", signed=True)
                                  for row in limbs], BIG)
        self.fails("export", "out", "t", "--column", "id/Limb_0", "-o", "u.parquet",
                   saying=["id/Limb_1"])
        self.fails("import", "t.parquet", "out", "u", "--column", "Limb_1", saying=["Limb_0"])

    def test_streams_in_row_groups(self):
        for count in 0, 2**21 + 5:
            with iteration(0) as group:
                group["t/x"] = np.arange(count, dtype="i4")
            self.cistern("export", "out", "t", "-o", "t.parquet")
            self.assertEqual(pq.ParquetFile("t.parquet").num_row_groups, 3 if count else 0)
            self.cistern("import", "t.parquet", "out", "t", "--replace", "-c", "gzip")
            with h5py.File("out/sim_0.h5") as file:
                self.assert_equal(file["data/0/t/x"], np.arange(count))
                self.assertTrue(not count or file["data/0/t/x"].compression == "gzip")

    def test_tables_of_other_programs(self):
        pq.write_table(pa.table({
            "list": [[1], [], [2]], "gaps": [1.5, None, 2], "holes": [1, None, 3],
            "kind": pa.array(["b", "long", "b"]).dictionary_encode(),
            "large": pa.array(["x", "y", ""], pa.large_string())}), "t.parquet", row_group_size=2)
        self.fails("import", "t.parquet", "sim", "t", saying=['"list"', "--column"])
        self.fails("import", "t.parquet", "sim", "t", "--column", "holes", saying=["missing"])
        self.fails("import", "t.parquet", "sim", "t", "--column", "gap", saying=['column "gap"'])
        self.assertEqual(os.listdir(), ["t.parquet"])
        chosen = ["--column=gaps", "--column=kind", "--column=large"]
        self.cistern("import", "t.parquet", "sim_5.h5", "t", *chosen, "-c", "gzip")
        with h5py.File("sim_5.h5") as file:
            self.assert_equal(file["data/5/t/gaps"], [1.5, np.nan, 2])
            self.assert_equal(file["data/5/t/kind"], [b"b", b"long", b"b"])
            self.assert_equal(file["data/5/t/large"], [b"x", b"y", b""])
        self.fails("import", "t.parquet", "sim", "t", *chosen, saying=["--replace"])

    def test_bad_input_leaves_nothing_behind(self):
        with iteration(0) as group:
            group.update({"t/a": [1, 2], "t/b": [1], "s/latin": np.array([b"\xe9"]),
                          "m/a": [1], "m/plane": np.eye(2)})
        self.fails("export", "out", "t", "-o", "t.parquet", saying=['"a" has 2', '"b" has 1'])
        self.fails("export", "out", "s", "-o", "t.parquet", saying=["latin", "UTF"])
        self.fails("export", "out", "t", "--column", "c", "-o", "t.parquet", saying=["did you"])
        self.fails("export", "out", "t", "-o", "out/sim_0.h5", saying=[".parquet"])
        self.assertEqual(os.listdir(), ["out"])
        self.assertIn("plane", self.cistern("export", "out", "m", "-o", "m.parquet").stderr)
        os.truncate("m.parquet", 100)
        for name in "m.parquet", "gone.parquet", "out/sim_0.h5":
            self.fails("import", name, "new", "t", saying=[name])


if __name__ == "__main__":
    main()
