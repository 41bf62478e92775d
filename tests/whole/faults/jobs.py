"""Kills, traces and outlives a writing job, and judges what it leaves with h5py."""

import argparse
import collections
import contextlib
import itertools
import json
import os
import random
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import h5py
import numpy as np

RANKS = 2
OUT = Path("out")
LOG = Path("log")
Variant = collections.namedtuple("Variant", "engine compression commit subfiles",
                                 defaults=["none"])
Call = collections.namedtuple("Call", "start end name paths")
VARIANTS = [Variant("direct", "none", "plain"), Variant("mpio", "none", "plain"),
            Variant("direct", "gzip", "background"), Variant("direct", "gzip", "plain"),
            Variant("direct", "none", "background")]


def clean():
    shutil.rmtree(OUT, ignore_errors=True)
    LOG.unlink(missing_ok=True)


@contextlib.contextmanager
def job(program, variant, *words, wrapper=()):
    """Starts the job, and ends it if the body fails."""
    environment = dict(
        os.environ, OMPI_MCA_odls_base_sigkill_timeout="0",
        CISTERN_OPTIONS=json.dumps({"engine": variant.engine, "compression": variant.compression,
                                    "subfiles": variant.subfiles}))
    command = [os.environ["CISTERN_TEST_MPIEXEC"], "-n", str(RANKS), *wrapper, program, *words]
    with subprocess.Popen(command, env=environment, text=True, stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as launcher:
        try:
            yield launcher
        finally:
            launcher.terminate()


def finish(launcher):
    output = launcher.communicate(timeout=100)[0]
    assert launcher.returncode == 0, output
    return output


def logged(word):
    lines = LOG.read_text().splitlines() if LOG.exists() else []
    return [[int(n) for n in line.split()[1:]] for line in lines if line.startswith(word)]


def listed():
    return sorted(int(path.stem.removeprefix("sim_")) for path in OUT.glob("*.h5"))


def verify(iteration):
    with h5py.File(OUT / f"sim_{iteration}.h5", "r") as file:
        step = file[f"data/{iteration}"]
        assert step.attrs["stamp"] == iteration
        assert step["field"].shape[1] == 1024 * RANKS and step["particles"].shape == (300,)
        for dataset in step.values():
            assert np.array_equal(dataset[...].ravel(), iteration + np.arange(dataset.size))


def kill_once(program, variant, dice):
    LOG.unlink(missing_ok=True)
    with job(program, variant, "checkpoint", "1000000", variant.commit) as launcher:
        # Half of the jobs get as far as their first commit, however slow the machine is.
        commits = dice.choice([0, RANKS])
        while len(logged("process")) < RANKS or len(logged("committed")) < commits:
            assert launcher.poll() is None, launcher.stdout.read()
            time.sleep(0.005)
        time.sleep(dice.uniform(0, 0.05))
        processes = dict(logged("process"))
        for rank in dice.choice([[0], [1], [0, 1]]):
            with contextlib.suppress(ProcessLookupError):
                os.kill(processes[rank], signal.SIGKILL)
        launcher.communicate(timeout=100)


def kills(arguments):
    """Every job restarts from what the one before it has left."""
    dice = random.Random(arguments.seed)
    clean()
    acknowledged = []
    interrupted = 0
    variants = VARIANTS
    if arguments.subfiles:
        variants = [each._replace(subfiles=RANKS) for each in VARIANTS if each.engine == "direct"]
    for variant in itertools.islice(itertools.cycle(variants), arguments.count):
        kill_once(arguments.program, variant, dice)
        acknowledged = sorted({*acknowledged, *itertools.chain(*logged("committed"))})[-2:]
        found = listed()
        for iteration in found:
            verify(iteration)
        assert len(found) >= len(acknowledged), (variant, found, acknowledged)
        assert found[-1:] >= acknowledged[-1:], (variant, found, acknowledged)
        leftovers = list(OUT.glob(".*.tmp"))
        assert len(leftovers) <= 1, "the leftovers of the job before were not listed"
        # Those of the iterations, and of at most one that was being written or removed.
        assert len(list(OUT.glob("*.sub"))) <= RANKS * (len(found) + 1), "orphans were not listed"
        interrupted += len(leftovers)
    assert acknowledged, "no job committed anything"
    print(f"{arguments.count} kills, {interrupted} of them within an iteration; "
          f"{listed()[-1]} iterations written, none torn or lost")


def history_stamp():
    """The number of commits in the history, which must be whole."""
    with h5py.File(OUT / "history.h5", "r") as file:
        step = file["data/0"]
        stamp = step.attrs["stamp"]
        assert len(step["columns"]) == 20
        for column in step["columns"].values():
            assert np.array_equal(column, np.repeat(np.arange(1, stamp + 1), RANKS))
        for dataset in (step["field"], step["particles"]):
            assert np.array_equal(dataset[...].ravel(), stamp + np.arange(dataset.size))
    return stamp


def history(arguments):
    """Kills a job that changes the one file at one call after another; the next job recovers."""
    require_strace()
    clean()

    def run(variant, *wrapper):
        with job(arguments.program, variant, "history", wrapper=wrapper) as launcher:
            output = launcher.communicate(timeout=100)[0]
        assert launcher.returncode == 0 or (wrapper and "not whole" not in output), output
        return launcher.returncode == 0

    run(VARIANTS[0])
    killed = 0
    step = max(1, 100 // arguments.count)
    for call in ("pwrite64", "ftruncate"):
        for number in itertools.count(1, step):
            before = history_stamp()
            if run(VARIANTS[0], "strace", "-o", "/dev/null", "-P", (OUT / "history.h5").resolve(),
                   "-e", f"inject={call}:signal=KILL:when={number}"):
                assert history_stamp() == before + 1
                break
            run(VARIANTS[0])
            # The commit comes just before its journal is cut off.
            assert history_stamp() == before + (2 if call == "ftruncate" else 1), (call, number)
            killed += 1
    assert killed >= 3
    print(f"{killed} kills within a commit, none of which tore it")


def require_strace():
    if not shutil.which("strace") or subprocess.run(["strace", "-o/dev/null", "true"]).returncode:
        print("skipped: strace is missing, or may not trace")
        sys.exit(77)


def traced_calls():
    calls = []
    for path in Path().glob("trace.*"):
        for line in path.read_text().splitlines():
            if match := re.fullmatch(r"([\d.]+) (\w+)\((.*)\) += \d+ <([\d.]+)>", line):
                start = float(match[1])
                paths = [Path(name).name for name in re.findall(r'[<"]([^<>"]+)[>"]', match[3])]
                calls.append(Call(start, start + float(match[4]), match[2], paths))
        path.unlink()
    return sorted(calls)


def check_order(calls, iteration):
    """Write, sync the file, rename it, sync the directory, and only then delete an older one."""
    def named(prefix, name):
        return [call for call in calls if call.name.startswith(prefix) and name in call.paths]

    def synced(name, after, before):
        return any(after <= call.start and call.end <= before for call in named("fsync", name))

    (rename,) = named("rename", f"sim_{iteration}.h5")
    (deletion,) = named("unlink", f"sim_{iteration - 2}.h5")
    (temporary,) = (name for name in rename.paths if name.startswith("."))
    written = max(call.end for call in named("pwrite", temporary))
    assert synced(temporary, written, rename.start), "the data is not synced before the rename"
    assert synced(OUT.name, rename.end, deletion.start), "the name is not synced before deleting"
    assert not named("pwrite", f"sim_{iteration}.h5"), "the published file is written to"


def trace(arguments):
    strace = ["strace", "-ff", "-y", "-s0", "--absolute-timestamps=unix,ns", "--syscall-times=ns",
              "-e", "trace=/^(pwrite|fsync|rename|unlink)", "-o", "trace"]
    require_strace()
    for variant in VARIANTS[:3]:
        clean()
        with job(arguments.program, variant, "checkpoint", "3", variant.commit,
                 wrapper=strace) as launcher:
            finish(launcher)
        print(variant)
        check_order(traced_calls(), 3)


def outlive(arguments):
    for variant, state in itertools.product(VARIANTS[:2], ["closed", "open", "background"]):
        clean()
        with job(arguments.program, variant, "outlive", state) as launcher:
            output = finish(launcher)
        print(variant.engine, state, output)
        verify(1)
        assert logged("read") == [[1]] * RANKS, "a reader did not outlive MPI"
        if listed() == [1, 2]:
            assert state != "open" and "iteration 2" not in output
            with h5py.File(OUT / "sim_2.h5", "r") as file:
                assert np.array_equal(file["data/2/more"], np.full(100_000 * RANKS, 2))
        else:
            assert state != "closed" and "iteration 2" in output, "the loss is not reported"
        assert len(list(OUT.iterdir())) == len(listed()), "a temporary file is left"


if __name__ == "__main__":
    checks = {check.__name__: check for check in (kills, history, trace, outlive)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the path of fault-job")
    parser.add_argument("check", choices=checks)
    parser.add_argument("--count", type=int, default=int(os.environ.get("CISTERN_KILLS", 5)))
    parser.add_argument("--seed", type=int, default=int(os.environ.get("CISTERN_KILL_SEED", 1)))
    parser.add_argument("--subfiles", action="store_true", help="kill jobs that write subfiles")
    parsed = parser.parse_args()
    checks[parsed.check](parsed)
