#include "format/seal/extent.hpp"

#include "base/codec/bytes.hpp"

#include <xxhash.h>
#if __has_include(<xxh_x86dispatch.h>)
#include <xxh_x86dispatch.h>  // Makes the same calls use the processor's widest vectors.
#endif

#include <algorithm>

namespace cistern::seal {
namespace {

/// xxHash returns with the upper halves of the wide registers still in use. Until they are cleared,
/// the thread's plain SSE code, and so the program's own loops, can run three times as slowly.
void leave_wide_registers() noexcept {
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx")) {
        asm volatile("vzeroupper" ::
                         : "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8",
                           "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15");
    }
#endif
}

std::uint64_t as_digest(std::uint64_t hash) noexcept {
    return std::max(hash, Extent::unhashed + 1);
}

}  // namespace

bool Extent::matches(ByteSpan bytes) const noexcept {
    return is_zeros() ? codec::are_zeros(bytes) : digest_of(bytes) == digest;
}

std::uint64_t digest_of(ByteSpan bytes) noexcept {
    const std::uint64_t hash = XXH3_64bits(bytes.data(), bytes.size());
    leave_wide_registers();
    return as_digest(hash);
}

Digester::Digester()
    : state_(XXH3_createState(), [](XXH3_state_t* state) { XXH3_freeState(state); }) {
    if (!state_) {
        throw std::bad_alloc();
    }
    XXH3_64bits_reset(state_.get());
}

void Digester::add(ByteSpan bytes) noexcept {
    XXH3_64bits_update(state_.get(), bytes.data(), bytes.size());
    leave_wide_registers();
}

std::uint64_t Digester::finish() noexcept {
    const std::uint64_t hash = XXH3_64bits_digest(state_.get());
    XXH3_64bits_reset(state_.get());
    return as_digest(hash);
}

}  // namespace cistern::seal
