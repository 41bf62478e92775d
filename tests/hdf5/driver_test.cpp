/// \file
/// The file driver and its image, judged by a byte-by-byte model and by h5py.

#include "hdf5/driver.hpp"
#include "hdf5/file.hpp"
#include "hdf5/handle_manager.hpp"
#include "hdf5/space.hpp"
#include "hdf5/storage.hpp"
#include "support/support.hpp"

#include <cistern/error.hpp>

#include <fstream>
#include <random>

using namespace cistern;
using namespace cistern::h5;
using Mode = sys::File::Mode;
using test::check_throws;
namespace fs = std::filesystem;

namespace {

using Bytes = std::vector<std::byte>;

Bytes contents(const fs::path& path) {
    Bytes bytes(fs::file_size(path));
    sys::File(path, Mode::read).read(0, bytes);
    return bytes;
}

/// A new file with a dataset of 40 bytes, in chunks of 4.
struct Sample {
    explicit Sample(const Pipeline& pipeline = {}) {
        const Properties access = driver_access();
        set_format_bounds(access);
        file = File(check(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access), "create"));
        BOOST_CHECK(!fs::exists(path));
        dataset = Dataset(check(
            H5Dcreate2(file, "x", H5T_NATIVE_UINT8, make_space({40}), H5P_DEFAULT,
                       creation_properties({{40}, {4}, pipeline}, Fill::by_engine), H5P_DEFAULT),
            "create"));
        disk = sys::File(path, Mode::create_new);
    }

    void put(std::uint64_t offset, std::string_view bytes, std::uint32_t skipped = 0) const {
        const std::uint64_t address = reserve_chunk(dataset, {offset}, bytes.size(), skipped);
        disk.write(address, std::as_bytes(std::span(bytes)));
        const ChunkLocation found = locate_chunk(dataset, {offset}).value();
        BOOST_CHECK_EQUAL(found.address, address);
        BOOST_CHECK_EQUAL(found.size, bytes.size());
        BOOST_CHECK_EQUAL(found.skipped, skipped);
    }

    void save() {
        const auto image = image_of(dataset);
        dataset.close();
        file.close();
        image->save(disk);
    }

    void reopen() {
        file = open_for_editing(path);
        dataset = Dataset(check(H5Dopen2(file, "x", H5P_DEFAULT), "open"));
    }

    Quiet quiet;
    fs::path path = test::scratch() / "sample.h5";
    sys::File disk;
    File file;
    Dataset dataset;
};

template <class Expected>
void check_refused(const fs::path& path, std::string_view reason) {
    check_throws<Expected>([&] { static_cast<void>(open_for_reading(path)); },
                           {path.filename().native(), reason});
}

}  // namespace

BOOST_AUTO_TEST_CASE(an_image_behaves_like_an_array_of_bytes) {
    const fs::path directory = test::scratch();
    std::mt19937 random(1);
    for (int round = 0; round < 40; ++round) {
        const fs::path path = directory / std::to_string(round);
        const sys::File disk(path, Mode::create_new);
        Bytes base(random() % 200, std::byte{0xff});
        disk.write(0, base);
        Image image(sys::File(path, Mode::read));
        base.resize(400);
        Bytes model = base;

        for (int step = 1; step < 60; ++step) {
            const std::size_t address = random() % 300;
            Bytes piece(random() % 40, static_cast<std::byte>(step));
            if (step % 3 == 0) {
                image.forget(address, piece.size());
                std::copy_n(&base[address], piece.size(), &model[address]);
            } else {
                image.write(address, piece);
                std::ranges::copy(piece, &model[address]);
            }
            const std::size_t probe = random() % 300;
            image.read(probe, piece);
            BOOST_CHECK(std::ranges::equal(piece, std::span(&model[probe], piece.size())));
        }
        image.resize(model.size());
        image.save(disk);
        BOOST_CHECK(contents(path) == model);
    }
}

BOOST_AUTO_TEST_CASE(saving_leaves_the_bytes_of_others_alone) {
    const sys::File disk(test::scratch() / "file", Mode::create_new);
    Bytes expected(5000, std::byte{1});
    disk.write(0, expected);
    Image image;
    for (std::size_t address = 10; address < 4000; ++address) {  // More than one call takes.
        expected[address] = std::byte{2};
        image.write(address, std::span(&expected[address], 1));
    }
    image.resize(3500);
    expected.resize(3500);
    image.save(disk);
    BOOST_CHECK(contents(disk.path()) == expected);
}

