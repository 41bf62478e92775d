/// \file
/// Data in other files: virtual datasets, external raw files and external links.

#include "read/inputs.hpp"
#include "write/collector/harness.hpp"

#include <cistern/repack.hpp>

#include <random>

namespace {

using namespace cistern;
using test::check_equal;
using test::check_throws;
namespace fs = std::filesystem;

/// Every kind of mapping onto `parts/a.h5` and `parts/b%.h5`. Beside each dataset, `expected` has
/// what h5py reads.
constexpr const char* make_mappings = R"(
import os
os.chdir(os.path.dirname(path))
os.mkdir('parts')
a = np.arange(1, 121, dtype='i4').reshape(10, 12)
with h5py.File('parts/a.h5', 'w') as part:
    part.create_dataset('x', data=a, chunks=(3, 5), compression=1, fletcher32=True)
    part['flat'], part['wide'], part['one'] = a.ravel(), a.astype('>f8'), np.int32(7)
    part['g/y'], part['g/soft'] = [1, 2], h5py.SoftLink('/flat')
    part['g'].attrs['note'] = 'text'
with h5py.File('parts/b%.h5', 'w') as part:
    part['x'] = -a
f['own'] = a
def source(file, name, shape=(10, 12)):
    return h5py.VirtualSource('parts/' + file if file != '.' else file, name, shape, 'i4')
x, minus = source('a.h5', 'x'), source('b%%.h5', 'x')
def virtual(name, shape, *mappings):
    layout = h5py.VirtualLayout(shape, 'i4')
    for place, part in mappings:
        layout[place] = part
    f['expected/' + name] = f.create_virtual_dataset('v/' + name, layout, fillvalue=99)[...]
s = np.s_
virtual('tiles', (10, 24), (s[:, :12], x), (s[:, 12:], minus))
virtual('gaps', (12, 12), (s[1:4, 2:7], x[5:8, 7:]), (s[6:, :], minus[:6]))
virtual('overlaps', (12, 12), (s[:10], x), (s[9:10], minus[:1]))
virtual('stack', (2, 10, 12), (0, x), (1, minus))
virtual('column', (10,), (s[:], x[:, 3]))
virtual('reshaped', (12, 12), (s[2:, :], source('a.h5', 'flat', (120,))))
virtual('strided', (20, 12), (s[::2], x), (s[1::2], minus))
virtual('converted', (10, 12), (s[:], source('a.h5', 'wide')))
virtual('nested', (10, 12), (s[:], source('.', 'v/tiles', (10, 24))[:, 6:18]))
virtual('own', (10, 12), (s[:], source('.', 'own')))
assert f['expected/tiles'][9, 23] == -120
f['linked'], f['dangling'] = h5py.ExternalLink('parts/a.h5', 'g'), h5py.ExternalLink('no.h5', 'g')
)";

std::ptrdiff_t open_descriptors() {
    return std::distance(fs::directory_iterator("/proc/self/fd"), {});
}

