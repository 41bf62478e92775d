"""What stock_filters_test.cpp has Python do."""

import zlib

import h5py


def zlib_decodes_the_chunks(f):
    size = f["gzip"].chunks[0]
    for k, plain in enumerate(f["plain"][:].reshape(-1, size)):
        skipped, stored = f["gzip"].id.read_direct_chunk((k * size,))
        planes = plain.view("u1").reshape(-1, 4).T.tobytes()
        assert skipped == 0 and zlib.decompress(stored) == planes
        assert len(stored) <= 1.05 * len(zlib.compress(planes, 1)), k


def plugins_read_ours_and_write_theirs(path, f):
    import hdf5plugin
    plain, chunks = f["plain"][:], f["plain"].chunks
    assert len(f) == 5 and all((f[name][:] == plain).all() for name in f)
    f.close()
    with h5py.File(path, "r+") as f:
        for name, codec in [("their zstd", hdf5plugin.Zstd()), ("their lz4", hdf5plugin.LZ4()),
                            ("their lz4 blocks", hdf5plugin.LZ4(nbytes=5000))]:
            f.create_dataset(name, data=plain, chunks=chunks, shuffle=True, fletcher32=True,
                             **codec)
