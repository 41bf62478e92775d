"""What values_test.cpp has Python do."""

import struct

import h5py
import numpy as np


def check_numbers(it):
    for name in set(it) - {"bits"}:
        same = it[name].attrs["same"]
        assert same.dtype.name == name and (same == it[name][:len(same)]).all()


def check_long_doubles(it):
    fine = 1 + np.longdouble(2) ** -60
    assert (it["real"][:] == fine).all() and it.attrs["real"] == fine
    assert it["complex"].dtype == np.clongdouble and it.attrs["complex"].imag == -fine


def check_structs(it):
    samples = it["samples"]
    assert samples.dtype.names == ("kind", "weight", "cell")
    assert samples.attrs["first"]["kind"] == -3
    for start in range(0, len(samples), 2):
        _, stored = samples.id.read_direct_chunk((start,))
        assert stored == 2 * struct.pack("b7xd3h2x", -3, .5, 1, 2, 3)
    assert it["cells"][:].tolist() == [[1, 2, 3]] * len(samples)


def check_attributes(f, it):
    assert it["fields/E"].attrs["early"] == np.float32(1.5)
    assert it["fields"].attrs["flag"] is np.True_
    assert it.attrs["empty"].shape == (0,) and it.attrs["rank 0"] == 0
    assert it.attrs["twice"] == b"second" and list(it["new/group"].attrs["µ/x"]) == [1, 2]
    assert dict(f.attrs) == {"author": b"me"} and list(f) == ["data", "header"]
    assert f["header"].attrs["cisternFormat"] == 1 and f["header"].attrs["max_id"] == 4


def check_large_attributes(f, it):
    for node in f, it, it["g"], it["g/x"]:
        assert list(node.attrs["table"]) == [0.25] * 10000 and node.attrs["text"] == b"t" * 102400


def check_encodings(it):
    assert it.attrs["empty"] == b"" and it.attrs["unit"].decode() == "µm"
    assert h5py.check_string_dtype(it.attrs.get_id("unit").dtype).encoding == "utf-8"
    assert h5py.check_string_dtype(it.attrs.get_id("list").dtype).encoding == "ascii"
    assert list(it.attrs["list"]) == [b"x", b"", b"long"]
