"""Judges with h5py what test-c has written.

usage: check_files.py PREFIX RANKS...   The files of a run on n ranks are in PREFIXn.
"""

import contextlib
import pathlib
import sys

import h5py
import numpy as np
from numpy.testing import assert_array_equal as same


@contextlib.contextmanager
def iteration(directory, series, number=1):
    with h5py.File(directory / f"{series}_{number}.h5") as file:
        yield file[f"data/{number}"]


def check_tiles(step, ranks):
    z, y, x = np.indices((2, 3 * ranks, 5))
    field = 10000.0 * z + 100 * y + x
    expected = {
        "tiled": field, "tiled_at": field, "mirrored": field[..., ::-1],
        "mirrored_copy": field[..., ::-1], "slice": field[1, :, 3],
        "coarse": field.mean(axis=(0, 2), keepdims=True),
        "placed": np.concatenate([field, np.full_like(field[:1], -7)]),
    }
    for name, values in expected.items():
        same(step[name][()], values, name)
    assert step["tiled"].chunks == (1, 2, 4)
    assert (step["mirrored_copy"].dtype, step["mirrored_copy"].compression) == ("f4", "gzip")


def check_rows(step, ranks):
    numbers = 100 * np.arange(ranks)[:, None] + np.arange(12)
    expected = {
        "uneven": [number for rank in range(ranks) for number in numbers[rank, :rank]],
        "leading/a": numbers[:, :6].reshape(-1, 3), "leading/b": numbers[:, 6:].reshape(-1, 3),
        "trailing/a": numbers[:, ::2].reshape(-1, 3), "trailing/b": numbers[:, 1::2].reshape(-1, 3),
        "odd": numbers[:, 1::2].reshape(-1, 3), "odd_flat": numbers[:, 1::2].ravel(),
        "indexed": [1, *numbers[::-1, 0]], "indexed_rows": [[3, 4, 5], *numbers[::-1, :3]],
    }
    for name, values in expected.items():
        same(step[name][()], values, name)
    assert (step["scalar"].shape, step["scalar"][()]) == ((), 7)


def check_types(step, ranks):
    first = {f"i{size}": -2 ** (8 * size - 1) for size in (1, 2, 4, 8)}
    first |= {f"u{size}": 2 ** (8 * size) - 1 for size in (1, 2, 4, 8)}
    first |= dict.fromkeys(["f2", "f4", "f8", "longdouble"], -2.5)
    first |= dict.fromkeys(["c8", "c16", "clongdouble"], -2.5 + 3j)
    first |= dict.fromkeys(["bool1", "bool2", "bool4", "bool8"], False)
    for name, value in first.items():
        pair = np.array([value, 1], bool if name.startswith("bool") else name)
        assert step[name].dtype == step[name].attrs["pair"].dtype == pair.dtype, name
        same(step[name][()], np.tile(pair, ranks), name)
        same(step[name].attrs["pair"], pair, name)

    particles = step["particles"][()]
    same(particles["tag"], [b"ab", b"c"] * ranks)
    same(particles["velocity"][-2:], np.arange(1, 13).reshape(2, 2, 3))
    same(particles["alive"], [1, 0] * ranks)
    same(particles["phase"], [1 + 2j, 3 - 4j] * ranks)
    same(step["phases"][()], particles["phase"])
    assert step["particles"].attrs["last"] == particles[1]
    same(step["swapped"][()], [0x0201] * ranks)
    same(step["truth"][()], [True, False, True] * ranks)
    same(step["mask"][()].view("u1"), [1, 0, 1] * ranks)
    same(step["mask"].attrs["nested"]["flags"].view("u1"), [1, 0, 1])
    same(step["words"].asstr()[()], ["", "größe"] + ["", "x"] * (ranks - 1))
    same(step.attrs["matrix"], [[1, 4], [2, 5], [3, 6]])
    assert step.file.attrs["seed"] == 300 and "seed" not in step.attrs
    assert step["a/group"].attrs["note"].decode() == 'it\'s "µm"'
    same(step["a/group"].attrs["axes"], [b"r", b"theta"])


