/// \file
/// The option `dimensions`. It is a plain list, so it has no line in the tables of `options.hpp`.
#pragma once

#include "base/wire.hpp"
#include "write/config/document.hpp"

namespace cistern::config {

/// Like the classes of `values.hpp`.
struct AxisNames {
    static constexpr std::string_view key = "dimensions";

    [[nodiscard]] static std::string describe();
    [[nodiscard]] static std::optional<std::vector<std::string>> read(const Node& node);
    static void check(const std::vector<std::string>& names);
};

/// As in `{"y", "x"}`.
[[nodiscard]] std::string quote_names(const std::vector<std::string>& names);

void pack_names(Packer& out, const std::vector<std::string>& names);
[[nodiscard]] std::vector<std::string> unpack_names(Unpacker& in);

}  // namespace cistern::config
