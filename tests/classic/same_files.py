"""same_files.py EXPECTED FOUND: two directories hold the same objects, types, shapes and values."""

import sys
from pathlib import Path

import h5py


def type_of(identifier):
    """HDF5's own comparison of types ignores the order of an enumeration's members."""
    stored = identifier.get_type()
    is_enum = isinstance(stored, h5py.h5t.TypeEnumID)
    count = stored.get_nmembers() if is_enum else 0
    return stored.copy(), [stored.get_member_name(index) for index in range(count)]


def plain(value):
    return value.tolist() if hasattr(value, "tolist") else repr(value)


def values_of(dataset):
    kind = h5py.check_ref_dtype(dataset.dtype)
    if kind is None:
        return plain(dataset[()])
    target = dataset.file[dataset[0]]
    return target.name, plain(target[dataset[0] if kind is h5py.RegionReference else ()])


def facts_of(path):
    facts = {}

    def add(name, item):
        facts[name, "kind"] = type(item)
        for key in item.attrs:
            attribute = item.attrs.get_id(key)
            facts[name, "attribute", key] = (type_of(attribute), attribute.shape,
                                             plain(item.attrs[key]))
        if isinstance(item, h5py.Dataset):
            facts[name, "type"] = type_of(item.id)
            facts[name, "shape"] = item.shape, item.maxshape, item.chunks is None
            facts[name, "filters"] = item.shuffle, item.compression, item.compression_opts
            facts[name, "values"] = values_of(item)

    with h5py.File(path, "r") as file:
        add("/", file)
        file.visititems(add)
    return facts


expected_files = sorted(Path(sys.argv[1]).glob("*.h5"))
assert len(expected_files) == 8, expected_files
differences = []
for path in expected_files:
    expected, found = facts_of(path), facts_of(Path(sys.argv[2]) / path.name)
    differences += [f"{path.name} {key}: expected {expected.get(key)}, found {found.get(key)}"
                    for key in sorted({*expected, *found}) if expected.get(key) != found.get(key)]
sys.exit("\n".join(differences) or 0)
