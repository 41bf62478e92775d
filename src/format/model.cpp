#include "format/model.hpp"

#include "base/message.hpp"

#include <cistern/error.hpp>

namespace cistern::format {

Model::Model() : objects_(1), by_path_{{"", &objects_.front()}}, last_parent_(&objects_.front()) {}

Object* Model::find(std::string_view path) {
    const auto entry = by_path_.find(path);
    return entry == by_path_.end() ? nullptr : entry->second;
}

const Object* Model::find(std::string_view path) const {
    const auto entry = by_path_.find(path);
    return entry == by_path_.end() ? nullptr : entry->second;
}

Object& Model::add(std::string_view path, Object::Content content) {
    const std::size_t slash = path.rfind('/');
    const std::string_view above = path.substr(0, slash == std::string_view::npos ? 0 : slash);
    Object& parent = last_parent_->path_ == above ? *last_parent_ : require_group(above);
    last_parent_ = &parent;
    if (unused_.empty()) {
        unused_.push_back(&objects_.emplace_back());
    }
    Object& object = *unused_.back();
    object.path_ = path;
    if (!by_path_.try_emplace(object.path_, &object).second) {
        throw UsageError(concat(quote(path), " exists already"));
    }
    unused_.pop_back();
    object.content_ = std::move(content);
    object.parent_ = &parent;
    object.position_ = parent.children_.size();
    parent.children_.push_back(&object);
    return object;
}

void Model::reserve(std::size_t count) {
    if (count > by_path_.size()) {  // Fewer make the table grow once at most.
        by_path_.reserve(by_path_.size() + count);
    }
}

Object& Model::require_group(std::string_view path) {
    Object* const object = find(path);
    if (object == nullptr) {
        return add(path, Group{});
    }
    if (!object->is_group()) {
        throw UsageError(concat(quote(path), " is not a group"));
    }
    return *object;
}

bool Model::remove(std::string_view path) {
    Object* const object = find(path);
    if (object == nullptr) {
        return false;
    }
    if (object == &root()) {
        *this = Model();
        return true;
    }
    std::vector<Object*>& siblings = object->parent_->children_;
    siblings.back()->position_ = object->position_;
    siblings[object->position_] = siblings.back();
    siblings.pop_back();
    last_parent_ = object->parent_;
    erase(*object);
    return true;
}

void Model::erase(Object& object) {
    for (Object* const child : object.children_) {
        erase(*child);
    }
    by_path_.erase(object.path_);
    object = Object();
    unused_.push_back(&object);
}

}  // namespace cistern::format
