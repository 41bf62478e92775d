/// \file
/// Describing many iterations.
#pragma once

#include <cistern/detail/description.hpp>

namespace cistern::description {

/// Describes what `open` gives for each place below `count`, on at most `threads` threads; with 0,
/// on this process's share of the cores. Each iteration is taken from one version of its file.
/// `Run::iterations` has 0 for a file without iterations.
[[nodiscard]] Run describe_each(std::size_t count, const std::function<Reader(std::size_t)>& open,
                                std::string_view start, std::size_t threads);

}  // namespace cistern::description
