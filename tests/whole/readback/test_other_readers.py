"""Readers other than h5py find in our files what h5py finds. jsfive has no part of libhdf5."""

import json
import os
import pathlib
import subprocess

import h5py
import numpy as np
import pytest

import samples
from parts import needs

NODE_MODULES = os.environ.get("CISTERN_TEST_NODE_MODULES")
FORMS = "new", "checksum", "changed", "one_file", "mpio", "repacked"


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return samples.write_all(tmp_path_factory.mktemp("samples"), os.environ["CISTERN"])


def objects_in(file):
    found = [file]
    file.visititems(lambda _, item: found.append(item))
    return found


def as_jsfive_gives(values):
    """Flat, without the zeros that pad a string, and with numbers as JavaScript has them."""
    items = np.ravel(values).tolist()
    return [(item.decode() if isinstance(item, bytes) else item).rstrip("\0")
            if isinstance(item, (bytes, str)) else float(item) for item in items]


def check_values(found, expected, where):
    assert not isinstance(found, dict), (where, found)
    assert as_jsfive_gives(np.array(found, object)) == as_jsfive_gives(expected), where


def is_plain(dtype):
    """jsfive has no structs, and gives references in a form of its own."""
    return dtype.kind in "biufS"


def check_attributes(found, item, is_ours):
    # jsfive does not look into dense storage, which libhdf5 uses for more than 8 attributes.
    if not is_ours and len(item.attrs) > 8 and not found:
        return
    assert sorted(found) == sorted(item.attrs), item.name
    for name in item.attrs:
        if is_plain(item.attrs.get_id(name).dtype):
            check_values(found[name], item.attrs[name], (item.name, name))


def check_object(found, item, is_ours):
    assert "error" not in found, (item.name, found)
    check_attributes(found["attributes"], item, is_ours)
    if isinstance(item, h5py.Group):
        assert sorted(found["members"]) == sorted(item), item.name
        for name, member in item.items():
            check_object(found["members"][name], member, is_ours)
        return
    assert tuple(found["shape"]) == item.shape, item.name
    # Nor does it read a scalar that lies in its header for the checksum's sake.
    is_compact = item.id.get_create_plist().get_layout() == h5py.h5d.COMPACT
    if is_plain(item.dtype) and not is_compact and "cisternAxis" not in item.attrs:
        check_values(found["values"], item[()], item.name)


@needs("jsfive", NODE_MODULES, "CISTERN_TEST_NODE_MODULES names no jsfive")
@pytest.mark.parametrize("form", FORMS)
def test_jsfive(files, form):
    script = pathlib.Path(__file__).with_name("jsfive.cjs")
    done = subprocess.run(["node", script, *files[form]], capture_output=True, text=True,
                          env=dict(os.environ, NODE_PATH=NODE_MODULES))
    assert done.returncode == 0, done.stderr
    for path, found in zip(files[form], json.loads(done.stdout), strict=True):
        with h5py.File(path) as file:
            check_object(found, file, is_ours=form in ("new", "checksum"))


@pytest.mark.parametrize("form", FORMS)
def test_ncdump(files, form):
    for path in files[form]:
        # It crashes on printing any program's strings of a fixed size.
        options = ["-h"] if "plain" in path.name else []
        done = subprocess.run(["ncdump", *options, path], capture_output=True, text=True)
        assert done.returncode == 0, (path.name, done.stderr)


@pytest.mark.parametrize("form", FORMS)
def test_nothing_that_pyfive_or_jhdf_refuse(files, form):
    """A header that states limits for attributes, and a compressed chunk under a filter mask."""
    for path in files[form]:
        contents = path.read_bytes()
        with h5py.File(path) as file:
            for item in objects_in(file):
                flags = contents[h5py.h5o.get_info(item.id).addr + 5]
                assert not flags & 0x10, (path.name, item.name)
                if isinstance(item, h5py.Dataset) and item.compression:
                    chunks = map(item.id.get_chunk_info, range(item.id.get_num_chunks()))
                    assert not any(chunk.filter_mask for chunk in chunks), (path.name, item.name)
