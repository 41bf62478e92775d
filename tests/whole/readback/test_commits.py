"""What a commit accepts reads back; what would not is a UsageError, however the file is written."""

import os
import subprocess

import h5py
import numpy as np
import pytest

import cistern
from samples import NOISE, commit

U = NOISE[:9]


@pytest.fixture(autouse=True)
def in_empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=["new file", "changed file", "one file", "mpio"])
def write(request):
    """Commits iteration 1 in one of the ways that have code of their own, and opens it."""
    name = "s.h5" if request.param == "one file" else "s"
    options = {"engine": "mpio"} if request.param == "mpio" else {}
    if request.param in ("changed file", "one file"):
        commit(name, 1, lambda step: None)

    def write_and_open(fill):
        commit(name, 1, fill, "append", **options)
        return cistern.Series(name)[1]
    return write_and_open


def run(*arguments):
    subprocess.run([os.environ["CISTERN"], *arguments], check=True, timeout=60)


def reuse(name, *paths, **options):
    commit(name, 1, lambda step: [step.reuse(path, 0) for path in paths], **options)


@pytest.mark.parametrize("path, name, value", [
    ("", "cisternReused", "x"), ("u", "cisternAxis", "x"), ("", "cisternBelow", 1),
    ("u", "DIMENSION_LIST", 1), ("u", "REFERENCE_LIST", 1), ("u", "DIMENSION_LABELS", "x"),
    ("u", "CLASS", "DIMENSION_SCALE"), ("u", "_Netcdf4Coordinates", 7), ("u", "_Netcdf4Dimid", 7),
    ("u", "_QuantizeBitRoundNumberOfSignificantBits", "x"), (None, "_NCProperties", ["a", "b"])])
def test_reserved_attributes_are_refused(write, path, name, value):
    def fill(step):
        step.write("u", U)
        if path is None:
            step.set_file_attribute(name, value)
        else:
            step.set_attribute(path, name, value)
    with pytest.raises(cistern.UsageError, match=f"{name}.* is reserved"):
        write(fill)


def test_the_record_of_reuse_cannot_be_removed(write):
    with pytest.raises(cistern.UsageError, match="reserved"):
        write(lambda step: step.remove_attribute("", "cisternReused"))


def test_names_that_only_resemble_reserved_ones_are_free(write):
    attributes = {"CLASS": "IMAGE", "NAME": "n", "cistern": 1, "cistern_level": 2,
                  "cisternTolerance": 0.5, "_QuantizeBitRoundNumberOfSignificantBits": 9}
    assert dict(write(lambda step: step.write("u", U, attrs=attributes))["u"].attrs) == attributes


@pytest.mark.parametrize("name", ["CLASS", "NAME"])
@pytest.mark.parametrize("order", ["together", "attribute first", "axis first"])
def test_coordinates_cannot_have_the_attributes_of_a_scale(write, name, order):
    def name_axis(step):
        step.write("u", U, dimensions=["x"])

    def set_attribute(step):
        step.set_attribute("x", name, "mine")
    first, then = {"together": ([], [name_axis, set_attribute]),
                   "attribute first": ([set_attribute], [name_axis]),
                   "axis first": ([name_axis], [set_attribute])}[order]
    then = then if first else [lambda step: step.write("x", U), *then]
    if first:
        write(lambda step: (step.write("x", U), first[0](step)))
    with pytest.raises(cistern.UsageError, match=name):
        write(lambda step: [call(step) for call in then])


def struct_described_in(size):
    """A header of 8 bytes; each member's name, a zero, its offset, and 20 bytes for a float."""
    names = [f"{k:04}".ljust(977, "m") for k in range(65)]
    return np.dtype([(name, "f4") for name in [*names, "n" * (size - 8 - 65 * 1000 - 23)]])


@pytest.mark.parametrize("as_attribute", [False, True])
def test_the_limit_for_a_type(write, as_attribute):
    def round_trip(dtype):
        value = np.ones(2, dtype)
        if as_attribute:
            return write(lambda step: step.set_attribute("", "a", value)).attrs["a"], value
        return write(lambda step: step.write("v", value))["v"][...], value
    with pytest.raises(cistern.UsageError, match="at most 65535 bytes, and this one takes 65536"):
        round_trip(struct_described_in(65536))
    assert np.array_equal(*round_trip(struct_described_in(65535)))


