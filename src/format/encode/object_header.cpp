#include "format/encode/object_header.hpp"

#include "base/message.hpp"

#include <cistern/error.hpp>

namespace cistern::format {
namespace {

constexpr std::uint64_t length_has_4_bytes = 0x02;
constexpr std::uint64_t is_constant = 0x01;
constexpr std::size_t message_prefix_bytes = 4;
/// The body of a Continuation message, by which libhdf5 extends a header.
constexpr std::size_t continuation_bytes = 16;

/// Appends all that comes before the messages, and returns where they start.
std::size_t put_prefix(Bytes& out) {
    out.u8(2);  // The version.
    out.u8(length_has_4_bytes);
    out.u32(0);  // The messages' length.
    return out.size();
}

}  // namespace

ObjectHeader::ObjectHeader(Output& out)
    : out_(out),
      address_(out.address()),
      start_(out.begin("OHDR")),
      first_message_(put_prefix(out)) {}

std::size_t ObjectHeader::begin(Message message) {
    const bool never_changes = message == Message::datatype || message == Message::fill_value ||
                               message == Message::filter_pipeline ||
                               message == Message::group_info;
    // The type, two bytes for the body's length, and the flags.
    out_.u32(static_cast<std::uint64_t>(message) | (never_changes ? is_constant : 0) << 24U);
    return out_.size() - message_prefix_bytes;
}

void ObjectHeader::end(std::size_t start) {
    const std::size_t bytes = out_.size() - start - message_prefix_bytes;
    if (bytes > max_message_bytes) {
        throw UsageError(concat("a message in an HDF5 object header: expected at most ",
                                max_message_bytes, " bytes, received ", bytes));
    }
    out_.patch(start + 1, bytes, 2);
}

std::uint64_t ObjectHeader::finish() {
    add(Message::nil, [](Bytes& out) { out.zeros(continuation_bytes); });
    out_.patch(first_message_ - 4, out_.size() - first_message_, 4);
    out_.checksum_from(start_);
    return address_;
}

}  // namespace cistern::format
