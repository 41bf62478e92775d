"""What files.cpp has Python do."""

import h5py


def check_changed_originals(path, f):
    assert f["data/10/fields/rho"][:].tolist() == f["data/10/reserved"][:4].tolist() == [0, 1, 2, 3]
    s = h5py.File(path.replace("series_10", "serial"), "r")["data/0"]
    assert s["log"][6:].tolist() == [3, 0, 1]
    assert s["empty"][:].tolist() == [0, 1]
    assert s["empty"].dtype == "f8"
