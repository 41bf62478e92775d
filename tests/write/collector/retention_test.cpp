/// \file
/// What `keep_last` deletes, and above all what it does not.

#include "write/collector/retention.hpp"
#include "write/collector/checkpoints.hpp"

using namespace cistern;
using namespace test;

namespace {

struct Swapped {
    double r;
    double i;
};

}  // namespace

template <>
struct cistern::TypeOf<Swapped> {
    static Type get() {
        return compound<Swapped>({field("r", &Swapped::r), field("i", &Swapped::i)});
    }
};

BOOST_FIXTURE_TEST_SUITE(retention, Checkpoints)

BOOST_AUTO_TEST_CASE(keep_every_spares_its_multiples) {
    for_each_form([&] {
        commit({0, 1, 2, 3, 4, 5, 6, 7, 8, 9}, {.keep_last = 2, .keep_every = 4});
        BOOST_CHECK(ids() == (Ids{0, 4, 8, 9}));
        commit({10, 11}, Options::parse("keep_last = 1\nkeep_every = 8"));
        BOOST_CHECK(ids() == (Ids{0, 8, 11}));
        commit({12}, {.keep_every = 8});
        BOOST_CHECK(ids() == (Ids{0, 8, 11, 12}));
    });
    check_fails_together<UsageError>([&] { commit({}, {.keep_every = 0}); }, {"keep_every"});
}

BOOST_AUTO_TEST_CASE(a_file_that_does_not_open_pushes_no_good_one_out) {
    commit({1, 2, 3});
    cut_short(3);
    replace(4, "");
    replace(5, "not HDF5");
    on_first_rank([&] { copy_file(file(1), file(6)); });
    const std::string warnings = standard_error_of([&] { commit({7}, {.keep_last = 2}); });
    BOOST_CHECK(ids() == (Ids{1, 2, 3, 4, 5, 6, 7}));  // The damaged ones may reuse the first.
    if (rank == 0) {
        check_mentions(warnings, {"does not count iteration 4", "is empty", "iteration 6",
                                  "what iteration 3 reuses is unknown"});
    }
    commit({8}, {.keep_last = 2});
    BOOST_CHECK(ids() == (Ids{6, 7, 8}));  // That file holds something else than its name says.
}

BOOST_AUTO_TEST_CASE(damage_is_found_in_the_share_of_any_rank) {
    constexpr std::size_t count = 5 * MiB;  // Enough for each rank to get a share.
    const auto large = [](Writer& step) { step.write("x", Ints(count, 7)); };
    for (const std::size_t at :
         {std::size_t{999}, sizeof(int) * count * static_cast<std::size_t>(ranks)}) {
        commit({1});
        write(2, large);
        on_first_rank([&] {
            sys::File(file(2), sys::File::Mode::update).write(at, std::array{std::byte{1}});
        });
        const std::string warnings =
            standard_error_of([&] { write(3, large, Access::create, {.keep_last = 2}); });
        BOOST_CHECK(ids() == (Ids{1, 2, 3}));
        if (rank == 0) {
            check_mentions(warnings, {"does not count iteration 2", "are damaged"});
        }
        commit({4}, {.keep_last = 2});
        BOOST_CHECK(ids() == (Ids{3, 4}));
        open(Access::create).remove_after(0);
    }
}

BOOST_AUTO_TEST_CASE(every_kind_of_sound_iteration_passes_the_check) {
    for_each_form([&] {
        for (const Access access : {Access::create, Access::append, Access::read_write}) {
            commit({1});
            const std::string group = std::to_string(static_cast<int>(access)) + '/';
            const auto work = [&](Writer& step) {
                step.write(group + "gone", Ints{1});
                step.write(group + "packed", numbers(999), joined(),
                           {.compression = gzip_or_none()});
                step.write(group + "grown", numbers(9), joined(), {.resizable = true});
                step.write(group + "names", Names{"a", std::string(rank + 1, 'b')});
                step.write(group + "struct", std::vector<Swapped>(2));
                step.write(group + "empty", Ints{});
                step.write(group + "scalar", Ints{1}, scalar());
                step.declare<bool>(group + "unwritten", {40, 40}, {.chunks = Chunks{4, 4}});
                step.resize(group + "grown", {2});
                step.remove(group + "gone");
            };
            write(2, work, access, {.keep_last = 1});
            BOOST_CHECK(ids() == Ids{2});
        }
    });
}

BOOST_AUTO_TEST_CASE(links_that_another_program_has_added_are_no_damage) {
    for_each_form([&] {
        commit({1});
        write(2, [](Writer& step) { step.write("x", Ints{1}, joined(), {.resizable = true}); });
        change(2, python_call("add_links_and_a_type"));
        write(2, [](Writer& step) { step.write("x", Ints{2}); }, Access::read_write,
              {.keep_last = 1});
        BOOST_CHECK(ids() == Ids{2});
    });
}

BOOST_AUTO_TEST_CASE(nothing_is_deleted_for_an_iteration_that_differs_from_its_commit) {
    const Storage storage{{200}, {2}, {}, false};
    const auto check_refused = [&](const Type& type, const std::function<void()>& damage,
                                   std::string_view cause) {
        commit({1});
        write(2, [&](Writer& step) {
            step.write("g/x", numbers(rank == 0 ? 200 : 0), joined(), {.chunks = Chunks{2}});
        });
        damage();
        on_first_rank([&] {
            plan::Inventory committed;
            auto& dataset = committed.add("g/x");
            dataset.type = type;
            dataset.storage = storage;
            const comm::Communicator alone;
            const collector::Settings settings(alone, series, Access::create, {.keep_last = 1});
            check_throws<FormatError>(
                [&] {
                    collector::apply_retention(alone, settings,
                                               {2, sys::identity_at(file(2)), committed});
                },
                {"iteration 2", "nothing was deleted", "was set aside", cause});
        });
        BOOST_CHECK(ids() == Ids{1});
    };
    const Type& type = type_of<std::int32_t>();
    const auto by_script = [&](const std::string& script) {
        return [this, script] { change(2, script); };
    };
    for_each_form([&] {
        check_refused(
            type_of<float>(), [] {}, "expected the type float32, found int32");
        check_refused(type, by_script("del f['data/2/g']"), "\"g\" is missing");
        check_refused(type, by_script("f['data/2/g/x'].resize((198,))"), "shape [200]");
    });

    // The last leaf of the chunk index loses its signature, or has a chunk beyond the file's end.
    series = directory / "sim";
    const auto in_last_leaf = [&](int offset) {
        return [this, offset] {
            run_python(file(2), python_call("damage_the_last_leaf", {{"offset", offset}}));
        };
    };
    check_refused(type, in_last_leaf(0), "differ from its seal");
    check_refused(type, in_last_leaf(24 + 24 + 4), "differ from its seal");
    check_refused(
        type, [&] { cut_short(2); }, "truncated");
}

BOOST_AUTO_TEST_SUITE_END()
