/// \file
/// One rank's writes to the shared file, gathered into long runs.
#pragma once

#include "base/scratch.hpp"
#include "write/plan/source.hpp"
#include "write/transport/forwarder.hpp"

namespace cistern::transport {

/// An array in the file, in C order: a chunk, or a contiguous dataset.
struct StoredArray {
    std::uint64_t address = 0;
    Box box;  ///< In the dataset.

    /// From the first to the last byte of a part that has elements.
    [[nodiscard]] ByteSpan span_of(const Box& part, std::size_t element_bytes) const;
};

/// Bytes may be held back until `flush`. No MPI call is made for bytes that `is_local`.
class Output {
public:
    /// `forwarder` is null if every rank writes its own bytes.
    Output(LocalFile& file, Forwarder* forwarder) noexcept : file_(file), forwarder_(forwarder) {}

    [[nodiscard]] bool is_local(ByteSpan range) const {
        return forwarder_ == nullptr || forwarder_->is_local(range);
    }

    /// `bytes` must stay as they are until the next `flush`.
    void write(std::uint64_t address, std::span<const std::byte> bytes);

    /// Writes a part of a block to its place in `array`. The same holds for its memory.
    void write(const StoredArray& array, const plan::SourceBlock& source, const Box& part);

    void flush();

private:
    [[nodiscard]] bool is_full() const noexcept;
    /// Room for bytes that are to be written at `address`.
    std::byte* stage(std::uint64_t address, std::size_t size);

    LocalFile& file_;
    Forwarder* forwarder_;
    ByteSpan run_;
    std::vector<iovec> pieces_;  ///< Of the run.
    Scratch staging_;
    std::size_t staged_ = 0;
};

}  // namespace cistern::transport
