"""Compares what Cistern has read from some files, as files_test.cpp records it, with h5py."""

import collections
import importlib.util
import os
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


def is_unreadable(kind):
    """Whether an HDF5 type has references, sequences, times or opaque bytes."""
    if isinstance(kind, h5py.h5t.TypeCompoundID):
        return any(is_unreadable(kind.get_member_type(i)) for i in range(kind.get_nmembers()))
    if isinstance(kind, h5py.h5t.TypeArrayID):
        return is_unreadable(kind.get_super())
    return kind.get_class() in (h5py.h5t.REFERENCE, h5py.h5t.VLEN, h5py.h5t.OPAQUE, h5py.h5t.TIME)


def encoded(texts):
    return [each.encode() if isinstance(each, str) else each for each in texts.flat]


def same(found, expected):
    if expected.dtype.names and found.dtype.names:
        return all(same(found[name], expected[name]) for name in expected.dtype.names)
    if expected.dtype.hasobject:
        return encoded(found) == encoded(expected)
    return np.array_equal(found, expected, equal_nan=expected.dtype.kind in "fc")


def compare(stored, shape, dtype, data):
    if isinstance(stored, h5py.Empty):
        return shape == [0] and data in ("", ",")
    stored = np.asarray(stored)
    if dtype == "str":
        found = [bytes.fromhex(word) for word in data.split(",")[:-1]]
        return shape == list(stored.shape) and found == encoded(stored)
    return same(np.frombuffer(bytes.fromhex(data), eval(dtype)).reshape(
        shape + list(eval(dtype).shape)), stored)


def lacks_raw_file(item):
    return any(not os.path.exists(name) for name, _, _ in item.external or ())


def check(f, path, name, shape, dtype, data):
    item = f[path or "/"]
    stored = item.attrs.get_id(name) if name else item.id
    if dtype == "refused":
        return (name or path) in text(data) and (is_unreadable(stored.get_type()) or not name and (
            filters(item) - DECODED_BY_CISTERN or lacks_raw_file(item)))
    if dtype == "np.dtype('c32')" and not isinstance(stored.get_type(), h5py.h5t.TypeCompoundID):
        print("not compared, since h5py garbles it:", f.filename, path)
        return True
    if name:
        return compare(item.attrs[name], eval(shape), dtype, data)
    if filters(item) - BUILT_IN - {32000} and not HAS_PLUGINS:
        print("not compared, for lack of hdf5plugin:", f.filename, path)
        return True
    if (item.size or 0) > 2**24:  # files_test.cpp has the same rule.
        return eval(shape) == list(item.shape) and compare(
            item[:1], [1, *item.shape[1:]], dtype, data)
    return compare(item[()], eval(shape), dtype, data)


def check_if_possible(f, path, name, *record):
    try:
        return check(f, path, name, *record)
    except (KeyError, OSError) as error:
        print("not compared, since h5py cannot read it:", f.filename, path, name, error)
        return any(words in str(error) for words in ("version number for datatype", "conversion"))


def everything(f):
    """All attributes and datasets that h5py can open, but for the names of axes."""
    found = {("", name) for name in f.attrs}

    def note(path):
        try:
            item = f.get(path) if isinstance(f.get(path, getlink=True), h5py.HardLink) else None
        except TypeError:  # A user-defined link.
            return
        if isinstance(item, (h5py.Dataset, h5py.Group)) and "cisternAxis" not in item.attrs:
            found.update((path, name) for name in item.attrs)
            if isinstance(item, h5py.Dataset):
                found.add((path, ""))

    f.id.links.visit(lambda path: note(path.decode()))
    return found


def main():
    records = collections.defaultdict(dict)
    with open(sys.argv[1]) as lines:
        for line in lines:
            file, path, name, *rest = line.rstrip("\n").split("\t")
            records[file][text(path), text(name)] = rest
    faults = []
    for file, items in records.items():
        os.chdir(os.path.dirname(file))  # Where HDF5 looks for raw files.
        with h5py.File(file, "r") as f:
            faults += [("not listed", file, key) for key in everything(f) - items.keys()]
            faults += [("differs", file, key, dtype, text(data) if dtype == "refused" else "")
                       for key, (shape, dtype, data) in items.items()
                       if not check_if_possible(f, *key, shape, dtype, data)]
    for fault in faults:
        print(*fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
