"""Each form of file is harmed at every offset, and cut at every length. Each read then gives what
was written, or a FormatError.

An offset gets one kind of harm, in turn. With CISTERN_TEST_EFFORT above 1, it gets all five."""

import os
import random
import shutil

import h5py
import numpy as np
import pytest

import cistern
from harm import assert_sealed_and_sound, collector, program, values

ALL_KINDS = float(os.environ.get("CISTERN_TEST_EFFORT", 1)) > 1


def features(step):
    step.write("plain", values(1, 20), attrs={"units": "K"})
    step.write("like", values(2, 20), attrs={"units": "m"})
    step.write("scalar", np.int32(7))
    step.write("rows", values(3, 20), chunks=[8], resizable=True)
    for count in range(9):
        step.set_attribute("many", f"a{count}", count)


def filtered(step):
    step.write("gzip", np.arange(300.), compression="gzip", chunks=[100], dimensions=["x"])
    step.declare("unwritten", (50,), "f4")


def write(name, *iterations, access="create", **options):
    with collector(name, access, **options) as out:
        for number, fill in iterations:
            with out.begin(number) as step:
                fill(step)


def a_new_file():
    write("s", (0, lambda step: (features(step), filtered(step))), checksum=True)
    return "s_0.h5", "s_0.h5"


def the_one_file_after_changes():
    write("s.h5", (0, lambda step: step.write("u", values(4, 99))), (1, features),
          (2, lambda step: step.reuse("plain", 1)))
    write("s.h5", (1, lambda step: step.write("rows", values(5, 3))), access="read_write")
    cistern.Series("s.h5").remove(0)
    return "s.h5", "s.h5"


def the_one_file_with_a_journal():
    write("s.h5", (0, lambda step: step.write("u", values(4, 99))))
    with collector("s.h5", "read_write") as out, out.begin(0) as step:
        step.write("u", values(5, 50), cistern.placed(99, 0))
        shutil.copy("s.h5", "killed.h5")
    return "killed.h5", "killed.h5"


def a_subfile():
    write("s", (0, lambda step: step.write("u", values(6, 600))), subfiles=1, stripe_bytes=4096)
    return "s_0.h5", next(name for name in os.listdir() if name.endswith(".sub"))


def a_file_of_parallel_hdf5():
    write("s", (0, features), engine="mpio")
    return "s_0.h5", "s_0.h5"


def a_repacked_file():
    write("s", (0, lambda step: step.write("u", np.arange(600.))), seal=False)
    program("repack", "s_0.h5", "-c", "zstd")
    return "s_0.h5", "s_0.h5"


def a_file_of_h5py():
    with h5py.File("s.h5", "w") as file:
        file["g/u"] = values(7, 30)
        file["g/u"].attrs["text"] = "of variable length"
    program("seal", "s.h5")
    return "s.h5", "s.h5"


def reads(reader):
    """A function for each thing that can be read."""
    yield lambda file: file.datasets()
    for link in reader.links():
        def node(file, path=link.path):
            return file[path] if path else file
        yield lambda file, node=node: list(node(file).attrs)
        for name in set(node(reader).attrs) - {"DIMENSION_LIST", "REFERENCE_LIST"}:
            yield lambda file, node=node, name=name: repr(node(file).attrs[name])
        if link.path in reader.datasets():
            yield lambda file, node=node: (node(file).dimensions, node(file)[...].tobytes())


def harms(whole, offset, dice):
    size = dice.choice([8, 64, 512, 4096])
    other = dice.randrange(len(whole)) // 8 * 8 + offset % 8
    kinds = [bytes([whole[offset] ^ 1 << dice.randrange(8)]),
             bytes([whole[offset] ^ dice.randrange(1, 256)]),
             bytes(size), b"\xff" * size, whole[other:other + size]]
    return [data[:len(whole) - offset] for data in (kinds if ALL_KINDS else [kinds[offset % 5]])]


@pytest.mark.parametrize("form", [a_new_file, the_one_file_after_changes, a_subfile,
                                  the_one_file_with_a_journal, a_file_of_parallel_hdf5,
                                  a_repacked_file, a_file_of_h5py])
def test_no_damage_is_a_value(form, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name, victim = form()
    assert_sealed_and_sound(name)
    with cistern.open_file(name) as sound:
        expected = [(read, read(sound)) for read in reads(sound)]

    def is_noticed(where):
        try:
            file = cistern.open_file(name)
        except cistern.FormatError:
            return True
        noticed = False
        for read, right in expected:
            try:
                assert read(file) == right, where
            except cistern.FormatError:
                noticed = True
        return noticed

    dice, noticed = random.Random(1), 0
    with open(victim, "r+b", buffering=0) as file:
        whole = file.read()
        for offset in range(len(whole)):
            if offset % 97 != 0 and not any(whole[max(offset - 16, 0):offset + 16]):
                continue  # Long gaps of zeros are only sampled.
            for data in harms(whole, offset, dice):
                os.pwrite(file.fileno(), data, offset)
                noticed += is_noticed(f"{data[:8]} at {offset}")
                os.pwrite(file.fileno(), whole[offset:offset + len(data)], offset)
        assert noticed > 500
        for length in reversed(range(len(whole))):
            file.truncate(length)
            assert is_noticed(f"cut at {length}") or not cistern.open_file(victim).sealed


def test_an_object_header_that_is_copied_over_a_like_one(tmp_path, monkeypatch):
    """Its own checksum is right, and it leads to sound values of another dataset."""
    monkeypatch.chdir(tmp_path)
    write("s", (0, lambda step: [step.write(name, values(ord(name))) for name in "ab"]))
    with h5py.File("s_0.h5") as file:
        a, b = (h5py.h5o.get_info(file["data/0"][name].id).addr for name in "ab")
    with open("s_0.h5", "r+b") as file:
        os.pwrite(file.fileno(), os.pread(file.fileno(), b - a, a), b)
    with pytest.raises(cistern.FormatError, match="differ from its seal"):
        cistern.Series("s")[0]["b"][...]
    assert np.array_equal(cistern.Series("s", unchecked=True)[0]["b"][...], values(ord("a")))


@pytest.mark.parametrize("name", ["s", "s.h5"])
def test_a_seal_adds_less_than_a_thousandth(name, tmp_path):
    sizes = []
    for seal in False, True:
        (tmp_path / str(seal)).mkdir()
        write(tmp_path / str(seal) / name,
              (0, lambda step: [step.put(f"d{k}", values(k, 1250)) for k in range(100)]), seal=seal)
        sizes += [file.stat().st_size for file in (tmp_path / str(seal)).glob("*.h5")]
    assert 10**6 < sizes[0] < sizes[1] < sizes[0] * 1.001
