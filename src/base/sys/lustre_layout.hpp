/// \file
/// The layout of a file or directory on Lustre, as its attribute `lustre.lov` gives it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace cistern::sys {

/// A plain layout has one component. A composite one has several, for successive ranges of the
/// file or for its mirrors.
struct LustreLayout {
    struct Component {
        enum class Kind : std::uint8_t {
            striped,      ///< Over objects on different storage targets.
            overstriped,  ///< Several objects may share a target.
            on_metadata_server,
            extension,  ///< Room into which the component before it grows. It never holds data.
            unwritten,  ///< A stale mirror, or parity, which no ordinary write reaches.
        };
        static constexpr std::int64_t all_targets = -1;

        Kind kind = Kind::striped;
        std::uint64_t start = 0;
        std::uint64_t stripe_bytes = 0;  ///< 0 if it is left open.
        std::int64_t count = 0;          ///< Of objects; 0 if it is left open.
        std::string pool = {};

        friend bool operator==(const Component&, const Component&) = default;
    };

    /// Has no components if there is no such attribute, or one of a kind that is not known.
    [[nodiscard]] static LustreLayout of(const std::filesystem::path& path);
    [[nodiscard]] static LustreLayout decode(std::string_view attribute);

    /// A size at whose multiples a file is cut between stripes, and not within the part on the
    /// metadata server, which has a single lock. 0 if the layout names no size.
    [[nodiscard]] std::uint64_t stripe_bytes() const;

    /// The count of a plain layout, and else 0. Stripe k then lies on object k modulo this.
    [[nodiscard]] std::int64_t plain_count() const;

    friend bool operator==(const LustreLayout&, const LustreLayout&) = default;

    bool is_composite = false;
    std::vector<Component> components;
};

}  // namespace cistern::sys
