/// \file
/// A file's headers and groups, read by one rank for all.
#pragma once

#include "base/sys/file.hpp"

#include <string>

namespace cistern::reader {

/// Copies of the start of a file and, if Cistern has laid it out, of the stretch that holds all of
/// its metadata but the large chunk indexes. They only spare reads: all else comes from the file.
class Preload {
public:
    /// Takes two reads, and returns bytes that can be sent to other ranks.
    [[nodiscard]] static std::string read_from(const std::filesystem::path& path);

    explicit Preload(std::string packed);
    Preload(const Preload&) = delete;
    Preload& operator=(const Preload&) = delete;
    ~Preload() = default;

    /// Whether the copies are of this version of a file. Inodes may differ between nodes.
    [[nodiscard]] bool is_of(const sys::Identity& file) const noexcept {
        return file.size == size_ && file.modified_ns == modified_ns_;
    }

    /// Fills `bytes` and returns true if one of the copies has all of them.
    [[nodiscard]] bool read(std::uint64_t address, std::span<std::byte> bytes) const noexcept;

private:
    std::string packed_;
    std::uint64_t size_ = 0;
    std::int64_t modified_ns_ = 0;
    std::uint64_t stretch_address_ = 0;
    std::string_view start_;
    std::string_view stretch_;
};

}  // namespace cistern::reader
