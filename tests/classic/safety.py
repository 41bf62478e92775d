"""Kills classic jobs and runs them beside other programs. h5py and h5dump judge what they leave.

usage: safety.py JOB STEP [unittest's arguments]

A serial job is killed at every system call that changes a file, a parallel one at every STEP-th.
"""
import itertools
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from functools import partial
from pathlib import Path

import h5py
import numpy as np

JOB = os.path.abspath(sys.argv.pop(1))
STEP = int(sys.argv.pop(1))
CHANGING_CALLS = ("/^rename", "/^pwrite64$", "/^pwritev", "/^ftruncate", "/^fallocate",
                  "/^f(data)?sync")
REFUSED = "refused"
LARGE = 9 << 20  # Values: more bytes than a collector holds back.


def serial(*steps, wrapper=()):
    return [*wrapper, JOB, "serial", "out/all.h5", *steps]


def parallel(*steps, wrapper=(), name="out/sim", victim=0):
    """On two ranks, of which `victim` runs under `wrapper`."""
    ranks = [["-n", "1", *(wrapper if rank == victim else ()), JOB, "parallel", name, *steps]
             for rank in range(2)]
    return [os.environ["CISTERN_TEST_MPIEXEC"], *ranks[0], ":", *ranks[1]]


def run(command):
    environment = dict(os.environ, OMPI_MCA_odls_base_sigkill_timeout="0")
    return subprocess.run(command, env=environment, timeout=200, stdin=subprocess.DEVNULL,
                          capture_output=True, text=True, check=False)


def describe(item):
    """A dataset is its runs of equal values, as (value, count). Its mark follows."""
    if item.dtype == h5py.ref_dtype:
        return item.file[item[0]].name
    values = item[...]
    starts = [0, *(np.flatnonzero(np.diff(values)) + 1), len(values)]
    runs = [(int(values[start]), int(end - start)) for start, end in itertools.pairwise(starts)]
    return [*runs, *item.attrs.values()]


def contents(path):
    """What h5py finds in a file. It may refuse to open it, but must then read all of it."""
    try:
        file = h5py.File(path, "r")
    except OSError:
        return REFUSED
    with file:
        found = {f"{iteration}/{name}": describe(item)
                 for iteration, group in file["data"].items() for name, item in group.items()}
        return {"max_id": file["header"].attrs["max_id"], **found}


def dump(path):
    result = run(["h5dump", path])
    return REFUSED if "unable to open file" in result.stderr else (result.returncode, result.stdout)


class Case(unittest.TestCase):
    def setUp(self):
        directory = os.path.abspath(tempfile.mkdtemp(dir="."))
        self.addCleanup(shutil.rmtree, directory)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(directory)
        os.mkdir("out")

    def succeed(self, command):
        result = run(command)
        self.assertEqual((result.returncode, result.stderr), (0, ""))


