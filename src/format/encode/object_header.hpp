/// \file
/// An object header of version 2: a list of messages under one checksum.
#pragma once

#include "format/encode/output.hpp"

namespace cistern::format {

/// Of a message's body.
inline constexpr std::size_t max_message_bytes = 0xffff;

enum class Message : std::uint8_t {
    nil = 0x00,
    dataspace = 0x01,
    link_info = 0x02,
    datatype = 0x03,
    old_fill_value = 0x04,
    fill_value = 0x05,
    link = 0x06,
    raw_files = 0x07,
    layout = 0x08,
    group_info = 0x0a,
    filter_pipeline = 0x0b,
    attribute = 0x0c,
    comment = 0x0d,
    shared_table = 0x0f,
    continuation = 0x10,
    symbol_table = 0x11,
    btree_k = 0x13,
    driver_info = 0x14,
    attribute_info = 0x15,
    reference_count = 0x16,
    file_space_info = 0x17,
    cache_image = 0x18,
};

/// Writes one header. Nothing else may be written to the output until it is finished.
class ObjectHeader {
public:
    explicit ObjectHeader(Output& out);

    /// Adds a message, whose body `put` appends to the `Bytes` that it is given.
    template <class Put>
    void add(Message message, const Put& put) {
        const std::size_t start = begin(message);
        put(static_cast<Bytes&>(out_));
        end(start);
    }

    /// \returns the header's address.
    [[nodiscard]] std::uint64_t finish();

private:
    std::size_t begin(Message message);
    void end(std::size_t start);

    Output& out_;
    std::uint64_t address_;
    std::size_t start_;
    std::size_t first_message_;
};

}  // namespace cistern::format
