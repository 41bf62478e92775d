/// \file
/// A dataset that has been looked up, and what decides how it is read.
#pragma once

#include "format/decode/chunk_index.hpp"
#include "format/decode/recorded_chunks.hpp"
#include "read/convert.hpp"

#include <cistern/reader.hpp>

namespace cistern::reader {

class Mappings;

/// The fill value that a dataset's creator has chosen, as an element of its native `type`. Empty
/// for zeros, and for a type that cannot be written.
[[nodiscard]] std::vector<std::byte> chosen_fill(const decode::File& file,
                                                 const decode::Dataset& dataset, const Type& type);

/// Any thread may use it.
class Dataset {
public:
    /// `object` must outlive it. \throws FormatError for extents or storage that cannot be right.
    explicit Dataset(const decode::Object& object);
    /// A column of a history, without the rows that it has gained since it had `rows`.
    Dataset(const decode::Object& object, std::uint64_t rows);
    Dataset(const Dataset&) = delete;
    Dataset& operator=(const Dataset&) = delete;
    ~Dataset();

    [[nodiscard]] const decode::Object& object() const noexcept { return object_; }
    [[nodiscard]] const decode::Dataset& stored() const noexcept { return stored_; }
    /// The file that has it: behind an external link, another one than the `Reader`'s.
    [[nodiscard]] const File& file() const noexcept { return file_of(object_); }

    [[nodiscard]] const Shape& shape() const noexcept { return stored_.space.shape; }
    [[nodiscard]] Box whole() const { return {Shape::filled(shape().size(), 0), shape()}; }

    /// The type in the file, its size, and its native counterpart.
    [[nodiscard]] const decode::Datatype& stored_type() const noexcept { return stored_.type; }
    [[nodiscard]] std::size_t element_bytes() const noexcept { return stored_.type.size; }
    [[nodiscard]] const Type& type() const noexcept { return type_; }
    /// Whether the stored bytes are elements of `type()` as they are.
    [[nodiscard]] bool is_native() const noexcept { return is_native_; }

    /// Null if it has another one.
    template <class Layout>
    [[nodiscard]] const Layout* layout() const noexcept {
        return std::get_if<Layout>(&stored_.layout);
    }
    [[nodiscard]] const Pipeline& pipeline() const noexcept { return stored_.filters.pipeline; }

    /// Of a chunked dataset.
    [[nodiscard]] const decode::ChunkIndex& chunks() const;
    /// As `decode::check_recorded_chunks`, which it calls once.
    [[nodiscard]] const std::optional<codec::ZeroCheck>& check_record() const;
    /// Of a virtual dataset.
    [[nodiscard]] const Mappings& mappings() const;

    /// Without its `fill`.
    [[nodiscard]] Storage storage() const;
    [[nodiscard]] DatasetInfo info() const;
    [[nodiscard]] std::vector<FilterInfo> filters() const;
    [[nodiscard]] std::uint64_t stored_bytes() const;

    /// The stored form of an element that nobody wrote.
    [[nodiscard]] std::vector<std::byte> fill_value() const;
    [[nodiscard]] std::vector<std::byte> chosen_fill() const {
        return reader::chosen_fill(file(), stored_, type_);
    }

private:
    void check_extents() const;

    const decode::Object& object_;
    decode::Dataset stored_;
    Type type_;
    bool is_native_;
    Lazy<decode::ChunkIndex> chunks_;
    Lazy<std::optional<codec::ZeroCheck>> zero_check_;
    Lazy<Mappings> mappings_;
    Lazy<std::uint64_t> chunk_bytes_;  ///< Of all that are stored.
};

}  // namespace cistern::reader
