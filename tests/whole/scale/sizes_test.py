"""What sizes_test.cpp has Python do."""

import h5py
import numpy as np


def check_many_datasets(it, changed):
    kept = [k for k in range(21000) if k % 4 != 0 or k >= 20000]
    assert sorted(map(int, it)) == kept
    values, number = np.empty((4, 6), "u8"), np.empty((), "u8")
    for k in kept:
        dataset = h5py.h5d.open(it.id, b"%d" % k)
        assert dataset.shape == (4, 6)
        dataset.read(h5py.h5s.ALL, h5py.h5s.ALL, values)
        first = k + (changed if k % 4 == 1 and k < 20000 else 0)
        assert values.ravel().tolist() == list(range(first, first + 24)), k
        if k < 20000:
            h5py.h5a.open(dataset, b"number").read(number)
            assert number == k


def check_many_chunks(it, changed):
    x = it["x"]
    assert x.shape == (1010, 4000) and x.chunks == (1, 4)
    for row in range(1010):
        first = 1 + 4000 * row + (changed if row >= 990 else 0)
        assert np.array_equal(x[row], np.arange(first, first + 4000)), row


def check_many_blocks(it, row):
    expected = np.arange(1, 600001).reshape(800, 750)
    if row == 0:
        expected[1::2] = 0
    assert np.array_equal(it["x"], expected)
