"""The engine of xarray, on one rank."""

import concurrent.futures
import contextlib
import os
import pickle
import threading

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
    assert found["fields/T@largest"].values.tolist() == NUMBERS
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
    chunked = open_series(run, chunks={"x_1": 2})
    assert chunked["other/T"].chunks == ((1,) * 4, (5,), (2, 1))
    xarray.testing.assert_identical(chunked.compute(scheduler="threads", num_workers=8), expected)


def test_one_odd_iteration_among_many_is_seen(out, name):
    for number in range(40):
        with out.begin(number) as step:
            odd = number == 1
            step.put("longer", np.ones(2 + odd))
            step.put("shorter", np.full(2 - odd, 2**60))
            step.put("finer", np.full(2, 0.5) if odd else np.ones(2, int))
            step.put("word", "longer" if odd else "µ")
            step.put("x", np.arange(2) + odd)
            step.put("moved", np.ones(2), dimensions=["x"])
            if odd:
                step.put("once", True)
    whole = open_series(name)
    assert whole.longer.shape == (40, 3) and whole.finer[:2, 0].values.tolist() == [1, 0.5]
    assert whole.moved.x_values[:3].values.tolist() == [[0, 1], [1, 2], [0, 1]]
    assert whole.word[:2].values.tolist() == ["µ", "longer"] and whole.once.sum() == 1
    with pytest.raises(cistern.MismatchError, match="would round"):
        whole.shorter.load()


def test_structures_are_padded_too(out, name):
    counts = [2, 0, 7, None, 3]
    for number, count in enumerate(counts):
        with out.begin(number) as step:
            if count is not None:
                atoms = np.ones(count, [("id", "u4"), ("at", "f4", 2), ("tag", "S2")])
                step.write("atoms", atoms)
                step.write("id", atoms["id"])
    found = open_series(name)
    assert found.id.count(found.id.dims[1]).values.tolist() == [2, 0, 7, 0, 3]
    atoms = found.atoms.values
    assert np.array_equal(atoms["id"], found.id, equal_nan=True)
    assert np.array_equal(atoms["at"][..., 1], found.id, equal_nan=True)
    assert atoms["tag"][0, :3].tolist() == [b"1", b"1", b""]


@pytest.mark.parametrize("first, second, text", [
    ({"data": [1]}, {"data": [[1]]}, "shapes"),
    ({"data": [1]}, {"data": ["a"]}, "the types"),
    ({"data": np.ones(2, [("a", "f8")])}, {"data": np.ones(2, [("b", "f8")])}, "the types"),
    ({"data": 1, "attrs": {"units": "m"}}, {"data": 1, "attrs": {"units": "km"}}, "the units"),
    ({"data": np.eye(2), "dimensions": ("y", "x")}, {"data": np.eye(2), "dimensions": ("x", "y")},
     "the names")])
def test_what_no_one_array_can_hold_is_named(out, name, first, second, text):
    for number, options in enumerate([first, second, first]):
        with out.begin(number) as step:
            step.put("odd", options["data"], **{k: v for k, v in options.items() if k != "data"})
            step.put("fine", number)
    with pytest.raises(cistern.MismatchError, match=f'"odd" has {text}.*drop_variables'):
        open_series(name)
    assert list(open_series(name, drop_variables="odd")) == ["fine"]


def test_types_that_cannot_be_read_are_left_out(name):
    with h5py.File(f"{name}_1.h5", "w") as file:
        file["data/1/T"] = T
        file["data/1/link"] = file["data/1/T"].ref
        file["data/1/T"].attrs["link"] = file["data/1/T"].ref
    with pytest.warns(cistern.CisternWarning, match='left out "link"'):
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
    assert not {"value", "shape", "unitSI"} & set(vy.attrs)
    assert found["particles/ions/positionOffset/x"].dims == ("iteration", "ions")


def test_what_is_damaged_is_an_error_and_no_gap(run):
    with h5py.File(f"{run}_20.h5", "r+") as file:
        del file["data/20/energy"]
        file["data/20/energy"] = h5py.ExternalLink("gone.h5", "energy")
    with pytest.raises(cistern.FormatError, match="energy.*sim_20.h5"):
        open_series(run)
    assert "rare" in open_series(run, drop_variables="energy")
    run.with_name("sim_15.h5").touch()
    with pytest.raises(cistern.FormatError, match="sim_15.h5"):
        open_series(run, drop_variables="energy")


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


