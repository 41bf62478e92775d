"""Reading files that h5py has made, in a process without MPI."""

import ast
import concurrent.futures
import gc
import os
import pathlib
import pickle
import signal
import sys
import threading
import time

import h5py
import numpy as np
import pytest

import cistern
from cistern import _core

ATOM = np.dtype([("id", ">u2"), ("position", "f8", 3), ("name", "S4")])
FIELD = np.arange(35.0).reshape(5, 7)


def make_iteration(directory, number):
    with h5py.File(directory / "draft", "w") as file:
        file.attrs["author"] = "Ada"
        step = file.create_group(f"data/{number}")
        step.attrs["time"] = number / 2
        step.create_dataset("fields/T", data=FIELD + number, chunks=(2, 7), compression="gzip",
                            fillvalue=-1)
        step["fields/E/x"] = [1, 2, 300]
        step["fields.old"] = 1.5
    (directory / "draft").rename(directory / f"sim_{number}.h5")


@pytest.fixture
def series(tmp_path):
    for number in (10, 2):
        make_iteration(tmp_path, number)
    return cistern.Series(tmp_path / "sim")


def test_a_series_maps_iterations_to_groups(series):
    assert (list(series), len(series), series.latest()) == ([2, 10], 2, 10)
    assert 2 in series and 3 not in series and series.get(3) is None
    step = pickle.loads(pickle.dumps(series))[np.int64(10)]
    assert list(step) == ["fields", "fields.old"] and list(step["fields"]) == ["E", "T"]
    assert step["fields"].datasets() == ["E/x", "T"] and step.groups() == ["fields", "fields/E"]
    assert "E/x" in step["fields/"] and "x" not in step and step["fields.old"][()] == 1.5
    assert dict(step.attrs) == {"time": 5} and dict(step.file_attrs) == {"author": "Ada"}

    field = step["fields"]["T"]
    assert (field.name, field.chunks, field.filters, field.fill) == ("fields/T", (2, 7), ("gzip",),
                                                                     -1)
    assert field.share() == np.s_[0:5, 0:7] and field.blocks()[-1] == np.s_[4:5, 0:7]
    series.remove(2)
    assert not series.file(2).exists() and list(series) == [10]


@pytest.mark.parametrize("typo", ["smi", "smi.h5", "nowhere/sim"])
def test_a_misspelt_series_is_not_an_empty_one(series, tmp_path, typo):
    absent = cistern.Series(tmp_path / typo)
    for listing in list, len, dict:
        with pytest.raises(cistern.NotFoundError, match=typo):
            listing(absent)
    assert absent.latest() is None and absent.wait_for_next(timeout=0) is None and 0 not in absent


def test_mpi_is_neither_imported_nor_started(series):
    assert np.array_equal(series[2]["fields/T"], FIELD + 2)
    assert "mpi4py.MPI" not in sys.modules and not _core.describe_mpi()[2]
    with pytest.raises(cistern.UsageError, match="expected an mpi4py.MPI.Comm, received NoneType"):
        cistern.Collector(None, "sim", "create")


def test_the_stub_lists_what_the_extension_has():
    def declared(body):
        return {node.name: node for node in body
                if isinstance(node, (ast.FunctionDef, ast.ClassDef)) and node.name[0] != "_"}

    def public(owner):
        return {name for name in dir(owner) if name[0] != "_" and callable(getattr(owner, name))}

    package = pathlib.Path(cistern.__file__).parent
    stub = declared(ast.parse((package / "_core.pyi").read_text()).body)
    assert stub.keys() == public(_core) and (package / "py.typed").exists()
    for name, node in stub.items():
        if isinstance(node, ast.ClassDef):
            assert declared(node.body).keys() == public(getattr(_core, name)), name


