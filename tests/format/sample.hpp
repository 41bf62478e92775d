/// \file
/// A model together with its datasets' elements, which can be stored by `format` or by libhdf5.
#pragma once

#include "format/encode/encode.hpp"

#include <filesystem>
#include <random>

namespace test {

class Sample {
public:
    cistern::format::Model model;

    /// Stores elements, and returns their address.
    std::uint64_t store(std::span<const std::byte> bytes);

    template <class T>
    cistern::format::Object& add(std::string_view path, const std::vector<T>& values) {
        return model.add(path, cistern::format::Dataset{cistern::type_of<T>(),
                                                        {{values.size()}, {}, {}},
                                                        cistern::format::Contiguous{
                                                            store(as_bytes(std::span(values)))}});
    }

    /// Writes the file with `format::encode`, and checks the size and order of its pieces.
    void write(const std::filesystem::path& file) const;

    /// Writes the same through libhdf5. Virtual datasets and dimension scales are not supported.
    void write_with_libhdf5(const std::filesystem::path& file) const;

private:
    std::vector<std::byte> data_ = std::vector<std::byte>(cistern::format::superblock_bytes);
};

[[nodiscard]] cistern::format::Chunked list_of(std::vector<cistern::format::Chunk> chunks);

/// Some types of every kind that a `Writer` offers.
[[nodiscard]] std::vector<cistern::Type> all_kinds_of_types();

/// Groups, datasets and attributes of all kinds. Odd seeds have so many chunked datasets that the
/// nodes of their indices are small.
[[nodiscard]] Sample random_sample(unsigned seed);

}  // namespace test
