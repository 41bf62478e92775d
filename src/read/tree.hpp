/// \file
/// Finding objects by their names, in an iteration or from a file's root.
#pragma once

#include "base/path.hpp"
#include "format/decode/attribute.hpp"
#include "read/dataset.hpp"

#include <set>

namespace cistern::reader {

/// An object that has been looked up, and what has been learnt of it since.
class Entry {
public:
    explicit Entry(decode::Place place) : object_(*place.file, place.address) {}

    [[nodiscard]] const decode::Object& object() const noexcept { return object_; }
    /// \pre It is one.
    [[nodiscard]] const Dataset& dataset() const {
        return dataset_.get([&] { return Dataset(object_); });
    }
    /// Sorted by name.
    [[nodiscard]] const std::vector<decode::Attribute>& attributes() const {
        return attributes_.get([&] { return decode::attributes_of(object_); });
    }
    [[nodiscard]] std::optional<decode::Attribute> find_attribute(std::string_view name) const;

private:
    friend class Tree;

    decode::Object object_;
    Lazy<Dataset> dataset_;
    Lazy<std::vector<decode::Attribute>> attributes_;
    std::string name_;  ///< As it was asked for.
    mutable std::atomic<bool> is_verified_ = false;
};

/// All that lies below one group. It keeps the last few objects, since calls on one name tend to
/// follow each other. Any thread may use it.
///
/// What an iteration reuses must still be there, and still be the same. Otherwise looking it up is
/// a `FormatError`. A name that cannot be a path is a `UsageError`.
class Tree {
public:
    Tree(decode::Place root, PathStart start) noexcept : root_(root), start_(start) {}

    [[nodiscard]] const decode::Place& root() const noexcept { return root_; }
    [[nodiscard]] PathStart start() const noexcept { return start_; }

    /// Null if the name is missing, or a link on it leads nowhere.
    [[nodiscard]] std::shared_ptr<const Entry> find(std::string_view name) const;

    /// \throws NotFoundError, which names a link that leads nowhere.
    [[nodiscard]] std::shared_ptr<const Entry> at(std::string_view name) const;

    /// \throws NotFoundError likewise, and for an object of another kind.
    [[nodiscard]] std::shared_ptr<const Dataset> dataset(std::string_view name) const;

    /// \throws FormatError if the normal `path` is, or lies within, a reused object that is
    /// missing.
    void expect_original(std::string_view path) const;

private:
    void verify_original(const std::string& path, const Dataset& dataset) const;
    /// The end of a message; empty if a link is simply missing.
    [[nodiscard]] std::string why_absent(std::string_view name) const;

    decode::Place root_;
    PathStart start_;
    mutable std::array<std::shared_ptr<const Entry>, 4> latest_;
    mutable std::size_t next_ = 0;            ///< The oldest of those.
    mutable std::set<std::string> verified_;  ///< The reused datasets whose digests are right.
};

/// Where a soft or an external link points, in words.
[[nodiscard]] std::string destination_of(const decode::Link& link);

}  // namespace cistern::reader
