"""Cuts the power of a guest while jobs write series of every form, and judges what is left.

Each boot first copies out what the cut before it has left on the disks. Then it puts fresh series
there, syncs them, and starts a job on each disk, which takes its series in turn until the cut.
"""

import argparse
import collections
import contextlib
import os
import random
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import plans
import states
from forms import FORMS
from plans import Step, without
from states import REFUSED, WRONG

GUEST = Path(__file__).resolve().parents[3] / "scripts/guest"
# One sync commits the journal for the whole file system, so `durable` has disks of its own.
DISKS = ["ext4-default", "xfs-default", "ext4-durable", "xfs-durable"]
SYNCED_TURNS = 3
TURNS = 30
PATIENCE = 1800
# With `durable = false` these must come to harm, or the cuts prove nothing.
CONTROLS = ["replace", "one-add", "one-replace"]


def series_on(disk):
    """Each with its form."""
    def entry(directory, form, **options):
        return Path(directory, form.name), form._replace(options={**form.options, **options})

    if disk.endswith("durable"):
        return dict(entry(name, form, durable=True) for name, form in FORMS.items())
    return dict([*(entry(name, form) for name, form in FORMS.items()),
                 *(entry(f"unsynced-{name}", FORMS[name], durable=False) for name in CONTROLS)])


def steps_of(disk, turns, first_stamp, dice):
    forms = list(series_on(disk).items())
    return [form.step(series, turn, first_stamp)
            for turn in turns for series, form in dice.sample(forms, len(forms))]


def need_not_last(steps, state):
    """The iterations that these steps have left in new files, without waiting for the disk."""
    ids = set()
    for step in steps:
        is_new_file = step.id not in state and step.verb != "history" and not step.series.suffix
        if step.verb == "remove":
            ids.clear()
        elif is_new_file and not {"durable", "keep_last"} & step.options.keys():
            ids.add(step.id)
        state = plans.state_after([step], state)
    return ids


class Job:
    """What one disk is given for one cut."""

    def __init__(self, trial, cut, disk):
        self.programs = trial.programs
        self.disk = disk
        self.ranks = 2 if (cut + DISKS.index(disk)) % len(DISKS) == 0 else 1
        self.start = trial.synced_series(disk, self.ranks)
        self.directory = trial.directory / f"cut{cut}" / disk
        self.directory.mkdir(parents=True)
        self.plan = self.directory / "job.plan"
        self.steps = steps_of(disk, range(SYNCED_TURNS, TURNS), 100 * cut, trial.dice)
        plans.save(self.plan, self.steps)

    def judge(self, tally):
        outcomes = plans.outcomes(self.plan)
        assert set(outcomes) == {"done"}, (self.plan, set(outcomes))
        tally["commits that returned"] += len(outcomes)
        done, begun = self.steps[:len(outcomes)], self.steps[len(outcomes):][:1]
        subprocess.run(["tar", "-xf", "left.tar"], cwd=self.directory, check=True)
        synced = plans.load(self.start.with_suffix(".plan"))
        sound = {}
        for series in series_on(self.disk):
            own = [[step for step in steps if step.series == series]
                   for steps in (synced, done, begun)]
            if series.parent.name.startswith("unsynced"):
                self.count_harm(series, plans.state_after(own[0]), tally)
            else:
                sound[series] = self.judge_series(series, *own, tally)
        self.restart(sound)

    def count_harm(self, series, start, tally):
        found = states.by_cistern(self.directory / series)
        title = f"{series.parent.name} on {self.disk.split('-')[0]}"
        tally[f"{title}: an older iteration is lost"] += any(
            found.get(id, REFUSED) == REFUSED for id in start)
        tally[f"{title}: Cistern reads wrong values"] += WRONG in found.values()

    def judge_series(self, series, synced, done, begun, tally):
        """Returns the state of its sound iterations."""
        path = self.directory / series
        start = plans.state_after(synced)
        last = plans.state_after(done, start)
        allowed = [last, *(state for step in begun for state in step.states_from(last))]
        found = states.by_cistern(path)
        # A removal syncs all that stays before it takes effect.
        effective = done + [step for step in begun if step.verb != "remove" or step.id not in found]
        lost = {id for id in need_not_last(effective, start) if found.get(id, REFUSED) == REFUSED}
        sound = without(found, *lost)
        assert sound in [without(state, *lost) for state in allowed], (path, found, allowed)

        # Other programs refuse the one file until it is recovered.
        seen = states.by_h5py(path, lost)
        may_be_barred = series.suffix or begun and begun[0].verb == "history"
        assert seen == sound or begun and may_be_barred and not seen, (path, seen, sound)
        tally["series"] += 1
        tally["series that were cut within a commit"] += len(begun)
        tally["new files without a sync that are absent"] += len(lost & last.keys() - found.keys())
        tally["new files without a sync that are refused"] += len(lost & found.keys())
        tally["files that need their journal"] += seen != sound
        return sound

    def restart(self, sound):
        """A job on this machine restores the newest sound iteration, and commits one more."""
        steps = []
        for series, state in sound.items():
            options = series_on(self.disk)[series].options
            if series.parent.name.startswith("history"):
                steps.append(Step("history", series, 10**6, 1, options=options))
            else:
                steps += [Step("restore", series, 0, 0, options=options),
                          Step("create", series, 1000, 1, options=options)]
        outcomes = plans.run(self.programs, self.directory / "restart.plan", steps)
        assert outcomes == [plans.restored(sound[step.series]) if step.verb == "restore" else "done"
                            for step in steps], (self.directory, outcomes)
        files = []
        for series, state in sound.items():
            path = self.directory / series
            expected = plans.state_after([step for step in steps if step.series == series], state)
            found = states.by_cistern(path)
            refused = [id for id in found if found[id] == REFUSED and id not in expected]
            assert without(found, *refused) == expected, (path, found, expected)
            assert states.by_h5py(path, refused) == expected, (path, expected)
            files += states.files_of(path, refused)
        states.check_files(self.programs, files)


