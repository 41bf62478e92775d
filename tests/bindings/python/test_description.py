"""The description of a run, which every view translates."""

import h5py
import numpy as np
import pytest

import cistern
from cistern import openpmd
from cistern._description import Time, describe_run


@pytest.fixture
def described(out, name):
    """Writes an iteration for each function, and describes them all."""
    def describe(*writes, start=""):
        for number, write in enumerate(writes):
            with out.begin(number) as step:
                write(step)
        return describe_run(cistern.Series(name), range(len(writes)), start)
    return describe


def first(run):
    return {path: track[0][2] for path, track in run.variables.items()}


def names(variable):
    return [axis.name for axis in variable.axes]


def test_every_way_to_give_the_time(described):
    def attributes(**values):
        return lambda step: [step.set_attribute("", *item) for item in values.items()]

    def dataset(path, **attrs):
        return lambda step: step.put(path, 4.0, attrs=attrs)

    run = described(
        attributes(time=1.5), attributes(time=2, time_units="days since 2000-01-01"),
        lambda step: openpmd.describe_iteration(step, time=3, dt=1, unit_si=0.5),
        dataset("time", units="s"), dataset("t", axis="T", unit="h"), dataset("t"),
        attributes(time="noon"), lambda step: step.put("time", [1.0, 2.0]),
        lambda step: (attributes(time=4.0)(step), dataset("time", units="ms")(step)))
    assert run.times == [
        Time(1.5, "", ""), Time(2, "days since 2000-01-01", ""), Time(1.5, "s", ""),
        Time(4, "s", "time"), Time(4, "h", "t"), None, None, None, Time(4, "ms", "time")]


def test_coordinates_are_found_from_any_group(described):
    def write(step):
        step.put("x", [0.0, 1.0, 3.0], attrs={"units": "km"})
        step.put("g/T", np.ones((2, 3)), dimensions=("y", "x"), fill=-9.0,
                 attrs={"unit": "K", "coordinates": "lon ../lat gone"})
        for path in "g/lon", "lat", "other":
            step.put(path, np.ones((2, 3)), dimensions=("y", "x"))

    run = described(write, start="g")
    found = first(run)
    assert {path: variable.role for path, variable in found.items()} == {
        "g/T": "data", "g/lon": "coordinate", "lat": "coordinate", "x": "coordinate"}
    field = found["g/T"]
    assert [(axis.name, axis.coordinates, axis.units) for axis in field.axes] == [
        ("y", "", ""), ("x", "x", "km")]
    assert (field.coordinates, field.units, field.missing) == (["g/lon", "lat"], "K", [-9])
    assert run.coordinates["x"][0][2].tolist() == [0, 1, 3]


def test_a_track_holds_only_changes(described):
    def write(origin, has_u):
        def to(step):
            step.put("x", [origin, origin + 1], dimensions=("x",))
            if has_u:
                step.put("u", [1, 2], dimensions=("x",))
        return to

    run = described(write(0, True), write(0, True), write(0, False), write(5, True))
    assert [span[:2] for span in run.variables["x"]] == [(0, 4)]
    assert [(*span[:2], span[2][0]) for span in run.coordinates["x"]] == [(0, 3, 0), (3, 4, 5)]
    before, after = run.variables["u"]
    assert (before[:2], after[:2]) == ((0, 2), (3, 4)) and before[2] is after[2]


def test_a_species_has_one_axis_of_particles(described):
    def write(step):
        for path, shape in {"ions/x": 50, "ions/v": (50, 3), "ions/w": (3, 50), "ions/odd": 7,
                            "dust/position": (4, 3), "dust/mass": 4,
                            "grid/x": 20, "grid/dx": 20, "grid/T": (30, 20)}.items():
            step.put(path, np.ones(shape))

    assert {path: names(variable) for path, variable in first(described(write)).items()} == {
        "ions/x": ["ions"], "ions/v": ["ions", ""], "ions/w": ["", "ions"], "ions/odd": [""],
        "dust/position": ["dust", ""], "dust/mass": ["dust"],
        "grid/x": [""], "grid/dx": [""], "grid/T": ["", ""]}


def test_openpmd_is_translated(name):
    with h5py.File(f"{name}_0.h5", "w") as file:
        record = file.create_group("data/0/meshes/E")
        record.attrs.update(axisLabels=np.array(["x", "z"], "S"), dataOrder=np.bytes_("F"),
                            gridSpacing=[2.0, 4.0], gridGlobalOffset=[10.0, 0.0], gridUnitSI=0.5,
                            unitDimension=[1.0, 0, -2, 0, 0, 0, 0])
        record.create_dataset("x", (3, 5), "f4", fillvalue=7).attrs.update(
            position=[0.5, 0], unitSI=3.0)
        record.create_group("y").attrs["value"] = 2.5
        file["data/0/lost"] = h5py.ExternalLink("gone.h5", "/")
    run = describe_run(cistern.Series(name), [0])
    x, y = first(run).values()
    assert [(axis.name, axis.ruler, axis.units) for axis in x.axes] == [
        ("z", (0, 2), "m"), ("x", (5.5, 1), "m")]
    assert (x.units, x.unit_si, x.record, x.missing) == ("m s-2", 3, "meshes/E", [])
    assert (y.constant, y.shape, names(y)) == (2.5, (3, 5), ["z", "x"])
    assert list(run.skipped) == ["lost"]
