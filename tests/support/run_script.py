"""Runs a test's script, as python.hpp describes: run_script.py PATH MODE SCRIPT."""

import contextlib
import importlib.util
import inspect
import pathlib
import sys

import h5py
import numpy as np

TOP = pathlib.Path(__file__).resolve().parents[2]


def module_beside(source):
    file = (TOP / source).with_suffix(".py")
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))  # For what the tests of a directory share.
    spec = importlib.util.spec_from_file_location(file.stem, file)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def run(script, **names):
    def call(source, name, **numbers):
        function = getattr(module_beside(source), name)
        known = {**names, **numbers}
        function(*(known[parameter] for parameter in inspect.signature(function).parameters))

    names.update(call=call, h5py=h5py, np=np, sys=sys)
    exec(script, names)


def main(path, mode, script):
    with h5py.File(path, mode) if mode else contextlib.nullcontext() as f:
        run(script, path=path, f=f)


if __name__ == "__main__":
    main(*sys.argv[1:])
