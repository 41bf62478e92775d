/// \file
/// Any bytes give a result or an error. The files are other programs', with a few bytes changed.
#include "base/layout/chunk_grid.hpp"
#include "base/sys/file.hpp"
#include "read/verify.hpp"
#include "support/support.hpp"

#include <cistern/error.hpp>

#include <algorithm>
#include <random>

using namespace cistern;
namespace fs = std::filesystem;

namespace {

/// Counts the outcomes of calls.
struct Tally {
    template <class Work>
    void note(const Work& work) {
        try {
            work();
            ++results;
        } catch (const Error& error) {
            BOOST_CHECK_MESSAGE(error.code() != ErrorCode::other && error.code() != ErrorCode::peer,
                                error.what());
            ++errors;
        }
    }

    int results = 0;
    int errors = 0;
};

void read_corner(const Reader& file, const std::string& name, Tally& tally) {
    const DatasetInfo info = file.info(name);
    const auto is_libhdf5s = [](const FilterInfo& filter) { return filter.id > 3; };
    if (std::ranges::any_of(info.filters, is_libhdf5s) || info.type.size() > 100'000) {
        return;  // Those filters trust what they are given.
    }
    Box box{Shape::filled(info.shape.size(), 0), info.shape};
    if (info.shape.elements() > 0) {
        box.shape = layout::slab_shape(info.shape, 200);
    }
    tally.note([&] { (void)file.blocks(name); });
    tally.note([&] { reader::verify_values(file, name, box); });
    tally.note([&] { (void)file.read_value(name, box); });
    tally.note([&] { (void)file.read<double>(name, box); });
}

void read_all(const fs::path& path, Tally& tally) {
    const Reader file = Reader::open_file(path);
    tally.note([&] { (void)file.datasets(); });
    for (const LinkInfo& link : file.links()) {
        tally.note([&] {
            for (const std::string& name : file.attributes(link.path)) {
                tally.note([&] { (void)file.attribute<Value>(link.path, name); });
            }
        });
        tally.note([&] { read_corner(file, link.path, tally); });
    }
}

std::vector<fs::path> small_files() {
    std::vector<fs::path> paths;
    for (const auto& entry : fs::recursive_directory_iterator(test::data_directory())) {
        if (entry.path().extension() == ".h5" && entry.file_size() < 20'000) {
            paths.push_back(entry.path());
        }
    }
    std::ranges::sort(paths);
    return paths;
}

}  // namespace

BOOST_AUTO_TEST_CASE(changed_bytes_give_results_or_errors, *test::needs_data()) {
    const char* const setting = std::getenv("CISTERN_TEST_SEEDS");
    const int seeds = setting != nullptr ? std::stoi(setting) : 10;
    const fs::path copy = test::scratch() / "changed.h5";
    const sys::File out(copy, sys::File::Mode::create_new);
    std::mt19937_64 random(1);
    Tally tally;
    for (const fs::path& path : small_files()) {
        std::vector<std::byte> good(fs::file_size(path));
        sys::File(path, sys::File::Mode::read).read(0, good);
        out.resize(good.size());
        for (int seed = 0; seed < seeds; ++seed) {
            std::vector<std::byte> bytes = good;
            // Most zeros are unused, so it prefers the neighbours of other bytes.
            for (int changes = 0; changes < 3;) {
                const std::size_t at = random() % (bytes.size() - 4);
                if (good[at] != std::byte{0}) {
                    const auto bits = random() % 2 == 0 ? random() : 1U << random() % 8;
                    bytes[at + random() % 4] ^= static_cast<std::byte>(bits);
                    ++changes;
                }
            }
            out.write(0, bytes);
            BOOST_TEST_INFO_SCOPE(path << ", change " << seed);
            tally.note([&] { read_all(copy, tally); });
        }
    }
    BOOST_CHECK_GT(tally.results, 100 * seeds);
    BOOST_CHECK_GT(tally.errors, 100 * seeds);
}
