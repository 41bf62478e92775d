/// \file
/// What a round costs in messages, and what happens to it when one rank runs out of memory.

#include "write/collector/harness.hpp"

#include <malloc.h>

#include <cstdlib>

using namespace cistern;
using namespace test;

namespace {

int collective_calls = 0;
int gathering_calls = 0;

/// How many more large allocations succeed before one fails; negative if none is to.
int allocations_left = -1;

bool refuses(std::size_t bytes) {
    if (bytes < 300000 || allocations_left < 0) {
        return false;
    }
    return --allocations_left < 0;
}

}  // namespace

// Every collective operation that the library uses in a round, counted through PMPI.
#define COUNTED(counter, name, parameters, arguments) \
    extern "C" int MPI_##name parameters {            \
        ++collective_calls;                           \
        gathering_calls += (counter);                 \
        return PMPI_##name arguments;                 \
    }
using Kind = MPI_Datatype;
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
COUNTED(0, Allreduce, (const void* a, void* b, int n, Kind t, MPI_Op o, MPI_Comm c),
        (a, b, n, t, o, c))
COUNTED(0, Iallreduce,
        (const void* a, void* b, int n, Kind t, MPI_Op o, MPI_Comm c, MPI_Request* r),
        (a, b, n, t, o, c, r))
COUNTED(0, Barrier, (MPI_Comm c), (c))
COUNTED(0, Ibarrier, (MPI_Comm c, MPI_Request* r), (c, r))
COUNTED(0, Bcast, (void* a, int n, Kind t, int root, MPI_Comm c), (a, n, t, root, c))
COUNTED(1, Gather, (const void* a, int n, Kind t, void* b, int m, Kind u, int root, MPI_Comm c),
        (a, n, t, b, m, u, root, c))
COUNTED(1, Allgather, (const void* a, int n, Kind t, void* b, int m, Kind u, MPI_Comm c),
        (a, n, t, b, m, u, c))
COUNTED(1, Gatherv,
        (const void* a, int n, Kind t, void* b, const int* m, const int* at, Kind u, int root,
         MPI_Comm c),
        (a, n, t, b, m, at, u, root, c))
COUNTED(1, Allgatherv,
        (const void* a, int n, Kind t, void* b, const int* m, const int* at, Kind u, MPI_Comm c),
        (a, n, t, b, m, at, u, c))
COUNTED(1, Scatterv,
        (const void* a, const int* n, const int* at, Kind t, void* b, int m, Kind u, int root,
         MPI_Comm c),
        (a, n, at, t, b, m, u, root, c))
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

// The two ways in which the library allocates.
extern "C" void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
    return refuses(size) ? nullptr : memalign(alignment, size);
}

void* operator new(std::size_t size) {
    void* const memory = refuses(size) ? nullptr : std::malloc(size);
    if (memory == nullptr) {
        throw std::bad_alloc();
    }
    return memory;
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }

BOOST_FIXTURE_TEST_SUITE(rounds, Run)

BOOST_AUTO_TEST_CASE(a_write_of_a_known_decomposition_takes_three_collective_calls) {
    const Shape whole{300, 400};
    const Tile tile(whole);
    const Spread spread{5, 0, 9, 2};
    const std::vector<std::pair<Ints, Block>> kinds{
        {spread.rows(), joined()},
        {numbers_in(whole, tile.box), tiled(tile.grid, tile.box.shape)},
        {numbers_in(whole, tile.box), placed(whole, tile.box.offset, tile.box.shape)}};
    ParallelDataCollector out = open();
    for (const std::uint64_t id : {0, 1}) {
        Writer step = out.begin(id);
        for (int turn = 0; turn < 6; ++turn) {
            collective_calls = gathering_calls = 0;
            step.write(std::to_string(turn), kinds[turn % 3].first, kinds[turn % 3].second);
            const bool is_known = id > 0 || turn >= 3;
            BOOST_CHECK_EQUAL(collective_calls <= 3, is_known);
            BOOST_CHECK_EQUAL(gathering_calls == 0, is_known);
        }
        step.commit();
        const Stored stored(series, id);
        stored.has("3", numbers(spread.total));
        stored.has("4", whole, numbers(whole.elements()));
        stored.has("5", whole, numbers(whole.elements()));
    }
}

BOOST_AUTO_TEST_CASE(several_known_decompositions_in_one_round_are_not_gathered) {
    write(0, [&](Writer& step) {
        for (const std::string round : {"a", "b"}) {
            gathering_calls = 0;
            for (int kind = 1; kind < 20; ++kind) {
                step.put(round + std::to_string(kind), numbers(kind, kind * rank));
            }
            step.flush();
            BOOST_CHECK_EQUAL(gathering_calls == 0, round == "b");
        }
    }).has("b7", numbers(7UL * ranks, 0));
}

BOOST_AUTO_TEST_CASE(a_decomposition_is_known_only_if_every_rank_gives_the_same_again) {
    // Each rank has given each count before, but not along with the other ranks' counts. There are
    // more combinations than the cache holds.
    const auto spread_of = [](int turn) { return Spread{turn % 7, turn % 11, turn % 3, turn % 2}; };
    const Stored stored = write(0, [&](Writer& step) {
        for (int turn = 0; turn < 300; ++turn) {
            step.write(std::to_string(turn), spread_of(turn % 40 == 0 ? 1 : turn).rows());
        }
    });
    for (int turn = 0; turn < 300; ++turn) {
        stored.has(std::to_string(turn), numbers(spread_of(turn % 40 == 0 ? 1 : turn).total));
    }
}

BOOST_AUTO_TEST_CASE(a_rank_without_memory_fails_the_round_on_all) {
    const Shape whole{700, 1501};
    const Tile tile(whole);
    const Ints values = numbers_in(whole, tile.box);
    const std::vector<Options> settings{
        {.chunks = Chunks{300, 1501}},
        {.compression = Compression::gzip(), .chunks = Chunks{300, 1501}},
        {.chunks = Chunks{10, 11}, .writers_per_node = 1},
        {.engine = Engine::mpio, .chunks = Chunks{300, 1501}}};
    for (const Options& options : settings) {
        ParallelDataCollector out = open(Access::create, options);
        int failures = 0;
        for (const int victim : {0, ranks - 1}) {
            for (int spared = 0, has_struck = 1; has_struck != 0; ++spared) {
                allocations_left = rank == victim ? spared : -1;
                std::string message;
                try {
                    Writer step = out.begin(0);
                    step.write("x", values, tiled(tile.grid, tile.box.shape));
                    step.commit();
                } catch (const IoError& error) {
                    message = error.what();
                    check_mentions(message, {"memory"});
                    ++failures;
                }
                has_struck = rank == victim && std::exchange(allocations_left, -1) < 0 ? 1 : 0;
                MPI_Bcast(&has_struck, 1, MPI_INT, victim, MPI_COMM_WORLD);
                check_same_on_all_ranks(message);
            }
        }
        BOOST_CHECK_GT(failures, 0);
        Stored(series, 0).has("x", whole, numbers(whole.elements()));
    }
}

BOOST_AUTO_TEST_SUITE_END()
