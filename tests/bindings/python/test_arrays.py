"""Every array is stored as it is indexed, with no needless copy, or refused."""

import gc
import tracemalloc
import weakref

import numpy as np
import pytest

import cistern
from cistern import mesh, openpmd

NESTED = np.dtype([("flag", "?"), ("inner", [("x", ">f8"), ("n", "<i2", (2, 3))], 2),
                   ("name", "S5"), ("z", ">c8")], align=True)
GAPPED = np.dtype({"names": ["b", "a"], "formats": [">u4", "f2"], "offsets": [9, 1],
                   "itemsize": 16})
DTYPES = [np.dtype(each) for each in (
    "?", "i1", "<u2", ">i4", ">u8", "<f2", ">f2", ">f4", "f8", "g", "c8", ">c16", "G", "S3", NESTED,
    GAPPED, [("a", "u1"), ("b", ">f8")])]


def fill(array, random):
    for name in array.dtype.names or ():
        fill(array[name], random)
    if not array.dtype.names:
        numbers = random.integers(0, 2 if array.dtype == bool else 120, array.shape)
        array[...] = numbers * (1 + 2j) if array.dtype.kind == "c" else numbers


def random_view(random, dtype, shape):
    """An array of this shape with strides of any sign and order, some of them 0."""
    order = random.permutation(len(shape))
    steps = random.choice([1, 1, 2, -1, -3, 0], len(shape))
    extents = [extent * abs(step) or 1 for extent, step in zip(shape, steps)]
    memory = np.zeros(1 + np.prod(extents) * dtype.itemsize, "u1")[1:]  # Not aligned.
    base = memory.view(dtype).reshape([extents[axis] for axis in order])
    fill(base, random)
    view = base.transpose(np.argsort(order))[tuple(slice(None, None, s or 1) for s in steps)]
    return np.broadcast_to(view, shape)


def assert_same(found, expected, what):
    assert found.dtype.names == expected.dtype.names, what
    for name in expected.dtype.names or ():
        assert_same(found[name], expected[name], what)
    if not expected.dtype.names:
        assert found.dtype == expected.dtype.newbyteorder("="), what
        assert np.array_equal(found, expected), what


@pytest.mark.parametrize("options", [{}, {"compression": "gzip", "checksum": True},
                                     {"engine": "mpio"}])
def test_any_strides_and_types(comm, name, judge, options):
    random = np.random.default_rng(len(options))
    expected = {}
    with cistern.Collector(comm, name, "create", **options) as out, out.begin(0) as step:
        for number, dtype in enumerate(DTYPES * 3):
            shape = tuple(random.permutation([2, 3, 5, 7])[:random.integers(1, 5)])
            kind = number // len(DTYPES)
            axis = len(shape) - 1 if kind == 1 else 0
            parts = [random_view(random, dtype, np.add(shape, np.eye(len(shape), dtype=int)[axis]
                                                       * rank)) for rank in range(comm.size)]
            whole = np.concatenate(parts, axis, dtype=dtype)
            if kind == 0:
                block = None
            elif kind == 1:
                block = cistern.tiled([1] * axis + [comm.size])
            else:
                ids = random.permutation(len(whole))
                whole = whole[np.argsort(ids)]
                first = sum(map(len, parts[:comm.rank]))
                block = cistern.indexed(len(ids), ids[first:first + len(parts[comm.rank])])
            expected[f"d{number}"] = whole, parts[0]
            (step.put if number % 4 else step.write)(f"d{number}", parts[comm.rank], block,
                                                     attrs={"part": parts[0]})
    file, reader = judge(0), cistern.Series(name)[0]
    for key, (whole, part) in list(expected.items())[comm.rank::comm.size]:
        assert_same(file[key][...], whole, key)
        assert_same(file[key].attrs["part"], part, key)
        assert_same(reader[key][...], whole, key)
        target = np.zeros(whole.shape[::-1], whole.dtype).T[::-1]
        reader[key].read_into(target)
        assert np.all(target == whole), key


