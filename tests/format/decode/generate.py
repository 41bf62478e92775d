"""Writes files with every structure that this libhdf5 can make.

Usage: generate.py DIRECTORY     writes only small ones, to be mutated
"""
import importlib.util
import pathlib
import sys

import h5py
import numpy as np
from h5py import h5a, h5d, h5f, h5g, h5p, h5s, h5t

from libhdf5 import VERSION, Handle, call

LIBVERS = {"earliest": 0, "v108": 1, "v110": 2, "v112": 3, "v114": 4, "v200": 5}


def create(path, libver, sizes=(8, 8), user_block=0, shares=False, chunk_k=None):
    creation, access = h5p.create(h5p.FILE_CREATE), h5p.create(h5p.FILE_ACCESS)
    access.set_libver_bounds(libver, h5f.LIBVER_LATEST)
    creation.set_sizes(*sizes)
    creation.set_userblock(user_block)
    if chunk_k:  # This takes a superblock of version 1, or an extension.
        call("H5Pset_istore_k", creation, chunk_k)
        call("H5Pset_sym_k", creation, 2, 2)
    if shares:
        call("H5Pset_shared_mesg_nindexes", creation, 2)
        call("H5Pset_shared_mesg_index", creation, 0, 1 << 0x01 | 1 << 0x03 | 1 << 0x05, 1)
        call("H5Pset_shared_mesg_index", creation, 1, 1 << 0x0b | 1 << 0x0c, 1)
    return h5py.File(h5f.create(bytes(path), h5f.ACC_TRUNC, fcpl=creation, fapl=access))


