#include "write/collector/mesh_fields.hpp"

#include "base/message.hpp"
#include "base/nearby.hpp"
#include "read/open.hpp"
#include "write/comm/distinct.hpp"

namespace cistern::collector {
namespace {

/// Files hold digests, so neither this name nor the arithmetic below may change.
constexpr const char* cell_digest_attribute = "cells_digest";
constexpr std::uint64_t odd_factor = 0x9e3779b97f4a7c15;

std::uint64_t stirred(std::uint64_t state, std::uint64_t number) {
    state = (state + number) * odd_factor;
    return state ^ (state >> 29U);
}

/// The weight of a cell's hash in the sum: `odd_factor` to the power of the cell's number.
std::uint64_t weight_of(std::uint64_t cell) {
    std::uint64_t weight = 1;
    for (std::uint64_t square = odd_factor; cell > 0; cell /= 2, square *= square) {
        weight *= cell % 2 == 1 ? square : 1;
    }
    return weight;
}

/// A mesh that lacks the attribute is read, a part at a time.
CellDigest stored_digest(const Reader& reader, const std::string& mesh) {
    const std::uint64_t count = reader.info(mesh + "/types").shape.elements();
    if (std::ranges::count(reader.attributes(mesh), cell_digest_attribute) > 0) {
        return {count, reader.attribute<std::uint64_t>(mesh, cell_digest_attribute)};
    }
    constexpr std::uint64_t part_cells = 1U << 18U;
    CellDigest digest;
    while (digest.count < count) {
        const std::uint64_t first = digest.count;
        const std::uint64_t rows = std::min(part_cells, count - first);
        mesh::Cells cells{{}, reader.read<std::int64_t>(mesh + "/offsets", {{first}, {rows + 1}})};
        const std::int64_t start = cells.offsets.front();
        if (start < 0 || !std::ranges::is_sorted(cells.offsets)) {
            throw MismatchError("its offsets do not ascend");
        }
        cells.connectivity = reader.read<std::int64_t>(mesh + "/connectivity",
                                                       {{start}, {cells.offsets.back() - start}});
        for (std::int64_t& offset : cells.offsets) {
            offset -= start;
        }
        for (const auto type : reader.read<std::uint8_t>(mesh + "/types", {{first}, {rows}})) {
            cells.types.push_back(mesh::CellType{type});
        }
        digest.append(CellDigest::of(cells));
    }
    return digest;
}

/// Looks at the parts of meshes that earlier commits have stored.
class StoredMeshes {
public:
    StoredMeshes(const series::Catalog& catalog, std::uint64_t id, const plan::Inventory& inventory)
        : catalog_(catalog), id_(id), inventory_(inventory) {}

    /// Nothing unless there are such cells.
    std::optional<CellDigest> cells(const std::string& mesh) {
        const auto [known, is_new] = cells_.try_emplace(mesh);
        if (const Reader* const reader = is_new ? holder_of(mesh + "/connectivity") : nullptr) {
            known->second = stored_digest(*reader, mesh);
        }
        return known->second;
    }

    /// Also of points that this commit writes. Nothing if there are none.
    std::optional<std::uint64_t> node_count(const std::string& mesh) {
        const std::optional<std::uint64_t> count = rows_of(mesh + "/points");
        return count ? count : rows_of(mesh + "/x");
    }

private:
    std::optional<std::uint64_t> rows_of(const std::string& dataset) {
        const auto node = inventory_.nodes().find(dataset);
        const auto [known, is_new] = point_shapes_.try_emplace(dataset);
        Shape& shape = known->second;
        if (node != inventory_.nodes().end() && node->second.type) {
            shape = node->second.storage.shape;
        } else if (const Reader* const reader = is_new ? holder_of(dataset) : nullptr) {
            shape = reader->shape(dataset);
        }
        return shape.empty() ? std::nullopt : std::optional(shape[0]);
    }

    /// The committed iteration that has the dataset that this one is going to have at `path`.
    const Reader* holder_of(const std::string& path) {
        const auto nearest = find_nearest(inventory_.nodes(), path);
        if (nearest == inventory_.nodes().end()) {
            return nullptr;
        }
        const plan::Node& node = nearest->second;
        if (!node.reused_from &&
            (!node.is_inherited || node.kind == plan::ExistingObject::Kind::group)) {
            return nullptr;
        }
        const std::uint64_t id = node.reused_from.value_or(id_);
        auto reader = readers_.find(id);
        if (reader == readers_.end()) {
            reader =
                readers_.emplace(id, reader::open_iteration(catalog_.file(id), id, opening_).reader)
                    .first;
        }
        return reader->second.contains(path) ? &reader->second : nullptr;
    }

