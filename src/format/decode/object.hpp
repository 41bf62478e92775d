/// \file
/// An object's header, of version 1 or 2, with its continuations (specification IV.A).
#pragma once

#include "format/decode/file.hpp"
#include "format/encode/object_header.hpp"

#include <optional>

namespace cistern::format::decode {

/// The flag of a message whose body only says where the real one is.
inline constexpr unsigned is_shared_flag = 0x02;

struct HeaderMessage {
    Message type;
    bool is_shared;
    std::optional<std::uint16_t> creation_order;  ///< Means something only for an attribute.
    std::uint32_t block;                          ///< Of the header.
    ByteSpan stored;
};

/// A group, a dataset or a committed type. Its address is its identity within the file.
class Object {
public:
    enum class Kind : std::uint8_t { group, dataset, committed_type, unknown };

    Object(const File& file, std::uint64_t address);

    [[nodiscard]] const File& file() const noexcept { return *file_; }
    [[nodiscard]] std::uint64_t address() const noexcept { return address_; }
    [[nodiscard]] Kind kind() const noexcept;
    /// Empty if there is none.
    [[nodiscard]] std::string comment() const;

    /// All but the empty ones and the continuations.
    [[nodiscard]] std::span<const HeaderMessage> messages() const noexcept { return messages_; }
    /// Of one of `messages()`. That of a shared message is fetched from where it lies.
    [[nodiscard]] Piece body(const HeaderMessage& message) const;

    /// The first message of a type, or null.
    [[nodiscard]] const HeaderMessage* first(Message type) const noexcept;
    [[nodiscard]] bool has(Message type) const noexcept { return first(type) != nullptr; }
    /// Its body.
    [[nodiscard]] std::optional<Piece> find(Message type) const;

    /// For the body of one of this object's messages, which errors call `name`.
    [[nodiscard]] Cursor cursor(const char* name, const Piece& body) const noexcept {
        return file_->cursor({name, address_}, body.bytes);
    }

    [[nodiscard]] std::size_t bytes_held() const noexcept;

private:
    void read_version_1(const Structure& header);
    void read_version_2(const Structure& header, Cursor prefix);
    void add_messages(ByteSpan bytes);
    void follow_continuations();

    const File* file_;
    std::uint64_t address_;
    bool is_version_1_ = false;
    bool has_creation_order_ = false;
    Piece first_block_;
    std::vector<Piece> further_blocks_;
    std::vector<HeaderMessage> messages_;
};

}  // namespace cistern::format::decode
