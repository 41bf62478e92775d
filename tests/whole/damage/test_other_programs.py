"""To other programs a sealed file is plain HDF5. What they do unseals it, and is no damage."""

import os
import pathlib
import shutil
import subprocess

import h5py
import numpy as np
import pytest

import cistern
from harm import (ENVIRONMENT, assert_sealed_and_sound, check, collector, commit, flip_value,
                  is_right, program, values)

# Each has h5py, and HDF5's tools lie beside it.
PYTHONS = os.environ["CISTERN_TEST_PYTHONS"].split(":")

EDITOR = """
import sys, h5py
file = h5py.File(sys.argv[1], "r+")
file["data/1/u"][:] = 5
if sys.argv[2] == "grows":
    file["more"] = list(range(99999))
print(flush=True)
sys.stdin.readline()
file.close()
"""


@pytest.fixture(params=["s", "s.h5"])
def series(request, tmp_path, monkeypatch):
    """The name of a series, and of the file of its iteration 1."""
    monkeypatch.chdir(tmp_path)
    with collector(request.param) as out:
        commit(out, 0)
        commit(out, 1)
    return request.param, os.fspath(cistern.Series(request.param).file(1))


def tool(python, name, *words):
    subprocess.run([pathlib.Path(python).with_name(name), *words], check=True, env=ENVIRONMENT,
                   capture_output=True, timeout=60)


def assert_edited(name, path):
    reader = cistern.Series(name)[1]
    assert not reader.sealed and (reader["u"][...] == 5).all()
    assert check(path)["unsealed"] == [path]


@pytest.mark.parametrize("python", PYTHONS)
@pytest.mark.parametrize("edit, end", [("stays", "closes"), ("grows", "closes"), ("stays", "dies")])
def test_an_edit_unseals(series, python, edit, end):
    name, path = series
    with subprocess.Popen([python, "-c", EDITOR, path, edit], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, env=ENVIRONMENT) as editor:
        editor.stdout.readline()
        with pytest.warns(cistern.CisternWarning, match="another program has it open"):
            assert (cistern.Series(name)[1]["u"][...] == 5).all()
        if end == "dies":
            editor.kill()
    if end == "dies":
        with pytest.warns(cistern.CisternWarning, match="had when it was killed"):
            with collector(name) as out:
                assert out.restore(lambda file: file["u"][...]) == 1
        tool(python, "h5clear", "-s", path)
    assert_edited(name, path)
    with pytest.warns(cistern.CisternWarning, match="a change has removed its seal"):
        with collector(name, "append") as out:
            assert out.restore(lambda file: file["u"][...]) == 1
            with out.begin(1) as step:
                step.write("v", values(9))
    assert_sealed_and_sound(path)
    assert (cistern.Series(name)[1]["u"][...] == 5).all()


@pytest.mark.parametrize("python", PYTHONS)
def test_the_tools_of_hdf5(series, python):
    name, path = series
    with open("block.txt", "w") as block:
        block.write("a user block")
    tool(python, "h5jam", "-i", path, "-u", "block.txt", "-o", "jammed.h5")
    assert_sealed_and_sound("jammed.h5")
    assert is_right("jammed.h5", 1)
    shutil.copy("jammed.h5", "harmed.h5")
    flip_value("harmed.h5", values(1)[9])
    check("harmed.h5", status=1)
    with collector("jammed.h5") as out:
        commit(out, 2)
    assert_sealed_and_sound("jammed.h5")
    tool(python, "h5diff", path, "jammed.h5", "/data/1")

    tool(python, "h5copy", "-i", "jammed.h5", "-o", path, "-s", "/data/2", "-d", "/copied")
    tool(python, "h5jam", "-i", path, "-u", "block.txt", "-o", "both.h5")
    for edited in path, "both.h5":
        assert check(edited)["unsealed"] == [edited]
        assert np.array_equal(cistern.open_file(edited)["copied/u"][...], values(2))


@pytest.mark.parametrize("settings", [
    {}, {"libver": "latest"}, {"userblock_size": 1024}, {"track_order": True},
    {"fs_strategy": "fsm", "fs_persist": True},
    {"fs_strategy": "page", "fs_persist": True, "fs_page_size": 3000}])
def test_any_file_can_be_sealed_and_changed_by_all(settings, tmp_path):
    path = tmp_path / "f.h5"
    with h5py.File(path, "w", **settings) as file:
        file["gone"] = values(5)
        file["data/0/u"] = values(0)
        file["texts"] = ["a", "bc"]
        del file["gone"]
    original = shutil.copy(path, tmp_path / "original.h5")
    assert "sealed" in program("seal", path)
    assert_sealed_and_sound(path)
    tool(PYTHONS[0], "h5diff", original, path)
    for number, python in enumerate(PYTHONS * 2, 1):
        with collector(path) as out:
            commit(out, number, chunks=[999])
            commit(out, number)
        assert_sealed_and_sound(path)
        subprocess.run([python, "-c", f"import h5py; h5py.File('{path}', 'r+')['{number}'] = [1]"],
                       check=True, env=ENVIRONMENT)
    with h5py.File(path) as file:
        for number in map(int, file["data"]):
            assert np.array_equal(file[f"data/{number}/u"], values(number))
