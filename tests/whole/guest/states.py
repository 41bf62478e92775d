"""Reads the state of a series, as plans.py defines it, with Cistern and with h5py."""

import subprocess
from pathlib import Path

import cistern
import h5py
import numpy as np

REFUSED = "refused"
WRONG = "wrong values"


def stamps_in(iteration):
    stamp = int(iteration.attrs["stamp"])
    marks = {int(name): iteration["marks"][name][...] for name in iteration["marks"]}
    arrays = (iteration[name][...].ravel() - stamp for name in ("field", "particles"))
    is_whole = (stamp in marks and all((values == mark).all() for mark, values in marks.items())
                and all(np.array_equal(values, np.arange(values.size)) for values in arrays))
    return tuple(sorted(marks)) if is_whole else WRONG


def batches_in(history):
    steps = history["iteration"][...]
    stamps = history["stamp"][...] if len(steps) else steps
    batches = np.split(steps, np.flatnonzero(np.diff(stamps)) + 1) if len(steps) else []
    if len(steps) != len(stamps) or any((np.diff(batch) != 1).any() for batch in batches):
        return {None: WRONG}
    return {int(batch[0]): (int(stamps[np.searchsorted(steps, batch[0])]), len(batch))
            for batch in batches}


def history_of(series):
    """Its file, if the series has one, under its name or the one that a kill on NFS leaves."""
    return min(series.parent.glob("*.energy.h5"), default=None) or \
        min(series.parent.glob(".*.energy.h5.replaced"), default=None)


def by_cistern(series):
    """An iteration that is damaged maps to REFUSED; if they cannot even be listed, None does."""
    def read(source, id):
        try:
            with source[id] as iteration:
                return stamps_in(iteration)
        except cistern.Error:
            return REFUSED

    try:
        if history_of(series):
            with cistern.open_file(series.with_suffix(".energy.h5")) as history:
                return batches_in(history)
        source = cistern.Series(series)
        return {id: read(source, id) for id in source}
    except cistern.NotFoundError:
        return {}
    except cistern.Error:
        return {None: REFUSED}


def files_of(series, torn=()):
    """Without those of the `torn` iterations, on which libhdf5 might crash."""
    return sorted({*series.parent.glob("*.h5")} - {Path(f"{series}_{id}.h5") for id in torn})


def by_h5py(series, torn=()):
    """It leaves out the files that h5py refuses to open."""
    state = {}
    for path in files_of(series, torn):
        try:
            file = h5py.File(path, "r")
        except OSError:
            continue
        with file:
            state.update(batches_in(file) if path == history_of(series) else
                         {int(id): stamps_in(group) for id, group in file["data"].items()})
    return state


def check_files(programs, files):
    """`cistern check` and h5dump must accept them all."""
    files = list(files)
    for command in ([programs / "cistern", "check"], ["h5dump", "-A"]):
        result = subprocess.run([*command, *files], capture_output=True, text=True, timeout=900)
        assert result.returncode == 0, result.stdout[-300:] + result.stderr
