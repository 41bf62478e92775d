#include "report.hpp"

#include "statistics.hpp"

#include <cistern/version.hpp>

#include <hdf5.h>
#include <nlohmann/json.hpp>

#ifdef CISTERN_BENCH_ADIOS2
#include <adios2/common/ADIOSConfig.h>
#endif
#ifdef CISTERN_BENCH_PNETCDF
#include <pnetcdf.h>
#endif

#include <array>
#include <iomanip>
#include <optional>
#include <ostream>
#include <sstream>
#include <thread>

namespace bench {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::array phase_names{"write", "sync", "tenth", "read", "restart"};

const char* name_of(Phase phase) { return phase_names.at(static_cast<std::size_t>(phase)); }

/// The time of `samples` over that of `method` in the same phase, if that one ran.
std::optional<double> time_over(const Measurement& measurement, const Samples& samples,
                                std::string_view method) {
    for (const Samples& other : measurement.samples) {
        if (other.method == method && other.phase == samples.phase) {
            return summarize(samples.costs).lower_quartile / summarize(other.costs).lower_quartile;
        }
    }
    return std::nullopt;
}

double megabytes(std::uint64_t bytes) { return static_cast<double>(bytes) / 1e6; }

std::string fixed(std::optional<double> value, int decimals) {
    std::ostringstream text;
    text << std::fixed << std::setprecision(decimals) << value.value_or(0);
    return value ? text.str() : "-";
}

void print_row(std::ostream& out, std::string_view phase, std::string_view method,
               std::initializer_list<std::string> cells) {
    out << "  " << std::left << std::setw(9) << phase << std::setw(20) << method << std::right;
    for (const std::string& cell : cells) {
        out << std::setw(11) << cell;
    }
}

Json describe_machine() {
    std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
    int length = 0;
    MPI_Get_library_version(text.data(), &length);
    const std::string mpi = text.data();
    return {{"cistern", cistern::version},
            {"hdf5", H5_VERSION},
            {"mpi", mpi.substr(0, mpi.find_first_of(",\n"))},
#ifdef CISTERN_BENCH_ADIOS2
            {"adios2", ADIOS2_VERSION_STR},
#endif
#ifdef CISTERN_BENCH_PNETCDF
            {"pnetcdf", PNETCDF_VERSION},
#endif
            {"cores", std::thread::hardware_concurrency()}};
}

/// Without the names of pools, which may tell the site.
Json describe_layout(const cistern::sys::LustreLayout& layout) {
    constexpr std::array kinds{"striped", "overstriped", "on the metadata server", "extension",
                               "not written"};
    Json components = Json::array();
    for (const auto& component : layout.components) {
        components.push_back({{"kind", kinds.at(static_cast<std::size_t>(component.kind))},
                              {"start", component.start},
                              {"stripe_bytes", component.stripe_bytes},
                              {"count", component.count}});
    }
    return components;
}

Json to_row(const Measurement& measurement, const Samples& samples) {
    const Summary summary = summarize(samples.costs);
    Json row{{"workload", measurement.workload},
             {"ranks", measurement.ranks},
             {"bytes", measurement.bytes},
             {"phase", name_of(samples.phase)},
             {"method", samples.method},
             {"seconds", summary.seconds},
             {"lower_quartile", summary.lower_quartile},
             {"median", summary.median},
             {"spread", summary.spread},
             {"peak_bytes", summary.peak_bytes},
             {"file_bytes", samples.file_bytes}};
    for (const std::string baseline : {"raw", "hdf5"}) {
        if (const auto ratio = time_over(measurement, samples, baseline)) {
            row["time_over_" + baseline] = *ratio;
        }
    }
    if (samples.phase == Phase::restart) {
        row["restart_ranks"] = measurement.restart_ranks;
    }
    if (!samples.breakdown.empty()) {
        row["breakdown"] = samples.breakdown;
    }
    return row;
}

}  // namespace

