"""What dimensions_test.cpp has Python do."""

import netcdf


def check_named_axes(path, f, root, ranks):
    for axes, load in netcdf.readers(path, root):
        assert (axes("T"), axes("fine/p"), axes("same/p")) == (("y", "x"), ("x",), ("x",))
        d = load()
        assert set(d.variables) == {"T", "x"} and d.x.units == "m"
        assert d["T"].sel(x=11).values.tolist() == [2 + 4 * r for r in range(ranks)]
        assert load("fine").sizes["x"] == 8
        assert f[root + "same/p"].dims[0][0] == f[root + "x"]


def check_changed_axes(path, f, root, ranks):
    for axes, load in netcdf.readers(path, root):
        assert set(f[root]) == {"T", "replaced", "time", "x"}
        assert len(f[root + "x"].attrs["REFERENCE_LIST"]) == 2
        d = load()
        assert dict(d.sizes) == {"time": 2 * ranks, "x": 4} and set(d.coords) == {"time"}
        assert d["T"].dims == ("time", "x") and d.replaced.dims == ("x",)


def check_meshes_have_no_scales(f):
    assert list(f["data/0/meshes"]) == ["T"] and not f["data/0/meshes/T"].attrs
    assert "DIMENSION_LIST" in f["data/0/T"].attrs


def check_axes_in_a_group(path, root):
    for axes, load in netcdf.readers(path, root):
        assert axes("g/u") == axes("fixed") == ("y", "x")


def check_axes_and_coordinates(path, root):
    for axes, load in netcdf.readers(path, root):
        assert axes("u") == ("y", "x") and load()["x"].values.tolist() == [10, 11, 12]
