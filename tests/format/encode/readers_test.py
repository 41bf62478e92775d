"""What readers_test.cpp has Python do."""

import io
import subprocess

import h5py


def check_and_change_virtual_datasets(path, f):
    assert f["mixed"][()].tolist() == [[-1, 2, 3], [-1, 4, 5], [10, 11, -1]]
    assert f["scalar"][()] == 42 and f["none"][()].tolist() == [-1, -1]
    assert f["long"][2**32 - 1:2**32 + 3].tolist() == [-1, 6, 7, -1]
    assert f["linked/x"][()].tolist() == list(range(8))
    f.close()
    with h5py.File(path, "r+") as f:
        for i in range(0, 400, 2):
            del f[f"many/{i}"]
        f.attrs["text"] = "in the global heap"
    with h5py.File(path, "r") as f:
        assert all(f[f"many/{i}"][0] == i % 8 for i in range(1, 400, 2))


def check_and_change_scales(path, f):
    g = f["data/0"]
    assert h5py.h5ds.is_scale(g["x"].id) and g["T"].dims[1].keys() == ["x"]
    assert g["T"].dims[0][0] == g["y"] and g["below/4199"].dims[0][0] == g["y"]
    assert [(f[user], axis) for user, axis in g["x"].attrs["REFERENCE_LIST"]] == [(g["T"], 1)]
    assert len(g["y"].attrs["REFERENCE_LIST"]) == 4201
    f.close()
    with h5py.File(path, "r+") as f:
        g = f["data/0"]
        g["T"].dims[1].detach_scale(g["x"])
        g["new"] = [1, 2, 3]
        g["new"].dims[0].attach_scale(g["x"])
        assert len(g["T"].dims[1]) == 0 and g["new"].dims[0][0] == g["x"]


def check_with_ncdump(path):
    text = subprocess.check_output(["/usr/bin/ncdump", path], text=True)
    for part in ["y = 2 ;", "x = 3 ;", "float T(y, x) ;", "double x(x) ;", "4199(y) ;",
                 "4, 5, 6 ;"]:
        assert part in text, part
    assert "phony" not in text and "y(y)" not in text


def flip_bits(path):
    def names(content):
        with h5py.File(io.BytesIO(content)) as file:
            found = []
            for group in file["/"], file["compact"], file["compact/child"]:
                # Unsorted: libhdf5 crashes when it sorts a damaged group, also one of its own.
                group.id.links.iterate(found.append, order=h5py.h5.ITER_NATIVE)
            return found

    content = open(path, "rb").read()
    expected = names(content)
    for at in range(0, len(content), 23):
        damaged = bytearray(content)
        damaged[at] ^= 1 << at % 8
        try:
            assert names(damaged) == expected, at
        except (OSError, KeyError, RuntimeError, ValueError, OverflowError):
            continue
        # Only the hint and the unused ends of the index's nodes may pass.
        assert 48 <= at < 72 or content[at] == 0, at


def compare_headers(path, f):
    ours, twin = f["header"].attrs, h5py.File(path.replace("ours.h5", "twin.h5"))["header"].attrs
    assert list(f) == ["data", "header"] and list(ours) == list(twin) and ours["max_id"] == 7
    for name in twin:
        assert ours[name] == twin[name]
        assert ours.get_id(name).get_type() == twin.get_id(name).get_type()
