"""A small run to look at: an eddy stirs warm water in a lake of 20 by 10 km.

usage: mpirun -n RANKS python3 lake.py, which writes out/lake_*.h5
"""

import numpy as np
from mpi4py import MPI

import cistern

comm = MPI.COMM_WORLD
x = np.linspace(0, 20, 161)
y = np.array_split(5 - 5 * np.cos(np.linspace(0, np.pi, 61)), comm.size)[comm.rank]  # Stretched.
# The ranks also share half a ring around the eddy, and some floats.
radius = np.array_split(np.linspace(2, 4.5, 21), comm.size)[comm.rank]
ring = 10 + 5j + radius[:, None] * np.exp(1j * np.linspace(0, np.pi, 61))
start = 10 + 5j + radius


def turn_rate(at: np.ndarray) -> np.ndarray:
    """In radians per hour. Places are complex numbers."""
    return np.asarray(0.4 * np.exp(-abs(at - (10 + 5j))**2 / 12))


def carried(at: np.ndarray, hours: float) -> np.ndarray:
    return np.asarray(10 + 5j + (at - (10 + 5j)) * np.exp(1j * turn_rate(at) * hours))


def temperature(at: np.ndarray, hours: float) -> np.ndarray:
    return np.asarray(14 + 4 * np.tanh(carried(at, -hours).real - 10))


with cistern.Collector(comm, "out/lake", "create") as out:
    grid = x + 1j * y[:, None]
    flow = 1j * turn_rate(grid) * (grid - (10 + 5j))
    velocity = np.stack([flow.real, flow.imag], axis=-1)
    for hour in range(25):
        t, floats = temperature(grid, hour), carried(start, hour)
        with out.begin(hour) as step:
            step.set_time(hour, "h")
            step.put("x", x if comm.rank == 0 else x[:0], attrs={"units": "km"})
            step.put("y", y, attrs={"units": "km"})
            step.put("T", t, dimensions=("y", "x"), attrs={"units": "degC"})
            step.put("velocity", velocity, dimensions=("y", "x", "component"))

            step.put("ring/xc", ring.real, dimensions=("j", "i"))
            step.put("ring/yc", ring.imag, dimensions=("j", "i"))
            step.put("ring/T", temperature(ring, hour), dimensions=("j", "i"),
                     attrs={"coordinates": "xc yc"})

            step.put("floats/x", floats.real)
            step.put("floats/y", floats.imag)
