/// \file
/// `Options::parse`: which keys there are, and what each one sets.

#include "config/table.hpp"
#include "config/text.hpp"
#include "config/validate.hpp"
#include "core/failure.hpp"
#include "core/limits.hpp"
#include "core/message.hpp"
#include "sys/file.hpp"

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
    Hdf5Keys keys{dataset.chunks("chunks"), hdf5.boolean("independent_stores")};
    hdf5.report_unknown(warnings);
    dataset.report_unknown(warnings);
    return keys;
}

DatasetOptions read_dataset_keys(Table& table, const Hdf5Keys& hdf5) {
    const std::optional<Chunks> chunks = table.chunks("chunks");
    return {chunks ? chunks : hdf5.chunks, table.compression("compression"),
            table.boolean("resizable")};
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
    Options options;
    options.engine = table.engine("engine");
    options.checksum = table.boolean("checksum");
    options.durable = table.boolean("durable");
    options.keep_last = table.count("keep_last", 1);
    options.max_open_files = table.count("max_open_files", 1);
    options.collective = table.boolean("collective");
    options.max_async_bytes = table.count("max_async_bytes", 0);
    for (Table& rule : table.tables("datasets")) {
        options.datasets.push_back(read_rule(rule, warnings));
    }

    const Hdf5Keys hdf5 = read_openpmd_keys(table, warnings);
    if (!options.collective && hdf5.independent_stores) {
        options.collective = !*hdf5.independent_stores;
    }
    const DatasetOptions all = read_dataset_keys(table, hdf5);
    validate(all);
    options.chunks = all.chunks;
    options.compression = all.compression;
    if (all.resizable) {
        options.datasets.push_back({"*", {.resizable = all.resizable}});
    }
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
Options parse(std::string_view text, const std::string& origin) {
    constexpr std::size_t max_warnings = 20;
    Warnings warnings;
    Options options;
    try {
        const Node document = parse_document(text);
        if (document.kind != Node::Kind::table) {
            throw UsageError("expected a table of settings");
        }
        options = read_options(Table(document, ""), warnings);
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

}  // namespace
}  // namespace config

Options Options::parse(std::string_view text) {
    const std::string_view trimmed = config::trim(text);
    if (!trimmed.starts_with('@')) {
        return config::parse(text, "options");
    }
    const std::string_view path = config::trim(trimmed.substr(1));
    return config::parse(config::read_file(path), "options file " + quote(path));
}

}  // namespace cistern
