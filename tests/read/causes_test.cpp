/// \file
/// Only damage is called damage: not a refusal by the system, nor a change under the reader.
#include "write/collector/harness.hpp"
#include "write/faults/shim.hpp"

namespace {

using namespace cistern;
using test::check_throws;
using test::Ints;
using test::numbers;

struct Causes : test::Run {
    /// Fails each open and each read that `work` makes, one in each pass.
    void check_refusals(const std::function<void()>& work) const {
        static const std::vector<std::string> no_shelters;
        for (const faults::Call call : {faults::Call::open, faults::Call::read}) {
            int spared = 0;
            for (bool has_struck = true; has_struck; ++spared) {
                std::optional<Error> failure;
                ErrorCode code = ErrorCode::io;
                faults::fail_call(std::filesystem::canonical(directory), call, spared, no_shelters);
                try {
                    work();
                } catch (const Error& error) {
                    failure = error;
                    code = error.code();
                }
                has_struck = faults::heal();
                BOOST_CHECK_MESSAGE(!failure || (has_struck && code == ErrorCode::io),
                                    "call " << spared << ": " << (failure ? failure->what() : ""));
            }
            BOOST_CHECK_GT(spared, 1);
        }
    }

    /// Iteration 1 has `u` of its own, and reuses the group `mesh`.
    void write_with_reuse(const Options& options) const {
        ParallelDataCollector out = open(Access::create, options);
        for (const std::uint64_t id : {0, 1}) {
            Writer step = out.begin(id);
            step.write("u", values);
            if (id == 0) {
                step.write("mesh/p", values);
                step.set_attribute("mesh/p", "unit", 3);
            } else {
                step.reuse("mesh", 0);
            }
            step.commit();
        }
    }

    void check_contents(const Reader& in) const {
        BOOST_CHECK(in.contains("mesh/p"));
        BOOST_CHECK(in.datasets() == (test::Names{"mesh/p", "u"}));
        BOOST_CHECK_EQUAL(in.attribute<int>("mesh/p", "unit"), 3);
        for (const char* name : {"mesh/p", "u"}) {
            BOOST_CHECK_GT(in.info(name).shape.elements(), 0U);
            BOOST_CHECK(in.read<int>(name) == values);
        }
    }

    Ints values = numbers(5000);
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(causes, Causes)

BOOST_AUTO_TEST_CASE(a_refused_call_is_an_io_error, *test::needs_ranks(1)) {
    for (const auto& [name, options] : {std::pair{"plain", Options{}},
                                        {"summed", Options{.checksum = true}},
                                        {"one.h5", Options{}}}) {
        BOOST_TEST_CONTEXT(name) {
            series = directory / name;
            write_with_reuse(options);
            check_refusals([&] {
                BOOST_CHECK(open().restore([&](const Reader& in) { check_contents(in); }) == 1U);
            });
            check_refusals([&] {
                for (const auto& link : Series::open(series).read(1).links()) {
                    BOOST_CHECK(link.target != LinkInfo::Target::damaged &&
                                link.target != LinkInfo::Target::nothing);
                }
            });
        }
    }
}

BOOST_AUTO_TEST_CASE(a_refused_subfile_is_not_missing, *test::needs_ranks(1)) {
    write(0, [&](Writer& step) { step.write("u", values); }, Access::create, {.subfiles = 1});
    check_refusals([&] { BOOST_CHECK(Series::open(series).read(0).read<int>("u") == values); });
}

BOOST_AUTO_TEST_CASE(a_reader_works_again_after_a_refusal, *test::needs_ranks(1)) {
    write_with_reuse({});
    check_refusals([&] {
        const Reader in = Series::open(series).read(1);
        try {
            check_contents(in);
        } catch (const IoError&) {
            BOOST_CHECK_NO_THROW(check_contents(in));
        }
    });
}

BOOST_AUTO_TEST_CASE(an_original_that_went_with_its_iteration_is_a_change, *test::needs_ranks(1)) {
    write_with_reuse({});
    const Series files = Series::open(series);
    const Reader in = files.read(1);
    files.remove(1);
    files.remove(0);
    check_throws<ChangedError>([&] { (void)in.read<int>("mesh/p"); }, {"removed"});
}

BOOST_AUTO_TEST_CASE(a_file_under_commits_is_never_damaged, *test::needs_ranks(2)) {
    series = directory / "one.h5";
    const auto commit = [&](std::uint64_t first, std::uint64_t end) {
        ParallelDataCollector out(MPI_COMM_SELF, series, Access::create,
                                  {.durable = false, .keep_last = 2});
        for (std::uint64_t id = first; id < end; ++id) {
            Writer step = out.begin(id);
            step.write("u", numbers(5000, static_cast<int>(id)));
            step.commit();
        }
    };
    on_first_rank([&] { commit(0, 1); });
    if (rank == 0) {
        commit(1, 200);
    }
    MPI_Request written = MPI_REQUEST_NULL;
    MPI_Ibarrier(MPI_COMM_WORLD, &written);
    for (int is_over = 0; is_over == 0; MPI_Test(&written, &is_over, MPI_STATUS_IGNORE)) {
        try {
            const Series files = Series::open(series);
            const std::uint64_t id = files.latest().value();
            BOOST_CHECK(files.read(id).read<int>("u") == numbers(5000, static_cast<int>(id)));
        } catch (const Error& error) {
            // Retention may have taken the iteration since it was listed.
            BOOST_CHECK_MESSAGE(
                error.code() == ErrorCode::changed || error.code() == ErrorCode::not_found,
                error.what());
        }
    }
}

BOOST_AUTO_TEST_SUITE_END()
