#include "write/plan/inventory.hpp"

#include "base/failure.hpp"
#include "base/message.hpp"
#include "base/nearby.hpp"

#include <cistern/error.hpp>

namespace cistern::plan {
namespace {

using Kind = ExistingObject::Kind;
using layout::Placement;

bool have_same_rows(const Shape& one, const Shape& other) {
    return one.size() == other.size() && !one.empty() &&
           std::equal(one.begin() + 1, one.end(), other.begin() + 1);
}

template <class Visit>
void for_each_ancestor(std::string_view path, Visit visit) {
    for (auto end = path.find('/'); end != std::string_view::npos; end = path.find('/', end + 1)) {
        visit(path.substr(0, end));
    }
}

}  // namespace

void Node::refuse_link() const {
    if (kind == Kind::inner_link || kind == Kind::link) {
        throw UsageError("it is a link; make the change where it leads, or remove it first");
    }
}

void Node::check(const DatasetSpec& spec, bool is_converted) const {
    refuse_link();
    if (!type) {
        throw UsageError("it exists with a type that Cistern cannot write; remove it first");
    }
    if (const auto& given = spec.type; given && !is_converted) {
        const bool are_strings =
            type->kind() == Type::Kind::string && given->kind() == Type::Kind::string;
        if (are_strings ? given->size() > type->size() : *given != *type) {
            throw MismatchError(concat("expected ", *type, " as it is stored, received ", *given));
        }
    }
    if (const auto& shape = spec.declared;
        shape && *shape != storage.shape &&
        !(storage.resizable && have_same_rows(*shape, storage.shape))) {
        throw MismatchError(
            concat("expected the shape ", storage.shape, " that it has, received ", *shape));
    }
}

void Node::resize(const Shape& shape) {
    if (!storage.resizable && shape != storage.shape) {
        throw UsageError(concat("cannot resize it to ", shape,
                                ": it is not resizable, and has the fixed shape ", storage.shape));
    }
    if (shape.size() != storage.shape.size()) {
        throw UsageError(
            concat("expected a shape with the axes of ", storage.shape, ", received ", shape));
    }
    storage.shape = shape;
    written.clip(shape);
}

bool Node::ignores(const layout::Decomposition& blocks) const {
    const bool adds_rows = blocks.placement == Placement::joined && storage.resizable &&
                           have_same_rows(blocks.shape, storage.shape) && blocks.shape[0] > 0;
    return blocks.placement != Placement::placed && blocks.elements == 0 && !adds_rows;
}

bool Node::grows_by(const layout::Decomposition& blocks) const {
    const bool is_joined = blocks.placement == Placement::joined;
    if (is_joined && storage.resizable) {
        if (!have_same_rows(blocks.shape, storage.shape)) {
            throw MismatchError(concat("expected blocks that differ only along axis 0 from ",
                                       storage.shape, ", received ", blocks.shape));
        }
        return true;
    }
    if (is_joined ? is_sized || !is_declared : blocks.placement == Placement::tiled && is_sized) {
        throw UsageError(concat("expected no more blocks, received ", blocks.shape,
                                ": it already has the fixed shape ", storage.shape,
                                ", and only a resizable dataset grows, by joined blocks"));
    }
    if (blocks.shape != storage.shape) {
        throw MismatchError(concat("expected the global shape ", storage.shape,
                                   " that it has, received ", blocks.shape));
    }
    return false;
}

void Node::add(const std::shared_ptr<const layout::Decomposition>& blocks) {
    is_sized = is_sized || blocks->placement != Placement::placed;
    written.add({blocks, &blocks->blocks});
}

Inventory::Inventory(std::vector<ExistingObject> contents) {
    for (ExistingObject& found : contents) {
        Node node{found.kind, std::move(found.type), std::move(found.storage), found.precision,
                  true};
        node.dimensions = std::move(found.dimensions);
        node.is_placeholder = found.is_placeholder;
        node.has_earlier_values = node.storage.shape.elements() > 0;
        node.earlier_notes = std::move(found.notes);
        meanings_.roles.learn_axes(found.path, node.dimensions);
        for (const auto& [name, value] : node.earlier_notes) {
            meanings_.roles.learn_note(found.path, name, value);
        }
        nodes_.emplace(std::move(found.path), std::move(node));
    }
}

Node* Inventory::find(const std::string& path) {
    // A round's names ascend, so it tends to ask for the last node, or for one after that.
    if (nodes_.empty()) {
        return nullptr;
    }
    auto& [last_path, last] = *nodes_.rbegin();
    if (const int order = path.compare(last_path); order >= 0) {
        return order == 0 ? &last : nullptr;
    }
    const auto node = nodes_.find(path);
    return node == nodes_.end() ? nullptr : &node->second;
}

void Inventory::check_ancestors(std::string_view path) const {
    for_each_ancestor(path, [&](std::string_view ancestor) {
        const auto node = nodes_.find(ancestor);
        if (node != nodes_.end() && node->second.kind != Kind::group) {
            throw UsageError(concat("expected ", quote(ancestor), " to be a group, but it is a ",
                                    node->second.kind == Kind::dataset ? "dataset"
                                    : node->second.kind == Kind::other ? "type"
                                                                       : "link"));
        }
    });
}

void Inventory::check_owners(const Attributes& attributes) const {
    auto node = nodes_.begin();  // Both are sorted by path.
    for (const auto& [owner, changes] : attributes) {
        try {
            const std::string_view path = owner ? std::string_view(*owner) : "";
            check_ancestors(path);
            refuse_original(path);
            while (node != nodes_.end() && node->first < path) {
                ++node;
            }
            if (node != nodes_.end() && node->first == path && node->second.kind == Kind::link) {
                node->second.refuse_link();
            }
        } catch (const Error&) {
            Failure::current().in(describe_attribute(owner, changes.some_name())).raise();
        }
    }
}

void Inventory::refuse_original(std::string_view path) const {
    if (const auto original = find_nearest(originals_, path); original != originals_.end()) {
        throw UsageError(concat("cannot change or remove ", quote(path), ": iteration ",
                                original->second, " reuses ", quote(original->first)));
    }
}

void Inventory::check_originals(const Round& round) const {
    if (originals_.empty()) {
        return;
    }
    for (const std::string& path : round.removals) {
        refuse_original(path);
        if (const auto below = originals_.lower_bound(path + '/');
            below != originals_.end() && below->first.starts_with(path + '/')) {
            refuse_original(below->first);
        }
    }
    for (const Update& update : round.updates) {
        refuse_original(update.name);
    }
    for (const auto& [path, node] : nodes_) {
        if (node.reused_from) {
            refuse_original(path);
        }
    }
}

Node& Inventory::add(const std::string& path) {
    check_ancestors(path);
    for_each_ancestor(path, [&](std::string_view ancestor) {
        if (!nodes_.contains(ancestor)) {
            nodes_.emplace(ancestor, Node{Kind::group});
        }
    });
    return nodes_.try_emplace(nodes_.end(), path)->second;
}

void Inventory::erase(const std::string& path) {
    nodes_.erase(nodes_.lower_bound(path + '/'), nodes_.lower_bound(path + char{'/' + 1}));
    nodes_.erase(path);
}

}  // namespace cistern::plan
