#include "read/tree.hpp"

#include "base/message.hpp"
#include "base/nearby.hpp"
#include "base/short_lock.hpp"
#include "read/digest.hpp"
#include "read/reuse_list.hpp"
#include "read/scales.hpp"

#include <algorithm>

namespace cistern::reader {
namespace {

/// The iteration in which a path lies, if any.
struct Within {
    std::shared_ptr<const ReuseList> record = {};  ///< Null outside an iteration.
    decode::Place group = {};
    std::string_view path = {};  ///< From that group.
};

Within iteration_around(const Tree& tree, std::string_view path) {
    if (tree.start() == PathStart::iteration) {
        return {reuse_list_of(tree.root()), tree.root(), path};
    }
    constexpr std::string_view iterations = "data/";
    const std::size_t end = path.find('/', iterations.size());
    if (path.starts_with(iterations) && end != std::string_view::npos) {
        if (const auto group = reader::resolve(tree.root(), path.substr(0, end))) {
            return {reuse_list_of(*group), *group, path.substr(end + 1)};
        }
    }
    return {};
}

std::string describe_reuse(const ReuseList::value_type& entry) {
    return concat(quote(entry.first), " is reused from iteration ", entry.second.iteration);
}

/// A clause for a message.
std::string explain_absence(decode::Place group, std::string_view path) {
    const std::optional<decode::Link> link = first_link_on(group, path);
    const auto& file = static_cast<const File&>(*group.file);
    if (link && link->kind == decode::Link::Kind::external &&
        file.set().named(file, link->file) == nullptr) {
        return concat("whose file ", quote(link->file), " is missing");
    }
    return "where it is missing";
}

}  // namespace

std::optional<decode::Attribute> Entry::find_attribute(std::string_view name) const {
    const std::vector<decode::Attribute>* const all = attributes_.if_made();
    if (all == nullptr) {
        return decode::find_attribute(object_, name);
    }
    const auto found = std::ranges::lower_bound(*all, name, {}, &decode::Attribute::name);
    return found != all->end() && found->name() == name ? std::optional(*found) : std::nullopt;
}

std::shared_ptr<const Entry> Tree::find(std::string_view name) const {
    std::shared_ptr<const Entry> entry;
    {
        const ShortLock lock(this);
        const auto known = std::ranges::find_if(
            latest_, [&](const auto& each) { return each && each->name_ == name; });
        entry = known != latest_.end() ? *known : nullptr;
    }
    if (!entry) {
        const std::string path = normal_path(name, start_);
        expect_original(path);
        const std::optional<decode::Place> place = reader::resolve(root_, path);
        if (!place) {
            return nullptr;
        }
        const auto fresh = std::make_shared<Entry>(*place);
        fresh->name_ = name;
        entry = fresh;
        std::shared_ptr<const Entry> oldest = fresh;  // It is freed after the lock has ended.
        const ShortLock lock(this);
        std::swap(latest_[next_++ % latest_.size()], oldest);
    }
    if (&entry->object().file() != root_.file) {
        file_of(entry->object()).disk().check_lately_unchanged();
    }
    return entry;
}

std::shared_ptr<const Entry> Tree::at(std::string_view name) const {
    std::shared_ptr<const Entry> entry = find(name);
    if (!entry) {
        throw NotFoundError("there is no such dataset or group" + why_absent(name));
    }
    return entry;
}

std::shared_ptr<const Dataset> Tree::dataset(std::string_view name) const {
    using Kind = decode::Object::Kind;
    std::shared_ptr<const Entry> entry = find(name);
    if (!entry) {
        throw NotFoundError("there is no such dataset" + why_absent(name));
    }
    if (!entry->is_verified_) {
        const Kind kind = entry->object().kind();
        decode::Structure{"object", entry->object().address()}.require(kind != Kind::unknown,
                                                                       "is of no kind");
        if (kind != Kind::dataset) {
            throw NotFoundError(concat("it is a ", kind == Kind::group ? "group" : "named type",
                                       ", not a dataset"));
        }
        const auto* const contiguous = entry->dataset().layout<decode::Contiguous>();
        if ((contiguous == nullptr || !contiguous->position) && is_placeholder(entry->object())) {
            throw NotFoundError("it is the name of an axis without coordinates, not a dataset");
        }
        verify_original(normal_path(name, start_), entry->dataset());
        entry->is_verified_ = true;
    }
    const Dataset* const dataset = &entry->dataset();
    return {std::move(entry), dataset};
}

void Tree::expect_original(std::string_view path) const {
    const Within within = iteration_around(*this, path);
    if (!within.record) {
        return;
    }
    const auto entry = find_nearest(*within.record, within.path);
    if (entry == within.record->end()) {
        return;
    }
    using Kind = decode::Object::Kind;
    const std::optional<decode::Object> object = object_at(within.group, entry->first);
    if (!object || object->kind() != (entry->second.digest ? Kind::dataset : Kind::group)) {
        throw FormatError(
            concat(describe_reuse(*entry), ", ", explain_absence(within.group, entry->first)));
    }
}

void Tree::verify_original(const std::string& path, const Dataset& dataset) const {
    const Within within = iteration_around(*this, path);
    if (!within.record) {
        return;
    }
    const auto entry = within.record->find(within.path);
    if (entry == within.record->end()) {
        return;
    }
    if (const ShortLock lock(this); verified_.contains(path)) {
        return;
    }
    if (entry->second.digest != digest_of(dataset)) {
        throw FormatError(concat(describe_reuse(*entry), ", where it has since been changed"));
    }
    const ShortLock lock(this);
    verified_.insert(path);
}

std::string Tree::why_absent(std::string_view name) const {
    const std::string path = normal_path(name, start_);
    for (std::size_t end = 0; end != std::string::npos;) {
        end = path.find('/', end + 1);
        const std::string part = path.substr(0, end);
        const std::optional<decode::Link> link = link_at(root_, part);
        if (!link) {
            break;
        }
        if (!reader::resolve(root_, part)) {
            return concat(": the link ", quote(part), " to ", destination_of(*link),
                          " leads nowhere");
        }
    }
    return {};
}

std::string destination_of(const decode::Link& link) {
    if (link.kind == decode::Link::Kind::user_defined) {
        return "a place that only its writer knows";
    }
    return link.kind == decode::Link::Kind::soft
               ? quote(link.path)
               : concat(quote(link.path), " in ", quote(link.file));
}

}  // namespace cistern::reader
