/// \file
/// Numbers in another byte order or format than this machine's.

#include "base/type_node.hpp"
#include "hdf5/types.hpp"
#include "read/convert.hpp"
#include "read/memory.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace cistern::reader {
namespace {

void copy_elements(const Row& row, std::size_t element_bytes) {
    for (std::size_t i = 0; i < row.count; ++i) {
        std::memcpy(row.to + i * row.to_stride_bytes, row.from + i * row.from_stride_bytes,
                    element_bytes);
    }
}

/// Nothing unless the byte order is all that differs.
Converter swapper(hid_t stored, const Type& native) {
    const h5::Datatype swapped = copy_of(stored);
    const H5T_order_t order =
        std::endian::native == std::endian::little ? H5T_ORDER_LE : H5T_ORDER_BE;
    if (H5Tset_order(swapped, order) < 0 || !is_native(swapped, native)) {
        return {};
    }
    return [type = Type::swapped(native)](const Row& row) { to_native(type, row); };
}

/// HDF5 converts any format, bit by bit, and in place.
Converter by_hdf5(hid_t stored, const Type& native) {
    struct State {
        h5::Datatype from;
        h5::Datatype to;
        Scratch scratch;
    };
    return [state = std::make_shared<State>(State{copy_of(stored), h5::to_hdf5(native), {}}),
            from_bytes = H5Tget_size(stored), to_bytes = native.size()](const Row& row) {
        std::byte* const packed =
            state->scratch.get(row.count * std::max(from_bytes, to_bytes)).data();
        copy_elements({row.from, row.from_stride_bytes, packed, from_bytes, row.count}, from_bytes);
        h5::check(H5Tconvert(state->from, state->to, row.count, packed, nullptr, H5P_DEFAULT),
                  "convert numbers");
        copy_elements({packed, to_bytes, row.to, row.to_stride_bytes, row.count}, to_bytes);
    };
}

/// One after the other, in batches that stay in the cache.
Converter chain(Converter first, std::size_t middle_bytes, Converter second) {
    return [first = std::move(first), middle_bytes, second = std::move(second),
            scratch = std::make_shared<Scratch>()](const Row& row) {
        constexpr std::size_t batch = 4096;
        for (std::size_t done = 0; done < row.count; done += batch) {
            const std::size_t count = std::min(batch, row.count - done);
            std::byte* const middle = scratch->get(count * middle_bytes).data();
            first({row.from + done * row.from_stride_bytes, row.from_stride_bytes, middle,
                   middle_bytes, count});
            second({middle, middle_bytes, row.to + done * row.to_stride_bytes, row.to_stride_bytes,
                    count});
        }
    };
}

}  // namespace

Converter stored_number_converter(hid_t stored, const Type& type, const Type& wanted) {
    if (!cistern::is_native(wanted)) {
        return chain(stored_number_converter(stored, type, native_of(wanted)),
                     native_of(wanted).size(),
                     [wanted](const Row& row) { from_native(wanted, row); });
    }
    // C++20 has no half-precision type: it is either delivered as it is, or taken for a `float`.
    const bool is_half = type.kind() == Type::Kind::floating_point && type.size() == 2;
    const Type& native = is_half && type != wanted ? type_of<float>() : type;
    Converter finish = is_half && type == wanted ? [](const Row& row) { copy_elements(row, 2); }
                                                 : number_converter(native, wanted);
    if (is_native(stored, native)) {
        return finish;
    }
    Converter swap = swapper(stored, native);
    if (swap && native == wanted) {
        return swap;
    }
    return chain(swap ? std::move(swap) : by_hdf5(stored, native), native.size(),
                 std::move(finish));
}

}  // namespace cistern::reader
