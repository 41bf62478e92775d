/// \file
/// One version of a file on disk, and noticing that it has changed.
#pragma once

#include "format/seal/checked_file.hpp"
#include "format/seal/checked_source.hpp"
#include "read/open_files.hpp"
#include "read/preload.hpp"

#include <atomic>
#include <chrono>

namespace cistern::reader {

/// If the file has a journal, this is its last commit. Any thread may use it.
///
/// Bytes count only if the file has its first size and time after they were read. So all that is
/// kept in memory is of one version, and is never wrong.
class DiskFile {
public:
    /// A `preload` of this very version of the file takes the place of reads from it.
    /// \throws NotFoundError, IoError, FormatError
    DiskFile(const std::filesystem::path& path, std::shared_ptr<OpenFiles> open_files,
             std::shared_ptr<const Preload> preload = {},
             seal::Trust trust = seal::Trust::everything);
    DiskFile(const DiskFile&) = delete;
    DiskFile& operator=(const DiskFile&) = delete;
    ~DiskFile() { open_files_->close(serial_); }

    /// Absolute, in case the program changes its directory.
    [[nodiscard]] const std::filesystem::path& path() const noexcept { return path_; }
    [[nodiscard]] const sys::Identity& identity() const noexcept { return identity_; }
    [[nodiscard]] std::uint64_t size() const noexcept { return size_; }
    /// Whether all ranks have opened it together.
    [[nodiscard]] bool has_preload() const noexcept { return preload_ != nullptr; }
    /// No other object of this class has had it.
    [[nodiscard]] std::uint64_t serial() const noexcept { return serial_; }

    /// It counts as unsealed if everything is trusted.
    [[nodiscard]] const seal::Seal& seal() const noexcept { return seal_; }
    /// Its bytes as they are, for as long as this object lives.
    [[nodiscard]] const std::shared_ptr<const format::decode::Source>& pages() const noexcept {
        return pages_;
    }

    /// Calls `work` with a `seal::CheckedFile`, from which it may read.
    /// \throws ChangedError if the file has changed by then, whatever `work` has made of that.
    template <class Work>
    void read_with(const Work& work) const {
        with_file([&](const sys::File& file) { work(seal::CheckedFile(file, seal_.table.get())); });
    }

    /// Fills `bytes`, unchecked, from the preload if that has them.
    void read(std::uint64_t position, std::span<std::byte> bytes) const;

    /// \name Each throws a `ChangedError`
    /// \{
    void check_unchanged() const { check_unchanged(*descriptor()); }
    /// The same, unless that was done a moment ago: in less time than any commit takes. It is for
    /// calls that may need no system call otherwise.
    void check_lately_unchanged() const;
    /// Whether `path()` still leads to this version.
    void check_still_named() const;
    /// \}

    /// Makes it the last to be closed for room.
    void keep_open() const { static_cast<void>(open_files_->find(serial_)); }

private:
    using Clock = std::chrono::steady_clock;

    template <class Work>
    void with_file(const Work& work) const {
        const Descriptor file = descriptor();
        try {
            work(*file);
        } catch (const Error&) {
            check_unchanged(*file);
            throw;
        }
        check_unchanged(*file);
    }

    /// If it was closed to make room, it is opened again.
    [[nodiscard]] Descriptor descriptor() const;
    void check_unchanged(const sys::File& file) const;
    void check_identity(const sys::Identity& found) const;

    std::shared_ptr<OpenFiles> open_files_;
    std::uint64_t serial_;
    std::filesystem::path path_;
    sys::Identity identity_;
    std::uint64_t size_ = 0;
    std::shared_ptr<const Preload> preload_;
    std::shared_ptr<const format::decode::Source> pages_;
    seal::Seal seal_;
    mutable std::atomic<Clock::time_point> last_check_ = Clock::now();
};

}  // namespace cistern::reader
