/// \file
/// The reports as tables.
#include "contents.hpp"
#include "names.hpp"
#include "reports.hpp"
#include "terminal.hpp"

#include <iostream>

namespace cistern::program {
namespace {

constexpr Table::Align right = Table::Align::right;

std::string time_text(std::time_t time) {
    std::tm parts{};
    std::array<char, 32> text{};
    localtime_r(&time, &parts);
    return {text.data(), std::strftime(text.data(), text.size(), "%F %T", &parts)};
}

std::string count_text(std::optional<std::uint64_t> count) {
    return count ? std::to_string(*count) : "-";
}

std::string cell(const std::optional<Number>& number) {
    if (!number) {
        return "-";
    }
    const auto text = []<class T>(T value) {
        if constexpr (std::integral<T>) {
            return std::to_string(value);
        } else {
            return number_text(value);
        }
    };
    return std::visit(text, *number);
}

std::string total_text(const std::vector<StoredFile>& files, std::string_view noun) {
    std::uint64_t bytes = 0;
    for (const StoredFile& file : files) {
        bytes += file.bytes;
    }
    return counted(files.size(), noun) + ", " + size_text(bytes);
}

/// Under a heading; nothing if there are no files.
void print_files(const std::string& heading, const std::vector<StoredFile>& files) {
    if (files.empty()) {
        return;
    }
    const auto count = [&](bool is_sealed) {
        return std::ranges::count(files, std::optional(is_sealed), &StoredFile::is_sealed);
    };
    const bool marks_each = count(true) > 0;
    Table table({{"ITERATION", right}, {"SIZE", right}, {"MODIFIED"}, {"FILE"}});
    for (const StoredFile& file : files) {
        table.add({count_text(file.iteration), file.bytes == 0 ? "-" : size_text(file.bytes),
                   time_text(file.modified),
                   file.file.string() + (file.fault.empty() ? "" : " (does not open)") +
                       (marks_each && file.is_sealed == false ? " (unsealed)" : "")});
    }
    std::cout << printable(heading) << (!marks_each && count(false) > 0 ? " (unsealed)\n" : "\n")
              << table;
}

std::string attribute_text(const Attribute& attribute) {
    constexpr std::size_t longest = 160;
    std::string value = attribute.value ? json_text(*attribute.value) : "";
    if (!value.empty() && value.size() <= longest) {
        return value;
    }
    const Shape& shape = attribute.info.shape;
    return '<' + attribute.info.type.name() + (shape.empty() ? "" : ' ' + to_string(shape)) + '>';
}

std::vector<std::string> dataset_cells(const std::string& name, const DatasetInfo& info) {
    const std::optional<double> ratio = ratio_of(info);
    return {name,
            info.shape.empty() ? "scalar" : to_string(info.shape),
            info.type.name(),
            codec_of(info) + (has_checksum(info) ? ", checksum" : ""),
            size_text(info.stored_bytes),
            ratio ? number_text(*ratio, *ratio < 999 ? 3 : 9) : "-"};
}

/// As in `given_type "float64", tolerance 0.001`.
std::string changes_text(const Changes& changes) {
    std::string text;
    for (const auto& [key, value] : changes) {
        text += (text.empty() ? "" : ", ") + key + ' ' +
                attribute_text({key, {value.shape, value.type}, value});
    }
    return text;
}

/// What is unusual about a name; empty for a hard link to a dataset or a group.
std::string link_text(const LinkInfo& link) {
    if (std::string problem = problem_of(link); !problem.empty()) {
        return problem;
    }
    if (link.kind != LinkInfo::Kind::hard) {
        return "a link to " + link.destination;
    }
    return link.target == LinkInfo::Target::named_type ? "a named type" : "";
}

void print_findings(std::string_view verdict, const std::vector<CheckReport::Finding>& findings) {
    for (const CheckReport::Finding& finding : findings) {
        const std::string object = finding.object.empty() ? "" : ": " + finding.object;
        std::cout << verdict << ": "
                  << printable(finding.file.string() + object + ": " + finding.message) << '\n';
    }
}

}  // namespace

void print_text(const SeriesListing& listing) {
    for (const SeriesListing::Entry& series : listing.series) {
        print_files(series.name + ": " + total_text(series.iterations, "iteration"),
                    series.iterations);
    }
    print_files("In no series: " + total_text(listing.files, "file"), listing.files);
    print_files("Set aside as damaged: " + total_text(listing.set_aside, "file"),
                listing.set_aside);
    print_files("Left by killed jobs: " + total_text(listing.leftovers, "file") +
                    "; `cistern prune` removes them",
                listing.leftovers);
}

void print_text(const FileListing& listing) {
    Table table({{listing.is_sealed ? "NAME" : "NAME (unsealed)"},
                 {"SHAPE"},
                 {"TYPE"},
                 {"CODEC"},
                 {"STORED", right},
                 {"RATIO", right}});
    std::set<std::string> parents;
    for (const FileListing::Entry& entry : listing.entries) {
        parents.insert(parent_of(entry.link.path));
    }
    for (const FileListing::Entry& entry : listing.entries) {
        const std::string& name = entry.link.path;
        const std::string remark = link_text(entry.link);
        // A group needs no line of its own if the names of its members say all.
        const bool is_implied = name == "/" || name == "." || parents.contains(name);
        if (entry.dataset) {
            table.add(dataset_cells(name, *entry.dataset));
        } else if (!is_implied || !entry.attributes.empty() || !remark.empty()) {
            const bool is_group = entry.link.target == LinkInfo::Target::group;
            table.add_note(is_group && !name.ends_with('/') ? name + '/' : name);
        }
        if (!entry.changes.empty()) {
            table.add_note("    (" + changes_text(entry.changes) + ')');
        }
        if (!remark.empty()) {
            table.add_note("    (" + remark + ')');
        }
        for (const Attribute& attribute : entry.attributes) {
            table.add_note("    @" + attribute.name + " = " + attribute_text(attribute));
        }
    }
    std::cout << table;
}

void print_text(const std::vector<Statistics>& rows) {
    std::vector<Table::Column> columns{{"ITERATION", right}, {"DATASET"},    {"COUNT", right},
                                       {"MIN", right},       {"MAX", right}, {"MEAN", right},
                                       {"NAN", right}};
    if (std::ranges::any_of(rows, [](const Statistics& row) { return row.missing.has_value(); })) {
        columns.push_back({"MISSING", right});
    }
    Table table(columns);
    for (const Statistics& row : rows) {
        std::vector cells{count_text(row.iteration),
                          row.name,
                          std::to_string(row.count),
                          cell(row.min),
                          cell(row.max),
                          cell(row.mean),
                          std::to_string(row.nans),
                          count_text(row.missing)};
        cells.resize(columns.size());
        table.add(std::move(cells));
    }
    std::cout << table;
}

void print_text(const CheckReport& report) {
    for (const std::filesystem::path& file : report.unsealed) {
        std::cout << "unsealed: " << printable(file.string())
                  << ": only HDF5's own checksums were tested; `cistern seal` adds a seal\n";
    }
    print_findings("skipped", report.skipped);
    print_findings("unreadable", report.unreadable);
    print_findings("DAMAGED", report.damaged);
    std::cout << counted(report.files, "file") << ", " << counted(report.datasets, "dataset")
              << " read, " << size_text(report.stored_bytes) << ": "
              << (report.damaged.empty() ? "no damage found"
                                         : std::to_string(report.damaged.size()) + " damaged")
              << '\n';
}

void print_text(const std::vector<RepackedFile>& files) {
    Table table({{"BEFORE", right}, {"AFTER", right}, {"FILE"}});
    for (const RepackedFile& file : files) {
        table.add(
            {size_text(file.bytes_before), size_text(file.bytes_after), file.output.string()});
    }
    if (!files.empty()) {
        std::cout << table;
    }
}

void print_text(const PruneReport& report) {
    const std::string verb = report.dry_run ? "Would remove " : "Removed ";
    print_files(verb + total_text(report.iterations, "iteration"), report.iterations);
    print_files(verb + total_text(report.leftovers, "leftover"), report.leftovers);
    if (report.iterations.empty() && report.leftovers.empty()) {
        std::cout << "Nothing to remove\n";
    }
}

}  // namespace cistern::program