std::map<std::string, Phase> phases_by_name() {
    std::map<std::string, Phase> phases;
    for (std::size_t index = 0; index < phase_names.size(); ++index) {
        phases.emplace(phase_names[index], static_cast<Phase>(index));
    }
    return phases;
}

void print_table(std::ostream& out, const Measurement& measurement) {
    out << measurement.workload << ": " << fixed(megabytes(measurement.bytes), 1) << " MB, "
        << measurement.ranks << " ranks\n";
    print_row(
        out, "phase", "method",
        {"quartile s", "median s", "spread %", "peak MB", "file MB", "time/raw", "hdf5/time"});
    out << '\n';
    for (const Samples& samples : measurement.samples) {
        const Summary summary = summarize(samples.costs);
        const auto over_hdf5 = time_over(measurement, samples, "hdf5");
        print_row(out, name_of(samples.phase), samples.method,
                  {fixed(summary.lower_quartile, 4), fixed(summary.median, 4),
                   fixed(100 * summary.spread, 0), fixed(megabytes(summary.peak_bytes), 1),
                   fixed(megabytes(samples.file_bytes), 1),
                   fixed(time_over(measurement, samples, "raw"), 2),
                   over_hdf5 ? fixed(1 / *over_hdf5, 2) : "-"});
        for (const auto& [step, seconds] : samples.breakdown) {
            if (seconds >= 0.0005) {
                out << "  " << step << ' ' << fixed(seconds, 3);
            }
        }
        out << '\n';
    }
    out << '\n' << std::flush;
}

void write_json(std::ostream& out, const std::vector<Measurement>& measurements) {
    Json rows = Json::array();
    for (const Measurement& measurement : measurements) {
        for (const Samples& samples : measurement.samples) {
            rows.push_back(to_row(measurement, samples));
        }
    }
    out << Json{{"machine", describe_machine()}, {"rows", rows}}.dump(1) << '\n' << std::flush;
}

void write_json(std::ostream& out, const Site& site) {
    const Json all{{"machine", describe_machine()},
                   {"ranks", site.ranks},
                   {"nodes", site.nodes},
                   {"stripe_bytes", site.stripe_bytes},
                   {"directory_layout", describe_layout(site.directory_layout)},
                   {"file_layout", describe_layout(site.file_layout)}};
    out << all.dump(1) << '\n' << std::flush;
}

void write_json(std::ostream& out, const std::vector<Growth>& results) {
    nlohmann::ordered_json rows = nlohmann::ordered_json::array();
    for (const Growth& growth : results) {
        rows.push_back({{"subject", growth.subject},
                        {"count", growth.count},
                        {"form", growth.form},
                        {"operation", growth.operation},
                        {"seconds", {growth.small.seconds, growth.large.seconds}},
                        {"bytes", {growth.small.bytes, growth.large.bytes}},
                        {"time_ratio", growth.time_ratio()},
                        {"memory_ratio", growth.memory_ratio()},
                        {"linear", growth.is_linear()}});
    }
    out << nlohmann::ordered_json{{"growth", rows}}.dump(1) << '\n' << std::flush;
}

void print_table(std::ostream& out, const std::vector<MeshResult>& results) {
    for (const MeshResult& result : results) {
        out << result.subject << ": " << fixed(result.value, 3) << ' ' << result.unit << ", "
            << fixed(result.ratio(), 2) << " times " << result.peer << " ("
            << fixed(result.peer_value, 3) << ' ' << result.unit << ')'
            << (result.most ? "; the target is at most " + fixed(result.most, 1) : "") << '\n';
    }
    out << std::flush;
}

void write_json(std::ostream& out, const std::vector<MeshResult>& results) {
    Json rows = Json::array();
    for (const MeshResult& result : results) {
        rows.push_back({{"subject", result.subject},
                        {"peer", result.peer},
                        {"unit", result.unit},
                        {"value", result.value},
                        {"peer_value", result.peer_value},
                        {"ratio", result.ratio()},
                        {"most", result.most ? Json(*result.most) : Json()}});
    }
    out << Json{{"meshes", rows}}.dump(1) << '\n' << std::flush;
}

}  // namespace bench
