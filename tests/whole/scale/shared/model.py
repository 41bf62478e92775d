"""A plain model of a series that several jobs share: what it holds, and what it must refuse."""

import dataclasses
import itertools

import numpy as np

LENGTH = 24
"""Of every dataset, so that any of them can have the axis "x"."""

clock = itertools.count(1)


def values(number):
    return np.arange(LENGTH, dtype=float) + 100 * number


@dataclasses.dataclass(frozen=True)
class Dataset:
    number: int  # For `values`.
    has_axis: bool = False
    original: int = None  # The iteration that stores it, if it is reused.


@dataclasses.dataclass
class Iteration:
    datasets: dict = dataclasses.field(default_factory=dict)
    written: int = 0  # By the clock. The iteration's attribute "written" has it too.
    went_back: int = 0  # When it landed below another job's highest iteration.

    def contents(self):
        return {"written": self.written,
                **{path: [values(dataset.number).tolist(), dataset.has_axis]
                   for path, dataset in self.datasets.items()}}


class Series(dict):
    """The iterations by their numbers."""

    def reused_paths(self, number):
        return {path for iteration in self.values() for path, dataset in iteration.datasets.items()
                if dataset.original == number}

    def users(self, number):
        return {user for user, iteration in self.items()
                if any(dataset.original == number for dataset in iteration.datasets.values())}

    def expired(self, committed, keep_last, keep_every, held):
        """What retention deletes after a commit, while h5py writes the iteration `held`."""
        older = sorted((number for number in self if number < committed), reverse=True)
        leaving = set()
        for number in older[keep_last - 1:]:
            is_kept = number == held or (keep_every and number % keep_every == 0)
            if not is_kept and self.users(number) <= leaving:
                leaving.add(number)
        return leaving

    def has_two_runs(self):
        return any(number < max(self) and iteration.went_back > self[max(self)].written
                   for number, iteration in self.items())

    def contents(self):
        return {str(number): iteration.contents() for number, iteration in self.items()}


class Verdict:
    """The errors that a call may raise, and whether it has to raise one."""

    def __init__(self):
        self.errors = ()
        self.is_refused = False

    def may(self, error, condition=True):
        if condition:
            self.errors += (error,)
        return self

    def must(self, error, condition=True):
        self.is_refused = self.is_refused or bool(condition)
        return self.may(error, condition)
