"""The engine of xarray, on one rank."""

import os
import pickle

import h5py
import numpy as np
import pytest
import xarray

import cistern
from cistern import openpmd

T = np.arange(3.0 * 5).reshape(3, 5)
NUMBERS = [0, 10, 20, 30]


def open_series(name, **options):
    return xarray.open_dataset(str(name), engine="cistern", **options)


@pytest.fixture
def run(out, name):
    for number in NUMBERS:
        with out.begin(number) as step:
            step.set_attribute("", "time", number / 4)
            step.set_attribute("", "solver", "cg")
            step.write("x", np.arange(5) / 2, attrs={"units": "m"})
            step.write("fields/T", T + number, dimensions=("y", "x"), compression="gzip",
                       attrs={"unit": "K", "largest": number})
            step.write("other/T", T.T, dimensions=("y", "x"))
            step.write("particles/id", np.arange(2 + number // 10))
            step.write("particles/name", ["µ"] * (2 + number // 10))
            step.write("energy", number)
            if number == 10:
                step.write("rare", T.astype("f4"))
    return name


def test_a_series_has_an_iteration_axis(run):
    found = open_series(run)
    field = found["fields/T"]
    assert field.dims == ("iteration", "y", "x") and found.iteration.values.tolist() == NUMBERS
    assert field.attrs == {"unit": "K", "units": "K"} and found.attrs == {"solver": "cg"}
    assert found.x.attrs == {"units": "m"} and found.time.values.tolist() == [0, 2.5, 5, 7.5]
    assert field.sel(iteration=20, x=1.5).values.tolist() == (T[:, 3] + 20).tolist()
    assert found["other/T"].dims == ("iteration", "y_1", "x_1") and "x_1" not in found.coords
    assert found.energy.dtype == int and found.energy.values.tolist() == NUMBERS


def test_what_is_missing_or_shorter_is_padded(run):
    found = open_series(run)
    assert found.rare.dtype == "f4" and found.rare.count(found.rare.dims[1:]).values.tolist() == [
        0, 15, 0, 0]
    assert found["particles/id"].dims == found["particles/name"].dims
    assert np.array_equal(found["particles/id"][1, ::-2], [np.nan, 2, 0], equal_nan=True)
    assert found["particles/name"][0].values.tolist() == ["µ", "µ", "", "", ""]


def test_indexing_agrees_with_an_array_in_memory(run):
    lazy = open_series(run, cache=False)["fields/T"]
    loaded = lazy.copy(data=np.add.outer(NUMBERS, T))
    points = xarray.DataArray([2, 0, 2], dims="point")
    for key in [{"iteration": [3, 0, 3], "x": slice(None, None, -2)}, {"y": -1, "x": [4, 1]},
                {"iteration": 1, "y": 2, "x": 3}, {"iteration": points, "x": points},
                {"x": slice(0, 0)}, {"y": np.array([True, False, True])}]:
        xarray.testing.assert_identical(lazy.isel(key).load(), loaded.isel(key))


def test_choosing_what_to_open(run):
    found = open_series(run, group="/particles", iterations=[30], drop_variables="name")
    assert list(found) == ["id"] and found.id.dtype == int and found.id.shape == (1, 5)
    assert open_series(run, group="fields")["T"].x.values[1] == 0.5
    assert xarray.open_dataset(cistern.Series(run)).sizes["iteration"] == 4
    assert open_series(f"{run}_10.h5").iteration.values.tolist() == [10]
    for options in ({"iterations": [5]}, {"group": "nothing"}):
        with pytest.raises(cistern.NotFoundError):
            open_series(run, **options)
    with pytest.raises(FileNotFoundError, match="no iteration"):
        open_series(f"{run}s")


def test_pickles_and_dask_threads(run):
    expected = open_series(run).load()
    xarray.testing.assert_identical(pickle.loads(pickle.dumps(open_series(run))), expected)
    chunked = open_series(run, chunks={"x": 2})
    assert chunked["fields/T"].chunks == ((1,) * 4, (3,), (2, 2, 1))
    xarray.testing.assert_identical(chunked.compute(scheduler="threads", num_workers=8), expected)


def test_surprises_outside_the_scan_are_errors(out, name):
    for number in range(3):
        with out.begin(number) as step:
            odd = number == 1
            step.write("longer", np.ones(2 + odd))
            step.write("shorter", np.full(2 - odd, 2**60))
            step.write("finer", np.ones(2, float if odd else int))
            step.write("x", np.arange(2) + odd)
            step.write("moved", np.ones(2), dimensions=["x"])
    sampled = open_series(name, scan=2)
    for key in ("longer", "shorter", "finer", "moved"):
        assert sampled[key][2].values.shape == (2,)
        with pytest.raises(cistern.MismatchError, match="in iteration 1.*scan=None"):
            sampled[key].load()
    whole = open_series(name, scan=None)
    assert whole.longer.shape == (3, 3) and whole.finer.dtype == float
    assert whole.moved.x_values.values.tolist() == [[0, 1], [1, 2], [0, 1]]
    with pytest.raises(cistern.MismatchError, match="would round"):
        whole.shorter.load()


def test_shapes_that_change_are_looked_up_in_all_iterations(out, name):
    counts = [2, 0, 7, None, 3]
    for number, count in enumerate(counts):
        with out.begin(number) as step:
            if count is not None:
                atoms = np.ones(count, [("id", "u4"), ("at", "f4", 2), ("tag", "S2")])
                step.write("atoms", atoms)
                step.write("id", atoms["id"])
    found = open_series(name, scan=2)
    assert found.id.count(found.id.dims[1]).values.tolist() == [2, 0, 7, 0, 3]
    atoms = found.atoms.values
    assert np.array_equal(atoms["id"], found.id, equal_nan=True)
    assert np.array_equal(atoms["at"][..., 1], found.id, equal_nan=True)
    assert atoms["tag"][0, :3].tolist() == [b"1", b"1", b""]


def test_what_no_one_array_can_hold_is_named(out, name):
    for number in range(3):
        with out.begin(number) as step:
            step.write("axes", np.ones((2,) * (1 + number)))
            step.write("members", np.ones(2, [("b" if number == 1 else "a", "f8")]))
    for dropped, text in [("members", "'axes' has shapes"), ("axes", "'members' has the types")]:
        with pytest.raises(cistern.MismatchError, match=f"{text}.*drop_variables"):
            open_series(name, drop_variables=dropped)
    with pytest.raises(cistern.MismatchError, match="in iteration 1.*scan=None"):
        open_series(name, drop_variables="axes", scan=2).load()


def test_types_that_cannot_be_read_are_left_out(name):
    with h5py.File(f"{name}_1.h5", "w") as file:
        file["data/1/T"] = T
        file["data/1/link"] = file["data/1/T"].ref
        file["data/1/T"].attrs["link"] = file["data/1/T"].ref
    found = open_series(name).load()
    assert list(found) == ["T"] and found["T"].attrs == {}


def test_attributes_that_change_keep_their_values(out, name):
    for number in range(2):
        with out.begin(number) as step:
            step.set_attribute("", "seed", np.uint64(2**63 + number))
            step.set_attribute("", "time", [number / 2])
    found = open_series(name)
    assert found.seed.values.tolist() == [2**63, 2**63 + 1] and found.time[1] == 0.5


def test_dask_tells_a_series_from_its_earlier_state(out, run):
    before = open_series(run, chunks={}).energy
    with out.begin(5) as step:
        step.write("energy", 5)
    os.utime(run.parent, (0, 0))  # However coarse the file system's clock is.
    after = open_series(run, chunks={}).energy
    assert (after[:4].data - before.data).compute().tolist() == [0, -5, -10, -10]


def test_openpmd_gives_coordinates_and_units(out, name):
    speed = openpmd.Quantity(length=1, time=-1, unit_si=100)
    for number in (1, 2):
        def grid(position, origin=4):
            return openpmd.Grid([openpmd.Axis("y", 0.5), openpmd.Axis("x", 2, origin, position)],
                                unit_si=1e-3)
        with out.begin(number) as step:
            openpmd.describe_iteration(step, 3 * number, unit_si=1e-6)
            openpmd.put_mesh(step, "v/x", T.astype("i2"), None, grid(0), speed)
            openpmd.put_constant_mesh(step, "v/y", 0.5, T.shape, grid(0.5), speed)
            openpmd.put_mesh(step, "window/x", T, None, grid(0, number))
            ions = openpmd.Species(step, "ions", 2, 1e-3)
            ions.put_position("x", [1.0, number])
            ions.write_patches([openpmd.Patch(2, {"x": (0, 3)})])
    found = open_series(name)
    vx, vy = found["meshes/v/x"], found["meshes/v/y"]
    assert (vx.dims, vy.dims) == (("iteration", "y", "x"), ("iteration", "y", "x_1"))
    assert (vx.units, vx.x.units, found.time.units) == ("m s-1", "m", "s")
    assert np.array_equal(vx[1], 100 * T) and np.array_equal(vy[0, ::2], np.full((2, 5), 50))
    for values, expected in [(vx.x[:2], [4e-3, 6e-3]), (vy.x_1[:2], [5e-3, 7e-3]),
                             (found.time, [3e-6, 6e-6]), (found.x_2_values[:, 1], [3e-3, 4e-3]),
                             (found["particles/ions/position/x"][1], [1e-3, 2e-3])]:
        np.testing.assert_allclose(values, expected)
    assert found["particles/ions/positionOffset/x"].dims == ("iteration", "ions")


def test_opening_ten_thousand_iterations_reads_only_a_few(out, name):
    """The others are empty files, which would not open."""
    scanned = np.linspace(0, 9999, 16).round().astype(int).tolist()
    for number in scanned:
        with out.begin(number) as step:
            step.write("T", T + number, attrs={"units": "K"})
            step.set_attribute("", "time", number)
    (name.parent / "empty").touch()
    for number in set(range(10_000)).difference(scanned):
        os.link(name.parent / "empty", f"{name}_{number}.h5")
    found = open_series(name)
    assert found["T"].shape == (10_000, 3, 5) and "time" in repr(found)
    assert np.array_equal(found["T"][-1], T + 9999)
    with pytest.raises(cistern.FormatError):
        found["T"][1].load()


@pytest.mark.parametrize("has_namesake", [False, True])
def test_tasks_of_a_series_that_was_written_again_have_other_names(out, name, has_namesake):
    if has_namesake:
        name.mkdir()
    lazy = []
    for value in 1, 2:
        with out.begin(0) as step:
            step.write("x", [value])
        for path in name.parent, *name.parent.iterdir():
            os.utime(path, (1e9, 1e9))  # As within one second on Lustre.
        lazy.append(open_series(name, chunks={})["x"].data)
    assert lazy[0].name != lazy[1].name and lazy[1].compute().tolist() == [[2]]
