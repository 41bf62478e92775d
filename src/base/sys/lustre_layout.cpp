#include "base/sys/lustre_layout.hpp"

#include "base/sys/mount.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <optional>

namespace cistern::sys {
namespace {

using Component = LustreLayout::Component;

/// `lov_user_md_v1`, and `lov_user_md_v3`, which also names a pool.
namespace plain {
constexpr std::uint32_t magic = 0x0bd10bd0;
constexpr std::array<std::uint32_t, 2> magics_with_pool{0x0bd30bd0, 0x0bd50bd0};
constexpr std::size_t pattern_at = 4;
constexpr std::size_t stripe_bytes_at = 24;
constexpr std::size_t count_at = 28;
constexpr std::size_t pool_at = 32;
constexpr std::size_t pool_bytes = 16;

constexpr std::uint32_t default_pattern = 0xffffffff;
constexpr std::uint32_t on_metadata_server = 0x100;
constexpr std::uint32_t overstriped = 0x200;
/// Higher counts are negative: -1 for all targets, -2 for two objects on each, and so on.
constexpr std::uint16_t most_objects = 2000;
}  // namespace plain

/// `lov_comp_md_v1`, whose entries are `lov_comp_md_entry_v1`. Each points to a plain layout.
namespace composite {
constexpr std::array<std::uint32_t, 2> magics{0x0bd60bd0, 0x0bd80bd0};
constexpr std::size_t entry_count_at = 14;
constexpr std::size_t entries_at = 32;
constexpr std::size_t entry_bytes = 48;
constexpr std::size_t flags_at = 4;
constexpr std::size_t start_at = 8;
constexpr std::size_t plain_at = 24;

constexpr std::uint32_t stale = 0x01;
constexpr std::uint32_t extension = 0x40;
constexpr std::uint32_t parity = 0x80;
}  // namespace composite

/// 0 past the end.
template <class Number>
Number field_of(std::string_view bytes, std::size_t offset) {
    Number number = 0;
    if (offset + sizeof number <= bytes.size()) {
        std::memcpy(&number, bytes.data() + offset, sizeof number);
    }
    return number;
}

std::optional<Component> decode_plain_layout(std::string_view bytes) {
    const auto kind = field_of<std::uint32_t>(bytes, 0);
    const bool has_pool = std::ranges::count(plain::magics_with_pool, kind) != 0;
    if ((kind != plain::magic && !has_pool) || bytes.size() < plain::pool_at) {
        return std::nullopt;
    }
    const auto count = field_of<std::uint16_t>(bytes, plain::count_at);
    Component component{.stripe_bytes = field_of<std::uint32_t>(bytes, plain::stripe_bytes_at),
                        .count = count > plain::most_objects ? Component::all_targets : count};
    auto pattern = field_of<std::uint32_t>(bytes, plain::pattern_at);
    pattern = pattern == plain::default_pattern ? 0 : pattern;
    if ((pattern & plain::on_metadata_server) != 0) {
        component.kind = Component::Kind::on_metadata_server;
    } else if ((pattern & plain::overstriped) != 0) {
        component.kind = Component::Kind::overstriped;
    }
    const std::string_view pool = bytes.substr(plain::pool_at, has_pool ? plain::pool_bytes : 0);
    component.pool = pool.substr(0, pool.find('\0'));
    return component;
}

std::optional<Component> decode_component(std::string_view bytes, std::size_t entry_at) {
    const std::size_t plain_at = field_of<std::uint32_t>(bytes, entry_at + composite::plain_at);
    auto component = decode_plain_layout(bytes.substr(std::min(plain_at, bytes.size())));
    if (!component) {
        return std::nullopt;
    }
    component->start = field_of<std::uint64_t>(bytes, entry_at + composite::start_at);
    const auto flags = field_of<std::uint32_t>(bytes, entry_at + composite::flags_at);
    if ((flags & composite::extension) != 0) {
        component->kind = Component::Kind::extension;
        component->stripe_bytes = 0;  // That field holds the size of a step, in KiB.
    } else if ((flags & (composite::stale | composite::parity)) != 0) {
        component->kind = Component::Kind::unwritten;
    }
    return component;
}

}  // namespace

LustreLayout LustreLayout::of(const std::filesystem::path& path) {
    return decode(attribute_of(path, "lustre.lov"));
}

LustreLayout LustreLayout::decode(std::string_view attribute) {
    LustreLayout layout;
    const auto add = [&](const std::optional<Component>& component) {
        if (component) {
            layout.components.push_back(*component);
        }
    };
    layout.is_composite =
        std::ranges::count(composite::magics, field_of<std::uint32_t>(attribute, 0)) != 0;
    if (!layout.is_composite) {
        add(decode_plain_layout(attribute));
        return layout;
    }
    const std::size_t entries = field_of<std::uint16_t>(attribute, composite::entry_count_at);
    for (std::size_t entry = 0; entry < entries; ++entry) {
        add(decode_component(attribute, composite::entries_at + entry * composite::entry_bytes));
    }
    return layout;
}

std::uint64_t LustreLayout::stripe_bytes() const {
    std::uint64_t common = 0;
    std::uint64_t least = 0;
    for (const Component& component : components) {
        const std::uint64_t own = component.stripe_bytes;
        if (component.kind == Component::Kind::on_metadata_server) {
            least = std::max(least, own);  // Its one stripe is all of it.
        } else if (component.kind != Component::Kind::unwritten && own != 0) {
            // Sizes that have no common multiple among Lustre's sizes still share its pages.
            const std::uint64_t multiple = common == 0 ? own : std::lcm(common, own);
            common = multiple <= UINT32_MAX ? multiple : std::max(common, own);
        }
    }
    return common == 0 ? least : std::max(common, (least + common - 1) / common * common);
}

std::int64_t LustreLayout::plain_count() const {
    return is_composite || components.empty() ? 0 : components.front().count;
}

}  // namespace cistern::sys
