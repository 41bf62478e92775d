/// \file
/// Copying all of a file but its bulk data. One rank does this.
#pragma once

#include "hdf5/elements.hpp"
#include "write/repack/reduction.hpp"

namespace cistern::repacking {

/// How a dataset is to be stored, and who copies its values.
struct Treatment {
    enum class Values : std::uint8_t {
        elsewhere,  ///< Nobody: they are in other files.
        by_hdf5,    ///< With the structure: they are few, or point into the file.
        by_chunk,   ///< All ranks, afterwards.
    };

    Values values;
    Storage storage;                          ///< Without chunks if it stays as it is.
    std::optional<Reduction> reduction = {};  ///< Only with `by_chunk`.
};

/// Whether the dataset's elements are in other files, and the copy is to hold them itself.
[[nodiscard]] bool merges(const OpenDataset& dataset, const Settings& options);

[[nodiscard]] Treatment treatment_of(const OpenDataset& dataset, const Settings& options);

/// An empty file in memory, with room for the original's user block.
[[nodiscard]] h5::File create_like(hid_t original, const std::filesystem::path& name);
[[nodiscard]] std::uint64_t user_block_bytes(hid_t file);

/// `original` lists the `input`. Returns the datasets whose values are to be copied `by_chunk`.
[[nodiscard]] std::vector<std::string> copy_structure(const Input& input,
                                                      const h5::ListedFile& original, hid_t copy,
                                                      const Settings& options);

/// Compares all that `copy_structure` has copied. \throws FormatError for a difference.
void verify_structure(const Input& input, const h5::ListedFile& original, const Input& copy,
                      const Settings& options);

/// The attributes of the object at `path` that its copy gets beside `record`: all but damaged ones,
/// and a list of subfiles that the copy does not need.
[[nodiscard]] std::vector<std::string> attributes_to_copy(const std::string& path,
                                                          const precision::Notes& record,
                                                          hid_t object, const Settings& options);

/// An object's comment without its `codec::ChunkRecord`, which does not hold for a copy.
[[nodiscard]] std::string users_comment(hid_t object);

/// Runs `work`, and makes its error name the object.
void concerning(const std::string& path, const std::function<void()>& work);

}  // namespace cistern::repacking
