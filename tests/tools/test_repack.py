"""`repack`, judged by h5py and h5diff."""

import fcntl
import os
import resource
import shutil
import subprocess
from pathlib import Path

import h5py
import numpy as np

from parts import DATA, main, needs_data
from support import ODD_NAMES, Case, damage, iteration


def plain(file, value):
    """A value that can be compared between files."""
    if isinstance(value, h5py.RegionReference):
        return (file[value].name, file[value][value].tolist()) if value else None
    if isinstance(value, h5py.Reference):
        return file[value].name if value else None
    if isinstance(value, (np.ndarray, np.void)):
        return plain(file, value.tolist()) if value.dtype.hasobject else value.tobytes()
    if isinstance(value, (list, tuple)):
        return [plain(file, each) for each in value]
    return repr(value)


def contents(file, item=None, path="", seen=None):
    """Every link, object, attribute and value, in h5py's order."""
    item, seen = file["/"] if item is None else item, {} if seen is None else seen
    if seen.setdefault(item.id, path) != path:
        return [(path, "is", seen[item.id])]
    found = [(path, name, item.attrs.get_id(name).dtype, item.attrs.get_id(name).shape,
              plain(file, value)) for name, value in item.attrs.items()]
    if isinstance(item, h5py.Dataset):
        found.append((path, item.dtype, item.shape, item.maxshape, item.id.get_type().committed(),
                      plain(file, item[()])))
    elif isinstance(item, h5py.Datatype):
        found.append((path, item.dtype))
    else:
        found.append((path, "group"))
        for name in item:
            link = item.get(name, getlink=True)
            found += (contents(file, item[name], f"{path}/{name}", seen)
                      if isinstance(link, h5py.HardLink) else [(path, name, repr(link))])
    return found


def contents_of(path):
    with h5py.File(path) as file:
        return contents(file)


def make_menagerie(path):
    with h5py.File("source.h5", "w") as file:
        file["v"] = np.arange(5)
    with h5py.File(path, "w", userblock_size=512, track_order=True, libver="latest") as file:
        group = file.create_group("z/ordered", track_order=True)
        for name in ODD_NAMES:
            group[name], group.attrs[name] = np.arange(3), name
        field = file.create_dataset("field", data=np.arange(60000, dtype=">f4").reshape(200, 300))
        file["type"] = np.dtype([("a", "i2"), ("b", "f8")])
        file["type"].attrs["note"] = 1
        typed = file.create_dataset("a/typed", (2000,), file["type"])
        typed.attrs.create("t", (1, 2), (), file["type"])
        file.update(hard=field, soft=h5py.SoftLink("/field"), dangling=h5py.SoftLink("/no"),
                    external=h5py.ExternalLink("other.h5", "/x"), scalar=1.5, text="µ",
                    null=h5py.Empty("i4"), empty=np.zeros((0, 2)), scale=np.arange(200.0))
        group["cycle"] = file["z"]
        file["scale"].make_scale("y")
        field.dims[0].attach_scale(file["scale"])
        field.attrs.update(large=np.arange(20000.0), none=h5py.Empty("f4"), me=field.ref)
        file.create_dataset("a/refs", data=[group.ref, h5py.Reference()], dtype=h5py.ref_dtype)
        file.create_dataset("a/region", (1,), h5py.regionref_dtype)[0] = field.regionref[2:9:3, 5]
        file.create_dataset("words", data=["a", "", "ccc"] * 50, chunks=(40,), compression=1)
        file.create_dataset("ragged", (2,), h5py.vlen_dtype("i4"))[1] = [1, 2, 3]
        file.create_dataset("enum", data=[0, 1] * 3000, dtype=h5py.enum_dtype({"A": 0, "B": 1}))
        file.create_dataset("growing", (0, 3), "f4", maxshape=(None, 3), compression=1)
        file.create_dataset("outside", data=np.arange(999), external="outside.bin")
        layout = h5py.VirtualLayout((5,), "i8")
        layout[:] = h5py.VirtualSource("source.h5", "v", (5,))
        file.create_virtual_dataset("virtual", layout)
        h5py.h5g.GroupID.set_comment(file["/"].id, b"field", b"a comment")
    with open(path, "r+b") as file:
        file.write(b"#!user block")


