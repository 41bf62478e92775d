/// \file
/// A job that follows a plan, and logs how far it has come. `plans.py` describes both files.

#include "whole/faults/workload.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <fstream>
#include <iostream>
#include <map>
#include <random>
#include <thread>

using namespace cistern;
using faults::Workload;
namespace fs = std::filesystem;

namespace {

struct Step {
    std::string verb;
    fs::path series;
    std::uint64_t id = 0;
    std::int64_t stamp = 0;
    int rows = 0;
    std::string options;
};

std::istream& operator>>(std::istream& plan, Step& step) {
    plan >> step.verb >> step.series >> step.id >> step.stamp >> step.rows;
    return std::getline(plan >> std::ws, step.options);
}

/// The kernel may write any changed page to the disk at any time. This makes it do so often, for
/// random pages of the files in a directory.
void write_back_early(const std::stop_token& stop, const fs::path& directory) {
    constexpr off_t page_bytes = 4096;
    std::minstd_rand random(std::random_device{}());
    while (!stop.stop_requested()) {
        std::error_code ignored;
        for (const auto& entry : fs::directory_iterator(directory, ignored)) {
            if (const int file = open(entry.path().c_str(), O_RDONLY); file >= 0) {
                // Its first and last pages say what a file is.
                const off_t last = std::max<off_t>(lseek(file, 0, SEEK_END) - 1, 0) / page_bytes;
                const std::array pages{off_t{0}, last, static_cast<off_t>(random()) % (last + 1)};
                sync_file_range(file, pages.at(random() % pages.size()) * page_bytes, page_bytes,
                                SYNC_FILE_RANGE_WRITE);
                close(file);
            }
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(random() % 100));
    }
}

void commit(ParallelDataCollector& out, const Step& step) {
    Writer writer = out.begin(step.id);
    Workload{.rows = step.rows}.fill(writer, step.stamp);
    writer.write("marks/" + std::to_string(step.stamp), std::vector{step.stamp});
    if (step.verb == "background") {
        writer.commit_async();
        out.wait();
    } else {
        writer.commit();
    }
}

void add_rows(ParallelDataCollector out, const Step& step) {
    History history = out.history("energy");
    for (int row = 0; row < step.rows; ++row) {
        history.add(step.id + static_cast<std::uint64_t>(row), {{"stamp", step.stamp}});
    }
    out.close();
}

std::string restore(ParallelDataCollector& out) {
    std::int64_t stamp = 0;
    const auto id = out.restore([&](const Reader& in) { stamp = Workload::stamp_of(in); });
    return id ? "restored " + std::to_string(*id) + " " + std::to_string(stamp) : "found nothing";
}

/// Steps with the same series, access and options share a collector.
class Job {
public:
    /// Returns the line for the log.
    std::string take(const Step& step) {
        if (step.verb == "history") {
            add_rows(open_for(step), step);
            return "done";
        }
        const Key key{step.series, access_for(step), step.options};
        if (!collectors_.contains(key)) {
            collectors_.emplace(key, open_for(step));
        }
        ParallelDataCollector& out = collectors_.at(key);
        if (step.verb == "restore") {
            return restore(out);
        }
        if (step.verb == "remove") {
            out.remove(step.id);
        } else {
            commit(out, step);
        }
        return "done";
    }

private:
    using Key = std::tuple<fs::path, Access, std::string>;

    static Access access_for(const Step& step) {
        if (step.verb == "append") {
            return Access::append;
        }
        return step.verb == "read_write" ? Access::read_write : Access::create;
    }

    static ParallelDataCollector open_for(const Step& step) {
        return {MPI_COMM_WORLD, step.series, access_for(step), Options::parse(step.options)};
    }

    std::map<Key, ParallelDataCollector> collectors_;
};

void follow(std::istream&& plan, const fs::path& log, bool writes_back_early) {
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const auto note = [&](const std::string& line) {
        if (rank == 0) {
            std::ofstream(log, std::ios::app) << line + "\n";
        }
    };
    Job job;
    for (Step step; plan >> step;) {
        std::jthread writeback;
        if (writes_back_early && rank == 0) {
            writeback = std::jthread(write_back_early, step.series.parent_path());
        }
        try {
            note(job.take(step));
        } catch (const Error& error) {
            note(error.what());
        }
    }
}

}  // namespace

int main(int argc, char** argv) {
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    const std::vector<std::string> words(argv + 1, argv + argc);
    const bool writes_back_early = words.size() == 3 && words[2] == "--write-back-early";
    if (words.size() != 2 && !writes_back_early) {
        std::cerr << "usage: guest-job PLAN LOG [--write-back-early]\n";
        MPI_Abort(MPI_COMM_WORLD, 2);
    }
    follow(std::ifstream(words[0]), words[1], writes_back_early);
    MPI_Finalize();
}
