"""Rounding and averaging respect missing values and coordinates, and fields fit their meshes."""

import h5py
import numpy as np
import pytest

import cistern
from cistern import mesh, openpmd

LOSSES = [{"significant_bits": 3}, {"tolerance": 2.0}, {"store_as": "float16"},
          {"store_as": "float32", "tolerance": 2.0}]
COARSE = {"pattern": "*", "tolerance": 0.5, "store_as": "float32", "fill": 7}
X = np.linspace(0, 0.01, 11)


@pytest.fixture
def commit(comm, name):
    """Commits what `work` writes as iteration 0, under some rules."""
    def run(work, *rules, access="create"):
        comm.Barrier()
        with cistern.Collector(comm, name, access, datasets=list(rules)) as out:
            with out.begin(0) as step:
                work(step)
    return run


@pytest.fixture
def own(comm):
    """This rank's part of some rows."""
    return lambda rows: np.array_split(np.asarray(rows), comm.size)[comm.rank]


def missing(dataset):
    markers = [np.ravel(dataset.attrs.get(key, [])) for key in ("_FillValue", "missing_value")]
    fill = [dataset.fillvalue] if dataset.fillvalue != 0 else []
    return np.isin(dataset[:], np.concatenate([*markers, fill])).tolist()


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("attrs", [
    {"_FillValue": -999.9}, {"missing_value": np.float32(-999.9)}, {"_FillValue": -1024},
    {"missing_value": [1e4, -999.9]}, {"_FillValue": np.nan, "missing_value": 0}])
def test_missing_values_and_data_stay_apart(comm, commit, own, judge, attrs, loss):
    marker = round(float(np.ravel(list(attrs.values())[-1])[-1]), 1)
    values = [marker, marker + 1e-9, marker - 0.2, 282.3] * 9

    def work(step):
        for key, value in attrs.items() if comm.rank == comm.size - 1 else ():
            step.set_attribute("by_call", key, value)
        step.write("by_call", own(values), **loss)
        step.put("by_rule", own(values), attrs=attrs)
    commit(work, {"pattern": "by_r*", **loss})
    for dataset in judge(0).values():
        assert missing(dataset)[1:4] == [False] * 3
        if "store_as" in loss or not isinstance(attrs.get("missing_value"), np.float32):
            assert missing(dataset) == [True, False, False, False] * 9
        assert dataset[0] == dataset.dtype.type(marker)
        assert 0 < abs(float(dataset[3]) - 282.3) < 16


@pytest.mark.parametrize("values, marker, loss, is_honoured", [
    ([-999, 1.3, 2.3, 3.3, 4.3], -999.0, {"tolerance": 0.01}, True),
    ([1e20, 1.3, 2.3, 3.3, 4.3], 1e20, {"store_as": "float32"}, True),
    ([0.0, -1.3, -2.3, 3.3, 4.3], 0.0, {"significant_bits": 3}, True),
    ([1.3, 2.3], -999.9, {"significant_bits": 3}, True),
    ([-999, 1.3, 2.3, 3.3, 4.3], -999.0, {"significant_bits": 7}, False),
    ([-999.5, 1.3], -1000.0, {"tolerance": 2.0}, False),
    ([-9, -8, 0.1, 8, 9] * 9, 0.0, {"tolerance": 2.0}, False),
    ([-999, -999.00001], -999.0, {"store_as": "float32"}, False)])
def test_a_late_marker_is_honoured_or_refused(commit, own, judge, values, marker, loss,
                                              is_honoured):
    def work(step):
        step.write("T", own(values), **loss)
        step.set_attribute("T", "_FillValue", marker)
    if is_honoured:
        commit(work)
        assert missing(judge(0)["T"]) == [value == marker for value in values]
    else:
        with pytest.raises(cistern.UsageError, match='"T".*set the attribute first'):
            commit(work)


def test_later_commits_know_the_markers(commit, own, judge):
    def add(step, **more):
        step.write("T", own([-999.0, 300.3]), significant_bits=3, resizable=True, **more)
    commit(lambda step: add(step, attrs={"missing_value": -999}))
    commit(add, access="read_write")
    with pytest.raises(cistern.UsageError, match="earlier commit"):
        commit(lambda step: step.set_attribute("T", "_FillValue", -888.0), access="append")
    commit(lambda step: step.set_attribute("T", "_FillValue", -999.0), access="append")
    assert judge(0)["T"][:].tolist() == [-999, 288] * 2


