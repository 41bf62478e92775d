/// \file
/// Laying the program's options over those of the environment.

#include "base/failure.hpp"
#include "base/message.hpp"
#include "write/config/options.hpp"
#include "write/config/settings.hpp"
#include "write/config/validate.hpp"

#include <cstdlib>

namespace cistern::config {
namespace {

constexpr const char* variable = "CISTERN_OPTIONS";

/// Unsets what would override, or contradict, the program's settings for all datasets.
void give_way(const Options& given, std::optional<Chunks>& chunks,
              std::optional<Compression>& compression) {
    const bool needs_chunks = is_compressed(given.compression) || given.checksum == true;
    if (given.chunks || (needs_chunks && is_contiguous(chunks))) {
        chunks.reset();
    }
    if (given.compression || is_contiguous(given.chunks)) {
        compression.reset();
    }
}

/// A stray variable must not change the values that a program stores.
void drop_what_changes_values(std::vector<DatasetRule>& rules) {
    for_each_option(dataset_options, [&](const auto& option) {
        bool was_set = false;
        for (DatasetRule& rule : rules) {
            if (option.set_by == SetBy::program) {
                was_set |= std::exchange(rule.options.*option.field, std::nullopt).has_value();
            }
        }
        if (was_set) {
            warn(concat(variable, ": ", option.key,
                        " is ignored, since only the program may change its values"));
        }
    });
}

Options yielding_to(const Options& given, Options ambient) {
    drop_what_changes_values(ambient.datasets);
    give_way(given, ambient.chunks, ambient.compression);
    for (DatasetRule& rule : ambient.datasets) {
        give_way(given, rule.options.chunks, rule.options.compression);
    }
    if (is_contiguous(given.chunks)) {
        ambient.checksum.reset();
        for (DatasetRule& rule : ambient.datasets) {
            rule.options.resizable.reset();
        }
    }
    return ambient;
}

}  // namespace

Options read_environment() {
    const char* const text = std::getenv(variable);
    try {
        return text != nullptr ? Options::parse(text) : Options();
    } catch (const Error&) {
        Failure::current().in(variable).raise();
    }
}

Options with_environment(const Options& given) {
    validate(given);
    const Options ambient = yielding_to(given, read_environment());
    Options options = given;
    for_each_option(collector_options, [&](const auto& option) {
        const auto& offered = ambient.*option.field;
        if (offered && option.set_by == SetBy::program) {
            warn(concat(variable, ": ", option.key,
                        " is ignored, since only the program may delete output"));
        } else if (!(options.*option.field)) {
            options.*option.field = offered;
        }
    });
    options.datasets.insert(options.datasets.end(), ambient.datasets.begin(),
                            ambient.datasets.end());
    if (options.keep_last) {
        options.durable = true;
    }
    return options;
}

}  // namespace cistern::config
