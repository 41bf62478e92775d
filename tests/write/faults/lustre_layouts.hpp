/// \file
/// Values of Lustre's attribute `lustre.lov`, made from the offsets in its header `lustre_user.h`.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

namespace faults::lustre {

inline constexpr std::uint16_t all_targets = 0xffff;

/// \name Patterns
/// \{
inline constexpr std::uint32_t raid0 = 0x001;
inline constexpr std::uint32_t on_metadata_server = 0x100;
inline constexpr std::uint32_t overstriped = 0x201;
/// \}

/// \name Flags of a component
/// \{
inline constexpr std::uint32_t stale = 0x01;
inline constexpr std::uint32_t instantiated = 0x10;
inline constexpr std::uint32_t extension = 0x40;
/// \}

template <class Number>
void put(std::string& bytes, std::size_t offset, Number number) {
    std::memcpy(bytes.data() + offset, &number, sizeof number);
}

inline std::string plain(std::uint32_t stripe_bytes, std::uint16_t count,
                         std::uint32_t pattern = raid0, const std::string& pool = "") {
    std::string bytes(pool.empty() ? 32 : 48, '\0');
    put(bytes, 0, pool.empty() ? 0x0bd10bd0U : 0x0bd30bd0U);
    put(bytes, 4, pattern);
    put(bytes, 24, stripe_bytes);
    put(bytes, 28, count);
    return bytes.replace(32, pool.size(), pool);
}

struct Component {
    std::string layout;
    std::uint32_t flags = 0;
};

inline std::string composite(const std::vector<Component>& components) {
    std::string bytes(32 + 48 * components.size(), '\0');
    put(bytes, 0, 0x0bd60bd0U);
    put(bytes, 14, static_cast<std::uint16_t>(components.size()));
    for (std::size_t entry = 32; const Component& component : components) {
        put(bytes, entry + 4, component.flags);
        put(bytes, entry + 24, static_cast<std::uint32_t>(bytes.size()));
        bytes += component.layout;
        entry += 48;
    }
    return bytes;
}

}  // namespace faults::lustre