@pytest.mark.parametrize("dtype, marker", [("f8", -999.9), ("f4", -999.9), ("i2", -999),
                                           ("f8", np.nan)])
@pytest.mark.parametrize("way", ["fill", "_FillValue", "missing_value"])
def test_means_leave_missing_values_out(commit, own, judge, dtype, marker, way):
    field = np.array([[1, marker, marker, marker], [2, 6, marker, marker]] * 2, dtype)

    def work(step):
        if way != "fill":
            step.set_attribute("mean", way, marker)
        step.write_coarsened("mean", own(field), None, (4, 2))
    commit(work, {"pattern": "*", "fill": marker if way == "fill" else 0})
    mean = judge(0)["mean"]
    assert np.array_equal(mean, np.array([[3, marker]], mean.dtype), equal_nan=True)


def test_a_mean_is_no_marker_and_a_late_one_is_refused(commit, own, judge):
    def work(step, marker):
        step.write_coarsened("mean", own([1.0, 3.0]), None, (2,), fill=2)
        step.set_attribute("mean", "missing_value", marker)
    with pytest.raises(cistern.UsageError, match="averaged"):
        commit(lambda step: work(step, 3.0))
    commit(lambda step: work(step, -999.0))
    assert judge(0)["mean"][0] == np.nextafter(2, 0)


@pytest.mark.parametrize("order", ["before", "with", "after"])
def test_patterns_pass_over_coordinates(commit, own, judge, order):
    def coordinates(step):
        for path in "x", "g/lat", "x_bounds", "named":
            values = own(X).copy()
            (step.put if order == "with" else step.write)(path, values)
            values[:] = -1

    def work(step):
        if order != "after":
            coordinates(step)
        step.set_attribute("x", "bounds", "x_bounds")
        step.write("g/T", own(X), dimensions=["x"], attrs={"coordinates": "lat  ../named"})
        if order == "after":
            coordinates(step)
    commit(work, {"pattern": "named", "significant_bits": 1}, COARSE)
    file = judge(0)
    for path in "x", "g/lat", "x_bounds":
        assert np.array_equal(file[path], X) and "cisternTolerance" not in file[path].attrs
    assert file["named"][-1] == 3 / 256 and file["named"].dtype == "f8"
    assert not file["g/T"][:].any() and file["g/T"].dims[0][0] == file["x"]


def test_appended_coordinates_stay_exact(commit, own, judge):
    rule = {"pattern": "*", "tolerance": 0.5, "resizable": True}

    def work(step, **options):
        step.write("time", own(X), resizable=True)
        step.write("T", own(X), resizable=True, **options)
    commit(lambda step: work(step, dimensions=["time"]), rule)
    commit(work, rule, access="read_write")
    assert np.array_equal(judge(0)["time"], np.tile(X, 2)) and not judge(0)["T"][:].any()


def test_large_coordinates_must_be_known_in_time(commit, own):
    def work(step):
        step.write("lat", own(np.zeros((600, 600))))
        step.set_attribute("T", "coordinates", "lat")
    with pytest.raises(cistern.UsageError, match='"lat".*coordinates'):
        commit(work, COARSE)


def strip(numbers, nodes=9):
    cells = mesh.Cells.of_type(mesh.CellType.TRIANGLE, np.add.outer(numbers, np.arange(3)))
    return mesh.Unstructured("m", cistern.indexed(nodes, range(nodes)).shared(), cells)


@pytest.mark.parametrize("rule", [COARSE, {"pattern": "*", "store_as": "int16", "fill": 7}])
def test_rules_leave_structure_alone(comm, commit, judge, name, rule):
    points = np.arange(27).reshape(9, 3) / 1000

    def work(step):
        strip(np.arange(0)).write(step, points)
        grid = mesh.AmrGrid([0], [1])
        mesh.AmrWriter(step, "amr", grid, [mesh.Patch(0, (70000 + comm.rank,), (1,))])
        ions = openpmd.Species(step, "ions", 1)
        ions.put_position("x", [0.25])
        ions.put("id", [2**40])
        ions.write_patches([openpmd.Patch(1, {"x": (0.2, 0.3)})])
        apart = mesh.Unstructured("apart", cistern.indexed(9, range(9)).shared(),
                                  mesh.Cells.of_type(mesh.CellType.LINE, []))
        apart.write(step, x=points[:, 0])
    commit(work, rule)
    file = judge(0)
    assert np.array_equal(file["apart/x"], points[:, 0])
    assert len(mesh.read_share(cistern.Series(name)[0], "m").cells.types) == 0
    assert np.array_equal(file["m/points"], points) and file["m/types"].dtype == "u1"
    assert file["amr/level_0/boxes"][0, 0] == 70000
    ions = file["particles/ions"]
    assert (ions["position/x"][0], ions["particlePatches/offset/x"][0]) == (0.25, 0.2)
    assert ions["id"].dtype == ions["particlePatches/numParticles"].dtype == "u8"


