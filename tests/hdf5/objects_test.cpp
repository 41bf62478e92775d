/// \file
/// Types, dataspaces, storage and the header, in files that h5py reads or has written.

#include "base/type_node.hpp"
#include "hdf5/file.hpp"
#include "hdf5/header.hpp"
#include "hdf5/space.hpp"
#include "hdf5/storage.hpp"
#include "hdf5/types.hpp"
#include "hdf5/unnamed.hpp"
#include "read/open.hpp"
#include "support/support.hpp"

#include <cistern/error.hpp>
#include <cistern/version.hpp>

#include <map>

using namespace cistern;
using namespace cistern::h5;

namespace {

struct NewFile {
    Dataset create(const std::string& name, const Type& type, const Storage& storage,
                   Fill fill = Fill::by_hdf5) const {
        return Dataset(check(H5Dcreate2(file, name.c_str(), to_hdf5(type),
                                        make_space(storage.shape, storage.resizable), H5P_DEFAULT,
                                        creation_properties(storage, fill), H5P_DEFAULT),
                             "create", name));
    }

    void judge(const std::string& script) {
        file.close();
        test::check_with_h5py(path, script);
    }

    /// Lets h5py change the file, and opens it again.
    void edit(const std::string& script) {
        judge("f.close()\nf = h5py.File(sys.argv[1], 'r+')\n" + script + "\nf.close()");
        file = open_for_reading(path);
    }

    Quiet quiet;
    std::filesystem::path path = test::scratch() / "objects.h5";
    File file{check(H5Fcreate(path.c_str(), H5F_ACC_EXCL, H5P_DEFAULT, H5P_DEFAULT), "create")};
};

Type stored_type(hid_t file, const std::string& name) {
    const Dataset dataset(check(H5Dopen2(file, name.c_str(), H5P_DEFAULT), "open", name));
    return describe(Datatype(H5Dget_type(dataset)));
}

}  // namespace

BOOST_FIXTURE_TEST_CASE(types_are_stored_as_h5py_stores_them, NewFile) {
    const Type inner =
        Type::compound(16, {{"on", 0, type_of<bool>()}, {"x", 8, type_of<double>()}});
    const std::map<std::string, Type> types{
        {"'?'", type_of<bool>()},
        {"'i1'", type_of<std::int8_t>()},
        {"'u2'", type_of<std::uint16_t>()},
        {"'i8'", type_of<std::int64_t>()},
        {"'f2'", Type::floating_point(2)},
        {"'f4'", type_of<float>()},
        {"'g'", type_of<long double>()},
        {"'c8'", type_of<std::complex<float>>()},
        {"'G'", type_of<std::complex<long double>>()},
        {"'S5'", Type::string(5)},
        {"('i4', (2, 3))", Type::array(type_of<std::int32_t>(), {2, 3})},
        {"[('a', [('on', '?'), ('x', 'f8')])]", Type::compound(16, {{"a", 0, inner}})}};
    for (const auto& [name, type] : types) {
        create(name, type, {{2}, {}, {}});
        BOOST_CHECK_EQUAL(stored_type(file, name), type);
    }
    judge(
        "for name in f: assert f[name].dtype == np.dtype(eval(name), align=True), name\n"
        "assert f[\"'S5'\"].id.get_type().get_cset() == h5py.h5t.CSET_UTF8");
    test::check_throws<UsageError>(
        [] { static_cast<void>(to_hdf5(foreign_type(Type::Kind::other, 8, "reference"))); },
        {"reference"});
}

BOOST_FIXTURE_TEST_CASE(foreign_types_are_described, NewFile) {
    edit(
        "for name, kind in {'uint16': '>u2', 'complex128': '>c16', 'float16': '>f2',\n"
        "    'string': h5py.string_dtype(), 'sequence of int32': h5py.vlen_dtype('i4'),\n"
        "    'enum of uint8': h5py.enum_dtype({'FALSE': 1, 'TRUE': 0}, 'u1'),\n"
        "    'reference': h5py.ref_dtype, 'opaque': 'V7',\n"
        "    '{r: float32, i: float64}': [('r', 'f4'), ('i', 'f8')]}.items():\n"
        "    f.create_dataset(name, (1,), kind)");
    BOOST_CHECK_EQUAL(link_names(file, "/").size(), 9U);
    for (const std::string& name : link_names(file, "/")) {
        BOOST_CHECK_EQUAL(stored_type(file, name).name(), name);
    }
}

