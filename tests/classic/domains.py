"""What domains.cpp has Python do."""

import numpy as np


def give_older_and_wrong_attributes(f):
    a = f["data/0/grid"].attrs
    del a["_global_size"], a["_global_start"]
    a["_size"] = a["_size"].astype([(n, ">u8") for n in "xyz"])
    f["data/0/poly"].attrs["_start"] = np.zeros(100, [(n, "u8") for n in "xyz"])
