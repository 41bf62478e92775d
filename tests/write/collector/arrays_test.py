"""What arrays_test.cpp has Python do."""

import numpy as np


def check_strided(it):
    a = np.arange(1, it["x"].size * 3 + 1).reshape(-1, 4, 3)
    assert np.array_equal(it["plane"], a[:, 2]) and it["plane"].dtype == "=i4"
    assert np.array_equal(it["means"], a.mean(axis=1, keepdims=True))
    assert np.array_equal(it["y"], a[..., 1]) and np.array_equal(it["odd"], a.ravel()[1::2])
    assert np.array_equal(it["same"], np.repeat(a[::2, 0, 0], 6).reshape(-1, 3))


def check_truths_and_records(it):
    assert it["truths"].dtype == it["none"].dtype == bool and it["complex"][0] == 1 - 2j
    assert list(it["truths"][:4]) == list(it.attrs["truths"]) == [False, True, True, True]
    assert list(it["mask"][:3].view("u1")) == [0, 1, 1]
    r = it["records"][0]
    assert (r["a"], r["b"], list(r["c"])) == (7, 9, [False, True]) and r.dtype["a"] == "=i4"
