/// \file
/// Beside `checksum` too, damage is an error and never a value, and other programs' changes still
/// read.

#include "base/sys/file.hpp"
#include "read/inputs.hpp"
#include "write/collector/harness.hpp"

#include <cistern/repack.hpp>

#include <map>
#include <random>

namespace {

using namespace cistern;
using test::Ints;
using test::numbers;
namespace fs = std::filesystem;
using Bytes = std::vector<std::byte>;
using Contents = std::map<std::string, Ints>;

/// With its checksum a chunk of 15 numbers has 64 bytes, so a flipped bit in an address leads to
/// another sound chunk.
const DatasetOptions plain{.chunks = Chunks{15}, .resizable = true};

Bytes bytes_of(const fs::path& path) {
    Bytes bytes(fs::file_size(path));
    sys::File(path, sys::File::Mode::read).read(0, bytes);
    return bytes;
}

struct Checksummed : test::Run {
    const fs::path file = directory / "sim_0.h5";

    void commit(const Work& work, Access access = Access::create) const {
        auto out = open(access, {.checksum = true});
        auto step = out.begin(0);
        work(step);
        step.commit();
    }

    [[nodiscard]] Reader reopen() const { return Series::open(series).read(0); }

    /// Chunks that are raw, compressed, incompressible, zeros and missing, and a scalar.
    [[nodiscard]] Contents write_sample() const {
        Contents contents{
            {"plain", numbers(60)}, {"packed", Ints(64, 7)}, {"sparse", Ints(16)}, {"one", {42}}};
        std::fill_n(contents["plain"].begin() + 15, 15, 0);
        std::mt19937 random(1);
        std::generate_n(contents["packed"].begin(), 32, [&] { return static_cast<int>(random()); });
        std::fill_n(contents["sparse"].begin() + 4, 4, 5);
        commit([&](Writer& step) {
            step.write("plain", contents["plain"], joined(), plain);
            step.write("packed", contents["packed"], joined(),
                       {.chunks = Chunks{32}, .compression = Compression::gzip()});
            step.write("sparse", Ints(4, 5), placed({16}, {4}, {4}), {.chunks = Chunks{4}});
            step.write("one", contents["one"], scalar());
        });
        return contents;
    }

    /// Reads each part by itself, since damage elsewhere must not excuse a wrong value here.
    /// Returns whether anything was refused.
    [[nodiscard]] bool is_refused(const Contents& contents, const std::string& damage,
                                  std::size_t part) const {
        bool has_error = false;
        const auto tolerate = [&](const auto& work) {
            try {
                work();
            } catch (const FormatError&) {
                has_error = true;
            } catch (const Error& error) {
                BOOST_ERROR(damage << ": " << error.what());
            }
        };
        tolerate([&] {
            const Reader in = reopen();
            for (const auto& entry : contents) {
                const Ints& all = entry.second;
                for (std::size_t first = 0; first < all.size(); first += part) {
                    const auto expected =
                        std::span(all).subspan(first, std::min(part, all.size() - first));
                    const Box box = all.size() == 1 ? Box() : Box{{first}, {expected.size()}};
                    tolerate([&] {
                        if (!std::ranges::equal(in.read<int>(entry.first, box), expected)) {
                            BOOST_ERROR(damage << " changes " << entry.first << " at " << first);
                        }
                    });
                }
            }
        });
        return has_error;
    }

