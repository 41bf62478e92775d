#include "write/plan/attributes.hpp"

#include "base/message.hpp"

#include <cistern/error.hpp>

namespace cistern::plan {

std::string describe_attribute(const AttributeOwner& owner, std::string_view name) {
    const char* const whole = owner ? "the iteration" : "the file";
    return concat("attribute ", quote(name), " of ",
                  owner && !owner->empty() ? quote(*owner) : whole);
}

void throw_missing(const AttributeOwner& owner, std::string_view name) {
    throw NotFoundError(concat("cannot remove the attribute ", quote(name), " of ",
                               owner ? quote(*owner) : "the file", ": there is none"));
}

void AttributeChanges::set(format::SharedAttribute attribute) {
    if (!removals_.empty()) {
        removals_.erase(attribute->name);
    }
    values_.set(std::move(attribute));
}

void AttributeChanges::remove(std::string_view name, bool must_exist) {
    values_.remove(name);
    removals_.insert_or_assign(std::string(name), must_exist);
}

void AttributeChanges::apply(const AttributeChanges& later) {
    for (const auto& [name, must_exist] : later.removals_) {
        remove(name, must_exist);
    }
    for (const format::SharedAttribute& attribute : later.values_.shared()) {
        set(attribute);
    }
}

}  // namespace cistern::plan
