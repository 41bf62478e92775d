/// \file
/// What making a dataset smaller does to its stored chunks.
#pragma once

#include "base/codec/chunk_record.hpp"
#include "base/codec/pipeline.hpp"
#include "base/scratch.hpp"
#include "base/sys/uncached_file.hpp"
#include "write/engine/round.hpp"

namespace cistern::engine::direct {

class Cutter {
public:
    enum class Effect : std::uint8_t { none, cleared, dropped };

    /// The update's dataset goes from the shape `before` to `update.resized`. Its chunks lie in
    /// `file`.
    Cutter(const Update& update, const Shape& before, const std::filesystem::path& file)
        : update_(update), before_(before), after_(*update.resized), path_(file) {}

    /// Given a chunk that is not affected, the next position in C order at which one may be. Unset
    /// if no axis gets shorter.
    [[nodiscard]] std::optional<Shape> next_edge(Shape origin) const;

    [[nodiscard]] Effect effect_on(const Shape& origin) const;

    /// The stored form of a chunk with zeros past the new edge. Valid until the next call.
    [[nodiscard]] codec::Encoded clear(const Shape& origin, const codec::ChunkLocation& chunk);

private:
    const Update& update_;
    const Shape& before_;
    const Shape& after_;
    const std::filesystem::path& path_;
    std::optional<sys::UncachedFile> file_;
    Scratch stored_;
    Scratch old_;
    codec::Decoder decoder_;
    codec::Encoder encoder_;
};

}  // namespace cistern::engine::direct
