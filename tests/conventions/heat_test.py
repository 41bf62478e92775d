"""heat_test.py HEAT CASE: runs the example simulation as a user would, and judges its files."""

import os
import pathlib
import shutil
import signal
import subprocess
import sys
import time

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


def history(directory, last):
    """The columns, which must have a row for each step up to the last."""
    with h5py.File(directory / "out/heat.extremes.h5") as file:
        assert np.array_equal(file["iteration"], range(last + 1))
        return [file[name][:] for name in ("time", "coldest", "hottest")]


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
    assert_same_bits(history(unbroken, 130), history(broken, 130))

    first, last = state(broken, 0), state(broken, 130)
    assert [column[-1] for column in history(broken, 130)] == [6.5, last[0].min(), last[0].max()]
    assert np.array_equal(first[1], last[1]) and len(set(last[1])) == 2 * 9 * 9
    assert np.abs(last[0] - first[0]).max() > 10
    assert np.isclose(last[0].mean(), first[0].mean(), rtol=1e-12), "heat is conserved"
    assert np.any(owners(broken, 0) != owners(broken, 70)), "tracers change ranks"


def fall_back():
    run = fresh("run")
    for _ in range(3):
        heat(run, 2, 10)
    expected = state(run, 30) + history(run, 30)
    os.truncate(run / "out/heat_30.h5", 2000)
    with h5py.File(run / "out/heat_20.h5", "r+") as file:
        file["data/20/particles/tracers/particlePatches/numParticles"][1] = 10**6
    output = heat(run, 2, 20)
    assert "iteration 30 is damaged" in output and "heat_20.h5.damaged" in output, output
    assert "continuing from out/heat_10.h5" in output, output
    assert_same_bits(expected, state(run, 30) + history(run, 30))

    for file in run.glob("out/heat_*.h5"):
        os.truncate(file, 2000)
    assert "no iteration can be restored" in heat(run, 2, 10, status=1)
    assert {file.stat().st_size for file in run.glob("out/heat_*.h5")} == {2000}


class Scheduler:
    """Runs the example's Slurm script, with stand-ins for `srun` and `sbatch`."""

    EXAMPLE = pathlib.Path(__file__).parents[2] / "examples/simulation"

    def __init__(self, directory):
        self.directory = directory.absolute()
        (self.directory / "heat").symlink_to(HEAT)
        (self.directory / "bin").mkdir()
        for name, text in {
            "srun": 'exec "$CISTERN_TEST_MPIEXEC" -n "$SLURM_NTASKS" bin/rank "$@"',
            "rank": 'echo $$ >> pids; exec "$@"',
            "sbatch": 'echo "$@" > submitted',
        }.items():
            (self.directory / "bin" / name).write_text(f"#!/bin/sh\n{text}\n")
            (self.directory / "bin" / name).chmod(0o755)

    def steps(self):
        return sorted(int(file.stem[5:]) for file in self.directory.glob("out/heat_*.h5"))

    def run(self, ranks, last=10**9, clock="", then=None, **environment):
        """One job. Calls `then` once it has written a checkpoint, and returns what it printed."""
        engine = os.environ["CISTERN_TEST_ENGINE"]
        settings = (self.EXAMPLE / "job.toml").read_text().replace('"30min"', '"50ms"')
        if engine == "mpio":  # It has checksums only with HDF5 1.14.
            settings = settings.replace("checksum = true", "")
        settings = f"engine = '{engine}'\n{settings.replace('5%', '50%')}{clock}"
        (self.directory / "job.toml").write_text(settings)
        for name in ("pids", "submitted", "STOP"):
            (self.directory / name).unlink(missing_ok=True)
        path = f"{self.directory / 'bin'}:{os.environ['PATH']}"
        newest = max(self.steps(), default=0)
        with subprocess.Popen(
            [self.EXAMPLE / "job.slurm", str(last), str(CELLS)], cwd=self.directory, text=True,
            env={**os.environ, "PATH": path, "SLURM_NTASKS": str(ranks), **environment},
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
        ) as job:
            try:
                deadline = time.monotonic() + 100
                while then and max(self.steps(), default=0) <= newest:
                    assert job.poll() is None and time.monotonic() < deadline
                    time.sleep(0.01)
                if then:
                    then()
                output = job.communicate(timeout=100)[0]
            except BaseException:
                (self.directory / "STOP").touch()
                raise
        self.status = job.returncode
        self.resubmitted = (self.directory / "submitted").exists()
        return output

    def send(self, number, rank=-1):
        return lambda: os.kill(int((self.directory / "pids").read_text().split()[rank]), number)

    def assert_stopped_in_order(self, output, resubmitted=True):
        assert self.status == 0 and self.resubmitted == resubmitted, output
        assert output.rsplit("writing ")[-1].startswith(f"out/heat_{self.steps()[-1]}.h5"), output


