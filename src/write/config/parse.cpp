/// \file
/// `Options::parse` and `DatasetOptions::parse`: from a document to options.

#include "base/failure.hpp"
#include "base/limits.hpp"
#include "base/message.hpp"
#include "base/sys/file.hpp"
#include "write/config/clock.hpp"
#include "write/config/dimensions.hpp"
#include "write/config/options.hpp"
#include "write/config/table.hpp"
#include "write/config/text.hpp"
#include "write/config/validate.hpp"

namespace cistern {
namespace config {
namespace {

/// What openPMD-api's `hdf5` table says.
struct Hdf5Keys {
    std::optional<Chunks> chunks;
    std::optional<bool> independent_stores;
};

Hdf5Keys read_openpmd_keys(Table& parent, Warnings& warnings) {
    for (const std::string_view other_back_end : {"adios2", "json", "toml"}) {
        parent.ignore(other_back_end);
    }
    Table hdf5 = parent.table("hdf5");
    Table dataset = hdf5.table("dataset");
    Hdf5Keys keys{dataset.get("chunks", ChunkValues()), hdf5.get("independent_stores", Booleans())};
    hdf5.report_unknown(warnings);
    dataset.report_unknown(warnings);
    return keys;
}

/// `Owner` is the struct whose fields `keys` lists. Our own `chunks` beats openPMD-api's.
template <class Owner, class Keys>
Owner read_keys(Table& table, const Keys& keys, const Hdf5Keys& hdf5) {
    Owner options;
    for_each_option(keys, [&](const auto& option) {
        options.*option.field = table.get(option.key, option.values);
    });
    if (!options.chunks) {
        options.chunks = hdf5.chunks;
    }
    return options;
}

DatasetOptions read_dataset_keys(Table& table, const Hdf5Keys& hdf5) {
    auto options = read_keys<DatasetOptions>(table, dataset_options, hdf5);
    options.dimensions = table.get(AxisNames::key, AxisNames()).value_or(options.dimensions);
    return options;
}

DatasetRule read_rule(Table& table, Warnings& warnings) {
    DatasetRule rule{table.required_string("pattern")};
    const Hdf5Keys hdf5 = read_openpmd_keys(table, warnings);
    if (hdf5.independent_stores) {
        warnings.insert(R"("hdf5.independent_stores" is ignored in a rule; set it at the top)");
    }
    rule.options = read_dataset_keys(table, hdf5);
    table.report_unknown(warnings);
    return rule;
}

Options read_options(Table table, Warnings& warnings) {
    const Hdf5Keys hdf5 = read_openpmd_keys(table, warnings);
    auto options = read_keys<Options>(table, collector_options, hdf5);
    if (!options.collective && hdf5.independent_stores) {
        options.collective = !*hdf5.independent_stores;
    }
    for (Table& rule : table.tables("datasets")) {
        options.datasets.push_back(read_rule(rule, warnings));
    }
    options.clock = read_clock_options(table.table("clock"), warnings);

    // Settings of datasets for which `Options` has no field become a last rule that matches all.
    DatasetOptions all = read_dataset_keys(table, hdf5);
    validate(all);
    all.chunks.reset();
    all.compression.reset();
    if (all != DatasetOptions()) {
        DatasetRule& rule = options.datasets.emplace_back();
        rule.pattern = "*";
        rule.options = std::move(all);
    }
    table.report_unknown(warnings);
    validate(options);
    return options;
}

DatasetOptions read_one_dataset(Table table, Warnings& warnings) {
    DatasetOptions options = read_dataset_keys(table, read_openpmd_keys(table, warnings));
    table.report_unknown(warnings);
    validate(options);
    return options;
}

/// Reads one byte past the limit, so that a longer file is refused without being read.
std::string read_file(std::string_view path) {
    std::string text(limits::options_bytes + 1, '\0');
    const sys::File file(path, sys::File::Mode::read);
    text.resize(file.read_some(0, std::as_writable_bytes(std::span(text))));
    return text;
}

/// `origin` leads every message.
template <class Result>
Result parse(std::string_view text, const std::string& origin, Result (*read)(Table, Warnings&)) {
    constexpr std::size_t max_warnings = 20;
    Warnings warnings;
    Result options;
    try {
        const Node document = parse_document(text);
        if (document.kind != Node::Kind::table) {
            throw UsageError("expected a table of settings");
        }
        options = read(Table(document, ""), warnings);
    } catch (const UsageError&) {
        Failure::current().in(origin).raise();
    }
    std::size_t shown = 0;
    for (const std::string& warning : warnings) {
        if (++shown > max_warnings) {
            warn(concat(origin, ": ", warnings.size() - max_warnings, " more keys are unknown"));
            break;
        }
        warn(concat(origin, ": ", warning));
    }
    return options;
}

template <class Result>
Result parse_text_or_file(std::string_view text, Result (*read)(Table, Warnings&)) {
    const std::string_view trimmed = trim(text);
    if (!trimmed.starts_with('@')) {
        return parse(text, "options", read);
    }
    const std::string_view path = trim(trimmed.substr(1));
    return parse(read_file(path), "options file " + quote(path), read);
}

}  // namespace
}  // namespace config

Options Options::parse(std::string_view text) {
    return config::parse_text_or_file(text, config::read_options);
}

DatasetOptions DatasetOptions::parse(std::string_view text) {
    return config::parse_text_or_file(text, config::read_one_dataset);
}

}  // namespace cistern