BOOST_AUTO_TEST_CASE(odd_sizes_widen_and_absurd_types_are_other) {
    const Datatype number(H5Tcopy(H5T_STD_I32BE));
    H5Tset_size(number, 3);
    const Datatype pair(H5Tcreate(H5T_COMPOUND, 6));
    H5Tinsert(pair, "a", 0, number);
    H5Tinsert(pair, "b", 3, number);
    const Type& wide = type_of<std::int32_t>();
    BOOST_CHECK_EQUAL(describe(pair), Type::compound(8, {{"a", 0, wide}, {"b", 4, wide}}));

    H5Tset_size(number, 16);
    const hsize_t billion = 1'000'000'000;
    const hsize_t one = 1;
    const Datatype huge(H5Tarray_create2(H5T_NATIVE_INT, 1, &billion));
    Datatype deep(H5Tcopy(H5T_NATIVE_INT));
    for (int level = 0; level < 100; ++level) {
        deep = Datatype(H5Tarray_create2(deep, 1, &one));
    }
    for (const hid_t type : std::array<hid_t, 3>{number, huge, deep}) {
        BOOST_CHECK(!is_writable(describe(type)));
    }
}

BOOST_AUTO_TEST_CASE(dataspaces_keep_their_shape) {
    for (const Shape& shape : {Shape(), Shape{0}, Shape{3, 0, 2}, Shape::filled(32, 1)}) {
        BOOST_CHECK_EQUAL(shape_of(make_space(shape)), shape);
    }
    BOOST_CHECK_EQUAL(shape_of(Space(H5Screate(H5S_NULL))), Shape{0});
    const Space space = make_space({4, 6});
    select(space, {{1, 2}, {2, 3}});
    BOOST_CHECK_EQUAL(H5Sget_select_npoints(space), 6);
    select(space, {{4, 0}, {0, 6}});
    BOOST_CHECK_EQUAL(H5Sget_select_npoints(space), 0);
}

BOOST_FIXTURE_TEST_CASE(storage_is_as_described_and_missing_chunks_read_as_zeros, NewFile) {
    const Pipeline pipeline = codec::make_pipeline(Compression::gzip(3), true, 4);
    const Storage packed{{5, 4}, {2, 4}, pipeline, true};
    const Storage plain{{5}, {}, {}};
    BOOST_CHECK(storage_of(create("packed", type_of<float>(), packed, Fill::never)) == packed);
    BOOST_CHECK(storage_of(create("plain", type_of<float>(), plain, Fill::never)) == plain);
    create("sparse", type_of<float>(), {{5}, {2}, {}}, Fill::by_engine);
    judge(
        "for name in ('packed', 'sparse'):\n"
        "    out = np.ones(f[name].shape, 'f4')\n"
        "    f[name].read_direct(out)\n"
        "    assert not out.any(), name\n"
        "p = f['packed']\n"
        "assert (p.shuffle, p.compression_opts, p.fletcher32) == (True, 3, True)\n"
        "assert f['plain'].id.get_offset() is not None\n"
        "assert f['plain'].id.get_create_plist().get_fill_time() == h5py.h5d.FILL_TIME_NEVER");
}

