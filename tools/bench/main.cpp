// cistern-bench: times Cistern beside raw files and other libraries. See docs/performance.md.

#include "expense.hpp"
#include "report.hpp"
#include "runner.hpp"

#include <CLI/CLI.hpp>

#include <unistd.h>

#include <fstream>
#include <iostream>

namespace {

namespace fs = std::filesystem;

struct Request {
    std::vector<std::string> workloads{"fields", "particles", "small", "packed"};
    std::vector<std::string> phases{"write"};
    fs::path parent = ".";
    fs::path json;
    bench::Settings settings;
    std::vector<std::string> meshes;
    bool describe_site = false;
    unsigned most_seconds = 0;
    bool check_growth = false;
    bench::GrowthSettings growth;
};

/// Needed before MPI starts, and so before the other arguments are read.
constexpr std::string_view thread_flag = "--thread-multiple";

void add_list(CLI::App& app, const std::string& flags, std::vector<std::string>& chosen,
              const std::vector<std::string>& known, const std::string& help) {
    app.add_option(flags, chosen, help)->delimiter(',')->check(CLI::IsMember(known));
}

void add_growth_options(CLI::App& app, Request& request) {
    bench::GrowthSettings& growth = request.growth;
    growth.program = fs::read_symlink("/proc/self/exe").replace_filename("cistern");
    if (!fs::exists(growth.program.string() + "-parquet")) {
        std::erase(growth.operations, "export");
        std::erase(growth.operations, "import");
    }
    app.add_flag("--growth", request.check_growth,
                 "Instead, check that ten times the work costs at most 15 times as much");
    add_list(app, "--subjects", growth.subjects, bench::subject_names(), "What grows");
    add_list(app, "--forms", growth.forms, bench::GrowthSettings().forms, "How it is stored");
    add_list(app, "--operations", growth.operations, bench::operation_names(), "What is done");
    app.add_option("--program", growth.program, "The cistern program, for the growth check");
}

void add_options(CLI::App& app, Request& request, int ranks) {
    bench::Settings& settings = request.settings;
    settings.methods = {"raw", "hdf5", "cistern"};
    settings.restart_ranks = std::max(1, ranks - 1);

    app.option_defaults()->always_capture_default();
    std::vector<std::string> workloads = bench::workload_names();
    workloads.emplace_back("e3sm");
    add_list(app, "-w,--workloads", request.workloads, workloads, "What to write");
    add_list(app, "-m,--methods", settings.methods, bench::method_names(), "How to write it");
    add_list(app, "-p,--phases", request.phases, {"write", "sync", "tenth", "read", "restart"},
             "What to time: the first iteration, the same until it is on disk, the tenth, a read "
             "on the same ranks, on fewer");
    app.add_option("-r,--repeats", settings.repeats, "Runs of each method")
        ->check(CLI::Range(1, 1000));
    app.add_option("--patience", settings.patience_seconds,
                   "Seconds of writing after which a method is not repeated");
    app.add_option("-s,--scale", settings.scale, "Multiplies each workload's size")
        ->check(CLI::Range(1e-6, 1e6));
    app.add_option("--restart-ranks", settings.restart_ranks, "Ranks that read in a restart")
        ->check(CLI::Range(1, ranks));
    app.add_flag("--rotate", settings.rotate,
                 "Read what a rank on the next node wrote, which is not in this node's cache");
    app.add_option("-d,--directory", request.parent, "Where to make a scratch directory")
        ->check(CLI::ExistingDirectory);
    app.add_option("--sample", settings.sample,
                   "The values of the workload turbulence: raw float32")
        ->check(CLI::ExistingFile);
    app.add_option("--maps", settings.maps, "The decompositions of the workload e3sm")
        ->check(CLI::ExistingFile);
    app.add_option_function<fs::path>("--plugin", bench::load_plugin,
                                      "An HDF5 filter, for hdf5-zfp");
    app.add_option("--json", request.json, "Also write the results to this file");
    app.add_flag("!--no-verify", settings.verify, "Do not read back each method's first output");
    app.add_flag(std::string(thread_flag))->description("Start MPI with MPI_THREAD_MULTIPLE");
    app.add_option("--time-limit", request.most_seconds,
                   "Seconds after which every rank ends itself; 0 for no limit");
    app.add_flag("--site", request.describe_site,
                 "Instead, describe the software, the nodes and the file system")
        ->needs("--json");
    add_list(app, "--meshes", request.meshes, {"nodes", "patches"},
             "Instead, time these meshes beside their peers");
    add_growth_options(app, request);
    app.footer("Example: mpirun -n 2 cistern-bench -w fields -m raw,cistern -p write,read -r 3");
}

/// Collective. A new directory, since the benchmark deletes what is in it.
fs::path make_scratch(const fs::path& parent, int rank) {
    int process = getpid();
    MPI_Bcast(&process, 1, MPI_INT, 0, MPI_COMM_WORLD);
    fs::path directory = parent / ("cistern-bench." + std::to_string(process));
    if (rank == 0 && !fs::create_directory(directory)) {
        throw std::runtime_error(directory.string() + " is in the way");
    }
    return directory;
}

/// Returns the exit status.
int check_growth(Request& request, std::ofstream& json) {
    request.growth.scale = request.settings.scale;
    request.growth.repeats = request.settings.repeats;
    request.growth.directory = request.settings.directory;
    const std::vector<bench::Growth> results = bench::measure_growth(request.growth, std::cout);
    fs::remove_all(request.settings.directory);
    if (json.is_open()) {
        bench::write_json(json, results);
    }
    return std::ranges::all_of(results, &bench::Growth::is_linear) ? 0 : 1;
}

void time_meshes(const Request& request, std::ofstream& json, int rank) {
    std::vector<bench::MeshResult> results;
    for (const std::string& mesh : request.meshes) {
        const auto measure = mesh == "nodes" ? bench::measure_nodes : bench::measure_patches;
        std::ranges::copy(measure(request.settings), std::back_inserter(results));
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) {
        bench::print_table(std::cout, results);
        fs::remove_all(request.settings.directory);
    }
    if (json.is_open()) {
        bench::write_json(json, results);
    }
}

/// Returns the exit status.
int run(Request& request, int rank) {
    alarm(request.most_seconds);
    std::ofstream json;
    if (rank == 0 && !request.json.empty()) {
        json.open(request.json);
        if (!json) {
            throw std::runtime_error("cannot create " + request.json.string());
        }
        json.exceptions(std::ios::badbit | std::ios::failbit);
    }
    for (const std::string& phase : request.phases) {
        request.settings.phases.insert(bench::phases_by_name().at(phase));
    }
    request.settings.directory = make_scratch(request.parent, rank);
    if (request.check_growth) {
        return check_growth(request, json);
    }
    if (request.describe_site) {
        const bench::Site site = bench::survey_site(request.settings.directory);
        if (rank == 0) {
            fs::remove_all(request.settings.directory);
            bench::write_json(json, site);
        }
        return 0;
    }
    if (!request.meshes.empty()) {
        time_meshes(request, json, rank);
        return 0;
    }

    std::vector<bench::Measurement> measurements;
    for (const std::string& workload : request.workloads) {
        measurements.push_back(bench::measure(workload, request.settings));
        if (rank == 0) {
            bench::print_table(std::cout, measurements.back());
        }
    }

    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) {
        fs::remove_all(request.settings.directory);
    }
    if (json.is_open()) {
        bench::write_json(json, measurements);
    }
    return 0;
}

}  // namespace

int main(int argc, char** argv) {
    if (argc > 2 && argv[1] == bench::supervise_flag) {
        return bench::supervise(argv + 2);
    }
    int thread_level = 0;
    const bool wants_multiple = std::find(argv, argv + argc, thread_flag) != argv + argc;
    MPI_Init_thread(&argc, &argv, wants_multiple ? MPI_THREAD_MULTIPLE : MPI_THREAD_FUNNELED,
                    &thread_level);
    int rank = 0;
    int ranks = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    CLI::App app("Times Cistern beside raw files and other libraries. Run it under mpirun.");
    Request request;
    add_options(app, request, ranks);
    int status = 0;
    try {
        app.parse(argc, argv);
        if (request.check_growth && ranks > 1) {
            throw CLI::ValidationError("--growth", "it runs on one rank");
        }
        status = run(request, rank);
    } catch (const CLI::ParseError& error) {
        status = rank == 0 ? app.exit(error) : 0;
    } catch (const std::exception& error) {
        std::cerr << "cistern-bench: " << error.what() << '\n';
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    MPI_Finalize();
    return status;
}
