/// \file
/// The seal's table and its extents, in memory, against plain models.
#include "format/seal/read_back.hpp"
#include "format/seal/recorder.hpp"
#include "format/seal/table_writer.hpp"

#include <cistern/error.hpp>

#include <boost/test/unit_test.hpp>

#include <map>
#include <random>

namespace cistern::seal {
namespace {

using format::decode::Piece;

/// Holds only pages. The extents lie at made-up addresses behind them.
class PageFile final : public format::decode::Source {
public:
    static constexpr std::uint64_t base = 512;

    [[nodiscard]] std::uint64_t size() const noexcept override { return std::uint64_t{1} << 60U; }
    [[nodiscard]] Piece load(std::uint64_t position, std::size_t /*count*/) const override {
        ++loads;
        return format::decode::make_piece(pages.at(position));
    }

    [[nodiscard]] TableWriter writer() {
        const auto put = [this](const std::vector<std::byte>& bytes) {
            ++stores;
            pages[end_] = bytes;
            return std::exchange(end_, end_ + bytes.size());
        };
        return {{put, [this](FileRange page) { BOOST_TEST(pages.erase(page.address) == 1U); }},
                base};
    }

    std::map<std::uint64_t, std::vector<std::byte>> pages;
    mutable std::size_t loads = 0;
    std::size_t stores = 0;

private:
    std::uint64_t end_ = base;
};

Extents listed(const Table& table, FileRange range = range_from(0)) {
    Extents found;
    table.for_each(range, [&](const Extent& extent) { found.push_back(extent); });
    return found;
}

bool are_same(const Extents& left, const Extents& right) {
    return std::ranges::equal(left, right, [](const Extent& one, const Extent& other) {
        return one.address == other.address && one.size == other.size && one.digest == other.digest;
    });
}

/// Full ones, short ones, zeros and gaps, within `range`.
Extents random_extents(std::mt19937_64& random, FileRange range) {
    Extents extents;
    for (std::uint64_t next = range.address; next < range.end();) {
        const std::uint64_t kind = random() % 8;
        const std::uint64_t size =
            kind < 4 ? extent_bytes : 1 + random() % (extent_bytes * (kind == 7 ? 9 : 1));
        const FileRange part = overlap_of({next, size}, range);
        if (kind != 6) {
            extents.push_back({part, kind == 7 ? Extent::zeros : random() | 2U});
        }
        next = part.end();
    }
    return extents;
}

Extents full_extents(std::size_t count) {
    Extents extents;
    for (std::uint64_t index = 0; index < count; ++index) {
        extents.push_back({{PageFile::base + index * extent_bytes, extent_bytes}, index + 2});
    }
    return extents;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(seal_table)

BOOST_AUTO_TEST_CASE(changes_keep_all_else_and_leak_no_page) {
    std::mt19937_64 random(1);  // NOLINT(*-msc32-c, *-msc51-cpp, bugprone-random-generator-seed)
    const auto file = std::make_shared<PageFile>();
    const TableWriter writer = file->writer();
    Extents model = random_extents(random, {PageFile::base, 100 * MiB});
    Extent root = writer.join(writer.leaves(model)).stored;
    for (int round = 0; round < 100; ++round) {
        const FileRange range{PageFile::base + extent_bytes * 9 + random() % (120 * MiB),
                              1 + random() % (std::uint64_t{1} << (random() % 26))};
        FileRanges cleared;
        cleared.add(range);
        const Extents added = round % 3 == 0 ? Extents() : random_extents(random, range);
        Extents expected = added;
        for (const Extent& extent : model) {
            const bool is_split = extent.is_zeros() || !cleared.meets(extent);
            for (const FileRange& rest :
                 is_split ? cleared.missing(extent) : std::vector<FileRange>()) {
                expected.push_back({rest, extent.digest});
            }
        }
        std::ranges::sort(expected, {}, &Extent::address);
        model = expected;
        root = writer.join(writer.update(Table(file, PageFile::base, root), cleared, added)).stored;
        file->loads = 0;
        BOOST_TEST_REQUIRE(are_same(listed(Table(file, PageFile::base, root)), model));
        BOOST_TEST(file->loads == file->pages.size());
    }
}

BOOST_AUTO_TEST_CASE(a_lookup_and_a_change_touch_one_page_on_each_level) {
    const auto file = std::make_shared<PageFile>();
    const TableWriter writer = file->writer();
    const Extents all = full_extents(100'000);
    const Extent root = writer.join(writer.leaves(all)).stored;
    std::size_t bytes = 0;
    for (const auto& [address, page] : file->pages) {
        bytes += page.size();
    }
    BOOST_TEST(bytes < all.size() * extent_bytes / 1950);

    const Table table(file, PageFile::base, root);
    BOOST_TEST(are_same(listed(table, {all[77'777].address + 5, 8}), {all[77'777]}));
    BOOST_TEST(file->loads == 3U);
    FileRanges cleared;
    cleared.add(all[77'777]);
    file->stores = 0;
    BOOST_TEST(writer.update(table, cleared, {}).size() == 1U);
    BOOST_TEST(file->stores == 3U);
}

BOOST_AUTO_TEST_CASE(a_damaged_page_loses_only_its_own_extents) {
    const auto file = std::make_shared<PageFile>();
    const TableWriter writer = file->writer();
    const Extents all = full_extents(1024);
    const PageRefs leaves = writer.leaves(all);
    const Extent root = writer.join(leaves).stored;
    file->pages.at(leaves[1].stored.address)[99] ^= std::byte{4};
    const Table table(file, PageFile::base, root);
    BOOST_TEST(listed(table).size() == 768U + 1);
    BOOST_TEST((table.has_lost(all[256].address) && !table.has_lost(all[512].address)));
    BOOST_CHECK_THROW(table.cover(all[300], [](const Extent&) {}), FormatError);

    FileRanges cleared;
    cleared.add(all[300]);
    const Table changed(file, PageFile::base,
                        writer.join(writer.update(table, cleared, {&all[300], 1})).stored);
    BOOST_TEST(listed(changed).size() == 768U + 3);
    BOOST_TEST((changed.has_lost(all[301].address) && !changed.has_lost(all[300].address)));
    BOOST_CHECK_THROW(changed.cover(all[301], [](const Extent&) {}), FormatError);
}

BOOST_AUTO_TEST_CASE(a_page_that_is_named_again_and_again_counts_once) {
    const auto file = std::make_shared<PageFile>();
    const TableWriter writer = file->writer();
    PageRef top = writer.leaves(full_extents(1)).front();
    for (std::uint64_t level = 1; level < 30; ++level) {
        top = writer.join({top, {level * MiB, top.stored}, {level * MiB + 1, top.stored}});
    }
    const Extents found = listed(Table(file, PageFile::base, top.stored));
    BOOST_TEST(std::ranges::count_if(found, &Extent::is_hashed) <= 1);
    BOOST_TEST(found.size() < 100U);
}

BOOST_AUTO_TEST_CASE(writes_in_any_order_and_pieces_end_as_one_right_extent_for_each_byte) {
    std::mt19937_64 random(2);  // NOLINT(*-msc32-c, *-msc51-cpp, bugprone-random-generator-seed)
    for (int round = 0; round < 20; ++round) {
        std::vector<std::byte> file(1 * MiB);
        std::array<Recorder, 3> writers;
        for (int write = 0; write < round; ++write) {
            const std::size_t address = random() % file.size();
            const std::span bytes = std::span(file).subspan(
                address, std::min<std::size_t>(file.size() - address,
                                               1 + random() % (4 * KiB << random() % 7)));
            std::ranges::generate(bytes, [&] { return static_cast<std::byte>(random()); });
            const std::size_t first = random() % bytes.size();
            Recorder& writer = writers.at(random() % writers.size());
            writer.add(address, bytes.first(first));
            writer.add(address + first, bytes.subspan(first));
        }
        Extents records;
        for (Recorder& writer : writers) {
            std::ranges::copy(writer.take(), std::back_inserter(records));
        }
        const FileRange unused{300 * KiB, 1000};
        Surroundings around{.zeros = {{0, file.size()}}};
        around.unused.add(unused);
        Extents extents = settle(records, around);
        read_back(extents, 2, [&](std::uint64_t address, std::span<std::byte> bytes) {
            std::copy_n(&file[address], bytes.size(), bytes.begin());
        });
        std::uint64_t next = 0;
        for (const Extent& extent : extents) {
            BOOST_TEST(extent.address == (next == unused.address ? unused.end() : next));
            BOOST_TEST(extent.matches(std::span(file).subspan(extent.address, extent.size)));
            BOOST_TEST((extent.is_zeros() || extent.size <= extent_bytes));
            next = extent.end();
        }
        BOOST_TEST(next == file.size());
    }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace cistern::seal
