/// \file
/// A job for `jobs.py` to kill, trace and watch as it ends. It writes the series `out/sim`.

#include "whole/faults/workload.hpp"

#include <unistd.h>

#include <fstream>
#include <iostream>

using namespace cistern;
using faults::Workload;

namespace {

constexpr const char* series_name = "out/sim";

/// A line in the file `log`, which is there as soon as this returns.
void note(const std::string& line) { std::ofstream("log", std::ios::app) << line + "\n"; }

/// Restarts from the latest iteration, and commits `count` more.
void checkpoint(std::uint64_t count, bool in_background) {
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    ParallelDataCollector out(MPI_COMM_WORLD, series_name, Access::create, {.keep_last = 2});
    const std::optional<std::uint64_t> latest = out.latest();
    if (latest && Workload::stamp_of(out.read(*latest)) != static_cast<std::int64_t>(*latest)) {
        throw std::runtime_error("the latest iteration is not whole");
    }
    out.together([&] {
        if (rank == 0) {
            for (const auto& leftover : Series::open(series_name).leftovers()) {
                std::filesystem::remove(leftover);
            }
        }
    });
    note("process " + std::to_string(rank) + " " + std::to_string(getpid()));

    const Workload workload{.rows = 96, .in_background = in_background};
    for (std::uint64_t id = latest.value_or(0) + 1; count-- > 0; ++id) {
        workload.write(out, id, static_cast<std::int64_t>(id));
        note("committed " + std::to_string(id));
    }
}

/// Adds a row for each rank to the 20 columns of a history, and overwrites its field.
void extend_history() {
    ParallelDataCollector out(MPI_COMM_WORLD, "out/history.h5", Access::read_write);
    const std::int64_t stamp = out.latest() ? Workload::stamp_of(out.read(0)) + 1 : 1;
    if (stamp == 0) {
        throw std::runtime_error("the history is not whole");
    }
    Writer step = out.begin(0);
    for (int column = 0; column < 20; ++column) {
        step.write("columns/" + std::to_string(column), std::vector{stamp}, joined(),
                   {.resizable = true});
    }
    Workload().fill(step, stamp);
    step.commit();
}

/// Commits iteration 1, leaves iteration 2 in `state`, and ends MPI while all objects live.
void outlive_mpi(std::string_view state) {
    ParallelDataCollector out(MPI_COMM_WORLD, series_name, Access::create);
    Workload().write(out, 1, 1);
    const Reader first = out.read(1);
    Writer second = out.begin(2);
    second.write("particles", std::vector<std::int64_t>{2});
    second.put("more", std::vector<std::int64_t>(100'000, 2));
    if (state == "closed") {
        second.commit();
        out.close();
    } else if (state == "background") {
        second.commit_async();
    }
    MPI_Finalize();
    note("read " + std::to_string(Workload::stamp_of(first)));
}

}  // namespace

int main(int argc, char** argv) {
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    alarm(120);  // In case the script that should kill this job has itself been killed.
    const std::vector<std::string> words(argv + 1, argv + argc);
    if (words.size() == 2 && words[0] == "outlive") {
        outlive_mpi(words[1]);
    } else if (words.size() == 3 && words[0] == "checkpoint") {
        checkpoint(std::stoull(words[1]), words[2] == "background");
        MPI_Finalize();
    } else if (words == std::vector<std::string>{"history"}) {
        extend_history();
        MPI_Finalize();
    } else {
        std::cerr << "usage: fault-job checkpoint COUNT plain|background\n"
                     "       fault-job history\n"
                     "       fault-job outlive closed|open|background\n";
        MPI_Abort(MPI_COMM_WORLD, 2);
    }
}
