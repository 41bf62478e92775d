/// \file
/// This machine's memory.
#pragma once

#include <cstddef>
#include <cstdint>

namespace cistern::sys {

[[nodiscard]] std::size_t page_bytes() noexcept;

/// \throws IoError if the machine cannot hold so many elements. Asking for them might succeed, and
/// get the process killed when it fills them.
void check_memory(std::uint64_t count, std::size_t element_bytes);

}  // namespace cistern::sys
