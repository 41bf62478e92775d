"""With `write`, h5py makes a series. With `read`, the reader-only build is tried on it."""

import importlib.util
import pathlib
import subprocess
import sys

import numpy as np

FIELD = np.arange(60_000.).reshape(200, 300)


def write():
    import h5py
    for number in (0, 10):
        with h5py.File(f"sim_{number}.h5", "w", libver="latest") as file:
            step = file.create_group(f"data/{number}")
            step.attrs["title"] = "µ"
            step.create_dataset("u", data=FIELD + number, chunks=(20, 30), compression="gzip")
    with h5py.File("other.h5", "w") as file:
        file["plain"] = [1, 2, 3]
        file.create_dataset("scaled", data=np.arange(100), scaleoffset=0)


def refusal(work):
    import cistern
    try:
        work()
    except cistern.Error as error:
        assert "reader-only build" in str(error), error
        return type(error).__name__


def command(*words):
    return subprocess.run(["cistern", *words], capture_output=True, text=True, timeout=60)


def read():
    import cistern
    import xarray
    assert not importlib.util.find_spec("mpi4py") and not importlib.util.find_spec("h5py")

    series = cistern.Series("sim")
    assert list(series) == [0, 10] and series[10].attrs["title"] == "µ"
    assert np.array_equal(series[10]["u"][...], FIELD + 10)
    assert np.array_equal(xarray.open_dataset("sim", engine="cistern").u, [FIELD, FIELD + 10])
    other = cistern.open_file("other.h5")
    assert list(other["plain"][...]) == [1, 2, 3]
    assert refusal(lambda: other["scaled"][...]) == "MissingFilterError"
    assert refusal(lambda: cistern.Collector(None, "out", "create")) == "UsageError"
    assert refusal(lambda: series.remove(0)) == "UsageError"
    maps = pathlib.Path("/proc/self/maps").read_text()
    assert "libhdf5" not in maps and "libmpi" not in maps

    assert command("latest", "sim").stdout == "10\n"
    for words in (["ls", "sim"], ["check", "sim"], ["stats", "sim"], ["xdmf", "sim"],
                  ["plot", "sim", "u", "-o", "u.png"]):
        assert command(*words).returncode == 0, words
    pruning = command("prune", "sim", "--keep", "1")
    assert pruning.returncode == 2 and "reader-only build" in pruning.stderr
    assert list(series) == [0, 10]


if __name__ == "__main__":
    {"write": write, "read": read}[sys.argv[1]]()
