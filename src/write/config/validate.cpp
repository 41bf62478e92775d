#include "write/config/validate.hpp"

#include "base/failure.hpp"
#include "base/limits.hpp"
#include "base/message.hpp"
#include "write/config/dimensions.hpp"
#include "write/config/options.hpp"

namespace cistern::config {
namespace {

template <class Table, class Owner>
void check_values(const Table& table, const Owner& options) {
    for_each_option(table, [&](const auto& option) {
        if (const auto& value = options.*option.field) {
            option.values.check(option.key, *value);
        }
    });
}

void refuse_without_chunks(const std::optional<Chunks>& chunks, bool wanted, const char* setting) {
    if (wanted && is_contiguous(chunks)) {
        throw UsageError(concat(setting, R"( needs chunks, but chunks is "none")"));
    }
}

void validate(const DatasetRule& rule) {
    if (rule.pattern.empty() || rule.pattern.size() > limits::name_bytes ||
        rule.pattern.find('\0') != std::string::npos) {
        throw UsageError(concat("datasets: expected a pattern of 1 to ", limits::name_bytes,
                                " bytes that are not zero, received ", quote(rule.pattern)));
    }
    try {
        config::validate(rule.options);
    } catch (const UsageError&) {
        Failure::current().in("datasets " + quote(rule.pattern)).raise();
    }
}

}  // namespace

bool is_contiguous(const std::optional<Chunks>& chunks) {
    return chunks && chunks->mode == Chunks::Mode::none;
}

bool is_compressed(const std::optional<Compression>& compression) {
    return compression && compression->codec != Compression::Codec::none;
}

void validate(const DatasetOptions& options) {
    check_values(dataset_options, options);
    refuse_without_chunks(options.chunks, is_compressed(options.compression), "compression");
    refuse_without_chunks(options.chunks, options.resizable == true, "resizable");
    if (options.tolerance && options.significant_bits) {
        throw UsageError("tolerance and significant_bits are two ways to round; choose one");
    }
    AxisNames::check(options.dimensions);
}

void validate(const Options& options) {
    check_values(collector_options, options);
    refuse_without_chunks(options.chunks, is_compressed(options.compression), "compression");
    refuse_without_chunks(options.chunks, options.checksum == true, "checksum");
    for (const DatasetRule& rule : options.datasets) {
        validate(rule);
    }
}

}  // namespace cistern::config
