/// \file
/// The one-file form under kills and lost nodes. The file is copied before each system call that
/// changes it, and each copy is what a kill at that call would have left.

#include "base/sys/process.hpp"
#include "read/series/temporary.hpp"
#include "whole/faults/one_file.hpp"
#include "whole/faults/unprivileged.hpp"
#include "write/faults/shim.hpp"
#include "write/series/draft.hpp"

#include <cistern/repack.hpp>

using namespace cistern;
using namespace faults;
namespace fs = std::filesystem;

namespace {

struct Moment {
    Call next;
    std::string bytes;
};

void add_rows(Writer& step, int columns, std::uint64_t seed) {
    for (int column = 0; column < columns; ++column) {
        step.write("history/" + std::to_string(column), noise(3, ++seed), joined(),
                   {.chunks = Chunks{64},
                    .compression = column % 2 == 0 ? Compression::none() : Compression::gzip(),
                    .resizable = true});
    }
}

void add_fields(Writer& step, std::uint64_t seed) {
    const Block tile = tiled({1, test::size()}, {40, 64});
    const Chunks chunks{16, 48};
    step.write("flat", noise(2560, seed), tile, {.chunks = Chunks::none()});
    step.write("plain", noise(2560, seed + 1), tile, {.chunks = chunks, .resizable = true});
    step.write("packed", noise(2560, seed + 2), tile,
               {.chunks = chunks, .compression = Compression::gzip(), .resizable = true});
}

/// A file with the iterations 1 and 2, and free space where another one was.
struct OneFile {
    OneFile() {
        for (const std::uint64_t id : {0U, 1U, 2U}) {
            commit(Access::create, id, [&](Writer& step) {
                add_fields(step, 10 * id);
                add_rows(step, id == 2 ? 20 : 0, 100);
            });
        }
        open(Access::append).remove(0);
    }

    [[nodiscard]] ParallelDataCollector open(Access access) const {
        return {MPI_COMM_WORLD, file, access, options};
    }

    void commit(Access access, std::uint64_t id, const std::function<void(Writer&)>& fill) const {
        ParallelDataCollector out = open(access);
        Writer step = out.begin(id);
        fill(step);
        step.commit_async();
        out.wait();
    }

    /// The last moment is after `work`.
    static std::vector<Moment> moments_of(const fs::path& path, const std::function<void()>& work) {
        std::vector<Moment> moments;
        observe(path, [&](Call call) { moments.push_back({call, bytes_of(path)}); });
        work();
        heal();
        moments.push_back({Call::close, bytes_of(path)});
        return moments;
    }

    fs::path store(const std::string& bytes) {
        const fs::path copy = file.parent_path() / (std::to_string(test::rank()) + '-' +
                                                    std::to_string(++copies) + ".h5");
        std::ofstream(copy, std::ios::binary) << bytes;
        return copy;
    }

    /// Readers find an allowed state without writing, and recovery leaves just that one for h5py.
    /// Before recovery h5py finds it too, or refuses the file.
    void judge(const std::string& bytes, const std::vector<Contents>& allowed) {
        const fs::path copy = store(bytes);
        BOOST_TEST_INFO_SCOPE(copy);
        const Contents found = contents_of(copy);
        BOOST_CHECK(std::ranges::count(allowed, found) > 0);
        BOOST_CHECK(bytes_of(copy) == bytes);
        recoveries += Series::open(copy).recover() ? 1 : 0;
        BOOST_CHECK(!Series::open(copy).recover());
        expect(copy, found);
        const fs::path unrecovered = fs::path(copy).replace_extension(".killed");
        std::ofstream(unrecovered, std::ios::binary) << bytes;
        expect(unrecovered, found);
    }

    /// With `retires`, `work` is two commits: one adds iterations, and the other removes some.
    void kill_everywhere(const std::function<void()>& work, bool retires = false) {
        std::vector<Contents> allowed{contents_of(file)};
        test::barrier();
        const std::vector<Moment> moments = moments_of(file, work);
        allowed.push_back(contents_of(file));
        BOOST_CHECK(allowed[0] != allowed[1]);
        if (retires) {
            allowed.push_back(allowed[0]);
            allowed.back().insert(allowed[1].begin(), allowed[1].end());
        }
        for (const Moment& moment : moments) {
            judge(moment.bytes, allowed);
        }
        BOOST_CHECK(recoveries > 2 || test::rank() > 0);
        if (test::size() == 1 && (options.durable || options.keep_last)) {
            lose_node_everywhere(moments, allowed);
        }
        check_expectations(file);
    }