def add_links(file, counts):
    target = file.create_dataset("target", data=[1, 2, 3])
    call("H5Oset_comment", target.id, b"a comment")
    for count in counts:
        for tracked in (False, True):
            group = file.create_group(f"links/{count}-{tracked}", track_order=tracked)
            for i in range(count):
                group.id.links.create_hard(b"n%d" % (i * 7919 % 100003), file.id, b"target")
            for i in range(0, count // 2, 3):
                del group[f"n{i * 7919 % 100003}"]
    links = file["links"]
    links["größe"] = h5py.SoftLink("/target")
    links["relative"] = h5py.SoftLink("./größe")
    links["nowhere"] = h5py.SoftLink("/target/below")
    links["circle"] = h5py.SoftLink("circle")
    links["up"] = file["/"]
    file.create_group("outside")["other"] = h5py.ExternalLink("absent.h5", "/x")


def add_link_heaps(file, count, longest):
    """Long names fill indirect blocks below the root, and the longest are huge objects."""
    for name in ("plain", "filtered"):
        creation = h5p.create(h5p.GROUP_CREATE)
        creation.set_link_creation_order(h5p.CRT_ORDER_TRACKED)
        if name == "filtered":
            call("H5Pset_deflate", creation, 1)
        group = h5g.create(file.id, name.encode(), gcpl=creation)
        for i in range(count):
            length = longest if i % 20 == 11 else i * 37 % (longest // 2)
            group.links.create_hard(b"%d" % i + b"x" * length, file.id, b"target")
        group.links.create_hard(b"t", file.id, b"target")


def add_attributes(file, counts, largest):
    for count in counts:
        for tracked in (False, True):
            group = file.create_group(f"attributes/{count}-{tracked}", track_order=tracked)
            for i in range(count):
                name, space = b"a%d" % (i * 31 % 1009), h5s.create_simple((1 + i % 3,))
                values = i + np.arange(*space.shape)
                h5a.create(group.id, name, h5t.STD_I16BE, space).write(values)
            file[f"attributes/between-{count}-{tracked}"] = count  # It forces continuations.
    group = file.create_group("attributes/large", track_order=True)
    for i in range(3):
        group.attrs[f"large {i}"] = np.arange(largest + i)


def types():
    text = h5py.string_dtype()
    inner = np.dtype([("m", ">f4", (2, 3)), ("flag", "?"), ("s", "S5")], align=True)
    for code in "? i1 u2 >i4 u8 f2 >f4 f8 g c8 >c16 S7 V3".split():
        yield code, np.arange(6).astype("u1").astype(code) if code != "V3" else np.zeros(6, code)
    yield "enum", np.array([0, 42], h5py.enum_dtype({"red": 0, "a long name": 42}, ">i2"))
    yield "nested", np.ones(3, [("inner", inner, (2,)), ("pad", "S300"), ("z", "c16")])
    yield "text", np.array(["", "größe", "x" * 5000], text)
    yield "table", np.array([(1, "one", ["a", "bc"])], [("n", "i2"), ("s", text), ("l", text, 2)])
    ragged = np.empty(3, h5py.vlen_dtype("i4"))
    ragged[:] = [np.arange(n, dtype="i4") for n in (2, 0, 5)]
    yield "ragged", ragged


def add_types(file):
    group = file.create_group("types")
    for name, values in types():
        group[name] = values
        group[name].attrs["same"] = values
    group["committed"] = np.dtype([("a", "i4"), ("b", "f8")])
    group["committed"].attrs["note"] = 1
    user = group.create_dataset("user", (2,), group["committed"])
    user.attrs.create("user", np.ones(2, user.dtype), dtype=group["committed"])
    group["null"] = group.attrs["null"] = h5py.Empty("f4")
    group["empty"] = np.zeros((3, 0))
    group["references"] = np.array([user.ref, h5py.Reference()], h5py.ref_dtype)
    narrow = h5t.STD_I32LE.copy()
    narrow.set_precision(21)
    narrow.set_offset(3)
    spaced = h5t.FORTRAN_S1.copy()
    kinds = {b"narrow": narrow, b"spaced": spaced, b"bits": h5t.STD_B16BE}
    if VERSION >= (2, 0):
        kinds[b"complex"] = Handle("H5Tcomplex_create", h5t.IEEE_F32BE)
    for name, kind in kinds.items():
        Handle("H5Dcreate2", group.id, name, kind, h5s.create_simple((2,)), 0, 0, 0)


def low_level(group, name, shape, prepare):
    creation = h5p.create(h5p.DATASET_CREATE)
    prepare(creation)
    dataset = h5py.Dataset(h5d.create(group.id, name, h5t.STD_I32LE, h5s.create_simple(*shape),
                                      dcpl=creation))
    dataset[...] = np.arange(dataset.size).reshape(dataset.shape)


def add_layouts(file):
    group = file.create_group("layouts")
    low_level(group, b"compact", [(2, 3)], lambda creation: creation.set_layout(h5d.COMPACT))
    group.create_dataset("unwritten", (4,), "i2", fillvalue=-7)
    group.create_dataset("no chunks", (4,), "i2", chunks=(2,), maxshape=(None,))
    group.create_dataset("raw", (10,), "i4", external=[("a.raw", 8, 12), ("b.raw", 0, 2**16 - 2)])

    def implicit(creation):
        creation.set_chunk((2, 3))
        creation.set_alloc_time(h5d.ALLOC_TIME_EARLY)
        creation.set_fill_time(h5d.FILL_TIME_NEVER)

    def plain_edges(creation):
        creation.set_chunk((4, 4))
        creation.set_deflate(1)
        call("H5Pset_chunk_opts", creation, 2)

    low_level(group, b"implicit", [(5, 7), (9, 11)], implicit)
    low_level(group, b"plain edges", [(9, 8)], plain_edges)


def add_chunks(file, rows):
    """In the newer formats, the maxima choose the index."""
    shape = (rows, 7, 5)
    values = np.arange(np.prod(shape), dtype="i4").reshape(shape)
    maxima = [shape, (rows + 3, 9, 8), (None, 7, 9), (rows, None, 5), (rows + 1, 8, None),
              (None, None, 5)]
    gzip = dict(compression=1, shuffle=True, fletcher32=True)
    for name, filters in ("plain", {}), ("gzip", gzip):
        group = file.create_group(f"chunks/{rows}/{name}")
        group.create_dataset("single", data=values, chunks=shape, **filters)
        for i, maxshape in enumerate(maxima):
            dataset = group.create_dataset(str(i), shape, "i4", chunks=(1, 2, 2), fillvalue=-1,
                                           maxshape=maxshape, **filters)
            for part in np.s_[rows // 2:], np.s_[:rows // 2:3, 2:5]:
                dataset[part] = values[part]


def add_sparse_chunks(file):
    """The last blocks of these arrays have pages, most of which are never written."""
    for name, size, maxshape in ("fixed", 5000, None), ("extensible", 2**31, (None,)):
        dataset = file.create_dataset(f"sparse/{name}", (size,), "i4", chunks=(1,),
                                      maxshape=maxshape)
        for at in 0, 3, 4, 20, 243, 244, 1023, 1024, 4999, 131059, 131060, 133200, 400000, 600000:
            if at < size:
                dataset[at] = at + 1
    vast = file.create_dataset("sparse/vast", (2**30, 2**20), "u1", chunks=(1, 1),
                               maxshape=(None, None))
    vast[5, 2**19] = vast[2**29, 7] = 1


def add_virtual(file):
    file["source"] = np.arange(24).reshape(4, 6)

    def select(shape, *slabs, maxshape=None):
        space = h5s.create_simple(shape, maxshape)
        for i, slab in enumerate(slabs):
            space.select_hyperslab(*slab, op=h5s.SELECT_OR if i else h5s.SELECT_SET)
        return space

    box, strided = ((1, 1), (2, 3)), ((0, 0), (2, 3), (2, 2), (1, 1))
    corner = ((0, 0), (1, 4)), ((1, 0), (2, 1))
    creation = h5p.create(h5p.DATASET_CREATE)
    for target, name, source in [([box], b".", [strided]), (corner, b"another 5%%.h5", [box]),
                                 ([strided], b"another 5%%.h5", corner), ([], b".", [])]:
        creation.set_virtual(select((4, 6), *target), name, b"/source" + b"/." * 9,
                             select((4, 6), *source))
    h5d.create(file.id, b"virtual", h5t.STD_I64LE, select((4, 6)), dcpl=creation)

    endless = select((0,), ((0,), (h5s.UNLIMITED,), (4,), (3,)), maxshape=(h5s.UNLIMITED,))
    creation = h5p.create(h5p.DATASET_CREATE)
    creation.set_virtual(endless, b"part-%b.h5", b"x", select((3,)))
    h5d.create(file.id, b"endless", h5t.STD_I64LE, endless, dcpl=creation)


def write_netcdf(path):
    import netCDF4
    with netCDF4.Dataset(path, "w") as file:
        file.createDimension("time", None)
        file.createDimension("x", 3)
        file.createVariable("names", str, ("x",))[1] = "one"
        for i in range(60):
            variable = file.createVariable(f"v{i}", "f4", ("time", "x"), zlib=i % 2 == 0)
            variable[:2] = i
            variable.setncatts({f"a{k}": "text" * k for k in range(i % 14)})


def write_small(directory):
    """Each has a part of the structures, so that a mutation is quick to try."""
    parts = {"links": lambda file: (add_links(file, [3, 40]), add_link_heaps(file, 12, 4200)),
             "attributes": lambda file: add_attributes(file, [3, 30], 600),
             "types": add_types, "layouts": lambda file: (add_layouts(file), add_virtual(file)),
             "chunks": lambda file: add_chunks(file, 2)}
    formats = {"old": dict(libver=0, chunk_k=2), "new": dict(libver=h5f.LIBVER_LATEST),
               "shared": dict(libver=1, shares=True, user_block=512)}
    paths = []
    for name, options in formats.items():
        for part, add in parts.items():
            paths.append(directory / f"{name}-{part}.h5")
            with create(paths[-1], **options) as file:
                add(file)
    return paths


def write_all(directory):
    paths = write_small(directory)

    def new(name, libver, **options):
        paths.append(directory / f"{name}.h5")
        return create(paths[-1], libver, **options)

    for name, libver in list(LIBVERS.items())[:h5f.LIBVER_LATEST + 1]:
        with new(name, libver) as file:
            add_links(file, [0, 1, 8, 9, 46])
            add_attributes(file, [8, 9], 9000)
            add_types(file)
            add_layouts(file)
            add_chunks(file, 3)
            add_virtual(file)
    for libver in 0, h5f.LIBVER_LATEST:
        with new(f"deep-{libver}", libver, chunk_k=3) as file:  # Three levels in each tree.
            add_links(file, [1800])
            add_link_heaps(file, 600, 6000)
            add_attributes(file, [800], 1)
            add_chunks(file, 140)
            add_sparse_chunks(file)
        for sizes in (4, 4), (2, 4), (8, 4), (4, 8):
            with new(f"widths-{libver}-{sizes[0]}-{sizes[1]}", libver, sizes=sizes) as file:
                add_links(file, [2, 20])
                add_attributes(file, [12], 600)
                file["text"] = ["a", "bc"]
                file.create_dataset("chunked", data=np.arange(9), chunks=(2,), compression=1)
    paths.append(directory / "moved.h5")  # As h5jam does it.
    paths[-1].write_bytes(bytes(2048) + (directory / "earliest.h5").read_bytes())
    if importlib.util.find_spec("netCDF4"):
        paths.append(directory / "netcdf.nc")
        write_netcdf(paths[-1])
    return paths


if __name__ == "__main__":
    write_small(pathlib.Path(sys.argv[1]))
