/// \file
/// Files in memory, for the decoder's tests.
#pragma once

#include "format/decode/dump.hpp"
#include "format/sample.hpp"
#include "support/support.hpp"

#include <fstream>

namespace test {

using Content = std::vector<std::byte>;

inline Content content_of(const std::filesystem::path& file) {
    Content content(std::filesystem::file_size(file));
    std::ifstream(file, std::ios::binary)
        .read(reinterpret_cast<char*>(content.data()), std::ssize(content));
    return content;
}

inline Content content_of(const Sample& sample) {
    const std::filesystem::path file = scratch() / "sample.h5";
    sample.write(file);
    return content_of(file);
}

/// The content must outlive it.
inline std::shared_ptr<const decode::Source> source_of(const Content& content) {
    return std::make_shared<decode::MemorySource>(decode::Piece{content});
}

/// Calls `on_read` in place of each system call.
inline std::shared_ptr<const decode::Source> paged_source_of(const Content& content,
                                                             const std::function<void()>& on_read) {
    return std::make_shared<decode::PagedSource>(
        content.size(), [&content, on_read](std::uint64_t position, std::span<std::byte> bytes) {
            on_read();
            std::memcpy(bytes.data(), &content[position], bytes.size());
        });
}

}  // namespace test
