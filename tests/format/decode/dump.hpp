/// \file
/// All that the decoder says about a file, as JSON. `expected.py` asks libhdf5 for the same.
#pragma once

#include "format/decode/dataset.hpp"

#include <cistern/error.hpp>

namespace test {

namespace decode = cistern::format::decode;

struct DumpOptions {
    /// A larger dataset is described without its values.
    std::uint64_t value_bytes = 4 * cistern::MiB;
    /// Gets an object's error, after which the dump goes on. Without it, the error is thrown.
    std::function<void(const cistern::FormatError&)> on_error = {};
    /// Whether to look up each name, and boxes of chunks, and to throw `std::logic_error` unless
    /// that agrees with the lists. In a damaged file it need not.
    bool checks_lookups = false;
};

[[nodiscard]] std::string dump(const std::shared_ptr<const decode::Source>& source,
                               const DumpOptions& options = {});

/// The same through a file that is open.
[[nodiscard]] std::string dump(const decode::Source& source, const decode::File& file,
                               const DumpOptions& options = {});

/// All of a dataset's stored elements. Nothing if they take more than `most_bytes`, lie in other
/// files or datasets, or need a filter that `codec` lacks.
[[nodiscard]] std::optional<std::vector<std::byte>> stored_elements(const decode::Source& source,
                                                                    const decode::File& file,
                                                                    const decode::Dataset& dataset,
                                                                    std::uint64_t most_bytes);

/// \returns whether finding each of the object's links, attributes and chunks agrees with listing.
[[nodiscard]] bool lookups_agree(const decode::Object& object);

}  // namespace test