    /// Damages the file from `start` to `end`, in one place at a time. Returns how often it showed.
    [[nodiscard]] int count_refusals(const Contents& contents, std::size_t start, std::size_t end,
                                     std::size_t part) const {
        const Bytes good = bytes_of(file);
        const sys::File out(file, sys::File::Mode::update);
        int refusals = 0;
        const auto try_with = [&](std::size_t at, const Bytes& bytes, const char* what) {
            const auto old = std::span(good).subspan(at, bytes.size());
            if (!std::ranges::equal(old, bytes)) {
                out.write(at, bytes);
                refusals += is_refused(contents, what + std::to_string(at), part) ? 1 : 0;
                out.write(at, old);
            }
        };
        BOOST_CHECK(!is_refused(contents, "nothing", part));
        for (std::size_t at = start; at < end; ++at) {
            // In the unused ends of nodes and blocks, a sample of the bytes will do.
            const auto before =
                std::span(good).first(at + 1).last(std::min<std::size_t>(at + 1, 48));
            if (at % 61 == 0 || std::ranges::any_of(before, std::to_integer<bool>)) {
                try_with(at, {good[at] ^ std::byte{1} << at % 8}, "a flipped bit at ");
            }
        }
        for (const std::size_t block : {16U, 64U, 512U, 4096U}) {
            for (std::size_t at = start - start % block; at < end; at += block) {
                try_with(at, Bytes(std::min(block, good.size() - at)), "zeros at ");
            }
        }
        return refusals;
    }

    /// Every bit of the first `count` bytes of each node of the chunk indexes.
    void flip_index_bits(const Contents& contents, std::size_t count, std::size_t part) const {
        const Bytes good = bytes_of(file);
        const std::string_view text(reinterpret_cast<const char*>(good.data()), good.size());
        const sys::File out(file, sys::File::Mode::update);
        BOOST_REQUIRE(text.find("TREE") != text.npos);
        for (auto node = text.find("TREE"); node != text.npos; node = text.find("TREE", node + 1)) {
            for (std::size_t bit = 8 * node; bit < 8 * (node + count); ++bit) {
                out.write(bit / 8, std::array{good[bit / 8] ^ std::byte{1} << bit % 8});
                (void)is_refused(contents, "bit " + std::to_string(bit), part);
                out.write(bit / 8, std::span(good).subspan(bit / 8, 1));
            }
        }
    }

    /// `script` sees the iteration as `it`.
    void edit(const std::string& script) const {
        test::h5py_file(file, "it = f['data/0']\n" + script, "'r+'");
    }

