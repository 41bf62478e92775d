"""The part of test_nfs.py that runs in the guest, on the login host of scripts/cluster.

usage: nfs_jobs.py PROGRAMS RESULTS EFFORT

It judges nothing. For each series it leaves in RESULTS a copy of the server's files and the story
of its steps, as stories.json.
"""

import contextlib
import ctypes
import fcntl
import itertools
import json
import os
import select
import struct
import subprocess
import sys
import time
from pathlib import Path

import plans
from forms import FORMS
from plans import Step

SHARED = Path("/run/cluster/shared")
EXPORT = Path("/run/cluster/export")
PROGRAMS, RESULTS = map(Path, sys.argv[1:3])
EFFORT = int(sys.argv[3])
IN_MOVED_TO, IN_CREATE, IN_DELETE = 0x80, 0x100, 0x200
EVENT = struct.Struct("iIII")  # Of inotify. A name follows.

stories = {}


class Job:
    """A job of one rank, which takes each step as it is given."""

    def __init__(self, host):
        command = plans.command(PROGRAMS, "/dev/fd/0", log="/dev/fd/1")
        self.process = subprocess.Popen(
            ["cluster-host", "run", host, f"cd {SHARED} && exec", *command], text=True, bufsize=1,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.communicate()

    def begin(self, *steps):
        self.process.stdin.write("".join(step.line() for step in steps))

    def end(self, step, role):
        outcome = self.process.stdout.readline().strip() or "killed"
        record(step, role, outcome)

    def take(self, step, role):
        self.begin(step)
        self.end(step, role)


def record(step, role, outcome):
    stories.setdefault(str(step.series), []).append((role, step.line(), outcome))


def random_programs():
    """judge.py gets their files outside."""
    subprocess.run(["mpirun", "-n", "2", "--wdir", SHARED, "-x", "CISTERN_TEST_PYTHON=/bin/true",
                    "-x", f"CISTERN_TEST_EFFORT={EFFORT}",
                    "-x", "CISTERN_OPTIONS=stripe_bytes=4096",
                    PROGRAMS / "test-scale", "--run_test=programs/two_programs_*"], check=True)


def forms_on_both_hosts():
    steps = [form.step(Path("forms", name, form.name), turn)
             for turn in range(4 if EFFORT > 1 else 3) for name, form in FORMS.items()]
    plan = RESULTS / "forms.plan"
    plans.save(plan, steps)
    subprocess.run(plans.command(PROGRAMS, plan, 2), cwd=SHARED, check=True)
    for step, outcome in zip(steps, plans.outcomes(plan), strict=True):
        record(step, "alone", outcome)


def hosts_in_turn(jobs):
    """Each has in its caches what the other then changes, and a viewer keeps old files alive."""
    for name, form in FORMS.items():
        series = Path("turns", name, form.name)
        for turn in range(3 + EFFORT):
            for job in [] if name.startswith("history") else jobs:
                job.take(Step("restore", series, 0, 0, options=form.options), "alone")
            with viewer_on_host1(series):
                jobs[turn % 2].take(form.step(series, turn), "alone")


def hosts_at_once(jobs):
    for name in ["new", "replace", "append", "keep_last", "one-add", "one-read_write", "history"]:
        form = FORMS[name]
        series = Path("races", name, form.name)
        steps = [form.step(series, turn) for turn in range(8 + 8 * EFFORT)]
        shares = [steps[0::2], steps[1::2]]
        for job, share in zip(jobs, shares):
            job.begin(*share)
        for job, share in zip(jobs, shares):
            for step in share:
                job.end(step, "racing")


def restores_beside_a_writer(writer, reader):
    for name in ["replace", "replace-subfiles", "keep_last", "one-add", "one-read_write"]:
        form = FORMS[name]
        series = Path("watched", name, form.name)
        writer.take(form.step(series, 0), "alone")
        for turn in range(1, 1 + 4 * EFFORT):
            step, restore = form.step(series, turn), Step("restore", series, 0, 0)
            writer.begin(step)
            reader.begin(restore, restore)
            reader.end(restore, "watching")
            reader.end(restore, "watching")
            writer.end(step, "alone")


@contextlib.contextmanager
def viewer_on_host1(series):
    """Holds the files open, with the lock that libhdf5 takes to read."""
    root = Path("/proc", Path("/run/cluster/host1.pid").read_text().strip(), "root")
    with contextlib.ExitStack() as files:
        for path in (root / SHARED.relative_to("/") / series.parent).glob("*.h5"):
            fcntl.flock(files.enter_context(open(path)), fcntl.LOCK_SH)
        yield


def kill_at(job, step, number):
    """Kills the job as the server changes a name for it for that time. Returns whether it did.

    The guest has one processor, and this process goes first. So the job is killed before it has the
    server's answer, also between the two requests of a rename over an open file.
    """
    libc = ctypes.CDLL(None)
    with open(libc.inotify_init(), "rb", buffering=0) as changes:
        kinds = IN_MOVED_TO | (IN_CREATE | IN_DELETE if EFFORT > 1 else 0)
        directory = bytes(EXPORT / step.series.parent)
        assert libc.inotify_add_watch(changes.fileno(), directory, kinds) > 0
        os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(1))
        job.begin(step)
        while number > 0 and changes in select.select([changes, job.process.stdout], [], [])[0]:
            events = changes.read(65536)
            while events:
                *_, name_bytes = EVENT.unpack_from(events)
                events = events[EVENT.size + name_bytes:]
                number -= 1
        if number <= 0:
            job.process.kill()
        os.sched_setscheduler(0, os.SCHED_OTHER, os.sched_param(0))
    job.end(step, "victim")
    return number <= 0


