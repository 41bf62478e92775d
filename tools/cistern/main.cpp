/// \file
/// The command line. No other file sees CLI11.
#include "commands.hpp"
#include "input.hpp"
#include "terminal.hpp"

#include <cistern/version.hpp>

#include <CLI/CLI.hpp>

#include <charconv>
#include <clocale>
#include <functional>
#include <iostream>

namespace cistern::program {
namespace {

constexpr auto path_help = "A file, or a series by base, pattern or directory";

/// Takes plain decimal numbers only: CLI11 itself reads `0100` as octal and `-1` as 2^64 - 1.
CLI::Validator decimal(std::uint64_t lowest) {
    const auto normalise = [lowest](std::string& text) -> std::string {
        std::uint64_t value = 0;
        const char* const end = text.data() + text.size();
        const auto parsed = std::from_chars(text.data(), end, value);
        if (parsed.ec != std::errc() || parsed.ptr != end || value < lowest) {
            return "expected a whole number from " + std::to_string(lowest) + ", received " +
                   in_quotes(text);
        }
        text = std::to_string(value);
        return {};
    };
    return {normalise, ""};
}

template <class Target>
CLI::Option* add_number(CLI::App& app, const char* name, Target& target, const char* help,
                        std::uint64_t lowest = 0) {
    return app.add_option(name, target, help)->transform(decimal(lowest))->type_name("N");
}

CLI::Option* add_iteration(CLI::App& app, std::optional<std::uint64_t>& target,
                           const char* help = "The iteration; by default the newest") {
    return add_number(app, "-i,--iteration", target, help);
}

void add_json(CLI::App& app, bool& target) { app.add_flag("--json", target, "Print JSON"); }

void add_unchecked(CLI::App& app) {
    app.add_flag_callback("--unchecked", stop_checking_seals,
                          "Ignore seals, so that damage may show as wrong values");
}

void add_columns(CLI::App& app, std::vector<std::string>& target) {
    app.add_option("--column", target, "Only this column; may be repeated")
        ->allow_extra_args(false);
}

void declare(CLI::App& app, Ls& command) {
    app.add_option("path", command.path, path_help);
    add_iteration(app, command.iteration, "List the contents of this iteration");
    app.add_flag("--no-attributes", command.no_attributes, "Leave the attributes out");
    app.add_flag("--no-open", command.no_open, "List a series by its files' names alone");
    add_json(app, command.json);
    add_unchecked(app);
}

void declare(CLI::App& app, Latest& command) {
    app.add_option("path", command.path, path_help)->required();
    app.add_flag("--file", command.file, "Print the file's name instead of the number");
    app.add_flag("--verified", command.verified, "Read every chunk, and skip damaged iterations");
    add_json(app, command.json);
}

void declare(CLI::App& app, Stats& command) {
    app.add_option("path", command.path, path_help)->required();
    app.add_option("names", command.names, "Datasets or groups; by default all");
    CLI::Option* const iteration = add_iteration(app, command.iteration);
    app.add_flag("-a,--all", command.all, "Every iteration")->excludes(iteration);
    add_json(app, command.json);
    add_unchecked(app);
}

void declare(CLI::App& app, Check& command) {
    app.add_option("paths", command.paths, path_help)->required();
    add_iteration(app, command.iteration, "Only the file of this iteration");
    add_json(app, command.json);
}

void declare(CLI::App& app, Diff& command) {
    app.add_option("first", command.paths[0], path_help)->required();
    app.add_option("second", command.paths[1], "The one to compare it with")->required();
    app.add_option("names", command.names, "Datasets or groups; by default all");
    CLI::Option* const iteration =
        add_iteration(app, command.iteration, "Only this iteration; by default all");
    add_number(app, "-j,--second-iteration", command.other, "Take this one from the second path")
        ->needs(iteration);
    app.add_option("--atol", command.absolute, "Numbers may differ by this much");
    app.add_option("--rtol", command.relative, "And by this fraction of the larger one");
    app.add_option("-x,--exclude", command.excluded,
                   "Leave out the objects, or OBJECT@ATTRIBUTE, that match; may be repeated")
        ->type_name("PATTERN")
        ->allow_extra_args(false);
    add_unchecked(app);
}

void declare(CLI::App& app, Plot& command) {
    app.add_option("path", command.path, path_help)->required();
    app.add_option("dataset", command.name,
                   "The dataset or attribute to draw, or MESH/FIELD of an adaptive mesh")
        ->required();
    add_iteration(app, command.iteration);
    app.add_option("-o,--output", command.output, "The PNG file; by default named for the dataset");
    app.add_option("-s,--slice", command.slice,
                   "An index, FIRST:END or : for each axis; by default the middle plane");
    app.add_flag("--line", command.line, "Draw the values along one axis, not their histogram");
    app.add_option("--against", command.against,
                   "Draw a line against this dataset, member or column number");
    app.add_option("--member", command.member,
                   "The member of a compound or complex type, or an adaptive field's component");
    app.add_option("--min", command.min, "The lowest value on the scale");
    app.add_option("--max", command.max, "The highest value on the scale");
    app.add_flag("--log", command.log, "Logarithmic colours, values of a line, or counts");
    add_number(app, "--bins", command.bins, "Bins of a histogram; by default 64", 1)
        ->check(CLI::Range(1, 10000).description(""));
    add_unchecked(app);
}

void declare(CLI::App& app, Xdmf& command) {
    app.add_option("paths", command.paths, path_help)->required();
    app.add_option("-o,--output", command.output, "The .xmf file; by default beside the data");
    app.add_flag("--full-paths", command.full_paths, "Refer to the data by absolute paths");
    CLI::Option* const splash = app.add_flag("--splash", command.splash,
                                             "Lay libSplash domains out as splash2xdmf.py does");
    app.add_flag("--split", command.split, "Write NAME_grid.xmf and NAME_poly.xmf")->needs(splash);
    app.add_flag("-v,--verbose", command.verbose, "Name each dataset that is described");
}

void declare(CLI::App& app, Vtkhdf& command) {
    app.add_option("paths", command.paths, path_help)->required();
    app.add_option("-d,--directory", command.directory,
                   "Put the index files here, instead of beside the data");
    app.add_flag("--paraview-5.11", command.paraview_5_11,
                 "Name the files .hdf, and use only the kinds of grid that this version reads");
    add_number(app, "--partitions", command.partitions,
               "Parts of particles, meshes and blocks; by default one per 100,000 cells", 1)
        ->check(CLI::Range(1, 1024).description(""));
}

void declare(CLI::App& app, Netcdf& command) {
    app.add_option("path", command.path, path_help)->required();
    app.add_option("names", command.names, "Datasets or groups; by default all");
    app.add_option("-o,--output", command.output, "The .nc file")->required();
    app.add_option("-g,--group", command.group, "Only this group, which becomes the root");
    add_number(app, "-i,--iteration", command.iterations, "Only this iteration; may be repeated")
        ->allow_extra_args(false);
    app.add_option("-x,--exclude", command.excluded,
                   "Leave out this dataset or group; may be repeated")
        ->type_name("NAME")
        ->allow_extra_args(false);
}

void declare(CLI::App& app, Repack& command) {
    app.add_option("paths", command.paths, path_help)->required();
    add_iteration(app, command.iteration, "Only the file of this iteration");
    app.add_option("-c,--compression", command.compression, "none, lz4, gzip[:1-9] or zstd[:1-22]")
        ->required();
    app.add_flag_callback(
        "--checksum", [&command] { command.checksum = true; }, "Add checksums");
    app.add_flag_callback(
        "--no-checksum", [&command] { command.checksum = false; }, "Drop checksums");
    app.add_option("-d,--directory", command.directory,
                   "Put the copies here, instead of replacing the files");
    const auto add_key = [&](std::string key, const char* type, const char* help) {
        const auto keep = [&command, key](const std::string& text) { command.rule[key] = text; };
        std::ranges::replace(key, '_', '-');
        app.add_option_function<std::string>("--" + key, keep, help)->type_name(type);
    };
    add_key("store_as", "TYPE", "Convert numbers to a type such as float32; needs -d");
    add_key("tolerance", "X", "Round floating-point values by at most this much; needs -d");
    add_key("significant_bits", "N", "Round them to this many bits of mantissa; needs -d");
    add_key("fill", "X", "What unwritten elements read as; needs -d");
    app.add_option("--only", command.only, "Change only the datasets that match; may be repeated")
        ->type_name("PATTERN")
        ->allow_extra_args(false);
    add_json(app, command.json);
}

void declare(CLI::App& app, Prune& command) {
    app.add_option("path", command.path, path_help)->required();
    CLI::Option* const keep = add_number(app, "-k,--keep", command.keep,
                                         "Remove all but the newest N sound iterations", 1);
    add_number(app, "--every", command.every, "Also keep the multiples of N", 1)->needs(keep);
    add_number(app, "--follow", command.follow,
               "Make iteration N the one to restart from: remove those above it, and those that "
               "were written below it later",
               0)
        ->excludes(keep);
    app.add_flag("-n,--dry-run", command.dry_run, "Only say what would be removed");
    add_json(app, command.json);
}

void declare(CLI::App& app, Recover& command) {
    app.add_option("paths", command.paths, path_help)->required();
    app.add_flag("--force", command.force,
                 "Also where locks cannot tell whether the job has ended; make sure that it has");
}

void declare(CLI::App& app, Seal& command) {
    app.add_option("paths", command.paths, path_help)->required();
    add_iteration(app, command.iteration, "Only the file of this iteration");
    app.add_flag("--force", command.force,
                 "Take the bytes as they are, even where they differ from an earlier seal");
}

void declare(CLI::App& app, Salvage& command) {
    app.add_option("file", command.path, "The damaged file")->required();
    app.add_option("-o,--output", command.output, "The new file")->required();
    app.add_option("-c,--compression", command.compression, "As for repack; by default none");
}

void declare(CLI::App& app, Tune& command) {
    app.add_option("directory", command.directory, "Where the job will write")->required();
    add_number(app, "--seconds", command.seconds, "The time for all trials; by default 60", 1);
    add_number(app, "--mebibytes", command.mebibytes, "What each rank writes; by default 64", 1)
        ->check(CLI::Range(1, 1 << 20).description(""));
}

void declare(CLI::App& app, Export& command) {
    app.add_option("path", command.path, path_help)->required();
    app.add_option("group", command.group, "The group whose datasets become columns")->required();
    add_iteration(app, command.iteration);
    app.add_option("-o,--output", command.output, "The Parquet file")->required();
    add_columns(app, command.columns);
    add_unchecked(app);
}

void declare(CLI::App& app, Import& command) {
    app.add_option("input", command.input, "The Parquet file")->required();
    app.add_option("path", command.path, "The series or file to write to")->required();
    app.add_option("group", command.group, "The group that gets the columns")->required();
    add_iteration(app, command.iteration, "The iteration; by default the newest, or 0");
    add_columns(app, command.columns);
    app.add_option("-c,--compression", command.compression, "As for repack; by default none");
    app.add_flag("--replace", command.replace, "Replace the group if it exists");
}

using Action = std::function<Status()>;

template <class Command>
void add(CLI::App& parent, Action& chosen, const char* name, const char* summary,
         std::initializer_list<const char*> examples) {
    CLI::App& app = *parent.add_subcommand(name, summary);
    std::string footer = "Examples:";
    for (const char* const example : examples) {
        footer.append("\n  ").append(example);
    }
    app.footer(footer);
    const auto command = std::make_shared<Command>();
    declare(app, *command);
    app.callback([&chosen, command] { chosen = [command] { return run(*command); }; });
}

void add_commands(CLI::App& app, Action& chosen) {
    add<Ls>(app, chosen, "ls", "List a series' iterations, or a file's datasets and attributes",
            {"cistern ls out/sim", "cistern ls out/sim_100.h5", "cistern ls out -i 100 --json"});
    add<Latest>(app, chosen, "latest",
                "Print the newest iteration that opens; status 1 if none exists",
                {"if step=$(cistern latest out/sim); then ./sim --restart $step; fi",
                 "cistern latest out/sim --verified --file"});
    add<Stats>(app, chosen, "stats", "Print the minimum, maximum, mean and NaN count of datasets",
               {"cistern stats out/sim_100.h5", "cistern stats out/sim fields/rho --all"});
    add<Check>(app, chosen, "check",
               "Check every byte, and name what is damaged; status 1 if any is",
               {"cistern check out", "cistern check out/sim -i 100"});
    add<Diff>(app, chosen, "diff", "Compare two iterations or two runs; status 1 if they differ",
              {"cistern diff reference/sim out/sim --rtol 1e-12",
               "cistern diff out/sim_100.h5 out/sim_200.h5 fields",
               "cistern diff a/sim b/sim -i 100 -x timers -x '*@wall_time'"});
    add<Plot>(
        app, chosen, "plot", "Draw a slice, a histogram, or a value over time, as a PNG",
        {"cistern plot out/sim fields/rho -o rho.png",
         "cistern plot out/sim fields/E/x -i 100 --slice :,32,:",
         "cistern plot out/sim fields/rho --line --slice 8,8,:",
         "cistern plot out/sim fields/rho --slice 8,8,8", "cistern plot out/sim.energy.h5 kinetic",
         "cistern plot out/sim particles/energy --bins 100 --log"});
    add<Xdmf>(app, chosen, "xdmf", "Describe a time series for ParaView and VisIt",
              {"cistern xdmf out/sim", "cistern xdmf out/sim_100.h5 -o view.xmf"});
    add<Vtkhdf>(app, chosen, "vtkhdf", "Index grids, particles and meshes for ParaView and VTK",
                {"cistern vtkhdf out/sim", "cistern vtkhdf out/sim -d view --paraview-5.11"});
    add<Netcdf>(app, chosen, "netcdf", "Copy a run into one netCDF-4 file, with a time axis",
                {"cistern netcdf out/sim -o run.nc",
                 "cistern netcdf out/sim -g fields T p -i 100 -i 200 -o two.nc"});
    add<Repack>(app, chosen, "repack", "Rewrite files with other compression, and verify them",
                {"cistern repack out/sim -c zstd:9 --checksum",
                 "mpirun -n 16 cistern repack out -c gzip -d archive",
                 "cistern repack out -c gzip --tolerance 1e-3 --only 'fields/*' -d small"});
    add<Prune>(app, chosen, "prune", "Remove leftovers of killed jobs, and old iterations",
               {"cistern prune out/sim", "cistern prune out/sim --keep 2 --every 1000 --dry-run"});
    add<Recover>(app, chosen, "recover", "Undo a killed job's change to a file of many iterations",
                 {"cistern recover out/history.h5", "cistern recover out"});
    add<Seal>(app, chosen, "seal", "Add digests to any HDF5 file, so that damage is found",
              {"cistern seal out", "cistern seal --force edited_through_memmap.h5"});
    add<Salvage>(app, chosen, "salvage", "Copy what is sound in a damaged file, and list the rest",
                 {"cistern salvage out/sim_100.h5.damaged -o saved/sim_100.h5"});
    add<Tune>(app, chosen, "tune", "Try options on a file system, and print the fastest as TOML",
              {"mpirun -n 512 cistern tune /scratch/me > options.toml"});
    add<Export>(app, chosen, "export", "Write a group's 1-D datasets to a Parquet file",
                {"cistern export out/sim particles/ions -o ions.parquet"});
    add<Import>(app, chosen, "import", "Write a Parquet file's columns to a group",
                {"cistern import ions.parquet start/sim particles/ions -i 0"});
}

Status run_program(int argc, char** argv) {
    CLI::App app("Inspects, checks, views and converts the output of a simulation.", "cistern");
    app.set_version_flag("--version", "cistern " + std::string(version));
    app.require_subcommand(0, 1);
    Action chosen;
    add_commands(app, chosen);
    app.footer(
        "A series is named by its base (out/sim), a pattern (out/sim_%06T.h5) or its directory.\n"
        "Exit status: 0 success; 1 no iteration, damage or a difference; 2 any error.\n"
        "For a command's options and examples: cistern COMMAND --help");
    try {
        app.parse(argc, argv);
    } catch (const CLI::Success& request) {
        app.exit(request);
        return Status::success;
    } catch (const CLI::ParseError& error) {
        warn(std::string(error.what()) + "; see --help");
        return Status::failure;
    }
    if (!chosen) {
        std::cerr << app.help();
        return Status::failure;
    }
    const Status status = chosen();
    if (!std::cout.flush()) {
        throw std::runtime_error("cannot write to standard output");
    }
    return status;
}

}  // namespace
}  // namespace cistern::program

int main(int argc, char** argv) {
    namespace program = cistern::program;
    std::setlocale(LC_CTYPE, "C.UTF-8");  // Names in HDF5 files are UTF-8 in any user's locale.
    try {
        return static_cast<int>(program::run_program(argc, argv));
    } catch (const std::exception& error) {
        program::warn(error.what());
        return static_cast<int>(program::Status::failure);
    }
}
