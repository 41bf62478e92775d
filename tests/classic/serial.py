"""What serial.cpp has Python do."""

import h5py
import numpy as np


def check_shapes_and_storage(f):
    d = f["data/0"]
    assert d["a/cube"].shape == d["a/cube"].maxshape == (3, 4, 5) and d["a/cube"][2, 3, 4] == 234
    assert d["part"][:].tolist() == [[[201, 204], [221, 224]]]
    assert d["row"][:].tolist() == [0, 1, 2, 3, 4]
    assert d["unfilled"].shape == (2, 3) and not d["unfilled"][:].any()
    large = d["large"]
    assert (large.shuffle, large.compression, large.compression_opts) == (True, "gzip", 1)
    assert d["empty"].shape is None and d["empty"].chunks is None and d["empty"].compression is None
    assert d["plain"].chunks == (1,)
    assert d["plain"].compression is None
    assert f["header"].attrs["compression"]


def add_foreign_objects(f):
    f["data/0/big"] = np.array([1, 2], ">i4")
    f["data/0/pair"] = np.array([(1, 2)], [("x", ">i4"), ("y", ">i4")])
    f["data/0/four"] = np.zeros((1, 1, 1, 1))
    f["data/0/scalar"] = np.int32(5)
    f["data/0/nowhere"] = h5py.SoftLink("/gone")
    f["data/0"].attrs["n"] = np.array(3, ">i4")
    f["header"].attrs["max_id"] = np.array(9, ">i8")
    f["header"].attrs["mpi_size"] = np.array((1, 2, 3), [(n, ">u4") for n in "xyz"])
