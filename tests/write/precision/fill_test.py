"""What fill_test.cpp has Python do."""

import numpy as np


def check_fill_values(it):
    assert it["u"][2] == 2**64 - 1 and it["i"][()] == 1 - 2**63 and np.isnan(it["f"][:]).all()
    assert not it["b"][:].any() and it["pair"][:].tolist() == [[1, 2], [1, 2]]
    assert it["whole"].fillvalue == np.float32(0.1) and it["whole"].chunks is None