    /// Of what was written since the last sync, any pages reach the disk. The size is the old one,
    /// or the new one together with the last page, as journaling file systems see to.
    void lose_node_everywhere(const std::vector<Moment>& moments,
                              const std::vector<Contents>& allowed) {
        constexpr std::size_t page = 4096;
        std::mt19937 dice(1);
        std::string synced = moments.front().bytes;
        for (const auto& [next, cached] : moments) {
            std::string disk = synced;
            const bool has_new_size = dice() % 2 == 0;
            disk.resize(has_new_size ? cached.size() : synced.size());
            for (std::size_t at = 0; at < std::min(disk.size(), cached.size()); at += page) {
                if (dice() % 2 == 0 || (disk.size() > synced.size() && at + page >= disk.size())) {
                    cached.copy(&disk[at], std::min(page, disk.size() - at), at);
                }
            }
            judge(disk, allowed);
            synced = next == Call::sync ? cached : synced;
        }
        judge(synced, {allowed[1]});  // The commit is on disk.
    }

    /// Collective. Leaves the file as a job does that is killed just before its commit is final.
    void interrupt(const std::function<void(Writer&)>& fill) const {
        std::vector<Moment> moments =
            moments_of(file, [&] { commit(Access::read_write, 2, fill); });
        test::barrier();
        if (test::rank() == 0) {
            std::ranges::reverse(moments);
            std::ofstream(file, std::ios::binary)
                << std::ranges::find(moments, Call::write, &Moment::next)->bytes;
        }
        test::barrier();
    }

    fs::path file = fs::canonical(test::scratch()) / "all.h5";
    Options options{.engine = Engine::direct};
    int copies = 0;
    int recoveries = 0;
};

/// The same, after a killed job has overwritten the fields of iteration 2.
struct Interrupted : OneFile {
    Interrupted() {
        test::barrier();
        interrupt([](Writer& step) { add_fields(step, 50); });
    }

