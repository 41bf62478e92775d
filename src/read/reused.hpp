/// \file
/// Checking that what an iteration reuses is still there, and still the same.
#pragma once

#include "base/sys/file.hpp"
#include "hdf5/reuse_record.hpp"

#include <set>

#include <functional>

namespace cistern::reader {

/// `root` is always the same iteration, or the root of the same file. Paths are normal.
class Reused {
public:
    /// It has at least the entries of the iteration that holds `path`, read when first needed.
    [[nodiscard]] const h5::ReuseRecord& record(hid_t root, const std::string& path);

    /// \throws FormatError if `path` is, or lies within, a reused object that is missing.
    void expect(hid_t root, const std::string& path);

    /// Compares a reused dataset with its record, once for each state of the `file` that holds it.
    /// Any other dataset passes. \throws FormatError
    void verify(hid_t root, const std::string& path, const sys::File& file,
                const std::function<std::uint64_t()>& digest);

    /// Adds an iteration's reused objects of one kind to a sorted list, which lacks those behind
    /// links.
    void complete(hid_t root, H5O_type_t kind, std::vector<std::string>& paths);

private:
    h5::ReuseRecord record_;
    std::set<std::string> read_groups_;
    std::map<std::string, sys::Identity> verified_;
};

}  // namespace cistern::reader
