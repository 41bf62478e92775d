"""A job beside other jobs and other programs on the same files."""

import contextlib
import os
import shlex
import shutil
import subprocess
import sys
import time

import h5py
import numpy as np
import pytest
import xarray

import cistern
from parts import needs

FORMS = pytest.mark.parametrize("form", ["sim", "all.h5"])
NEEDS_PROGRAM = pytest.mark.skipif("CISTERN_TEST_PROGRAM" not in os.environ,
                                   reason="the cistern program is not built")


@pytest.fixture
def job(comm, name):
    """Opens a collector on a name in the test's directory."""
    def open_collector(form="sim", access="create", **options):
        return cistern.Collector(comm, name.with_name(form), access, **options)
    return open_collector


def values(number):
    return np.arange(1000.) + number


def commit(out, *numbers):
    for number in numbers:
        with out.begin(number) as step:
            step.write("u", values(number))


def reuse(out, number, original):
    with out.begin(number) as step:
        step.reuse("u", original)


def run_job(out, *numbers):
    with out:
        commit(out, *numbers)


def restored(out):
    with out:
        return out.restore(lambda file: file["u"][...])


def program(*words):
    outside = {key: value for key, value in os.environ.items()
               if not key.startswith(("OMPI_", "PMIX_"))}
    return subprocess.run([os.environ["CISTERN_TEST_PROGRAM"], *map(str, words)], env=outside,
                          capture_output=True, text=True, timeout=60)


def file_of(name, form, number):
    return name.with_name(form if form.endswith(".h5") else f"{form}_{number}.h5")


@FORMS
@pytest.mark.parametrize("locking", [True, False])
def test_a_file_that_h5py_may_write_is_not_changed(job, name, form, locking):
    with job(form, "append") as out:
        commit(out, 0, 1)
        with h5py.File(file_of(name, form, 1), "r+", locking=locking):
            with pytest.raises(cistern.IoError, match="open for writing"):
                commit(out, 1)
            with pytest.raises(cistern.IoError, match="open for writing"):
                out.remove(1)
        commit(out, 1, 2)
        assert out.iterations() == [0, 1, 2]


def test_the_cure_for_a_killed_h5py_is_named_and_works(job, name):
    path = name.with_name("all.h5")
    with job("all.h5") as out:
        commit(out, 0)
        subprocess.run([sys.executable, "-c", "import h5py, os, sys\n"
                        "file = h5py.File(sys.argv[1], 'r+'); os._exit(0)", path], check=True)
        with pytest.raises(cistern.IoError, match="h5clear -s"):
            commit(out, 1)
        subprocess.run(["h5clear", "-s", path], check=True)
        commit(out, 1)


@FORMS
def test_during_a_change_h5py_may_read_and_may_not_write(job, name, form):
    path = file_of(name, form, 1)
    with job(form, "append") as out:
        commit(out, 0, 1)
        with h5py.File(path, "r"), out.begin(1) as step:
            step.write("more", values(5))
        with out.begin(1) as step:
            step.write("most", np.ones(100_000))
            with h5py.File(path, "r") as file:
                assert list(file["data/1"]) == ["more", "u"]
            with pytest.raises(BlockingIOError):
                h5py.File(path, "r+")


def test_a_commit_fails_while_h5py_without_locks_has_come_in_between(job, name):
    with job("all.h5") as out, contextlib.ExitStack() as files:
        commit(out, 0)
        with pytest.raises(cistern.IoError, match="meanwhile"), out.begin(1) as step:
            step.write("u", values(1))
            file = files.enter_context(h5py.File(name.with_name("all.h5"), "r+", locking=False))
            file["theirs"] = values(7)
        files.close()
        commit(out, 2)
    with h5py.File(name.with_name("all.h5"), "r") as file:
        assert list(file["data"]) == ["0", "2"] and np.array_equal(file["theirs"], values(7))


