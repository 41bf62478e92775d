/// \file
/// Other people's files, odd ones and damaged ones.

#include "base/message.hpp"
#include "read/inputs.hpp"

#include <cistern/series.hpp>

#include <hdf5.h>
#include <sys/resource.h>

#include <fstream>
#include <map>

using namespace cistern;
using test::check_equal;
using test::check_throws;
using test::h5py_file;
using test::made_by_h5py;
using Kind = Type::Kind;
using Ids = std::vector<std::uint64_t>;
namespace fs = std::filesystem;

namespace {

template <class Range>
std::string hex(const Range& range) {
    std::string digits;
    for (const std::byte byte : std::as_bytes(std::span(range))) {
        digits += "0123456789abcdef"[std::to_integer<int>(byte) / 16];
        digits += "0123456789abcdef"[std::to_integer<int>(byte) % 16];
    }
    return digits;
}

/// A Python expression for the same type.
std::string numpy_type(const Type& type) {
    if (type.kind() == Kind::complex && type.size() == 4) {
        return "np.dtype([('r', 'f2'), ('i', 'f2')])";
    }
    if (type.kind() == Kind::array) {
        return concat("np.dtype((", numpy_type(type.element()), ", tuple(", type.shape(), ")))");
    }
    if (type.kind() == Kind::compound) {
        std::string fields;
        for (const Field& f : type.fields()) {
            fields += concat("(text('", hex(f.name), "'), ", numpy_type(f.type), ", ",
                             f.offset_bytes, "),");
        }
        return concat("np.dtype(dict(zip(['names', 'formats', 'offsets'], zip(*[", fields,
                      "])), itemsize=", type.size(), "))");
    }
    return concat("np.dtype('", "biufcS"[static_cast<int>(type.kind())], type.size(), "')");
}

bool is_text(const Type& type) {
    return type.kind() == Kind::string || type.kind() == Kind::variable_string;
}

std::string record(const std::vector<std::string>& strings) {
    std::string line = "str\t";
    for (const std::string& text : strings) {
        line += hex(text) + ',';
    }
    return line;
}

std::string record(const Type& type, const std::vector<std::byte>& bytes) {
    return numpy_type(type) + '\t' + hex(bytes);
}

std::string record_dataset(const Reader& file, const std::string& name) {
    const DatasetInfo info = file.info(name);
    if (is_text(info.type)) {
        return concat(info.shape, '\t', record(file.read<std::string>(name)));
    }
    Box box{Shape::filled(info.shape.size(), 0), info.shape};
    if (info.shape.elements() > 1U << 24U) {  // compare.py has the same rule.
        box.shape[0] = 1;
    }
    const Value value = file.read_value(name, box);
    return concat(info.shape, '\t', record(value.type, value.bytes));
}

std::string record_attribute(const Reader& file, const std::string& path, const std::string& name) {
    const auto value = file.attribute<Value>(path, name);
    return concat(file.attribute_info(path, name).shape, '\t',
                  is_text(value.type) ? record(file.attribute<std::vector<std::string>>(path, name))
                                      : record(value.type, value.bytes));
}

/// One line for each dataset and attribute: where it is, its shape, its type and its bytes.
void record_file(const fs::path& where, std::ostream& out) {
    const Reader file = Reader::open_file(where);
    const auto line = [&](const std::string& path, const std::string& name) {
        out << where.native() << '\t' << hex(path) << '\t' << hex(name) << '\t';
        try {
            out << (name.empty() ? record_dataset(file, path) : record_attribute(file, path, name));
        } catch (const Error& error) {
            out << "\trefused\t" << hex(std::string(error.what()));
        }
        out << '\n';
    };
    std::vector<std::string> paths = file.groups();
    paths.emplace_back();
    for (const std::string& name : file.datasets()) {
        line(name, "");
        paths.push_back(name);
    }
    for (const std::string& path : paths) {
        for (const std::string& name : file.attributes(path)) {
            line(path, name);
        }
    }
}

template <class Expected>
void check_unreadable(const Reader& file, const char* name,
                      std::initializer_list<std::string_view> parts) {
    const std::string text = check_throws<Expected>([&] { (void)file.read<float>(name); }, parts);
    test::check_mentions(text, {name});
}

/// For the rest of the process, so that a damaged file cannot claim more.
void cap_memory() {
#ifndef __SANITIZE_ADDRESS__
    const rlimit limit{.rlim_cur = rlim_t{4} << 30U, .rlim_max = RLIM_INFINITY};
    setrlimit(RLIMIT_DATA, &limit);
#endif
}

/// HDF5 calls this to print its error stack.
herr_t count_stack(hid_t /*stack*/, void* count) {
    ++*static_cast<int*>(count);
    return 0;
}

struct NoErrorStack {
    NoErrorStack() { H5Eset_auto2(H5E_DEFAULT, count_stack, &printed); }
    NoErrorStack(const NoErrorStack&) = delete;
    NoErrorStack& operator=(const NoErrorStack&) = delete;
    ~NoErrorStack() {
        H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
        BOOST_CHECK_EQUAL(printed, 0);
    }

