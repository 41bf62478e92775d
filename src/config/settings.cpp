/// \file
/// Choosing one dataset's settings among the call's, the rules' and the collector's.

#include "config/settings.hpp"

#include "config/validate.hpp"
#include "core/message.hpp"

#include <cistern/error.hpp>

#include <fnmatch.h>

#include <algorithm>

namespace cistern::config {
namespace {

/// A setting, and the place of its source in the order of precedence.
template <class T>
struct Choice {
    static constexpr std::size_t by_default = SIZE_MAX;

    T value = {};
    std::size_t place = by_default;

    [[nodiscard]] bool is_open() const { return place == by_default; }

    void offer(const std::optional<T>& offered, std::size_t from) {
        if (offered && is_open()) {
            value = *offered;
            place = from;
        }
    }
};

bool fits(const std::optional<Chunks>& chunks, std::size_t axes) {
    return !chunks || chunks->mode != Chunks::Mode::fixed || chunks->shape.size() == axes;
}

/// Names have no slash at the start, so one in the pattern says nothing.
bool matches(const std::string& pattern, const std::string& name) {
    const std::size_t start = std::min(pattern.find_first_not_of('/'), pattern.size());
    return fnmatch(pattern.c_str() + start, name.c_str(), 0) == 0;
}

/// Takes offers in the order of precedence.
class Choices {
public:
    Choices(std::size_t axes, std::string& warning) : axes_(axes), warning_(warning) {}

    void offer(const std::optional<Chunks>& chunks, std::optional<Compression> compression,
               std::optional<bool> resizable, std::optional<bool> checksum = {}) {
        if (fits(chunks, axes_)) {
            chunks_.offer(chunks, place_);
        } else if (chunks_.is_open()) {
            warning_ = concat("chunks ", chunks->shape, " are ignored for datasets with ", axes_,
                              axes_ == 1 ? " axis" : " axes");
        }
        compression_.offer(compression, place_);
        resizable_.offer(resizable, place_);
        checksum_.offer(checksum, place_);
        ++place_;
    }

    /// Between "no chunks" and a setting that needs them, the earlier offer wins.
    [[nodiscard]] DatasetSettings settle() && {
        if (chunks_.value.mode == Chunks::Mode::none) {
            if (!outranks_chunks(compression_) && !outranks_chunks(resizable_)) {
                return {Chunks::none(), Compression::none()};
            }
            chunks_.value = Chunks::automatic();
        }
        return {std::move(chunks_.value), compression_.value, checksum_.value, resizable_.value};
    }

private:
    template <class T>
    [[nodiscard]] bool outranks_chunks(const Choice<T>& choice) const {
        return choice.value != T{} && choice.place < chunks_.place;
    }

    std::size_t axes_;
    std::string& warning_;
    std::size_t place_ = 0;
    Choice<Chunks> chunks_;
    Choice<Compression> compression_;
    Choice<bool> resizable_;
    Choice<bool> checksum_;
};

}  // namespace

DatasetSettings settings_for(const Options& options, std::string_view name, std::size_t axes,
                             const DatasetOptions& given, std::string& warning) {
    validate(given);
    if (!fits(given.chunks, axes)) {
        throw UsageError(concat("chunks: expected ", axes, " axes like the dataset, received ",
                                given.chunks->shape));
    }
    if (axes == 0) {
        return {Chunks::none(), Compression::none()};
    }

    Choices choices(axes, warning);
    choices.offer(given.chunks, given.compression, given.resizable);
    if (!options.datasets.empty()) {
        const std::string terminated(name);
        for (const auto& [pattern, rule] : options.datasets) {
            if (matches(pattern, terminated)) {
                choices.offer(rule.chunks, rule.compression, rule.resizable);
            }
        }
    }
    choices.offer(options.chunks, options.compression, std::nullopt, options.checksum);
    return std::move(choices).settle();
}

}  // namespace cistern::config
