"""Trees, which only current releases of xarray have."""

import numpy as np
import xarray

from cistern import openpmd


def test_a_tree_has_the_groups_and_can_be_saved(out, name):
    for number in range(3):
        with out.begin(10 * number) as step:
            openpmd.describe_iteration(step, number / 2)
            grid = openpmd.Grid([openpmd.Axis("y"), openpmd.Axis("x", 2, number)])
            for record in "E/x", "E/y", "rho":
                openpmd.put_mesh(step, record, np.ones((2, 3)), None, grid)
            ions = openpmd.Species(step, "ions", number)
            ions.put_position("x", np.ones(number))
            ions.write_patches([openpmd.Patch(number, {"x": (0, 3)})])
            for group, length in ("coarse", 2), ("fine", 4):
                step.put(f"{group}/s", np.arange(length) / length)
                step.put(f"{group}/T", np.full(length, number), dimensions=["s"], fill=2)
                step.set_attribute(group, "sweeps", number)
            step.put("fine/inner/s", 7)
            step.put("names", ["µ"] * (1 + number))
    tree = xarray.open_datatree(name, engine="cistern", chunks={})
    assert tree["coarse/T"].dims == tree["fine/T"].dims == ("iteration", "s")
    assert tree["meshes/E/E_y"].dims == tree["meshes/rho"].dims == ("iteration", "y", "x")
    assert tree["fine/T"].sel(time=0.5, s=0.25) == 1 and tree["fine/T"].count() == 8
    assert tree["fine/inner/inner_s"].values.tolist() == [7] * 3  # Not hidden by the coordinates.
    assert tree["fine"].sweeps.values.tolist() == [0, 1, 2]
    assert set(xarray.open_groups(name, engine="cistern", group="meshes")) == {"/", "/E"}

    tree.to_netcdf(name.with_name("tree.nc"), engine="netcdf4")
    with xarray.open_datatree(name.with_name("tree.nc"), engine="netcdf4") as saved:
        assert saved.groups == tree.groups
        for node in tree.subtree:
            for key, variable in node.variables.items():
                assert saved[node.path].variables[key].equals(variable), (node.path, key)
