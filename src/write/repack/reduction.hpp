/// \file
/// What the rules of a repack do to the values of one dataset.
#pragma once

#include "hdf5/elements.hpp"
#include "write/precision/conversion.hpp"
#include "write/precision/notes.hpp"
#include "write/repack/input.hpp"
#include "write/repack/settings.hpp"

namespace cistern::repacking {

class Reduction {
public:
    /// Nothing if the rules leave the dataset's values as they are.
    /// \throws UsageError for settings that do not suit its type.
    [[nodiscard]] static std::optional<Reduction> of(const OpenDataset& dataset,
                                                     const Settings& options);

    /// The copy's type, which has this machine's byte order, and its fill value.
    [[nodiscard]] const Type& type() const noexcept { return type_; }
    [[nodiscard]] const std::vector<std::byte>& fill() const noexcept { return fill_; }
    /// The attributes that the copy gets, in place of any that have these names.
    [[nodiscard]] const precision::Notes& record() const noexcept { return record_; }

    /// Puts the original's `stored` elements, which are packed, into `view` of `out`.
    /// \throws UsageError for a value that does not fit.
    void apply(const std::byte* stored, std::byte* out, const layout::View& view) const;

private:
    Reduction(const OpenDataset& dataset, const precision::Form& form,
              const precision::Notes& notes);

    Type given_;
    Type type_;
    std::size_t stored_bytes_;  ///< Of an element of the original.
    std::vector<std::byte> fill_;
    /// The original's fill value and the copy's, in the given type, if one replaces the other.
    std::vector<std::byte> old_marker_;
    std::vector<std::byte> new_marker_;
    precision::Notes record_;
    Converter to_native_;                                      ///< Empty if the original is.
    std::shared_ptr<const precision::Conversion> conversion_;  ///< Null if only `fill` changes.
};

/// Of the datasets that are not plain data, by the path that HDF5 gives for them when they are
/// open.
[[nodiscard]] std::map<std::string, precision::Role> roles_in(const h5::ListedFile& file);

/// The `record` of the object at `path`, if that is a dataset with a reduction; otherwise empty.
[[nodiscard]] precision::Notes record_for(const Input& original, const std::string& path,
                                          const Settings& options);

/// The names of an object's attributes, in their order, without those of `record`.
[[nodiscard]] std::vector<std::string> attributes_beside(const precision::Notes& record,
                                                         hid_t object);

/// \throws UsageError for rules with other settings than those that change values, and for any
/// rule if the copy would replace the original.
void check_rules(const RepackOptions& options, const std::filesystem::path& from,
                 const std::filesystem::path& to);

}  // namespace cistern::repacking
