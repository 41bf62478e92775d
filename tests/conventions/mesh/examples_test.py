"""Runs a mesh example straight through, and with restarts on other rank counts, and compares.

usage: examples_test.py advection|diffusion PROGRAM
"""

import os
import subprocess
import sys
import tempfile

import h5py
import numpy as np


def run(series, *legs):
    for ranks, last_step in legs:
        subprocess.run([os.environ["CISTERN_TEST_MPIEXEC"], "-n", str(ranks), sys.argv[2],
                        series, str(last_step)], check=True, timeout=200)


def iteration(series, step):
    return h5py.File(f"{series}_{step}.h5", "r")[f"data/{step}"]


def heat(group):
    """The integral of the temperature, with each cell cut into triangles."""
    mesh = group["mesh"]
    points, ids, offsets = (mesh[name][:] for name in ("points", "connectivity", "offsets"))
    temperature = group["temperature"][:]
    total = 0
    for begin, end in zip(offsets, offsets[1:]):
        for last in range(begin + 2, end):
            nodes = ids[[begin, last - 1, last]]
            area = np.linalg.norm(np.cross(*(points[nodes[1:]] - points[nodes[0]]))) / 2
            total += area * temperature[nodes].mean()
    return total


def diffusion():
    run("straight", (2, 200))
    run("restarted", (3, 60), (1, 130), (4, 200))
    early, straight, restarted = (iteration(*at) for at in
                                  [("restarted", 60), ("straight", 200), ("restarted", 200)])
    for name in "points", "types", "offsets", "connectivity":
        assert np.allclose(straight["mesh"][name], restarted["mesh"][name], rtol=1e-14), name
    assert set(restarted["mesh/types"][:]) == {5, 9}
    assert set(restarted["rank"][:]) == {0, 1, 2, 3}
    assert np.allclose(straight["temperature"], restarted["temperature"], rtol=1e-11)
    assert np.isclose(heat(early), heat(restarted), rtol=1e-11)
    assert 300 < restarted["temperature"][:].max() < early["temperature"][:].max() - 50


def patches(group, level):
    """The level's patches by their first cell, whichever rank wrote them."""
    arrays = group[f"amr/level_{level}/cell_data/dye"][:].reshape(-1, 8, 8)
    boxes = group[f"amr/level_{level}/boxes"][:]
    return {(box[0], box[2]): array for box, array in zip(boxes, arrays, strict=True)}


def advection():
    run("straight", (2, 120))
    run("restarted", (3, 10), (1, 70), (4, 120))
    for level in range(3):
        straight, restarted = (patches(iteration(name, 120), level)
                               for name in ("straight", "restarted"))
        assert straight.keys() == restarted.keys()
        assert all((straight[at] == restarted[at]).all() for at in straight)

    # The finest patches follow the blob, which turns by one radian in unit time.
    assert restarted.keys() != patches(iteration("restarted", 10), 2).keys()
    (x, y), array = max(restarted.items(), key=lambda patch: patch[1].max())
    row, column = np.unravel_index(array.argmax(), array.shape)
    peak = (np.array([x + column, y + row]) + 0.5) / 128 - 0.5
    assert np.allclose(peak, 0.25 * np.array([np.cos(0.6), np.sin(0.6)]), atol=0.02), peak


with tempfile.TemporaryDirectory(dir=".") as directory:
    start = os.getcwd()
    os.chdir(directory)
    try:
        {"advection": advection, "diffusion": diffusion}[sys.argv[1]]()
    finally:
        os.chdir(start)