    Contents committed = contents_of(file);
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(kills, OneFile)

BOOST_AUTO_TEST_CASE(a_history_gains_rows) {
    kill_everywhere(
        [&] { commit(Access::read_write, 2, [](Writer& step) { add_rows(step, 20, 200); }); });
}

BOOST_AUTO_TEST_CASE(an_iteration_is_replaced) {
    kill_everywhere([&] { commit(Access::create, 1, [](Writer& step) { add_fields(step, 50); }); });
}

BOOST_AUTO_TEST_CASE(a_new_iteration_retires_another) {
    options.keep_last = 2;
    kill_everywhere([&] { commit(Access::append, 3, [](Writer& step) { add_fields(step, 50); }); },
                    true);
}

BOOST_AUTO_TEST_CASE(iterations_are_removed) {
    kill_everywhere([&] { open(Access::append).remove_after(1); });
}

/// The file grows between the rounds, so the journal moves with its records.
BOOST_AUTO_TEST_CASE(values_are_overwritten_cut_and_removed_in_several_rounds) {
    options.durable = true;
    kill_everywhere([&] {
        commit(Access::read_write, 1, [](Writer& step) {
            const Shape whole{40, 64 * test::size()};
            for (const char* name : {"flat", "plain", "packed"}) {
                step.write(name, noise(100, 60),
                           placed(whole, {10, 40 + 10 * test::rank()}, {10, 10}));
            }
            step.flush();
            step.write("more", noise(20'000, 61));
            step.resize("plain", {25, 50});
            step.resize("packed", {25, 50});
            step.flush();
            step.resize("plain", {40, 64});
            step.remove("flat");
            step.declare<std::uint64_t>("zeros", {3000});
        });
    });
}

BOOST_AUTO_TEST_CASE(an_abandoned_change_is_undone_at_once) {
    const Contents committed = contents_of(file);
    const std::uintmax_t size = fs::file_size(file);
    {
        ParallelDataCollector out = open(Access::read_write);
        Writer step = out.begin(2);
        add_fields(step, 50);
        step.flush();
        BOOST_CHECK(contents_of(file) == committed);
        test::check_throws<IoError>([&] { Series::open(file).recover(); }, {"another job"});
        test::barrier();
    }
    test::barrier();
    BOOST_CHECK_EQUAL(fs::file_size(file), size);
    expect(file, committed);
    check_expectations(file);
}

BOOST_AUTO_TEST_CASE(a_reader_notices_a_further_round_in_the_same_second) {
    const Contents committed = contents_of(file);
    imitate(file, FileSystem::lustre);
    ParallelDataCollector out = open(Access::read_write);
    Writer step = out.begin(1);
    for (int row = 0; row < 4; ++row) {
        const Reader reader = Series::open(file).read(1);
        BOOST_CHECK(contents_of(file) == committed);
        step.write("flat", noise(1, 1),
                   placed({40, 64 * test::size()}, {row, test::rank()}, {1, 1}));
        step.flush();
        test::check_throws<IoError>([&] { (void)reader.read<std::uint64_t>("flat"); }, {"changed"});
    }
    step.commit();
    heal();
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(recovery, Interrupted)

BOOST_AUTO_TEST_CASE(may_itself_be_killed) {
    const fs::path copy = store(bytes_of(file));
    for (const Moment& moment : moments_of(copy, [&] { Series::open(copy).recover(); })) {
        judge(moment.bytes, {committed});
    }
    BOOST_CHECK_GT(recoveries, 2);
    check_expectations(copy);
}

BOOST_AUTO_TEST_CASE(is_not_needed_to_read_or_repack_without_write_access) {
    fs::permissions(file, fs::perms::owner_read);
    const Unprivileged scope;
    BOOST_CHECK(contents_of(file) == committed);
    test::check_throws<IoError>([&] { Series::open(file).recover(); }, {"Permission denied"});
    const fs::path copy = file.parent_path() / "repacked.h5";
    repack(MPI_COMM_WORLD, file, copy, {.compression = Compression::gzip()});
    expect(copy, committed);
    check_expectations(copy);
}

BOOST_AUTO_TEST_CASE(is_the_first_step_of_the_next_job) {
    for (const Engine engine : {Engine::direct, Engine::mpio}) {
        options.engine = Engine::direct;
        interrupt([](Writer& step) { add_fields(step, 70); });
        options.engine = engine;
        commit(Access::create, 3, [](Writer& step) { step.set_attribute("", "empty", true); });
        BOOST_CHECK(!Series::open(file).recover());
        expect(file, committed);
        check_expectations(file);
    }
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(stale, Interrupted)

BOOST_AUTO_TEST_CASE(no_stock_tool_opens_a_file_that_needs_its_journal) {
    const std::string before = bytes_of(file);
    test::run_python(file, test::python_call("check_that_tools_refuse"));
    BOOST_CHECK(bytes_of(file) == before);
}

BOOST_AUTO_TEST_CASE(a_barred_file_without_its_journal_is_damaged) {
    const std::string bytes = bytes_of(file);
    const fs::path cut = store(bytes.substr(0, bytes.size() - 1));
    test::check_throws<FormatError>([&] { (void)contents_of(cut); });
}

/// There a job on another node cannot be told from one that was killed.
BOOST_AUTO_TEST_CASE(where_locks_are_local_a_journal_is_undone_only_if_its_job_has_ended) {
    const std::string bytes = bytes_of(file);
    const auto with_owner = [&](const std::string& owner) {
        const fs::path copy = store(bytes);
        if (!owner.empty()) {
            std::ofstream(series::lock_name(copy)) << owner;
        }
        return copy;
    };
    std::string ended = sys::describe_this_process();
    ended.replace(ended.find(' ') + 1, std::to_string(getpid()).size(), "2147483647");
    imitate(file.parent_path(), FileSystem::beegfs);
    for (const std::string& owner :
         {std::string(), "node7" + ended.substr(ended.find(' ')), sys::describe_this_process()}) {
        const fs::path copy = with_owner(owner);
        test::check_throws<IoError>([&] { Series::open(copy).recover(); }, {"recover --force"});
        test::check_throws<IoError>(
            [&] { (void)ParallelDataCollector(MPI_COMM_SELF, copy, Access::append).begin(3); },
            {"recover --force"});
        BOOST_CHECK(bytes_of(copy) == bytes);
        BOOST_CHECK(series::recover(copy, true));
        BOOST_CHECK(contents_of(copy) == committed && !fs::exists(series::lock_name(copy)));
    }
    BOOST_CHECK(Series::open(with_owner(ended)).recover());
    heal();
}

BOOST_AUTO_TEST_CASE(a_journal_stays_with_its_file_when_another_takes_the_name) {
    const fs::path moved = file.parent_path() / "moved.h5";
    test::run_python(file, test::python_call("move_and_replace"));
    BOOST_CHECK(!Series::open(file).recover());
    BOOST_CHECK(contents_of(file) == (Contents{{"5/x", 10}}));
    BOOST_CHECK(contents_of(moved) == committed);
}

BOOST_AUTO_TEST_CASE(a_commit_fails_if_h5py_has_written_the_file_meanwhile) {
    ParallelDataCollector out = open(Access::append);
    Writer step = out.begin(3);
    step.write("x", noise(100, 1));
    step.flush();
    test::run_python(
        file,
        "with h5py.File(path, 'r+', locking=False) as f: f['data/5/x'] = np.array([9], 'u8')");
    test::check_fails_together<IoError>([&] { step.commit(); }, {"changed it meanwhile"});
    committed["5/x"] = 10;
    expect(file, committed);
    check_expectations(file);
}

BOOST_AUTO_TEST_SUITE_END()