def test_runs_of_one_relative_name_stay_apart(comm, name, monkeypatch):
    fields = []
    for value in 1.0, 3.0:
        home = name.parent / str(value)
        with cistern.Collector(comm, home / "sim", "create") as out, out.begin(0) as step:
            step.write("T", np.full(4, value))
        for path in home, *home.iterdir():
            os.utime(path, (1e9, 1e9))
        monkeypatch.chdir(home)
        fields.append([open_series(given, chunks={})["T"] for given in ("sim", "sim_0.h5")])
    assert [float((second - first).mean()) for first, second in zip(*fields)] == [2, 2]


def test_dask_gets_the_stored_chunks_or_slabs(name):
    with h5py.File(f"{name}_0.h5", "w") as file:
        file.create_dataset("data/0/tiled", (8, 6), "f4", chunks=(4, 4))
        file.create_dataset("data/0/plain", (1024, 512, 512), "f8")
    found = open_series(name, chunks={})
    assert found.tiled.chunks == ((1,), (4, 4), (4, 2))
    assert found.plain.chunks == ((1,), (64,) * 16, (512,), (512,))


def test_random_keys_give_what_they_give_in_memory(out, name, monkeypatch):
    monkeypatch.setattr("cistern._stacks._BUFFER_BYTES", 256)
    random = np.random.default_rng(0)
    whole = np.full((5, 7, 9, 2), np.nan)
    for number in 0, 1, 2, 4:
        part = whole[number, :7 - number]
        part[...] = random.random(part.shape)
        with out.begin(number) as step:
            step.put("u", part, dimensions=("z", "y", "x"))
            step.put("packed", part, dimensions=("z", "y", "x"), compression="gzip")
    with out.begin(3) as step:
        step.put("other", 1)
    found = open_series(name, cache=False)

    def item(extent):
        ends = random.integers(-extent, extent + 2, 2).tolist()
        return [int(random.integers(-extent, extent)), slice(*ends), slice(None, None, -3),
                slice(*ends, int(random.choice([-3, -1, 2]))), random.integers(0, extent, 3),
                xarray.DataArray(random.integers(-extent, extent, 40), dims="point")
                ][random.integers(6)]

    for trial in range(300):
        lazy = found[["u", "packed"][trial % 2]].variable
        key = {axis: item(extent) for axis, extent in lazy.sizes.items()}
        expected = xarray.Variable(lazy.dims, whole).isel(key)
        np.testing.assert_array_equal(lazy.isel(key).values, expected.values, str(key), strict=True)


def test_each_iteration_may_pack_and_mark_in_its_own_way(out, name):
    for number, (scale, fill) in enumerate([(0.5, -1), (2.0, 7)]):
        with out.begin(number) as step:
            stored = np.array([4, -1, 7], "i2")
            step.put("packed", stored, attrs={"scale_factor": scale, "add_offset": 100.0})
            step.put("marked", stored, attrs={"_FillValue": np.int16(fill)})
            step.put("scaled", stored, attrs={"unitSI": scale, "missing_value": 7})
            step.put("retyped", np.array([1, 1e20], ["f4", "f8"][number]),
                     attrs={"_FillValue": 1e20})
            step.put("shorter", stored[:2 + number], fill=-1)
    found = open_series(name)
    for key, expected in {"packed": [[102, 99.5, 103.5], [108, 98, 114]],
                          "marked": [[4, np.nan, 7], [4, -1, np.nan]],
                          "scaled": [[2, -0.5, np.nan], [8, -2, np.nan]],
                          "retyped": [[1, np.nan]] * 2,
                          "shorter": [[4, np.nan, np.nan], [4, np.nan, 7]]}.items():
        np.testing.assert_array_equal(found[key], expected, key)
    raw = open_series(name, mask_and_scale=False).shorter
    assert raw.dtype == "i2" and raw.values.tolist() == [[4, -1, -1], [4, -1, 7]]


