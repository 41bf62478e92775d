/// \file
/// In the reader-only build, takes the place of what the read floor leaves to libhdf5 and to the
/// floors above it.
#include "base/message.hpp"
#include "read/fallback.hpp"

#include <cistern/detail/reader_only.hpp>
#include <cistern/series.hpp>

namespace cistern {

reader::Fallback reader::make_fallback(const std::vector<FilterInfo>& filters,
                                       std::size_t /*chunk_bytes*/) {
    std::string names;
    for (const FilterInfo& filter : filters) {
        names += concat(names.empty() ? "" : ", ", quote(filter.name), " (", filter.id, ')');
    }
    throw MissingFilterError(concat("its filters ", names,
                                    " need libhdf5, and this is the reader-only build of Cistern"));
}

void Series::remove(std::uint64_t /*id*/) const {
    detail::refuse_in_reader_only("remove an iteration");
}

bool Series::recover() const { detail::refuse_in_reader_only("recover a file"); }

}  // namespace cistern
