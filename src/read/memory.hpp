/// \file
/// The memory that reading takes.
#pragma once

#include "base/scratch.hpp"
#include "base/sys/memory.hpp"

#include <cistern/shape.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace cistern::reader {

using sys::check_memory;

/// Whether an array of `shape` takes more than `limit` bytes, were none of its axes empty.
[[nodiscard]] bool exceeds(const Shape& shape, std::size_t element_bytes, std::uint64_t limit);

}  // namespace cistern::reader
