"""Damage stays where it is: it reaches no other iteration, gets no new seal, and stops no job."""

import io
import os
import shutil
import warnings

import h5py
import numpy as np
import pytest

import cistern
from harm import (assert_sealed_and_sound, check, collector, commit, flip, flip_value, header_of,
                  is_right, values)

pytestmark = pytest.mark.filterwarnings("ignore::cistern.CisternWarning")
both_forms = pytest.mark.parametrize("name", ["s", "s.h5"])


@pytest.fixture(autouse=True)
def in_own_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def rich(out, number):
    with out.begin(number) as step:
        step.write("u", values(number), chunks=[5000], dimensions=["x"])
        for count in range(10):
            step.put(f"many/{count}", values(count, 3), attrs={str(k): k for k in range(count + 1)})


def load(file):
    return [(file[name][...], file[name].dimensions, dict(file[name].attrs))
            for name in file.datasets()]


def structures(whole):
    """An offset in each of HDF5's structures."""
    signatures = b"OHDR OCHK TREE GCOL FRHP FHDB BTHD BTLF FSHD FSSE".split()
    return [offset + 8 for offset in range(len(whole)) if whole[offset:offset + 4] in signatures]


def leaves_of(whole):
    """The addresses of the pages below the root of a file's seal, as docs/seal.md has them."""
    root = io.BytesIO(whole[int.from_bytes(whole[-32:-24], "little"):][:256])
    assert root.read(1) == b"B"

    def number():
        byte = root.read(1)[0]
        return byte if byte < 128 else byte - 128 + (number() << 7)
    while number():
        yield number()
        number(), root.read(8)


def is_readable(name, number):
    try:
        assert is_right(name, number)
        return True
    except cistern.FormatError:
        return False


@pytest.mark.parametrize("cure", ["remove", "replace", "restart"])
def test_a_damaged_iteration_of_the_one_file_harms_no_other(cure):
    with collector("base.h5") as out:
        for number in range(3):
            rich(out, number)
    with open("base.h5", "rb") as file:
        offsets = structures(file.read())
    shared = [header_of("base.h5", name) + 8 for name in ("/", "data", "header")]
    victims = set()
    for offset in set(offsets[cure == "replace"::2]) - set(shared):
        shutil.copy("base.h5", "s.h5")
        flip("s.h5", offset)
        hit = {finding["object"].split("/")[2] for finding in check("s.h5", status=1)["damaged"]
               if (finding["object"] or "").startswith("/data/")}
        assert len(hit) <= 1, offset
        if not hit:
            continue  # A structure of /data, or one that only a writer reads.
        victim = int(hit.pop())
        victims.add(victim)
        retention = {"keep_last": 2} if cure == "restart" else {}
        with collector("s.h5", durable=False, **retention) as out:
            if cure == "remove":
                out.remove(victim)
            elif cure == "replace":
                rich(out, victim)
            else:
                assert out.restore(load) == (1 if victim == 2 else 2)
            for number in 3, 4, 5:
                rich(out, number)
        expected = {"remove": {0, 1, 2, 3, 4, 5} - {victim}, "replace": set(range(6)),
                    "restart": {4, 5}}[cure]
        assert set(cistern.Series("s.h5")) == expected, offset
        with h5py.File("s.h5") as file:
            for number in expected:
                assert is_right("s.h5", number)
                assert np.array_equal(file[f"data/{number}/u"], values(number))
        if cure != "restart" or victim != 2:  # What is set aside stays damaged.
            assert_sealed_and_sound("s.h5")
    assert victims == {0, 1, 2}


@both_forms
@pytest.mark.parametrize("options", [{}, {"chunks": [3000]}])
def test_a_change_gives_old_damage_no_new_seal(name, options):
    with collector(name) as out:
        commit(out, 0, **options)
    flip_value(cistern.Series(name).file(0), values(0)[100])
    with collector(name, "read_write") as out, out.begin(0) as step:
        step.write("u", np.ones(10), cistern.placed(20000, 200))
    changed = cistern.Series(name)[0]["u"]
    assert (changed[200:210] == 1).all() and np.array_equal(changed[9000:], values(0)[9000:])
    with pytest.raises(cistern.FormatError):
        changed[100]
    with collector(name, "read_write") as out, out.begin(0) as step:
        step.write("u", values(0), cistern.placed(20000, 0))
    assert is_right(name, 0)
    assert_sealed_and_sound(name)


@both_forms
def test_a_damaged_chunk_is_neither_merged_nor_cut(name):
    with collector(name) as out:
        commit(out, 0, compression="lz4", chunks=[3000], resizable=True)
    with h5py.File(path := cistern.Series(name).file(0)) as file:
        chunk = file["data/0/u"].id.get_chunk_info(0)
    flip(path, chunk.byte_offset + 99)
    for change in (lambda step: step.write("u", np.ones(10), cistern.placed(20000, 200)),
                   lambda step: step.resize("u", [1000])):
        with pytest.raises(cistern.FormatError, match="damaged"):
            with collector(name, "read_write") as out, out.begin(0) as step:
                change(step)
    assert np.array_equal(cistern.Series(name)[0]["u"][9000:], values(0)[9000:])


def test_a_damaged_mapping_keeps_no_iteration_from_being_removed():
    with collector("s.h5") as out:
        for number in range(3):
            with out.begin(number) as step:
                step.write("u", values(number), dimensions=["x"])
                step.reuse("x", 0) if number else step.write("x", values(9), dimensions=["x"])
    with open("s.h5", "rb") as file:
        whole = file.read()
    flip("s.h5", whole.index(b"GCOL", whole.index(b"GCOL") + 1) + 2000)
    cistern.Series("s.h5").remove(1)
    assert_sealed_and_sound("s.h5")


