#include "format/decode/object.hpp"

#include "format/decode/shared_message.hpp"

#include <algorithm>
#include <set>

namespace cistern::format::decode {
namespace {

constexpr const char* header_name = "object header";

/// The signature, the version and the flags of version 2. Version 1 is longer.
constexpr std::size_t header_start_bytes = 6;

bool is_continuation(const HeaderMessage& entry) { return entry.type == Message::continuation; }

}  // namespace

Object::Object(const File& file, std::uint64_t address) : file_(&file), address_(address) {
    const Structure header{header_name, address};
    const Piece start = file.load(header, header_start_bytes);
    is_version_1_ = start.bytes[0] == std::byte{1};
    messages_.reserve(16);
    if (is_version_1_) {
        read_version_1(header);
    } else {
        read_version_2(header, file.cursor(header, start.bytes));
    }
    if (has(Message::continuation)) {
        follow_continuations();
    }
}

void Object::read_version_1(const Structure& header) {
    constexpr std::size_t prefix_bytes = 16;
    const Piece prefix = file_->load(header, prefix_bytes);
    Cursor in = file_->cursor(header, prefix.bytes);
    in.skip(2);
    const std::uint64_t count = in.u16();
    in.skip(4);  // The number of links to it.
    const std::uint64_t size = in.u32();
    in.require(size <= count * (8 + max_message_bytes), "is longer than its messages can be");
    first_block_ = file_->load(header, prefix_bytes + size);
    add_messages(first_block_.bytes.subspan(prefix_bytes));
}

void Object::read_version_2(const Structure& header, Cursor prefix) {
    prefix.signature("OHDR");
    prefix.skip(1);
    const unsigned flags = prefix.u8();
    const std::size_t size_width = std::size_t{1} << (flags & 0x03U);
    has_creation_order_ = (flags & 0x04U) != 0;
    const std::size_t limits_bytes = (flags & 0x10U) != 0 ? 4 : 0;
    const std::size_t times_bytes = (flags & 0x20U) != 0 ? 16 : 0;
    const std::size_t prefix_bytes = header_start_bytes + times_bytes + limits_bytes + size_width;

    const std::uint64_t size = number_in(file_->load(header, prefix_bytes).bytes.last(size_width));
    header.require(size < file_->end(), "passes the end of the file");
    first_block_ = file_->load(header, prefix_bytes + size + checksum_bytes);
    check_structure(header, first_block_.bytes, "OHDR", 2);
    add_messages(first_block_.bytes.subspan(prefix_bytes, size));
}

/// They belong to the block that was loaded last.
void Object::add_messages(ByteSpan bytes) {
    constexpr unsigned must_be_understood = 0x80;
    const std::size_t prefix_bytes = is_version_1_ ? 8 : has_creation_order_ ? 6 : 4;
    Cursor in = file_->cursor({header_name, address_}, bytes);
    while (in.rest().size() >= prefix_bytes) {  // Less than that is a gap.
        const std::uint64_t type = is_version_1_ ? in.u16() : in.u8();
        const std::size_t size = in.u16();
        const unsigned flags = in.u8();
        const auto order = has_creation_order_ ? std::optional(in.u16()) : std::nullopt;
        in.skip(is_version_1_ ? 3 : 0);
        const ByteSpan stored = in.take(size);
        if (type > static_cast<std::uint64_t>(Message::cache_image)) {
            if ((flags & must_be_understood) != 0) {
                in.unsupported("a message of type", type);
            }
        } else if (static_cast<Message>(type) != Message::nil) {
            messages_.push_back({static_cast<Message>(type), (flags & is_shared_flag) != 0, order,
                                 static_cast<std::uint32_t>(further_blocks_.size()), stored});
        }
    }
}

void Object::follow_continuations() {
    std::set<std::uint64_t> seen;
    Budget budget(*file_);
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows on the way.
    for (std::size_t i = 0; i < messages_.size(); ++i) {
        if (!is_continuation(messages_[i])) {
            continue;
        }
        Cursor in = file_->cursor({header_name, address_}, messages_[i].stored);
        const Structure block{"object header continuation", in.pointer()};
        const std::uint64_t size = in.length();
        block.require(seen.insert(block.address).second, "leads back to itself");
        ByteSpan bytes = further_blocks_.emplace_back(file_->load(block, size)).bytes;
        budget.spend(block, size);
        if (!is_version_1_) {
            block.require(has_right_checksum(bytes), "has a wrong checksum");
            Cursor content = file_->cursor(block, bytes.first(size - checksum_bytes));
            content.signature("OCHK");
            bytes = content.rest();
        }
        add_messages(bytes);
    }
    std::erase_if(messages_, is_continuation);
}

Object::Kind Object::kind() const noexcept {
    if (has(Message::link_info) || has(Message::symbol_table)) {
        return Kind::group;
    }
    if (has(Message::layout) || has(Message::dataspace)) {
        return Kind::dataset;
    }
    return has(Message::datatype) ? Kind::committed_type : Kind::unknown;
}

std::string Object::comment() const {
    return std::string(text_before_zero(find(Message::comment).value_or(Piece()).bytes));
}

Piece Object::body(const HeaderMessage& message) const {
    if (message.is_shared) {
        return shared_body(*file_, message.type,
                           file_->cursor({"shared message", address_}, message.stored));
    }
    const Piece& block = message.block == 0 ? first_block_ : further_blocks_[message.block - 1];
    return block.with(message.stored);
}

const HeaderMessage* Object::first(Message type) const noexcept {
    const auto found = std::ranges::find(messages_, type, &HeaderMessage::type);
    return found == messages_.end() ? nullptr : &*found;
}

std::optional<Piece> Object::find(Message type) const {
    const HeaderMessage* const found = first(type);
    return found == nullptr ? std::nullopt : std::optional(body(*found));
}

std::size_t Object::bytes_held() const noexcept {
    // A block may keep a whole page alive.
    std::size_t bytes = PagedSource::page_bytes + first_block_.bytes.size();
    for (const Piece& block : further_blocks_) {
        bytes += PagedSource::page_bytes + block.bytes.size();
    }
    return bytes + messages_.size() * sizeof(HeaderMessage);
}

}  // namespace cistern::format::decode
