#include "read/stream.hpp"

#include "read/rows.hpp"

#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace cistern::reader {

#ifdef __SSE2__
namespace {

constexpr std::size_t line_bytes = 64;
/// In shorter runs, the broken lines at both ends cost more than the rest gains.
constexpr std::size_t least_run_bytes = 6 * line_bytes;

/// Only whole cache lines are streamed.
void stream_run(const std::byte* from, std::byte* to, std::size_t bytes) {
    const std::size_t head = -reinterpret_cast<std::uintptr_t>(to) % line_bytes;
    const std::size_t tail = bytes - (bytes - head) % line_bytes;
    std::memcpy(to, from, head);
    for (std::size_t at = head; at < tail; at += sizeof(__m128i)) {
        _mm_stream_si128(reinterpret_cast<__m128i*>(to + at),
                         _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + at)));
    }
    std::memcpy(to + tail, from + tail, bytes - tail);
}

}  // namespace
#endif

void stream(const std::byte* from, const layout::View& from_view, std::byte* to,
            const layout::View& to_view) {
#ifdef __SSE2__
    const Rows rows(from_view, to_view);
    if (const std::size_t bytes = rows.run_bytes(to_view.element_bytes); bytes >= least_run_bytes) {
        rows.for_each([&](std::uint64_t from_bytes, std::uint64_t to_bytes) {
            stream_run(from + from_bytes, layout::at(to, to_bytes), bytes);
        });
        _mm_sfence();
        return;
    }
#endif
    layout::copy(from, from_view, to, to_view);
}

}  // namespace cistern::reader