@pytest.mark.parametrize("form", ["files", "one file", "no digest"])
def test_fields_must_fit_a_reused_mesh(comm, name, own, form):
    cells = np.arange(7)
    series = f"{name}.h5" if form == "one file" else name
    with cistern.Collector(comm, series, "append") as out:
        with out.begin(0) as step:
            strip(cells if comm.rank == 0 else cells[:0]).write(step, np.zeros((9, 2)))
        if form == "no digest" and comm.rank == 0:
            with h5py.File(f"{name}_0.h5", "r+") as file:
                del file["data/0/m"].attrs["cells_digest"]
        comm.Barrier()

        def add(iteration, numbers, nodes=9, reusing=None):
            with out.begin(iteration) as step:
                part = strip(own(numbers), nodes)
                part.put_cell_field(step, "p", own(numbers))
                part.put_point_field(step, "T", np.arange(nodes))
                if reusing is not None and comm.rank == comm.size - 1:
                    step.reuse("m", reusing)
        for iteration, reusing in (0, None), (1, 0), (1, None), (2, 1):
            for numbers, nodes, cause in ((cells[::-1], 9, "write the mesh again"),
                                          (cells[:6], 9, "7 cells"), (cells, 10, "9 nodes")):
                with pytest.raises(cistern.MismatchError, match=cause):
                    add(iteration, numbers, nodes, reusing)
            add(iteration, cells, 9, reusing)
            assert np.array_equal(out.read(iteration)["p"][...], cells)


def test_a_cell_field_must_fit_the_mesh_of_its_own_commit(commit, own):
    def work(step):
        strip(own([0, 1, 2])).write(step, np.zeros((9, 2)))
        strip(own([2, 0, 1])).put_cell_field(step, "p", own([2, 0, 1]))
    with pytest.raises(cistern.MismatchError, match='"p" on the mesh "m"'):
        commit(work)


def test_an_adaptive_mesh_never_takes_the_boxes_of_a_reused_one(comm, out):
    def put(step, order):
        patches = [mesh.Patch(0, (4 * comm.rank + at,), (1,)) for at in order]
        mesh.AmrWriter(step, "amr", mesh.AmrGrid([0], [1]), patches).put(
            "at", [np.array([at]) for at in order])
    with out.begin(0) as step:
        put(step, [0, 1])
    for path in "amr", "amr/level_0/boxes":
        with pytest.raises(cistern.UsageError), out.begin(1) as step:
            step.reuse(path, 0)
            put(step, [1, 0])
        with pytest.raises(cistern.UsageError), out.begin(1) as step:
            put(step, [1, 0])
            step.reuse(path, 0)


def test_openpmd_ids_are_uint64(commit, judge):
    def work(step, ids, constant=5, **options):
        openpmd.Species(step, "ions", len(ids)).put("id", ids, **options)
        openpmd.Species(step, "one", 1).put_constant("id", constant)
    for bad in {"ids": [-1]}, {"ids": [0.5]}, {"ids": ["a"]}, {"ids": [1], "constant": -1}, {
            "ids": [1], "store_as": "int32"}:
        with pytest.raises(cistern.UsageError, match="uint64"):
            commit(lambda step: work(step, **bad))
    commit(lambda step: work(step, [3.0, 2.0**60]))
    particles = judge(0)["particles"]
    assert particles["ions/id"][:2].tolist() == [3, 2**60]
    assert particles["ions/id"].dtype == particles["one/id"].attrs["value"].dtype == "u8"


def test_openpmd_text_is_ascii(commit):
    with pytest.raises(cistern.UsageError, match="ASCII.*author"):
        commit(lambda step: openpmd.describe_iteration(step, 0, author="Jürgen"))
    with pytest.raises(cistern.UsageError, match="ASCII.*axisLabels"):
        commit(lambda step: openpmd.put_mesh(step, "E", X, None, openpmd.Grid([openpmd.Axis("θ")])))
