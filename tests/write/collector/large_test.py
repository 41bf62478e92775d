"""What large_test.cpp has Python do."""

import numpy as np


def check_the_end(f):
    x, end = f["data/0/x"], 2**31 + 8
    assert (x[end - 4096:end] == 1 + np.arange(end - 4096, end) // 1000003 % 251).all()
    assert (x[end:] == 255).all()
