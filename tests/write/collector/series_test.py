"""What series_test.cpp has Python do."""

import os
import time

import h5py


def check_what_is_left(f, it):
    assert list(it) == ["a", "g2"] and list(it["g2"].attrs) == ["kept"]
    assert not f.attrs


def add_foreign_datasets(it):
    it.attrs["note"] = "µ from Python"
    it.create_dataset("log", data=[1, 2], dtype="i4", maxshape=(None,))
    it.create_dataset("unwritten", shape=(3,), dtype="i4")
    it.create_dataset("big-endian", data=[1, 2], dtype=">i4", maxshape=(None,))
    it.create_dataset("sevens", shape=(6,), dtype="i4", chunks=(4,), fillvalue=7)[5] = 5
    it.create_dataset("private", (2,), "i4", chunks=(2,), maxshape=(None,), compression=300,
                      allow_unknown_filter=True).id.write_direct_chunk((0,), b"????")
    compact = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    compact.set_layout(h5py.h5d.COMPACT)
    it.create_dataset("compact", shape=(6,), dtype="i4", dcpl=compact)


def view_until_told(path):
    os.chdir(path)
    f = h5py.File("sim_0.h5", "r")
    os.mkdir("viewing")
    for _ in range(6000):
        if not os.path.exists("viewing"):
            break
        time.sleep(0.01)
    assert not f["data/0/x"][:].any()
