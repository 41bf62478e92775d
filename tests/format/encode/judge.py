"""Compares a file that Cistern has laid out with its twin from libhdf5, before and after changes.

Usage: judge.py FILE TWIN SEED H5REPACK
"""
import random
import shutil
import subprocess
import sys

import h5py
import numpy as np


def raw(identifier, read):
    """The stored bytes, unconverted."""
    kind, space = identifier.get_type(), identifier.get_space()
    elements = np.zeros(space.shape, f"V{kind.get_size()}")
    if elements.size:
        read(elements, kind)
    return elements.tobytes()


def describe_attributes(item):
    found = {}
    for name in item.attrs:
        attribute = h5py.h5a.open(item.id, name.encode())
        found[name] = (attribute.get_type(), attribute.shape, raw(attribute, attribute.read))
    assert len(found) == len(item.attrs)
    return found


def describe_dataset(dataset):
    creation = dataset.id.get_create_plist()
    everything = h5py.h5s.ALL
    return (dataset.id.get_type(), dataset.shape, dataset.maxshape, dataset.chunks,
            creation.get_layout(), creation.get_fill_time(), creation.get_alloc_time(),
            [creation.get_filter(i)[:3] for i in range(creation.get_nfilters())],
            dataset.chunks and dataset.fillvalue,
            raw(dataset.id, lambda out, kind: dataset.id.read(everything, everything, out, kind)))


def compare(one, two):
    assert describe_attributes(one) == describe_attributes(two), one.name
    if isinstance(one, h5py.Dataset):
        assert describe_dataset(one) == describe_dataset(two), one.name
        return
    assert list(one) == list(two) and len(one) == len(two), one.name
    for name in one:
        link = one.get(name, getlink=True)
        if isinstance(link, h5py.ExternalLink):
            assert repr(link) == repr(two.get(name, getlink=True))
        else:
            compare(one[name], two[name])


def change_attributes(item, chance):
    share = chance.choice([0, 0.3, 1])
    for name in sorted(item.attrs):
        if chance.random() < share:
            del item.attrs[name]
    for i in range(chance.choice([0, 1, 1, 1, 12, 40])):
        item.attrs[f"new{i}"] = np.arange(chance.choice([1] * 60 + [500, 700, 9000]))
    for name in sorted(item.attrs)[:1]:
        h5py.h5a.rename(item.id, name.encode(), b"renamed")


def change_dataset(dataset, chance):
    if not dataset.chunks:
        return
    if None in dataset.maxshape:
        dataset.resize([max(1, extent + chance.randint(-extent // 2, 3))
                        for extent in dataset.shape])
        dataset.resize([extent + 2 for extent in dataset.shape])
    for _ in range(30):
        dataset[tuple(chance.randrange(extent) for extent in dataset.shape)] = 7
    dataset[tuple(extent - 1 for extent in dataset.shape)] = 9


def change(item, chance):
    change_attributes(item, chance)
    if isinstance(item, h5py.Dataset):
        change_dataset(item, chance)
        return
    share = chance.choice([0, 0.3, 1]) if item.name.count("/") > 1 else 0
    for i, name in enumerate(list(item)):
        if chance.random() < share:
            del item[name]
        elif isinstance(item.get(name, getlink=True), h5py.HardLink):
            change(item[name], chance)
            if chance.random() < 0.2:
                item.move(name, f"moved{i}")
    for i in range(chance.choice([0, 1, 1, 12, 60])):
        item[f"new{i}"] = h5py.ExternalLink("x" * chance.choice([1, 1, 1, 3000]), "/")
    item["added"] = np.arange(3)


def compare_files(one, two):
    with h5py.File(one, "r") as first, h5py.File(two, "r") as second:
        compare(first, second)


def main():
    *originals, seed, h5repack = sys.argv[1:]
    compare_files(*originals)
    changed = [shutil.copy(name, name + ".changed") for name in originals]
    for name in changed:
        with h5py.File(name, "r+", libver=("v108", "v110")) as file:
            change(file, random.Random(seed))
    compare_files(*changed)
    for name in originals:  # The copy's index has nodes of the default size, whatever ours have.
        with h5py.File(name, "r") as source, h5py.File(name + ".copy", "w") as target:
            source.copy("chunked", target)
    compare_files(*[name + ".copy" for name in originals])
    for name in originals:
        subprocess.run([h5repack, "--low=1", "--high=2", name, name + ".repacked"], check=True)
    compare_files(*[name + ".repacked" for name in originals])


if __name__ == "__main__":
    main()
