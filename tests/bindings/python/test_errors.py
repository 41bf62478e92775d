"""An error on one rank is the same error on all, and nothing hangs."""

import contextlib

import h5py
import numpy as np
import pytest

import cistern
from cistern import mesh, openpmd

A = np.ones((2, 3))


@pytest.fixture
def is_last(comm):
    return comm.rank == comm.size - 1


@pytest.fixture
def on_all(comm):
    """Expects the last rank's error on every rank."""
    @contextlib.contextmanager
    def expect(kind, text):
        with pytest.raises(kind, match=text) as caught:
            yield caught
        assert len(set(comm.allgather((type(caught.value), str(caught.value))))) == 1
        assert caught.value.rank == comm.size - 1
    return expect


class TooLarge:
    def __array__(self, dtype=None, copy=None):
        raise MemoryError


GRID = openpmd.Grid([openpmd.Axis("y"), openpmd.Axis("x")])
AMR = mesh.AmrGrid((0, 0), (1, 1))
PATCH = mesh.Patch(0, (0, 0), (2, 3))
LINE = mesh.Cells.of_type(mesh.CellType.LINE, [[0, 1]])
NODES = cistern.indexed(2, [0, 1]).shared()

# Each has a call, an argument for most ranks, one for the last, and what the error says.
CALLS = [
    (lambda s, x: s.write(x, A), "a", 5, "expected a str, received int"),
    (lambda s, x: s.write("a", A, x), None, (1, 1), "expected a block"),
    (lambda s, x: s.write("a", A, cistern.placed((9, 3), x)), (0, 0), (0.5, 0), "float"),
    (lambda s, x: s.write("a", A, cistern.placed((9, 3), x)), (0, 0), (-1, 0), "offset"),
    (lambda s, x: s.put("a", A, cistern.indexed(2, x).shared()), [0, 1], [0.0, 1.0], "the ids"),
    (lambda s, x: s.write("a", A, **{x: "gzip"}), "compression", "compresion",
     '"compresion" is not accepted; the nearest known one is "compression"'),
    (lambda s, x: s.put("a", A, compression=x), "gzip", "zip", "zip"),
    (lambda s, x: s.put("a", A, chunks=x), None, object(), "chunks"),
    (lambda s, x: s.put("a", A, store_as=x), "f4", "f3", "f3"),
    (lambda s, x: s.write("a", A, attrs=x), {"n": 1}, {"n": None}, "attribute 'n'"),
    (lambda s, x: s.set_file_attribute("n", x), "a", "\ud800", "surrogates"),
    (lambda s, x: s.declare("a", x, float), 3, 2**70, "OverflowError"),
    (lambda s, x: s.reuse("a", x), 0, -1, "expected an iteration"),
    (lambda s, x: s.tally("n", x), 1, -1, "at least 0"),
    (lambda s, x: x and s.reject(x), "", "no good", "no good"),
    (lambda s, x: s.write_slice("a", A, None, x), {0: 0}, {0: "0"}, "str"),
    (lambda s, x: s.write_coarsened("a", A, None, x), (1, 1), None, "NoneType"),
    (lambda s, x: openpmd.describe_iteration(s, x), 1, "noon", "str"),
    (lambda s, x: openpmd.put_mesh(s, "a", A, None, x), GRID, None, "geometry"),
    (lambda s, x: openpmd.Species(s, "e", x), 1, 1.5, "float"),
    (lambda s, x: openpmd.Species(s, "e", 6).put("w", x), A.ravel(), A, "one value"),
    (lambda s, x: mesh.AmrWriter(s, "m", AMR, [x]), PATCH, (0, 0), "shape"),
    (lambda s, x: mesh.AmrWriter(s, "m", AMR, [PATCH]).put("a", [x]), A, A.T, r"\(2, 3\)"),
    (lambda s, x: mesh.Unstructured("m", NODES, x).write(s, A), LINE,
     LINE._replace(types=[259]), "fit uint8"),
]


def test_bad_arguments_of_a_writer(comm, out, name, is_last, on_all):
    for call, good, bad, text in CALLS:
        with on_all(cistern.UsageError, text), out.begin(1) as step:
            call(step, bad if is_last else good)
    with on_all(cistern.OutOfMemoryError, "out of memory"), out.begin(1) as step:
        step.write("a", TooLarge() if is_last else A)
    assert out.iterations() == []
    comm.Barrier()
    assert list(name.parent.glob("*sim*")) == []


def test_a_caught_error_still_fails_the_commit(out, is_last, on_all):
    with on_all(cistern.UsageError, "NoneType"), out.begin(1) as step:
        with pytest.raises(cistern.UsageError):
            step.write("a", None if is_last else A)
    with out.begin(1) as step:
        step.write("a", A)
    with pytest.raises(cistern.UsageError, match="has been committed"):
        step.write("a", A)


