/// \file
/// A file's tree of groups, datasets and attributes, held in memory until `encode` stores it.
#pragma once

#include "format/attributes.hpp"
#include "format/dataset.hpp"

#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>
#include <variant>
#include <vector>

namespace cistern::format {

struct Group {};

/// A name for an object in another file. It has no attributes of its own.
struct ExternalLink {
    std::string file;
    std::string path;
};

/// A group, a dataset or an external link. It stays at its place in memory until it is removed.
class Object {
public:
    using Content = std::variant<Group, Dataset, ExternalLink>;

    Attributes attributes;

    /// The last part of its path.
    [[nodiscard]] std::string_view name() const noexcept {
        return path().substr(path_.rfind('/') + 1);
    }
    [[nodiscard]] std::string_view path() const noexcept { return path_; }
    /// In no particular order.
    [[nodiscard]] std::span<Object* const> children() const noexcept { return children_; }

    [[nodiscard]] bool is_group() const noexcept { return std::holds_alternative<Group>(content_); }
    /// \name Null for an object of another kind
    /// \{
    [[nodiscard]] Dataset* dataset() noexcept { return std::get_if<Dataset>(&content_); }
    [[nodiscard]] const Dataset* dataset() const noexcept {
        return std::get_if<Dataset>(&content_);
    }
    [[nodiscard]] const ExternalLink* link() const noexcept {
        return std::get_if<ExternalLink>(&content_);
    }
    /// \}

private:
    friend class Model;

    Content content_;
    std::string path_;
    std::vector<Object*> children_;
    Object* parent_ = nullptr;
    std::size_t position_ = 0;  ///< Among the parent's children.
};

/// Paths start at the file's root, and are spelt as `normal_path` gives them: `data/100/x`, and
/// `""` for the root. Finding, adding and removing an object take constant time.
class Model {
public:
    Model();
    Model(const Model&) = delete;
    Model& operator=(const Model&) = delete;
    Model(Model&&) = default;  // NOLINT(*-noexcept-move-*): moving a deque allocates.
    Model& operator=(Model&&) = default;
    ~Model() = default;

    [[nodiscard]] const Object& root() const noexcept { return objects_.front(); }

    /// Null if there is nothing at `path`.
    [[nodiscard]] Object* find(std::string_view path);
    [[nodiscard]] const Object* find(std::string_view path) const;

    /// Adds an object, and the groups above it that are missing.
    /// \throws UsageError if the path is taken, or leads through something other than a group.
    Object& add(std::string_view path, Object::Content content);

    /// Prepares for that many more objects.
    void reserve(std::size_t count);

    /// The group at `path`, which is added if it is missing. \throws UsageError as `add` does.
    Object& require_group(std::string_view path);

    /// Removes an object and all below it. The root is emptied. \returns whether there was one.
    bool remove(std::string_view path);

private:
    void erase(Object& object);

    /// The root first. They are freed in the order of their making: in a hash table's order, the
    /// next model's memory would be scattered, and several times slower to use.
    std::deque<Object> objects_;
    std::vector<Object*> unused_;  ///< Those that were removed.
    std::unordered_map<std::string_view, Object*> by_path_;
    Object* last_parent_;  ///< The next object is likely to have the same.
};

}  // namespace cistern::format