BOOST_FIXTURE_TEST_CASE(the_header_is_that_of_libsplash, NewFile) {
    write_header(file, 7, 3, false);
    write_header(file, std::uint64_t{1} << 40U, 3, false);
    write_header(file, 9, 3, false);
    judge(
        "a = f['header'].attrs\n"
        "assert a['max_id'] == 2**31 - 1 and a['max_id'].dtype == 'i4' and len(f['data']) == 0\n"
        "assert a['mpi_size'].tolist() == (3, 1, 1) and a['mpi_size'].dtype.names == tuple('xyz')\n"
        "assert a['compression'] is np.False_ and a['cisternFormat'] == 1\n"
        "assert (a['splashVersion'], a['splashFormat']) == (b'1.7.0', b'4.0')\n"
        "assert a.get_id('splashFormat').get_type().get_size() == 4\n"
        "assert a['cisternVersion'] == b'" +
        std::string(version) + "'");
    reader::check_format(path);
}

BOOST_FIXTURE_TEST_CASE(a_newer_format_is_refused_by_name, NewFile) {
    const auto check_refused = [&](std::string_view words) {
        test::check_throws<FormatError>([&] { reader::check_format(path); }, {"objects.h5", words});
    };
    edit("");
    reader::check_format(path);
    edit("f.create_group('header').attrs['splashFormat'] = '5.0'");
    check_refused("splashFormat \"5.0\"");
    edit("f['header'].attrs['splashFormat'] = np.bytes_('10.1')");
    check_refused("splashFormat \"10.1\"");
    edit("f['header'].attrs['cisternFormat'] = 2");
    check_refused("cisternFormat 2");
}

BOOST_FIXTURE_TEST_CASE(links_are_found_without_being_followed, NewFile) {
    edit(
        "for name in ('10', '9', '007', '-1', '3x', '99999999999999999999'):\n"
        "    f.create_group('data/' + name)\n"
        "f['x'] = 1\nf['soft'] = h5py.SoftLink('/nowhere/at/all')\n"
        "f['far'] = h5py.ExternalLink('missing.h5', '/')");
    BOOST_CHECK(iterations_in(file) == std::vector<std::uint64_t>({7, 9, 10}));
    for (const char* name : {"", "/", "data//9/", "/x", "soft", "far"}) {
        BOOST_CHECK_MESSAGE(has_link(file, name), name);
    }
    for (const char* name : {"y", "y/z", "x/y", "soft/y", "far/y"}) {
        BOOST_CHECK_MESSAGE(!has_link(file, name), name);
    }
    BOOST_CHECK(has_group(file, "data") && !has_group(file, "x") && !has_group(file, "soft"));
}

BOOST_FIXTURE_TEST_CASE(objects_that_are_named_late_outlive_the_metadata_cache, NewFile) {
    const Properties access(H5Pcreate(H5P_FILE_ACCESS));
    set_format_bounds(access);
    H5AC_cache_config_t cache{};
    cache.version = H5AC__CURR_CACHE_CONFIG_VERSION;
    check(H5Pget_mdc_config(access, &cache), "read the cache's settings");
    cache.initial_size = cache.min_size = cache.max_size = 1024;
    check(H5Pset_mdc_config(access, &cache), "shrink the cache");
    file.close();
    file = File(check(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access), "create"));

    const auto new_dataset = [&] {
        return keep_unnamed(
            H5Dcreate_anon(file, H5T_NATIVE_INT, make_space({3}), H5P_DEFAULT, H5P_DEFAULT));
    };
    Unnamed group = keep_unnamed(H5Gcreate_anon(file, H5P_DEFAULT, H5P_DEFAULT));
    Unnamed dataset = new_dataset();
    Unnamed dropped = new_dataset();
    for (int other = 0; other < 100; ++other) {
        create(std::to_string(other), type_of<int>(), {{1}, {}, {}});
    }
    check(H5Olink(group, file, "group", H5P_DEFAULT, H5P_DEFAULT), "link");
    check(H5Olink(dataset, file, "dataset", H5P_DEFAULT, H5P_DEFAULT), "link");
    group.close();
    now_named<Dataset>(std::move(dataset)).close();
    dropped.close();
    judge(R"(
assert len(f) == 102 and len(f['group']) == 0 and f['dataset'].shape == (3,)
assert [h5py.h5o.get_info(f[name].id).rc for name in ('group', 'dataset')] == [1, 1]
)");
}
