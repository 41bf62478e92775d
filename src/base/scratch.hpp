/// \file
/// Working memory.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <span>

namespace cistern {

/// A buffer that only grows, and whose pages are not touched before they are used.
class Scratch {
public:
    /// The first `size` bytes. Their contents are lost if the buffer has to grow.
    [[nodiscard]] std::span<std::byte> get(std::size_t size) {
        if (!bytes_ || size > capacity_) {
            grow(size);
        }
        return {bytes_.get(), size};
    }

private:
    struct Free {
        void operator()(std::byte* bytes) const noexcept { std::free(bytes); }
    };

    void grow(std::size_t size);

    std::unique_ptr<std::byte, Free> bytes_;
    std::size_t capacity_ = 0;
};

}  // namespace cistern
