"""Whole programs: the example simulation, and how a process ends."""

import os
import subprocess
import sys
import textwrap

import h5py
import numpy as np
import pytest

import cistern

PYTHON = (sys.executable, "-B")


def run(directory, ranks, *command):
    launcher = [os.environ["CISTERN_TEST_MPIEXEC"], "-n", ranks] if ranks else []
    directory.mkdir(exist_ok=True)
    return subprocess.run([str(word) for word in (*launcher, *command)], cwd=directory, timeout=120,
                          capture_output=True, text=True)


def succeed(*arguments):
    result = run(*arguments)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def state_of(path, number):
    with (h5py.File(path / f"out/heat_{number}.h5") as file,
          h5py.File(path / "out/heat.extremes.h5") as history):
        tracers = file[f"data/{number}/particles/tracers"]
        order = np.argsort(tracers["id"])
        return [file[f"data/{number}/meshes/temperature"][...],
                *(tracers[name][:][order]
                  for name in ("id", "hottest", "position/x", "position/y", "position/z")),
                *(history[name][:] for name in history if name != "data")]


def test_heat_passes_between_the_languages(tmp_path):
    heat = os.environ["CISTERN_TEST_HEAT"]
    python_heat = (*PYTHON, os.environ["CISTERN_TEST_PYTHON_HEAT"])
    unbroken, relay, fresh = tmp_path / "unbroken", tmp_path / "relay", tmp_path / "fresh"
    succeed(unbroken, 1, heat, 60, 20)
    succeed(relay, 2, heat, 20, 20)
    assert "continuing from out/heat_20.h5" in succeed(relay, 3, *python_heat, 30, 20)
    assert "continuing from out/heat_50.h5" in succeed(relay, 1, heat, 10, 20)
    succeed(fresh, 1, *python_heat, 60, 20)
    for directory in (relay, fresh):
        for found, expected in zip(state_of(directory, 60), state_of(unbroken, 60)):
            np.testing.assert_allclose(found, expected, rtol=1e-13)

    report = succeed(relay, 0, *PYTHON, os.environ["CISTERN_TEST_PYTHON_ANALYSIS"])
    spread = state_of(unbroken, 60)[0].std()
    assert "at 3.0 s" in report and f"iteration 60: spread {spread:.3f} K" in report


PROLOGUE = """
import os, signal, threading
import numpy as np
from mpi4py import MPI
import cistern
comm = MPI.COMM_WORLD
"""


def program(text):
    return (*PYTHON, "-c", PROLOGUE + textwrap.dedent(text))


def example(name):
    """The path of an example in another language, if that language is built."""
    return os.environ.get(f"CISTERN_TEST_{name}") or pytest.skip(f"{name} is not built")


def test_files_cross_with_fortran(tmp_path):
    succeed(tmp_path, 3, example("FORTRAN_FIRST"))
    field = cistern.Series(tmp_path / "out/sim")[100]["fields/T"]
    assert field.attrs["unit"] == "K"
    assert np.array_equal(field, np.broadcast_to(300 + np.arange(24) // 8, (4, 6, 24)))

    succeed(tmp_path, 2, *program("""
        with cistern.Collector(comm, "back", "create", compression="gzip") as out:
            with out.begin(7) as step:
                tile = np.arange(30, dtype=">f4").reshape(5, 3, 2).T + 30 * comm.rank
                step.write("fields/T", tile, cistern.tiled((1, 1, 2)))
        """))
    assert succeed(tmp_path, 0, example("FORTRAN_ANALYSE"), "back") == "7: 29.50\n"


def test_checkpoints_cross_with_c(tmp_path):
    checkpoint = example("C_CHECKPOINT")
    succeed(tmp_path, 1, *program("""
        with cistern.Collector(comm, "run", "create") as out, out.begin(20) as step:
            step.write("u", np.arange(1000.0)[::-1])
        """))
    assert "steps 20 to 30" in succeed(tmp_path, 2, checkpoint, "run", 30)
    assert np.array_equal(cistern.Series(tmp_path / "run")[30]["u"], np.arange(1009, 9, -1))


def test_exit_finishes_background_commits_beside_daemon_threads(tmp_path):
    succeed(tmp_path, 2, *program("""
        with cistern.Collector(comm, "first", "create") as out, out.begin(0) as step:
            step.write("a", np.ones(10**5), compression="gzip")
        def read_for_ever():
            while True:
                cistern.Series("first")[0]["a"][:]
        threading.Thread(target=read_for_ever, daemon=True).start()

        clock = cistern.CheckpointClock(comm)
        unused = cistern.Collector(comm, "unused", "create")
        step = cistern.Collector(comm, "sim.h5", "create").begin(1)
        step.put("a", np.arange(10**6))
        step.commit_async()
        """))
    with h5py.File(tmp_path / "sim.h5") as file:
        assert np.array_equal(file["data/1/a"], np.tile(np.arange(10**6), 2))


def test_objects_outlive_mpi(tmp_path):
    assert "finalis" in succeed(tmp_path, 1, *program("""
        out = cistern.Collector(comm, "sim", "create")
        clock = cistern.CheckpointClock(comm)
        with out.begin(1) as step:
            step.put("a", np.arange(5))
            step.commit_async()
        MPI.Finalize()
        assert cistern.Series("sim")[1]["a"][-1] == 4
        for call in (out.iterations, lambda: cistern.Collector(comm, "sim", "create"), clock.poll):
            try:
                call()
                raise AssertionError(call)
            except cistern.UsageError as error:
                print(error)
        """))


def test_ctrl_c_on_one_rank_ends_the_job_and_leaves_no_file(tmp_path):
    result = run(tmp_path, 2, *program("""
        signal.signal(signal.SIGINT, signal.default_int_handler)
        with cistern.Collector(comm, "sim", "create") as out, out.begin(1) as step:
            step.write("a", np.arange(5))
            if comm.rank == 1:
                os.kill(os.getpid(), signal.SIGINT)
            step.write("b", np.arange(5))
        """))
    assert result.returncode != 0 and list(tmp_path.glob("*sim*")) == []
    assert "KeyboardInterrupt" in result.stderr and "rank 1: abandoned" in result.stderr
