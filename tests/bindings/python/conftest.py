"""Fixtures for tests that run on every rank of one MPI job."""

import contextlib
import os
import pathlib
import shutil
import sys
import tempfile

import h5py
import numpy as np
import pytest

import cistern


@pytest.fixture(scope="session")
def comm():
    from mpi4py import MPI
    return MPI.COMM_WORLD


@pytest.fixture
def name(comm):
    """The name of a series, in a new directory that all ranks share."""
    directory = comm.bcast(tempfile.mkdtemp(dir=".") if comm.rank == 0 else None)
    yield pathlib.Path(directory).absolute() / "sim"
    comm.Barrier()
    if comm.rank == 0:
        shutil.rmtree(directory)


@pytest.fixture
def out(comm, name):
    with cistern.Collector(comm, name, "create") as collector:
        yield collector


@pytest.fixture
def judge(name):
    """Opens an iteration's group with h5py."""
    with contextlib.ExitStack() as files:
        def open_iteration(number):
            file = files.enter_context(h5py.File(f"{name}_{number}.h5", "r", locking=False))
            return file[f"data/{number}"]
        yield open_iteration


def pytest_configure(config):
    config.addinivalue_line("filterwarnings", "error::cistern.CisternWarning")


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    """A rank that fails has left a collective call out, so the others would wait for ever."""
    report = (yield).get_result()
    mpi = sys.modules.get("mpi4py.MPI")
    if report.failed and mpi and mpi.COMM_WORLD.size > 1:
        os.write(2, f"rank {mpi.COMM_WORLD.rank}: {item.nodeid}\n{report.longreprtext}\n".encode())
        mpi.COMM_WORLD.Abort(1)


@pytest.fixture
def threads_that_read():
    """Reads a dataset in a forked child, which starts with one thread. 0 means wrong values."""
    def count(dataset, expected):
        if (child := os.fork()) == 0:
            threads = 0
            try:
                threads = np.array_equal(dataset, expected) and len(os.listdir("/proc/self/task"))
            finally:
                os._exit(threads)
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    return count
