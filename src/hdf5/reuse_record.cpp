#include "hdf5/reuse_record.hpp"

#include "base/decimal.hpp"
#include "base/limits.hpp"
#include "base/message.hpp"
#include "hdf5/file.hpp"
#include "hdf5/link_table.hpp"
#include "hdf5/text_attribute.hpp"

#include <cistern/error.hpp>

#include <algorithm>

namespace cistern::h5 {
namespace {

constexpr std::string_view group_mark = "group";

H5L_info_t link_at(hid_t group, const std::string& path) {
    H5L_info_t link{};
    check(H5Lget_info(group, path.c_str(), &link, H5P_DEFAULT), "look up", path);
    return link;
}

bool is_stored_elsewhere(hid_t iteration, const std::string& path) {
    if (!first_link_on(iteration, path).empty()) {
        return true;
    }
    if (!has_link(iteration, path)) {
        return false;
    }
    const Object object = open_object(iteration, path);
    return kind_of_object(object) == H5I_DATASET &&
           H5Pget_layout(creation_of(object)) == H5D_VIRTUAL;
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

Value to_attribute(const ReuseRecord& record) {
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

ReuseRecord read_reuse_record(hid_t iteration) {
    ReuseRecord record;
    for (const std::string& text : read_texts(iteration, reuse_attribute)) {
        if (auto entry = parse_entry(text); is_stored_elsewhere(iteration, entry.first)) {
            record.insert(std::move(entry));
        }
    }
    return record;
}

std::string first_link_on(hid_t group, const std::string& path) {
    for (std::size_t end = 0; end != std::string::npos;) {
        end = path.find('/', end + 1);
        std::string part = path.substr(0, end);
        if (!has_link(group, part)) {
            break;
        }
        if (link_at(group, part).type != H5L_TYPE_HARD) {
            return part;
        }
    }
    return {};
}

std::string linked_file(hid_t group, const std::string& path) {
    const H5L_info_t link = link_at(group, path);
    if (link.type != H5L_TYPE_EXTERNAL) {
        return {};
    }
    std::string value(link.u.val_size, '\0');
    const char* file = nullptr;
    check(H5Lget_val(group, path.c_str(), value.data(), value.size(), H5P_DEFAULT), "read", path);
    check(H5Lunpack_elink_val(value.data(), value.size(), nullptr, &file, nullptr), "read", path);
    return file;
}

}  // namespace cistern::h5
