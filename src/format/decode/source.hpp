/// \file
/// The decoder's only way to a file's bytes.
#pragma once

#include "base/limits.hpp"
#include "format/decode/cache.hpp"

#include <functional>
#include <span>
#include <vector>

namespace cistern::format::decode {

using ByteSpan = std::span<const std::byte>;

/// Bytes that never change, with a share in the memory that holds them. Cheap to copy.
struct Piece {
    ByteSpan bytes = {};
    std::shared_ptr<const void> owner = {};

    /// \pre `part` lies within `bytes`.
    [[nodiscard]] Piece with(ByteSpan part) const { return {part, owner}; }
};

[[nodiscard]] Piece make_piece(std::vector<std::byte> bytes);

/// The decoder asks only for the structures that it uses, so reading ahead is up to the source.
/// Any thread may call it, and what it throws reaches the decoder's caller unchanged.
class Source {
public:
    Source() = default;
    Source(const Source&) = delete;
    Source& operator=(const Source&) = delete;
    virtual ~Source() = default;

    [[nodiscard]] virtual std::uint64_t size() const noexcept = 0;

    /// \pre The range lies within `size()`.
    [[nodiscard]] virtual Piece load(std::uint64_t position, std::size_t count) const = 0;
};

/// A file that lies in memory.
class MemorySource final : public Source {
public:
    explicit MemorySource(Piece file) noexcept : file_(std::move(file)) {}

    [[nodiscard]] std::uint64_t size() const noexcept override { return file_.bytes.size(); }
    [[nodiscard]] Piece load(std::uint64_t position, std::size_t count) const override {
        return file_.with(file_.bytes.subspan(position, count));
    }

private:
    Piece file_;
};

/// Reads whole pages and keeps the latest, so that neighbouring structures cost one system call.
class PagedSource final : public Source {
public:
    static constexpr std::size_t page_bytes = 8 * KiB;

    /// Fills all of `bytes`, or throws. Several threads may be in it at once.
    using Read = std::function<void(std::uint64_t position, std::span<std::byte> bytes)>;

    PagedSource(std::uint64_t size, Read read) : size_(size), read_(std::move(read)) {}

    [[nodiscard]] std::uint64_t size() const noexcept override { return size_; }
    [[nodiscard]] Piece load(std::uint64_t position, std::size_t count) const override;

private:
    [[nodiscard]] Piece read(std::uint64_t position, std::size_t count) const;
    /// From `position` to the end of its page.
    [[nodiscard]] Piece rest_of_page(std::uint64_t position) const;

    std::uint64_t size_;
    Read read_;
    mutable Cache<std::uint64_t> pages_{16 * MiB};  ///< By position.
};

}  // namespace cistern::format::decode
