"""What history_test.cpp has Python do."""

import numpy as np


def check_columns(f):
    assert sorted(f) == ["cells", "iteration", "time", "ε"]
    assert f["iteration"].dtype == np.int64 and f["iteration"][:].tolist() == [0, 10, 20]
    for name, expected in (("time", [0, 0.5, 1]), ("cells", [7, np.nan, 2**53]),
                           ("ε", [np.nan, 0.25, np.nan])):
        np.testing.assert_array_equal(f[name], expected)
        assert f[name].dtype == np.float64 and f[name].dims[0][0] == f["iteration"]
        assert np.isnan(f[name].attrs["_FillValue"])


def annotate(f):
    f["x"].attrs["units"] = "J"
    f["notes"] = [1, 2, 3]
    f.create_group("more")


def check_annotations(f):
    assert f["x"].attrs["units"] == "J" and f["notes"][:].tolist() == [1, 2, 3] and "more" in f