def test_bad_arguments_of_a_collector(comm, out, name, is_last, on_all):
    for call in (out.begin, out.read, out.remove, out.remove_after, out.wait_for_next):
        with on_all(cistern.UsageError, "expected an iteration"):
            call(-1 if is_last else 1)
    with out.begin(1) as step:
        step.write("a", A)
    with on_all(cistern.UsageError, "writable"):
        out.read_into(out.read(1)["a"], [] if is_last else A.copy(),
                      cistern.indexed(2 * comm.size, [0, 1]))
    for bad, text in [({"name": None}, "NoneType"), ({"access": "w"}, "access"),
                      ({"keep_lats": 3}, "keep_last"), ({"engine": "fast"}, "fast"),
                      ({"datasets": [{"pattern": "*", "chunk": [1]}]}, "chunks"),
                      ({"info": 3}, "Info")]:
        with on_all(cistern.UsageError, text):
            arguments = {"name": name, "access": "create", **(bad if is_last else {})}
            cistern.Collector(comm, **arguments)
    with on_all(cistern.UsageError, "every"):
        cistern.CheckpointClock(comm, every="often" if is_last else 1)


def test_exceptions_in_callbacks(comm, out, is_last, on_all):
    with out.begin(1) as step:
        step.write("a", A)
    file = out.read(1)
    for run in (out.together, lambda work: cistern.together(comm, work),
                lambda work: out.restore(lambda _: work())):
        with on_all(cistern.PeerError, "ZeroDivisionError: division by zero") as caught:
            run(lambda: 1 / (not is_last))
        assert isinstance(caught.value.__cause__, ZeroDivisionError) == is_last
        with on_all(cistern.NotFoundError, r'^rank \d+: inspect "b"'):
            run(lambda: file["b" if is_last else "a"])
        with pytest.raises(SystemExit if is_last else cistern.PeerError):
            run(lambda: is_last and exit(3))
    assert out.together(lambda: comm.rank) == cistern.together(comm, comm.Get_rank) == comm.rank


@pytest.mark.parametrize("raised, kind", [
    (cistern.UnsupportedError, cistern.UnsupportedError), (cistern.IoError, cistern.IoError),
    (cistern.ChangedError, cistern.ChangedError), (MemoryError, cistern.OutOfMemoryError),
    (cistern.OutOfMemoryError, cistern.OutOfMemoryError)])
def test_an_error_in_load_keeps_its_class_and_moves_nothing(out, is_last, on_all, raised, kind):
    def load(file):
        if is_last:
            raise raised("out of memory")

    for number in 1, 2:
        with out.begin(number) as step:
            step.write("a", A)
    with on_all(kind, "out of memory") as caught:
        out.restore(load)
    assert caught.type is kind and out.iterations() == [1, 2]


@pytest.mark.parametrize("load", [lambda file: dict(file.attrs), lambda file: file["lists"][...]])
def test_a_type_that_cannot_be_read_is_no_damage(comm, out, name, load):
    for number in 1, 2:
        with out.begin(number) as step:
            step.write("lists", A)
    if comm.rank == 0:
        with h5py.File(f"{name}_2.h5", "r+") as file:
            step = file["data/2"]
            del step["lists"]
            step.attrs["source"] = step.create_dataset("lists", (2,), h5py.vlen_dtype("i4")).ref
    comm.Barrier()
    with pytest.raises(cistern.UnsupportedError):
        out.restore(load)
    assert out.iterations() == [1, 2]


@pytest.mark.parametrize("engine", ["direct", "mpio"])
@pytest.mark.parametrize("kind", [KeyboardInterrupt, ZeroDivisionError])
def test_an_exception_inside_with_abandons(comm, name, is_last, kind, engine):
    with pytest.raises(kind if is_last else cistern.PeerError):
        with cistern.Collector(comm, name, "create", engine=engine) as out, out.begin(1) as step:
            step.write("a", A)
            if is_last:
                raise kind
            step.write("b", A)
    comm.Barrier()
    assert cistern.Series(name).latest() is None


def test_a_dropped_writer_warns(comm, out, recwarn):
    out.begin(1).put("a", A)
    assert out.iterations() == []
    assert sum("without a commit" in str(each.message) for each in recwarn) == (comm.rank == 0)


def test_an_mpi4py_on_another_mpi_is_refused(comm, name, monkeypatch):
    from mpi4py import MPI
    with pytest.raises(cistern.UsageError, match="MPI_COMM_NULL"):
        cistern.Collector(MPI.COMM_NULL, name, "create")
    monkeypatch.setattr(MPI, "Get_library_version", lambda: "Other MPI 1.0\nand more")
    with pytest.raises(cistern.UsageError, match='mpi4py uses "Other MPI 1.0", but Cistern'):
        cistern.Collector(comm, name, "create")
