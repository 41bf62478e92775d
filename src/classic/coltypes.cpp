/// \file
/// The element types that no macro defines, and the search through all of them.

#include "hdf5/check.hpp"

#include <splash/basetypes/generateCollectionType.hpp>

#include <array>

namespace splash {

using cistern::classic::SharedType;

ColTypeString::ColTypeString() : ColTypeString(SharedType::string(H5T_VARIABLE)) {}

ColTypeString::ColTypeString(size_t len) : ColTypeString(SharedType::string(len + 1)) {}

ColTypeString::ColTypeString(const SharedType& shared)
    : CollectionType(shared.id()), shared_(shared) {}

size_t ColTypeString::getSize() const {
    if (isVariableLength()) {
        return sizeof(char*);
    }
    return H5Tget_size(type) - (isNullTerminated() ? 1 : 0);
}

std::string ColTypeString::toString() const { return isVariableLength() ? "VLString" : "String"; }

bool ColTypeString::isVariableLength() const { return H5Tis_variable_str(type) > 0; }

bool ColTypeString::isNullTerminated() const { return H5Tget_strpad(type) == H5T_STR_NULLTERM; }

CollectionType* ColTypeString::genType(hid_t id) {
    const cistern::h5::Quiet quiet;
    return H5Tget_class(id) == H5T_STRING ? new ColTypeString(SharedType::copy(id)) : nullptr;
}

CollectionType* generateCollectionType(hid_t id) {
    // ColTypeChar and ColTypeInt are left out: a sized integer always matches before them.
    constexpr std::array generators{
        ColTypeInt8::genType,         ColTypeInt16::genType,        ColTypeInt32::genType,
        ColTypeInt64::genType,        ColTypeUInt8::genType,        ColTypeUInt16::genType,
        ColTypeUInt32::genType,       ColTypeUInt64::genType,       ColTypeFloat::genType,
        ColTypeDouble::genType,       ColTypeBool::genType,         ColTypeString::genType,
        ColTypeFloat2Array::genType,  ColTypeFloat3Array::genType,  ColTypeFloat4Array::genType,
        ColTypeDouble2Array::genType, ColTypeDouble3Array::genType, ColTypeDouble4Array::genType,
        ColTypeInt2Array::genType,    ColTypeInt3Array::genType,    ColTypeInt4Array::genType,
        ColTypeDimArray::genType,     ColTypeDim::genType,          ColTypeFloat2::genType,
        ColTypeFloat3::genType,       ColTypeFloat4::genType,       ColTypeDouble2::genType,
        ColTypeDouble3::genType,      ColTypeDouble4::genType,      ColTypeInt2::genType,
        ColTypeInt3::genType,         ColTypeInt4::genType};
    for (const auto generate : generators) {
        if (CollectionType* const type = generate(id)) {
            return type;
        }
    }
    return new ColTypeUnknown;
}

}  // namespace splash
