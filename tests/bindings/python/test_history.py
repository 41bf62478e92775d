"""Times and histories, as stock xarray and netCDF see them."""

import warnings

import numpy as np
import pytest

import cistern

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # Debian's netCDF4 complains of NumPy's version.
    xr = pytest.importorskip("xarray")


def test_the_time_is_a_double_with_optional_units(out, judge):
    for number, units in enumerate((None, "s")):
        with out.begin(number) as step:
            step.set_time(np.int32(3), units)
    assert dict(judge(0).attrs) == {"time": 3} and judge(0).attrs["time"].dtype == np.float64
    assert dict(judge(1).attrs) == {"time": 3, "time_units": b"s"}
    with pytest.raises(cistern.UsageError, match="time"), out.begin(2) as step:
        step.set_time("noon")


@pytest.mark.parametrize("engine", ["netcdf4", "h5netcdf"])
def test_stock_xarray_opens_a_history_that_was_restarted(comm, name, engine):
    if engine not in xr.backends.list_engines():
        pytest.skip(f"xarray has no engine {engine}")
    for job, steps in enumerate((range(0, 130), range(100, 200))):
        with cistern.Collector(comm, name, "create") as out:
            energy = out.history("energy")
            for number in steps:
                kinetic = comm.reduce(np.float32(1))  # None but on rank 0.
                more = {"job's": np.array(job), "ok": True} if job else {}
                energy.add(np.int64(number), time=number / 4, kinetic=kinetic, **more)
    with xr.open_dataset(f"{name}.energy.h5", engine=engine) as history:
        assert dict(history.sizes) == {"iteration": 200}
        assert np.array_equal(history["iteration"], range(200))
        assert history["time"].sel(iteration=150) == 37.5 and history["job's"].count() == 100
        assert (history["kinetic"] == comm.size).all() and history["ok"].mean() == 1


@pytest.mark.parametrize("iteration, value, cause", [
    (1, "1", "real number for \"x\", received str"), (1, 1j, "received complex"),
    (1, 2**53 + 1, "float64"), (1, np.uint64(2**64 - 1), "float64"), (1, 10**400, "too large"),
    (1, np.zeros(2), "TypeError"), (-1, 0, "at least 0"), (0.5, 0, "integer")])
def test_a_bad_row_is_raised_on_all_ranks_by_the_next_call(out, iteration, value, cause):
    out.history("energy").add(iteration, x=value)
    with pytest.raises(cistern.UsageError, match=f'history "energy": .*{cause}'):
        out.begin(0)


def test_a_history_ends_with_its_collector(comm, name):
    with pytest.raises(ZeroDivisionError), cistern.Collector(comm, name, "create") as out:
        with pytest.raises(cistern.UsageError, match="name"):
            out.history(None if comm.rank == comm.size - 1 else "energy")
        energy = out.history("energy")
        energy.add(0, x=1)
        energy.add(1, x=1 / 0)
    with pytest.raises(cistern.UsageError, match="closed"):
        energy.add(2, x=1)
    comm.Barrier()
    assert cistern.open_file(f"{name}.energy.h5")["x"][:].tolist() == [1]