class Kills(Case):
    def check_kills(self, job, steps, commits, step=1, fault="signal=KILL"):
        """Strikes `job(*steps)` again and again. `commits` has each file's states, in order.

        The first is there before the job, and None stands for no file.
        """
        shutil.rmtree("before", ignore_errors=True)
        shutil.copytree("out", "before")
        dumps = {}
        failures = 0
        for calls in CHANGING_CALLS:
            for number in itertools.count(1, 1 if "rename" in calls else step):
                shutil.rmtree("out")
                shutil.copytree("before", "out")
                result = run(job(*steps, wrapper=[
                    "strace", "-y", "-o", "trace", "-e", f"trace={calls}",
                    "-e", f"inject={calls}:{fault}:when={number}"]))
                trace = Path("trace").read_text()
                struck = [line for line in trace.splitlines()
                          if "INJECTED" in line or "= ?" in line]
                if struck and "/out" not in struck[0]:
                    continue  # One of MPI's own files.
                failures += result.returncode != 0
                with self.subTest(calls=calls, number=number, errors=result.stderr):
                    self.assertIn(result.returncode, (0, 1, -9, 9, 137) if struck else (0,))
                    for name, states in commits.items():
                        self.check_file(Path("out", name), states,
                                        result.returncode == 0, dumps)
                if not struck:
                    break
        self.assertGreater(failures, 0)

    def check_file(self, path, states, has_succeeded, dumps):
        seen = contents(path) if path.exists() else None
        if has_succeeded:
            self.assertEqual(seen, states[-1])
        if seen is None:
            self.assertIn(None, states)
            return
        dumped = dump(path)
        self.assertEqual(seen == REFUSED, dumped == REFUSED)
        if seen != REFUSED:
            self.assertIn(seen, states)
            self.assertEqual(dumped[0], 0)
            self.assertEqual(dumps.setdefault((path, states.index(seen)), dumped),
                             dumped)
            # A program that opens the file for writing does not undo a commit either.
            shutil.copyfile(path, "edited.h5")
            h5py.File("edited.h5", "r+").close()
            self.assertEqual(contents("edited.h5"), seen)
        self.succeed([JOB, "serial", path, "update"])
        self.assertIn(contents(path), states)

    def test_a_new_serial_file_is_empty_or_whole(self):
        whole = {"max_id": 1, "0/a": [(1, 1000)], "1/log": [(2, 1000)]}
        self.check_kills(serial, ["create", "write 0 a 1", "append 1 log 2", "close"],
                         {"all.h5": [None, {"max_id": 0}, whole]})

    def test_a_serial_file_stays_until_its_replacement_is_whole(self):
        self.succeed(serial("create", "write 5 a 1"))
        self.check_kills(serial, ["create", "write 0 b 2"], {"all.h5": [
            {"max_id": 5, "5/a": [(1, 1000)]}, {"max_id": 0, "0/b": [(2, 1000)]}]})

    def test_every_kind_of_change_to_a_serial_file(self):
        self.succeed(serial("create", "write 0 a 1", "mark 0 a 1", "append 0 log 1 10",
                            "write 0 b 1", "write 7 a 1"))
        first = {"max_id": 7, "0/a": [(1, 1000), 1], "0/b": [(1, 1000)], "0/log": [(1, 10)],
                 "7/a": [(1, 1000)]}
        second = {"max_id": 1, "0/a": [(1, 1000), 2], "0/b": [(2, 1000)], "1/a": [(2, 1000)],
                  "0/log": [(1, 10), (2, 2000)], "1/reference": "/data/1/a"}
        third = {name: item for name, item in second.items() if name != "0/a"}
        self.check_kills(serial, [
            "update", "write 0 b 2", "remove 7", "write 1 a 2", "mark 0 a 2", "refer 1 a",
            "append 0 log 2 2000", "close", "update", "remove 0 a",
        ], {"all.h5": [first, second, third]})

    def test_a_parallel_job_that_returns_to_a_file(self):
        self.succeed(parallel("create", "write 0 a 1", "write 0 old 1"))
        new = {"max_id": 0, "0/a": [(2, 2000)]}
        self.check_kills(parallel, ["create", "write 0 a 2", "write 1 a 2", "write 0 b 2"], {
            "sim_0.h5": [{"max_id": 0, "0/a": [(1, 2000)], "0/old": [(1, 2000)]}, new,
                         {**new, "0/b": [(2, 2000)]}],
            "sim_1.h5": [None, {"max_id": 1, "1/a": [(2, 2000)]}]}, STEP)

    def check_parallel_change(self, victim):
        job = partial(parallel, name="out/all.h5", victim=victim)
        self.succeed(job("create", "write 0 a 1", "reserve 0 late", "write 0 b 1"))
        self.check_kills(job, [
            "update", "remove 0 a", "reserve 1 zeros", "write 0 b 2", "write 1 a 2",
            "fill 0 late 2",
        ], {"all.h5": [
            {"max_id": 0, "0/a": [(1, 2000)], "0/b": [(1, 2000)], "0/late": [(0, 2000)]},
            {"max_id": 1, "0/b": [(2, 2000)], "0/late": [(2, 2000)], "1/a": [(2, 2000)],
             "1/zeros": [(0, 2000)]}]}, STEP)

    def test_a_parallel_change_that_loses_rank_0(self):
        self.check_parallel_change(0)

    def test_a_parallel_change_that_loses_another_rank(self):
        self.check_parallel_change(1)

    def test_a_call_that_fails_once_is_reported_or_made_up_for(self):
        for job, step in ((serial, 1), (partial(parallel, name="out/all.h5", victim=1), 2),
                          (partial(parallel, name="out/all.h5"), STEP)):
            self.succeed(job("create", "write 0 a 1"))
            count = 1000 if job is serial else 2000
            replaced = {"max_id": 0, "0/a": [(2, count)]}
            self.check_kills(job, ["update", "write 0 a 2", "write 0 b 3", "close"], {"all.h5": [
                {"max_id": 0, "0/a": [(1, count)]}, replaced, {**replaced, "0/b": [(3, count)]}
            ]}, step, "error=ENOSPC")


