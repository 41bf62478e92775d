/// \file
/// What the conventions, which see only public headers, need of an open iteration.
#include "read/series/pattern.hpp"
#include "write/collector/iteration.hpp"

#include <cistern/unstructured.hpp>

namespace cistern::detail {

bool is_one_file(const Writer& writer) {
    return series::Pattern(writer.file_pattern()).is_one_file();
}

std::uint64_t digest_of(const mesh::Cells& cells) { return collector::CellDigest::of(cells).sum; }

void announce_cells(Writer& writer, const std::string& path, const std::string& mesh,
                    std::uint64_t count, std::uint64_t digest) {
    writer.iteration().planner().mesh_fields().add_cells(path, mesh, {count, digest});
}

void announce_nodes(Writer& writer, const std::string& path, const std::string& mesh) {
    writer.iteration().planner().mesh_fields().add_nodes(path, mesh);
}

}  // namespace cistern::detail