def test_the_limit_for_a_fill_value(write):
    def declare(size):
        fill = np.ones((), [("bytes", "u1", (size,))])
        return write(lambda step: step.declare("v", [3], fill.dtype, fill=fill))["v"]
    with pytest.raises(cistern.UsageError, match="fill: expected at most 65000 bytes"):
        declare(65001)
    assert declare(65000)[...]["bytes"].all()


def test_the_padding_of_a_fill_value_does_not_count():
    def fill(step):
        for half in 0, 1:
            value = np.full(1, -1, np.longdouble)
            if np.finfo(np.longdouble).nmant == 63:
                value.view("u1")[10:] = half
            step.put("u", np.ones(1, np.longdouble), cistern.placed(3, half),
                     fill=value.reshape(()))
    commit("s", 0, fill)
    assert cistern.Series("s")[0]["u"][...].tolist() == [1, 1, -1]


def test_a_list_of_reused_objects_past_the_limit_is_refused_and_loses_nothing():
    names = [f"m/{k}" for k in range(16400)] + ["m/" + "n" * 4090]
    commit("s", 0, lambda step: [step.put(name, U[:1]) for name in names])
    with pytest.raises(cistern.UsageError, match="at most 64 MiB"):
        reuse("s", "m", keep_last=1)
    assert cistern.Series("s")[0]["m/5"][0] == U[0]


def reuse_with_record(name, record):
    commit(name, 0, lambda step: step.write("u", U))
    reuse(name, "u")
    with h5py.File(name if name.endswith(".h5") else f"{name}_1.h5", "r+") as file:
        file["data/1"].attrs["cisternReused"] = record(file["data/1"].attrs["cisternReused"])


def test_a_stored_list_past_the_limit_protects_its_originals():
    commit("s", 0, lambda step: step.write("u", U))
    reuse("s", "u")
    with h5py.File("s_1.h5", "r+", libver=("v108", "v110")) as file:
        attributes = file["data/1"].attrs
        attributes["cisternReused"] = attributes["cisternReused"].astype(f"S{65 << 20}")
    with pytest.raises(cistern.UsageError, match="reuses"):
        commit("s", 0, lambda step: None)


@pytest.mark.parametrize("name", ["s", "s.h5"])
def test_a_list_that_cannot_be_read_is_not_taken_for_an_empty_one(name):
    reuse_with_record(name, lambda record: 7)
    with pytest.raises(cistern.FormatError, match="cisternReused"):
        cistern.Series(name)[1].datasets()
    with pytest.raises(cistern.FormatError, match="cisternReused"):
        commit(name, 1, lambda step: step.write("v", U), "append")
    commit(name, 1, lambda step: step.write("v", U))
    assert cistern.Series(name)[1].datasets() == ["v"]


@pytest.mark.parametrize("name", ["s", "s.h5"])
@pytest.mark.parametrize("user", ["u", "g/u"])
def test_a_reused_original_does_not_become_coordinates(name, user):
    commit(name, 0, lambda step: step.write("x", U))
    reuse(name, "x")
    with pytest.raises(cistern.UsageError, match='iteration 1 reuses "x"'):
        commit(name, 0, lambda step: step.write(user, U, dimensions=["x"]), "append")


@pytest.mark.parametrize("name, path", [("s", "s_0.h5"), ("s.h5", "s.h5")])
def test_a_reused_original_is_protected_under_its_other_names(name, path):
    commit(name, 0, lambda step: (step.write("g/u", U), step.write("g/free", U)))
    reuse(name, "g/u")
    with h5py.File(path, "r+") as file:
        group = file["data/0"]
        group["soft"] = h5py.SoftLink("g/u")
        group["hard"], group["above"] = group["g/u"], group["g"]
    for change in (lambda step: step.write("hard", -U, cistern.placed(9, 0)),
                   lambda step: step.set_attribute("soft", "unit", "m"),
                   lambda step: step.set_attribute("above/u", "unit", "m")):
        with pytest.raises(cistern.UsageError, match="iteration 1 reuses"):
            commit(name, 0, change, "read_write")
    commit(name, 0, lambda step: step.set_attribute("above/free", "unit", "m"), "read_write")
    assert np.array_equal(cistern.Series(name)[1]["g/u"][...], U)


