"""Placements, options, access modes, restarts and the clock."""

import concurrent.futures
import datetime
import gc
import os
import signal
import weakref

import numpy as np
import pytest

import cistern

FIELD = np.arange(6.0 * 10 * 4).reshape(6, 10, 4)


def columns(part, parts):
    """An uneven share of axis 1."""
    return slice(10 * part // parts, 10 * (part + 1) // parts)


def test_placements(comm, out, judge):
    mine, mirrored = columns(comm.rank, comm.size), comm.size - 1 - comm.rank
    tiles = cistern.tiled(np.array([1, comm.size, 1]))
    with out.begin(7) as step:
        step.write("tiled", FIELD[:, mine], tiles)
        step.write("at", FIELD[:, columns(mirrored, comm.size)], tiles.at((0, mirrored, 0)))
        for plane in range(6):
            step.put("placed", FIELD[plane:plane + 1, mine],
                     cistern.placed(FIELD.shape, (plane, mine.start, 0)))
        step.write("flat", FIELD[:, mine].T, cistern.joined().flattened())
        step.write("shared", FIELD[[5, 1]] + comm.rank, cistern.indexed(6, [5, 1]).shared())
        step.write("one rank", FIELD if comm.rank == comm.size - 1 else [])
        step.write_slice("line", FIELD[:, mine], tiles, {2: 3, 0: 1})
        step.write_coarsened("coarse", FIELD[:, mine].astype(">f8"), tiles, (3, 2, 1))
        assert step.tally("n", comm.rank + 1) == (sum(range(comm.rank + 1)),
                                                  sum(range(comm.size + 1)), comm.size)
    file = judge(7)
    for key in ("tiled", "at", "placed", "one rank"):
        assert np.array_equal(file[key], FIELD), key
    assert np.array_equal(file["flat"], np.concatenate(comm.allgather(FIELD[:, mine].T.ravel())))
    assert np.array_equal(file["shared"], FIELD * np.isin(range(6), (1, 5))[:, None, None])
    assert np.array_equal(file["line"], FIELD[1, :, 3])
    assert np.allclose(file["coarse"], FIELD.reshape(2, 3, 5, 2, 4).mean((1, 3)))
    stats = step.stats()
    assert (step.id, stats.engine) == (7, "direct") and stats.bytes_in > 4 * FIELD.nbytes
    assert 0 < stats.write.seconds <= stats.write.slowest_seconds


def test_ids_along_any_axis_and_shared_boxes(comm, out, judge):
    ids = np.arange(10)[::-1][comm.rank::comm.size]
    block = cistern.indexed(10, ids)
    mine = columns(comm.rank, comm.size)
    first = max(mine.start - 1, 0)
    faces = FIELD[:, first:mine.stop].copy()
    faces[:, :mine.start - first] = -1
    with out.begin(0) as step:
        step.put("middle", FIELD[:, ids], block.along(1))
        step.put("last", FIELD[:, ids].swapaxes(1, 2), block.along(-1), copy=False)
        step.put("faces", faces, cistern.placed(FIELD.shape, (0, first, 0)).shared())
    file = judge(0)
    assert np.array_equal(file["middle"], FIELD) and np.array_equal(file["faces"], FIELD)
    assert np.array_equal(file["last"], FIELD.swapaxes(1, 2))
    back = np.empty((6, len(ids), 4), order="F")
    out.read(0)["middle"].read_into(back, block.along(1))
    assert np.array_equal(back, FIELD[:, ids])
    with pytest.raises(cistern.UsageError, match="has no axis 1"), out.begin(1) as step:
        step.write("u", ids, block.along(comm.rank == comm.size - 1))


def test_options(comm, name, judge):
    from mpi4py import MPI
    rules = [{"pattern": 'a"b\\\\*', "store_as": np.float32, "fill": np.nan, "chunks": (2,)}]
    with cistern.Collector(comm, name, "create", compression="gzip:4", keep_last=np.int8(1),
                           datasets=rules, info=MPI.INFO_ENV) as out:
        for number in (1, 2):
            with out.begin(number) as step:
                step.write('a"b\\c', [0.1], cistern.placed(5, comm.rank))
                step.write("own", FIELD, compression="none", chunks=np.array([3, 5, 2]),
                           store_as=">i2", dimensions=("z", "y", "x"), fill=None)
                step.declare("filled", (2, 3), complex, fill=1 + 2j)
        assert out.iterations() == [2]
    file = judge(2)
    ruled = file['a"b\\c']
    assert (ruled.dtype, ruled.chunks, ruled.compression_opts) == ("f4", (2,), 4)
    assert np.isnan(ruled[4]) and ruled[0] == np.float32(0.1)
    assert (file["own"].dtype, file["own"].chunks, file["own"].compression) == ("i2", (3, 5, 2),
                                                                                None)
    assert np.array_equal(file["filled"], np.full((2, 3), 1 + 2j))
    assert cistern.Series(name)[2]["own"].dimensions == ("z", "y", "x")


def test_options_as_text_and_their_warnings(comm, name, judge, recwarn):
    with cistern.Collector(comm, name, "create", options="compression='gzip'\nspeed=11") as out:
        with out.begin(0) as step:
            step.write("a", FIELD)
    assert judge(0)["a"].compression == "gzip"
    assert [(each.category, each.filename, '"speed"' in str(each.message)) for each in recwarn] == (
        [(cistern.CisternWarning, __file__, True)] if comm.rank == 0 else [])


def test_changing_and_reusing_iterations(comm, name, judge):
    with cistern.Collector(comm, name, "read_write") as out:
        with out.begin(1) as step:
            step.write("history", [comm.rank], resizable=True, attrs={"old": 1, "kept": 2})
            step.write("gone", FIELD)
            step.set_file_attribute("old", 1)
            step.set_file_attribute("kept", 2)
        with out.begin(1) as step:
            step.resize("history", comm.size + 1)
            step.remove("gone")
            step.remove("never", missing_ok=True)
            step.remove_attribute("history", "old")
            step.remove_file_attribute("old")
        for number in (2, 3, 4):
            with out.begin(number) as step:
                step.reuse("history", 1)
        out.remove_after(3)
        out.remove(3)
        assert (out.latest(), out.wait_for_next(1), out.wait_for_next(2, 0.01)) == (2, 2, None)
    assert judge(2)["history"][:].tolist() == [*range(comm.size), 0] and "gone" not in judge(1)
    assert dict(judge(1)["history"].attrs) == dict(judge(1).file.attrs) == {"kept": 2}


def test_ranks_stop_waiting_together(comm, out):
    assert out.wait_for_next(timeout=0.02 if comm.rank == comm.size - 1 else 3600) is None
    if comm.size > 1:
        with pytest.raises(cistern.MismatchError, match="wait_for_next"):
            out.wait_for_next(comm.rank)


def test_a_dropped_collector_keeps_its_background_commit(comm, name, judge):
    out = cistern.Collector(comm, f"{name}.h5", "create")
    with out.begin(0) as step:
        step.put("a", FIELD)
        step.commit_async()
    survivor = weakref.ref(out)
    del out, step
    gc.collect()
    survivor().close()
    assert cistern.Series(f"{name}.h5")[0]["a"].shape == (6 * comm.size, 10, 4)


def test_restore_falls_back_and_allows_threads(comm, name, recwarn):
    with cistern.Collector(comm, name, "create", checksum=True) as out:
        assert out.restore(lambda file: 1 / 0) is None
        for number in (1, 2):
            with out.begin(number) as step:
                step.put("a", FIELD + number if comm.rank == 0 else [])
                step.commit_async()
        out.wait()
        if comm.rank == 0:
            path = cistern.Series(name).file(2)
            path.write_bytes(path.read_bytes().replace((FIELD[5, 9] + 2).tobytes(), bytes(32)))
        comm.Barrier()
        padded = np.zeros((8, 12, 6))
        rows = np.zeros((2, 10, 4), "f4")

        def load(file):
            mine = file["a"].share((1, 0))
            with concurrent.futures.ThreadPoolExecutor(1) as pool:
                pool.submit(file["a"].read_into, padded[1:-1, 1:-1, 1:-1][mine], mine).result()
            out.read_into(file["a"], rows, cistern.indexed(6, [4, comm.rank]))

        assert out.restore(load) == 1 and out.iterations() == [1]
    assert np.array_equal(comm.allreduce(padded), np.pad(FIELD + 1, 1))
    assert np.array_equal(rows, FIELD[[4, comm.rank]] + 1)
    assert ["damaged" in str(each.message) for each in recwarn] == [True] * (comm.rank == 0)


def test_many_small_datasets(comm, out, judge):
    with out.begin(0) as step:
        for number in range(2000):
            step.put(f"g{number % 7}/d{number}", np.full(3, number), attrs={"n": number})
    assert len(out.read(0).datasets()) == 2000
    assert judge(0)["g4/d1999"].attrs["n"] == judge(0)["g4/d1999"][3 * comm.size - 1] == 1999


@pytest.mark.parametrize("number", [signal.SIGUSR1, signal.SIGINT])
def test_a_signal_on_one_rank_stops_all(comm, number):
    calls = []
    previous = signal.signal(number, signal.default_int_handler if number == signal.SIGINT
                             else lambda *_: calls.append(1))
    with cistern.CheckpointClock(comm, signals=[number], every=datetime.timedelta(hours=1),
                                 wall_time="12h", margin=60) as clock:
        assert not clock.poll()
        if comm.rank == comm.size - 1:
            signal.raise_signal(number)
        assert clock.poll() == cistern.Due(write=True, stop=True)
    assert len(calls) == (number != signal.SIGINT and comm.rank == comm.size - 1)
    if number == signal.SIGINT:
        with pytest.raises(KeyboardInterrupt):
            signal.raise_signal(number)
    signal.signal(number, previous)


def test_a_stop_file(comm, name):
    name.touch()
    with cistern.CheckpointClock(comm, stop_file=name) as clock:
        assert clock.poll().stop
    with pytest.raises(cistern.UsageError, match="closed"):
        clock.poll()
    with cistern.CheckpointClock(comm, options=f"clock.stop_file = '{name}'") as clock:
        assert clock.poll().stop


@pytest.mark.filterwarnings("ignore::DeprecationWarning")  # MPI has threads.
def test_a_forked_child_leaves_the_iteration_alone(comm, out, judge):
    step = out.begin(0)
    step.write("a", FIELD)
    if (child := os.fork()) == 0:
        try:
            step.commit()
        except cistern.UsageError:
            del step
            os._exit(0)
        finally:
            os._exit(1)
    assert os.waitpid(child, 0)[1] == 0
    step.commit()
    assert np.array_equal(judge(0)["a"][-6:], FIELD)


def test_a_restarted_job_does_not_double_the_rows_of_its_iteration(comm, name):
    def job():
        return cistern.Collector(comm, name, "read_write",
                                 datasets=[{"pattern": "*", "resizable": True}])

    def add_rows(out, **options):
        with out.begin(10) as step:
            step.write("u", np.ones(5), **options)
        return out.read(10)["u"].shape[0] // comm.size

    with job() as out:
        assert [add_rows(out), add_rows(out)] == [5, 10]
    with job() as out:
        with pytest.raises(cistern.UsageError, match="an earlier job has written it"):
            add_rows(out)
        assert add_rows(out, resizable=True) == 15


@pytest.mark.filterwarnings("ignore::DeprecationWarning")  # The child only reads.
@pytest.mark.parametrize("threads", [1, 3])
def test_a_collectors_readers_have_its_threads(comm, name, threads, threads_that_read):
    values = np.arange(2.0**18)
    with cistern.Collector(comm, name, "create", options=f"threads = {threads}") as out:
        with out.begin(0) as step:
            step.write("a", values if comm.rank == 0 else values[:0], compression="gzip",
                       chunks=[2**15])
        assert threads_that_read(out.read(0)["a"], values) == threads
