"""Stirred heat in three dimensions: `mpirun -n 4 python3 heat.py [STEPS [CELLS [LAST]]]`.

This is the program of examples/simulation, and either continues from the other's files, on any
number of ranks. It takes STEPS steps, but none beyond step LAST, in a box of CELLS/4 x CELLS x
CELLS cells. It writes out/heat_<step>.h5 every 100 steps, when its clock says so, and at the end.
out/heat.extremes.h5 gets a row for each step.
"""

import argparse
import signal

import numpy as np
from mpi4py import MPI

import cistern
from cistern import openpmd
from heat_model import AXES, INTERIOR, TRACER, Domain, State, advance, initial_state

OUTPUT_INTERVAL = 100
CELL_METRES = 1e-3
STEP_SECONDS = 0.05
KELVIN = openpmd.Quantity(temperature=1)
GRID = openpmd.Grid([openpmd.Axis(name, position=0.5) for name in AXES], unit_si=CELL_METRES)


def own_region(domain: Domain) -> dict[str, tuple[float, float]]:
    return {name: (first, first + count)
            for name, first, count in zip(AXES, domain.offset, domain.shape)}


def save(series: cistern.Collector, domain: Domain, state: State) -> None:
    """Collective. Writes the iteration `state.step`, in the background."""
    temperature, tracers = state.temperature[INTERIOR], state.tracers
    with series.begin(state.step) as step:
        step.set_time(state.step * STEP_SECONDS, "s")
        openpmd.describe_iteration(step, time=state.step * STEP_SECONDS, dt=STEP_SECONDS)
        species = openpmd.Species(step, "tracers", len(tracers), CELL_METRES)
        species.write_patches([openpmd.Patch(len(tracers), own_region(domain))])
        species.put("id", tracers["id"])
        species.put("hottest", tracers["hottest"], KELVIN)
        for name in AXES:
            species.put_position(name, tracers[name])
        openpmd.put_mesh(step, "temperature", temperature,
                         cistern.placed(domain.cells, domain.offset), GRID, KELVIN)
        step.commit_async()  # Each put has made a copy, so the simulation may go on.
    if domain.comm.rank == 0:
        print(f"writing out/heat_{state.step}.h5", flush=True)


def record(extremes: cistern.History, domain: Domain, state: State) -> None:
    """Collective. Adds the row of `state.step`: its time, and the extremes of its temperature."""
    temperature = state.temperature[INTERIOR]
    extremes.add(state.step, time=state.step * STEP_SECONDS,
                 coldest=domain.comm.reduce(temperature.min(), MPI.MIN),
                 hottest=domain.comm.reduce(temperature.max(), MPI.MAX))


def load(file: cistern.Reader, domain: Domain, state: State) -> None:
    """Local. Reads this rank's part of an iteration, whatever number of ranks wrote it."""
    file["meshes/temperature"].read_into(state.temperature[INTERIOR],
                                         cistern.placed(domain.cells, domain.offset))
    parts = [np.empty(0, TRACER)]
    for rows in openpmd.rows_near(file, "tracers", own_region(domain)):
        near = np.empty(rows.stop - rows.start, TRACER)
        for member in ("id", "hottest", *AXES):
            record = f"position/{member}" if member in AXES else member
            near[member] = openpmd.species_component(file, "tracers", record)[rows]
        parts.append(near[np.all([domain.owns(axis, near) for axis in range(3)], axis=0)])
    state.tracers = np.concatenate(parts)


def simulate(steps: int, cells: int, last: int) -> None:
    clock = cistern.CheckpointClock(MPI.COMM_WORLD, signals=[signal.SIGUSR1, signal.SIGTERM])
    domain = Domain(MPI.COMM_WORLD, (cells // 4, cells, cells))
    with clock, cistern.Collector(domain.comm, "out/heat", "create", keep_last=3,
                                  keep_every=OUTPUT_INTERVAL) as series:
        state = initial_state(domain)
        restored = series.restore(lambda file: load(file, domain, state))
        state.step = restored or 0
        extremes = series.history("extremes")
        if restored is None:
            record(extremes, domain, state)
            save(series, domain, state)
        elif domain.comm.rank == 0:
            print(f"continuing from out/heat_{restored}.h5", flush=True)

        last = min(last, state.step + steps)
        while state.step < last:
            advance(domain, state)
            record(extremes, domain, state)
            due = clock.poll()
            if due.write or state.step % OUTPUT_INTERVAL == 0 or state.step == last:
                save(series, domain, state)
            if due.stop:
                break


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("steps", type=int, nargs="?", default=800)
    parser.add_argument("cells", type=int, nargs="?", default=128)
    parser.add_argument("last", type=int, nargs="?", default=10**9)
    arguments = parser.parse_args()
    if not 8 <= arguments.cells <= 4096:
        parser.error("expected 8 to 4096 cells")
    simulate(arguments.steps, arguments.cells, arguments.last)
