"""heat_test.py HEAT CASE: runs the example simulation as a user would, and judges its files."""

import os
import pathlib
import shutil
import subprocess
import sys

import h5py
import numpy as np

HEAT, CASE = sys.argv[1:]
CELLS = 37  # Cuts evenly on no number of ranks.
RECORDS = ("id", "position/z", "position/y", "position/x", "hottest")


def fresh(name):
    shutil.rmtree(name, ignore_errors=True)
    os.mkdir(name)
    return pathlib.Path(name)


def heat(directory, ranks, steps, status=0):
    command = [os.environ["CISTERN_TEST_MPIEXEC"], "-n", str(ranks), HEAT, str(steps), str(CELLS)]
    done = subprocess.run(command, cwd=directory, timeout=100, capture_output=True, text=True)
    assert done.returncode == status, done
    return done.stdout + done.stderr


def state(directory, step):
    """The field, and the tracers' records in the order of their ids."""
    with h5py.File(directory / f"out/heat_{step}.h5") as file:
        tracers = file[f"data/{step}/particles/tracers"]
        order = np.argsort(tracers["id"][:])
        field = file[f"data/{step}/meshes/temperature"][:]
        return [field] + [tracers[name][:][order] for name in RECORDS]


def assert_same_bits(left, right):
    for one, other in zip(left, right):
        assert one.shape == other.shape and one.tobytes() == other.tobytes()


def owners(directory, step):
    """Each tracer's patch, which must contain it."""
    with h5py.File(directory / f"out/heat_{step}.h5") as file:
        tracers = file[f"data/{step}/particles/tracers"]
        patches = tracers["particlePatches"]
        counts = patches["numParticles"][:].astype(int)
        patch = np.repeat(np.arange(len(counts)), counts)
        for axis in "zyx":
            within = tracers["position"][axis][:] - patches["offset"][axis][:][patch]
            assert np.all((within >= 0) & (within < patches["extent"][axis][:][patch]))
        return patch[np.argsort(tracers["id"][:])]


def restart():
    unbroken, broken = fresh("unbroken"), fresh("broken")
    heat(unbroken, 1, 130)
    heat(broken, 4, 70)
    assert "continuing from out/heat_70.h5" in heat(broken, 3, 60)
    assert_same_bits(state(unbroken, 130), state(broken, 130))

    first, last = state(broken, 0), state(broken, 130)
    assert np.array_equal(first[1], last[1]) and len(set(last[1])) == 2 * 9 * 9
    assert np.abs(last[0] - first[0]).max() > 10
    assert np.isclose(last[0].mean(), first[0].mean(), rtol=1e-12), "heat is conserved"
    assert np.any(owners(broken, 0) != owners(broken, 70)), "tracers change ranks"


def fall_back():
    run = fresh("run")
    for _ in range(3):
        heat(run, 2, 10)
    expected = state(run, 30)
    os.truncate(run / "out/heat_30.h5", 2000)
    with h5py.File(run / "out/heat_20.h5", "r+") as file:
        # Of two ranks, only the second looks at the second patch.
        file["data/20/particles/tracers/particlePatches/numParticles"][1] = 10**6
    output = heat(run, 2, 20)
    assert "cannot use step 30" in output and "cannot use step 20: rank 1" in output, output
    assert "continuing from out/heat_10.h5" in output, output
    assert_same_bits(expected, state(run, 30))

    for file in run.glob("out/*.h5"):
        os.truncate(file, 2000)
    assert "no step can be continued" in heat(run, 2, 10, status=1)
    assert {file.stat().st_size for file in run.glob("out/*")} == {2000}


def openpmd():
    python = os.environ.get("CISTERN_TEST_CONDA_PYTHON")
    if not python:
        print("skipped: CISTERN_TEST_CONDA_PYTHON names no Python with the openPMD tools")
        sys.exit(77)
    run = fresh("run")
    heat(run, 4, 20)
    np.savez("expected", *state(run, 20))
    checker = pathlib.Path(python).with_name("openPMD_check_h5")
    subprocess.run([python, checker, "-i", run / "out/heat_20.h5"], check=True)
    view = """
field, ids, z, y, x, hottest = np.load("expected.npz").values()
assert list(series.iterations) == [0, 20] and np.allclose(series.t, [0, 1])
seen, info = series.get_field("temperature", iteration=20)
assert np.array_equal(seen, field) and np.isclose(info.x[0], 0.5e-3)
seen_ids, seen_x = series.get_particle(["id", "x"], "tracers", iteration=20)
assert np.allclose(seen_x[np.argsort(seen_ids)], x * 1e-3)
"""
    judge = pathlib.Path(__file__).with_name("judge_openpmd.py")
    subprocess.run([python, judge, run / "out", view], check=True)


{"restart": restart, "fall_back": fall_back, "openpmd": openpmd}[CASE]()
