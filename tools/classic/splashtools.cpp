/// \file
/// `splashtools`: checks, shortens and lists files. Under `mpirun` the ranks share them out.

#include "actions.hpp"

#include <CLI/CLI.hpp>

#include <mpi.h>

#include <functional>
#include <iostream>
#include <optional>

namespace {

struct Request {
    std::string name;
    bool check = false;
    std::optional<std::int32_t> delete_from;
    bool list = false;
    bool parallel = false;
    bool verbose = false;
};

/// One rank's part of the work. A failure is reported, and the work goes on.
class Worker {
public:
    Worker(Request request, int rank, int ranks)
        : request_(std::move(request)), rank_(rank), ranks_(ranks) {}

    /// Collective. Whether all went well on this rank.
    bool run() {
        std::vector<std::string> files;
        attempt("reading", request_.name,
                [&] { files = splashtools::find_files(request_.name, request_.parallel); });
        if (request_.check) {
            attempt_each("checking", share_of(files), splashtools::check);
        }
        MPI_Barrier(MPI_COMM_WORLD);  // No rank changes a file while another reads it.
        if (request_.delete_from) {
            splashtools::Remover remover(request_.parallel);
            attempt_each("deleting from", to_delete_from(files), [&](const std::string& file) {
                remover.remove_from(file, *request_.delete_from);
            });
        }
        MPI_Barrier(MPI_COMM_WORLD);
        if (request_.list) {
            attempt_each("listing", share_of(files), [&](const std::string& file) {
                std::cout << splashtools::list(file, request_.parallel) << std::flush;
            });
        }
        return succeeded_;
    }

private:
    using Files = std::vector<std::string>;

    [[nodiscard]] Files share_of(const Files& files) const {
        Files share;
        for (auto index = static_cast<std::size_t>(rank_); index < files.size();
             index += static_cast<std::size_t>(ranks_)) {
            share.push_back(files[index]);
        }
        return share;
    }

    /// A series loses its iterations from the highest down, since that may reuse the others.
    [[nodiscard]] Files to_delete_from(const Files& files) const {
        if (!request_.parallel) {
            return share_of(files);
        }
        return rank_ == 0 ? Files(files.rbegin(), files.rend()) : Files();
    }

    void attempt_each(const std::string& doing, const Files& files,
                      const std::function<void(const std::string&)>& work) {
        for (const std::string& file : files) {
            attempt(doing, file, [&] { work(file); });
        }
    }

    void attempt(const std::string& doing, const std::string& file,
                 const std::function<void()>& work) {
        const std::string line = '[' + std::to_string(rank_) + "] " + doing + ' ' + file;
        if (request_.verbose) {
            std::cout << line + '\n' << std::flush;
        }
        try {
            work();
        } catch (const std::exception& error) {
            std::cerr << line + " failed: " + error.what() + '\n';
            succeeded_ = false;
        }
    }

    Request request_;
    int rank_;
    int ranks_;
    bool succeeded_ = true;
};

void declare_options(CLI::App& app, Request& request) {
    app.add_option("-f,--file", request.name,
                   "A file that ends in .h5, or the base name of several")
        ->required();
    app.add_flag("-c,--check", request.check, "Run h5check on each file");
    app.add_option("-d,--delete", request.delete_from, "Remove this iteration and all later ones")
        ->check(CLI::Range(0, INT32_MAX));
    app.add_flag("-l,--list", request.list, "List the datasets of each file's first iteration");
    app.add_flag("-p,--parallel", request.parallel, "A parallel collector wrote the files");
    app.add_flag("-v,--verbose", request.verbose, "Show progress");
    app.footer("Actions run in the order check, delete, list.");
}

}  // namespace

int main(int argc, char** argv) {
    CLI::App app("Checks, shortens and lists the files of libSplash's interface.", "splashtools");
    Request request;
    declare_options(app, request);
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : 1;
    }

    MPI_Init(nullptr, nullptr);
    int rank = 0;
    int ranks = 1;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int status = Worker(request, rank, ranks).run() ? 0 : 1;
    MPI_Allreduce(MPI_IN_PLACE, &status, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    MPI_Finalize();
    return status;
}