def test_errors_are_also_builtin_ones_and_pickle(series, tmp_path):
    (tmp_path / "sim_3.h5").write_text("not HDF5")
    step = series[2]
    with series[10] as closed:
        field = closed["fields/T"]
    cases = [
        (lambda: series[-1], cistern.NotFoundError, KeyError, "latest"),
        (lambda: step["nothing"], cistern.NotFoundError, KeyError, "nothing"),
        (lambda: step.attrs["nothing"], cistern.NotFoundError, KeyError, "no such attribute"),
        (lambda: cistern.open_file("nowhere"), cistern.NotFoundError, FileNotFoundError, "nowhere"),
        (lambda: series[3], cistern.FormatError, OSError, "sim_3.h5"),
        (lambda: step["fields/E/x"].astype("i1")[:], cistern.MismatchError, ValueError, "300"),
        (lambda: step["fields/T"].read_into(np.empty((7, 5))), cistern.UsageError, ValueError,
         "shape"),
        (lambda: step["fields/T"].read_into(np.empty((2, 7)), cistern.placed((5, 7), (4, 0))),
         cistern.UsageError, ValueError, "within"),
        (lambda: step["fields/T"].read_into(np.broadcast_to(0.0, (5, 7))), cistern.UsageError,
         ValueError, "writable"),
        (lambda: field[0], cistern.UsageError, ValueError, "closed"),
    ]
    for call, kind, builtin, text in cases:
        with pytest.raises(builtin, match=text) as caught:
            call()
        twin = pickle.loads(pickle.dumps(caught.value))
        assert (type(twin), str(twin), twin.rank) == (kind, str(caught.value), None)
    twin = pickle.loads(pickle.dumps(cistern.IoError("full", 3)))
    assert (str(twin), twin.rank, twin.code) == ("rank 3: full", 3, 4)


def test_types_of_other_writers(tmp_path):
    atoms = np.array([(1, (1, 2, 3), b"H"), (2, (4, 5, 6), b"He")], ATOM)
    with h5py.File(tmp_path / "file.h5", "w") as file:
        file["atoms"] = atoms
        file["words"] = np.array([["a", "µm", ""], ["b", "c", "long"]], h5py.string_dtype())
        file["fixed"] = np.array(["µm".encode(), b"x"])
        file["flags"] = [True, False]
        file["half"] = np.array([0.5, 2], "f2")
        file["complex"] = [1 + 2j]
        file.create_dataset("enum", data=[1, 0], dtype=h5py.enum_dtype({"a": 0, "b": 1}, "i2"))
        file.create_dataset("lists", (2,), h5py.vlen_dtype("i4"))
        file[b"caf\xe9"] = 1
        file.attrs.update(words=["x", "µ"], table=FIELD, atom=atoms[1], none=h5py.Empty("f4"))
    file = cistern.open_file(tmp_path / "file.h5")

    assert np.all(file["atoms"][::-1] == atoms[::-1]) and file["atoms"][1]["name"] == b"He"
    assert np.array_equal(file["atoms"]["position"], atoms["position"])
    assert file["atoms"][["name", "id"]].tolist() == [(b"H", 1), (b"He", 2)]
    assert file["words"][::-1, 1].tolist() == ["c", "µm"] and file["words"][1, 2] == "long"
    assert file["fixed"][1] == b"x" and file["fixed"].astype(str)[:].tolist() == ["µm", "x"]
    for name, dtype, values in [("flags", "?", [True, False]), ("half", "f2", [0.5, 2]),
                                ("complex", "c16", [1 + 2j]), ("enum", "i2", [1, 0])]:
        assert file[name].dtype == dtype and file[name][:].tolist() == values
    assert [file[name][()] for name in file if name.startswith("caf")] == [1]
    assert file.attrs["words"] == ["x", "µ"] and file.attrs["atom"] == atoms[1]
    assert np.array_equal(file.attrs["table"], FIELD) and file.attrs["none"].size == 0
    with pytest.raises(cistern.FormatError, match="lists"):
        file["lists"][0]

    for where in (..., cistern.joined(), cistern.indexed(2, [0, 1])):
        target = np.full(2, np.array((9, (7, 7, 7), b"?"), ATOM))
        file["atoms"].read_into(target[["id", "name"]], where)
        assert target["name"].tolist() == [b"H", b"He"] and np.all(target["position"] == 7)


