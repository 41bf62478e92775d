#include "classic/guard.hpp"
#include "hdf5/driver.hpp"
#include "hdf5/native.hpp"

#include <splash/basetypes/basetypes_compound.hpp>

#include <algorithm>

namespace cistern::classic {
namespace {

constexpr std::string_view action = "create a type";

bool are_alike(hid_t own, hid_t other);

/// The file driver notices when HDF5 shuts down, but only once it is registered. A type may outlive
/// HDF5 in a program that has read nothing through this library.
unsigned watched_generation() noexcept {
    static std::optional<unsigned> watched;
    if (watched != h5::generation()) {
        Outcome ignored;  // Then HDF5 is in no state to give out types either.
        attempt(ignored, [] { static_cast<void>(h5::driver_access()); });
        watched = h5::generation();
    }
    return h5::generation();
}

bool have_alike_members(hid_t own, hid_t other) {
    const std::vector<std::string> names = h5::member_names(own);
    if (names != h5::member_names(other)) {
        return false;
    }
    for (std::size_t index = 0; index < names.size(); ++index) {
        if (!are_alike(h5::member_type(own, index), h5::member_type(other, index))) {
            return false;
        }
    }
    return true;
}

bool are_alike(hid_t own, hid_t other) {
    const H5T_class_t kind = H5Tget_class(own);
    if (kind == H5T_NO_CLASS || kind != H5Tget_class(other)) {
        return false;
    }
    switch (kind) {
        case H5T_COMPOUND:
            return have_alike_members(own, other);
        case H5T_ARRAY:
            return h5::array_extents(own) == h5::array_extents(other) &&
                   are_alike(h5::element_type(own), h5::element_type(other));
        case H5T_ENUM:
            return std::ranges::is_permutation(h5::member_names(own), h5::member_names(other));
        default:
            return H5Tget_size(own) == H5Tget_size(other) &&
                   H5Tequal(h5::in_native_order(own), h5::in_native_order(other)) > 0;
    }
}

}  // namespace

SharedType SharedType::copy(hid_t id) {
    return guarded([&] { return SharedType(h5::check(H5Tcopy(id), action), true); });
}

SharedType SharedType::array(hid_t element, std::size_t count) {
    return guarded([&] {
        const hsize_t extent = count;
        return SharedType(h5::check(H5Tarray_create2(element, 1, &extent), action), true);
    });
}

SharedType SharedType::compound(hid_t member, std::size_t member_bytes, std::size_t count) {
    return guarded([&] {
        SharedType type(h5::check(H5Tcreate(H5T_COMPOUND, count * member_bytes), action), true);
        for (std::size_t index = 0; index < count; ++index) {
            const char* const name = splash::COMPOUND_ELEMENTS[index];
            h5::check(H5Tinsert(type.id_, name, index * member_bytes, member), action);
        }
        return type;
    });
}

SharedType SharedType::boolean() {
    return guarded([] {
        SharedType type(h5::check(H5Tenum_create(H5T_NATIVE_INT8), action), true);
        const std::int8_t yes = 1;
        const std::int8_t no = 0;
        h5::check(H5Tenum_insert(type.id_, "TRUE", &yes), action);
        h5::check(H5Tenum_insert(type.id_, "FALSE", &no), action);
        return type;
    });
}

SharedType SharedType::string(std::size_t bytes) {
    return guarded([&] {
        SharedType type = copy(H5T_C_S1);
        h5::check(H5Tset_size(type.id_, bytes), action);
        return type;
    });
}

SharedType::SharedType(hid_t id, bool owned) noexcept
    : id_(id), owned_(owned), generation_(owned ? watched_generation() : 0) {}

SharedType::SharedType(const SharedType& other) noexcept
    : id_(other.id_), owned_(other.owned_), generation_(other.generation_) {
    if (holds_reference()) {
        const h5::Quiet quiet;
        H5Iinc_ref(id_);
    }
}

SharedType& SharedType::operator=(SharedType other) noexcept {
    std::swap(id_, other.id_);
    std::swap(owned_, other.owned_);
    std::swap(generation_, other.generation_);
    return *this;
}

SharedType::~SharedType() {
    const h5::Datatype reference(holds_reference() ? id_ : H5I_INVALID_HID);
}

bool SharedType::holds_reference() const noexcept {
    return owned_ && generation_ == h5::generation();
}

bool SharedType::matches(hid_t other) const {
    return guarded([&] { return are_alike(id_, other); });
}

}  // namespace cistern::classic
