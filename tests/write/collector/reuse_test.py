"""What reuse_test.cpp has Python do."""

import h5py

import netcdf


def check_link(f):
    link = f["data/2"].get("mesh", getlink=True)
    assert link.path == "/data/0/mesh" and getattr(link, "filename", "sim_0.h5") == "sim_0.h5"
    assert f["data/2/mesh/points"][0].tolist() == [1, 2, 3]


def check_virtual_datasets(path, f, root):
    for axes, load in netcdf.readers(path, root):
        assert f[root + "grid/100%"].is_virtual and f[root + "z"].is_virtual
        field = load("grid")["100%"]
        assert field.dims == ("y", "x") and field.units == "m" and field.sel(x=13).values[0] == 4
        assert load().v.sel(z=11) == 11


def check_large_reuse(path, f):
    assert f["data/1/T"][0, -1] == 1500000
    assert h5py.File(path.replace("sim_1", "sim_0"))["data/0/T"].is_virtual
