"""What subfiles_test.cpp has Python do."""

import os

import h5py
import numpy as np


def check_all_forms(f, total):
    for i in range(18):
        g = h5py.File(f.filename.replace("m_0.h5", f"m_{i}.h5"), "r")
        it = g[f"data/{i}"]
        assert np.array_equal(it["particles/x"], 1 + np.arange(total))
        assert np.array_equal(it["E"][...].ravel(), 1 + np.arange(36 * 50 * 62))
        assert it["E"].is_virtual and it["E"].attrs["unit"] == 7 and not it["small"].is_virtual
        names = g["header"].attrs["cisternSubfiles"]
        assert len(it["particles/x"].virtual_sources()) <= len(names)
        for name in names:
            subfile = h5py.File(os.path.join(os.path.dirname(f.filename), name.decode()))
            part, = subfile[f"data/{i}/E"].values()
            assert (part.compression == "gzip") == (i % 6 in (2, 3))
            assert part.fletcher32 == (i % 6 > 3)


def check_grown_and_sparse(f, n):
    it = f["data/0"]
    assert all(dataset.is_virtual for dataset in it.values()) and it["grown"].maxshape == (None,)
    assert np.array_equal(it["grown"], np.r_[1:n + 6, [0] * 5]) and not it["empty"][...].any()
    assert np.array_equal(it["sparse"], np.r_[[0] * n, 1:n + 1, [0] * n])


def check_fill_values(f, n):
    it = f["data/0"]
    assert it["chunked"].is_virtual and it["chunked"].dtype == np.float32
    assert all(np.array_equal(dataset, np.r_[1:n + 1, [-1] * n]) for dataset in it.values())


def check_patches(f, n):
    it = f["data/0"]
    assert len(it["patches"].virtual_sources()) == 2 * n and not it["scattered"].is_virtual
    expected = 1 + np.arange(64 * n * 256).reshape(n, 64, 256)
    expected[:, 56:, 224:] = 0
    assert np.array_equal(it["patches"][:64 * n], expected.reshape(-1, 256))
