"""What ragged_test.cpp has Python do."""

import numpy as np


def check_layout(it):
    for o in it.values():
        assert o.attrs["ObjType"] == 3 and set(o) == {"segments", "values"}
        assert o["segments"].dtype == "i8" and o["segments"].attrs["ObjType"] == 1
    assert list(it["numbers/segments"]) == [0, 0, 3, 3, 4, 6]
    assert list(it["numbers/values"]) == [1, 2, 3, 4, 5, 6]
    assert dict(it["numbers/values"].attrs) == {"ObjType": 1}
    assert dict(it["flags/values"].attrs) == {"ObjType": 1, "isBool": 1}
    assert list(it["words/segments"]) == [0, 2, 2, 3] and it["big/values"].attrs["isBigInt"] == 1
    s = it["words/values"]
    assert s.attrs["ObjType"] == 2 and list(s["segments"]) == [0, 2, 3, 7, 12]
    assert s["values"].dtype == "u1"
    assert bytes(s["values"][:]).decode() == "a\0\0\u00b5m\0last\0one\0"


def write_as_arkouda(f):
    def group(name, segments, values=None, **attrs):
        o = f.require_group(name)
        o.attrs.update(attrs)
        if segments is not None:
            o["segments"] = np.array(segments, "i8")
        if values is not None:
            o["values"] = np.frombuffer(values, "u1") if isinstance(values, bytes) else values

    group("bare", None, b"ab\0\0c\0", ObjType=2)
    group("words", [0, 2], ObjType=3)
    group("words/values", None, b"ab\0\0c\0", ObjType=2)
    group("flags", [0, 1], np.array([1, 0, 1], "u1"))
    f["flags/values"].attrs["isBool"] = 1
    f["dataset"] = ["ab", "", "c"]
    group("unended", None, b"ab\0c")
    group("cut", [0, 2], b"ab\0c\0")
    group("descending", [0, 2, 1], [1, 2, 3])
    group("beyond", [0, 2**62], [1, 2, 3])
    group("negative", [-1], [1, 2, 3])