BOOST_AUTO_TEST_CASE(reserved_chunks_are_read_by_stock_hdf5) {
    Sample sample;
    BOOST_CHECK(!locate_chunk(sample.dataset, {0}));
    sample.put(36, "last");
    sample.put(4, "----");
    BOOST_CHECK(!locate_chunk(sample.dataset, {0}));
    sample.save();

    const Bytes before = contents(sample.path);
    sample.reopen();
    BOOST_CHECK_GT(reserve_chunk(sample.dataset, {8}, 4, 0), 0U);
    check(H5Fflush(sample.file, H5F_SCOPE_LOCAL), "flush");
    BOOST_CHECK(contents(sample.path) == before);
    sample.put(8, "more");
    sample.put(4, "some");
    sample.save();
    test::check_with_h5py(
        sample.path, "assert f['x'][:].tobytes() == bytes(4) + b'somemore' + bytes(24) + b'last'");
}

BOOST_AUTO_TEST_CASE(a_chunk_may_change_its_size_and_its_mask) {
    Sample sample({{codec::id::shuffle, true, {1}}, {codec::id::gzip, true, {1}}});
    std::mt19937 random(2);
    std::array<std::pair<std::string, std::uint32_t>, 3> model;
    for (int step = 0; step < 300; ++step) {
        const std::size_t chunk = step < 3 ? static_cast<std::size_t>(step) : random() % 3;
        model[chunk] = {std::string(4 + random() % 2, static_cast<char>('a' + step % 26)),
                        random() % 4};
        sample.put(4 * chunk, model[chunk].first, model[chunk].second);
        if (step % 7 == 6) {
            sample.save();
            sample.reopen();
            for (std::size_t index = 0; index < model.size(); ++index) {
                BOOST_CHECK_EQUAL(locate_chunk(sample.dataset, {4 * index}).value().skipped,
                                  model[index].second);
            }
        }
    }
    sample.save();
    std::string script;
    for (std::size_t index = 0; index < model.size(); ++index) {
        script += "assert f['x'].id.read_direct_chunk((" + std::to_string(4 * index) + ",)) == (" +
                  std::to_string(model[index].second) + ", b'" + model[index].first + "')\n";
    }
    test::check_with_h5py(sample.path, script);
}

BOOST_AUTO_TEST_CASE(an_address_includes_the_user_block) {
    Sample sample;
    sample.save();
    const fs::path path = sample.path.parent_path() / "other.h5";
    test::check_with_h5py(
        sample.path, "with h5py.File('" + path.native() + "', 'w', userblock_size=1024) as g:\n" +
                         "    g.create_dataset('x', data=np.arange(8, dtype='u1'), chunks=(4,))");
    sample.path = path;
    sample.reopen();
    BOOST_CHECK(contents(path).at(locate_chunk(sample.dataset, {4}).value().address) ==
                std::byte{4});
}

BOOST_AUTO_TEST_CASE(a_refused_file_is_explained) {
    Sample sample;
    const fs::path directory = sample.path.parent_path();
    check_refused<FormatError>(sample.path, "is empty");
    sample.save();
    sample.disk.resize(fs::file_size(sample.path) / 2);
    check_refused<FormatError>(sample.path, "is truncated");
    std::ofstream(directory / "text.h5") << "plain text";
    check_refused<FormatError>(directory / "text.h5", "not an HDF5 file");
    check_refused<NotFoundError>(directory / "missing.h5", "No such file");
    check_refused<IoError>(directory, "a directory");
    BOOST_CHECK_EQUAL(test::run({"mkfifo", directory / "pipe"}), 0);
    check_refused<IoError>(directory / "pipe", "not a regular file");
}

BOOST_AUTO_TEST_CASE(an_unclosed_file_names_h5clear, *test::needs_data()) {
    check_refused<IoError>(
        test::data_directory() / "jhdf/test_byteshuffle_compressed_datasets_latest.hdf5",
        "h5clear");
}

BOOST_AUTO_TEST_CASE(the_driver_outlasts_h5close) {
    for (int round = 0; round < 2; ++round) {
        check(H5close(), "close the library");
        Sample sample;
        sample.put(0, "data");
    }
}

BOOST_AUTO_TEST_CASE(the_manager_closes_the_least_recently_used_file) {
    Sample sample;
    sample.save();
    HandleManager files(2);
    int opened = 0;
    for (const HandleManager::Key key : {1U, 2U, 1U, 3U, 1U}) {
        const hid_t file = files.get(key, [&] {
            ++opened;
            return open_for_reading(sample.path);
        });
        BOOST_CHECK(has_link(file, "x"));
    }
    BOOST_CHECK_EQUAL(opened, 3);
    BOOST_CHECK(files.is_open(1) && !files.is_open(2) && files.is_open(3));
    check_throws<NotFoundError>(
        [&] { static_cast<void>(files.get(4, [] { return open_for_reading("missing.h5"); })); });
    BOOST_CHECK(!files.is_open(4));
    files.close_all();
    BOOST_CHECK_EQUAL(H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_FILE), 0);
}