def test_text_lists_and_single_values(comm, out, judge):
    words = ["", "µm" * (comm.rank + 1)]
    table = np.array([("é" * comm.rank, ("a", "bc"))], [("name", ">U3"), ("tags", "U2", 2)])
    with out.begin(0) as step:
        step.write("list", words)
        step.write("unicode", np.array([words]).T)
        step.write("objects", np.array(words, object))
        step.write("many", np.arange(40_000).reshape(200, -1).astype(str).T)
        step.write("none", np.array([], str))
        step.write("table", table)
        step.write("nested", [[1, 2, 3], np.array([4, 5, 6])])
        step.write("unmasked", np.ma.masked_invalid([1.5]))
        step.write("buffer", memoryview(b"abc"))
        step.write("title", "Å")
        step.write("count", np.array(7, ">i2"))
        step.write("energy", 1.5 if comm.rank == 0 else [], cistern.scalar())
        step.write("ranks", comm.rank, cistern.joined())
        for key, value in {"text": "µ", "empty": "", "texts": ["x", "yz"], "flag": True,
                           "large": 2**63, "complex": 1j}.items():
            step.set_attribute("", key, value)
    file = judge(0)
    everyones = sum(comm.allgather(words), [])
    assert file["list"].asstr()[:].tolist() == file["objects"].asstr()[:].tolist() == everyones
    assert file["unicode"].asstr()[:, 0].tolist() == everyones and file["none"].shape == (0,)
    assert np.array_equal(file["many"][:200].astype(int).T.ravel(), np.arange(40_000))
    assert [row.decode() for row in file["table"]["name"]] == ["é" * n for n in range(comm.size)]
    assert file["table"][0]["tags"].tolist() == [b"a", b"bc"]
    assert file["nested"][:].tolist() == [[1, 2, 3], [4, 5, 6]] * comm.size
    assert file["unmasked"][0] == 1.5 and file["buffer"][:].tobytes() == b"abc" * comm.size
    assert (file["title"].asstr()[()], file["count"][()], file["energy"][()]) == ("Å", 7, 1.5)
    assert file["ranks"][:].tolist() == list(range(comm.size))
    assert file.attrs["text"].decode() == "µ" and file.attrs["large"] == 2**63
    assert dict(out.read(0).attrs) == {"text": "µ", "empty": "", "texts": ["x", "yz"], "flag": True,
                                       "large": 2**63, "complex": 1j}


def test_any_byte_but_zero_is_true(comm, out, judge):
    image = np.array([0, 255, 1, 2], "u1")
    with out.begin(0) as step:
        step.write("mask", image.view(bool), attrs={"one": image.view(bool)[1, ...]})
        step.write("pairs", image.view([("n", "u1"), ("flag", "?")]))
    assert judge(0)["mask"][:4].tobytes() == bytes([0, 1, 1, 1])
    assert judge(0)["pairs"][:2].tobytes() == bytes([0, 1, 1, 1])
    assert out.read(0)["mask"].attrs["one"] and image[1] == 255


@pytest.mark.parametrize("data, text", [
    (np.ma.masked_less([1, 2], 2), "masked"),
    ([np.ma.masked_less([1, 2], 2)], "masked"),
    ([1.0, np.ma.masked], "masked"),
    (np.ma.array([(1, 2)], mask=[(0, 1)], dtype="i4,i4"), "masked"),
    ([[1, 2], [3]], "equal length"),
    ([1, "a"], "type int"),
    ([2**63, -1], "no integer type"),
    (2**70, "type int"),
    (None, "NoneType"),
    ({"a": 1}, "dict"),
    (np.zeros(2, "M8[s]"), "datetime64"),
    (np.zeros(2, "V4"), "V4"),
    (np.zeros(2, [("a", "O")]), "object"),
    (np.zeros(2, {"names": ["a", "b"], "formats": ["i4", "i4"], "offsets": [0, 2]}), "overlaps"),
])
def test_what_cannot_be_stored_is_refused(comm, out, data, text):
    last = comm.size - 1
    with pytest.raises(cistern.UsageError, match=f"^rank {last}: dataset 'x': .*{text}"):
        with out.begin(0) as step:
            step.write("x", data if comm.rank == last else [1])
    assert out.iterations() == []


def memory_bytes(key):
    with open("/proc/self/status") as status:
        return next(int(line.split()[1]) << 10 for line in status if line.startswith(key))


@pytest.mark.parametrize("dtype, view", [
    ("f8", lambda a: a[1:-1, 1:-1]), (">f8", lambda a: a.T[::-1]),
    ([("a", ">f4"), ("b", "u2"), ("c", "u2")], lambda a: a[::-1][["a", "c"]])])
def test_borrowed_arrays_are_not_copied(comm, out, dtype, view):
    array = view(np.ones((2000, 4000), dtype)) if comm.rank == 0 else None
    shape, dtype = comm.bcast((array.shape, array.dtype) if comm.rank == 0 else None)
    with open("/proc/self/clear_refs", "w") as peak:
        peak.write("5")
    before = memory_bytes("VmRSS")
    with out.begin(0) as step:
        step.put("a", array if comm.rank == 0 else np.empty((0, shape[1]), dtype), copy=False)
    assert memory_bytes("VmHWM") - before < 32 << 20  # Half of the array.
    assert out.read(0)["a"].shape == shape


