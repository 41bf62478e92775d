/// \file
/// The collective operations give every rank the same answer, or the same error.
#include "write/comm/communicator.hpp"

#include "support/support.hpp"
#include "write/comm/distinct.hpp"

#include <cistern/cistern.hpp>

namespace {

struct World {
    cistern::comm::Communicator comm{MPI_COMM_WORLD};
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(communicator, World)

BOOST_AUTO_TEST_CASE(texts_of_any_length_are_gathered_in_rank_order) {
    const auto text_of = [](std::size_t rank) {
        return std::string(rank * 1000, char('a' + rank));
    };
    const auto all = comm.all_gather(text_of(static_cast<std::size_t>(comm.rank())));
    for (std::size_t rank = 0; rank < static_cast<std::size_t>(comm.size()); ++rank) {
        BOOST_CHECK(all[rank] == text_of(rank));
    }
}

BOOST_AUTO_TEST_CASE(all_get_the_error_of_the_lowest_rank_that_fails, *test::needs_peers()) {
    const auto work = [&] {
        if (!comm.is_root()) {
            throw cistern::UsageError("failure " + std::to_string(comm.rank()));
        }
    };
    test::check_fails_together<cistern::UsageError>([&] { comm.together(work); }, {"failure 1"});
}

BOOST_AUTO_TEST_CASE(all_get_what_rank_0_returns_or_throws) {
    const auto fail = []() -> std::string { throw cistern::UsageError("no answer"); };
    test::check_fails_together<cistern::UsageError>([&] { comm.from_root(fail); }, {"no answer"});
    BOOST_CHECK_EQUAL(comm.from_root([&] { return std::to_string(comm.rank()); }), "0");
}

BOOST_AUTO_TEST_CASE(a_text_comes_from_the_lowest_rank_that_has_it, *test::needs_peers()) {
    const int parity = comm.rank() % 2;
    const auto distinct = cistern::comm::gather_distinct(comm, parity == 0 ? "even" : "odd");
    BOOST_CHECK(distinct.lowest_ranks == (std::vector{0, 1}));
    BOOST_CHECK_EQUAL(distinct.own, static_cast<std::size_t>(parity));
    BOOST_CHECK_EQUAL(distinct.of(0), "even");
    BOOST_CHECK_EQUAL(distinct.of(1), "odd");
}

BOOST_AUTO_TEST_SUITE_END()
