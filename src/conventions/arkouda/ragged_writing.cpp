#include "conventions/arkouda/groups.hpp"

#include <cistern/ragged.hpp>

namespace cistern {
namespace {

using namespace conventions;

void check_segments(const std::vector<std::int64_t>& segments, std::size_t value_count) {
    if (segments.empty() && value_count > 0) {
        throw UsageError(concat("expected no values without rows, received ", value_count));
    }
    for (std::size_t row = 0; row < segments.size(); ++row) {
        const std::int64_t lowest = row == 0 ? 0 : segments[row - 1];
        const std::size_t highest = row == 0 ? 0 : value_count;
        if (segments[row] < lowest || std::cmp_greater(segments[row], highest)) {
            throw UsageError(concat("expected row ", row, " to start from ", lowest, " to ",
                                    highest, ", received ", segments[row]));
        }
    }
}

/// Collective. Starts a group, and queues `segments` with the values of lower ranks counted in.
void put_global_segments(Writer& writer, std::string_view name, ObjectType type,
                         std::vector<std::int64_t> segments, std::size_t value_count,
                         const DatasetOptions& options) {
    const Tally values = begin_group(writer, name, type, options, value_count);
    for (std::int64_t& start : segments) {
        start += static_cast<std::int64_t>(values.before);
    }
    writer.put(child(name, "segments"), std::move(segments), joined(), for_structure(options));
    mark(writer, child(name, "segments"), ObjectType::array);
}

}  // namespace

void detail::write_values(Writer& writer, std::string_view name, Payload values,
                          const DatasetOptions& options) {
    mark(writer, name, ObjectType::array);
    if (values.buffer.type.kind() == Type::Kind::boolean) {
        writer.set_attribute(name, "isBool", std::int64_t{1});
    }
    writer.put(name, std::move(values), joined(), options);
    writer.flush();
}

void detail::write_strings(Writer& writer, std::string_view name,
                           const std::function<std::vector<std::string_view>()>& strings,
                           const DatasetOptions& options) {
    std::vector<std::int64_t> segments;
    std::vector<std::uint8_t> bytes;
    checked(writer, name, [&] {
        for (const std::string_view text : strings()) {
            if (text.find('\0') != std::string_view::npos) {
                throw UsageError(concat("string ", segments.size(), " has a zero byte"));
            }
            segments.push_back(std::ssize(bytes));
            bytes.insert(bytes.end(), text.begin(), text.end());
            bytes.push_back(0);
        }
    });
    put_global_segments(writer, name, ObjectType::strings, std::move(segments), bytes.size(),
                        options);
    write_values(writer, child(name, "values"), borrow(bytes), for_structure(options));
}

std::string detail::put_segments(Writer& writer, std::string_view name,
                                 std::vector<std::int64_t> segments, std::size_t value_count,
                                 const DatasetOptions& options) {
    checked(writer, name, [&] { check_segments(segments, value_count); });
    put_global_segments(writer, name, ObjectType::ragged, std::move(segments), value_count,
                        options);
    return child(name, "values");
}

}  // namespace cistern
