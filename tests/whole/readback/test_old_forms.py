"""What released files have, and new ones avoid for other readers' sake, is read and extended."""

import pathlib
import shutil

import h5py
import numpy as np
import pytest
from mpi4py import MPI

import cistern
from cistern import mesh
from parts import DATA
from samples import commit

RELEASED = DATA / "cistern-1.1"


def test_refinement_ratios_with_two_axes():
    with h5py.File(RELEASED / "meshes_0.h5", locking=False) as file:
        assert file["data/0/amr"].attrs["refinement_ratios"].shape == (1, 2)
    assert mesh.AmrReader(cistern.Series(RELEASED / "meshes")[0], "amr").grid.ratios == [(2, 2)]


def test_a_header_with_limits_for_attributes_and_chunks_under_a_mask(tmp_path):
    path = pathlib.Path(shutil.copyfile(RELEASED / "checked_0.h5", tmp_path / "checked_0.h5"))
    with h5py.File(path) as file:
        group = file["data/0"]
        assert path.read_bytes()[h5py.h5o.get_info(group.id).addr + 5] & 0x10
        assert group["noise"].id.get_chunk_info(0).filter_mask != 0
        names, noise = sorted(group.attrs), group["noise"][...]
    released = cistern.Series(tmp_path / "checked")[0]
    assert sorted(released.attrs) == names and np.array_equal(released["noise"][...], noise)

    def change(step):
        step.set_attribute("", "added", 1)
        step.write("noise", noise[1:2], cistern.placed(noise.shape, (0,) * noise.ndim))
    commit(tmp_path / "checked", 0, change, "read_write")
    noise[0] = noise[1]
    with h5py.File(path) as file:
        assert sorted(file["data/0"].attrs) == sorted([*names, "added"])
        assert np.array_equal(file["data/0/noise"], noise)


def values_in(path, number):
    """Each dataset of an iteration, as h5py reads it."""
    def walk(group, prefix):
        for name, item in group.items():
            if isinstance(item, h5py.Group):
                yield from walk(item, f"{prefix}{name}/")
            elif not item.attrs.get("NAME", b"").startswith(b"This is a netCDF dimension"):
                yield prefix + name, item[()]
    with h5py.File(path, locking=False) as file:
        return dict(walk(file[f"data/{number}"], ""))


def assert_same(found, expected):
    assert sorted(found) == sorted(expected)
    for name, values in expected.items():
        assert np.array_equal(found[name], values), name


@pytest.mark.parametrize("name", ["checked", "parts", "meshes", "single.h5", "killed.h5"])
def test_a_released_series_is_restored_and_continued(tmp_path, name):
    for path in RELEASED.iterdir():
        shutil.copyfile(path, tmp_path / path.name)
    released = cistern.Series(RELEASED / name)
    last = released.latest()
    expected = ({"u": np.arange(1000)} if name == "killed.h5"
                else values_in(released.file(last), last))
    found = {}
    with cistern.Collector(MPI.COMM_SELF, tmp_path / name, "create", keep_last=1) as out:
        assert last == out.restore(
            lambda file: found.update({path: file[path][()] for path in file.datasets()}))
        assert_same(found, expected)
        with out.begin(last + 1) as step:
            step.write("added", [1, 2])
            for path in expected:
                step.reuse(path, last)
        assert out.iterations()[-2:] == [last, last + 1]
    continued = cistern.Series(tmp_path / name)
    assert_same(values_in(continued.file(last + 1), last + 1), {**expected, "added": [1, 2]})
