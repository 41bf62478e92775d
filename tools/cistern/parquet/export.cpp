/// \file
/// `cistern export`.
#include "commands.hpp"
#include "contents.hpp"
#include "names.hpp"
#include "parquet/arrow_process.hpp"
#include "parquet/metadata.hpp"
#include "terminal.hpp"

#include <cistern/error.hpp>

#include <iostream>

namespace cistern::program {
namespace {

/// Relative to the group, in the order of `chosen`. An openPMD species' patches are no columns.
std::vector<std::string> candidates(const Object& group, const Contents& contents,
                                    const std::vector<std::string>& chosen) {
    std::vector<std::string> all;
    all.reserve(contents.datasets.size());
    for (const std::string& name : contents.datasets) {
        all.push_back(relative_to(group.name, name));
    }
    if (all == std::vector<std::string>{""}) {
        throw UsageError(in_quotes(group.name) + " is a dataset; name its group, and use --column");
    }
    if (chosen.empty()) {
        const auto is_patch = [](const std::string& name) {
            return is_within(name, "particlePatches");
        };
        if (std::erase_if(all, is_patch) > 0) {
            warn("left out \"particlePatches\": it has a row for each region, not each particle");
        }
        return all;
    }
    std::vector<std::string> names;
    std::set<std::string> taken;
    for (const std::string& choice : chosen) {
        if (!group.reader.contains(joined_path(group.name, choice))) {
            fail_unknown("column", choice, group.snapshot.file, all);
        }
        std::ranges::copy_if(all, std::back_inserter(names), [&](const std::string& name) {
            return is_within(name, choice) && taken.insert(name).second;
        });
    }
    return names;
}

TableHeader describe(const Object& group, const Contents& contents,
                     const std::vector<std::string>& chosen) {
    constexpr std::uint64_t guessed_string_bytes = 256;
    TableHeader header;
    for (const std::string& name : candidates(group, contents, chosen)) {
        const DatasetInfo info = group.reader.info(joined_path(group.name, name));
        const bool is_enum = info.type.kind() == Type::Kind::enumeration;
        const auto type = column_type_name(is_enum ? info.type.element() : info.type);
        if (!type || info.shape.size() != 1 || printable(name) != name) {
            warn("left out " + in_quotes(name) + ", " + to_string(info.shape) + " of " +
                 info.type.name() + ": a column has one axis, plain values and a UTF-8 name");
            continue;
        }
        if (!header.columns.empty() && info.shape[0] != header.rows) {
            throw UsageError(in_quotes(header.columns.front().name) + " has " +
                             counted(header.rows, "element") + ", but " + in_quotes(name) +
                             " has " + std::to_string(info.shape[0]) + "; choose with --column");
        }
        if (is_enum) {
            warn("left out the names of the values of " + in_quotes(name) + ", an enumeration");
        }
        header.rows = info.shape[0];
        const bool is_variable = info.type.kind() == Type::Kind::variable_string;
        header.columns.push_back(
            {name, *type, is_variable ? guessed_string_bytes : info.type.size()});
    }
    if (header.columns.empty()) {
        throw UsageError(in_quotes(group.name) + " has no dataset that can be a column");
    }
    return header;
}

std::string metadata_of(const Object& group, const Contents& contents, const TableHeader& header,
                        const std::vector<std::string>& chosen) {
    Metadata metadata;
    metadata.groups[""] = read_attributes(group.reader, group.name);
    for (const std::string& path : below(contents.groups, group.name)) {
        const std::string name = relative_to(group.name, path);
        if (concerns(name, chosen) && !(chosen.empty() && is_within(name, "particlePatches"))) {
            metadata.groups[name] = read_attributes(group.reader, path);
        }
    }
    std::vector<std::string> names;
    for (const TableHeader::Column& column : header.columns) {
        names.push_back(column.name);
        metadata.datasets[column.name] =
            read_attributes(group.reader, joined_path(group.name, column.name));
    }
    require_all_limbs(metadata, names);
    return to_json(metadata);
}

void send_column(Channel& channel, const Object& group, const TableHeader& header,
                 const TableHeader::Column& column, const Box& rows) {
    const std::string name = joined_path(group.name, column.name);
    if (column.type != "string") {
        BoxReader boxes(group.reader, name, {header.rows}, column_type(column.type, 0));
        const std::span<const std::byte> bytes = boxes.read(rows);
        channel.send_bytes({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
        return;
    }
    std::string bytes;
    for (const std::string& text : group.reader.read<std::string>(name, rows)) {
        if (text.find('\0') != std::string::npos) {
            throw UsageError(in_quotes(name) + " holds a string with a zero byte");
        }
        bytes.append(text).push_back('\0');
    }
    channel.send_bytes(bytes);
}

}  // namespace

Status run(const Export& command) {
    require_parquet();
    require_extension(command.output, {".parquet", ".parq", ".pq"});
    const Object group =
        find_object(find_run(command.path).select(command.iteration), command.group);
    std::vector<std::string> chosen;
    std::ranges::transform(command.columns, std::back_inserter(chosen), normal_name);
    Remarks remarks;
    const Contents contents = contents_of(group.reader, group.name, remarks);
    const Status status = remarks.print();
    TableHeader header = describe(group, contents, chosen);
    header.metadata = metadata_of(group, contents, header, chosen);

    write_parquet(command.output, [&](Channel& channel) {
        Progress progress("Exporting");
        channel.send_header(header);
        for (std::uint64_t first = 0; first < header.rows; first += header.rows_per_batch()) {
            const Box rows{{first}, {std::min(header.rows_per_batch(), header.rows - first)}};
            channel.send_number(rows.shape[0]);
            for (const TableHeader::Column& column : header.columns) {
                send_column(channel, group, header, column, rows);
            }
            progress.show(static_cast<double>(first) / static_cast<double>(header.rows));
        }
    });
    std::cout << printable(command.output) << ": " << counted(header.rows, "row") << ", "
              << counted(header.columns.size(), "column") << '\n';
    return status;
}

}  // namespace cistern::program
