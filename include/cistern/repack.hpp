/// \file
/// Rewriting a file with other compression.
#pragma once

#include <cistern/options.hpp>

#include <filesystem>
#include <functional>

namespace cistern {

struct RepackOptions {
    Compression compression = {};
    std::optional<bool> checksum = {};  ///< Default: each dataset keeps what it has.
    /// Called now and then, on the ranks that set it, with the fraction of the work that is done.
    std::function<void(double)> progress = {};
    /// Whether the copy takes in the data that the original names by a relative path: the sources
    /// of virtual datasets, external raw files, and what external links lead to. Default: only if
    /// it goes to another directory, from which those paths would lead nowhere, or if the
    /// original has subfiles.
    std::optional<bool> self_contained = {};
    /// Rules with `store_as`, `tolerance`, `significant_bits` and `fill`, for numbers in datasets
    /// that have axes. They change values, so the copy must not replace the original.
    std::vector<DatasetRule> datasets = {};
    /// If it is set, damage is no error: what it has hit is left out of the copy, which must not
    /// replace the original. It is called on rank 0 with the path of each such object, and why.
    std::function<void(const std::string& path, const std::string& reason)> salvage = {};
};

/// Copies any HDF5 file with other filters, keeping every group, dataset, attribute, link,
/// reference and committed type, and the user block. The copy is sealed, synced and compared with
/// the original before it gets the name `to`, which may be `from`. After an error, both are as
/// before.
///
/// Collective, with the same arguments on all ranks, which share the chunks. With `MPI_COMM_NULL`
/// it needs no MPI. Variable-length data passes through the memory of rank 0.
///
/// \throws NotFoundError, FormatError, MissingFilterError, UsageError for a bad setting, and
/// IoError, also if a job is writing `from`.
void repack(MPI_Comm comm, const std::filesystem::path& from, const std::filesystem::path& to,
            const RepackOptions& options);

}  // namespace cistern
