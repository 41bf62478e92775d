#include "read/series/runs.hpp"

#include "base/message.hpp"
#include "base/sys/directory.hpp"
#include "format/header.hpp"
#include "read/attribute.hpp"
#include "read/source.hpp"

#include <cistern/detail/reading.hpp>

#include <algorithm>
#include <array>
#include <cstring>
#include <ranges>

namespace cistern::series {
namespace {

using MarkWords = std::array<std::uint64_t, 3>;

/// As one word of a shell's command.
std::string shell_word(const std::string& text) {
    std::string word = "'";
    for (const char character : text) {
        word += character == '\'' ? R"('\'')" : std::string(1, character);
    }
    return word + '\'';
}

}  // namespace

Value to_attribute(const RunMark& mark) {
    return to_value(MarkWords{mark.run, mark.highest, mark.went_back ? 1U : 0U});
}

RunMark mark_of(const Reader& reader) {
    const reader::Source& source = reader::Source::of(reader);
    const auto read = [&] {
        const std::shared_ptr<const reader::Entry> group = source.tree().at("");
        const auto found = group->find_attribute(format::run_attribute);
        if (!found) {
            return RunMark();
        }
        const Value value = reader::Attribute(group->object().file(), *found).value();
        MarkWords words{};
        if (value.bytes.size() != sizeof words) {
            throw FormatError("it is damaged");
        }
        std::memcpy(words.data(), value.bytes.data(), sizeof words);
        return RunMark{words[0], words[1], words[2] != 0};
    };
    return source.run([] { return "read the attribute " + quote(format::run_attribute); }, read);
}

std::optional<RunMark> read_mark(const Listing& listing, std::uint64_t id) {
    const std::filesystem::path file = listing.file(id);
    try {
        return sys::type_at(file) == std::filesystem::file_type::regular
                   ? std::optional(mark_of(reader::open_iteration(file, id).reader))
                   : std::nullopt;
    } catch (const FormatError&) {
        return std::nullopt;
    } catch (const NotFoundError&) {
        return std::nullopt;
    }
}

Runs::Runs(const Listing& listing) : Runs(listing.pattern()) {
    for (const std::uint64_t id : listing.iterations()) {
        add(id, read_mark(listing, id));
    }
}

void Runs::add(std::uint64_t id, const std::optional<RunMark>& mark) {
    if (mark) {
        highest_ = std::max(highest_.value_or(id), id);
        if (mark->run > 0) {
            marks_.emplace(id, *mark);
        }
    }
}

void Runs::warn_of_conflict() const {
    if (const std::optional<std::string> found = highest_ ? conflict(*highest_) : std::nullopt) {
        warn(*found);
    }
}

std::vector<std::uint64_t> Runs::written_below(std::uint64_t id) const {
    const auto own = marks_.find(id);
    const std::uint64_t run = own == marks_.end() ? 0 : own->second.run;
    std::vector<std::uint64_t> ids;
    for (const auto& [lower, mark] : marks_) {
        if (mark.went_back && lower < id && id <= mark.highest && run < mark.run) {
            ids.push_back(lower);
        }
    }
    return ids;
}

std::optional<std::string> Runs::conflict(std::uint64_t id) const {
    const std::vector<std::uint64_t> lower = written_below(id);
    if (lower.empty()) {
        return std::nullopt;
    }
    const std::uint64_t newer = std::ranges::max(
        lower, {}, [&](std::uint64_t each) { return std::pair(marks_.at(each).run, each); });
    const std::string command =
        concat("`cistern prune ", shell_word(pattern_.directory() / pattern_.text()), " --follow ");
    return concat("the series holds two runs: iteration ", newer, " was written after iteration ",
                  id, ". To continue the later run and delete all above it, run ", command, newer,
                  "`. To continue the earlier run and delete what the later one wrote, run ",
                  command, id, '`');
}

}  // namespace cistern::series

bool cistern::detail::has_run_mark(const Reader& reader) {
    try {
        return series::mark_of(reader).run > 0;
    } catch (const FormatError&) {
        return false;  // As for `read_mark`.
    }
}
