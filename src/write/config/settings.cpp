/// \file
/// Choosing one dataset's settings among the call's, the rules' and the collector's.

#include "write/config/settings.hpp"

#include "base/message.hpp"
#include "base/nearby.hpp"
#include "write/config/dimensions.hpp"
#include "write/config/options.hpp"
#include "write/config/validate.hpp"

#include <cistern/error.hpp>

#include <fnmatch.h>

#include <algorithm>

namespace cistern::config {
namespace {

bool fits(const std::optional<Chunks>& chunks, std::size_t axes) {
    return !chunks || chunks->mode != Chunks::Mode::fixed || chunks->shape.size() == axes;
}

/// Gives `chosen` the settings that it lacks from `next`, which has lower precedence.
void complete(DatasetOptions& chosen, DatasetOptions next, std::size_t axes, std::string& warning) {
    if (!chosen.chunks && !fits(next.chunks, axes)) {
        warning = concat("chunks ", next.chunks->shape, " are ignored for datasets with ", axes,
                         axes == 1 ? " axis" : " axes");
        next.chunks.reset();
    }
    // Between "no chunks" and a setting that needs them, the one with higher precedence wins.
    if (is_contiguous(next.chunks) &&
        (is_compressed(chosen.compression) || chosen.resizable == true)) {
        next.chunks = Chunks::automatic();
    }
    for_each_option(dataset_options, [&](const auto& option) {
        if (!(chosen.*option.field)) {
            chosen.*option.field = std::move(next.*option.field);
        }
    });
}

}  // namespace

bool matches(const std::string& pattern, const std::string& name) {
    // Names have no slash at the start, so one in the pattern says nothing.
    const std::size_t start = std::min(pattern.find_first_not_of('/'), pattern.size());
    return fnmatch(pattern.c_str() + start, name.c_str(), 0) == 0;
}

DatasetSettings settings_for(const Options& options, std::string_view name, std::size_t axes,
                             const DatasetOptions& given, std::string& warning) {
    validate(given);
    if (!fits(given.chunks, axes)) {
        throw UsageError(concat("chunks: expected ", axes, " axes like the dataset, received ",
                                given.chunks->shape));
    }
    if (axes == 0) {
        return {Chunks::none(), Compression::none(), options.checksum.value_or(false)};
    }

    DatasetOptions chosen = given;
    if (!options.datasets.empty()) {
        const std::string terminated(name);
        for (const auto& [pattern, rule] : options.datasets) {
            if (matches(pattern, terminated)) {
                complete(chosen, rule, axes, warning);
            }
        }
    }
    complete(chosen, {options.chunks, options.compression}, axes, warning);
    if (is_contiguous(chosen.chunks)) {
        return {Chunks::none(), Compression::none()};
    }
    return {chosen.chunks.value_or(Chunks()), chosen.compression.value_or(Compression()),
            options.checksum.value_or(false), chosen.resizable.value_or(false)};
}

std::vector<std::string> dimensions_by_rule(const Options& options, const std::string& name,
                                            std::size_t axes, std::string& warning) {
    for (const auto& [pattern, rule] : options.datasets) {
        const std::vector<std::string>& names = rule.dimensions;
        if (names.empty() || axes == 0 || !matches(pattern, name)) {
            continue;
        }
        if (names.size() == axes) {
            warning.clear();
            return names;
        }
        if (axes == 1 && std::ranges::count(names, last_part(name)) > 0) {
            return {};
        }
        warning = concat("dimensions ", quote_names(names), " are ignored for datasets with ", axes,
                         axes == 1 ? " axis" : " axes");
    }
    return {};
}

}  // namespace cistern::config