class Neighbours(Case):
    path = Path("out/all.h5")
    before = {"max_id": 0, "0/a": [(1, 1000)]}

    def setUp(self):
        super().setUp()
        self.succeed(serial("create", "write 0 a 1"))

    def start(self, *steps):
        """A serial job that has taken these steps, and goes on when its input ends."""
        job = subprocess.Popen(serial(*steps, "wait"), stdin=subprocess.PIPE,
                               stdout=subprocess.PIPE, text=True)
        self.assertEqual(job.stdout.readline(), "waiting\n")
        return job

    def test_a_viewer_stops_no_job(self):
        with h5py.File(self.path, "r"):
            self.succeed(serial("update", "write 1 a 2"))
            self.succeed(parallel("update", "write 2 a 3", name=self.path))
        self.assertEqual(contents(self.path),
                         {**self.before, "max_id": 2, "1/a": [(2, 1000)], "2/a": [(3, 2000)]})

    def test_a_file_that_a_kill_on_nfs_leaves_under_its_second_name_is_read_and_continued(self):
        self.succeed(parallel("create", "write 7 a 5"))
        for job, path, id, value in ((serial, self.path, 0, 1),
                                     (parallel, Path("out/sim_7.h5"), 7, 5)):
            path.rename(path.with_name(f".{path.name}.replaced"))
            self.assertEqual(run(job("view", "show 0 a")).stdout, f"{id} {value}\n")
            self.succeed(job("update", f"write {id} b 2"))
            self.assertEqual(contents(path).keys(), {"max_id", f"{id}/a", f"{id}/b"})

    def test_a_job_admits_viewers_and_no_other_writer(self):
        with self.start("update", "write 0 a 2", "write 1 a 2") as job:
            self.assertEqual(contents(self.path), self.before)
            self.assertRaises(OSError, h5py.File, self.path, "r+")
            self.assertIn("another job", run(serial("update")).stderr)
        self.assertEqual(job.returncode, 0)
        self.assertEqual(contents(self.path),
                         {"max_id": 1, "0/a": [(2, 1000)], "1/a": [(2, 1000)]})

    def test_a_file_that_h5py_writes_is_left_alone(self):
        changes = [serial("update"), parallel("update", "write 1 a 2", name=self.path)]
        for locking, commands in ((True, [*changes, serial("create")]), (False, changes)):
            with h5py.File(self.path, "r+", locking=locking):
                for command in commands:
                    self.assertIn("all.h5", run(command).stderr, (locking, command))
            self.assertEqual(contents(self.path), self.before)

    def test_a_forked_child_neither_commits_nor_undoes(self):
        with self.start("update", "write 1 a 2", "fork"):
            self.assertEqual(contents(self.path), self.before)
        self.assertEqual(contents(self.path), {**self.before, "max_id": 1, "1/a": [(2, 1000)]})

    def test_nothing_is_lost_when_hdf5_shuts_down(self):
        self.succeed(serial("update", "write 1 a 2", "end-hdf5", "write 1 b 3", "end-hdf5"))
        self.assertEqual(contents(self.path),
                         {**self.before, "max_id": 1, "1/a": [(2, 1000)], "1/b": [(3, 1000)]})

    def test_a_file_is_replaced_in_a_read_only_directory(self):
        with h5py.File(self.path, "w", libver="earliest") as file:
            file["old"] = file.attrs["old"] = 1
        shutil.copy(self.path, "out/sim_0.h5")
        os.chmod("out", 0o555)
        self.addCleanup(os.chmod, "out", 0o755)
        as_a_user = () if os.geteuid() else ["setpriv", "--bounding-set=-all", "--inh-caps=-all"]
        inode = self.path.stat().st_ino
        for job in (serial, parallel):
            self.succeed(job("create", "write 0 a 1", wrapper=as_a_user))
        self.assertEqual((contents(self.path), self.path.stat().st_ino), (self.before, inode))
        self.assertEqual(contents("out/sim_0.h5"), {"max_id": 0, "0/a": [(1, 2000)]})
        with h5py.File(self.path, "r") as file:
            self.assertEqual((list(file), list(file.attrs)), (["data", "header"], []))

    def test_a_large_overwrite_is_undone_after_a_kill(self):
        self.succeed(serial("update", f"write 1 a 1 {LARGE}", "write 1 b 1"))
        before = contents(self.path)
        steps = ["update", "remove 1 a", f"write 1 c 2 {LARGE}"]
        with self.start(*steps) as job:
            job.kill()
        self.assertIn(contents(self.path), (before, REFUSED))
        self.succeed(serial("update"))
        self.assertEqual(contents(self.path), before)
        self.succeed(serial(*steps))
        self.assertEqual(contents(self.path)["1/c"], [(2, LARGE)])


class Costs(Case):
    def trace(self, calls, job, *steps):
        """The lines in which strace shows these calls on the job's files."""
        self.succeed(job(*steps, wrapper=["strace", "-y", "-o", "trace", "-e", f"trace={calls}"]))
        return [line for line in Path("trace").read_text().splitlines() if "/out" in line]

    def test_a_small_change_moves_few_bytes_of_a_large_file(self):
        for job in (serial, parallel):
            self.succeed(job("create", "write 0 a 1 2000000"))
            lines = self.trace("/^p?(read|write),copy_file_range", job, "update", "write 0 b 2")
            self.assertIn(sum(int(line.split()[-1]) for line in lines), range(4000, 200000))

    def test_only_what_touches_a_commit_waits_for_the_disk(self):
        for job in (serial, parallel):
            for mode, waits in (("create", False), ("update", True), ("create", True)):
                syncs = self.trace("/^f(data)?sync", job, mode, "write 0 a 1")
                self.assertEqual(bool(syncs), waits, (job, mode))


unittest.main()