    int printed = 0;
};

void compare_all_files_with(const std::string& python) {
    const fs::path records = test::scratch() / "records.txt";
    std::ofstream out(records);
    int files = 0;
    for (const fs::directory_entry& entry :
         fs::recursive_directory_iterator(test::data_directory())) {
        const fs::path& path = entry.path();
        if (path.filename() == "test_byteshuffle_compressed_datasets_latest.hdf5") {
            check_throws<IoError>([&] { (void)Reader::open_file(path); }, {"h5clear"});
        } else if (path.filename() == "killed.h5") {  // h5py cannot look under its journal.
            const Series series = Series::open(path);
            BOOST_CHECK_EQUAL(series.read(series.latest().value()).read<int>("u").at(999), 999);
        } else if (path.extension() == ".h5" || path.extension() == ".hdf5" ||
                   path.extension() == ".nc") {
            record_file(path, out);
            ++files;
        }
    }
    out.close();
    BOOST_CHECK_GE(files, 30);
    BOOST_CHECK_EQUAL(test::run({python, std::getenv("CISTERN_TEST_COMPARE"), records}), 0);
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(files, NoErrorStack)

BOOST_AUTO_TEST_CASE(everything_reads_as_in_h5py_or_is_refused, *test::needs_data()) {
    compare_all_files_with(test::python());
}

BOOST_AUTO_TEST_CASE(everything_reads_as_with_filter_plugins,
                     *test::needs_data() * test::needs_conda_python()) {
    compare_all_files_with(test::conda_python());
}

BOOST_AUTO_TEST_CASE(everything_reads_as_with_hdf5_2,
                     *test::needs_data() * test::needs_openpmd_python()) {
    compare_all_files_with(test::openpmd_python());
}

BOOST_AUTO_TEST_CASE(the_complex_numbers_of_hdf5_2_read_whichever_hdf5_is_linked,
                     *test::needs_data()) {
    using Complex = std::complex<double>;
    for (const char* name : {"tcomplex.h5", "tcomplex_be.h5"}) {
        const Reader file = Reader::open_file(test::data_directory() / "hdfview" / name);
        BOOST_CHECK_EQUAL(file.info("DatasetFloatComplex").type, type_of<std::complex<float>>());
        for (const char* dataset :
             {"DatasetFloatComplex", "DatasetDoubleComplex", "DatasetLongDoubleComplex"}) {
            check_equal(file.read<Complex>(dataset, {{0, 0}, {1, 3}}), {{10, 0}, {1, 1}, {2, 2}});
        }
    }
}

BOOST_AUTO_TEST_CASE(series_of_libsplash_and_openpmd, *test::needs_data()) {
    const Series parallel = Series::open(test::data_directory() / "libsplash/series");
    check_equal(parallel.iterations(), {10, 20});
    const Reader last = parallel.read(parallel.latest().value());
    check_equal(last.read<int>("fields/rho", {{3, 4}, {1, 2}}), {20034, 20035});
    BOOST_CHECK_EQUAL(last.attribute<std::string>("", "vlstring"), "variable 3");
    BOOST_CHECK_EQUAL(last.file_attribute<int>("scalar"), 24);
    check_unreadable<FormatError>(last, "placed_ref", {"reference"});
    check_equal(Series::open(test::data_directory() / "libsplash/serial.h5").iterations(),
                {0, 2, 10});

    const Series field = Series::open(test::data_directory() / "openpmd/example-femm-thetaMode.h5");
    BOOST_CHECK(field.read(field.latest().value()).contains("meshes/B/r"));
}

BOOST_AUTO_TEST_CASE(iterations_padded_with_zeros) {
    const fs::path directory = test::scratch();
    h5py_file(directory / "groups.h5", R"(
f['data/000/x'], f['data/007/x'], f['data/1000/x'], f['data/notes/x'] = 0, 7, 1000, -1
for name, group in [('run_00042.h5', '00042'), ('run_00100.h5', '100')]:
    with h5py.File(path.replace('groups.h5', name), 'w') as g:
        g['data/' + group + '/x'] = int(group))");
    for (const auto& [name, ids] : {std::pair("groups.h5", Ids{0, 7, 1000}),
                                    {"run", {42, 100}},
                                    {"run_%05T.h5", {42, 100}}}) {
        const Series series = Series::open(directory / name);
        check_equal(series.iterations(), ids);
        for (const std::uint64_t id : ids) {
            check_equal(series.read(id).read<std::uint64_t>("x"), {id});
        }
        check_throws<NotFoundError>([&] { (void)series.read(8); }, {"8"});
    }
    const Series groups = Series::open(directory / "groups.h5");
    groups.remove(7);
    check_equal(groups.iterations(), {0, 1000});
    for (const char* name : {"nothing/yet", "typo", "typo.h5"}) {
        const Series absent = Series::open(directory / name);
        BOOST_CHECK(absent.iterations().empty());
        BOOST_CHECK(!absent.latest() && !absent.wait_for_next({}, {}));
    }
}

BOOST_AUTO_TEST_CASE(links_of_every_kind) {
    const Reader file = made_by_h5py(R"(
with h5py.File(path + '.other', 'w') as other:
    other['pad'] = np.zeros(999)
    other['far'] = [8, 9]
f['a/x'] = [1, 2]
f['a/up'], f['a/self'], f['type'] = f['/'], f['a'], np.dtype('i4')
f['soft'], f['soft_group'] = h5py.SoftLink('/a/x'), h5py.SoftLink('a')
f['loop'], f['dangling'] = h5py.SoftLink('/loop'), h5py.SoftLink('/gone')
f['outside'] = h5py.ExternalLink('input.h5.other', '/far')
f['lost'], f['folder'] = h5py.ExternalLink('missing.h5', '/far'), h5py.ExternalLink('.', '/'))");
    check_equal(file.datasets(), {"a/x", "outside", "soft"});
    check_equal(file.groups(), {"a", "a/self", "a/up", "soft_group"});
    check_equal(file.read<int>("soft_group/up/a/self/x"), {1, 2});
    check_equal(file.read<int>("outside"), {8, 9});
    BOOST_CHECK(file.contains("") && file.contains("a") && file.contains("soft"));
    for (const char* name : {"loop", "dangling", "lost/x", "type", "a/x/y", "b/c"}) {
        BOOST_CHECK_MESSAGE(!file.contains(name), name);
    }
    using Target = LinkInfo::Target;
    std::map<std::string, Target> targets;
    for (const LinkInfo& link : file.links()) {
        targets[link.path] = link.target;
        BOOST_CHECK_EQUAL(link.destination.empty(), link.kind == LinkInfo::Kind::hard);
    }
    BOOST_CHECK(targets == (decltype(targets){{"", Target::group},
                                              {"a", Target::group},
                                              {"a/self", Target::known_group},
                                              {"a/up", Target::known_group},
                                              {"a/x", Target::dataset},
                                              {"dangling", Target::nothing},
                                              {"folder", Target::nothing},
                                              {"loop", Target::nothing},
                                              {"lost", Target::nothing},
                                              {"outside", Target::dataset},
                                              {"soft", Target::dataset},
                                              {"soft_group", Target::known_group},
                                              {"type", Target::named_type}}));
    check_unreadable<NotFoundError>(file, "dangling", {"\"/gone\"", "leads nowhere"});
    check_unreadable<NotFoundError>(file, "loop", {"leads nowhere"});
    check_unreadable<NotFoundError>(file, "lost/x", {"missing.h5"});
    check_unreadable<NotFoundError>(file, "a/x/y", {"no such dataset"});
    check_unreadable<NotFoundError>(file, "a", {"group"});
}

BOOST_AUTO_TEST_CASE(nesting_has_a_limit) {
    const Reader file = made_by_h5py("f['top'] = [1]\nf.create_group('/'.join('g' * 3000))");
    check_throws<UnsupportedError>([&] { (void)file.groups(); }, {"67 levels"});
    check_equal(file.read<int>("top"), {1});
}

BOOST_AUTO_TEST_CASE(a_missing_filter_is_named) {
    const Reader file = made_by_h5py(R"(
d = f.create_dataset('private', (2,), 'f4', chunks=(2,), compression=300, allow_unknown_filter=True)
d.id.write_direct_chunk((0,), b'????')
f['plain'] = [1])");
    check_unreadable<MissingFilterError>(file, "private",
                                         {"id 300", "install", "HDF5_PLUGIN_PATH"});
    BOOST_CHECK_EQUAL(file.info("private").shape, Shape{2});
    check_equal(file.read<int>("plain"), {1});
}

BOOST_AUTO_TEST_CASE(lzf_needs_no_plugin) {
    const Reader file = made_by_h5py(R"(
f.create_dataset('steps', data=np.arange(3000) // 1000, compression='lzf', chunks=(700,))
f.create_dataset('all', data=np.arange(3000), compression='lzf', shuffle=True, fletcher32=True)
f.create_dataset('texts', data=['ab'] * 999, dtype=h5py.string_dtype(), compression='lzf')
d = f.create_dataset('broken', (1000,), 'u1', chunks=(1000,), compression='lzf')
d.id.write_direct_chunk((0,), b'\xff\xff\xff'))");
    check_equal(file.read<int>("steps", {{1999}, {2}}), {1, 2});
    BOOST_CHECK_EQUAL(file.read<int>("all").at(2999), 2999);
    BOOST_CHECK(file.read<std::string>("texts") == std::vector<std::string>(999, "ab"));
    check_unreadable<FormatError>(file, "broken", {"the chunk at [0]"});
}

BOOST_AUTO_TEST_CASE(files_that_do_not_open) {
    const fs::path good = h5py_file(test::scratch() / "good.h5", R"(
f['data/1/a'] = np.zeros(5000)
f.create_group('header').attrs['cisternFormat'] = 99
f.close()
data = open(path, 'rb').read()
for name, content in [('half', data[:len(data) // 2]), ('empty', b''), ('text', b'hello\n' * 999)]:
    open(path.replace('good.h5', name), 'wb').write(content))");
    const auto open = [&](const char* name) {
        return [=] { (void)Reader::open_file(good.parent_path() / name); };
    };
    check_throws<FormatError>(open("half"), {"half", "truncated"});
    check_throws<FormatError>(open("empty"), {"is empty"});
    check_throws<FormatError>(open("text"), {"not an HDF5 file"});
    check_throws<NotFoundError>(open("missing"), {"missing"});
    check_throws<IoError>(open("."), {"directory"});
    check_throws<UnsupportedError>([&] { (void)Series::open(good).read(1); }, {"cisternFormat 99"});
    BOOST_CHECK(Reader::open_file(good).contains("data/1/a"));
}

BOOST_AUTO_TEST_CASE(damaged_chunks_are_named_and_spare_the_others) {
    cap_memory();
    const Reader file = made_by_h5py(R"(
import zlib
def create(name, **filters):
    return f.create_dataset(name, data=np.ones(200, 'f4'), chunks=(100,), **filters)
create('bomb', compression=1).id.write_direct_chunk((100,), zlib.compress(bytes(30_000_000)))
create('short', compression=1).id.write_direct_chunk((100,), zlib.compress(bytes(396)))
create('cut', compression=1).id.write_direct_chunk((100,), zlib.compress(bytes(range(200)) * 2)[:90])
create('swollen', compression=1).id.write_direct_chunk((100,), bytes(1_000_000))
create('skipped', compression=1).id.write_direct_chunk((100,), bytes(8), filter_mask=1)
address = create('flipped', fletcher32=True).id.get_chunk_info(1).byte_offset
f.close()
with open(path, 'r+b') as raw:
    raw.seek(address + 17)
    raw.write(b'\x01'))");
    for (const std::string& name : file.datasets()) {
        check_unreadable<FormatError>(file, name.c_str(), {"the chunk at [100]"});
        check_equal(file.read<float>(name, {{98}, {2}}), {1, 1});
    }
    check_unreadable<FormatError>(file, "flipped", {"checksum"});
}

BOOST_AUTO_TEST_CASE(absurd_extents_are_refused_before_memory_is_taken) {
    cap_memory();
    const Reader file = made_by_h5py(R"(
import struct
f.create_dataset('vast', (2**25, 2**25), 'f4', chunks=(8, 8))[5, 5] = 3
f.create_dataset('overflowing', (1234567, 1234567), 'f4', chunks=(8, 8))
f['longer'] = np.zeros(12345, 'f4')
f.create_dataset('large_chunk', (2**29,), 'f4', chunks=(2**29,), compression=1).id.write_direct_chunk((0,), b'x')
f.close()
data = open(path, 'rb').read()
for old, new in [(1234567, 2**61), (12345, 2**29)]:
    data = data.replace(struct.pack('<Q', old), struct.pack('<Q', new))
open(path, 'wb').write(data))");
    check_unreadable<OutOfMemoryError>(file, "vast", {"memory", "box"});
    check_equal(file.read<float>("vast", {{5, 4}, {1, 2}}), {0, 3});
    check_unreadable<FormatError>(file, "overflowing", {});
    check_unreadable<FormatError>(file, "longer", {});
    check_throws<FormatError>(
        [&] {
            (void)file.read<float>("large_chunk", {{0}, {1}});
        },
        {"at most"});
}

BOOST_AUTO_TEST_SUITE_END()
