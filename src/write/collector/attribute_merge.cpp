#include "write/collector/attribute_merge.hpp"

#include "base/message.hpp"
#include "write/plan/requests.hpp"

#include <cistern/error.hpp>

namespace cistern::collector {

using plan::AttributeOwner;
using plan::Attributes;

namespace {

/// Null stands for a removal.
std::string describe_change(const Value* value) {
    if (value == nullptr) {
        return "its removal";
    }
    return value->shape.empty() ? value->type.name() : concat(value->shape, " of ", value->type);
}

/// Joins the changes of ranks that differ.
class AttributeMerger {
public:
    /// The ranks come in ascending order, each with its `pack_attributes`.
    void add(int rank, std::string_view packed) {
        for (Unpacker in(packed); !in.at_end();) {
            auto& entry = *merged_.try_emplace(unpack_owner(in)).first;
            for (std::uint64_t left = in.number(); left > 0; --left) {
                const std::string name(in.text());
                if (const bool must_exist = in.flag(); is_first(rank, entry, name, nullptr)) {
                    entry.second.remove(name, must_exist);
                }
            }
            for (std::uint64_t left = in.number(); left > 0; --left) {
                format::Attribute attribute{std::string(in.text()), plan::ValueView(in).copy()};
                if (is_first(rank, entry, attribute.name, &attribute.value)) {
                    entry.second.set(std::move(attribute));
                }
            }
        }
    }

    Attributes finish() && {
        sort_by_name(merged_);
        return std::move(merged_);
    }

private:
    /// Whether no lower rank has changed that attribute. \throws MismatchError if one differs.
    bool is_first(int rank, const Attributes::value_type& entry, const std::string& name,
                  const Value* value) {
        const auto [first, is_new] = first_ranks_[&entry].try_emplace(name, rank);
        const format::Attribute* const attribute = entry.second.values().find(name);
        const Value* const known = attribute != nullptr ? &attribute->value : nullptr;
        if (is_new || known == value ||
            (known != nullptr && value != nullptr && *known == *value)) {
            return is_new;
        }
        const bool is_alike = describe_change(known) == describe_change(value);
        throw MismatchError(
            concat(plan::describe_attribute(entry.first, name), ": expected ",
                   is_alike ? "the same value" : describe_change(known), " as on rank ",
                   first->second, ", received ", is_alike ? "another" : describe_change(value)),
            rank);
    }

    Attributes merged_;
    std::map<const Attributes::value_type*, std::map<std::string, int>> first_ranks_;
};

}  // namespace

void sort_by_name(Attributes& attributes) {
    for (auto& [owner, changes] : attributes) {
        changes.sort();
    }
}

void pack_owner(Packer& out, const AttributeOwner& owner) {
    if (out.flag(owner.has_value()); owner) {
        out.text(*owner);
    }
}

AttributeOwner unpack_owner(Unpacker& in) {
    return in.flag() ? AttributeOwner(in.text()) : std::nullopt;
}

void pack_attributes(Packer& out, const Attributes& attributes) {
    for (const auto& [owner, changes] : attributes) {
        pack_owner(out, owner);
        out.number(changes.removals().size());
        for (const auto& [name, must_exist] : changes.removals()) {
            out.text(name).flag(must_exist);
        }
        out.number(changes.values().all().size());
        for (const format::Attribute& attribute : changes.values().all()) {
            plan::pack_value(out.text(attribute.name), attribute.value);
        }
    }
}

Attributes merge_attributes_of(const comm::DistinctTexts& groups) {
    AttributeMerger merger;
    for (const int rank : groups.lowest_ranks) {
        merger.add(rank, groups.of(rank));
    }
    return std::move(merger).finish();
}

}  // namespace cistern::collector
