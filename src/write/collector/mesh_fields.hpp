/// \file
/// Making sure that the fields of an unstructured mesh fit the mesh that they name.
///
/// A cell field has its rows in the order in which the ranks give their cells. After a restart
/// that may differ from the order of a mesh that was written earlier and is reused. So a mesh
/// records a digest of its cells, each field comes with one of the cells that it is for, and the
/// commit compares the two.
#pragma once

#include "write/comm/communicator.hpp"
#include "write/plan/inventory.hpp"
#include "write/series/catalog.hpp"

#include <cistern/unstructured.hpp>

namespace cistern::collector {

/// Depends on the types, nodes and order of some cells, but not on how they were cut into runs.
struct CellDigest {
    std::uint64_t count = 0;
    std::uint64_t sum = 0;

    /// \pre The cells are valid.
    [[nodiscard]] static CellDigest of(const mesh::Cells& cells);

    void append(const CellDigest& next) noexcept;

    friend bool operator==(const CellDigest&, const CellDigest&) = default;
};

class MeshFields {
public:
    /// Local. This rank has queued cells at `path`: a mesh's own, or a field's values for them.
    void add_cells(const std::string& path, const std::string& mesh, const CellDigest& cells);
    /// Local. It has queued values for nodes.
    void add_nodes(const std::string& field, const std::string& mesh);

    [[nodiscard]] bool has_queued() const noexcept { return !queued_.empty(); }

    /// Collective, if any rank `has_queued`. Joins the ranks' digests.
    void join(const comm::Communicator& comm);

    /// Local. Forgets what earlier rounds have given at `path` and below it.
    void forget(const std::string& path);

    /// Local, for rank 0 at the commit of iteration `id`.
    /// \throws MismatchError for a field that is for other cells or nodes than its mesh has.
    void check(const series::Catalog& catalog, std::uint64_t id,
               const plan::Inventory& inventory) const;

    /// Local. Gives the meshes that have been written their digests.
    void record(plan::Attributes& attributes) const;

private:
    struct Use {
        std::string mesh;
        std::optional<CellDigest> cells;  ///< Nothing for a field on nodes.
    };

    std::map<std::string, Use> queued_;  ///< This rank's, for the next round.
    std::map<std::string, Use> joined_;  ///< Of all ranks.
};

}  // namespace cistern::collector
