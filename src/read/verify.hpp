/// \file
/// Reading all that is stored, of whatever type, only to learn whether it is damaged. Each function
/// throws as the `Reader` does.
#pragma once

#include "read/tree.hpp"

namespace cistern::reader {

void verify_values(const Reader& reader, std::string_view name, const Box& box);
void verify_values(const Dataset& dataset);

void verify_attributes(const Reader& reader, std::string_view path);
/// Passes over those of a type that Cistern does not know.
void verify_attributes(const Entry& entry);

/// An object's attributes and, if they are of variable length, its values.
void verify_heap(const Entry& entry);

/// Bytes of sealed files that some objects need. Checking them takes no decoding.
class SealedBytes {
public:
    /// The files must outlive this.
    using ByFile = std::map<const File*, FileRanges>;

    /// Adds the stored values of a dataset, or of a virtual one's sources. Returns false if that
    /// leaves some out, as those in files without a seal.
    bool add(const Dataset& dataset);

    /// Adds the values of all datasets that hard links lead to from `top`, and verifies all else of
    /// these objects.
    void add_all_below(decode::Place top);

    /// Adds all that the file's seal covers.
    void add(const File& file);

    [[nodiscard]] const ByFile& ranges() const noexcept { return ranges_; }

    /// Reads them, on all threads that their `Reader`s may use. Lists only files with damage.
    [[nodiscard]] ByFile find_damage() const;

private:
    ByFile ranges_;
};

/// The part of `ranges` that is damaged. \pre The file is sealed.
[[nodiscard]] FileRanges find_damage(const File& file, std::span<const FileRange> ranges);

/// \throws FormatError, which names the first damaged bytes, unless there are none.
void expect_no_damage(const SealedBytes::ByFile& damage);

/// Says in words which elements of the dataset are hit; empty if none is.
[[nodiscard]] std::string describe_damage(const Dataset& dataset,
                                          const SealedBytes::ByFile& damage);

}  // namespace cistern::reader