def test_text_of_variable_length_within_structures_and_arrays(tmp_path):
    text = h5py.string_dtype()
    rows = [(1, "inlet", ("µ", "")), (300, "outlet", ("a", "long"))]
    with h5py.File(tmp_path / "file.h5", "w") as file:
        file["table"] = np.array(rows, [("id", ">i4"), ("name", text), ("tags", text, (2,))])
        file.create_dataset("pairs", (3,), np.dtype((text, (2,))))
    file = cistern.open_file(tmp_path / "file.h5")

    table = file["table"]
    assert [(*row[:2], tuple(row[2])) for row in table[::-1].tolist()] == rows[::-1]
    assert table["name"].tolist() == ["inlet", "outlet"] and table["id"].tolist() == [1, 300]
    assert table[1]["tags"].tolist() == ["a", "long"]
    swapped = table.astype([("name", "O"), ("id", "f8")])
    assert swapped[:].tolist() == [("inlet", 1), ("outlet", 300)]
    with pytest.raises(cistern.MismatchError, match="300"):
        table.astype([("name", "O"), ("id", "i1")])[:]
    assert file["pairs"][1:].tolist() == [["", ""]] * 2


def test_attributes_are_the_same_one_by_one_and_all_at_once(tmp_path):
    with h5py.File(tmp_path / "file.h5", "w") as file:
        file.attrs.update(count=np.uint8(3), texts=[["a", "bc"], ["", "µ"]], row=[1.0, 2.0])
        file.create_group("odd").attrs.update(reference=file.ref, sound=1)
    file = cistern.open_file(tmp_path / "file.h5")
    attrs = file.attrs
    for values in dict(attrs), dict(attrs.items()), dict(attrs):
        assert type(values["count"]) is np.uint8 and values["texts"] == [["a", "bc"], ["", "µ"]]
        assert values["row"].tolist() == [1, 2]
        values["row"][0] = 7
    assert list(file["odd"].attrs.keys()) == ["reference", "sound"]
    with pytest.raises(cistern.UnsupportedError, match="reference"):
        dict(file["odd"].attrs)


def test_links_are_listed_with_what_they_lead_to(tmp_path):
    with h5py.File(tmp_path / "file.h5", "w") as file:
        file["group/x"] = 1
        file["group/soft"] = h5py.SoftLink("/group/x")
        file["lost"] = h5py.ExternalLink("gone.h5", "/x")
    file = cistern.open_file(tmp_path / "file.h5")
    assert [link[:3] for link in file.links()] == [
        ("", "hard", "group"), ("group", "hard", "group"), ("group/soft", "soft", "dataset"),
        ("group/x", "hard", "dataset"), ("lost", "external", "nothing")]
    assert "gone.h5" in file.links()[-1].destination and len(file.links("group")) == 3


def test_a_pickle_reads_the_same_file_or_refuses(series, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    step = series[2]
    pickles = list(map(pickle.dumps, (step, step["fields"], step["fields/T"].astype("f4"),
                                      cistern.open_file("sim_2.h5", threads=1), step.attrs)))
    monkeypatch.chdir("/")
    reader, group, dataset, file, attrs = map(pickle.loads, pickles)
    for values in reader["fields/T"], group["T"], dataset, file["data/2/fields/T"]:
        assert np.array_equal(values, FIELD + 2)
    assert dataset.dtype == "f4" and dict(attrs) == {"time": 1}
    assert pickle.loads(pickle.dumps(reader, protocol=0)).file_attrs["author"] == "Ada"

    os.utime(series.file(2), ns=(0, 0))
    with pytest.raises(cistern.ChangedError, match="sim_2.h5"):
        pickle.loads(pickles[2])


@pytest.mark.filterwarnings("ignore::DeprecationWarning")  # The child only reads.
def test_threads_bounds_those_that_a_read_starts(tmp_path, threads_that_read):
    values = np.arange(2.0**20).reshape(16, -1)
    with h5py.File(tmp_path / "sim_0.h5", "w") as file:
        file.create_dataset("data/0/a", data=values, chunks=(1, 2**16), compression=1)
    for threads in 1, 3:
        dataset = cistern.Series(tmp_path / "sim", threads=threads)[0]["a"]
        assert threads_that_read(pickle.loads(pickle.dumps(dataset)), values) == threads
    for bad in 0, -1, 1.5:
        with pytest.raises(cistern.UsageError, match="threads"):
            cistern.Series(tmp_path / "sim", threads=bad)


def test_threads_share_readers_while_garbage_is_collected(series):
    shared = series[2]["fields/T"]

    def work(row):
        cycle = [series[10]]
        cycle.append(cycle)  # Only the garbage collector frees this reader, on any thread.
        return shared[row % 5].sum() + cycle[0]["fields/T"][row % 5].sum()

    thresholds = gc.get_threshold()
    gc.set_threshold(5)
    try:
        with concurrent.futures.ThreadPoolExecutor(6) as pool:
            sums = list(pool.map(work, range(300)))
    finally:
        gc.set_threshold(*thresholds)
    assert sums == [(2 * FIELD[row % 5] + 12).sum() for row in range(300)]


@pytest.fixture
def huge(tmp_path):
    """Reading all of it would take hours, and needs no memory."""
    with h5py.File(tmp_path / "huge.h5", "w") as file:
        file.create_dataset("a", (10**9, 10**6), "f8", chunks=(1, 10**6), fillvalue=1)
    dataset = cistern.open_file(tmp_path / "huge.h5")["a"]
    row = np.zeros(10**6)
    return dataset, np.lib.stride_tricks.as_strided(row, (10**6, 10**6), (0, 8)), row


def interrupt_when(is_ready):
    def wait_and_signal():
        while not is_ready():
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)
    threading.Thread(target=wait_and_signal, daemon=True).start()


