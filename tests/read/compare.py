"""Compares what Cistern has read from some files, as files_test.cpp records it, with h5py."""

import collections
import importlib.util
import sys

import h5py
import numpy as np

HAS_PLUGINS = importlib.util.find_spec("hdf5plugin") is not None
if HAS_PLUGINS:
    import hdf5plugin  # noqa: F401

BUILT_IN = {1, 2, 3, 4, 5, 6}
DECODED_BY_CISTERN = BUILT_IN | {32004, 32015}


def text(digits):
    return bytes.fromhex(digits).decode()


def filters(item):
    if not isinstance(item, h5py.Dataset):
        return set()
    properties = item.id.get_create_plist()
    return {properties.get_filter(i)[0] for i in range(properties.get_nfilters())}


def is_unreadable(dtype):
    """References, sequences, and variable strings inside other types."""
    return dtype.hasobject and h5py.check_string_dtype(dtype) is None


def same(found, expected):
    if expected.dtype.names:
        return all(same(found[name], expected[name]) for name in expected.dtype.names)
    return np.array_equal(found, expected, equal_nan=expected.dtype.kind in "fc")


def compare(stored, shape, dtype, data):
    if isinstance(stored, h5py.Empty):
        return shape == [0] and not data
    stored = np.asarray(stored)
    if dtype == "str":
        expected = [s.encode() if isinstance(s, str) else s for s in stored.flat]
        found = [bytes.fromhex(word) for word in data.split(",")[:-1]]
        return shape == list(stored.shape) and found == expected
    return same(np.frombuffer(bytes.fromhex(data), eval(dtype)).reshape(
        shape + list(eval(dtype).shape)), stored)


def check(f, path, name, shape, dtype, data):
    item = f[path or "/"]
    if dtype == "refused":
        stored_type = item.attrs.get_id(name).dtype if name else item.dtype
        return (name or path) in text(data) and (
            is_unreadable(stored_type) or (not name and filters(item) - DECODED_BY_CISTERN))
    if not name and filters(item) - BUILT_IN - {32000} and not HAS_PLUGINS:
        print("not compared, for lack of hdf5plugin:", f.filename, path)
        return True
    return compare(item.attrs[name] if name else item[()], eval(shape), dtype, data)


def everything(f):
    found = {("", name) for name in f.attrs}

    def note(path, item):
        found.update((path, name) for name in item.attrs)
        if isinstance(item, h5py.Dataset):
            found.add((path, ""))

    f.visititems(note)
    return found


def main():
    records = collections.defaultdict(dict)
    with open(sys.argv[1]) as lines:
        for line in lines:
            file, path, name, *rest = line.rstrip("\n").split("\t")
            records[file][text(path), text(name)] = rest
    faults = []
    for file, items in records.items():
        with h5py.File(file, "r") as f:
            faults += [("not listed", file, key) for key in everything(f) - items.keys()]
            faults += [("differs", file, key, dtype, text(data) if dtype == "refused" else "")
                       for key, (shape, dtype, data) in items.items()
                       if not check(f, *key, shape, dtype, data)]
    for fault in faults:
        print(*fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