def check_meshes(step, ranks):
    ids = np.arange(2 * ranks + 2)
    same(step["strip/points"][()], np.stack([ids // 2, ids % 2, 0 * ids], axis=1))
    same(step["strip/types"][()], [9, 5] * ranks)
    same(step["strip/connectivity"][()].reshape(ranks, 7),
         2 * np.arange(ranks)[:, None] + [0, 2, 3, 1, 0, 1, 2])
    same(step["id"][()], ids)
    same(step["flux"][-2:], [[ranks - 1, 1, 2], [ranks - 1, 4, 5]])

    amr = step["amr"]
    base = 100 * np.arange(ranks)[:, None]
    same(amr.attrs["refinement_ratios"], [2, 4])
    same(amr.attrs["origin"], [-1, 5])
    same(amr["level_1/boxes"][()], [[1, 3, 4 * rank, 4 * rank, 0, 0] for rank in range(ranks)])
    same(amr["level_0/cell_data/rho"][()], (base + [6, 7, 8, 11, 12, 13]).ravel())
    same(amr["level_0/cell_data/v"][()], (base + np.arange(12)).reshape(-1, 2))
    same(amr["level_1/cell_data/v"][()], (base + [0, 3, 1, 4, 2, 5]).reshape(-1, 2))


def check_openpmd(step, ranks):
    assert step.file.attrs["author"] == b"A. Author"
    assert [step.attrs[name] for name in ("time", "dt", "timeUnitSI")] == [1.5, 0.5, 1e-9]
    field = step[step.file.attrs["meshesPath"].decode()]["E"]
    for name, value in {"axisLabels": [b"y", b"x"], "gridSpacing": [0.5, 2], "gridUnitSI": 1e-6,
                        "gridGlobalOffset": [-1, 3], "unitDimension": range(1, 8),
                        "timeOffset": 0.25}.items():
        same(field.attrs[name], value, name)
    same(field["x"].attrs["position"], [0, 0.5])
    same(field["x"][()], [[rank, 1, 2, 3, 4] for rank in range(ranks)])
    assert (field["x"].attrs["unitSI"], field["y"].attrs["value"]) == (10, 8)
    ions = step[step.file.attrs["particlesPath"].decode()]["ions"]
    same(ions["id"][()], range(3 * ranks))
    assert (ions["position/x"].attrs["unitSI"], ions["mass"].attrs["value"]) == (1e-3, 4)
    same(ions["particlePatches/offset/x"][()], np.arange(2 * ranks) / 2)
    same(ions["particlePatches/extent/y"][()], [2] * 2 * ranks)


def check_changes(step, ranks):
    assert set(step) == {"grown", "kept"}
    assert "gone" not in step["kept"].attrs and "gone" not in step.file.attrs
    same(step["grown"][()], np.full((4, 5), 9))


def check_many(step, ranks):
    assert len(step) == 1000
    assert (step["d999"].shape, step["d999"].compression) == ((50 * ranks,), "gzip")


def check_hints(step, ranks):
    for name in "ab":
        same(step[name][()], range(ranks))
        assert step[name].chunks == (1,)


def check_run(directory, ranks):
    for series, check in [("placements", check_tiles), ("placements", check_rows),
                          ("types", check_types), ("meshes", check_meshes),
                          ("openpmd", check_openpmd), ("changes", check_changes),
                          ("many", check_many), ("hints", check_hints)]:
        with iteration(directory, series) as step:
            check(step, ranks)
    with iteration(directory, "changes", 2) as step:
        same(step["kept"][()], range(ranks))
    for series, numbers in {"errors": [2], "outlived": [1], "abandoned": [], "late": [],
                            "restart": [10, 30]}.items():
        names = sorted(path.name for path in directory.glob(f"{series}_*.h5"))
        assert names == [f"{series}_{number}.h5" for number in numbers], names


if __name__ == "__main__":
    for count in sys.argv[2:]:
        check_run(pathlib.Path(sys.argv[1] + count), int(count))
