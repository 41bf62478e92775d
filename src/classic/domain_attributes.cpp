#include "base/message.hpp"
#include "classic/attributes.hpp"
#include "classic/domains.hpp"
#include "classic/header.hpp"

#include <splash/basetypes/basetypes.hpp>

#include <algorithm>

namespace cistern::classic {
namespace {

Domain stored_local(hid_t file, const std::string& path) {
    return {read_dimensions(file, path, DOMCOL_ATTR_OFFSET),
            read_dimensions(file, path, DOMCOL_ATTR_SIZE)};
}

/// Older files lack the global domain. It then starts at zero, and all pieces have one size.
Dimensions stored_global_offset(hid_t file, const std::string& path) {
    return has_attribute(file, path, DOMCOL_ATTR_GLOBAL_OFFSET)
               ? read_dimensions(file, path, DOMCOL_ATTR_GLOBAL_OFFSET)
               : origin;
}

Dimensions stored_global_size(const CollectorState& state, hid_t file, const std::string& path) {
    if (has_attribute(file, path, DOMCOL_ATTR_GLOBAL_SIZE)) {
        return read_dimensions(file, path, DOMCOL_ATTR_GLOBAL_SIZE);
    }
    const Dimensions pieces = state.is_parallel() ? Dimensions() : state.mpi_size();
    return pieces * read_dimensions(file, path, DOMCOL_ATTR_SIZE);
}

Piece read_piece(hid_t file, const std::string& path, std::uint64_t index) {
    const std::int32_t number = read_number(file, path, DOMCOL_ATTR_CLASS);
    if (number != DataClass::GridType && number != DataClass::PolyType) {
        throw FormatError(concat("expected the class 10 (Poly) or 20 (Grid), found ", number));
    }
    Domain domain = stored_local(file, path);
    domain.getOffset() += stored_global_offset(file, path);
    return {index, domain, static_cast<DataClass>(number)};
}

}  // namespace

void write_domains(CollectorState& state, const Name& name, const Domain& local,
                   const Domain& global, DataClass data_class) {
    const std::int32_t number = data_class;
    write_attribute(state, AttributeName::of_object(name, DOMCOL_ATTR_CLASS),
                    {splash::ColTypeInt32(), &number});

    const splash::ColTypeDim type;
    const auto write = [&](const char* attribute, const Dimensions& value) {
        write_attribute(state, AttributeName::of_object(name, attribute), {type, &value});
    };
    write(DOMCOL_ATTR_SIZE, local.getSize());
    write(DOMCOL_ATTR_OFFSET, local.getOffset());
    write(DOMCOL_ATTR_GLOBAL_SIZE, global.getSize());
    write(DOMCOL_ATTR_GLOBAL_OFFSET, global.getOffset());
}

Domain local_domain(CollectorState& state, const Name& name) {
    const std::string path = state.begin({Need::domain_bounds, "getLocalDomain " + show(name)},
                                         [&] { return object_path(name); });
    const hid_t file = state.file(name.id, Missing::fail);
    return state.together([&] { return stored_local(file, path); });
}

Domain global_domain(CollectorState& state, const Name& name) {
    const std::string path = state.begin({Need::domain_bounds, "getGlobalDomain " + show(name)},
                                         [&] { return object_path(name); });
    const hid_t last = state.file(name.id, Missing::fail, state.pieces().getScalarSize() - 1);
    return state.together([&] {
        return Domain(stored_global_offset(last, path), stored_global_size(state, last, path));
    });
}

std::vector<Piece> find_pieces(CollectorState& state, const Name& name) {
    std::vector<Piece> pieces;
    for (std::uint64_t index = 0; index < state.pieces().getScalarSize(); ++index) {
        const hid_t file = state.file(name.id, Missing::fail, index);
        state.together([&] {
            pieces.push_back(read_piece(file, object_path(name), index));
            if (pieces.back().data_class != pieces.front().data_class) {
                throw MismatchError("some files hold Grid data, and others Poly data");
            }
        });
        state.log(Verbosity::domains,
                  concat("piece ", index, " is ", pieces.back().domain.toString()));
    }
    std::ranges::stable_sort(pieces, {}, [](const Piece& piece) {
        const Dimensions offset = piece.domain.getOffset();
        return std::tuple(offset[2], offset[1], offset[0]);
    });
    return pieces;
}

}  // namespace cistern::classic
