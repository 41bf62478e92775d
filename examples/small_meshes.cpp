/// \file
/// The calls for meshes, on the smallest cases: a strip with one square for each rank, and two
/// patches for each rank. The directory meshes/ has whole simulations.

#include "support.hpp"

#include <cistern/cistern.hpp>
#include <cistern/mesh.hpp>

namespace {

using example::expect;
using Collector = cistern::ParallelDataCollector;

namespace mesh = cistern::mesh;

/// Node `n` of the strip lies at x = n / 2, y = n % 2, so neighbours share two nodes.
std::vector<double> coordinates_of(const std::vector<std::int64_t>& node_ids) {
    std::vector<double> xy;
    for (const std::int64_t id : node_ids) {
        const std::int64_t column = id / 2;
        xy.insert(xy.end(), {static_cast<double>(column), static_cast<double>(id % 2)});
    }
    return xy;
}

void rows_by_id(int node_count, const std::vector<std::int64_t>& node_ids) {
    Collector series(MPI_COMM_WORLD, "out/rows", cistern::Access::create);
    std::vector<double> u = coordinates_of(node_ids);
    const std::vector<double> p(node_ids.begin(), node_ids.end());

    // Rows of 2 values. `shared` allows several ranks to have the same node.
    const cistern::Block nodes = cistern::indexed(node_count, node_ids, {2}).shared();
    auto step = series.begin(0);
    step.write("u", u, nodes);              // Row k of `u` goes to row node_ids[k].
    step.write("p", p, nodes.rows_of({}));  // The same ids, with one value each.
    step.commit();

    std::ranges::fill(u, -1);
    const cistern::Reader in = series.read(0);
    series.read_into(in, "u", u, nodes);  // Collective.

    expect(u == coordinates_of(node_ids), "each rank gets its rows back");
    expect(std::ranges::equal(in.read<int>("p"), std::views::iota(0, node_count)), "rows by id");
}

void columns_by_id(int column_count, const std::vector<std::int64_t>& ids) {
    Collector series(MPI_COMM_WORLD, "out/columns", cistern::Access::create);
    const int levels = 2;
    const std::vector<double> ps(ids.begin(), ids.end());
    std::vector<double> t = ps;
    t.insert(t.end(), ps.begin(), ps.end());

    const cistern::Block columns = cistern::indexed(column_count, ids).shared();
    auto step = series.begin(0);
    step.put("ps", cistern::borrow(ps), columns);
    step.put("T", cistern::borrow(t), columns.rows_of({levels}).along(1));  // t[level][k]
    step.commit();

    const cistern::Box top{{1, 0}, {1, column_count}};
    expect(series.read(0).read<int>("T", top) == series.read(0).read<int>("ps"), "columns by id");
}

void write_unstructured(Collector& series, int node_count,
                        const std::vector<std::int64_t>& node_ids) {
    const std::vector<double> xy = coordinates_of(node_ids);
    const std::vector<double>& velocity = xy;
    const std::vector<double> pressure{xy[0]};

    mesh::Cells cells;
    cells.push_back(mesh::CellType::quad, node_ids);  // The cell's global node ids, in VTK's order.
    const mesh::Unstructured strip("mesh", cistern::indexed(node_count, node_ids).shared(), cells);

    auto step = series.begin(0);
    strip.write(step, xy, 2);  // Collective. Two coordinates for each of node_ids.
    strip.put_point_field(step, "velocity", cistern::borrow(velocity), 2);  // Two components.
    strip.put_cell_field(step, "pressure", cistern::borrow(pressure));
    step.commit();

    auto later = series.begin(100);
    later.reuse("mesh", 0);  // A link to the group "mesh" of iteration 0.
    strip.put_point_field(later, "velocity", cistern::borrow(velocity), 2);
    strip.put_cell_field(later, "pressure", cistern::borrow(pressure));
    later.commit();

    std::vector<double> x;
    std::vector<double> y;
    for (std::size_t node = 0; node < node_ids.size(); ++node) {
        x.push_back(xy[2 * node] + 0.5);
        y.push_back(xy[2 * node + 1]);
    }
    auto moved = series.begin(150);
    strip.write_moved(moved, 0, {cistern::borrow(x), cistern::borrow(y)});  // The cells of 0.
    moved.commit();
}

void read_unstructured(Collector& series) {
    const cistern::Reader in = series.read(100);
    const mesh::Submesh part = series.together([&] { return mesh::read_share(in, "mesh"); });
    std::vector<double> velocity(2 * part.node_ids.size());
    std::vector<double> pressure(part.cells.size());
    series.read_into(in, "velocity", velocity, part.node_rows.rows_of({2}));
    series.read_into(in, "pressure", pressure, part.cell_rows);

    expect(part.points == coordinates_of(part.node_ids), "the nodes of the reused mesh");
    expect(velocity == part.points && pressure == std::vector{part.points[0]}, "their fields");
}

/// An array for a patch with two layers of ghost cells.
std::vector<double> patch_array(const cistern::Box& box, double value) {
    return std::vector((box.shape[0] + 4) * (box.shape[1] + 4), value);
}

void write_adaptive(Collector& series, int rank) {
    // Two levels. The cells of level 1 are half as wide as those of level 0.
    const mesh::AmrGrid grid{.origin = {0, 0}, .spacing = {0.1, 0.1}, .ratios = {{2}}, .unit = "m"};
    const std::vector<mesh::Patch> patches{
        {.level = 0, .box = {.offset = {0, 8 * rank}, .shape = {8, 8}}},
        {.level = 1, .box = {.offset = {4, 16 * rank}, .shape = {8, 6}}}};
    const std::array rho{patch_array(patches[0].box, 1), patch_array(patches[1].box, 2)};

    auto step = series.begin(0);
    mesh::AmrWriter amr(step, "amr", grid, patches);  // Collective.
    amr.put("rho", [&](std::size_t patch) { return cistern::borrow(rho[patch]); }, {.ghosts = {2}});
    step.commit();
}

void read_adaptive(const cistern::Reader& in) {
    double sum = 0;
    const mesh::AmrReader amr(in, "amr");
    for (const std::size_t patch : amr.share()) {
        std::vector<double> rho = patch_array(amr.patches()[patch].box, 0);
        amr.read_into("rho", patch, rho, {2});  // Leaves two layers of ghost cells alone.
        for (const double value : rho) {
            sum += value;
        }
    }
    expect(sum == 8 * 8 * 1 + 8 * 6 * 2, "one patch of each level, without its ghost cells");
}

void run(int rank, int ranks) {
    const int node_count = 2 * ranks + 2;
    const std::int64_t first = 2 * std::int64_t{rank};
    const std::vector<std::int64_t> node_ids{first, first + 2, first + 3, first + 1};
    rows_by_id(node_count, node_ids);
    columns_by_id(node_count, node_ids);

    Collector strip(MPI_COMM_WORLD, "out/strip", cistern::Access::create);
    strip.remove_after(0);  // From an earlier run. Iteration 0 cannot be replaced while in use.
    write_unstructured(strip, node_count, node_ids);
    read_unstructured(strip);

    Collector levels(MPI_COMM_WORLD, "out/levels", cistern::Access::create);
    write_adaptive(levels, rank);
    read_adaptive(levels.read(0));
}

}  // namespace

int main() { return example::with_mpi(run); }
