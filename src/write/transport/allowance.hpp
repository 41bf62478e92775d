/// \file
/// A limit on the memory that a rank holds for a background commit.
#pragma once

#include <cstdint>

namespace cistern::transport {

class Allowance {
public:
    Allowance() = default;
    explicit Allowance(std::uint64_t bytes) noexcept : left_(bytes) {}

    /// Counts `bytes` as used, and returns true, if that many are left.
    [[nodiscard]] bool take(std::uint64_t bytes) noexcept {
        const bool fits = bytes <= left_;
        left_ -= fits ? bytes : 0;
        return fits;
    }

private:
    std::uint64_t left_ = 0;
};

}  // namespace cistern::transport
