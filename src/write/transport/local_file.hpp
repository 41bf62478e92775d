/// \file
/// One rank's own descriptor of a file that several ranks write.
#pragma once

#include "base/sys/uncached_file.hpp"
#include "format/seal/recorder.hpp"

namespace cistern::transport {

struct ByteSpan {
    std::uint64_t start = 0;
    std::uint64_t end = 0;
};

/// Opens a file that another node may have made a moment ago, and waits for it to appear.
/// \throws IoError if it does not, as when the nodes do not share the directory.
[[nodiscard]] sys::File open_shared(const std::filesystem::path& path,
                                    sys::File::Mode mode = sys::File::Mode::update);

/// Free of HDF5 and MPI. The file is opened when it is first needed, so a rank that writes nothing
/// never touches it.
class LocalFile {
public:
    /// If the file `will_be_synced`, its bytes start on their way to the disk as they are written.
    /// If it `will_be_sealed`, they are hashed.
    LocalFile(std::filesystem::path path, bool is_on_other_node, bool will_be_synced,
              bool will_be_sealed)
        : path_(std::move(path)),
          is_on_other_node_(is_on_other_node),
          will_be_synced_(will_be_synced),
          will_be_sealed_(will_be_sealed) {}

    [[nodiscard]] const std::filesystem::path& path() const noexcept { return path_; }
    [[nodiscard]] const sys::File& get();

    /// Lets long runs within `span`, for which rank 0 has allocated disk space, be written through
    /// a mapping.
    void allow_mapping(ByteSpan span) noexcept { mappable_ = span; }

    /// Writes pieces that follow each other in the file.
    void write(ByteSpan run, std::span<const iovec> pieces) { write(run, pieces, recorder_); }

    /// The same for another rank's bytes. They are recorded by themselves, so that the seal does
    /// not depend on when they have arrived.
    void write_forwarded(ByteSpan run, std::span<const iovec> pieces);

    /// Of all that has been written since the last call.
    [[nodiscard]] seal::Extents take_records();

    void stop_recording() noexcept { will_be_sealed_ = false; }

    /// For bytes that this rank writes to the file in other ways.
    [[nodiscard]] seal::Recorder& recorder() noexcept { return recorder_; }

    /// Sees all that other nodes had synced when this file was last closed.
    void read(std::uint64_t address, std::span<std::byte> bytes);

    /// The next use opens the file again.
    void close(bool sync);

private:
    void write(ByteSpan run, std::span<const iovec> pieces, seal::Recorder& recorder);
    void note_dirty(ByteSpan run);

    std::filesystem::path path_;
    bool is_on_other_node_;  ///< Than rank 0, which has made the file.
    bool will_be_synced_;
    bool will_be_sealed_;
    seal::Recorder recorder_;
    seal::Recorder forwarded_;
    sys::File file_;
    ByteSpan dirty_;  ///< Around all that has been written since the last writeback.
    std::uint64_t dirty_bytes_ = 0;
    ByteSpan mappable_;
    std::optional<sys::UncachedFile> reading_;
};

}  // namespace cistern::transport
