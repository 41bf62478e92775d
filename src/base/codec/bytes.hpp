/// \file
/// What the codecs share: views of bytes, a library's state, and the error for a bad stream.
#pragma once

#include "base/scratch.hpp"

#include <cistern/error.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <new>
#include <span>
#include <string>

namespace cistern::codec {

using Input = std::span<const std::byte>;
using Output = std::span<std::byte>;

/// Owns the state of a C library, which `Free` releases.
template <class State, auto Free>
class Owned {
public:
    /// The state, made by `allocate` on first use.
    template <class Allocate>
    [[nodiscard]] State* get(Allocate allocate) {
        if (!state_) {
            state_.reset(allocate());
        }
        if (!state_) {
            throw std::bad_alloc();
        }
        return state_.get();
    }

private:
    struct Release {
        void operator()(State* state) const noexcept { Free(state); }
    };
    std::unique_ptr<State, Release> state_;
};

[[nodiscard]] inline bool are_zeros(Input bytes) noexcept {
    // The first byte is 0, and each is like the next.
    return bytes.empty() || (bytes[0] == std::byte{0} &&
                             std::memcmp(bytes.data(), bytes.data() + 1, bytes.size() - 1) == 0);
}

/// Fills `field` with a number, most significant byte first.
inline void put_big_endian(std::uint64_t value, Output field) noexcept {
    for (std::size_t i = field.size(); i-- > 0; value >>= 8U) {
        field[i] = static_cast<std::byte>(value);
    }
}

[[nodiscard]] inline std::uint64_t get_big_endian(Input field) noexcept {
    std::uint64_t value = 0;
    for (const std::byte byte : field) {
        value = value << 8U | std::to_integer<std::uint64_t>(byte);
    }
    return value;
}

[[noreturn]] inline void throw_damaged(const std::string& codec) {
    throw FormatError("a chunk's " + codec + " stream is damaged");
}

}  // namespace cistern::codec
