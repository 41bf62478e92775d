"""What changes_test.cpp has Python do."""

import os

import h5py


def check_cut(it):
    a, b, c = it["x"].attrs["cut"]
    assert it["x"][:a, :b, :c].all() and it["x"][:].sum() == a * b * c


def add_soft_links(f):
    f["data/0/near"] = h5py.SoftLink("g/x")
    f["data/0/chain"] = h5py.SoftLink("near")
    f["data/0/group"] = h5py.SoftLink("/data/0/g")


def check_changes_through_links(it):
    assert dict(it["g/x"].attrs) == {"new": 2} and dict(it["g"].attrs) == {"new": 3}
    assert it.get("near", getlink=True).path == "g/x"


def write_links_out_of_files(path):
    os.chdir(path)
    with h5py.File("other.h5", "w") as f:
        f.create_dataset("data/0/x", data=[1], dtype="i4", maxshape=(None,)).attrs["old"] = 1
        f.create_group("header")
    open("raw", "wb").write(bytes(4))
    with h5py.File("sim_0.h5", "w") as f:
        f["data/0/external"] = h5py.ExternalLink("other.h5", "/data/0/x")
        f["data/0/soft"] = h5py.SoftLink("external")
        f["data/0/dangling"] = h5py.SoftLink("nowhere")
        f["data/0"].create_dataset("outside", (1,), "i4", external=[(os.path.abspath("raw"), 0, 4)])
    for name, link in [("iteration", "/data/0"), ("data", "/data"), ("header", "/header")]:
        with h5py.File(name + ".h5", "w") as f:
            f[link] = h5py.ExternalLink("other.h5", link)