class Trial:
    def __init__(self, programs, directory, seed):
        self.programs = programs
        self.directory = directory
        self.dice = random.Random(seed)
        self.tally = collections.Counter()
        for disk in DISKS:
            image = directory / f"{disk}.img"
            image.touch()
            os.truncate(image, 320 << 20)
            options = ["-E", "lazy_itable_init=0", "-b", "4096"] if disk.startswith("ext4") else []
            subprocess.run([f"/sbin/mkfs.{disk.split('-')[0]}", "-q", *options, image], check=True)

    def synced_series(self, disk, ranks):
        """An archive of the series as a job finds them, beside the plan that has made them."""
        archive = self.directory / f"{disk.split('-')[1]}-{ranks}" / "start.tar"
        if not archive.exists():
            archive.parent.mkdir()
            steps = steps_of(disk, range(SYNCED_TURNS), 0, self.dice)
            outcomes = plans.run(self.programs, archive.with_suffix(".plan"), steps, ranks)
            assert set(outcomes) == {"done"}, outcomes
            subprocess.run(["tar", "-cf", archive, *(series.parent for series in series_on(disk))],
                           cwd=archive.parent, check=True)
        return archive

    @contextlib.contextmanager
    def boot(self, earlier, jobs):
        """The power lasts as long as the context."""
        lines = []
        for letter, disk in zip("abcd", DISKS):
            lines.append(f"mount --mkdir -t {disk.split('-')[0]} /dev/vd{letter} /mnt/{disk}")
        for job in earlier:
            lines.append(shlex.join(["tar", "-b1024", "-cC", f"/mnt/{job.disk}", "-f",
                                     str(job.directory / "left.tar"), "."]))
        if jobs:
            lines.append("rm -rf /mnt/*-{default,durable}/*")
            lines += [shlex.join(["tar", "-b1024", "-xC", f"/mnt/{job.disk}", "-f", str(job.start)])
                      for job in jobs]
            lines.append("sync")
            for job in jobs:
                command = shlex.join(plans.command(self.programs, job.plan, job.ranks))
                lines.append(f"env -C /mnt/{job.disk} {command} --write-back-early &")
            lines += ["wait -n"] * len(jobs) + ["sleep infinity"]
        disks = [word for disk in DISKS for word in ("--disk", self.directory / f"{disk}.img")]
        with subprocess.Popen(
                [GUEST, *disks, "--share", self.directory, "bash", "-ec", "\n".join(lines)],
                env=plans.ENVIRONMENT) as guest:
            try:
                yield guest
            finally:
                guest.terminate()

    def cut(self, earlier, jobs):
        """Waits until each job has taken some steps, and all together a random number."""
        total = self.dice.randrange(2 * len(FORMS), 6 * len(FORMS))
        deadline = time.monotonic() + PATIENCE
        with self.boot(earlier, jobs) as guest:
            counts = [0]
            while min(counts) < 5 or sum(counts) < total:
                assert guest.poll() is None and time.monotonic() < deadline, counts
                time.sleep(0.1)
                counts = [len(plans.outcomes(job.plan)) for job in jobs]
            time.sleep(self.dice.uniform(0, 0.2))

    def judge(self, jobs):
        for job in jobs:
            job.judge(self.tally)
        shutil.rmtree(jobs[0].directory.parent)
        self.tally["cuts"] += 1
        print(f"cut {self.tally['cuts']} has harmed nothing that must last", flush=True)
        if self.tally["cuts"] % 10 == 0:
            self.report()

    def report(self):
        for title, count in sorted(self.tally.items()):
            print(f"{count:7} {title}", flush=True)

    def has_harmed_controls(self):
        return any(count for title, count in self.tally.items() if title.endswith("is lost"))

    def run(self, cuts):
        earlier = []
        for _ in range(cuts):
            jobs = [Job(self, self.tally["cuts"] + 1 + bool(earlier), disk) for disk in DISKS]
            self.cut(earlier, jobs)
            if earlier:
                self.judge(earlier)
            earlier = jobs
        with self.boot(earlier, []) as guest:
            assert guest.wait(PATIENCE) == 0
        self.judge(earlier)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="has guest-job, cistern and the Python package")
    parser.add_argument("--cuts", type=int, default=3)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    directory = Path(tempfile.mkdtemp(prefix="power-cuts-", dir=arguments.build)).resolve()
    print(f"If the test fails, {directory} keeps the files.", flush=True)
    trial = Trial(arguments.build.resolve() / "bin", directory, arguments.seed)
    try:
        trial.run(arguments.cuts)
        while not trial.has_harmed_controls() and trial.tally["cuts"] < arguments.cuts + 10:
            trial.run(1)
    finally:
        trial.report()
    shutil.rmtree(directory)
    if not trial.has_harmed_controls():
        sys.exit("No cut has harmed a series with `durable = false`, so the cuts prove nothing.")


if __name__ == "__main__":
    main()
