#include "conventions/fixture.hpp"

#include <cistern/mesh.hpp>

#include <numeric>
#include <set>

namespace {

using namespace cistern;
using namespace cistern::mesh;
using Ids = std::vector<std::int64_t>;
using Values = std::vector<double>;

constexpr std::int64_t cell_count = 50;
constexpr std::int64_t node_count = 2 * cell_count + 2;

/// Ids are scattered, so that a cell's nodes lie far apart in the file.
std::int64_t id_at(std::int64_t column, std::int64_t row) {
    return (2 * column + row) * 37 % node_count;
}

/// Cells of a strip, which are in turn quads, triangles and lines.
Cells strip(const Ids& numbers) {
    Cells cells;
    for (const std::int64_t cell : numbers) {
        const Ids corners{id_at(cell, 0), id_at(cell + 1, 0), id_at(cell + 1, 1), id_at(cell, 1)};
        const auto kind = static_cast<std::size_t>(cell % 3);
        cells.push_back(std::array{CellType::quad, CellType::triangle, CellType::line}[kind],
                        std::span(corners).first(4 - kind));
    }
    return cells;
}

Ids nodes_of(const Cells& cells) {
    const std::set<std::int64_t> distinct(cells.connectivity.begin(), cells.connectivity.end());
    return {distinct.begin(), distinct.end()};
}

Values values_of(const Ids& ids, std::size_t width) {
    Values values;
    for (std::size_t index = 0; index < ids.size() * width; ++index) {
        values.push_back(static_cast<double>(ids[index / width]) +
                         0.25 * static_cast<double>(index % width + 1));
    }
    return values;
}

Ids numbers_from(std::uint64_t first, std::size_t count) {
    Ids numbers(count);
    std::iota(numbers.begin(), numbers.end(), static_cast<std::int64_t>(first));
    return numbers;
}

void write_strip(Writer& step, std::size_t axes) {
    const Ids numbers = test::part_of(numbers_from(0, cell_count));
    Ids nodes = nodes_of(strip(numbers));
    std::ranges::reverse(nodes);
    const Unstructured mesh("mesh", indexed(node_count, nodes).shared(), strip(numbers));
    mesh.write(step, values_of(nodes, axes), axes);
    mesh.put_point_field(step, "fields/T", copy(values_of(nodes, 1)));
    mesh.put_point_field(step, "fields/v", copy(values_of(nodes, 3)), 3);
    mesh.put_cell_field(step, "fields/stress", copy(values_of(numbers, 2)), 2);
}

void check_submesh(const Reader& in, const Submesh& part, const Ids& numbers, std::size_t axes) {
    BOOST_CHECK(part.cells == strip(numbers));
    BOOST_CHECK(part.node_ids == nodes_of(part.cells));
    BOOST_CHECK(part.points == values_of(part.node_ids, axes));
    BOOST_CHECK(std::ranges::equal(
        part.local_connectivity, part.cells.connectivity, {},
        [&](std::int64_t node) { return part.node_ids.at(static_cast<std::size_t>(node)); }));
    Values velocity(part.node_ids.size() * 3);
    Values stress(numbers.size() * 2);
    in.read_into("fields/v", velocity, part.node_rows.rows_of({3}));
    in.read_into("fields/stress", stress, part.cell_rows.rows_of({2}));
    BOOST_CHECK(velocity == values_of(part.node_ids, 3));
    BOOST_CHECK(stress == values_of(numbers, 2));
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(unstructured, test::SeriesFixture)

BOOST_AUTO_TEST_CASE(a_restart_gets_a_share_or_the_cells_it_names) {
    for (const std::size_t axes : {1U, 2U, 3U}) {
        const Reader in = write([&](Writer& step) { write_strip(step, axes); });
        BOOST_CHECK((list(in) == std::vector<Entry>{{"mesh", Kind::unstructured}}));
        const UnstructuredInfo info = describe_unstructured(in, "mesh");
        BOOST_CHECK_EQUAL(info.node_count, node_count);
        BOOST_CHECK_EQUAL(info.cell_count, cell_count);
        BOOST_CHECK_EQUAL(info.axes, axes);
        BOOST_CHECK((info.point_fields == std::vector<std::string>{"fields/T", "fields/v"}));
        BOOST_CHECK((info.cell_fields == std::vector<std::string>{"fields/stress"}));

        const Box share = in.share("mesh/types");
        check_submesh(in, read_share(in, "mesh"), numbers_from(share.offset[0], share.shape[0]),
                      axes);
        for (const Ids& own :
             {Ids{49, test::rank(), 17, 18, 17}, Ids{}, numbers_from(0, cell_count)}) {
            check_submesh(in, read_cells(in, "mesh", own), own, axes);
        }
        test::check_throws<UsageError>([&] { (void)read_cells(in, "mesh", Ids{50}); }, {"id 50"});
    }
}

BOOST_AUTO_TEST_CASE(the_file_has_the_arrays_of_vtkhdf) {
    write([&](Writer& step) { write_strip(step, 2); });
    judge(test::python_call("check_layout"));
}

BOOST_AUTO_TEST_CASE(a_moving_mesh_stores_its_cells_once) {
    const Ids numbers = test::part_of(numbers_from(0, cell_count));
    const Ids nodes = nodes_of(strip(numbers));
    const Unstructured mesh("mesh", indexed(node_count, nodes).shared(), strip(numbers));
    const Values x = values_of(nodes, 1);
    std::vector<float> y;
    for (const double value : x) {
        y.push_back(static_cast<float>(value + 0.25));
    }
    ParallelDataCollector series(MPI_COMM_WORLD, directory / "sim", Access::create);
    for (std::uint64_t id = 0; id < 4; ++id) {
        Writer step = series.begin(id);
        if (id == 0) {
            mesh.write(step, {borrow(x), borrow(y)});
        } else if (id == 2) {
            mesh.write_moved(step, id - 1, values_of(nodes, 3));
        } else {
            mesh.write_moved(step, id - 1, {borrow(x)});
        }
        mesh.put_point_field(step, "fields/T", copy(values_of(nodes, 1)));
        mesh.put_point_field(step, "fields/v", copy(values_of(nodes, 3)), 3);
        mesh.put_cell_field(step, "fields/stress", copy(values_of(numbers, 2)), 2);
        step.commit();

        const Reader in = series.read(id);
        check_submesh(in, read_cells(in, "mesh", numbers), numbers, std::array{2U, 1U, 3U, 1U}[id]);
        BOOST_CHECK_EQUAL(in.links("mesh").size(), id == 0 ? 6 : 5);
        for (const LinkInfo& link : in.links("mesh")) {
            const bool is_of_cells = link.path.ends_with("types") ||
                                     link.path.ends_with("offsets") ||
                                     link.path.ends_with("connectivity");
            BOOST_CHECK_EQUAL(link.destination.find("sim_0.h5") != std::string::npos,
                              id > 0 && is_of_cells);
        }
    }

    const auto refused = [&]<class Expected>(const Expected& /*kind*/, const Work& work,
                                             std::string_view part) {
        test::check_fails_together<Expected>(
            [&] {
                Writer step = series.begin(9);
                work(step);
                step.commit();
            },
            {part});
    };
    Cells others = mesh.cells();
    if (others.size() > 0) {
        std::swap(others.connectivity[0], others.connectivity[1]);
    }
    refused(
        MismatchError(""),
        [&](Writer& step) {
            Unstructured("mesh", mesh.nodes(), others).write_moved(step, 3, {borrow(x)});
        },
        "write the mesh again");
    refused(
        NotFoundError(""),
        [&](Writer& step) {
            Unstructured("other", mesh.nodes(), mesh.cells()).write_moved(step, 3, {borrow(x)});
        },
        "other/");
    refused(
        MismatchError(""),
        [&](Writer& step) {
            mesh.write_moved(step, 3, {borrow(x)});
            Unstructured("mesh", indexed(node_count + 1, nodes).shared(), {})
                .put_point_field(step, "T", borrow(x));
        },
        "nodes");
    refused(
        UsageError(""),
        [&](Writer& step) {
            mesh.write(step, {borrow(x), borrow(nodes)});
        },
        "floating-point");
    refused(
        UsageError(""), [&](Writer& step) { mesh.write(step, std::vector(4, borrow(x))); },
        "1 to 3");
}

BOOST_AUTO_TEST_CASE(new_coordinates_replace_those_of_another_form) {
    const Ids nodes = nodes_of(strip(test::part_of(numbers_from(0, cell_count))));
    write([&](Writer& step) { write_strip(step, 3); });
    const Reader in = write(
        [&](Writer& step) {
            Unstructured("mesh", indexed(node_count, nodes).shared(),
                         strip(test::part_of(numbers_from(0, cell_count))))
                .write(step, {copy(values_of(nodes, 1))});
        },
        Access::append);
    check_submesh(in, read_cells(in, "mesh", Ids{3}), Ids{3}, 1);
}

BOOST_AUTO_TEST_CASE(a_mesh_may_be_empty) {
    const Reader in = write(
        [](Writer& step) { Unstructured("mesh", indexed(0, Ids()), {}).write(step, Values()); });
    BOOST_CHECK(read_share(in, "mesh").cells == Cells());
}

BOOST_AUTO_TEST_CASE(bad_cells_fail_on_all_ranks) {
    const Block nodes = indexed(3, {0, 1, 2}).shared();
    const auto with = [&](const Cells& cells, std::size_t coordinates = 9) -> Work {
        return [=](Writer& step) {
            Unstructured("mesh", nodes, test::is_last_rank() ? cells : Cells())
                .write(step, Values(coordinates));
        };
    };
    check_refused(with({{CellType::triangle}, {0, 3}, {0, 1, 3}}),
                  {"cell 0", "below 3, received 3"});
    check_refused(with({{CellType::line}, {0, 2}, {0, -1}}), {"received -1"});
    check_refused(with({{CellType::quad}, {0, 3}, {0, 1, 2}}), {"expected 4 nodes"});
    check_refused(with({{CellType::polygon}, {0, 2}, {0, 1}}), {"at least 3 nodes"});
    check_refused(with({{CellType{42}}, {0, 3}, {0, 1, 2}}), {"polyhedron"});
    check_refused(with({{CellType::line}, {0, 3}, {0, 1}}), {"offsets"});
    check_refused(with({}, 8), {"each of 3 nodes"});
    check_refused([](Writer& step) { Unstructured("mesh", joined(), {}).write(step, Values()); },
                  {"indexed"});
    check_refused(
        [&](Writer& step) {
            Unstructured("mesh", nodes, strip({0})).put_cell_field(step, "p", copy(Values(2)));
        },
        {"\"p\"", "expected 1 elements"});
}

BOOST_AUTO_TEST_CASE(a_cell_field_needs_the_cells_of_all_ranks) {
    const Work work = [](Writer& step) {
        const Unstructured mesh("mesh", indexed(2, {0, 1}).shared(),
                                {{CellType::line}, {0, 2}, {0, 1}});
        mesh.write(step, Values{0, 1}, 1);
        if (test::is_last_rank()) {
            mesh.put_cell_field(step, "p", copy(Values(1)));
        }
    };
    if (test::size() > 1) {
        check_refused<MismatchError>(work, {"\"p\""});
    } else {
        BOOST_CHECK_EQUAL(describe_unstructured(write(work), "mesh").cell_fields.size(), 1U);
    }
}

BOOST_AUTO_TEST_CASE(parts_that_do_not_fit_together_are_damage) {
    const auto check = [&](const std::string& change, std::string_view complaint) {
        test::barrier();
        const Reader in =
            made_by_h5py(test::python_call("write_two_lines") + "\nm = f['mesh']\n" + change);
        test::check_throws<FormatError>(
            [&] { (void)describe_unstructured(in, "mesh"), (void)read_share(in, "mesh"); },
            {complaint});
        return in;
    };
    const Reader in = check("m['offsets'][2] = 5", "offsets");
    test::check_throws<FormatError>([&] { (void)read_cells(in, "mesh", Ids{1}); }, {"offsets"});
    check("m['connectivity'][3] = 3", "received 3");
    check("f['T'] = [1.0]; f['T'].attrs.update(mesh='mesh', centering='point')", "3 rows");
}

BOOST_AUTO_TEST_SUITE_END()