def test_keep_last_leaves_a_file_to_the_program_that_writes_it(job, name):
    with job(keep_last=1) as out:
        commit(out, 0)
        with h5py.File(file_of(name, "sim", 0), "r+"):
            commit(out, 1, 2)
            assert out.iterations() == [0, 2]
        commit(out, 3)
        assert out.iterations() == [3]


def test_a_forked_child_has_none_of_the_locks(job, name):
    with job("all.h5") as out:
        commit(out, 0)
        with out.begin(1) as step:
            step.write("u", values(1))
            wait, wake = os.pipe()
            if (child := os.fork()) == 0:
                os.read(wait, 1)
                os._exit(0)
            deadline = time.monotonic() + 60
            while " WRITE " in open_locks(child) or " READ " in open_locks(child):
                assert time.monotonic() < deadline
        commit(out, 2)
        h5py.File(name.with_name("all.h5"), "r+").close()
        os.write(wake, b"x")
        os.waitpid(child, 0)


def open_locks(process):
    """What the kernel says about the descriptors of a process that lead to HDF5 files."""
    text = ""
    for descriptor in os.listdir(f"/proc/{process}/fd"):
        with contextlib.suppress(FileNotFoundError):
            if os.readlink(f"/proc/{process}/fd/{descriptor}").endswith(".h5"):
                with open(f"/proc/{process}/fdinfo/{descriptor}") as facts:
                    text += facts.read()
    return text


@pytest.fixture(params=[0, 300], ids=["small", "large"])
def crowd(request, name):
    """In a large directory, a job relies on what it remembers of the series."""
    for number in range(request.param):
        name.with_name(f"notes-{number}").touch()
    yield
    assert not list(name.parent.glob(".*")), "a hidden file is left"


def test_keep_last_does_not_count_a_file_that_was_deleted_by_hand(job, name, crowd):
    with job(keep_last=3) as out:
        commit(out, 0, 1, 2)
        file_of(name, "sim", 2).unlink()
        for number, left in [(3, [0, 1, 3]), (4, [1, 3, 4]), (5, [3, 4, 5])]:
            commit(out, number)
            assert out.iterations() == left


def test_keep_last_spares_what_another_job_has_just_reused(job, crowd):
    with job(keep_last=2) as out, job(access="append") as other:
        commit(out, 0, 5, 10, 20)
        with out.begin(30) as step:
            step.write("u", values(30))
            with other.begin(20) as added:
                added.remove("u")
                added.reuse("u", 10)
        assert out.iterations() == [10, 20, 30]
        assert np.array_equal(out.read(20)["u"], values(10))


@pytest.mark.parametrize("access, error", [("create", cistern.UsageError),
                                           ("append", cistern.ChangedError)])
@pytest.mark.parametrize("end", ["commit", "commit_async"])
def test_what_another_job_has_just_reused_is_not_replaced(job, crowd, access, error, end):
    with job(access=access) as out, job(access="append") as other:
        commit(out, 0, 1, 1)
        with pytest.raises(error, match="iteration 2 reuse"):
            with out.begin(1) as step:
                step.put("u", values(9))
                reuse(other, 2, 1)
                getattr(step, end)()
            out.wait()
        assert np.array_equal(out.read(2)["u"], values(1))


@pytest.mark.parametrize("spoil", [lambda data: b"", lambda data: data[:-9]])
def test_an_original_stays_while_a_later_iteration_cannot_be_read(job, name, spoil):
    with job() as out:
        commit(out, 0)
        reuse(out, 1, 0)
    user = file_of(name, "sim", 1)
    data = user.read_bytes()
    user.write_bytes(spoil(data))
    for access in ("create", "append"):
        with job(access=access) as out:
            for change in (lambda: out.remove(0), lambda: commit(out, 0)):
                with pytest.raises(cistern.FormatError, match="what iteration 1 reuses is unknown"):
                    change()
    user.write_bytes(data)
    assert np.array_equal(cistern.Series(name)[1]["u"], values(0))