void check_like_h5py(const fs::path& file) {
    const Reader in = Reader::open_file(file);
    std::mt19937_64 random(1);
    int count = 0;
    for (const std::string& path : in.datasets()) {
        if (!path.starts_with("v/")) {
            continue;
        }
        ++count;
        const Shape shape = in.info(path).shape;
        Box box{Shape::filled(shape.size(), 0), shape};
        for (int trial = 0; trial < 20; ++trial) {
            BOOST_TEST_INFO_SCOPE(path << ' ' << box);
            const std::string expected = "expected" + path.substr(1);
            check_equal(in.read<int>(path, box), in.read<int>(expected, box));
            check_equal(in.read<double>(path, box), in.read<double>(expected, box));
            for (std::size_t axis = 0; axis < shape.size(); ++axis) {
                box.offset[axis] = random() % shape[axis];
                box.shape[axis] = 1 + random() % (shape[axis] - box.offset[axis]);
            }
        }
    }
    BOOST_CHECK_EQUAL(count, 10);
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(elsewhere, test::Run)

BOOST_AUTO_TEST_CASE(virtual_datasets_read_as_in_h5py_also_after_a_move) {
    fs::create_directory(directory / "old");
    test::h5py_file(directory / "old/main.h5", make_mappings);
    fs::rename(directory / "old", directory / "new");
    check_like_h5py(directory / "new/main.h5");
}

BOOST_AUTO_TEST_CASE(a_missing_or_damaged_source_is_named) {
    const fs::path file = test::h5py_file(directory / "main.h5", make_mappings);
    const auto refused = [&](const char* name, std::string_view cause) {
        check_throws<FormatError>([&] { (void)Reader::open_file(file).read<int>(name); },
                                  {name, cause});
    };
    fs::resize_file(directory / "parts/b%.h5", 1000);
    refused("v/tiles", "b%.h5\" is truncated");
    test::h5py_file(directory / "parts/b%.h5", "f['x'] = np.zeros((5, 12), 'i4')");
    refused("v/tiles", "[5, 12]");
    test::h5py_file(directory / "parts/b%.h5", "");
    refused("v/tiles", "\"x\" in \"parts/b%.h5\"");
    fs::remove(directory / "parts/b%.h5");
    for (const char* name : {"v/tiles", "v/gaps", "v/strided", "v/nested"}) {
        refused(name, "\"parts/b%.h5\"");
    }
    check_equal(Reader::open_file(file).read<int>("v/tiles", {{0, 10}, {1, 2}}), {11, 12});
    check_throws<FormatError>(
        [&] { repack(MPI_COMM_WORLD, file, directory / "parts/copy.h5", {}); }, {"b%.h5"});
}

BOOST_AUTO_TEST_CASE(cycles_and_unlimited_mappings_without_sources_are_refused) {
    const Reader in = test::made_by_h5py(R"(
layout = h5py.VirtualLayout((3,), 'i4')
layout[:] = h5py.VirtualSource('.', 'cycle', (3,))
f.create_virtual_dataset('cycle', layout)
creation, endless = h5py.h5p.create(h5py.h5p.DATASET_CREATE), h5py.h5s.UNLIMITED
space = h5py.h5s.create_simple((4,), (endless,))
for start, name in enumerate((b'even-%b.h5', b'odd-%b.h5')):
    space.select_hyperslab((start,), (endless,), (2,), (1,))
    creation.set_virtual(space, name, b'x', h5py.h5s.create_simple((1,)))
h5py.h5d.create(f.id, b'pattern', h5py.h5t.NATIVE_INT32, space, creation)
for name in 'even-0', 'odd-0', 'odd-1':
    with h5py.File(path.replace('input', name), 'w') as part:
        part['x'] = [5])");
    check_throws<FormatError>([&] { (void)in.read<int>("cycle"); }, {"nested"});
    check_equal(in.read<int>("pattern", {{0}, {2}}), {5, 5});
    check_throws<FormatError>([&] { (void)in.read<int>("pattern"); }, {"even-1.h5"});
}

BOOST_AUTO_TEST_CASE(a_missing_or_short_raw_file_is_named) {
    const fs::path file = test::h5py_file(directory / "main.h5", R"(
f.create_dataset('x', data=np.arange(4, dtype='i4'), external=[(path + '.a', 8, 8), (path + '.b', 0, 99)]))");
    const Reader in = Reader::open_file(file);
    check_equal(in.read<int>("x"), {0, 1, 2, 3});
    fs::resize_file(directory / "main.h5.b", 7);
    check_throws<FormatError>([&] { (void)in.read<int>("x"); }, {"main.h5.b", "truncated"});
    fs::remove(directory / "main.h5.a");
    check_throws<FormatError>([&] { (void)in.read<int>("x"); }, {"main.h5.a", "missing"});
}

BOOST_AUTO_TEST_CASE(a_copy_in_another_directory_needs_no_other_file) {
    const fs::path file = test::h5py_file(directory / "main.h5", make_mappings);
    repack(MPI_COMM_WORLD, file, file, {});
    test::check_with_h5py(file, "assert f['v/tiles'].is_virtual");
    const fs::path copy = directory / "archive/main.h5";
    fs::create_directory(copy.parent_path());
    repack(MPI_COMM_WORLD, file, copy, {.compression = Compression::gzip()});
    fs::remove_all(directory / "parts");
    check_like_h5py(copy);
    test::check_with_h5py(copy, R"(
assert f['v/tiles'].fletcher32 and not f['v/converted'].fletcher32 and f['v/gaps'].fillvalue == 99
assert list(f['linked/y']) == [1, 2] and f['linked/soft'][119] == 120
assert f['linked'].attrs['note'] == 'text' and f.get('dangling', getlink=True).filename == 'no.h5')");
}

BOOST_AUTO_TEST_CASE(a_thousand_sources_stay_within_max_open_files) {
    test::h5py_file(directory / "sim_0.h5", R"(
layout = h5py.VirtualLayout((1000, 2), 'i4')
for row in range(1000):
    with h5py.File(f'{path}.{row}', 'w') as part:
        part['x'] = np.array([2 * row + 1, 2 * row + 2], 'i4')
    layout[row] = h5py.VirtualSource(f'sim_0.h5.{row}', 'x', (2,))
f.create_virtual_dataset('data/0/x', layout))");
    auto series_in = open(Access::read_only, {.max_open_files = 4});
    const std::ptrdiff_t before = open_descriptors();
    const Reader in = series_in.read(0);
    check_equal(in.read<int>("x"), test::numbers(2000));
    BOOST_CHECK_EQUAL(open_descriptors(), before + 4);
}

BOOST_AUTO_TEST_SUITE_END()
