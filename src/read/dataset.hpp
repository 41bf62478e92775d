/// \file
/// An open dataset, and what decides how it is read.
#pragma once

#include "hdf5/chunk_index.hpp"
#include "hdf5/image.hpp"
#include "hdf5/storage.hpp"
#include "read/mappings.hpp"

#include <cistern/reader.hpp>

namespace cistern::reader {

class Dataset {
public:
    /// Who moves the bytes.
    enum class Route : std::uint8_t {
        contiguous,  ///< Cistern, from `address()`.
        chunks,      ///< Cistern, chunk by chunk.
        mappings,    ///< Cistern if it can, from the sources of a virtual dataset.
        raw_files,   ///< `H5Dread`, once the external files have been found whole.
        hdf5,        ///< `H5Dread`.
    };

    /// \throws FormatError for extents or storage that cannot be right.
    explicit Dataset(h5::Dataset handle);

    [[nodiscard]] hid_t id() const noexcept { return handle_; }
    [[nodiscard]] const Storage& storage() const noexcept { return storage_; }
    [[nodiscard]] const Shape& shape() const noexcept { return storage_.shape; }

    /// The type in the file, its size, and its native counterpart.
    [[nodiscard]] hid_t stored_type() const noexcept { return stored_type_; }
    [[nodiscard]] std::size_t element_bytes() const noexcept { return element_bytes_; }
    [[nodiscard]] const Type& type() const noexcept { return type_; }
    /// Whether the stored bytes are elements of `type()` as they are.
    [[nodiscard]] bool is_native() const noexcept { return is_native_; }

    [[nodiscard]] Route route() const noexcept { return route_; }
    /// The file that holds the bytes: behind an external link, another one than the `Reader`'s.
    [[nodiscard]] const sys::File& file() const noexcept { return image_->base(); }
    [[nodiscard]] const h5::Image& image() const noexcept { return *image_; }
    [[nodiscard]] std::uint64_t address() const noexcept { return address_; }

    /// Of a chunked dataset. It is opened when first needed.
    [[nodiscard]] h5::ChunkIndex& chunk_index() const;

    /// Of a virtual dataset; likewise.
    [[nodiscard]] const Mappings& mappings() const;

    [[nodiscard]] DatasetInfo info() const;
    [[nodiscard]] std::vector<FilterInfo> filters() const;

    /// The stored form of an element that nobody wrote.
    [[nodiscard]] std::vector<std::byte> fill_value() const;

private:
    [[nodiscard]] h5::Properties creation_properties() const;
    void check_extents() const;
    void check_contiguous() const;
    [[nodiscard]] bool has_known_chunks() const;

    h5::Dataset handle_;
    h5::Datatype stored_type_;
    std::size_t element_bytes_;
    Type type_;
    bool is_native_;
    std::shared_ptr<const h5::Image> image_;
    Storage storage_;
    Route route_ = Route::hdf5;
    std::uint64_t address_ = 0;
    mutable std::optional<h5::ChunkIndex> chunk_index_;
    mutable std::unique_ptr<const Mappings> mappings_;
};

}  // namespace cistern::reader
