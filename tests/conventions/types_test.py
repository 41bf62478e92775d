"""What types_test.cpp has Python do."""

import h5py
import numpy as np


def check(it, name, dtype, first, second):
    both, o = np.array([first, second], dtype), it[name]
    for seen in (o["array"][:], o.attrs["array"]):
        assert seen.dtype == both.dtype and np.array_equal(seen, both), (name, seen)
    for seen in (o["scalar"][()], o.attrs["scalar"]):
        assert seen.dtype == both.dtype and seen.shape == () and seen == both[1], (name, seen)
    assert o["empty"].dtype == both.dtype and o["empty"].shape == (0,), name


def check_numbers(it, char_is_signed):
    check(it, "bool", bool, False, True)
    check(it, "char", "i1" if char_is_signed else "u1", 97, 122)
    for name in "i1 u1 i2 u2 i4 u4 i8 u8 f4 f8".split():
        limits = np.finfo(name) if name[0] == "f" else np.iinfo(name)
        check(it, name, name, limits.min, limits.max)
    fine = 1 + np.longdouble(2)**-60
    check(it, "g", np.longdouble, -2, fine)
    check(it, "F", np.complex64, 1 + 2j, -3 + 0.5j)
    check(it, "D", np.complex128, 1 + 2j, -3 + 0.1j)
    check(it, "G", np.clongdouble, 1 + 2j, -3 + np.clongdouble(1j) * fine)


def check_structs(it):
    inner = np.dtype([("code", "i2"), ("amplitude", "c16")], align=True)
    tag = it["s/array"].dtype["tag"]
    padded = np.dtype([("alive", "?"), ("position", "f8", 2), ("inner", inner), ("tag", tag)],
                      align=True)
    check(it, "s", padded, (True, (1, 2), (-3, 4 + 5j), 97), (False, (6, 7), (8, 9 + 10j), 98))


def check_padding(it, ranks):
    for d in it.values():
        raw = np.full(ranks * d.dtype.itemsize, 1, "u1")
        d.id.read(h5py.h5s.ALL, h5py.h5s.ALL, raw, d.id.get_type())
        assert not raw.any(), (d, raw)


def check_arrays(it):
    v = it["v"]
    assert v.dtype == np.dtype(("f4", 3)) and v.shape == (2,)
    assert v[:].tolist() == v.attrs["both"].tolist() == [[1, 2, 3], [4, 5, 6]]
    assert v.attrs["one"].dtype == "f4" and v.attrs["one"].tolist() == [4, 5, 6]


def check_texts(it, ranks):
    t, texts = it["texts"], ["x", "", "\u00b5m", "the longest, on the last rank"]
    assert t.dtype.kind == "S" and list(t.asstr()[:]) == texts
    assert [text.decode() for text in t.attrs["list"]] == texts
    assert t.attrs["empty"] == b"" and t.attrs["unit"].decode() == "\u00b5m"
    assert t.attrs.get_id("unit").get_type().get_cset() == h5py.h5t.CSET_UTF8
    assert list(it["blank"]) == [b""] * ranks and it["none"].shape == (0,)


def check_large_attributes(f, it):
    for o in (f, it, it["group"], it["group/dataset"]):
        assert np.array_equal(o.attrs["numbers"], np.arange(10000))
        assert o.attrs["text"] == b"x" * 102400
