"""What storage_test.cpp has Python do."""

import h5py
import numpy as np


def check_gzip(it):
    for d in it.values():
        assert (d.compression, d.compression_opts, d.shuffle) == ("gzip", 6, True)
        assert d.chunks == (min(16, len(d)), 16) and d.id.get_storage_size() < d.nbytes / 2


def change_and_reopen(f, it):
    for name in "plain", "packed":
        it[name].resize((50000,))
        it[name][2900:] = np.arange(2900, 50000)
        it[name].attrs["note"] = "x" * 500
    it["sparse"][90000] = 2
    it["new"] = np.ones(100000)
    path, group = f.filename, it.name
    f.close()
    with h5py.File(path) as f:
        it = f[group]
        assert all((it[name][:] == np.arange(50000)).all() for name in ("plain", "packed"))
        assert it["sparse"][0] == 1 and it["sparse"][4:].sum() == 2 and it["new"][:].sum() == 100000


def check_many_datasets(it):
    assert len(it) == 1600
    assert all((x[:] == np.arange(len(x))).all() for x in it.values())
