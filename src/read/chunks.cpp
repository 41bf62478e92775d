#include "read/chunks.hpp"

#include "base/failure.hpp"
#include "base/limits.hpp"
#include "base/message.hpp"
#include "read/extent.hpp"
#include "read/fetch.hpp"
#include "read/rows.hpp"

namespace cistern::reader {
namespace {

using layout::View;

/// A larger chunk is not kept from one read to the next.
constexpr std::uint64_t kept_bytes = 4 * MiB;
/// Nor is a larger one without filters, which would not stay in the processor's cache.
constexpr std::uint64_t kept_plain_bytes = 512 * KiB;

class ChunkReader {
public:
    ChunkReader(const Dataset& dataset, const Target& target, DecodedChunk& kept)
        : dataset_(dataset),
          target_(target),
          zero_check_(dataset.chunk_index().zero_check()),
          chunk_(View::dense(dataset.storage().chunk, dataset.element_bytes())),
          chunk_bytes_(chunk_.shape.elements() * chunk_.element_bytes),
          decoded_(chunk_bytes_ <= kept_bytes ? kept : passing_) {}

    /// Delivers `part` of the chunk that starts at `origin`.
    void read(const Box& part, const Shape& origin) {
        const std::optional<h5::ChunkLocation> location = dataset_.chunk_index().find(origin);
        if (!location) {
            fill(part);
        } else if (is_plain(*location) && !zero_check_) {
            read_plain(*location, part, origin);
        } else {
            read_encoded(*location, part, origin);
        }
    }

private:
    [[nodiscard]] bool is_plain(const h5::ChunkLocation& location) const {
        const std::uint64_t all = (std::uint64_t{1} << dataset_.storage().pipeline.size()) - 1;
        return (location.skipped & all) == all;
    }

    void fill(const Box& part) {
        if (fill_value_.empty()) {
            fill_value_ = dataset_.fill_value();
        }
        target_.fill(part, fill_value_);
    }

    void read_plain(const h5::ChunkLocation& location, const Box& part, const Shape& origin) {
        if (location.size != chunk_bytes_) {
            throw FormatError(concat("expected ", chunk_bytes_, " bytes, found ", location.size));
        }
        View stored = chunk_.part(part, origin);
        // Short rows that are spread over most of the chunk: the next read may want the others.
        if (chunk_bytes_ <= kept_plain_bytes && part.shape != chunk_.shape &&
            stored.run_bytes() < long_run_bytes && 2 * stored.span_bytes() > chunk_bytes_) {
            const auto bytes = room_for(decoded_.bytes, location.address, chunk_bytes_);
            keep(origin, [&] { dataset_.file().read(location.address, bytes); });
            target_.put(part, bytes.data(), stored);
            return;
        }
        stored.start_bytes += location.address;
        read_extent(dataset_.file(), stored, part, target_, stored_);
    }

    void read_encoded(const h5::ChunkLocation& location, const Box& part, const Shape& origin) {
        check_sizes(location);
        const std::optional<View> place = target_.verbatim(part);
        if (place && part.shape == chunk_.shape && place->is_dense()) {
            decode(location, {layout::at(target_.base(), place->start_bytes), chunk_bytes_});
            return;
        }
        const std::span<std::byte> bytes = decoded_.bytes.get(chunk_bytes_);
        keep(origin, [&] { decode(location, bytes); });
        target_.put(part, bytes.data(), chunk_.part(part, origin));
    }

    /// Has `load` fill `decoded_`, unless that holds this chunk already.
    template <class Load>
    void keep(const Shape& origin, const Load& load) {
        if (decoded_.origin != origin) {
            decoded_.origin.reset();
            load();
            decoded_.origin = origin;
        }
    }

    /// Bounds the memory that a damaged file can claim.
    void check_sizes(const h5::ChunkLocation& location) const {
        if (chunk_bytes_ > limits::chunk_bytes) {
            throw UnsupportedError(concat("expected a filtered chunk of at most ",
                                          limits::chunk_bytes, " bytes, found ", chunk_bytes_));
        }
        if (location.size > 8 * chunk_bytes_ + 64 * KiB) {
            throw FormatError(
                concat("it claims to store ", chunk_bytes_, " bytes in ", location.size));
        }
    }

    void decode(const h5::ChunkLocation& location, std::span<std::byte> chunk) {
        const std::span<std::byte> stored = room_for(stored_, location.address, location.size);
        dataset_.file().read(location.address, stored);
        if (zero_check_) {
            zero_check_->check(location, stored);
        }
        if (!decoder_) {
            decoder_.emplace();
        }
        decoder_->decode(dataset_.storage().pipeline, {stored, location.skipped}, chunk);
    }

    const Dataset& dataset_;
    const Target& target_;
    std::optional<h5::ZeroCheck> zero_check_;
    View chunk_;
    std::uint64_t chunk_bytes_;
    DecodedChunk passing_;
    DecodedChunk& decoded_;
    Scratch stored_;
    std::optional<codec::Decoder> decoder_;
    std::vector<std::byte> fill_value_;
};

}  // namespace

void read_chunks(const Dataset& dataset, const Target& target, DecodedChunk& decoded) {
    ChunkReader reader(dataset, target, decoded);
    for_each_tile(target.box(), dataset.storage().chunk, [&](const Box& part, const Shape& origin) {
        try {
            reader.read(part, origin);
        } catch (const FormatError&) {
            Failure::current().in(concat("the chunk at ", origin)).raise();
        }
    });
}

}  // namespace cistern::reader
