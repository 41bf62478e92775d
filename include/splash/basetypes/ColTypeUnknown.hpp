/// \file
/// Stands for a stored type that no other class matches.
#pragma once

#include <splash/CollectionType.hpp>

namespace splash {

class ColTypeUnknown : public CollectionType {
public:
    ColTypeUnknown() : CollectionType(-1) {}

    size_t getSize() const override { return 0; }
    std::string toString() const override { return "Unknown"; }
};

}  // namespace splash
