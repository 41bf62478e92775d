#include "base/codec/noise.hpp"

#include <lz4.h>

#include <array>

namespace cistern::codec {
namespace {

/// Two samples are equal at most 4% more often than by chance. The entropy is then above
/// 7.94 bits, so a Huffman code would save under 1%.
bool is_uniform(Input bytes) {
    // An odd step does not keep in time with rows whose length is a power of two.
    const std::size_t step = (bytes.size() / (2 * noise_sample_bytes)) | 1U;
    std::array<std::size_t, 256> counts{};
    std::size_t samples = 0;
    std::size_t equal_pairs = 0;
    for (std::size_t i = 0; i < bytes.size(); i += step, ++samples) {
        equal_pairs += counts[std::to_integer<std::size_t>(bytes[i])]++;
    }
    const std::size_t pairs = samples * (samples - 1) / 2;
    return equal_pairs * counts.size() * 100 <= pairs * 104;
}

/// LZ4 skips ever faster over bytes in which it finds no match.
bool has_repeats(Input bytes, Output spare) {
    const auto size = static_cast<int>(bytes.size());
    return LZ4_compress_default(reinterpret_cast<const char*>(bytes.data()),
                                reinterpret_cast<char*>(spare.data()), size, size) > 0;
}

}  // namespace

bool is_noise(Input bytes, Output spare) {
    return bytes.size() >= noise_sample_bytes && bytes.size() <= LZ4_MAX_INPUT_SIZE &&
           is_uniform(bytes) && !has_repeats(bytes, spare);
}

}  // namespace cistern::codec