def test_limits_of_packed_numbers_go_with_the_packing(out, name):
    for number in 1, 2:
        with out.begin(number) as step:
            step.put("u", np.array([4], "i2"), attrs={"scale_factor": 9. * number, "valid_max": 5})
    assert open_series(name).u.attrs == {}


@pytest.mark.parametrize("dtype, fill", [("i8", -2**63), ("u8", 2**64 - 1)])
def test_masking_rounds_no_integer(out, name, dtype, fill):
    ids = np.array([7, fill, 2**60 + 1], dtype)
    with out.begin(0) as step:
        step.put("id", ids, fill=ids[1])
    np.testing.assert_array_equal(open_series(name)["id"][0, :2], [7, np.nan])
    with pytest.raises(cistern.MismatchError, match='"id".*mask_and_scale=False'):
        open_series(name).load()
    assert open_series(name, mask_and_scale=False)["id"].values.tolist() == [ids.tolist()]


def test_an_attribute_that_changes_once_is_no_constant(out, name):
    for number in range(40):
        odd = number == 1
        with out.begin(number) as step:
            step.put("g/u", [1.0], attrs={"long_name": "speed", "clipped": int(odd)})
            for path in "", "g":
                step.set_attribute(path, f"hits{path}", 3 * odd)
            step.set_attribute("", "solver", "gmres" if odd else "cg")
            step.set_attribute("", "corner", [0, 1][:1 + odd])
            step.set_attribute("", "fickle", "text" if odd else 0)
            step.set_file_attribute("job", 7 + odd)
            if odd:
                step.set_attribute("", "restarted", 1)
    with pytest.warns(cistern.CisternWarning, match='left out the attribute "fickle"'):
        found = open_series(name, group="g").isel(iteration=[0, 1])
    assert found.attrs == {} and found.u.attrs == {"long_name": "speed"}
    for key, expected in {"hits": [0, 3], "hitsg": [0, 3], "solver": ["cg", "gmres"],
                          "corner": [[0, np.nan], [0, 1]], "job": [7, 8],
                          "restarted": [np.nan, 1], "u@clipped": [0, 1]}.items():
        np.testing.assert_array_equal(found.coords[key], expected, key)


def test_a_species_has_one_dimension(out, name):
    for number, count in enumerate([3, 50, 0, 2]):
        with out.begin(number) as step:
            step.put("ions/x", np.arange(count, dtype=float))
            step.put("ions/velocity", np.ones((count, 3)))
            step.put("electrons/position", np.ones((count, 3)))
            if number == 1:
                step.put("ions/rare/energy", np.ones(count))
    found = open_series(name)
    assert found["ions/rare/energy"].dims == found["ions/x"].dims == ("iteration", "ions")
    assert found["electrons/position"].dims[1] == "electrons"
    cut = found["ions/velocity"].where(found["ions/x"] > 5)
    assert cut.shape == (4, 50, 3) and cut.count() == 44 * 3


def test_the_two_axes_of_a_square_matrix_stay_apart(out, name):
    matrix = np.arange(9.0).reshape(3, 3)
    with out.begin(0) as step:
        step.put("x", [0.5, 1.5, 2.5])
        step.put("C", matrix, dimensions=("x", "x"))
    assert open_series(name).C.sel(iteration=0, x=1.5, x_1=2.5) == matrix[1, 2]


@pytest.mark.parametrize("set_time, wanted", [
    (lambda step, t: step.set_attribute("", "time", np.float32(t / 10)), 0.2),
    (lambda step, t: step.put("time", t / 4, attrs={"units": "s"}), 0.5),
    (lambda step, t: step.put("time", [t], attrs={"units": "s"}), 2),
    (lambda step, t: (step.put("time", [t]), step.put("v", [1], dimensions=["time"])), 2),
    (lambda step, t: step.put("time", t, attrs={"units": "days since 2000-01-01"}), "2000-01-03"),
    (lambda step, t: step.set_time(t, "hours since 2000-01-01"), "2000-01-01T02")])
