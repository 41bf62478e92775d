/// \file
/// Counts and offsets beyond 32 bits, and transfers beyond what one system call moves.

#include "write/collector/harness.hpp"

#include <cstring>

using namespace cistern;
using namespace test;

BOOST_FIXTURE_TEST_CASE(a_block_may_exceed_2_gib, Run) {
    constexpr std::size_t large = (std::size_t{1} << 31U) + 8;
    constexpr std::size_t band = 1000003;  // A prime, so that no misplaced transfer goes unseen.
    const auto band_at = [](std::size_t at) { return static_cast<int>(1 + at / band % 251); };

    const std::size_t count = rank == 0 ? large : 8;
    // NOLINTNEXTLINE(*-avoid-c-arrays)
    const auto memory = std::make_unique_for_overwrite<std::uint8_t[]>(count);
    const std::span data(memory.get(), count);
    for (std::size_t at = 0; at < count; at += band) {
        std::memset(&data[at], rank == 0 ? band_at(at) : 255, std::min(band, count - at));
    }
    ParallelDataCollector out = open();
    Writer step = out.begin(0);
    step.write("x", data);
    step.commit();

    const Reader in = out.read(0);
    const Shape whole{large + 8UL * (ranks - 1)};
    BOOST_CHECK_EQUAL(in.info("x").shape, whole);
    std::memset(data.data(), 0, count);
    in.read_into("x", data, placed(whole, {rank == 0 ? 0 : large + 8UL * (rank - 1)}, {count}));
    std::size_t wrong_bands = 0;
    for (std::size_t at = 0; at < count; at += band) {
        const auto part = data.subspan(at, std::min(band, count - at));
        const bool is_even = std::memcmp(part.data(), part.data() + 1, part.size() - 1) == 0;
        wrong_bands += is_even && part[0] == (rank == 0 ? band_at(at) : 255) ? 0 : 1;
    }
    BOOST_CHECK_EQUAL(wrong_bands, 0);

    check_with_h5py(directory / "sim_0.h5", python_call("check_the_end"));
    out.remove(0);
}
