"""What released files have, and new ones avoid for other readers' sake, is read and extended."""

import os
import pathlib
import shutil

import h5py
import numpy as np
import pytest

import cistern
from cistern import mesh
from samples import commit

RELEASED = pathlib.Path(os.environ.get("CISTERN_TEST_DATA", ""), "cistern-1.1")

pytestmark = pytest.mark.skipif(not RELEASED.is_dir(), reason="CISTERN_TEST_DATA lacks cistern-1.1")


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
