"""netCDF's readers as judges."""

import h5netcdf
import netCDF4
import xarray


def readers(path, root):
    """Yields two functions for netCDF4, and then for h5netcdf.

    `axes(name)` gives the axes of a variable below `root`, and `load(group)` a group as xarray's
    dataset.
    """
    for engine, File in ("netcdf4", netCDF4.Dataset), ("h5netcdf", h5netcdf.File):

        def axes(name):
            with File(path, "r") as file:
                return tuple(file[root + name].dimensions)

        def load(group=""):
            return xarray.load_dataset(path, group=(root + group).rstrip("/"), engine=engine)

        yield axes, load
