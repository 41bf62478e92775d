/// \file
/// What rank 0 must do before any rank writes raw data to a file that has contents.
#pragma once

#include "format/journal/journal.hpp"
#include "format/seal/change.hpp"
#include "format/seal/recorder.hpp"
#include "write/plan/round.hpp"

namespace cistern::engine::direct {

/// Collects a round's ranges, so that the journal is written, and synced, once for all of them.
/// The seal learns of them too.
class Overwrites {
public:
    Overwrites(const sys::File& file, journal::Journal* journal, seal::Change& change,
               seal::Recorder& recorder)
        : file_(file), journal_(journal), change_(change), recorder_(recorder) {}

    /// `range` gets new contents after the next `flush`.
    void add(FileRange range);

    /// The same for what the update's blocks cover of the contiguous dataset at `address`.
    void add_blocks(const plan::Update& update, std::uint64_t address);

    /// The same for one of its unfiltered chunks.
    void add_blocks(const plan::Update& update, std::uint64_t address, const Shape& chunk_offset);

    /// The next `flush` fills `range`, which has been added, with zeros.
    void clear(FileRange range) { to_clear_.add(range); }

    void flush();

private:
    void announce(FileRange range);
    /// From the first to the last byte of `part`, in an array that holds `stored` in C order.
    void add_part(std::uint64_t address, const Box& stored, const Box& part,
                  std::size_t element_bytes);

    const sys::File& file_;
    journal::Journal* journal_;
    seal::Change& change_;
    seal::Recorder& recorder_;
    FileRanges to_clear_;
    /// Each with the smallest box around its blocks.
    std::map<std::shared_ptr<const layout::Decomposition>, Box> bounds_;
};

}  // namespace cistern::engine::direct
