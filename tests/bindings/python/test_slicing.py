"""Indexing a dataset gives what indexing the array gives, and reads little else."""

import tracemalloc

import h5py
import numpy as np
import pytest

import cistern
from cistern import _selection

SHAPES = [(), (37,), (0, 3), (11, 7), (5, 13, 8), (3, 4, 6, 5)]


def counting(shape):
    return np.arange(np.prod(shape, dtype=int), dtype="i4").reshape(shape)


@pytest.fixture(scope="module")
def datasets(tmp_path_factory):
    """Pairs of a dataset and its array."""
    path = tmp_path_factory.mktemp("slicing") / "file.h5"
    arrays = {}
    with h5py.File(path, "w") as file:
        for shape in SHAPES:
            chunks = tuple(extent // 3 + 1 for extent in shape)
            storages = [{}, {"chunks": chunks}, {"chunks": chunks, "compression": "gzip"}]
            for storage in storages if shape and all(shape) else storages[:1]:
                name = str(len(arrays))
                arrays[name] = counting(shape)
                file.create_dataset(name, data=arrays[name].astype(">i4"), **storage)
        arrays["of arrays"] = counting((7, 4, 2, 3))
        file.create_dataset("of arrays", (7, 4), ("i4", (2, 3)))[...] = arrays["of arrays"]
    reader = cistern.open_file(path)
    return [(reader[name], array) for name, array in arrays.items()]


def random_key(random, shape):
    """Most are valid."""
    key, axis = [], 0
    points = int(random.integers(0, 9))
    while axis < len(shape) and random.random() < 0.9:
        extent = shape[axis]
        kind = random.choice(["int", "slice", "array", "table", "mask", "other"],
                             p=[0.17, 0.35, 0.2, 0.08, 0.07, 0.13])
        axis += kind != "other"
        if kind == "int":
            key.append(random.choice([int, np.int16, np.array])(random.integers(-extent - 1,
                                                                                extent + 1)))
        elif kind == "slice":
            ends = [None, None, *random.integers(-extent - 2, extent + 3, 3).tolist()]
            key.append(slice(random.choice(ends), random.choice(ends),
                             random.choice([None, None, None, 1, 2, 3, 7, -1, -2, -5])))
        elif kind == "array":
            key.append(random.choice([list, np.array])(
                random.integers(-extent, max(extent, 1), points)))
        elif kind == "table":
            key.append(random.integers(0, max(extent, 1), (2, 1)).astype("u1"))
        elif kind == "mask":
            covered = shape[axis - 1:axis + int(random.integers(0, 2))]
            key.append(random.random(covered) < 0.4)
            axis += len(covered) - 1
        else:
            key.append(random.choice([None, None, ..., ..., True, False]))
            if key[-1] is ...:
                axis = int(random.integers(axis, len(shape) + 1))
    return key[0] if len(key) == 1 else tuple(key)


@pytest.mark.filterwarnings("error::DeprecationWarning")  # Bad indices into an empty result.
@pytest.mark.parametrize("limits", [None, (8, 24, 64), (1, 100, 300)])
def test_random_keys_agree_with_numpy(datasets, limits, monkeypatch):
    if limits:  # Small datasets are then cut up as large ones are.
        for setting, limit in zip(["_GAP_BYTES", "_BUFFERED_BYTES", "DIRECT_BYTES"], limits):
            monkeypatch.setattr(_selection, setting, limit)
    random = np.random.default_rng(sum(limits or ()))
    for dataset, array in datasets:
        for _ in range(40):
            key = random_key(random, array.shape)
            try:
                expected = array[key]
            except (IndexError, DeprecationWarning):
                with pytest.raises(IndexError):
                    dataset[key]
                continue
            try:
                found = dataset[key]
            except IndexError:  # NumPy checks no bounds where it needs no element.
                assert expected.size == 0, key
                continue
            assert (type(found), found.dtype) == (type(expected), expected.dtype), key
            assert found.shape == expected.shape and np.array_equal(found, expected), key

            padded = np.full([2 * extent + 1 for extent in expected.shape], -1, ">f8").T.copy().T
            target = padded[(*[slice(-2, None, -2)] * expected.ndim, ...)]
            dataset.read_into(target, key)
            assert np.array_equal(target, expected), key
            assert np.count_nonzero(padded != -1) == expected.size, key


@pytest.mark.parametrize("key", [1.5, [0.5], (0, 0, 0), (..., ...), 11, -12, [0, 11], {1}, [True],
                                 np.array([2**63], "u8"), ([0, 1], [0, 1, 2])])
def test_bad_keys_are_index_errors(datasets, key):
    dataset = next(dataset for dataset, array in datasets if array.shape == (11, 7))
    with pytest.raises(IndexError):
        dataset[key]


def test_datasets_behave_as_arrays(datasets):
    for dataset, array in datasets:
        assert (dataset.shape, dataset.size, dataset.nbytes) == (array.shape, array.size,
                                                                 array.nbytes)
        assert np.array_equal(np.asarray(dataset, float), array)
        if array.ndim:
            assert [row.tolist() for row in dataset] == array.tolist()


def bytes_read():
    with open("/proc/self/io") as counters:
        return int(counters.readline().split()[1])


@pytest.mark.parametrize("storage", [{}, {"chunks": (40, 50, 60), "compression": "lzf"}])
def test_reads_take_little_more_than_is_asked_for(tmp_path, storage):
    array = counting((400, 150, 180))  # 43 MB.
    with h5py.File(tmp_path / "file.h5", "w") as file:
        file.create_dataset("a", data=array, **storage)
    dataset = cistern.open_file(tmp_path / "file.h5")["a"]

    for key in [np.s_[::399], np.s_[[3, 390], 5:9], np.s_[[0, 399], [0, 149], [179, 0]]]:
        before = bytes_read()
        assert np.array_equal(dataset[key], array[key])
        assert bytes_read() - before < dataset.stored_bytes / 4, key

    points = tuple(np.random.default_rng(1).integers(0, extent, 3000) for extent in array.shape)
    lines = np.s_[points[0][:99], :, points[2][:99]]
    for key in [np.s_[::2, ::3, ::-7], points, lines, ...]:
        tracemalloc.start()
        found = dataset[key]
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert np.array_equal(found, array[key])
        assert peak < found.nbytes + array.nbytes / 2.5