def scheduler():
    run = fresh("run")
    slurm = Scheduler(run)
    slurm.assert_stopped_in_order(slurm.run(2, clock="wall_time = 0.4"))
    slurm.assert_stopped_in_order(slurm.run(3, then=slurm.send(signal.SIGUSR1)))
    slurm.run(4, then=slurm.send(signal.SIGKILL))
    assert slurm.status != 0 and not slurm.resubmitted
    slurm.assert_stopped_in_order(slurm.run(1, SLURM_JOB_END_TIME=str(int(time.time()) + 2)))

    *_, sound, damaged = slurm.steps()
    file = run / f"out/heat_{damaged}.h5"
    with h5py.File(file) as opened:
        field = opened[f"data/{damaged}/meshes/temperature"]
        address = field.id.get_chunk_info(0).byte_offset if field.chunks else field.id.get_offset()
    data = bytearray(file.read_bytes())
    data[address + 100] ^= 1
    file.write_bytes(data)
    output = slurm.run(3, last=damaged + 5)
    assert f"continuing from out/heat_{sound}.h5" in output, output
    assert (run / f"out/heat_{damaged}.h5.damaged").exists()

    slurm.assert_stopped_in_order(slurm.run(2, then=slurm.send(signal.SIGTERM, 0)))
    slurm.run(2, then=slurm.send(signal.SIGKILL, 0))
    slurm.assert_stopped_in_order(slurm.run(4, then=(run / "STOP").touch), resubmitted=False)
    last = slurm.steps()[-1] + 7
    slurm.assert_stopped_in_order(slurm.run(3, last=last), resubmitted=False)

    steps = slurm.steps()
    assert steps[-1] == last and set(steps) == set(steps[-3:]) | set(range(0, last, 100)), steps
    unbroken = fresh("unbroken")
    heat(unbroken, 2, last)
    assert_same_bits(state(unbroken, last), state(run, last))
    assert_same_bits(history(unbroken, last), history(run, last))
    for directory in (run, unbroken):
        shutil.rmtree(directory)


def openpmd():
    python = os.environ.get("CISTERN_TEST_OPENPMD_PYTHON")
    if not python:
        print("skipped: CISTERN_TEST_OPENPMD_PYTHON names no Python with the openPMD tools")
        sys.exit(77)
    run = fresh("run")
    heat(run, 4, 20)
    np.savez("expected", *state(run, 20))
    checker = pathlib.Path(python).with_name("openPMD_check_h5")
    subprocess.run([python, checker, "-i", run / "out/heat_20.h5"], check=True)
    view = "import openpmd_test, sys; openpmd_test.check_heat(sys.argv[1])"
    subprocess.run([python, "-B", "-c", view, run / "out"], check=True,
                   env=dict(os.environ, PYTHONPATH=str(pathlib.Path(__file__).parent)))


{"restart": restart, "fall_back": fall_back, "scheduler": scheduler, "openpmd": openpmd}[CASE]()