    const series::Catalog& catalog_;
    std::uint64_t id_;
    const plan::Inventory& inventory_;
    reader::Opening opening_{std::make_shared<reader::OpenFiles>(4), 1};
    std::map<std::uint64_t, Reader> readers_;
    std::map<std::string, std::optional<CellDigest>> cells_;
    std::map<std::string, Shape> point_shapes_;
};

void expect_cells(const std::optional<CellDigest>& mesh, const CellDigest& field) {
    if (mesh && mesh->count != field.count) {
        throw MismatchError(
            concat("expected values for its ", mesh->count, " cells, received ", field.count));
    }
    if (mesh && mesh->sum != field.sum) {
        throw MismatchError(
            "the ranks' cells are not those that it was written with, in that order; after a new "
            "partition, write the mesh again");
    }
}

}  // namespace

CellDigest CellDigest::of(const mesh::Cells& cells) {
    CellDigest digest{cells.size()};
    std::uint64_t weight = 1;
    for (std::size_t cell = 0; cell < cells.size(); ++cell, weight *= odd_factor) {
        std::uint64_t hash = stirred(0, static_cast<std::uint64_t>(cells.types[cell]));
        for (const std::int64_t node : cells[cell]) {
            hash = stirred(hash, static_cast<std::uint64_t>(node));
        }
        digest.sum += weight * hash;
    }
    return digest;
}

void CellDigest::append(const CellDigest& next) noexcept {
    sum += weight_of(count) * next.sum;
    count += next.count;
}

void MeshFields::add_cells(const std::string& path, const std::string& mesh,
                           const CellDigest& cells) {
    Use& use = queued_.try_emplace(path, Use{mesh, CellDigest()}).first->second;
    if (use.cells) {
        use.cells->append(cells);
    }
}

void MeshFields::add_nodes(const std::string& field, const std::string& mesh) {
    queued_.try_emplace(field, Use{mesh, std::nullopt});
}

void MeshFields::join(const comm::Communicator& comm) {
    Packer own;
    comm.together([&] {
        for (const auto& [path, use] : queued_) {
            own.text(path).text(use.mesh).flag(use.cells.has_value());
        }
    });
    const comm::DistinctTexts lists = comm::gather_distinct(comm, own.bytes());
    std::vector<std::uint64_t> counts;
    std::vector<std::uint64_t> before;
    std::vector<std::uint64_t> parts;  // For each path, its number of cells and their sum.
    comm.together([&] {
        for (std::size_t list = 0;
             lists.lowest_ranks.size() > 1 && list < lists.lowest_ranks.size(); ++list) {
            for (Unpacker in(lists.of(lists.lowest_ranks[list])); !in.at_end();) {
                const std::string path(in.text());
                Use use{std::string(in.text()), {}};
                use.cells = in.flag() ? std::optional(CellDigest()) : std::nullopt;
                queued_.try_emplace(path, std::move(use));
            }
        }
        for (const auto& [path, use] : queued_) {
            counts.push_back(use.cells.value_or(CellDigest()).count);
        }
        before.resize(counts.size());
        parts.reserve(2 * counts.size());
    });
    comm::check(MPI_Scan(counts.data(), before.data(), static_cast<int>(counts.size()),
                         MPI_UINT64_T, MPI_SUM, comm.handle()));
    for (std::size_t index = 0; const auto& [path, use] : queued_) {
        parts.push_back(counts[index]);
        parts.push_back(weight_of(before[index] - counts[index]) *
                        use.cells.value_or(CellDigest()).sum);
        ++index;
    }
    comm::check(MPI_Allreduce(MPI_IN_PLACE, parts.data(), static_cast<int>(parts.size()),
                              MPI_UINT64_T, MPI_SUM, comm.handle()));
    for (const std::uint64_t* next = parts.data(); !queued_.empty(); next += 2) {
        auto entry = queued_.extract(queued_.begin());
        if (entry.mapped().cells) {
            entry.mapped().cells = CellDigest{next[0], next[1]};
        }
        // A rank without cells may give its empty part in a later round.
        if (!joined_.contains(entry.key()) || next[0] > 0) {
            joined_.erase(entry.key());
            joined_.insert(std::move(entry));
        }
    }
}

void MeshFields::forget(const std::string& path) {
    joined_.erase(joined_.lower_bound(path + '/'), joined_.lower_bound(path + char{'/' + 1}));
    joined_.erase(path);
}

void MeshFields::check(const series::Catalog& catalog, std::uint64_t id,
                       const plan::Inventory& inventory) const {
    StoredMeshes stored(catalog, id, inventory);
    for (const auto& [path, use] : joined_) {
        // A mesh itself needs a check only if it has moved, and so reuses its cells.
        const bool is_mesh = path == use.mesh;
        const auto field = inventory.nodes().find(is_mesh ? path + "/connectivity" : path);
        if (field == inventory.nodes().end() || (is_mesh && !field->second.reused_from)) {
            continue;
        }
        try {
            if (const auto written = is_mesh ? joined_.end() : joined_.find(use.mesh); use.cells) {
                expect_cells(
                    written != joined_.end() ? written->second.cells : stored.cells(use.mesh),
                    *use.cells);
            } else if (const std::uint64_t rows = field->second.storage.shape[0];
                       stored.node_count(use.mesh).value_or(rows) != rows) {
                throw MismatchError(concat("expected values for its ", *stored.node_count(use.mesh),
                                           " nodes, received ", rows));
            }
        } catch (const Error&) {
            Failure::current()
                .in(concat(is_mesh ? "the points" : "dataset " + quote(path), " on the mesh ",
                           quote(use.mesh)))
                .raise();
        }
    }
}

void MeshFields::record(plan::Attributes& attributes) const {
    for (const auto& [path, use] : joined_) {
        if (path == use.mesh && use.cells) {
            attributes[path].set({cell_digest_attribute, to_value(use.cells->sum)});
        }
    }
}

}  // namespace cistern::collector
