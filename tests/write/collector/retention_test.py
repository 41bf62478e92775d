"""What retention_test.cpp has Python do."""

import pathlib

import h5py


def add_links_and_a_type(f):
    it = f["data/2"]
    it["twin"] = it["x"]
    it["type"] = it["x"].dtype
    it["to_type"] = h5py.SoftLink("type")
    it["dangling"] = h5py.SoftLink("nowhere")
    it["external"] = h5py.ExternalLink("missing.h5", "/x")


def damage_the_last_leaf(path, offset):
    data = bytearray(pathlib.Path(path).read_bytes())
    data[data.rindex(b"TREE\1\0") + offset] = 1
    pathlib.Path(path).write_bytes(data)
