/// \file
/// Whatever a rank gives to its `Output` is at its address after `flush`, and nothing else changes.
#include "write/transport/output.hpp"

#include "support/support.hpp"

#include <algorithm>
#include <fstream>
#include <random>

BOOST_AUTO_TEST_SUITE(transport)

BOOST_AUTO_TEST_CASE(the_pieces_of_all_ranks_reach_their_addresses) {
    const std::filesystem::path path = test::scratch() / "shared";
    std::string expected(std::size_t{8} << 20U, '-');
    if (test::rank() == 0) {
        std::ofstream(path) << expected;
    }
    test::barrier();

    // All ranks draw the same pieces. A run has more of them than one system call takes.
    cistern::transport::LocalFile file(path, false, false, true);
    cistern::transport::Output output(file, nullptr);
    std::mt19937 dice(1);  // NOLINT(*-msc32-c, *-msc51-cpp, *-random-generator-seed)
    std::size_t address = 0;
    for (int run = 0; run < 6; ++run) {
        address += dice() % 100;
        for (int piece = 0; piece < 1500; ++piece) {
            const std::size_t length = piece % 500 == 0 ? 200000 : 1 + dice() % 500;
            const std::span<char> bytes = std::span(expected).subspan(address, length);
            std::ranges::fill(bytes, static_cast<char>('a' + piece % 26));
            if (run % test::size() == test::rank()) {
                output.write(address, std::as_bytes(bytes));
            }
            address += length;
        }
    }
    output.flush();
    file.close(false);
    test::barrier();

    std::string found;
    std::getline(std::ifstream(path), found);
    BOOST_CHECK(found == expected);
}

BOOST_AUTO_TEST_SUITE_END()