class Repacking(Case):
    def make_series(self, steps):
        for step in steps:
            with iteration(step) as group:
                values = np.random.default_rng(step).integers(0, 9, (50, 100, 300)).astype("f4")
                group["whole"] = values
                group.create_dataset("tiles", data=values[0], chunks=(7, 64), fletcher32=True)
        return {path: contents_of(path) for path in Path("out").iterdir()}

    def test_keeps_everything(self):
        make_menagerie("f.h5")
        before = contents_of("f.h5")
        for codec, ranks in ("zstd:3", 0), ("lz4", 2), ("none", 0), ("gzip:6", 0):
            self.cistern("repack", "f.h5", "-c", codec, ranks=ranks)
        self.assertEqual(contents_of("f.h5"), before)
        self.assertEqual(Path("f.h5").read_bytes()[:12], b"#!user block")
        with h5py.File("f.h5") as file:
            for name in "field", "words", "growing":
                self.assertEqual((file[name].compression, file[name].compression_opts), ("gzip", 6))
            self.assertEqual(file["/"].id.get_comment(b"field"), b"a comment")
            self.assertTrue(file["virtual"].is_virtual and file["outside"].external)
            self.assertEqual(file["a/typed"].id.get_storage_size(), 0)

    def test_sparse_data_stays_sparse_and_can_grow(self):
        with h5py.File("f.h5", "w") as file:
            file.create_dataset("v", (10**9 + 5,), "i4", chunks=(1000,), maxshape=(None,),
                                fillvalue=7)[-1] = 1
        self.cistern("repack", "f.h5", "-c", "gzip")
        with h5py.File("f.h5", "a") as file:
            self.assertEqual(file["v"].id.get_num_chunks(), 1)
            file["v"].resize((10**9 + 7,))
            self.assert_equal(file["v"][-4:], [7, 1, 7, 7])

    def test_ranks_share_files_and_chunks(self):
        before = self.make_series([1, 2, 3])
        for ranks, words in (2, ["-c", "lz4"]), (4, ["-c", "none"]), (3, ["-c", "gzip", "-i", 2]):
            report = self.json("repack", "out", *words, ranks=ranks)
            self.assertEqual(len(report), 1 if "-i" in words else 3)
        self.assertEqual(report[0]["bytes_after"], os.path.getsize("out/sim_2.h5"))
        self.assertLess(report[0]["bytes_after"], 2e6)
        self.assertEqual({path: contents_of(path) for path in Path("out").iterdir()}, before)

    def test_checksums(self):
        self.make_series([1])
        for words, count in ([], 1), (["--checksum"], 2), (["--no-checksum"], 0):
            self.cistern("repack", "out", "-c", "lz4", *words)
            self.assertEqual(self.json("check", "out")["with_checksum"], count)

    def test_directory_permissions_and_links(self):
        self.make_series([1])
        original = Path("out/sim_1.h5").read_bytes()
        os.chmod("out/sim_1.h5", 0o440)
        self.cistern("repack", "out", "-c", "gzip", "-d", "new/dir")
        self.assertEqual(Path("out/sim_1.h5").read_bytes(), original)
        self.assertEqual(os.stat("new/dir/sim_1.h5").st_mode & 0o777, 0o440)
        self.fails("repack", "out", "-c", "lz4", "-d", "new/dir", saying=["would replace"])
        os.symlink("out/sim_1.h5", "last.h5")
        self.cistern("repack", "last.h5", "-c", "gzip")
        self.assertTrue(os.path.islink("last.h5"))
        self.assertLess(os.path.getsize("out/sim_1.h5"), len(original) / 2)

    def test_a_failure_leaves_the_original(self):
        self.make_series([1, 2])
        damage("out/sim_1.h5", "data/1/tiles")

        def snapshot():
            return {path.name: path.read_bytes() for path in Path("out").iterdir()}

        def full_disk():
            resource.setrlimit(resource.RLIMIT_FSIZE, (100000, 100000))

        before = snapshot()
        self.fails("repack", "out", "-c", "gzip:99", saying=["99"])
        self.fails("repack", "out/sim_1.h5", "-c", "gzip", saying=["sim_1.h5", "tiles", "checksum"])
        self.fails("repack", "out/sim_2.h5", "-c", "none", saying=["sim_2"], preexec_fn=full_disk)
        with open("out/sim_2.h5", "r+") as file:
            fcntl.lockf(file, fcntl.LOCK_EX)
            self.fails("repack", "out/sim_2.h5", "-c", "gzip", saying=["a job is writing"])
        self.assertEqual(snapshot(), before)

        errors = self.cistern("repack", "out", "-c", "gzip", ranks=4, status=2).stderr
        self.assertEqual(errors.count("cistern: "), 1)
        after = snapshot()
        self.assertEqual({name: after[name] == before[name] for name in after},
                         {"sim_1.h5": True, "sim_2.h5": False})

    @needs_data
    def test_files_of_other_programs(self):
        # These have a journal, subfiles, or the mark of a writer that has not closed them.
        others = "killed", "parts_", "fletcher32_datasets", "test_enum", "test_compressed"
        before = {}
        for path in sorted(DATA.glob("*/*.h*5")):
            try:
                if not path.name.startswith(others):
                    before[path.name] = contents_of(path)
                    shutil.copy(path, ".")
            except (OSError, KeyError, TypeError):
                continue  # h5py lacks its filter or its type, and so cannot judge a copy.
        self.assertGreater(len(before), 100)
        # In place, since a copy in another directory would take in what external links lead to.
        self.cistern("repack", ".", "-c", "gzip", "--checksum")
        for path, contents in before.items():
            with self.subTest(path=path):
                self.assertEqual(contents_of(path), contents)
        subprocess.run(["h5diff", "domains_5.h5", DATA / "libsplash/domains_5.h5"], check=True)


if __name__ == "__main__":
    main()
