"""The script of CHANGELOG.md names a spoilt chunk, and no sound one.

usage: test_cut_chunks.py SCRIPT
"""

import subprocess
import sys
import zlib

import h5py

VALUES = bytes(range(100))

with h5py.File("cut.h5", "w") as file:
    dataset = file.create_dataset("x", (300,), "uint8", chunks=(100,), compression="gzip")
    dataset.id.write_direct_chunk((0,), zlib.compress(VALUES))
    dataset.id.write_direct_chunk((100,), VALUES, filter_mask=1)
    dataset.id.write_direct_chunk((200,), zlib.compress(VALUES), filter_mask=1)

report = subprocess.check_output([sys.executable, sys.argv[1], "cut.h5"], text=True)
assert report == "cut.h5 x (200,)\n", report
