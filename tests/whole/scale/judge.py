"""Judges the files of random programs: judge.py DIRECTORY stock|plugins.

DIRECTORY/SEED holds the model's listing ID.expected of each iteration, and a series for each route.
"""
import importlib
import pathlib
import subprocess
import sys

import h5py


def listing(iteration):
    """The lines that ModelIteration::listing gives for the same contents."""
    objects = [("", iteration)]
    iteration.visititems(lambda name, item: objects.append((name, item)))
    for name, item in objects:
        if isinstance(item, h5py.Dataset):
            yield f"dataset {name} {item.dtype} {list(item.shape)} {item[()].tobytes().hex()}"
        elif name:
            yield f"group {name}"
        for key, value in item.attrs.items():
            if key != "cisternRun":  # The programs in shared/ judge what that mark is for.
                yield f"attribute {name}@{key} {value}"


def series_agrees(route):
    """Whether h5py finds the model's iterations, and no others."""
    expected = {path.stem: sorted(path.read_text().splitlines())
                for path in route.parent.glob("*.expected")}
    found = {}
    try:
        for path in (path for path in route.iterdir() if path.suffix != ".sub"):
            with h5py.File(path, "r") as file:
                found.update({key: sorted(listing(group)) for key, group in file["data"].items()})
    except (OSError, RuntimeError, KeyError) as error:
        print(f"h5py cannot read {route}: {error}", file=sys.stderr)
        return False
    if found != expected:
        lines = [{f"{key}: {line}" for key in side for line in side[key]}
                 for side in (found, expected)]
        print(f"h5py finds the iterations {list(found)} in {route}, and differs in",
              *sorted(line[:200] for line in lines[0] ^ lines[1]), sep="\n  ", file=sys.stderr)
    return found == expected


def h5diff_agrees(route):
    """Whether a route's files are like those of the route `direct`."""
    others = [] if route.name == "direct" else route.glob("*.h5")
    for path in others:
        command = ["h5diff", route.with_name("direct") / path.name, path, "/data"]
        result = subprocess.run(command, capture_output=True, text=True)
        if result.returncode != 0:
            print(*command, "finds differences:", result.stdout, result.stderr, file=sys.stderr)
            return False
    return True


def main(directory, kind):
    if kind == "plugins":
        importlib.import_module("hdf5plugin")
    routes = sorted(path for path in pathlib.Path(directory).glob("*/*") if path.is_dir())
    passes = routes and all([series_agrees(route) for route in routes])
    # h5diff has no plugins.
    return 0 if passes and (kind == "plugins" or all(map(h5diff_agrees, routes))) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
