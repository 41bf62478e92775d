#include "base/message.hpp"
#include "classic/arguments.hpp"
#include "classic/attribute_copy.hpp"
#include "classic/guard.hpp"

#include <splash/AttributeInfo.hpp>
#include <splash/basetypes/generateCollectionType.hpp>

namespace splash {

using cistern::classic::AttributeCopy;
using cistern::classic::guarded;

H5AttributeId::~H5AttributeId() { const cistern::h5::Attribute attribute(id_); }

AttributeInfo::AttributeInfo(hid_t attr) {
    const cistern::h5::Attribute attribute(attr);
    if (attribute.is_open()) {
        copy_ = guarded([&] { return std::make_shared<const AttributeCopy>(attribute); });
    }
}

AttributeInfo::AttributeInfo(H5AttributeId& attr) : AttributeInfo(attr.release()) {}

AttributeInfo::AttributeInfo(std::shared_ptr<const AttributeCopy> copy) : copy_(std::move(copy)) {}

size_t AttributeInfo::getMemSize() { return copy().size_bytes(); }

const CollectionType& AttributeInfo::getType() {
    if (!type_) {
        type_.reset(generateCollectionType(copy().type()));
    }
    return *type_;
}

uint32_t AttributeInfo::getNDims() {
    return copy().shape().empty() ? 1 : static_cast<uint32_t>(copy().shape().size());
}

Dimensions AttributeInfo::getDims() {
    return guarded([&] { return cistern::classic::to_dimensions(copy().shape()); });
}

bool AttributeInfo::isScalar() { return getNDims() == 1 && copy().shape().elements() == 1; }

bool AttributeInfo::isVarSize() {
    return guarded([&] { return H5Tis_variable_str(copy().type()) > 0; });
}

std::string AttributeInfo::readName() { return copy_ ? copy_->name() : std::string(); }

void AttributeInfo::read(const CollectionType& colType, void* buf) {
    guarded([&] { copy().read(colType.getDataType(), buf); });
}

bool AttributeInfo::readNoThrow(const CollectionType& colType, void* buf) {
    try {
        read(colType, buf);
        return true;
    } catch (const DCException&) {
        return false;
    }
}

void AttributeInfo::read(void* buf, size_t bufSize) {
    if (bufSize != getMemSize()) {
        throw DCException(cistern::concat("the attribute ", cistern::quote(readName()),
                                          ": expected a buffer of ", getMemSize(),
                                          " bytes, received ", bufSize));
    }
    guarded([&] { copy().read(copy().type(), buf); });
}

void AttributeInfo::close() {
    copy_.reset();
    type_.reset();
}

const AttributeCopy& AttributeInfo::copy() const {
    if (!copy_) {
        throw DCException("the AttributeInfo is closed");
    }
    return *copy_;
}

}  // namespace splash
