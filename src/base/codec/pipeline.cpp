#include "base/codec/pipeline.hpp"

#include "base/codec/codec.hpp"
#include "base/codec/fletcher32.hpp"
#include "base/codec/shuffle.hpp"
#include "base/message.hpp"

#include <algorithm>
#include <array>
#include <map>

namespace cistern::codec {
namespace {

/// The codecs met so far, and two buffers between which a chunk goes back and forth.
class Workspace {
public:
    [[nodiscard]] Codec& codec(int filter_id) {
        std::unique_ptr<Codec>& codec = codecs_[filter_id];
        if (!codec) {
            codec = make_codec(filter_id);
        }
        return *codec;
    }

    /// A buffer other than the one that the last call gave.
    [[nodiscard]] Output next_buffer(std::size_t size) {
        last_ = 1 - last_;
        return buffers_[last_].get(size);
    }

    /// Starts each chunk on the same buffer, so that each buffer has one role and one size.
    void start(const Pipeline& pipeline) {
        if (!is_supported(pipeline)) {
            throw MissingFilterError("Cistern's own codecs cannot run this filter pipeline");
        }
        last_ = 0;
    }

private:
    std::map<int, std::unique_ptr<Codec>> codecs_;
    std::array<Scratch, 2> buffers_;
    std::size_t last_ = 0;
};

bool is_skipped(std::uint32_t mask, std::size_t index) { return (mask >> index & 1U) != 0; }

bool is_codec(const Filter& filter) {
    return filter.id != id::shuffle && filter.id != id::fletcher32;
}

/// The size of a chunk where it enters filter `index`, which no codec precedes.
std::size_t size_before(const Pipeline& pipeline, std::uint32_t skipped, std::size_t index,
                        std::size_t size) {
    for (std::size_t k = 0; k < index; ++k) {
        if (pipeline[k].id == id::fletcher32 && !is_skipped(skipped, k)) {
            size += checksum_bytes;
        }
    }
    return size;
}

void expect_size(std::optional<std::size_t> found, std::size_t expected) {
    if (found != expected) {
        throw FormatError(concat("a chunk is damaged: expected ", expected, " bytes, found ",
                                 found ? std::to_string(*found) : "more"));
    }
}

}  // namespace

struct Encoder::State : Workspace {
    Encoded run(const Pipeline& pipeline, Input bytes, bool may_shrink) {
        start(pipeline);
        Output buffer;  // Where `bytes` lie, once they are ours; it has room for a checksum.
        std::size_t planes = 1;
        for (const Filter& filter : pipeline) {
            std::size_t size = bytes.size();
            if (filter.id == id::shuffle) {
                planes = filter.parameters[0];
                buffer = next_buffer(size + checksum_bytes);
                shuffle(bytes, buffer.first(size), planes);
            } else if (filter.id == id::fletcher32) {
                size += checksum_bytes;
                if (buffer.size() < size) {
                    buffer = next_buffer(size);
                    std::ranges::copy(bytes, buffer.begin());
                }
                append_fletcher32(buffer.first(size));
            } else {
                Codec& compressor = codec(filter.id);
                buffer = next_buffer(compressor.bound(size) + checksum_bytes);
                size = may_shrink ? compressor.compress(bytes, buffer, filter.parameters, planes)
                                  : compressor.store(bytes, buffer);
            }
            bytes = buffer.first(size);
        }
        return {bytes};
    }
};

Encoder::Encoder() : state_(std::make_unique<State>()) {}
Encoder::~Encoder() = default;

Encoded Encoder::encode(const Pipeline& pipeline, std::span<const std::byte> chunk) {
    return state_->run(pipeline, chunk, true);
}

Encoded Encoder::store(const Pipeline& pipeline, std::span<const std::byte> chunk) {
    return state_->run(pipeline, chunk, false);
}

struct Decoder::State : Workspace {};

Decoder::Decoder() : state_(std::make_unique<State>()) {}
Decoder::~Decoder() = default;

void Decoder::decode(const Pipeline& pipeline, const Encoded& stored, std::span<std::byte> chunk) {
    state_->start(pipeline);
    std::size_t first = 0;  // The filter that is undone last, which can fill `chunk` itself.
    while (first < pipeline.size() && is_skipped(stored.skipped, first)) {
        ++first;
    }
    const auto buffer_for = [&](std::size_t k, std::size_t size) {
        return k == first && size == chunk.size() ? chunk : state_->next_buffer(size);
    };

    Input bytes = stored.bytes;
    for (std::size_t k = pipeline.size(); k-- > first;) {
        const Filter& filter = pipeline[k];
        if (is_skipped(stored.skipped, k)) {
            continue;
        }
        if (is_codec(filter)) {
            const Output out =
                buffer_for(k, size_before(pipeline, stored.skipped, k, chunk.size()));
            expect_size(state_->codec(filter.id).decompress(bytes, out), out.size());
            bytes = out;
        } else if (filter.id == id::shuffle) {
            const Output out = buffer_for(k, bytes.size());
            unshuffle(bytes, out, filter.parameters[0]);
            bytes = out;
        } else {
            bytes = verify(bytes);
        }
    }
    expect_size(bytes.size(), chunk.size());
    if (bytes.data() != chunk.data()) {
        std::ranges::copy(bytes, chunk.begin());
    }
}

}  // namespace cistern::codec
