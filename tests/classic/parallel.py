"""What parallel.cpp has Python do."""


def check_cube_and_empty(f):
    d = f["data/1"]
    assert d["cube"].ndim == 3
    assert d["cube"][2, 1, 0] == 210
    assert d["cube"].maxshape == d["cube"].shape
    assert all(n & (n - 1) == 0 for n in d["cube"].chunks) and d["empty"].shape is None
