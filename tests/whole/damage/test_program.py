"""`cistern check`, `seal` and `salvage`, and reading unchecked."""

import json
import pathlib
import shutil

import h5py
import numpy as np
import pytest

import cistern
from harm import (assert_sealed_and_sound, check, collector, commit, flip, flip_value, header_of,
                  is_right, overwrite, program, values)
from parts import DATA, needs_data

RELEASED = DATA / "cistern-1.1"
FIELD = values(1, 300 * 256).reshape(300, 256)


@pytest.fixture(autouse=True)
def sample(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with collector("s") as out, out.begin(0) as step:
        step.write("field", FIELD, attrs={"units": "K"})
        step.write("tiles", -FIELD, chunks=[100, 128])
        step.write("u", values(0))


def test_check_names_the_datasets_and_ranges_that_are_hit():
    assert_sealed_and_sound("s_0.h5")
    flip_value("s_0.h5", FIELD[40, 7])
    flip_value("s_0.h5", -FIELD[150, 200])
    found = {each["object"]: each["message"] for each in check("s_0.h5", status=1)["damaged"]}
    assert found == {"/data/0/field": "the values [40:48, 0:256] are damaged",
                     "/data/0/tiles": "the values [100:200, 128:256] are damaged"}
    field = cistern.Series("s")[0]["field"]
    assert np.array_equal(field[:40], FIELD[:40]) and np.array_equal(field[48:], FIELD[48:])


def test_check_finds_damage_that_no_read_would():
    flip("s_0.h5", 60)
    assert is_right("s", 0)
    assert "bytes 48 to 71" in program("check", "s_0.h5", status=1)


def test_ls_and_check_say_which_files_are_unsealed():
    with collector("s", seal=False) as out:
        commit(out, 1)
    listed = json.loads(program("ls", "s", "--json"))["series"][0]["iterations"]
    assert [each["sealed"] for each in listed] == [True, False]
    assert program("ls", "s").count("(unsealed)") == 1 and "(unsealed)" in program("ls", "s_1.h5")
    assert "unsealed: s_1.h5" in program("check", "s")
    assert program("seal", "s").splitlines() == ['"s_0.h5": sealed already', '"s_1.h5": sealed']
    assert_sealed_and_sound("s")


def test_an_edit_behind_the_back_of_hdf5_must_be_accepted_by_force():
    with h5py.File("s_0.h5") as file:
        overwrite("s_0.h5", file["data/0/u"].id.get_offset(), np.float64(7).tobytes())
    assert "damaged" in program("stats", "s", "u", status=2)
    assert json.loads(program("stats", "s", "u", "--unchecked", "--json"))[0]["max"] == 7
    assert "damaged" in program("seal", "s_0.h5", status=1)
    program("seal", "--force", "s_0.h5")
    assert_sealed_and_sound("s_0.h5")
    assert cistern.Series("s")[0]["u"][0] == 7


def test_seal_refuses_a_file_that_fails_its_own_checks():
    with collector("t", seal=False, checksum=True) as out:
        commit(out, 0)
    flip_value("t_0.h5", values(0)[5])
    before = pathlib.Path("t_0.h5").read_bytes()
    assert "checksum" in program("seal", "t_0.h5", status=1)
    assert pathlib.Path("t_0.h5").read_bytes() == before


def test_seal_reads_no_holes():
    with h5py.File("sparse.h5", "w") as file:
        file.create_dataset("u", (2**37,), "f8")[2**36] = 1
    program("seal", "sparse.h5")
    assert_sealed_and_sound("sparse.h5")
    assert list(cistern.open_file("sparse.h5")["u"][2**36 - 1:2**36 + 1]) == [0, 1]


@needs_data
def test_the_files_of_the_last_release_can_be_sealed():
    shutil.copytree(RELEASED, "old", copy_function=shutil.copyfile)
    program("seal", "old")
    assert_sealed_and_sound("old")
    for path in pathlib.Path("old").iterdir():
        new, old = cistern.open_file(path), cistern.open_file(RELEASED / path.name)
        assert new.sealed and not old.sealed and new.datasets() == old.datasets()
        for name in old.datasets():
            assert new[name][...].tobytes() == old[name][...].tobytes()


@needs_data
def test_a_zeroed_chunk_of_the_last_release_is_still_noticed():
    shutil.copyfile(RELEASED / "checked_0.h5", "old_0.h5")
    with h5py.File("old_0.h5") as file:
        chunk = file["data/0/noise"].id.get_chunk_info(0)
    overwrite("old_0.h5", chunk.byte_offset, bytes(chunk.size))
    with pytest.raises(cistern.FormatError, match="zeros"):
        cistern.Series("old")[0]["noise"][...]
    assert "zeros" in program("seal", "old_0.h5", status=1)


def test_salvage_copies_what_is_sound_and_names_the_rest():
    header = header_of("s_0.h5", "data/0/tiles")
    flip_value("s_0.h5", values(0)[9000])
    flip("s_0.h5", header + 20)
    report = program("salvage", "s_0.h5", "-o", "saved_0.h5", status=1)
    assert [line.split(": ")[1] for line in report.splitlines()[:-1]] == ["/data/0/tiles",
                                                                          "/data/0/u"]
    assert_sealed_and_sound("saved_0.h5")
    with h5py.File("saved_0.h5") as file:
        assert list(file["data/0"]) == ["field"] and file["data/0/field"].attrs["units"] == b"K"
        assert np.array_equal(file["data/0/field"], FIELD)
    assert "exists" in program("salvage", "s_0.h5", "-o", "saved_0.h5", status=2)
    assert "damaged" in program("repack", "s_0.h5", "-c", "gzip", status=2)


def test_salvage_keeps_the_sound_iterations_of_the_one_file():
    with collector("one.h5") as out:
        for number in range(3):
            commit(out, number, dimensions=["x"])
    flip("one.h5", header_of("one.h5", "data/1") + 20)
    assert "left out: /data/1:" in program("salvage", "one.h5", "-o", "saved.h5", status=1)
    assert list(cistern.Series("saved.h5")) == [0, 2]
    assert is_right("saved.h5", 0) and is_right("saved.h5", 2)
