#include "base/codec/shuffle.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <type_traits>

#if defined(__x86_64__)
#include <immintrin.h>
#endif

namespace cistern::codec {
namespace {

enum class To : std::uint8_t { planes, elements };

/// Moves the elements from `first` on. Compilers vectorise this when `Size` is a constant.
template <To Target, class Size>
void transpose_portably(const std::byte* __restrict in, std::byte* __restrict out, Size size,
                        std::size_t first, std::size_t count) {
    for (std::size_t element = first; element < count; ++element) {
        for (std::size_t byte = 0; byte < size; ++byte) {
            if constexpr (Target == To::planes) {
                out[byte * count + element] = in[element * size + byte];
            } else {
                out[element * size + byte] = in[byte * count + element];
            }
        }
    }
}

#if defined(__x86_64__)

/// A template argument would lose the bare type's alignment.
struct Vector {
    __m256i bits;
};

/// Seen as one array of 16 × `Size` bytes per 128-bit lane, a round rotates the bits of every
/// byte's index left by one. So 4 rounds turn (element, byte) into (byte, element), and
/// log2(`Size`) rounds turn it back.
template <int Rounds, std::size_t Size>
[[gnu::target("avx2"), gnu::always_inline]] inline void interleave(std::array<Vector, Size>& rows) {
    if constexpr (Rounds > 0) {
        std::array<Vector, Size> next;
        for (std::size_t i = 0; i < Size / 2; ++i) {
            next[2 * i].bits = _mm256_unpacklo_epi8(rows[i].bits, rows[i + Size / 2].bits);
            next[2 * i + 1].bits = _mm256_unpackhi_epi8(rows[i].bits, rows[i + Size / 2].bits);
        }
        for (std::size_t i = 0; i < Size; ++i) {
            rows[i].bits = next[i].bits;
        }
        interleave<Rounds - 1>(rows);
    }
}

/// Moves 32 elements at a time, 16 in each lane, and returns how many that came to.
template <To Target, std::size_t Size>
[[gnu::target("avx2")]] std::size_t transpose_avx2(const std::byte* in, std::byte* out,
                                                   std::size_t count) {
    std::size_t done = 0;
    for (; done + 32 <= count; done += 32) {
        std::array<Vector, Size> rows;
        if constexpr (Target == To::planes) {
            const auto* elements = reinterpret_cast<const __m128i_u*>(in + done * Size);
            for (std::size_t i = 0; i < Size; ++i) {
                rows[i].bits = _mm256_loadu2_m128i(elements + Size + i, elements + i);
            }
            interleave<4>(rows);
            for (std::size_t i = 0; i < Size; ++i) {
                _mm256_storeu_si256(reinterpret_cast<__m256i_u*>(out + i * count + done),
                                    rows[i].bits);
            }
        } else {
            for (std::size_t i = 0; i < Size; ++i) {
                rows[i].bits =
                    _mm256_loadu_si256(reinterpret_cast<const __m256i_u*>(in + i * count + done));
            }
            interleave<std::countr_zero(Size)>(rows);
            auto* elements = reinterpret_cast<__m128i_u*>(out + done * Size);
            for (std::size_t i = 0; i < Size; ++i) {
                _mm256_storeu2_m128i(elements + Size + i, elements + i, rows[i].bits);
            }
        }
    }
    return done;
}

#endif

template <To Target, std::size_t Size>
void transpose_fixed(const std::byte* in, std::byte* out, std::size_t count) {
    std::size_t done = 0;
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2")) {
        done = transpose_avx2<Target, Size>(in, out, count);
    }
#endif
    transpose_portably<Target>(in, out, std::integral_constant<std::size_t, Size>(), done, count);
}

template <To Target>
void transpose(Input in, Output out, std::size_t size) {
    const std::size_t count = size == 1 ? 0 : in.size() / size;
    std::ranges::copy(in.subspan(count * size), out.subspan(count * size).begin());
    switch (size) {
        case 2:
            return transpose_fixed<Target, 2>(in.data(), out.data(), count);
        case 4:
            return transpose_fixed<Target, 4>(in.data(), out.data(), count);
        case 8:
            return transpose_fixed<Target, 8>(in.data(), out.data(), count);
        case 16:
            return transpose_fixed<Target, 16>(in.data(), out.data(), count);
        default:
            return transpose_portably<Target>(in.data(), out.data(), size, 0, count);
    }
}

}  // namespace

void shuffle(Input in, Output out, std::size_t element_bytes) noexcept {
    transpose<To::planes>(in, out, element_bytes);
}

void unshuffle(Input in, Output out, std::size_t element_bytes) noexcept {
    transpose<To::elements>(in, out, element_bytes);
}

}  // namespace cistern::codec
