/// \file
/// A name in a group, and the Link message (specification IV.A.2.g).
#pragma once

#include "format/decode/file.hpp"

#include <optional>

namespace cistern::format::decode {

struct Link {
    enum class Kind : std::uint8_t { hard, soft, external, user_defined };

    Kind kind = Kind::hard;
    std::string_view name = {};
    std::uint64_t address = no_address;  ///< Of a hard link's object.
    std::string_view file = {};          ///< Of an external link.
    std::string_view path = {};          ///< Of a soft or an external link.
    std::optional<std::uint64_t> creation_order = {};
    std::shared_ptr<const void> owner = {};  ///< Keeps the texts alive.
};

/// `group` is the address that errors name.
[[nodiscard]] Link read_link(const File& file, std::uint64_t group, const Piece& body);

}  // namespace cistern::format::decode
