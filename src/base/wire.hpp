/// \file
/// The compact form in which ranks send each other descriptions. It never reaches a file.
#pragma once

#include <cistern/type.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace cistern {

/// Byte strings, one per rank, in one allocation.
class RankBuffers {
public:
    RankBuffers() = default;
    /// Room for buffers of these sizes.
    explicit RankBuffers(const std::vector<std::uint64_t>& sizes);

    void push_back(std::string_view buffer);

    [[nodiscard]] std::size_t size() const noexcept { return starts_.size() - 1; }
    [[nodiscard]] std::string_view operator[](std::size_t index) const noexcept {
        return {bytes_.data() + starts_[index], starts_[index + 1] - starts_[index]};
    }
    [[nodiscard]] char* data() noexcept { return bytes_.data(); }
    [[nodiscard]] const char* data() const noexcept { return bytes_.data(); }
    /// Where each buffer starts, and where the last one ends.
    [[nodiscard]] const std::vector<std::uint64_t>& starts() const noexcept { return starts_; }

private:
    std::string bytes_;
    std::vector<std::uint64_t> starts_{0};
};

class Packer {
public:
    /// Seven bits to a byte, so that small numbers take one.
    Packer& number(std::uint64_t value) {
        for (; value >= 0x80; value >>= 7U) {
            bytes_ += static_cast<char>(value | 0x80U);
        }
        bytes_ += static_cast<char>(value);
        return *this;
    }
    Packer& flag(bool value) { return number(value ? 1 : 0); }
    template <class Enum>
    Packer& choice(Enum value) {
        return number(static_cast<std::uint64_t>(value));
    }
    Packer& text(std::string_view value);
    Packer& shape(const Shape& value);
    /// \pre `is_writable(value)`
    Packer& type(const Type& value);

    [[nodiscard]] const std::string& bytes() const noexcept { return bytes_; }
    [[nodiscard]] std::string take() noexcept { return std::move(bytes_); }

private:
    std::string bytes_;
};

/// Reads what a `Packer` wrote, in the same order.
class Unpacker {
public:
    explicit Unpacker(std::string_view bytes) noexcept : rest_(bytes) {}

    [[nodiscard]] bool at_end() const noexcept { return rest_.empty(); }

    std::uint64_t number() noexcept {
        std::uint64_t value = 0;
        for (unsigned shift = 0;; shift += 7) {
            const auto byte = static_cast<std::uint8_t>(rest_.front());
            rest_.remove_prefix(1);
            value |= std::uint64_t{byte & 0x7fU} << shift;
            if (byte < 0x80) {
                return value;
            }
        }
    }
    bool flag() noexcept { return number() != 0; }
    template <class Enum>
    Enum choice() noexcept {
        return static_cast<Enum>(number());
    }
    std::string_view text() noexcept;
    Shape shape();
    Type type();

private:
    std::string_view rest_;
};

}  // namespace cistern
