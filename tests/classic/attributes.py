"""What attributes.cpp has Python do."""

import h5py
import numpy as np


def check_shapes_and_add_attributes(f):
    a = f["data/0"].attrs
    shapes = [a.get_id(n).shape for n in ("scalar", "one", "matrix", "cube")]
    assert shapes == [(), (1,), (2, 3), (1, 1, 1)]
    assert a["matrix"][1, 0] == 3
    a["four"] = np.zeros((1, 1, 1, 2))
    a["text"] = "\u00b5m"


def rewrite_in_the_earliest_format(path, f):
    header = dict(f["header"].attrs)
    f.close()
    with h5py.File(path, "w", libver="earliest") as old:
        old.create_group("header").attrs.update(header)
        old.create_group("data/0/old").attrs["n"] = np.int32(4)
