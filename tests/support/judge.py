"""Runs the checks that a test program queued: judge.py DIRECTORY stock|plugins."""
import importlib
import pathlib
import sys
import traceback

import h5py
import numpy as np

import run_script


def holds(dataset, shape, type_name, expected_file):
    assert dataset.shape == shape, (dataset.name, dataset.shape, shape)
    if dataset.dtype.kind in "biufc":
        assert dataset.dtype.name == type_name, (dataset.name, dataset.dtype, type_name)
    expected = np.fromfile(expected_file, dataset.dtype).reshape(shape)
    assert np.array_equal(dataset[()], expected), (dataset.name, dataset[()], expected)


def passes(script):
    lines = script.read_text(encoding="utf-8").split("\n", 3)
    case, file, iteration, source = lines
    try:
        with h5py.File(file, "r+") as f:
            run_script.run(source, path=file, f=f, it=f["data"][iteration], holds=holds)
    except Exception:
        print(f"h5py disagrees in {case}:\n{traceback.format_exc()}", file=sys.stderr)
        return False
    return True


def main(directory, kind):
    if kind == "plugins":
        importlib.import_module("hdf5plugin")
    scripts = sorted(pathlib.Path(directory).glob(f"*.{kind}"), key=lambda path: int(path.stem))
    return 0 if all([passes(script) for script in scripts]) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