    void zero_chunk(const std::string& name, int number) const {
        test::h5py_file(
            file, "c = f['data/0/" + name + "'].id.get_chunk_info(" + std::to_string(number) + R"()
with open(path, 'r+b') as raw:
    raw.seek(c.byte_offset)
    raw.write(bytes(c.size)))",
            "'r'");
    }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(damage, Checksummed)

BOOST_AUTO_TEST_CASE(a_flipped_bit_or_a_zeroed_block_anywhere_is_never_a_value) {
    const Contents contents = write_sample();
    BOOST_CHECK_GT(count_refusals(contents, 0, fs::file_size(file), 15), 1000);
}

BOOST_AUTO_TEST_CASE(no_bit_of_an_index_entry_changes_a_value) {
    flip_index_bits(write_sample(), 24 + 4 * 32 + 24, 4);
}

BOOST_AUTO_TEST_CASE(no_bit_of_an_index_of_two_levels_changes_a_value) {
    const Contents contents{{"a", numbers(15 * 70)}};
    commit([&](Writer& step) { step.write("a", contents.at("a"), joined(), plain); });
    flip_index_bits(contents, 24 + 2 * 32 + 24, 15 * 35);
}

BOOST_AUTO_TEST_CASE(changes_cuts_and_repacking_keep_the_protection) {
    Contents contents = write_sample();
    commit(
        [&](Writer& step) {
            step.resize("plain", {50});
            step.write("sparse", Ints(4), placed({16}, {4}, {4}));
            step.write("one", Ints{43}, scalar());
            step.write("plain", Ints{9}, placed({50}, {20}, {1}));
        },
        Access::read_write);
    contents["plain"].resize(50);
    contents["plain"][20] = 9;
    contents["sparse"] = Ints(16);
    contents["one"] = {43};
    BOOST_CHECK(!is_refused(contents, "the change", 15));
    flip_index_bits(contents, 24 + 32, 15);
    test::check_with_h5py(file, "assert f['data/0/one'][()] == 43 and f['data/0/plain'][20] == 9");

    repack(MPI_COMM_WORLD, file, file, {.checksum = false});
    repack(MPI_COMM_WORLD, file, file, {.checksum = true});
    BOOST_CHECK_GT(count_refusals(contents, 0, fs::file_size(file), 15), 1000);
}

BOOST_AUTO_TEST_CASE(a_change_does_not_vouch_for_old_damage) {
    (void)write_sample();
    zero_chunk("plain", 0);
    const auto refused = [&](const Work& work) {
        test::check_throws<FormatError>([&] { commit(work, Access::read_write); }, {"damaged"});
    };
    refused([](Writer& step) { step.write("plain", Ints{1}, placed({60}, {3}, {1})); });
    refused([](Writer& step) { step.resize("plain", {7}); });
    test::check_throws<FormatError>([&] { repack(MPI_COMM_WORLD, file, file, {}); }, {"damaged"});
    commit([](Writer& step) { step.write("plain", Ints{1, 2}); }, Access::append);
    test::check_equal(reopen().read<int>("plain"), {1, 2});
}

BOOST_AUTO_TEST_CASE(a_cut_may_leave_a_chunk_of_zeros) {
    commit([](Writer& step) { step.write("a", Ints{0, 0, 3}, joined(), plain); });
    commit([](Writer& step) { step.resize("a", {2}); }, Access::read_write);
    test::check_equal(reopen().read<int>("a"), {0, 0});
}

BOOST_AUTO_TEST_CASE(what_h5py_and_h5repack_have_changed_still_reads) {
    Contents contents = write_sample();
    edit(R"(
assert not it['plain'].attrs and not it['plain'][15:30].any()
it['one'][()], it['plain'][0], it['plain'][16], it['packed'][:32], it['sparse'][15] = 1, 2, 3, 0, 4
it['plain'].resize((40,))
it['plain'].resize((90,))
it['plain'][89] = 5
it.copy('packed', 'copy'))");
    contents["one"] = {1};
    Ints& values = contents["plain"];
    values.resize(40);
    values.resize(90);
    std::tie(values[0], values[16], contents["sparse"][15], values[89]) = std::tuple(2, 3, 4, 5);
    std::fill_n(contents["packed"].begin(), 32, 0);
    contents["copy"] = contents["packed"];
    BOOST_CHECK(!is_refused(contents, "h5py", 15));

    const fs::path edited = directory / "edited.h5";
    fs::rename(file, edited);
    for (const char* option :
         {"--minimum=1", "--filter=FLET", "--layout=CHUNK=3", "--filter=GZIP=1", "--latest"}) {
        BOOST_REQUIRE_EQUAL(test::run({"h5repack", option, edited, file}), 0);
        BOOST_CHECK_MESSAGE(!is_refused(contents, option, 15), option);
    }
}

BOOST_AUTO_TEST_CASE(random_writes_and_resizes_by_h5py_never_look_like_damage) {
    constexpr int datasets = 12;
    commit([](Writer& step) {
        for (int index = 0; index < datasets; ++index) {
            step.write(std::to_string(index), numbers(80 * 60), joined({80, 60}),
                       {.chunks = Chunks{1, 1 + index % 3},
                        .compression = index % 2 == 0 ? Compression::none() : Compression::gzip(),
                        .resizable = true});
        }
    });
    edit(R"(
random = np.random.default_rng(1)
for name in list(it):
    d = it[name]
    for _ in range(random.integers(1, 6)):
        d.resize(random.integers(1, 90, 2))
        for _ in range(random.integers(40)):
            d[tuple(random.integers(d.shape))] = random.integers(1, 1000)
)");
    edit("for name, d in it.items(): f['expected/' + name] = d[...]");
    const Reader in = Reader::open_file(file);
    for (int index = 0; index < datasets; ++index) {
        const std::string name = std::to_string(index);
        BOOST_CHECK(in.read<int>("data/0/" + name) == in.read<int>("expected/" + name));
    }
}

BOOST_AUTO_TEST_SUITE_END()
