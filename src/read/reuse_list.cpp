#include "read/reuse_list.hpp"

#include "base/decimal.hpp"
#include "base/limits.hpp"
#include "base/message.hpp"
#include "read/attribute.hpp"

#include <cistern/error.hpp>

#include <algorithm>

namespace cistern::reader {
namespace {

constexpr std::string_view group_mark = "group";

/// What a file's cache keeps.
struct KeptRecord : ReuseList {
    [[nodiscard]] std::size_t bytes_held() const noexcept { return size() * 128; }
};

bool is_stored_elsewhere(decode::Place iteration, std::string_view path) {
    if (first_link_on(iteration, path)) {
        return true;
    }
    const std::optional<decode::Object> object = object_at(iteration, path);
    return object && object->kind() == decode::Object::Kind::dataset &&
           std::holds_alternative<decode::Virtual>(decode::read_dataset(*object).layout);
}

std::pair<std::string, Origin> parse_entry(std::string_view entry) {
    std::string_view rest = entry;
    const auto next_word = [&] {
        const std::string_view word = rest.substr(0, rest.find(' '));
        rest.remove_prefix(std::min(word.size() + 1, rest.size()));
        return word;
    };
    const std::optional<std::uint64_t> iteration = parse_decimal(next_word());
    const std::string_view digest = next_word();
    if (!iteration || rest.empty() || (digest != group_mark && !parse_decimal(digest))) {
        throw FormatError(concat("the attribute ", quote(reuse_attribute),
                                 " is damaged: it has the entry ", quote(entry)));
    }
    return {std::string(rest), {*iteration, parse_decimal(digest)}};
}

}  // namespace

Value to_attribute(const ReuseList& record) {
    std::vector<std::string> entries;
    std::size_t longest = 1;
    for (const auto& [path, origin] : record) {
        entries.push_back(origin.digest ? concat(origin.iteration, ' ', *origin.digest, ' ', path)
                                        : concat(origin.iteration, ' ', group_mark, ' ', path));
        longest = std::max(longest, entries.back().size());
    }
    if (entries.size() > limits::attribute_bytes / longest) {
        throw UsageError(concat("reuse: expected a list of at most ", limits::attribute_bytes / MiB,
                                " MiB, received ", entries.size(),
                                " objects, each of which takes "
                                "the ",
                                longest, " bytes of the longest entry"));
    }
    return to_value(entries);
}

std::shared_ptr<const ReuseList> reuse_list_of(decode::Place iteration) {
    return iteration.file->cached<KeptRecord>(iteration.address, 0, [&] {
        KeptRecord record;
        const decode::Object group(*iteration.file, iteration.address);
        for (const std::string& text : own_texts(group, reuse_attribute)) {
            if (auto entry = parse_entry(text); is_stored_elsewhere(iteration, entry.first)) {
                record.insert(std::move(entry));
            }
        }
        return record;
    });
}

std::optional<decode::Link> first_link_on(decode::Place group, std::string_view path) {
    for (std::size_t end = 0; end != std::string_view::npos;) {
        end = path.find('/', end + 1);
        std::optional<decode::Link> link = link_at(group, path.substr(0, end));
        if (!link || link->kind != decode::Link::Kind::hard) {
            return link;
        }
    }
    return std::nullopt;
}

}  // namespace cistern::reader
