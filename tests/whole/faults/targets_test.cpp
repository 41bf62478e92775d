/// \file
/// What becomes of a file that is there already, and of two jobs that want the same one.

#include "read/series/lock_file.hpp"
#include "whole/faults/one_file.hpp"
#include "whole/faults/unprivileged.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <fstream>

using namespace cistern;
using namespace faults;
namespace fs = std::filesystem;

namespace {

using Names = std::vector<std::string>;

struct Target {
    void write(Access access, const std::string& dataset) const {
        ParallelDataCollector out(MPI_COMM_WORLD, name, access);
        Writer step = out.begin(1);
        step.write(dataset, noise(10, 1));
        step.commit();
    }

    [[nodiscard]] Names datasets() const { return Series::open(name).read(1).datasets(); }

    fs::path name = fs::canonical(test::scratch()) / "sim";
    fs::path file = name.parent_path() / "sim_1.h5";
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(targets, Target)

BOOST_AUTO_TEST_CASE(a_lock_file_that_another_user_has_just_made_is_waited_for) {
    const fs::path path = name.parent_path() / (std::to_string(test::rank()) + ".lck");
    std::ofstream(path).close();
    fs::permissions(path, fs::perms::owner_read);
    const Unprivileged unprivileged;
    series::LockFile lock;
    BOOST_CHECK(!lock.try_take(path));
    BOOST_CHECK(lock.try_take(path, true));
    BOOST_CHECK((fs::status(path).permissions() & fs::perms::others_write) != fs::perms::none);
}

BOOST_AUTO_TEST_CASE(of_two_jobs_that_change_or_add_an_iteration_the_later_is_refused) {
    for (const Access access : {Access::append, Access::read_write}) {
        for (const char* reason : {"has created it", "changed it meanwhile"}) {
            ParallelDataCollector late(MPI_COMM_WORLD, name, access);
            Writer step = late.begin(1);
            step.write("late", noise(10, 2));
            write(access, reason);
            test::check_fails_together<IoError>([&] { step.commit(); }, {"sim_1.h5", reason});
        }
        BOOST_CHECK(datasets() == Names({"changed it meanwhile", "has created it"}));
        ParallelDataCollector(MPI_COMM_WORLD, name, access).remove(1);
        BOOST_CHECK(fs::is_empty(name.parent_path()));
        test::barrier();
    }
}

BOOST_AUTO_TEST_CASE(a_change_does_not_undo_one_that_h5py_has_made_meanwhile) {
    write(Access::create, "a");
    ParallelDataCollector out(MPI_COMM_WORLD, name, Access::append);
    Writer step = out.begin(1);
    test::run_python(file, "with h5py.File(path, 'r+', locking=False) as f: f['data/1/b'] = [1]");
    test::check_fails_together<IoError>([&] { step.commit(); }, {"changed it meanwhile"});
    BOOST_CHECK(datasets() == Names({"a", "b"}));
}

BOOST_AUTO_TEST_CASE(mode_group_and_access_control_list_are_kept) {
    write(Access::create, "a");
    test::run_python(file, test::python_call("give_permissions"));
    for (const Access access : {Access::append, Access::read_write, Access::create}) {
        write(access, "b" + std::to_string(static_cast<int>(access)));
    }
    test::run_python(file, test::python_call("check_permissions_and_restrict"));
    write(Access::create, "c");
    test::run_python(file, test::python_call("check_restricted"));
}

BOOST_AUTO_TEST_CASE(a_read_only_file_is_neither_changed_nor_replaced) {
    write(Access::create, "a");
    fs::permissions(file, fs::perms::owner_read);
    test::barrier();
    const Unprivileged scope;
    for (const Access access : {Access::append, Access::read_write, Access::create}) {
        test::check_fails_together<IoError>([&] { write(access, "b"); },
                                            {"/sim_1.h5", "Permission denied"});
    }
    BOOST_CHECK(datasets() == Names{"a"});
}

BOOST_AUTO_TEST_CASE(a_symbolic_link_stays_and_the_file_behind_it_changes) {
    test::run_python(file, "import os; os.symlink('elsewhere/real.h5', path)");
    write(Access::create, "a");
    write(Access::append, "b");
    BOOST_CHECK(fs::is_symlink(file));
    test::check_with_h5py(name.parent_path() / "elsewhere/real.h5",
                          "assert list(f['data/1']) == ['a', 'b']");
}

BOOST_AUTO_TEST_CASE(a_file_in_the_latest_format_is_extended) {
    test::run_python(file, test::python_call("write_in_the_latest_format"));
    write(Access::read_write, "a");
    write(Access::append, "b");
    test::check_with_h5py(file, test::python_call("check_extended"));
}

BOOST_AUTO_TEST_SUITE_END()
