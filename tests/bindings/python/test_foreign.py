"""Storage and types that only other programs write. h5py says what they hold."""

import os
import tracemalloc

import h5py
import numpy as np
import pytest

import cistern

TEXT = h5py.string_dtype()


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "main.h5"


def random_selection(random, shape, count):
    """A dataspace in which `count` elements along each axis are selected: evenly, or as unions."""
    space = h5py.h5s.create_simple(shape)
    if random.integers(2):
        blocks = [random.choice([b for b in range(1, n + 1) if n % b == 0]) for n in count]
        strides = [b + random.integers(3) for b in blocks]
        space.select_hyperslab(tuple(random.integers(3, size=len(shape))),
                               tuple(n // b for n, b in zip(count, blocks)), tuple(strides),
                               tuple(blocks))
        return space
    space.select_none()
    for flat in random.choice(np.prod(shape), np.prod(count), replace=False):
        space.select_hyperslab(np.unravel_index(flat, shape), (1,) * len(shape),
                               op=h5py.h5s.SELECT_OR)
    return space


@pytest.mark.parametrize("libver", ["earliest", "latest"])
def test_any_selection_maps_onto_any_other(path, libver):
    random = np.random.default_rng(1)
    forms = [((40,), (12,)), ((12, 15), (3, 4)), ((9, 9, 12), (2, 2, 3))]
    with h5py.File(path, "w", libver=libver) as file:
        for shape, _ in forms:
            file[f"source{len(shape)}"] = np.arange(np.prod(shape), dtype="i4").reshape(shape)
        for number in range(30):
            shape, count = forms[number % 3]
            creation = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
            creation.set_fill_value(np.array(-1, "i4"))
            source_shape, source_count = forms[random.integers(3)]
            creation.set_virtual(random_selection(random, shape, count), b".",
                                 f"source{len(source_shape)}".encode(),
                                 random_selection(random, source_shape, source_count))
            h5py.h5d.create(file.id, f"v{number}".encode(), h5py.h5t.NATIVE_INT32,
                            h5py.h5s.create_simple(shape), creation)
    with h5py.File(path) as file, cistern.open_file(path) as ours:
        for name in file:
            expected = file[name][...]
            key = tuple(slice(*sorted(random.integers(n + 1, size=2))) for n in expected.shape)
            np.testing.assert_array_equal(ours[name][...], expected, name)
            np.testing.assert_array_equal(ours[name][key], expected[key], name)


def test_a_virtual_dataset_grows_with_its_sources(path):
    endless = h5py.h5s.UNLIMITED
    with h5py.File(path, "w", libver="latest") as file:
        creation = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
        creation.set_fill_value(np.array(-1, "i4"))
        space = h5py.h5s.create_simple((0, 2), (endless, 2))
        for start, (name, rows) in enumerate([("even", 5), ("odd", 2)]):
            file.create_dataset(name, data=np.arange(2 * rows).reshape(rows, 2) + 100 * start,
                                maxshape=(None, 2))
            source = h5py.h5s.create_simple((0, 2), (endless, 2))
            source.select_hyperslab((0, 0), (1, 1), block=(endless, 2))
            space.select_hyperslab((2 * start, 0), (endless, 1), (4, 1), (2, 2))
            creation.set_virtual(space, b".", name.encode(), source)
        h5py.h5d.create(file.id, b"both", h5py.h5t.NATIVE_INT32, space, creation)
    with h5py.File(path) as file:
        assert file["both"].shape == (9, 2)
        np.testing.assert_array_equal(cistern.open_file(path)["both"][...], file["both"][...])


def test_sources_of_other_types_and_of_text(path):
    with h5py.File("part.h5", "w") as part:
        part["real"], part["text"] = [2.75, -300.0, 1e9], np.array(["a", "bc", ""], TEXT)
    with h5py.File(path, "w") as file:
        file["pad"] = np.array(["other"] * 9, TEXT)
        for name, kind in ("real", "i1"), ("text", TEXT):
            layout = h5py.VirtualLayout((3,), kind)
            layout[:] = h5py.VirtualSource("part.h5", name, (3,))
            file.create_virtual_dataset(name, layout)
    with h5py.File(path) as file, cistern.open_file(path) as ours:
        assert ours["real"].astype("f8")[...].tolist() == file["real"][...].tolist()
        assert ours["text"][...].tolist() == ["a", "bc", ""]


def test_filters_that_libhdf5_runs(path):
    values = np.arange(6000).reshape(60, 100) % 77
    with h5py.File(path, "w") as file:
        file.create_dataset("integers", data=values, chunks=(7, 30), scaleoffset=0, compression=1)
        file.create_dataset("reals", data=values / 8, chunks=(7, 30), scaleoffset=3, fillvalue=5)
        cut = file.create_dataset("cut", data=values, chunks=(30, 100), scaleoffset=0,
                                  compression=1)
        cut.id.write_direct_chunk((30, 0), b"no stream")
        cut.id.write_direct_chunk((0, 0), values[:30].tobytes(), filter_mask=3)
    with h5py.File(path) as file, cistern.open_file(path) as ours:
        for name in "integers", "reals":
            np.testing.assert_array_equal(ours[name][3:, 11:], file[name][3:, 11:])
        with pytest.raises(cistern.FormatError, match=r"the chunk at \[30, 0\]"):
            ours["cut"][30:]


def test_raw_files_are_found_beside_their_file(path):
    values = np.arange(12.0).reshape(3, 4)
    with h5py.File(path, "w") as file:
        file.create_dataset("x", data=values, external=[("a.bin", 3, 20), ("b.bin", 0, 99)])
    os.mkdir("run")
    for name in "main.h5", "a.bin":
        os.rename(name, f"run/{name}")
    np.testing.assert_array_equal(cistern.open_file("run/main.h5")["x"][:, 1:], values[:, 1:])


def test_text_of_variable_length_within_structures_and_arrays(path):
    table = np.array([(1, "inlet", ("", "µm")), (2, "", ("long text", "b"))],
                     [("id", "i4"), ("name", TEXT), ("pair", TEXT, (2,))])
    with h5py.File(path, "w") as file:
        file["table"] = file.attrs["table"] = table
        file.create_dataset("pairs", (1,), np.dtype((TEXT, (2,))))
    with cistern.open_file(path) as ours:
        for name in table.dtype.names:
            assert ours["table"][...][name].tolist() == table[name].tolist()
            assert ours["table"][name].tolist() == table[name].tolist()
        assert ours["table"][1]["pair"].tolist() == ["long text", "b"]
        assert ours["pairs"][...].tolist() == [["", ""]]
        assert ours.attrs["table"]["name"].tolist() == [b"inlet", b""]


def test_many_elements_cannot_share_one_long_text(path):
    with h5py.File(path, "w") as file:
        texts = file.create_dataset("x", data=np.array(["x" * 2**20] + [""] * 9999, TEXT))
        start = texts.id.get_offset()
    with open(path, "r+b") as raw:
        raw.seek(start)
        raw.write(raw.peek(16)[:16] * 10000)
    with pytest.raises(cistern.UnsupportedError, match="larger than its file"):
        cistern.open_file(path)["x"][...]


def test_text_without_a_dataspace_is_empty(path):
    with h5py.File(path, "w") as file:
        file.attrs["units"] = h5py.Empty("S1")
    assert cistern.open_file(path).attrs["units"] == ""


def test_a_fill_value_with_ascii_text(path):
    kind = np.dtype([("n", "i4"), ("wind", "S6")])
    with h5py.File(path, "w") as file:
        file.create_dataset("table", (2,), kind, fillvalue=np.array((9, b"none"), kind)[()])
    table = cistern.open_file(path)["table"]
    assert table[...].tolist() == [(9, b"none")] * 2 and table.fill["n"] == 9


def test_one_long_text_does_not_widen_a_whole_table(path):
    table = np.array([(row, "short") for row in range(20000)], [("row", "i4"), ("note", TEXT)])
    table["note"][7] = "x" * 20000
    with h5py.File(path, "w") as file:
        file["table"] = table
    tracemalloc.start()
    found = cistern.open_file(path)["table"][...]
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found.tolist() == table.tolist() and peak_bytes < 40e6


def test_complex_numbers_of_half_precision(path):
    pairs = np.array([(1.5, -2), (0, 7)], [("r", "f2"), ("i", "f2")])
    kind = h5py.h5t.py_create(pairs.dtype)
    with h5py.File(path, "w") as file:
        space = h5py.h5s.create_simple(pairs.shape)
        h5py.h5d.create(file.id, b"z", kind, space).write(space, space, pairs, kind)
        h5py.h5a.create(file.id, b"z", kind, space).write(pairs, kind)
    ours = cistern.open_file(path)
    assert ours["z"][...].tolist() == ours.attrs["z"].tolist() == pairs.tolist()
    assert ours["z"].astype(complex)[...].tolist() == [1.5 - 2j, 7j]


def test_a_group_has_its_members_under_each_of_its_names(path):
    with h5py.File("other.h5", "w") as other:
        other["sub/x"] = other["y"] = 1
    with h5py.File(path, "w") as file:
        file["first/sub/x"] = file["first/y"] = 1
        file["first/lost"] = h5py.SoftLink("/nowhere")
        file["hard"], file["soft"] = file["first"], h5py.SoftLink("/first")
        file["external"] = h5py.ExternalLink("other.h5", "/")
        file.create_group("empty")
    ours = cistern.open_file(path)
    for name in "first", "hard", "soft", "external", "./first":
        assert list(ours[name]) == ["sub", "y"] and list(ours[name]["sub"]) == ["x"]
        assert ours[name].datasets() == ["sub/x", "y"] and ours[name].groups() == ["sub"]
    assert list(ours["empty"]) == []