@pytest.mark.parametrize("theirs", [[1], [0], [1, 2], [5, 6]])
def test_another_series_file_is_not_deleted_replaced_or_set_aside(job, name, theirs):
    run_job(job("sim_1.h5"), *theirs)
    shutil.copy(name.with_name("sim_1.h5"), name.with_name("sim_900.h5"))
    with job(keep_last=1) as out:
        commit(out, 10, 20)
        for change in (lambda: out.remove(1), lambda: commit(out, 1)):
            with pytest.raises(cistern.UsageError, match="another series"):
                change()
        with pytest.warns(cistern.CisternWarning, match="passes over"):
            assert out.restore(lambda file: None) == 20
        out.remove_after(20)
        assert out.iterations() == [1, 20, 900]
    assert cistern.Series(name.with_name("sim_1.h5")).iterations() == theirs


def test_another_series_file_is_no_checkpoint_though_it_holds_that_number(job, name):
    run_job(job("sim_15.h5"), 14, 15)
    with pytest.warns(cistern.CisternWarning, match="passes over"):
        assert restored(job()) is None
    with job(access="append", keep_last=2) as out:
        with pytest.raises(cistern.UsageError, match="another series"):
            commit(out, 15)
        commit(out, 10, 20)
        assert out.iterations() == [10, 15, 20]
        out.remove(20)
    if "CISTERN_TEST_PROGRAM" in os.environ:
        assert program("latest", name).stdout == "10\n"
        run_job(job(access="append"), 5)
        assert "iteration 15 does not count" in program("prune", name, "--keep", "1").stderr
        assert cistern.Series(name).iterations() == [10, 15]


def flip_last_saved_value(data):
    at = data.rindex(values(0)[-2:].tobytes())
    return data[:at] + b"?" + data[at + 1:]


@pytest.mark.parametrize("spoil", [lambda data: data[:-1], lambda data: data[:-20_000],
                                   lambda data: data + bytes(512), flip_last_saved_value])
def test_a_file_without_the_journal_that_it_needs_is_called_damaged(job, name, spoil):
    copy = name.with_name("copy.h5")
    with job("all.h5", "read_write") as out:
        commit(out, 0)
        with out.begin(0) as step:
            step.write("u", values(0.5), cistern.placed([1000], [0]))
            data = name.with_name("all.h5").read_bytes()
    copy.write_bytes(data)
    assert np.array_equal(cistern.Series(copy)[0]["u"], values(0))
    copy.write_bytes(spoil(data))
    for use in (lambda: cistern.Series(copy)[0], lambda: run_job(job(copy.name), 1)):
        with pytest.raises(cistern.FormatError, match="journal .* has been cut off or damaged"):
            use()


@NEEDS_PROGRAM
@FORMS
def test_the_program_finds_in_a_directory_what_a_kill_on_nfs_leaves(job, name, form):
    run_job(job(form), 7)
    file = file_of(name, form, 7)
    file.rename(file.with_name(f".{file.name}.replaced"))
    for lock in (".sim_%T.h5.lck", ".all.h5.lck", ".other_5.h5.lck", f".{file.name}.{0:016}.lck"):
        name.with_name(lock).touch()
    assert program("latest", name.parent).stdout == "7\n"
    for command in ("prune", "recover", "prune"):
        assert program(command, name.parent).returncode == 0
    assert list(name.parent.iterdir()) == [file]


@NEEDS_PROGRAM
def test_a_history_that_a_kill_on_nfs_leaves_is_read_and_recovered_by_its_name(job, name):
    with job() as out:
        out.history("energy").add(3, kinetic=0.5)
    file = name.with_name("sim.energy.h5")
    file.rename(file.with_name(f".{file.name}.replaced"))
    assert cistern.open_file(file)["kinetic"][...].tolist() == [0.5]
    for command in ("check", "recover", "prune"):
        assert program(command, file).returncode == 0
    assert list(name.parent.iterdir()) == [file]


