"""One seeded program: two collectors and h5py take turns on a series, and the model follows."""

import collections
import dataclasses
import gc
import random

import cistern
import numpy as np
from cistern import IoError, NotFoundError, UsageError

from model import LENGTH, Dataset, Iteration, Series, Verdict, clock, values
from surroundings import CALLS

PATHS = ("u", "v", "x", "g/w")
tally = collections.Counter()
"""How often each kind of action has ended in each way."""


@dataclasses.dataclass
class Job:
    collector: cistern.Collector
    access: str
    options: dict
    known: set = dataclasses.field(default_factory=set)  # What it has written or restored.
    step: "Step" = None


@dataclasses.dataclass
class Step:
    """An iteration between its `begin` and its commit."""

    number: int
    has_file: bool  # At `begin`.
    protected: set  # The paths that others reused then.
    result: Iteration
    writer: cistern.Writer = None
    touched: set = dataclasses.field(default_factory=set)
    sources: dict = dataclasses.field(default_factory=dict)  # For `reuse`, by path.
    is_overtaken: bool = False  # Its file has been changed since `begin`.


class Program:
    def __init__(self, seed, make_surroundings):
        self.dice = dice = random.Random(seed)
        self.is_one_file = dice.random() < 0.35
        is_large, is_on_nfs = dice.random() < 0.4, dice.random() < 0.15
        self.world = make_surroundings(is_large, is_on_nfs)
        self.name = self.world.directory / ("all.h5" if self.is_one_file else "sim")
        self.fault_rate = dice.choice([0, 0, 0.3])
        self.log = [f"seed {seed}: {self.name}, {is_large=}, {is_on_nfs=}"]
        self.series = Series()
        self.visits = {}  # For each file that exists, how often h5py has written it.
        self.held = None  # The file that h5py has open for writing.
        self.is_held_with_lock = False
        self.failed_calls = []
        self.has_gone_back = False
        self.jobs = []

    def run(self):
        dice = self.dice
        self.jobs += [self.start_job(), self.start_job()]
        for _ in range(dice.randint(10, 45)):
            job = self.jobs[dice.random() < 0.35]
            actions = {self.view: 3, self.fork: 0.5, self.check_with_h5py: 0.5}
            actions |= {self.finish: 12} if job.step else {
                self.begin: 14, self.remove: 1.5, self.remove_after: 0.5, self.restore: 1.5,
                self.restart: 1.5}
            [action] = dice.choices(list(actions), list(actions.values()))
            self.log.append(f"job {self.jobs.index(job)}: {action.__name__}")
            action(job)
            assert self.listing() == sorted(self.series), (self.listing(), sorted(self.series))
        for job in self.jobs:
            if job.step:
                self.finish(job)
            job.collector.close()
        self.check_with_h5py()
        self.check(*self.series)
        if self.world.open_files():
            gc.collect()  # An exception may still refer to a reader.
        assert not self.world.open_files(), self.world.open_files()
        self.check_hidden_files()

    def note(self, text):
        self.log[-1] += f" {text}"

    def file(self, number):
        return str(self.name) if self.is_one_file else f"{self.name}_{number}.h5"

    def steps_on(self, file):
        """The open iterations that change this file, and do not just replace it."""
        return [job.step for job in self.jobs if job.step and self.file(job.step.number) == file
                and not self.replaces(job)]

    def is_busy(self, number):
        """Whether h5py, or another job in place, is writing the iteration's file."""
        return self.held == self.file(number) or (
            self.is_one_file and any(step.has_file for step in self.steps_on(self.file(number))))

    def replaces(self, job):
        return job.access == "create" and not self.is_one_file

    def meets_h5py(self, job, number):
        """A file is replaced despite h5py's flag, which a killed program leaves too."""
        return self.held == self.file(number) and (self.is_held_with_lock or not self.replaces(job))

    def note_change(self, file):
        for step in self.steps_on(file):
            step.is_overtaken = True

    def forget(self, numbers):
        for number in numbers:
            del self.series[number]
            self.note_change(self.file(number))
            if not self.is_one_file:
                del self.visits[self.file(number)]

    # The judges

    def listing(self):
        def list_series():
            try:
                return cistern.Series(self.name).iterations()
            except NotFoundError:
                return []
        return self.world.on_root(list_series)

    def contents(self, number):
        """What Cistern's reader finds."""
        def read():
            file = cistern.Series(self.name)[number]
            return {"written": int(file.attrs["written"]),
                    **{path: [file[path][...].tolist(), path != "x" and bool(file[path].dimensions)]
                       for path in PATHS if path in file}}
        return self.world.on_root(read) if number in self.listing() else None

    def check(self, *numbers):
        for number in numbers:
            expected = self.series[number].contents() if number in self.series else None
            assert self.contents(number) == expected, (number, self.contents(number), expected)

    def check_with_h5py(self, _job=None):
        self.close_viewer()
        if self.is_one_file and self.is_busy(0):
            return  # The file may be barred.
        contents, visits = self.world.h5py("contents", list(self.visits))
        assert contents == self.series.contents(), (contents, self.series.contents())
        assert visits == {file: count for file, count in self.visits.items() if count}, visits

    def check_hidden_files(self):
        """A file that could not be removed has to be one that `cistern prune` finds."""
        if "unlink" in self.failed_calls and self.world.hidden_files():
            self.world.prune()
        assert not self.world.hidden_files(), self.world.hidden_files()

    def attempt(self, job, kind, work, verdict):
        """Returns whether `work` has succeeded, and whether a system call has failed in it."""
        call = self.dice.choice(CALLS + ("open", "read", "write") * 3)
        # Parallel HDF5 may read metadata within any collective call, which no failure may split.
        is_mpio = job.options["engine"] == "mpio" and not self.is_one_file
        is_armed = self.dice.random() < self.fault_rate and not (is_mpio and call == "read")
        if is_armed:
            spared = self.dice.randrange(self.dice.choice([2, 8, 40] if call in ("open", "read")
                                                          else [1, 2, 6]))
            self.note(f"[{call} fails after {spared}]")
            self.world.fail(call, spared, is_mpio)
        error = None
        try:
            work()
        except cistern.Error as raised:
            error = raised.with_traceback(None)
        has_fault = self.world.heal() and is_armed
        self.note(f"-> {error!r}" if error else "-> done")
        if has_fault:
            self.failed_calls.append(call)
            verdict.may(IoError, call != "short_write" or is_mpio)  # Open MPI gives up then.
        assert isinstance(error, verdict.errors) if error else not verdict.is_refused, vars(verdict)
        tally[kind, "fault" if has_fault else "refused" if error else "done"] += 1
        return error is None, has_fault

    # The actions

    def start_job(self):
        dice = self.dice
        access = dice.choice(["create", "create", "append", "append", "read_write"])
        options = {"engine": dice.choice(["direct", "direct", "mpio"])}
        if dice.random() < 0.5:
            options |= {"keep_last": dice.randint(1, 3), "keep_every": dice.choice([None, None, 4])}
        self.note(f"({access}, {options})")
        return Job(cistern.Collector(self.world.comm, self.name, access, **options), access,
                   options)

    def restart(self, job):
        job.collector.close()
        self.jobs[self.jobs.index(job)] = self.start_job()

    def fork(self, _job):
        self.world.fork()

    def any_number(self):
        number = self.dice.choice([*self.series, self.dice.randrange(12)])
        self.note(number)
        return number

    def close_viewer(self):
        self.world.h5py("close")
        if self.held:
            self.note_change(self.held)
        self.held = None

    def view(self, _job):
        self.close_viewer()
        if not self.visits or self.dice.random() < 0.3:
            return
        file = self.dice.choice(sorted(self.visits))
        mode, locking = self.dice.choice(["r", "r+"]), self.dice.random() < 0.6
        is_changing = any(step.has_file and (self.is_one_file or not step.is_overtaken)
                          for step in self.steps_on(file))
        refusal = self.world.h5py("open", file, mode, locking)
        self.note(f"{file} {mode} {locking=} -> {refusal}")
        is_locked_out = mode == "r+" and locking
        if refusal:
            assert (self.is_one_file and is_changing) or (is_locked_out and self.steps_on(file))
        else:
            assert not (is_locked_out and is_changing)
        tally["view", "refused" if refusal else "done"] += 1
        if mode == "r+" and not refusal:
            self.held, self.is_held_with_lock = file, locking
            self.visits[file] += 1
            self.note_change(file)

    def begin(self, job):
        if self.dice.random() < 0.55:
            number = max(self.series, default=0) + self.dice.randint(1, 2)
            self.note(number)
        else:
            number = self.any_number()
        old = self.series.get(number) if job.access != "create" else None
        step = Step(number, self.file(number) in self.visits, self.series.reused_paths(number),
                    Iteration(dict(old.datasets), 0, old.went_back) if old else Iteration())
        calls = [call for path in PATHS for call in self.choose_calls(job, step, path)]
        verdict = Verdict().must(IoError, self.meets_h5py(job, number))
        verdict.must(IoError, self.is_one_file and self.is_busy(number))
        verdict.must(UsageError, step.protected if job.access == "create"
                     else step.protected & step.touched)
        flushes = verdict.is_refused or self.dice.random() < 0.5

        def work():
            step.writer = job.collector.begin(number)
            for call in calls:
                call(step.writer)
            if flushes:
                step.writer.flush()
        if self.attempt(job, "begin", work, verdict)[0]:
            job.step = step
        else:
            job.collector.wait()
            self.check(number)

    def choose_calls(self, job, step, path):
        dice = self.dice
        if dice.random() < (0.85 if path in step.protected else 0.5):
            return
        step.touched.add(path)
        old = step.result.datasets.pop(path, None)
        sources = [number for number, iteration in self.series.items()
                   if number < step.number and path in iteration.datasets]
        [kind] = dice.choices(["write", "reuse", "drop"], [2, 3 * bool(sources), bool(old)])
        self.note(f"{kind} {path}")
        keeps_place = kind == "write" and old and old.original is None and dice.random() < 0.7
        if old and not keeps_place:
            yield lambda writer: writer.remove(path)
        if kind == "reuse":
            step.sources[path] = source = dice.choice(sources)
            self.note(source)
            yield lambda writer: writer.reuse(path, source)
        elif kind == "write":
            is_in_place = keeps_place and job.access == "read_write"
            has_axis = old.has_axis if is_in_place else path != "x" and dice.random() < 0.3
            options = {"dimensions": ["x"]} if has_axis and not is_in_place else {}
            self.note(f"{options}")
            dataset = step.result.datasets[path] = Dataset(dice.randrange(1000), has_axis)
            comm = self.world.comm
            share = np.split(values(dataset.number), comm.size)[comm.rank]
            block = cistern.placed([LENGTH], [share.size * comm.rank])
            yield lambda writer: writer.put(path, share, block, **options)

    def verdict_on_commit(self, job, step):
        """Also looks up what the step reuses."""
        verdict = Verdict().must(IoError, self.meets_h5py(job, step.number))
        verdict.must(IoError, step.is_overtaken and (
            step.has_file or self.file(step.number) in self.visits))
        newly_reused = self.series.reused_paths(step.number) - step.protected
        if job.access == "create":
            verdict.must(UsageError, newly_reused)
        else:
            verdict.may(IoError, newly_reused).must(IoError, newly_reused & step.touched)
        for path, source in step.sources.items():
            found = self.series.get(source, Iteration()).datasets.get(path)
            verdict.must(NotFoundError, not found)
            if found:
                step.result.datasets[path] = dataclasses.replace(
                    found, original=source if found.original is None else found.original)
        # Neither a reused original nor an earlier link can become the coordinates of an axis.
        datasets = step.result.datasets
        is_link = "x" in datasets.keys() - step.touched and datasets["x"].original is not None
        return verdict.may(UsageError, (is_link or "x" in step.protected)
                           and any(dataset.has_axis for dataset in datasets.values()))

    def finish(self, job):
        step, job.step = job.step, None
        end = self.dice.choice(["commit"] * 5 + ["commit_async"] * 2 + ["abandon"])
        forks = end == "commit_async" and self.dice.random() < 0.3
        self.note(end)
        step.result.written = next(clock)

        def work():
            step.writer.set_attribute("", "written", step.result.written)
            getattr(step.writer, end)()
            if forks:
                self.world.fork()
            job.collector.wait()
        verdict = Verdict() if end == "abandon" else self.verdict_on_commit(job, step)
        is_done, has_fault = self.attempt(job, end, work, verdict)
        job.collector.wait()
        # An error may come after the commit: from its last sync, or from retention.
        if has_fault and not is_done and not verdict.is_refused:
            is_done = self.contents(step.number) == step.result.contents()
        if is_done and end != "abandon":
            self.note_commit(job, step, has_fault)
        self.check(step.number)

    def note_commit(self, job, step, has_fault):
        highest, file = max(self.series, default=0), self.file(step.number)
        if job.access == "create" and step.number < highest:
            self.has_gone_back = True
            if highest not in job.known:
                step.result.went_back = step.result.written
        job.known.add(step.number)
        self.series[step.number] = step.result
        self.note_change(file)
        self.visits[file] = 0 if self.replaces(job) else self.visits.get(file, 0)
        if self.held == file:
            self.held = None
        if "keep_last" in job.options:
            held = next((number for number in self.series if self.file(number) == self.held), None)
            expired = self.series.expired(step.number, job.options["keep_last"],
                                          job.options["keep_every"], held)
            self.forget(expired - set(self.listing()) if has_fault else expired)

    def remove(self, job):
        number = self.any_number()
        verdict = Verdict().must(NotFoundError, number not in self.series)
        verdict.must(UsageError, self.series.users(number)).must(IoError, self.is_busy(number))
        is_done, has_fault = self.attempt(job, "remove", lambda: job.collector.remove(number),
                                          verdict)
        if is_done or (has_fault and not verdict.is_refused and number not in self.listing()):
            self.forget([number])

    def remove_after(self, job):
        number = self.any_number()
        later = {other for other in self.series if other > number}
        busy = max(filter(self.is_busy, later), default=number)
        _, has_fault = self.attempt(job, "remove_after", lambda: job.collector.remove_after(number),
                                    Verdict().must(IoError, busy > number))
        leaving = {other for other in later if other > busy}  # The highest go first.
        self.forget(leaving - set(self.listing()) if has_fault else leaving)

    def restore(self, job):
        highest = max(self.series, default=None)
        loaded = {}

        def load(file):
            loaded.update({path: file[path][...].tolist() for path in PATHS if path in file})

        def work():
            assert job.collector.restore(load) == highest
        verdict = Verdict().must(UsageError, self.series.has_two_runs())
        verdict.may(UsageError, self.has_gone_back)
        if self.attempt(job, "restore", work, verdict)[0] and self.series:
            job.known.add(highest)
            assert loaded == {path: values(dataset.number).tolist()
                              for path, dataset in self.series[highest].datasets.items()}
