"""What views_test.cpp has Python do."""

import numpy as np

FIELD = np.arange(1.0, 11 * 13 * 7 + 1).reshape(11, 13, 7)


def check_slices(it):
    assert np.array_equal(it["top"], FIELD[10]) and np.array_equal(it["line"], FIELD[4, :, 0])
    assert np.array_equal(it["side"], FIELD[:, :, 3]) and it["side"].dtype == "i2"
    assert list(it["column"]) == [2, 4, 6]


def check_means(it, count):
    def means(values, factors):
        for axis, factor in enumerate(factors):
            parts = np.split(values, range(factor, values.shape[axis], factor), axis)
            values = np.stack([part.mean(axis) for part in parts], axis)
        return values

    assert len(it["by"]) == 5
    for name, stored in it["by"].items():
        expected = means(FIELD, [int(word) for word in name[1:-1].split(",")])
        assert stored.dtype == "f4" and stored.shape == expected.shape, name
        assert np.allclose(stored, expected, rtol=1e-7, atol=0), name
    assert np.array_equal(it["ints"], means(np.arange(1, count + 1), [7]))
    assert np.all(it["huge"][:] == 1.5e308) and it["empty"].shape == (0,)


def check_components(it):
    for group in "ab":
        assert np.array_equal(it[group]["x"], FIELD) and np.array_equal(it[group]["y"], -FIELD)
