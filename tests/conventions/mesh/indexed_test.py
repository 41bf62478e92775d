"""What indexed_test.cpp has Python do."""

import numpy as np


def check_rows(it):
    ids = np.arange(100000)
    assert (it["v"][:] == ids[:, None] * 10 + [1, 2, 3]).all() and it["v"].chunks is None
    assert (it["p"][:] == ids * 10 + 1).all()
    assert it["none"].shape == (4, 2) and not it["none"][:].any()
