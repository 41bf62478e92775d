"""What the tests of damage share: writing, harming and running the program."""

import json
import os
import subprocess

import h5py
import numpy as np
from mpi4py import MPI

import cistern

ENVIRONMENT = {key: value for key, value in os.environ.items()
               if not key.startswith(("OMPI_", "PMIX_")) or key.startswith("OMPI_ALLOW")}


def values(seed, count=20000):
    return np.random.default_rng(seed).random(count)


def collector(name, access="create", **options):
    return cistern.Collector(MPI.COMM_SELF, name, access, **options)


def commit(out, number, **options):
    with out.begin(number) as step:
        step.write("u", values(number), **options)


def is_right(name, number):
    return np.array_equal(cistern.Series(name)[number]["u"][...], values(number))


def overwrite(path, offset, data):
    with open(path, "r+b") as file:
        file.seek(offset)
        file.write(data)


def flip(path, offset, bit=0):
    with open(path, "rb") as file:
        file.seek(offset)
        byte = file.read(1)[0]
    overwrite(path, offset, bytes([byte ^ 1 << bit]))


def flip_value(path, value):
    """Flips a bit of the one place that has this number."""
    with open(path, "rb") as file:
        flip(path, file.read().index(value.tobytes()) + 6)


def header_of(path, name):
    with h5py.File(path) as file:
        return h5py.h5o.get_info(file[name].id).addr


def program(*words, status=0):
    done = subprocess.run([os.environ["CISTERN"], *map(str, words)], capture_output=True, text=True,
                          env=ENVIRONMENT, timeout=60)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def check(path, status=0):
    return json.loads(program("check", "--json", path, status=status))


def assert_sealed_and_sound(path):
    report = check(path)
    assert report["files"] > 0 and report["unsealed"] == report["damaged"] == []