@FORMS
def test_restore_does_not_set_aside_what_has_been_written_anew(job, form):
    run_job(job(form), 1, 2)
    seen = []

    def load(file):
        seen.append(file["u"][0])
        if len(seen) == 1:
            run_job(job(form), 2)
            raise cistern.FormatError("the energy is negative")
    with job(form) as out:
        assert out.restore(load) == 2 and seen == [2, 2] and out.iterations() == [1, 2]


@FORMS
def test_restore_refuses_to_choose_between_two_runs(job, form):
    run_job(job(form), 10, 20, 800, 900)
    run_job(job(form), 10, 20)
    for highest in (900, 800):
        with pytest.raises(cistern.UsageError, match=f"20 was written after iteration {highest}"):
            restored(job(form))
        with job(form) as out:
            assert out.latest() == highest and not out.read(20).attrs
            out.remove(highest)
    assert restored(job(form)) == 20
    for number in range(100, 1001, 100):
        run_job(job(form), number)
        assert restored(job(form)) == number


@FORMS
@pytest.mark.parametrize("access, numbers", [("create", [900]), ("append", [900]),
                                             ("create", [1000]), ("create", [30, 900])])
def test_two_runs_become_one_when_the_highest_is_written(job, form, access, numbers):
    run_job(job(form), 10, 900)
    run_job(job(form), 20)
    run_job(job(form, access), *numbers)
    assert restored(job(form)) == numbers[-1]
    run_job(job(form), 25)
    with pytest.raises(cistern.UsageError, match="25 was written after"):
        restored(job(form))


@FORMS
def test_going_back_knowingly_and_filling_in_make_no_second_run(job, form):
    run_job(job(form), 900, 10)
    run_job(job(form, "append"), 20)
    with job(form) as out:
        assert out.restore(lambda file: None) == 900
        commit(out, 30)
    assert restored(job(form)) == 900


def test_a_job_notices_a_higher_iteration_of_one_that_runs_beside_it(job, crowd):
    with job() as out, job() as other:
        commit(out, 10, 20, 30)
        commit(other, 900)
        commit(out, 40)
    with pytest.raises(cistern.UsageError, match="40 was written after iteration 900"):
        restored(job())


@NEEDS_PROGRAM
@pytest.mark.parametrize("form", ["it's $a", "all.h5"])
@pytest.mark.parametrize("choice, left", [(0, [10, 20]), (1, [30, 900])])
def test_each_command_of_the_refusal_makes_its_choice(job, name, form, choice, left):
    run_job(job(form), 30, 900)
    run_job(job(form), 10, 20)
    path = name.with_name(form)
    assert "two runs" in program("ls", path).stderr
    with pytest.warns(cistern.CisternWarning, match="two runs"):
        xarray.open_dataset(path, engine="cistern")
    refusal = program("latest", path)
    assert refusal.returncode == 2 and not refusal.stdout
    command = shlex.split(refusal.stderr.split("`")[1::2][choice])
    assert program(*command[1:]).returncode == 0
    assert cistern.Series(path).iterations() == left and restored(job(form)) == left[-1]


@NEEDS_PROGRAM
@needs("mount", os.geteuid() == 0, "mounting a small disk needs root")
def test_prune_makes_room_in_the_one_file_on_a_full_disk(job, name):
    disk = name.parent
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4m", "none", disk]).returncode != 0:
        pytest.skip("this container may not mount a small disk")
    try:
        with job("all.h5") as out:
            for number in range(8):
                with out.begin(number) as step:
                    step.write("u", np.full(40_000, float(number)))
        run_job(job(), 1, 2)
        for form in ("all.h5", "sim"):
            with contextlib.suppress(OSError), open(disk / "filler", "ab", buffering=0) as filler:
                while filler.write(bytes(4096)):
                    pass
            assert shutil.disk_usage(disk).free == 0
            assert program("prune", disk / form, "--keep", "1").returncode == 0
            assert shutil.disk_usage(disk).free > (2_000_000 if form == "all.h5" else 0)
        with h5py.File(disk / "all.h5", "r") as file:
            assert list(file["data"]) == ["7"] and (file["data/7/u"][...] == 7).all()
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)
