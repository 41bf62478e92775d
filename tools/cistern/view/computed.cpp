#include "view/computed.hpp"

#include "base/message.hpp"
#include "names.hpp"
#include "pieces.hpp"

#include <sstream>

namespace cistern::program {
namespace {

std::size_t digest_of(const Reader& reader, const std::string& dataset, const Box& part) {
    std::size_t digest = 0;
    for_each_piece(reader.info(dataset), part, [&](const Box& piece) {
        const std::vector<std::byte> bytes = reader.read_value(dataset, piece).bytes;
        const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
        digest = 31 * digest + std::hash<std::string_view>()(text);
    });
    return digest;
}

}  // namespace

std::string key_of(const Reader& reader, const Quantity& quantity, const Shape& grid) {
    std::ostringstream key;
    key << std::hexfloat << grid;
    for (const Column& column : quantity.columns) {
        key << '|' << column.constant;
        if (column.ramp) {
            key << '+' << column.ramp->step << '*' << column.ramp->axis;
        }
        for (const Term& term : column.terms) {
            key << '+' << term.factor << '*' << term.type << term.part << Shape(term.along)
                << digest_of(reader, term.dataset, term.part);
        }
    }
    return key.str();
}

std::string key_of_cells(const Reader& reader, const std::string& mesh) {
    std::string key = concat("cells", reader.shape(joined_path(mesh, "types")));
    if (has_attribute(reader, mesh, "cells_digest")) {
        return concat(key, reader.attribute<std::uint64_t>(mesh, "cells_digest"));
    }
    for (const char* const name : {"types", "offsets", "connectivity"}) {
        const std::string list = joined_path(mesh, name);
        key += concat(' ', digest_of(reader, list, whole(reader.shape(list))));
    }
    return key;
}

Stored add_computed(IndexFile& file, const std::string& path, const Reader& reader,
                    const Quantity& quantity, const Shape& grid) {
    return file.add_values<double>(path, with_width({grid.elements()}, quantity.columns.size()),
                                   [&](std::uint64_t first, std::span<double> rows) {
                                       read_rows(reader, quantity, grid, first, rows);
                                   });
}

Shape with_width(const Shape& shape, std::uint64_t width) {
    std::vector<std::uint64_t> extents(shape.begin(), shape.end());
    if (width != 1) {
        extents.push_back(width);
    }
    return extents;
}

Shape line_along(const Grid& grid, std::size_t direction) {
    Shape line{1, 1, 1};
    line[2 - direction] = grid.shape[2 - direction];
    return line;
}

}  // namespace cistern::program