def test_ctrl_c_ends_long_calls(series, huge):
    dataset, everything, row = huge
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        interrupt_when(lambda: row[-1] == 1)
        dataset.read_into(everything, np.s_[:10**6])
    with pytest.raises(KeyboardInterrupt):
        interrupt_when(iter([False] * 5 + [True]).__next__)
        series.wait_for_next(10)
    signal.signal(signal.SIGINT, previous)


def test_other_threads_run_during_a_read(huge):
    dataset, everything, row = huge
    row_was_filled_early = []

    def watch():
        while row[0] == 0:
            time.sleep(0)
        row_was_filled_early.append(is_reading)

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # Threads then change only where the GIL is given up.
    watcher = threading.Thread(target=watch)
    is_reading = True
    watcher.start()
    dataset.read_into(everything[:100], np.s_[:100])
    is_reading = False
    watcher.join()
    sys.setswitchinterval(interval)
    assert row_was_filled_early == [True]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")  # Forking with threads is the point.
def test_a_child_reads_after_a_fork_beside_a_reading_thread(series, huge):
    dataset, everything, _ = huge
    field = series[2]["fields/T"]
    reader = threading.Thread(target=dataset.read_into, args=(everything[:200], np.s_[:200]))
    reader.start()
    for _ in range(3):
        if (child := os.fork()) == 0:
            os._exit(int(field[1, 1] != 10 or series[10]["fields/T"][0, 0] != 10))
        assert os.waitpid(child, 0)[1] == 0
    reader.join()


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_fork_waits_for_a_thread_that_locks_a_series(tmp_path):
    with h5py.File(tmp_path / "one.h5", "w") as file:
        file.create_dataset("data/1/x", data=[1, 2], scaleoffset=0)
    series = cistern.Series(tmp_path / "one.h5")
    is_over = threading.Event()

    def lock_again_and_again():
        while not is_over.is_set():
            with pytest.raises(cistern.NotFoundError):
                series.remove(7)

    with concurrent.futures.ThreadPoolExecutor() as pool:
        other = pool.submit(lock_again_and_again)
        statuses = []
        for _ in range(30):
            if (child := os.fork()) == 0:
                try:
                    os._exit(int(series[1]["x"][1] != 2))
                finally:
                    os._exit(1)
            statuses.append(os.waitpid(child, 0)[1])
        is_over.set()
        other.result()
    assert statuses == [0] * 30


def test_following_a_running_job(series, tmp_path):
    assert series.wait_for_next() == 2 and series.wait_for_next(10, timeout=0.01) is None
    threading.Timer(0.05, make_iteration, (tmp_path, 11)).start()
    assert series.wait_for_next(10) == 11


def test_rows_and_planes_in_turn_from_chunks_that_are_kept(tmp_path):
    fields = {name: np.random.default_rng(seed).random((6, 9, 40))
              for seed, name in enumerate("uv")}
    with h5py.File(tmp_path / "sim_0.h5", "w") as file:
        for name, field in fields.items():
            file.create_dataset(f"data/0/{name}", data=field, chunks=(4, 4, 7), compression="gzip")
    step = cistern.Series(tmp_path / "sim")[0]
    keys = [*np.ndindex(6, 9), *range(6), *(np.s_[..., x] for x in range(40))]
    for names in ("u", "uv"):
        for key in keys:
            for name in names:
                assert np.array_equal(step[name][key], fields[name][key]), (name, key)