def test_reused_coordinates_serve_further_datasets():
    commit("s", 0, lambda step: (step.write("x", U), step.write("u", U, dimensions=["x"])))
    reuse("s", "x", "u")
    commit("s", 0, lambda step: step.write("v", U, dimensions=["x"]), "append")
    run("repack", "s", "-c", "gzip", "-d", "copy")
    assert np.array_equal(cistern.Series("copy/s")[1]["x"][...], U)


@pytest.mark.parametrize("name, options", [("s", {}), ("s.h5", {}), ("s", {"subfiles": 1})])
def test_a_sparse_virtual_dataset_costs_what_its_sources_store(name, options):
    block = cistern.placed(2**40, 6000)
    commit(name, 0, lambda step: step.write("u", NOISE, block, chunks=[1000], dimensions=["x"]),
           **options)
    reuse(name, "u", **options)
    blocks = cistern.Series(name)[1]["u"].blocks()
    assert (blocks[0][0].start, blocks[-1][0].stop) == (6000, 9000)
    run("check", name)
    run("stats", name, "u")
    run("repack", name, "-c", "gzip", "-d", "copy")
    assert np.array_equal(cistern.Series("copy/" + name)[1]["u"][5999:9001], np.pad(NOISE, 1))


@pytest.mark.parametrize("path", ["/".join("a" * 64), "n" * 4096], ids=["levels", "bytes"])
@pytest.mark.parametrize("options", [{}, {"subfiles": 1}])
@pytest.mark.parametrize("axes", [{}, {"dimensions": ["x" * 255]}])
def test_the_longest_paths(path, options, axes):
    commit("s", 0, lambda step: step.write(path, NOISE, attrs={"unit": "m"}, **axes), **options)
    reuse("s", path.split("/")[0], keep_last=1, **options)
    run("check", "s")
    run("ls", "s_1.h5")
    run("repack", "s", "-c", "gzip", "-d", "copy")
    for name in "s", "copy/s":
        for iteration in 0, 1:
            assert cistern.Series(name)[iteration].datasets() == [path]
            assert np.array_equal(cistern.Series(name)[iteration][path][...], NOISE)


@pytest.fixture(params=[{}, {"dimensions": ["x"]}], ids=["link", "virtual"])
def twins(request):
    """Runs `a` and `b`, whose originals differ only where the digest takes no sample."""
    for name, value in ("a", 1), ("b", 2):
        def fill(step):
            step.write("u", np.full(1, value), cistern.placed(10**7, 10**5), chunks=[10],
                       **request.param)
        commit(f"{name}/s", 0, fill)
        reuse(f"{name}/s", "u")


def value_in(name):
    return cistern.Series(name)[1]["u"][10**5]


def test_an_original_is_never_taken_from_the_working_directory(twins):
    os.remove("a/s_0.h5")
    os.chdir("b")
    with pytest.raises(cistern.FormatError, match="missing"):
        value_in("../a/s")


def test_an_original_lies_beside_the_file_behind_a_symbolic_link(twins):
    os.mkdir("new")
    os.symlink("../a/s_1.h5", "new/s_1.h5")
    assert value_in("new/s") == 1
    os.rename("b/s_0.h5", "new/s_0.h5")
    assert value_in("new/s") == 1
    with pytest.raises(cistern.UsageError, match="another directory"):
        commit("new/s", 2, lambda step: step.reuse("u", 1))


def test_files_that_are_all_symbolic_links_find_each_other(twins):
    for iteration in 0, 1:
        os.rename(f"a/s_{iteration}.h5", f"stored{iteration}")
        os.symlink(f"../stored{iteration}", f"a/s_{iteration}.h5")
    commit("a/s", 2, lambda step: step.reuse("u", 1))
    assert value_in("a/s") == cistern.Series("a/s")[2]["u"][10**5] == 1
