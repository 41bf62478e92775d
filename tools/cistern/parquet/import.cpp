/// \file
/// `cistern import`.
#include "base/reserved.hpp"
#include "commands.hpp"
#include "mpi_session.hpp"
#include "names.hpp"
#include "parquet/arrow_process.hpp"
#include "parquet/metadata.hpp"
#include "terminal.hpp"

#include <cistern/collector.hpp>
#include <cistern/error.hpp>

#include <charconv>
#include <iostream>
#include <set>

namespace cistern::program {
namespace {

/// Where the table goes.
struct Destination {
    std::filesystem::path series;
    std::uint64_t iteration = 0;
    std::string group;
    bool is_taken = false;
};

/// The number in a name such as `sim_100.h5`, which must then hold that iteration; otherwise 0.
std::uint64_t number_in(const std::filesystem::path& path) {
    const std::string stem = path.extension() == ".h5" ? path.stem() : "";
    const std::size_t last = stem.find_last_not_of("0123456789");
    std::uint64_t number = 0;
    if (last != std::string::npos && stem[last] == '_') {
        std::from_chars(stem.data() + last + 1, stem.data() + stem.size(), number);
    }
    return number;
}

Destination destination_of(const Import& command) {
    Destination to{command.path, command.iteration.value_or(number_in(command.path)),
                   normal_name(command.group)};
    if (to.group.empty()) {
        throw UsageError("expected a group within the iteration, received " +
                         in_quotes(command.group));
    }
    if (look_at(command.path).runs.empty()) {
        return to;
    }
    const Run run = find_run(command.path);
    const std::vector<std::uint64_t> ids = run.iterations();
    if (ids.empty()) {
        throw UsageError(in_quotes(command.path) + " has no iteration to add to");
    }
    to.series = run.name();
    to.iteration = command.iteration.value_or(ids.back());
    to.is_taken = std::ranges::binary_search(ids, to.iteration) &&
                  run.series()->read(to.iteration).contains(to.group);
    if (to.is_taken && !command.replace) {
        throw UsageError(in_quotes(run.series()->file(to.iteration).string()) + " has " +
                         in_quotes(to.group) + " already; --replace replaces it");
    }
    return to;
}

/// \throws UsageError unless each column has a dataset's name of its own, and all `chosen` exist.
std::vector<std::string> checked_names(const TableHeader& header, const Import& command) {
    std::vector<std::string> names;
    std::set<std::string> taken{""};
    for (const TableHeader::Column& column : header.columns) {
        if (!taken.insert(normal_name(column.name)).second) {
            throw UsageError("the column " + in_quotes(column.name) + " needs a name of its own");
        }
        names.push_back(column.name);
    }
    for (const std::string& choice : command.columns) {
        if (std::ranges::none_of(names,
                                 [&](const auto& name) { return is_within(name, choice); })) {
            fail_unknown("column", choice, command.input, {});
        }
    }
    return names;
}

void set_attributes(Writer& writer, const std::string& group, const TableHeader& header,
                    const Import& command) {
    const std::vector<std::string> names = checked_names(header, command);
    Metadata metadata = parse_metadata(header.metadata);
    std::erase_if(metadata.groups,
                  [&](const auto& entry) { return !concerns(entry.first, command.columns); });
    require_all_limbs(metadata, names);
    const auto set = [&](const std::string& path, const std::vector<Attribute>& attributes) {
        for (const Attribute& attribute : attributes) {
            // Those of a netCDF file's dimensions refer to that file.
            if (!is_reserved_attribute(attribute.name, &*attribute.value)) {
                writer.set_attribute(joined_path(group, path), attribute.name, *attribute.value);
            }
        }
    };
    for (const auto& [path, attributes] : metadata.groups) {
        set(path, attributes);
    }
    for (const std::string& name : names) {
        set(name, metadata.datasets[name]);
    }
}

/// As elements of the column's `column_type`.
Payload receive_column(Channel& channel, const TableHeader::Column& column) {
    const auto bytes = std::make_shared<std::string>(channel.receive_bytes());
    if (column.type == "string") {
        std::string padded;
        for (const std::string_view text : split_strings(*bytes)) {
            padded.append(text).append(column.bytes - text.size(), '\0');
        }
        *bytes = std::move(padded);
    }
    return {{column_type(column.type, column.bytes),
             reinterpret_cast<const std::byte*>(bytes->data()), bytes->size() / column.bytes},
            bytes};
}

void receive_rows(Channel& channel, const TableHeader& header, const std::string& group,
                  Writer& writer) {
    Progress progress("Importing");
    for (const TableHeader::Column& column : header.columns) {
        writer.declare(joined_path(group, column.name), column_type(column.type, column.bytes),
                       {header.rows});
    }
    for (std::uint64_t first = 0; first < header.rows;) {
        const std::uint64_t rows = channel.receive_number();
        for (const TableHeader::Column& column : header.columns) {
            writer.put(joined_path(group, column.name), receive_column(channel, column),
                       placed({header.rows}, {first}, {rows}));
        }
        writer.flush();
        first += rows;
        progress.show(static_cast<double>(first) / static_cast<double>(header.rows));
    }
}

}  // namespace

Status run(const Import& command) {
    require_parquet();
    const Options options{.compression = Compression::parse(command.compression)};
    const Destination to = destination_of(command);
    TableHeader header;
    // The other program starts first, since not every MPI allows a later fork.
    read_parquet(command.input, command.columns, [&](Channel& channel) {
        header = channel.receive_header();
        const MpiSession mpi;
        if (mpi.size() > 1) {
            throw UsageError("import runs on one rank; start it without mpirun");
        }
        ParallelDataCollector out(MPI_COMM_WORLD, to.series, Access::append, options);
        Writer writer = out.begin(to.iteration);
        if (to.is_taken) {
            writer.remove(to.group);
        }
        set_attributes(writer, to.group, header, command);
        receive_rows(channel, header, to.group, writer);
        writer.commit();
        out.close();
    });
    std::cout << printable(Series::open(to.series).file(to.iteration).string()) << ": "
              << counted(header.rows, "row") << ", " << counted(header.columns.size(), "column")
              << '\n';
    return Status::success;
}

}  // namespace cistern::program
