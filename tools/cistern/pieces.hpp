/// \file
/// Walking through a dataset of any size in bounded memory.
#pragma once

#include <cistern/reader.hpp>

namespace cistern::program {

[[nodiscard]] Box whole(const Shape& shape);

/// Without elements if the boxes do not overlap.
[[nodiscard]] Box common_part(const Box& left, const Box& right);

/// Of pieces of about so many `bytes` that end at the chunks' borders, so that no chunk is decoded
/// twice. A filtered chunk that is larger makes one piece. \pre The dataset has elements.
[[nodiscard]] Shape piece_shape(const DatasetInfo& info, std::uint64_t bytes);

/// Cuts `region` into such pieces, of about a megabyte.
void for_each_piece(const DatasetInfo& info, const Box& region,
                    const std::function<void(const Box&)>& visit);

/// Where a dataset has values of its own, so that a sparse one costs only what it stores.
struct Coverage {
    std::vector<Box> stored;
    std::uint64_t stored_elements = 0;
    std::uint64_t unwritten_elements = 0;
    Box unwritten_example;  ///< One element; it has the value of them all.
};

[[nodiscard]] Coverage coverage_of(const Reader& reader, const std::string& name,
                                   const DatasetInfo& info);

/// The stored pieces, each with the fraction of all that is done with it.
void for_each_piece(const DatasetInfo& info, const Coverage& coverage,
                    const std::function<void(const Box&, double)>& visit);

}  // namespace cistern::program
