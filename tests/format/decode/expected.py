"""What libhdf5 says about a file, in the form of dump.cpp. A text has a letter for each byte."""
import contextlib
import ctypes
import itertools
import math

import h5py
from h5py import h5, h5a, h5d, h5g, h5l, h5o, h5s, h5t

from libhdf5 import VERSION, Handle, call, outputs, wide

COMPLEX, VARIABLE_STRING = 11, 12
VALUE_BYTES = 4 << 20
UNLIMITED = 2**64 - 1
OWN_FILTERS = {1, 2, 3, 32000, 32004, 32015}


def text(raw):
    return (raw if isinstance(raw, bytes) else raw.encode()).decode("latin-1")


def string_at(name, *arguments):
    return text(call(name, *arguments, result=ctypes.c_char_p))


class Type:
    def __init__(self, handle):
        self.handle, self.id = handle, handle.id
        self.kind = call("H5Tget_class", handle)
        if self.kind == h5t.STRING and call("H5Tis_variable_str", handle):
            self.kind = VARIABLE_STRING
        self.size = wide("H5Tget_size", handle)
        has_base = self.kind in (h5t.ENUM, h5t.VLEN, h5t.ARRAY, COMPLEX)
        self.base = Type(Handle("H5Tget_super", handle)) if has_base else None
        self.members = [
            (string_at("H5Tget_member_name", handle, i), wide("H5Tget_member_offset", handle, i),
             Type(Handle("H5Tget_member_type", handle, i)))
            for i in range(call("H5Tget_nmembers", handle) if self.kind == h5t.COMPOUND else 0)]
        self.has_pointers = (self.kind in (h5t.VLEN, h5t.REFERENCE, VARIABLE_STRING)
                             or (has_base and self.base.has_pointers)
                             or any(member.has_pointers for _, _, member in self.members))

    def describe(self):
        return [self.kind, 0 if self.has_pointers else self.size, self.details(),
                self.base and self.base.describe()]

    def details(self):
        def get(name):
            return call("H5Tget_" + name, self)

        if self.kind in (h5t.INTEGER, h5t.BITFIELD, h5t.FLOAT):
            bits = [get("order"), get("offset"), get("precision")]
            if self.kind != h5t.FLOAT:
                return bits + [self.kind == h5t.INTEGER and get("sign")]
            return bits + outputs("H5Tget_fields", self, count=5) + [
                get("ebias"), get("norm") == h5t.NORM_IMPLIED]
        if self.kind in (h5t.STRING, VARIABLE_STRING):
            return [get("strpad"), get("cset")]
        if self.kind == h5t.OPAQUE:
            return string_at("H5Tget_tag", self)
        if self.kind == h5t.COMPOUND:
            return [[name, 0 if self.has_pointers else offset, member.describe()]
                    for name, offset, member in self.members]
        if self.kind == h5t.ENUM:
            return [[string_at("H5Tget_member_name", self, i),
                     text(filled(self.size, "H5Tget_member_value", self, i).raw)]
                    for i in range(get("nmembers"))]
        if self.kind == h5t.ARRAY:
            extents = (ctypes.c_uint64 * get("array_ndims"))()
            call("H5Tget_array_dims2", self, extents)
            return list(extents)
        return None

    def values(self, address, count):
        if not self.has_pointers:
            return text(ctypes.string_at(address, count * self.size) if count else b"")
        return [self.follow(address + i * self.size) for i in range(count)]

    def follow(self, address):
        if self.kind == h5t.COMPOUND:
            return [member.values(address + offset, 1) for _, offset, member in self.members]
        if self.kind == h5t.ARRAY:
            return self.base.values(address, self.size // self.base.size)
        if self.kind == VARIABLE_STRING:
            return text(ctypes.c_char_p.from_address(address).value or b"")
        if self.kind == h5t.VLEN:
            count, first = (ctypes.c_size_t * 2).from_address(address)
            return self.base.values(first, count)
        if self.size == 64:  # An H5R_ref_t.
            if not any(ctypes.string_at(address, 64)) or call("H5Rget_type", address) != 2:
                return None
            target = wide("H5Ropen_object", address, 0, 0)
            return h5o.get_info(h5py.h5i.wrap_identifier(target)).addr
        return ctypes.c_uint64.from_address(address).value or None if self.size == 8 else None


def filled(size, name, *arguments):
    buffer = ctypes.create_string_buffer(size)
    call(name, *arguments, buffer)
    return buffer


def describe_space(space):
    if space.get_simple_extent_type() == h5s.NULL:
        return None
    return [list(space.get_simple_extent_dims(maxdims)) for maxdims in (False, True)]


def read_values(kind, space, name, *arguments):
    count = space.get_simple_extent_npoints()
    buffer = filled(max(count * kind.size, 1), name, *arguments)
    return kind.values(ctypes.addressof(buffer), count)


def describe_attributes(target):
    names = []
    h5a.iterate(target, lambda name: names.append(name), order=h5.ITER_NATIVE)
    described = []
    for name in sorted(names):
        attribute = h5a.open(target, name)
        kind, space = Type(Handle("H5Aget_type", attribute)), attribute.get_space()
        described.append([text(name), Order(attribute, target), kind.describe(),
                          describe_space(space),
                          read_values(kind, space, "H5Aread", attribute, kind)])
    return described


class Order:
    """An attribute's creation order. libhdf5 makes one up if the object tracks none."""

    def __init__(self, attribute, target):
        self.value = h5a.get_info(attribute).corder
        getter = {h5g.GroupID: "H5G", h5d.DatasetID: "H5D"}.get(type(target), "H5T")
        self.is_tracked = outputs("H5Pget_attr_creation_order",
                                  Handle(getter + "get_create_plist", target), count=1)[0]

    def __eq__(self, found):
        return found == self.value or (found is None and not self.is_tracked)


class Selection:
    """Equal to a selection of the same elements, in whichever form that is stored."""

    def __init__(self, space):
        self.space = space

    def __eq__(self, found):
        space, kind = self.space, self.space.get_select_type()
        if kind != h5s.SEL_HYPERSLABS:
            return found == [{h5s.SEL_NONE: 0, h5s.SEL_ALL: 1}[kind], []]
        if found[0] == "regular":
            if UNLIMITED in found[3] + found[4]:
                return found[1:] == list(map(list, space.get_regular_hyperslab()))
            slabs = [found[1:]]
        else:
            slabs = [(start, [1] * len(start), [1] * len(start), size) for start, size in found[1]]
        same = space.copy()
        same.select_none()
        for start, stride, count, block in slabs:
            same.select_hyperslab(*map(tuple, (start, count, stride, block)), op=h5s.SELECT_OR)
        return points_of(same) == points_of(space)


def points_of(space):
    return {point for first, last in space.get_select_hyper_blocklist().tolist()
            for point in itertools.product(*(range(a, b + 1) for a, b in zip(first, last)))}


class Chunks:
    """Equal to a list that has as many chunks as libhdf5 counts, each with the bytes that it reads.

    Its own list of addresses takes quadratic time, and is wrong for some extensible arrays.
    """

    def __init__(self, dataset, content):
        self.dataset, self.content = dataset, content

    def __eq__(self, found):
        dataset = self.dataset
        if not len(found) == len({tuple(chunk[0]) for chunk in found}) == dataset.get_num_chunks():
            return False
        if sum(chunk[2] for chunk in found) != dataset.get_storage_size():
            return False
        for offset, position, size, mask in found[::1 + len(found) // 3000]:
            skipped, stored = dataset.read_direct_chunk(tuple(offset))
            if stored != self.content[position:position + size] or mask not in (skipped, 2**32 - 1):
                return False
        return True


def describe_layout(dataset, creation, size, content):
    layout = creation.get_layout()
    if layout == h5d.COMPACT:
        return ["compact"]
    if layout == h5d.CHUNKED:
        index = outputs("H5Dget_chunk_index_type", dataset, count=1)[0]
        return ["chunked", list(creation.get_chunk()), index, Chunks(dataset, content)]
    if layout == h5d.VIRTUAL:
        return ["virtual", [
            [text(creation.get_virtual_filename(i)), text(creation.get_virtual_dsetname(i)),
             Selection(creation.get_virtual_srcspace(i)), Selection(creation.get_virtual_vspace(i))]
            for i in range(creation.get_virtual_count())]]
    parts = []
    for name, position, room in map(creation.get_external, range(creation.get_external_count())):
        if size > 0:
            parts.append([text(name), position, min(room, size)])
            size -= parts[-1][2]
    if parts:
        return ["raw", parts]
    return ["contiguous", dataset.get_offset() if dataset.get_storage_size() else None]


def describe_filter(creation, index):
    """h5py has room for only 16 parameters."""
    flags, count, parameters = ctypes.c_uint(), ctypes.c_size_t(256), (ctypes.c_uint * 256)()
    number = call("H5Pget_filter2", creation, index, ctypes.byref(flags), ctypes.byref(count),
                  parameters, 0, None, None)
    return [number, flags.value & 1, parameters[:count.value]]


def describe_dataset(dataset, content):
    # The properties come first: asking a virtual dataset for its shape clips its mappings.
    creation = dataset.get_create_plist()
    kind, space = Type(Handle("H5Dget_type", dataset)), dataset.get_space()
    size = space.get_simple_extent_npoints() * kind.size
    filters = [describe_filter(creation, i) for i in range(creation.get_nfilters())]
    fill = None if kind.has_pointers else ""
    if fill == "" and creation.fill_value_defined() == h5d.FILL_VALUE_USER_DEFINED:
        fill = text(filled(kind.size, "H5Pget_fill_value", creation, kind).raw)
    layout = describe_layout(dataset, creation, size, content)
    chunk_size = math.prod(layout[1]) * kind.size if layout[0] == "chunked" else 0
    numbers = {number for number, _, _ in filters}
    values = None
    if (max(size, chunk_size) <= VALUE_BYTES and layout[0] not in ("virtual", "raw")
            and numbers <= OWN_FILTERS and len(numbers - {2, 3}) <= 1):
        if all(map(h5py.h5z.filter_avail, numbers)):
            values = read_values(kind, space, "H5Dread", dataset, kind, 0, 0, 0)
        else:
            values = ...  # Only a plugin could tell. The chunks are still compared.
    return [kind.describe(), describe_space(space), filters,
            creation.get_fill_time() == h5d.FILL_TIME_NEVER, fill, layout, values]


def describe_object(root, path, content):
    target = h5o.open(root, path or b".")
    kind = h5o.get_info(target).type
    comment = ctypes.create_string_buffer(1 << 16)
    wide("H5Oget_comment", target, comment, len(comment))
    details = None
    if kind == h5o.TYPE_DATASET:
        details = describe_dataset(target, content)
    elif kind == h5o.TYPE_NAMED_DATATYPE:
        details = Type(target).describe()
    return [text(path), kind, text(comment.value), describe_attributes(target), details]


def describe_link(root, path):
    link = root.links.get_info(path)
    kind = {h5l.TYPE_HARD: 0, h5l.TYPE_SOFT: 1, h5l.TYPE_EXTERNAL: 2}.get(link.type, 3)
    file, destination, address = b"", b"", link.u if kind == 0 else None
    if kind == 1:
        destination = root.links.get_val(path)
        try:
            end = h5o.get_info(h5o.open(root, path))
            address = end.addr if end.fileno == h5o.get_info(root).fileno else None
        except (KeyError, RuntimeError):
            pass  # It leads nowhere.
    elif kind == 2:
        file, destination = root.links.get_val(path)
    return [text(path), kind, text(file), text(destination),
            link.corder if link.corder_valid else None, address]


@contextlib.contextmanager
def describe_file(name):
    with open(name, "rb") as raw, h5py.File(name, "r") as file:
        content, root = raw.read(), h5g.open(file.id, b"/")
        links, objects = [], [describe_object(root, b"", content)]
        seen = {h5o.get_info(root).addr}

        def enter(group):
            names = []
            opened = h5g.open(root, group or b".")
            opened.links.iterate(names.append)
            for path in (group + name for name in sorted(names)):
                links.append(describe_link(root, path))
                if links[-1][1] == 0 and links[-1][-1] not in seen:
                    seen.add(links[-1][-1])
                    objects.append(describe_object(root, path, content))
                    if objects[-1][1] == h5o.TYPE_GROUP:
                        enter(path + b"/")

        enter(b"")
        yield [links, objects]


def is_too_new(name):
    """Whether a file of the test data has types that this libhdf5 does not know."""
    return (VERSION < (2, 0) and name.startswith(("tcomplex", "tfloat8"))
            or VERSION < (1, 12) and name.startswith("trefer_"))
