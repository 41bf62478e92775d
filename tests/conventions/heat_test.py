"""heat_test.py HEAT CASE: runs the example simulation as a user would, and judges its files."""

import os
import pathlib
import re
import shutil
import signal
import subprocess
import sys
import time

import h5py
import numpy as np

HEAT, CASE = sys.argv[1:]
CELLS = 37  # Cuts evenly on no number of ranks.
ENDLESS = 10**9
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

    with h5py.File(run / "out/heat_30.h5") as file:
        field = file["data/30/meshes/temperature"]
        address = field.id.get_chunk_info(0).byte_offset if field.chunks else field.id.get_offset()
    data = bytearray((run / "out/heat_30.h5").read_bytes())
    data[address + 100] ^= 1
    (run / "out/heat_30.h5").write_bytes(data)
    assert "continuing from out/heat_10.h5" in heat(run, 3, 20)
    assert_same_bits(expected, state(run, 30) + history(run, 30))

    for file in run.glob("out/heat_*.h5"):
        os.truncate(file, 2000)
    assert "no iteration can be restored" in heat(run, 2, 10, status=1)
    assert {file.stat().st_size for file in run.glob("out/heat_*.h5")} == {2000}


def steps(directory):
    return sorted(int(file.stem[5:]) for file in directory.glob("out/heat_*.h5"))


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)


def await_checkpoint(directory):
    newest = max(steps(directory), default=0)
    wait_until(lambda: max(steps(directory), default=0) > newest)


def launcher():
    """MPI's launcher passes USR1 on, and leaves the ranks time for a checkpoint."""
    run = fresh("run")
    command = [os.environ["CISTERN_TEST_MPIEXEC"], "-n", "2", HEAT, str(ENDLESS), str(CELLS)]
    with subprocess.Popen(command, cwd=run) as job:
        try:
            await_checkpoint(run)
            job.send_signal(signal.SIGUSR1)
            assert job.wait(timeout=100) == 0
        finally:
            job.terminate()
    history(run, steps(run)[-1])


class Slurm:
    """Runs the example's script under the Slurm of scripts/slurm."""

    EXAMPLE = pathlib.Path(__file__).parents[2] / "examples/simulation"

    def __init__(self, directory):
        self.directory = directory
        for file in (HEAT, self.EXAMPLE / "job.slurm", self.EXAMPLE / "job.toml"):
            shutil.copy(file, directory)

    def __call__(self, *command):
        return subprocess.run([*map(str, command)], cwd=self.directory, check=True, timeout=100,
                              text=True, stdout=subprocess.PIPE).stdout.strip()

    def submit(self, ranks, last=ENDLESS):
        return int(self("sbatch", "--parsable", f"--ntasks={ranks}", "job.slurm", last, CELLS))

    def state(self, job):
        return self("squeue", "--noheader", "--states=all", "--format=%T", f"--jobs={job}")

    def hold_ranks(self, job):
        self("scancel", "--signal=STOP", job)  # It returns before the signal has arrived.
        wait_until(lambda: set(self("ps", "-C", "heat", "-o", "state=").split()) == {"T"})

    def await_end(self, job, state):
        wait_until(lambda: self.state(job) in (state, "COMPLETED", "FAILED", "TIMEOUT"))
        assert self.state(job) == state, self.output(job)

    def await_last(self, job, state):
        """The job ends the chain."""
        wait_until(lambda: not self("squeue", "--noheader"))
        assert self.state(job) == state, self.output(job)
        assert self("squeue", "-h", "--states=all", "--format=%i", "--sort=i").endswith(str(job))

    def output(self, job):
        return (self.directory / f"slurm-{job}.out").read_text()

    def stopping_step(self, job):
        return int(re.findall(r"writing out/heat_(\d+)", self.output(job))[-1])


def slurm():
    run = fresh("run")
    slurm = Slurm(run)

    # Slurm looks at its limits every 30 seconds. Until its warning wakes them, the ranks are held.
    job = slurm.submit(3)
    await_checkpoint(run)
    slurm.hold_ranks(job)
    slurm("scontrol", "update", f"JobId={job}", "TimeLimit=4")
    slurm.await_end(job, "COMPLETED")
    warned_at = slurm.stopping_step(job)

    job += 1  # The script has submitted itself.
    await_checkpoint(run)
    assert f"continuing from out/heat_{warned_at}.h5" in slurm.output(job), slurm.output(job)
    slurm.hold_ranks(job)
    before = steps(run)[-1]
    slurm("scontrol", "requeuehold", job)
    slurm.await_end(job, "PENDING")
    requeued_at = steps(run)[-1]
    assert requeued_at > before, "Slurm's TERM leads to a checkpoint"
    slurm("scontrol", "release", job)
    await_checkpoint(run)
    assert f"continuing from out/heat_{requeued_at}.h5" in slurm.output(job), slurm.output(job)
    slurm("scancel", job)
    slurm.await_last(job, "CANCELLED")

    job = slurm.submit(2)
    await_checkpoint(run)
    os.kill(int(slurm("pgrep", "--newest", "--exact", "heat")), signal.SIGKILL)
    slurm.await_last(job, "FAILED")

    job = slurm.submit(4)
    await_checkpoint(run)
    (run / "STOP").touch()
    slurm.await_last(job, "COMPLETED")
    (run / "STOP").unlink()

    last = steps(run)[-1] + 7
    slurm.await_last(slurm.submit(3, last), "COMPLETED")
    assert set(steps(run)) == {last, *steps(run)[-3:], *range(0, last, 100)}, steps(run)

    unbroken = fresh("unbroken")
    heat(unbroken, 2, last)
    for name, *group in ([f"heat_{last}.h5", f"/data/{last}/meshes"], ["heat.extremes.h5"]):
        subprocess.run(["h5diff", unbroken / "out" / name, run / "out" / name, *group], check=True)
    assert_same_bits(state(unbroken, last), state(run, last))  # Tracers lie in another order.
    print(f"{last} steps in six runs equal those of an unbroken one")
    for directory in (run, unbroken):
        shutil.rmtree(directory)


def openpmd():
    python = os.environ["CISTERN_TEST_OPENPMD_PYTHON"]
    run = fresh("run")
    heat(run, 4, 20)
    np.savez("expected", *state(run, 20))
    checker = pathlib.Path(python).with_name("openPMD_check_h5")
    subprocess.run([python, checker, "-i", run / "out/heat_20.h5"], check=True)
    view = "import openpmd_test, sys; openpmd_test.check_heat(sys.argv[1])"
    subprocess.run([python, "-B", "-c", view, run / "out"], check=True,
                   env=dict(os.environ, PYTHONPATH=str(pathlib.Path(__file__).parent)))


{case.__name__: case for case in (restart, fall_back, launcher, slurm, openpmd)}[CASE]()
