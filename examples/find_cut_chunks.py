"""Prints the gzip chunks that version 1.0.0 spoilt when it cut them; see CHANGELOG.md.

usage: find_cut_chunks.py FILE...
"""

import sys
import zlib

import h5py


def is_zlib_stream(data: bytes) -> bool:
    try:
        return bool(zlib.decompress(data))
    except zlib.error:
        return False


def report(name: str, item: h5py.HLObject) -> None:
    if isinstance(item, h5py.Dataset) and item.compression == "gzip":
        for index in range(item.id.get_num_chunks()):
            offset = item.id.get_chunk_info(index).chunk_offset
            skipped_filters, stored = item.id.read_direct_chunk(offset)
            if skipped_filters and is_zlib_stream(stored):  # Marked as raw, but compressed.
                print(item.file.filename, name, offset)


for path in sys.argv[1:]:
    with h5py.File(path, "r") as file:
        file.visititems(report)
