#include "workload.hpp"

#include <cistern/reader.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>
#include <string_view>

namespace bench {
namespace {

struct Size {
    double scale;
    std::uint64_t rank;
    std::uint64_t ranks;

    [[nodiscard]] std::uint64_t scaled(double full) const {
        return static_cast<std::uint64_t>(std::max(1.0, std::round(full * scale)));
    }
};

/// The largest divisor of `number` up to its `degree`th root.
std::uint64_t root_divisor(std::uint64_t number, double degree) {
    auto divisor = static_cast<std::uint64_t>(std::lround(std::pow(number, 1 / degree)));
    while (number % divisor != 0) {
        --divisor;
    }
    return divisor;
}

enum class Split : std::uint8_t { even, uneven };

/// This rank's slab. Uneven slabs grow as 2 : 3 : 4 and so on.
Box slab(const Shape& global, std::size_t axis, Split split, const Size& size) {
    const auto weight_below = [&](std::uint64_t rank) {
        return split == Split::even ? rank : rank * (rank + 3);
    };
    const auto edge = [&](std::uint64_t rank) {
        return global[axis] * weight_below(rank) / weight_below(size.ranks);
    };
    Box box{Shape::filled(global.size(), 0), global};
    box.offset[axis] = edge(size.rank);
    box.shape[axis] = edge(size.rank + 1) - edge(size.rank);
    return box;
}

std::vector<std::string> numbered(const std::string& stem, std::uint64_t count) {
    std::vector<std::string> names;
    names.reserve(count);
    for (std::uint64_t number = 0; number < count; ++number) {
        names.push_back(stem + std::to_string(number));
    }
    return names;
}

Workload tiles(const Size& size, std::uint64_t count, Split split) {
    const Shape global{std::max(size.scaled(256), size.ranks), 256, 384};
    return {.datasets = numbered("field", count),
            .attributes = numbered("attribute", 2),
            .global = global,
            .blocks = {slab(global, 2, split, size)},
            .layout = Workload::Layout::tiled,
            .grid = {1, 1, size.ranks},
            .is_even = split == Split::even && global[2] % size.ranks == 0};
}

/// A cube for each rank. Unlike `tiles`, it keeps its shape on any number of ranks.
Workload cubes(const Size& size) {
    constexpr std::uint64_t count = 4;
    const auto elements = static_cast<double>(size.scaled(2e8 / count));
    const auto side = static_cast<std::uint64_t>(
        std::max(1L, std::lround(std::cbrt(elements / static_cast<double>(size.ranks)))));
    const auto [nz, ny, nx] = process_grid(size.ranks);
    const Shape offset{size.rank / nx / ny * side, size.rank / nx % ny * side,
                       size.rank % nx * side};
    return {.datasets = numbered("field", count),
            .attributes = numbered("attribute", 2),
            .global = {nz * side, ny * side, nx * side},
            .blocks = {{offset, {side, side, side}}},
            .layout = Workload::Layout::tiled,
            .grid = {nz, ny, nx},
            .is_even = true};
}

Workload columns(const Size& size, std::uint64_t count, std::uint64_t length) {
    return {.datasets = numbered("column", count),
            .global = {length},
            .blocks = {slab({length}, 0, Split::uneven, size)},
            .layout = Workload::Layout::joined};
}

Workload small(const Size& size, double count, bool queued) {
    Workload workload = columns(size, size.scaled(count), 200 * size.ranks);
    workload.attributes = numbered("attribute", 4);
    workload.queued = queued;
    return workload;
}

Workload chunks(const Size& size) {
    constexpr std::uint64_t chunk = 4;
    Workload workload = columns(size, 1, chunk * size.scaled(1e6));
    workload.chunk = {chunk};
    return workload;
}

Workload packed(const Size& size) {
    Workload workload = tiles(size, 3, Split::even);
    workload.compressed = true;
    return workload;
}

Workload turbulence(const Size& size) {
    const Shape global{size.scaled(1312), sample_side, sample_side * size.ranks};
    return {.datasets = {"vorticity"},
            .global = global,
            .blocks = {slab(global, 2, Split::even, size)},
            .layout = Workload::Layout::tiled,
            .grid = {1, 1, size.ranks},
            .compressed = true,
            .is_sampled = true};
}

Workload ghosted(const Size& size) {
    Workload workload = tiles(size, 8, Split::even);
    workload.ghost = 2;
    return workload;
}

/// Cubes of 16^3 cells, dealt out to the ranks in turn.
Workload patches(const Size& size) {
    constexpr std::uint64_t cells = 16;
    const auto side = static_cast<std::uint64_t>(std::lround(std::cbrt(size.scaled(4096))));
    Workload workload{.datasets = {"field"},
                      .global = {size.ranks * side * cells, side * cells, side * cells},
                      .is_even = true,
                      .queued = true};
    for (std::uint64_t at = size.rank; at < size.ranks * side * side * side; at += size.ranks) {
        workload.blocks.push_back(
            {{at / side / side * cells, at / side % side * cells, at % side * cells},
             {cells, cells, cells}});
    }
    return workload;
}

/// Each of the model's ranks has a number of runs, with offsets into the flattened dataset.
ColumnMap read_map(const cistern::Reader& file, const std::string& name, const Size& size) {
    const auto counts = file.read<std::uint64_t>(name + ".nreqs");
    const auto offsets = file.read<std::uint64_t>(name + ".offsets");
    const auto lengths = file.read<std::uint64_t>(name + ".lengths");
    ColumnMap map{Shape(file.file_attribute<std::vector<std::uint64_t>>(name + ".dims")), {}};
    if (size.ranks > counts.size()) {
        throw std::runtime_error("these maps are for at most " + std::to_string(counts.size()) +
                                 " ranks");
    }
    for (std::size_t theirs = 0, run = 0; theirs < counts.size(); ++theirs) {
        const bool is_mine = theirs * size.ranks / counts.size() == size.rank;
        for (const std::size_t end = run + counts[theirs]; run < end; ++run) {
            const std::uint64_t last = std::min(offsets.at(run) + lengths.at(run), map.columns());
            for (std::uint64_t id = offsets[run]; is_mine && id < last; ++id) {
                map.ids.push_back(id);
            }
        }
    }
    std::ranges::sort(map.ids);
    return map;
}

struct Recipe {
    std::string_view name;
    Workload (*make)(const Size&);
};

constexpr auto recipes = std::to_array<Recipe>({
    {"fields", [](const Size& size) { return tiles(size, 8, Split::even); }},
    {"particles", [](const Size& size) { return columns(size, 8, size.scaled(25e6)); }},
    {"small", [](const Size& size) { return small(size, 1000, true); }},
    {"small-write", [](const Size& size) { return small(size, 1000, false); }},
    {"packed", packed},
    {"cubes", cubes},
    {"uneven", [](const Size& size) { return tiles(size, 8, Split::uneven); }},
    {"ghost", ghosted},
    {"blocks", patches},
    {"small-10x", [](const Size& size) { return small(size, 10000, true); }},
    {"chunks", chunks},
    {"turbulence", turbulence},
});

Size size_of(double scale, int rank, int ranks) {
    return {scale, static_cast<std::uint64_t>(rank), static_cast<std::uint64_t>(ranks)};
}

}  // namespace

Shape Workload::buffer() const {
    Shape shape = blocks.front().shape;
    for (auto& extent : shape) {
        extent += 2 * ghost;
    }
    return shape;
}

double Workload::tolerance() const {
    const auto [lowest, highest] = std::ranges::minmax(sample);
    return (double{highest} - double{lowest}) / 1000;
}

Shape Workload::start() const { return Shape::filled(global.size(), ghost); }

std::uint64_t Workload::bytes() const {
    std::uint64_t elements = maps.empty() ? datasets.size() * global.elements() : 0;
    for (const std::size_t map : map_of) {
        elements += maps[map].global.elements();
    }
    return elements * sizeof(float);
}

std::vector<std::pair<std::uint64_t, std::uint64_t>> ColumnMap::runs() const {
    std::vector<std::pair<std::uint64_t, std::uint64_t>> found;
    for (const std::uint64_t id : ids) {
        if (found.empty() || found.back().first + found.back().second != id) {
            found.emplace_back(id, 0);
        }
        ++found.back().second;
    }
    return found;
}

std::array<std::uint64_t, 3> process_grid(std::uint64_t ranks) {
    const std::uint64_t nx = root_divisor(ranks, 3);
    const std::uint64_t ny = root_divisor(ranks / nx, 2);
    return {ranks / nx / ny, ny, nx};
}

std::vector<std::string> workload_names() {
    std::vector<std::string> names(recipes.size());
    std::ranges::transform(recipes, names.begin(), &Recipe::name);
    return names;
}

Workload make_workload(const std::string& name, double scale, int rank, int ranks) {
    const auto* const recipe = std::ranges::find(recipes, name, &Recipe::name);
    if (recipe == recipes.end()) {
        throw std::invalid_argument("there is no workload \"" + name + '"');
    }
    return recipe->make(size_of(scale, rank, ranks));
}

Workload make_e3sm(const std::filesystem::path& file, double scale, int rank, int ranks) {
    const cistern::Reader maps = cistern::Reader::open_file(file);
    const Size size = size_of(scale, rank, ranks);
    Workload workload{.attributes = numbered("attribute", 2), .queued = true};
    for (const auto& [name, variables] : {std::pair{"D1", 1}, {"D2", 323}, {"D3", 63}}) {
        workload.map_of.insert(workload.map_of.end(), size.scaled(variables), workload.maps.size());
        workload.maps.push_back(read_map(maps, name, size));
    }
    workload.datasets = numbered("variable", workload.map_of.size());
    return workload;
}

Workload redistributed(Workload workload, int rank, int ranks) {
    workload.blocks = {slab(workload.global, 0, Split::even, size_of(1, rank, ranks))};
    workload.layout = Workload::Layout::placed;
    return workload;
}

}  // namespace bench