def test_a_damaged_page_of_the_seal_loses_only_the_values_below_it():
    with collector("base.h5", durable=False) as out:
        for number in range(60):
            commit(out, number)
    with open("base.h5", "rb") as file:
        whole = file.read()
    for leaf in leaves_of(whole):
        shutil.copy("base.h5", "s.h5")
        flip("s.h5", leaf + 30)
        assert "damaged" in str(check("s.h5", status=1))
        sound = [number for number in range(60) if is_readable("s.h5", number)]
        assert 20 < len(sound) < 60
        with collector("s.h5", durable=False, keep_last=2) as out:
            assert out.restore(load) == sound[-1]
            for number in 60, 61, 62:
                commit(out, number)
        assert list(cistern.Series("s.h5")) == [61, 62] and is_right("s.h5", 61)


def test_a_first_seal_hides_nothing_for_the_sake_of_other_damage():
    with collector("s.h5", seal=False) as out:
        commit(out, 0, compression="gzip", chunks=[5000])
    with h5py.File("s.h5", "r+") as file:
        file.attrs["note"] = "in the heap"
        chunk = file["data/0/u"].id.get_chunk_info(0)
    with open("s.h5", "rb") as file:
        flip("s.h5", file.read().index(b"GCOL"))
    flip("s.h5", chunk.byte_offset + 99)
    with collector("s.h5") as out:
        commit(out, 1)
    assert is_right("s.h5", 1) and cistern.Series("s.h5")[1].sealed
    assert np.array_equal(cistern.Series("s.h5")[0]["u"][5000:], values(0)[5000:])
    assert len(check("s.h5", status=1)["damaged"]) == 2


def test_a_damaged_history_is_set_aside():
    for job in range(2):
        with collector("s") as out:
            out.history("energy").add(job, kinetic=job)
            commit(out, job)
        if job == 0:
            flip("s.energy.h5", header_of("s.energy.h5", "kinetic") + 20)
    assert list(cistern.open_file("s.energy.h5")["kinetic"][...]) == [1]
    assert_sealed_and_sound("s.energy.h5")
    assert os.path.exists("s.energy.h5.damaged")


def test_parallel_hdf5_changes_only_a_sound_file():
    with collector("s") as out:
        commit(out, 0)
    flip_value("s_0.h5", values(0)[100])
    with pytest.raises(cistern.FormatError, match="damaged"):
        with collector("s", "append", engine="mpio") as out:
            out.begin(0)


def test_a_first_seal_leaves_out_what_fails_its_checksum():
    with collector("s.h5", seal=False, checksum=True) as out:
        commit(out, 0)
        commit(out, 1)
    assert not cistern.Series("s.h5")[0].sealed
    flip_value("s.h5", values(0)[100])
    with pytest.warns(cistern.CisternWarning, match="what is damaged stays an error"):
        with collector("s.h5") as out:
            commit(out, 2)
    assert cistern.Series("s.h5")[1].sealed and is_right("s.h5", 1) and is_right("s.h5", 2)
    assert [finding["object"] for finding in check("s.h5", status=1)["damaged"]] == ["/data/0/u"]


@both_forms
def test_a_change_without_the_option_takes_the_seal_away(name):
    with collector(name) as out:
        commit(out, 0)
    with collector(name, "read_write", seal=False) as out, out.begin(0) as step:
        step.write("u", values(1), cistern.placed(20000, 0))
    changed = cistern.Series(name)[0]
    assert not changed.sealed and np.array_equal(changed["u"][...], values(1))


@both_forms
@pytest.mark.parametrize("same_job", [False, True])
def test_retention_does_not_count_a_damaged_iteration(name, same_job):
    out = collector(name, keep_last=2)
    for number in range(3):
        commit(out, number)
    flip_value(cistern.Series(name).file(2), values(2)[100])
    if not same_job:
        out.close()
        out = collector(name, keep_last=2)
    with pytest.warns(cistern.CisternWarning, match="does not count iteration 2"):
        commit(out, 3)
    assert list(cistern.Series(name)) == [1, 2, 3]
    commit(out, 4)
    assert list(cistern.Series(name)) == [3, 4]
    out.close()


@both_forms
def test_retention_deletes_nothing_for_an_iteration_whose_original_is_damaged(name):
    with collector(name) as out:
        commit(out, 0)
        commit(out, 1)
    flip_value(cistern.Series(name).file(0), values(0)[15000])
    with pytest.raises(cistern.FormatError), warnings.catch_warnings():
        with collector(name, keep_last=1) as out, out.begin(2) as step:
            step.reuse("u", 0)
    assert is_right(name, 1)


@pytest.mark.parametrize("offset", [999, -60], ids=["values", "table"])
def test_retention_looks_into_subfiles(offset):
    with collector("s", keep_last=2, subfiles=1) as out:
        commit(out, 0)
        commit(out, 1)
        subfile = next(name for name in os.listdir() if name.startswith("s_1.h5."))
        flip(subfile, offset % os.path.getsize(subfile))
        commit(out, 2)
    assert list(cistern.Series("s")) == [0, 1, 2]


def test_appended_rows_do_not_make_the_seal_grow():
    sizes = []
    with collector("s.h5", "read_write", durable=False) as out:
        for row in range(600):
            with out.begin(0) as step:
                step.write("u", np.full(1, row), resizable=True, chunks=[10000])
            sizes.append(os.path.getsize("s.h5"))
    assert max(sizes[300:]) <= max(sizes[:300])
    assert np.array_equal(cistern.Series("s.h5")[0]["u"][...], range(600))
    assert_sealed_and_sound("s.h5")
