"""What bigint_test.cpp has Python do."""

import numpy as np


def decode(o, limbs, signed=False):
    """Decodes a group as the documentation says, and checks that it has nothing more."""
    attrs = {"ObjType": 1, "isBigInt": 1, "NumLimbs": limbs, "MaxBits": -1}
    assert dict(o.attrs) == ({**attrs, "isSigned": 1} if signed else attrs), dict(o.attrs)
    assert all(a.dtype == "i8" and a.shape == () for a in o.attrs.values())
    assert set(o) == {f"Limb_{k}" for k in range(limbs)}, set(o)
    assert all(d.dtype == "u8" and d.attrs["ObjType"] == 1 for d in o.values())
    values = sum(o[f"Limb_{k}"][:].astype(object) << (64 * k) for k in range(limbs))
    return [v - (v >> (64 * limbs - 1) << (64 * limbs)) if signed else v for v in values.flat]


def check_edges(it, ranks):
    powers = [2**bits for bits in (63, 64, 127, 128, 1000)]
    edges = [0] + [v for p in powers for v in (p - 1, p, -p, -p - 1)]
    assert decode(it["edges"], 16, True) == edges
    rows = [v for rank in range(ranks) for v in (rank, -2**200)]
    assert decode(it["rows/values"], 4, True) == rows


def check_limbs(it, ranks):
    assert decode(it["wide"], 2) == [0, 7, 1, 2**64, 2**128 - 1]
    assert decode(it["mixed"], 2, True) == [-1, 5, 0, 2**63]
    assert decode(it["extremes"], 2, True) == [-2**127, 2**127 - 1]
    assert decode(it["narrow"], 1) == [2**64 - 1] * ranks
    assert decode(it["zeros"], 1) == [0] * ranks and decode(it["none"], 1) == []


def write_as_arkouda(f):
    def big(name, limbs, **attrs):
        o = f.create_group(name)
        o.attrs.update({"isBigInt": 1, "NumLimbs": len(limbs), "MaxBits": -1, **attrs})
        for k, limb in enumerate(limbs):
            o[f"Limb_{k}"] = np.array(limb, "u8")

    ones = [[2**64 - 1, 5]] * 3
    for bits in (3, 64, 70, 500):
        big(f"bits{bits}", ones, ObjType=1, MaxBits=bits, file_version=np.float32(2))
    big("old", [[1, 2], [0, 1], [0, 0]])
    big("short", [[1, 2], [3]])
    big("lacking", [[1]], NumLimbs=2)
    big("absurd", [[1]], NumLimbs=2**40)
    f["plain"] = [1]


def check_narrow(it, ranks):
    assert decode(it["a"], 1) == [3] * ranks


def check_narrow_beside_other(it, ranks):
    check_narrow(it, ranks)
    assert "other" in it