def kills(survivor, name, turn, has_viewer):
    """The step of that turn is killed at one change of a name after another."""
    form = FORMS[name]
    for number in itertools.count(1):
        series = Path("kills", f"{name}-{turn}{'-viewed' * has_viewer}-{number}", form.name)
        (SHARED / series.parent).mkdir(parents=True)
        with Job("host1") as victim:
            for earlier in range(turn):
                victim.take(form.step(series, earlier), "alone")
            with viewer_on_host1(series) if has_viewer else contextlib.nullcontext():
                is_killed = kill_at(victim, form.step(series, turn), number)
        subprocess.run(["cp", "-a", EXPORT / series.parent, RESULTS / "killed"], check=True)
        # The survivor must not depend on anything that prune takes for a leftover.
        subprocess.run([PROGRAMS / "cistern", "prune", SHARED / series], capture_output=True)
        if not name.startswith("history"):
            survivor.take(Step("restore", series, 0, 0, options=form.options), "alone")
        survivor.take(form.step(series, turn + 1), "alone")
        if not is_killed:
            return


def all_kills(survivor):
    (RESULTS / "killed").mkdir()
    cases = [("replace", 2, True), ("append", 2, False), ("one-add", 0, False),
             ("history", 1, True)]
    if EFFORT > 1:
        names = ["new", "replace", "replace-subfiles", "append", "keep_last", "one-replace",
                 "history"]
        cases = [("one-add", 0, False), ("history", 0, False),
                 *itertools.product(names, [2], [False, True])]
    for case in cases:
        kills(survivor, *case)


def timed(part, *arguments):
    start = time.monotonic()
    part(*arguments)
    print(f"{part.__name__} took {time.monotonic() - start:.0f} s", flush=True)


if __name__ == "__main__":
    with Job("host1") as first, Job("host2") as second:
        timed(hosts_in_turn, [first, second])
        timed(hosts_at_once, [first, second])
        timed(restores_beside_a_writer, first, second)
        timed(all_kills, second)
    timed(forms_on_both_hosts)
    timed(random_programs)
    subprocess.run(["tar", "-b1024", "-cf", RESULTS / "export.tar", "-C", EXPORT, "."], check=True)
    (RESULTS / "stories.json").write_text(json.dumps(stories, indent=1))
