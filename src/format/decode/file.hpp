/// \file
/// An HDF5 file, decoded without libhdf5. `docs/decoder.md` is the guide to this directory, whose
/// files cite the sections of the HDF5 File Format Specification, version 4.0.
///
/// These hold for every function here:
/// - It reads only what it needs, and only through the file's `Source`.
/// - It throws `FormatError` for bytes that are wrong, and `UnsupportedError` for a version or a
///   class that it does not know.
/// - What it returns never changes, so any thread may use that. The `File` must outlive it.
#pragma once

#include "format/decode/superblock.hpp"

#include <typeinfo>

namespace cistern::format::decode {

class File {
public:
    /// A file that is being written may reach past the end that its superblock states.
    enum class End : std::uint8_t { as_stated, of_source };

    /// Reads the superblock and its extension. The write flag is for the caller to judge.
    explicit File(std::shared_ptr<const Source> source, End end = End::as_stated);

    [[nodiscard]] const Superblock& superblock() const noexcept { return superblock_; }
    [[nodiscard]] const Widths& widths() const noexcept { return superblock_.widths; }
    /// No structure lies beyond this address.
    [[nodiscard]] std::uint64_t end() const noexcept { return end_; }
    /// The body of the extension's Shared Message Table message, or no bytes.
    [[nodiscard]] ByteSpan shared_table() const noexcept { return shared_table_.bytes; }

    /// The end of a file with paged free space is a multiple of this. Of any other, it is 1.
    [[nodiscard]] std::uint64_t page_bytes() const;

    /// Where a structure of this size starts in the source, if all of it lies within the file.
    [[nodiscard]] std::uint64_t position_of(const Structure& structure, std::uint64_t size) const {
        structure.require(structure.address <= end_ && size <= end_ - structure.address,
                          "passes the end of the file");
        return superblock_.position + structure.address;
    }

    [[nodiscard]] Piece load(const Structure& structure, std::uint64_t size) const;

    /// For a structure that ends with a checksum, which is tested once for all who ask. It starts
    /// with `signature` and version 0, unless that is empty. The result lies between the two.
    [[nodiscard]] Piece load_checked(const Structure& structure, std::uint64_t size,
                                     std::string_view signature) const;

    [[nodiscard]] Cursor cursor(const Structure& structure, ByteSpan bytes) const noexcept {
        return {structure, bytes, widths()};
    }

    /// The `T` that `make` has returned for this address and `variant`, now or lately.
    /// `T::bytes_held()` says roughly how much memory it takes.
    template <class T, class Make>
    [[nodiscard]] std::shared_ptr<const T> cached(std::uint64_t address, std::uint64_t variant,
                                                  const Make& make) const {
        const Key key{address, variant, &typeid(T)};
        if (const std::shared_ptr<const void> found = cache_.find(key)) {
            return std::static_pointer_cast<const T>(found);
        }
        std::shared_ptr<const T> made = std::make_shared<T>(make());
        cache_.add(key, made, sizeof(T) + made->bytes_held());
        return made;
    }

private:
    struct Key {
        std::uint64_t address;
        std::uint64_t variant;
        const std::type_info* type;

        bool operator==(const Key&) const = default;
    };
    struct KeyHash {
        std::size_t operator()(const Key& key) const noexcept { return key.address + key.variant; }
    };

    void read_extension();

    std::shared_ptr<const Source> source_;
    Superblock superblock_;
    std::uint64_t end_;
    Piece shared_table_;
    mutable Cache<Key, KeyHash> cache_{16 * MiB};
};

/// Ends a walk that comes to the same bytes again and again. The parts of a sound structure do not
/// overlap, so together they are no larger than the file.
class Budget {
public:
    /// `expansion` is for parts that are counted after they have been decompressed.
    explicit Budget(const File& file, std::uint64_t expansion = 1) noexcept
        : left_(std::min(file.end(), unlimited / expansion) * expansion) {}

    void spend(const Structure& part, std::uint64_t bytes) {
        part.require(bytes <= left_, "belongs to a structure that overlaps itself");
        left_ -= bytes;
    }

private:
    std::uint64_t left_;
};

}  // namespace cistern::format::decode
