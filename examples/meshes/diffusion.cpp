/// \file
/// Heat spreading through a ring of triangles and quads, by linear finite elements.
///
///     mpirun -n 3 diffusion out/ring 200
///     mpirun -n 2 diffusion out/ring 400     # Goes on from step 200.

#include "main.hpp"

#include <cistern/cistern.hpp>
#include <cistern/mesh.hpp>

#include <cmath>
#include <complex>
#include <numbers>

namespace {

namespace mesh = cistern::mesh;

constexpr std::int64_t sectors = 96;
constexpr std::int64_t rings = 12;
constexpr std::int64_t node_count = sectors * (rings + 1);
constexpr double dt = 1e-4;

/// This rank's cells and their nodes. Nodes on its border belong to other ranks too.
struct Part {
    mesh::Cells cells;
    std::vector<std::int64_t> node_ids;
    std::vector<double> points;  ///< x and y of each node.
    std::vector<double> temperature;
};

/// A few sectors of the ring, with one hot spot.
Part make_part(int rank, int ranks) {
    const auto id = [](std::int64_t ring, std::int64_t sector) {
        return ring * sectors + sector % sectors;
    };
    Part part;
    for (auto sector = sectors * rank / ranks; sector < sectors * (rank + 1) / ranks; ++sector) {
        for (std::int64_t ring = 0; ring < rings; ++ring) {
            const std::array corners{id(ring, sector), id(ring + 1, sector),
                                     id(ring + 1, sector + 1), id(ring, sector + 1)};
            if (ring < rings / 2) {
                part.cells.push_back(mesh::CellType::quad, corners);
            } else {
                part.cells.push_back(mesh::CellType::triangle,
                                     {corners[0], corners[1], corners[2]});
                part.cells.push_back(mesh::CellType::triangle,
                                     {corners[0], corners[2], corners[3]});
            }
        }
    }
    part.node_ids = part.cells.connectivity;
    std::ranges::sort(part.node_ids);
    part.node_ids.erase(std::ranges::unique(part.node_ids).begin(), part.node_ids.end());
    for (const std::int64_t node : part.node_ids) {
        const auto [ring, sector] = std::div(node, sectors);
        const double radius = 0.4 + 0.6 * static_cast<double>(ring) / rings;
        const double angle = 2 * std::numbers::pi * static_cast<double>(sector) / sectors;
        const double x = radius * std::cos(angle);
        const double y = radius * std::sin(angle);
        part.points.insert(part.points.end(), {x, y});
        part.temperature.push_back(std::hypot(x - 0.7, y) < 0.25 ? 900 : 300);
    }
    return part;
}

/// An even share of the stored cells, whatever the number of ranks that wrote them.
Part load_part(cistern::ParallelDataCollector& series, const cistern::Reader& in) {
    mesh::Submesh share = mesh::read_share(in, "mesh");
    std::vector<double> temperature(share.node_ids.size());
    series.read_into(in, "temperature", temperature, share.node_rows);
    return {std::move(share.cells), std::move(share.node_ids), std::move(share.points),
            std::move(temperature)};
}

/// Calls `visit(nodes)` for each triangle, with indices into `node_ids`. A quad counts as two.
template <class Visit>
void for_each_triangle(const Part& part, const Visit& visit) {
    const auto local = [&](std::int64_t id) {
        return static_cast<std::size_t>(std::ranges::lower_bound(part.node_ids, id) -
                                        part.node_ids.begin());
    };
    for (std::size_t cell = 0; cell < part.cells.size(); ++cell) {
        const auto ids = part.cells[cell];
        for (std::size_t last = 2; last < ids.size(); ++last) {
            visit(std::array{local(ids[0]), local(ids[last - 1]), local(ids[last])});
        }
    }
}

/// Adds up what the ranks have for each node. A large code would talk only to its neighbours.
void sum_over_ranks(const Part& part, std::vector<double>& values) {
    std::vector<double> all(node_count);
    for (std::size_t node = 0; node < values.size(); ++node) {
        all[static_cast<std::size_t>(part.node_ids[node])] = values[node];
    }
    MPI_Allreduce(MPI_IN_PLACE, all.data(), node_count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    for (std::size_t node = 0; node < values.size(); ++node) {
        values[node] = all[static_cast<std::size_t>(part.node_ids[node])];
    }
}

/// The stiffness matrix, as the conductance of each edge, and the lumped mass of each node.
class Solver {
public:
    explicit Solver(const Part& part) : mass_(part.node_ids.size()) {
        const auto point = [&](std::size_t node) {
            return std::complex(part.points[2 * node], part.points[2 * node + 1]);
        };
        for_each_triangle(part, [&](const std::array<std::size_t, 3>& nodes) {
            for (std::size_t corner = 0; corner < 3; ++corner) {
                const std::size_t from = nodes[(corner + 1) % 3];
                const std::size_t to = nodes[(corner + 2) % 3];
                // The dot product of the corner's two sides, and their cross product.
                const auto product = std::conj(point(from) - point(nodes[corner])) *
                                     (point(to) - point(nodes[corner]));
                edges_.push_back({from, to, product.real() / std::abs(product.imag()) / 2});
                mass_[nodes[corner]] += std::abs(product.imag()) / 6;
            }
        });
        sum_over_ranks(part, mass_);
    }

    void advance(Part& part) const {
        std::vector<double> inflow(mass_.size());
        for (const auto& [from, to, conductance] : edges_) {
            const double flow = conductance * (part.temperature[from] - part.temperature[to]);
            inflow[from] -= flow;
            inflow[to] += flow;
        }
        sum_over_ranks(part, inflow);
        for (std::size_t node = 0; node < mass_.size(); ++node) {
            part.temperature[node] += dt * inflow[node] / mass_[node];
        }
    }

private:
    struct Edge {
        std::size_t from;
        std::size_t to;
        double conductance;
    };

    std::vector<Edge> edges_;
    std::vector<double> mass_;
};

void run(const example::Job& job) {
    cistern::ParallelDataCollector series(MPI_COMM_WORLD, job.series, cistern::Access::create);
    Part part;
    const auto restored =
        series.restore([&](const cistern::Reader& in) { part = load_part(series, in); });
    if (!restored) {
        part = make_part(job.rank, job.ranks);
    }
    const Solver solver(part);
    const mesh::Unstructured ring("mesh", cistern::indexed(node_count, part.node_ids).shared(),
                                  part.cells);

    for (std::uint64_t step = restored.value_or(0) + 1; step <= job.last_step; ++step) {
        solver.advance(part);
        if (step % 100 == 0 || step == job.last_step) {
            auto out = series.begin(step);
            ring.write(out, part.points, 2);
            ring.put_point_field(out, "temperature", cistern::borrow(part.temperature));
            ring.put_cell_field(out, "rank",
                                cistern::copy(std::vector(part.cells.size(), job.rank)));
            out.set_attribute("temperature", "unit", "K");
            out.set_time(static_cast<double>(step) * dt);
            out.commit();
        }
    }
}

}  // namespace

int main(int argc, char** argv) { return example::main(argc, argv, run); }