@pytest.mark.parametrize("make", [
    lambda: np.ones(1 << 20), lambda: np.full(1 << 23, 2, "u1").view(bool),
    lambda: memoryview(bytearray(1 << 23)), lambda: [np.ones(1 << 19)] * 2])
def test_put_copies_once(out, make):
    data = make()
    with out.begin(0) as step:
        tracemalloc.start()
        step.put("a", data)
        peak_bytes = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert 1 << 23 <= peak_bytes < 3 << 22


def put_on_mesh(method):
    def put(step, values, **keywords):
        nodes = cistern.indexed(2, [0, 1]).shared()
        lines = mesh.Unstructured("m", nodes, mesh.Cells.of_type(mesh.CellType.LINE, [[0, 1]] * 2))
        lines.write(step, [0.0, 1.0])
        getattr(lines, method)(step, "a", values, **keywords)
    return put


def put_on_patch(step, values, **keywords):
    from mpi4py import MPI
    patch = mesh.Patch(0, (2 * MPI.COMM_WORLD.rank,), (2,))
    mesh.AmrWriter(step, "m", mesh.AmrGrid((0,), (1,)), [patch]).put("a", [values], **keywords)


@pytest.mark.parametrize("keywords, expected", [({}, 1), ({"copy": False}, 2)])
@pytest.mark.parametrize("path, put", [
    ("a", lambda step, values, **keywords: step.put("a", values, **keywords)),
    ("a", lambda step, values, **keywords: step.put("a", memoryview(values), **keywords)),
    ("meshes/a", lambda step, values, **keywords: openpmd.put_mesh(
        step, "a", values, None, openpmd.Grid([openpmd.Axis("x")]), **keywords)),
    ("particles/e/a", lambda step, values, **keywords: openpmd.Species(step, "e", 2).put(
        "a", values, **keywords)),
    ("particles/e/position/x", lambda step, values, **keywords: openpmd.Species(
        step, "e", 2).put_position("x", values, **keywords)),
    ("a", put_on_mesh("put_point_field")), ("a", put_on_mesh("put_cell_field")),
    ("m/level_0/cell_data/a", put_on_patch)])
def test_every_put_copies_unless_told_to_borrow(out, judge, path, put, keywords, expected):
    values = np.ones(2)
    with out.begin(0) as step:
        put(step, values, **keywords)
        values += 1
    assert set(judge(0)[path]) == {expected}


def test_attributes_ids_and_fill_values_are_taken_at_the_call(comm, out, judge):
    ids, unit, fill = np.array([comm.rank]), np.array([3]), np.array(-1)
    with out.begin(0) as step:
        step.put("a", [7], cistern.indexed(comm.size + 1, ids), attrs={"unit": unit}, fill=fill)
        for array in ids, unit, fill:
            array += 1
    assert list(judge(0)["a"]) == [7] * comm.size + [-1] and judge(0)["a"].attrs["unit"] == 3


@pytest.mark.parametrize("dtype, fill", [("S8", "none"), ("U3", "µ"), ("S4", b"none"), ("S4", "")])
def test_a_fill_text_may_be_shorter_than_the_elements(out, judge, dtype, fill):
    with out.begin(0) as step:
        step.declare("a", (2,), dtype, fill=fill)
    assert list(judge(0)["a"]) == [fill if isinstance(fill, bytes) else fill.encode()] * 2
    with pytest.raises(cistern.UsageError, match="fill"), out.begin(1) as step:
        step.declare("a", (2,), dtype, fill="a text that does not fit")


@pytest.mark.parametrize("end", ["commit", "commit_async", "abandon"])
def test_borrowed_arrays_live_for_as_long_as_they_are_needed(comm, out, judge, end):
    array = np.arange(100_000.0)
    alive = weakref.ref(array)
    step = out.begin(0)
    step.put("a", array[::-1], copy=False)
    del array
    gc.collect(0)
    assert alive() is not None
    getattr(step, end)()
    out.wait()
    assert alive() is None
    if end != "abandon":
        assert np.array_equal(judge(0)["a"], np.tile(np.arange(100_000.0)[::-1], comm.size))


def test_halves_are_rounded_to_nearest_and_ties_to_even(comm, out, judge):
    halves = np.arange(0x7c00, dtype="u2").view("f2").astype("f8")
    ties = (halves[:-1] + halves[1:]) / 2
    sizes = np.concatenate([halves, ties, np.nextafter(ties, 0), np.nextafter(ties, np.inf),
                            [5e-324, 65519.9, np.inf]])
    given = np.concatenate([sizes, -sizes])
    with out.begin(0) as step:
        step.write("halves", given, store_as="f2")
    assert judge(0)["halves"][:].tobytes() == given.astype("f2").tobytes() * comm.size
