"""What openpmd_test.cpp and heat_test.py have Python do."""

import os
import pathlib

import numpy as np


def validated(path):
    """Has the validator pass a file or a directory, and opens it in each backend of the viewer."""
    from openpmd_validator.check_h5 import check_file
    from openpmd_viewer import OpenPMDTimeSeries

    files = sorted(pathlib.Path(path).glob("*[0-9].h5")) if os.path.isdir(path) else [path]
    assert files
    for file in files:
        errors, _ = check_file(str(file))
        assert errors == 0, file
    return (OpenPMDTimeSeries(path, backend=backend) for backend in ("h5py", "openpmd-api"))


def check_layout(f, it, ranks):
    def has(o, **expected):
        for name, value in expected.items():
            assert np.array_equal(o.attrs[name], value), (o, name, o.attrs[name])

    has(f, openPMD=b"1.1.0", iterationEncoding=b"fileBased", iterationFormat=b"sim_%T.h5",
        basePath=b"/data/%T/", meshesPath=b"meshes/", author=b"A. Uthor", software=b"Cistern")
    has(it, time=3, dt=0.5, timeUnitSI=1e-15)
    has(it["meshes/E"], axisLabels=[b"y", b"x"], gridSpacing=[0.5, 2], gridGlobalOffset=[-1, 10],
        gridUnitSI=1e-6, unitDimension=[1, 1, -3, -1, 0, 0, 0], timeOffset=0.25, dataOrder=b"C")
    has(it["meshes/E/y"], value=7, shape=[ranks, 3], position=[0, 0.5], unitSI=1e3)
    has(it["meshes/rho"], geometry=b"cartesian", position=[0, 0.5], unitSI=1)
    e, busy = it["particles/electrons"], [rank for rank in range(ranks) if rank != 1]
    assert list(e["position/x"]) == [10 * rank + x for rank in busy for x in (0, 4, 9)]
    has(e["positionOffset/x"], value=0, shape=[3 * len(busy)], unitSI=1e-3)
    p = e["particlePatches"]
    assert p["numParticles"].dtype == "u8" and list(p["numParticles"]) == [2, 1] * len(busy)
    assert list(p["numParticlesOffset"]) == [3 * i + j for i in range(len(busy)) for j in (0, 2)]
    assert list(p["offset/x"]) == [10 * rank + x for rank in busy for x in (0, 5)]
    assert set(p["extent/x"]) == {5}


def view_one_file(path):
    for series in validated(path):
        assert list(series.iterations) == [0, 1]
        assert series.get_field("E", "x", iteration=1)[0][:, 0].tolist() == [0, 1e3, 2e3, 3e3]
        assert np.all(series.get_field("E", "y", iteration=1)[0] == 7e3)
        x, charge = series.get_particle(["x", "charge"], "electrons", iteration=0)
        assert np.allclose(x[:4], [0, 4e-3, 9e-3, 20e-3]) and np.all(charge == -1.6e-19)


def check_attributes_with_the_api(path):
    import openpmd_api
    assert list(validated(path))
    opened = openpmd_api.Series(path + "/sim_%T.h5", openpmd_api.Access.read_only)
    step = opened.iterations[0]
    assert sorted(step.meshes) == ["E", "rho"]
    for o in step, step.meshes["E"], step.meshes["rho"], step.particles["electrons"]["weighting"]:
        found = {name: o.get_attribute(name) for name in o.attributes}
        for prefix, expected in ("one ", [3]), ("two ", [3, 4]):
            numbers = [[ord(x) if isinstance(x, str) else x for x in np.ravel(value)]
                       for name, value in found.items() if name.startswith(prefix)]
            assert numbers == [expected] * 14, (prefix, numbers)
        assert found["yes"] is True and found["no"] is False
        assert (found["text"], found["unit"], found["texts"]) == ("plain", "\u00b5m", ["a", "bcd"])
    rho = step.meshes["rho"].load_chunk()
    opened.flush()
    assert list(rho[:, 0]) == [0, 1, 2, 3]


def view_particles_alone(path):
    for series in validated(path):
        assert not series.avail_fields and series.avail_species == ["electrons"]
        assert series.get_particle(["w"], iteration=0)[0].tolist() == [0, 4, 9]


def view_meshes_alone(path):
    for series in validated(path):
        assert not series.avail_species and sorted(series.avail_fields) == ["E", "rho"]
        assert series.get_field("rho", iteration=0)[0].tolist() == [[0, 0, 0]]


def write_foreign_patches(f):
    f.attrs["particlesPath"] = "matter/"
    for name, starts in (("good", [4, 0, 2]), ("bad", [4, 0, 1]), ("bare", None)):
        s = f.create_group("data/7/matter/" + name)
        s["position/z"] = np.zeros(6, "f4")
        s["position/z"].attrs["unitSI"] = 1e-3
        if starts:
            p = s.create_group("particlePatches")
            p["numParticlesOffset"] = np.array(starts, "u8")
            p.create_group("numParticles").attrs.update(value=2, shape=[3])
            p["offset/z"] = np.array([0, 2, 1], "u8")
            p.create_group("extent/z").attrs.update(value=1000.0, shape=3, unitSI=1e-3)


def write_patches_that_do_not_tile(f):
    for name, counts, starts in (("late", (2, 4), (2, 4)), ("gap", (2, 3), (0, 3)),
                                 ("short", (2, 3), (0, 2)), ("twice", (4, 4), (0, 2)),
                                 ("long", (2, 2**64 - 1), (0, 2)), ("empty", (0, 0), (0, 0))):
        s = f.create_group("particles/" + name)
        s["position/x"] = np.arange(6.)
        s["particlePatches/numParticles"] = np.array(counts, "u8")
        s["particlePatches/numParticlesOffset"] = np.array(starts, "u8")
        s["particlePatches/offset/x"], s["particlePatches/extent/x"] = [0., 2.], [2., 4.]


def write_constants_without_shapes(f):
    f["meshes/E/x"], f["meshes/A"] = np.zeros((2, 3)), np.zeros(9)
    f["particles/e/particlePatches/numParticles"], f["particles/e/position/x"] = [4], np.zeros(4)
    for path in ("meshes/E/y", "meshes/alone", "particles/e/mass",
                 "particles/e/particlePatches/offset/x"):
        f.create_group(path).attrs["value"] = 7


def check_heat(path):
    field, ids, _, _, x, _ = np.load("expected.npz").values()
    for series in validated(path):
        assert list(series.iterations) == [0, 20] and np.allclose(series.t, [0, 1])
        seen, info = series.get_field("temperature", iteration=20)
        assert np.array_equal(seen, field) and np.isclose(info.x[0], 0.5e-3)
        seen_ids, seen_x = series.get_particle(["id", "x"], "tracers", iteration=20)
        assert np.allclose(seen_x[np.argsort(seen_ids)], x * 1e-3)