def test_selecting_by_time(out, name, set_time, wanted):
    for number in range(4):
        with out.begin(10 * number) as step:
            step.put("u", number)
            set_time(step, number)
    found = open_series(name)
    assert found.u.sel(time=wanted) == found.u.sel(iteration=20) == 2 and found.attrs == {}
    assert (found.u - found.u.sel(time=slice(wanted, None))).iteration.values.tolist() == [20, 30]
    assert found.u.swap_dims(iteration="time").dims == ("time",)


def test_an_iteration_that_was_written_again_is_not_mixed_in(out, run):
    found = open_series(run)
    with out.begin(10) as step:
        step.set_attribute("", "time", 2.5)
        step.write("energy", -1)
    assert found.energy[0] == 0
    with pytest.raises(cistern.ChangedError, match="sim_10.h5.*open it again"):
        found.energy.load()


@pytest.mark.parametrize("suffix", ["", ".h5"])
def test_nor_is_one_with_a_resizable_dataset(comm, name, suffix):
    found = None
    for time in 1.0, 2.0:
        with cistern.Collector(comm, f"{name}{suffix}", "create") as out, out.begin(0) as step:
            step.set_attribute("", "time", time)
            step.put("x", [time], resizable=True)
        found = found or open_series(f"{name}{suffix}")
    with pytest.raises(cistern.ChangedError):
        found.x.load()


@contextlib.contextmanager
def polling(look):
    """Calls `look` on another thread, again and again, and once more at the end."""
    done = threading.Event()

    def poll():
        while not done.is_set():
            look()
        look()

    with concurrent.futures.ThreadPoolExecutor(1) as pool:
        future = pool.submit(poll)
        try:
            yield
        finally:
            done.set()
        future.result()


def test_polling_datasets_that_grow_in_place(comm, name):
    path = name.with_suffix(".h5")
    seen = []

    def add(row):
        with out.begin(0) as step:
            step.put("time", [float(row)], resizable=True)
            step.put("twice", [2.0 * row], resizable=True, dimensions=["time"])

    def look():
        found = open_series(path).isel(iteration=0).load()
        assert np.array_equal(found.twice, 2 * found.time)
        seen.append(found.sizes["time"])

    with cistern.Collector(comm, path, "read_write", durable=False) as out:
        add(0)
        first = open_series(path)
        with polling(look):
            for row in range(1, 60):
                add(row)
    assert seen == sorted(seen) and seen[-1] == 60 and first.twice.values.tolist() == [[0]]


def test_polling_a_history_whose_rows_are_replaced(comm, name):
    seen = []

    def add(row):
        energy.add(row % 7, kinetic=row, twice=2 * row)
        out.begin(0).commit()

    def look():
        found = open_series(f"{name}.energy.h5")
        assert found.twice.dims == ("iteration",) and found.attrs == found.iteration.attrs == {}
        assert np.array_equal(found.kinetic % 7, found.iteration)
        assert np.array_equal(found.twice, 2 * found.kinetic)
        seen.append(found.kinetic.values.tolist())

    with cistern.Collector(comm, name, "create", durable=False) as out:
        energy = out.history("energy")
        add(0)
        with polling(look):
            for row in range(1, 60):
                add(row)
    assert seen[-1] == [56, 57, 58, 59]


def test_types_of_other_writers(name):
    for number, word in enumerate(["µ", "a longer one"]):
        with h5py.File(f"{name}_{number}.h5", "w") as file:
            step = file.create_group(f"data/{number}")
            step.create_dataset("words", data=[word, ""], dtype=h5py.string_dtype())
            step.create_dataset("vectors", (2,), "(3,)i2")[...] = np.arange(6).reshape(2, 3)
            step.create_dataset("state", data=[1], dtype=h5py.enum_dtype({"on": 1}, "u1"))
            step["wave"] = np.full(1 + number, 1j, ">c8")
    found = pickle.loads(pickle.dumps(open_series(name, cache=False)))
    assert found.words.values.tolist() == [["µ", ""], ["a longer one", ""]]
    assert found.vectors[1, :, 1:].values.tolist() == [[1, 2], [4, 5]]
    assert found.state.dtype == "u1" and found.wave.count() == 3
