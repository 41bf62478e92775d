/// \file
/// What a commit does to attributes.
#pragma once

#include "format/attributes.hpp"

#include <optional>

namespace cistern::plan {

/// A path within the iteration; unset for the file's root group.
using AttributeOwner = std::optional<std::string>;

/// As in `attribute "unit" of "fields/E"`.
[[nodiscard]] std::string describe_attribute(const AttributeOwner& owner, std::string_view name);

/// \throws NotFoundError, for the removal of an attribute that is not there.
[[noreturn]] void throw_missing(const AttributeOwner& owner, std::string_view name);

/// Those of one object. Of several changes to a name, the last counts.
class AttributeChanges {
public:
    /// Each name, and whether the object must have that attribute.
    using Removals = std::map<std::string, bool, std::less<>>;

    void set(format::SharedAttribute attribute);
    void set(format::Attribute attribute) {
        set(std::make_shared<const format::Attribute>(std::move(attribute)));
    }
    void remove(std::string_view name, bool must_exist = false);
    void apply(const AttributeChanges& later);
    /// Puts the values in the order of their names.
    void sort() { values_.sort(); }

    [[nodiscard]] bool contains(std::string_view name) const {
        return values_.find(name) != nullptr || removals_.contains(name);
    }
    [[nodiscard]] const format::Attributes& values() const noexcept { return values_; }
    [[nodiscard]] const Removals& removals() const noexcept { return removals_; }
    /// For messages. \pre There is a change.
    [[nodiscard]] const std::string& some_name() const {
        return removals_.empty() ? values_.all().front().name : removals_.begin()->first;
    }

    [[nodiscard]] format::Attributes take_values() && { return std::move(values_); }

private:
    format::Attributes values_;
    Removals removals_;
};

/// Each owner has at least one change.
using Attributes = std::map<AttributeOwner, AttributeChanges>;

[[nodiscard]] inline bool has_change(const Attributes& attributes, const AttributeOwner& owner,
                                     std::string_view name) {
    const auto changes = attributes.find(owner);
    return changes != attributes.end() && changes->second.contains(name);
}

}  // namespace cistern::plan
