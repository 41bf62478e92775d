"""Runs random programs on shared series: run.py COUNT, with the fault shim preloaded.

The seeds are chosen as in `tests/write/collector/dice.hpp`. A program that fails prints what it
did, and leaves its directory.
"""

import os
import pathlib
import shutil
import sys
import tempfile
import traceback
import warnings

import cistern
from mpi4py import MPI

from program import Program, tally
from surroundings import Surroundings
from viewer import Viewer

CROWD = 140
"""So many files make a directory one in which a job relies on what it remembers."""


def run(seed, comm, viewer, top, crowd):
    def make_surroundings(is_large, is_on_nfs):
        return Surroundings(comm, viewer, top / f"{seed}.d", crowd if is_large else [], is_on_nfs)
    program = Program(seed, make_surroundings)
    try:
        program.run()
    except Exception:
        print(*program.log, traceback.format_exc(), sep="\n", file=sys.stderr, flush=True)
        program.world.end_children()
        comm.Abort(1)
    program.world.end_children()
    program.world.remove()


def main(count):
    comm = MPI.COMM_WORLD
    warnings.simplefilter("ignore", cistern.CisternWarning)
    top = pathlib.Path(comm.bcast(tempfile.mkdtemp(dir=".") if comm.rank == 0 else None)).resolve()
    crowd = [top / f"notes-{number}" for number in range(CROWD) if comm.rank == 0]
    for file in crowd:
        file.touch()
    viewer = Viewer() if comm.rank == 0 else None
    first = int(os.environ.get("CISTERN_TEST_SEED", 0))
    count = int(count) * int(os.environ.get("CISTERN_TEST_EFFORT", 1))
    for seed in range(first, first + count):
        run(seed, comm, viewer, top, crowd)
    if comm.rank == 0:
        viewer.end()
        shutil.rmtree(top)
        print(count, "programs:", *(f"{kind} {end} {times};" for (kind, end), times
                                    in sorted(tally.items())))
    for kind in ("begin", "commit", "view"):
        assert tally[kind, "done"] > tally[kind, "refused"] > 0 or count < 20, kind


if __name__ == "__main__":
    main(*sys.argv[1:])
