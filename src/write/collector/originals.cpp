#include "write/collector/originals.hpp"

#include "base/message.hpp"
#include "base/nearby.hpp"
#include "base/path.hpp"
#include "format/decode/group.hpp"
#include "read/attribute.hpp"
#include "read/digest.hpp"
#include "read/header.hpp"
#include "read/named_file.hpp"
#include "read/scales.hpp"
#include "read/source.hpp"

namespace cistern::collector {
namespace {

using Kind = plan::ExistingObject::Kind;
using reader::Source;
using Stored = format::decode::Object::Kind;

struct Original {
    std::string path;
    reader::Origin origin;
    Kind kind = Kind::other;
    std::optional<Type> type = {};  ///< If it could be a virtual dataset.
    Storage storage = {};
    std::vector<std::string> dimensions = {};
    std::vector<Original> members = {};

    /// Whether one link will do.
    [[nodiscard]] bool is_plain() const {
        return dimensions.empty() && std::ranges::all_of(members, [&](const Original& member) {
                   return member.origin.iteration == origin.iteration && member.is_plain();
               });
    }
};

void inspect_dataset(const reader::Dataset& dataset, Original& found) {
    found.kind = Kind::dataset;
    if (!found.origin.digest) {
        found.origin.digest = reader::digest_of(dataset);
    }
    if (is_writable(dataset.type())) {
        found.type = dataset.type();
        found.storage.shape = dataset.shape();
        found.dimensions = reader::axis_names(dataset.object(), dataset.shape().size());
        found.storage.fill = dataset.chosen_fill();
    }
}

/// What iteration `id` has at `path`, wherever that is stored.
Original inspect(const reader::Tree& tree, std::uint64_t id, const std::string& path) {
    const std::shared_ptr<const reader::Entry> entry = tree.find(path);
    const std::shared_ptr<const reader::ReuseList> record = reader::reuse_list_of(tree.root());
    const auto known = record->find(path);
    Original found{path, known != record->end() ? known->second : reader::Origin{id}};
    const Stored kind = entry ? entry->object().kind() : Stored::unknown;
    if (kind == Stored::dataset) {
        inspect_dataset(*tree.dataset(path), found);
    } else if (kind == Stored::group) {
        found.kind = Kind::group;
        for (const format::decode::Link& link : format::decode::Group(entry->object()).links()) {
            // The limit on a path's depth ends a cycle of links.
            const std::string member = normal_path(concat(path, '/', link.name));
            if (const auto next = tree.find(member);
                !next || !reader::is_placeholder(next->object())) {
                found.members.push_back(inspect(tree, found.origin.iteration, member));
            }
        }
    }
    return found;
}

class OriginalLinker {
public:
    OriginalLinker(const series::Catalog& catalog, plan::Inventory& inventory,
                   plan::Additions& additions)
        : catalog_(catalog), inventory_(inventory), additions_(additions) {}

    reader::ReuseList run() && {
        std::vector<std::pair<std::uint64_t, Original>> wanted;
        std::set<std::string, std::less<>> axes;
        for (const auto& [path, node] : inventory_.nodes()) {
            axes.insert(node.dimensions.begin(), node.dimensions.end());
            if (const auto id = node.reused_from) {
                const Original& found = wanted.emplace_back(*id, look_up(*id, path)).second;
                axes.insert(found.dimensions.begin(), found.dimensions.end());
            }
        }
        for (auto& [id, found] : wanted) {
            const std::string_view name = last_part(found.path);
            if (found.dimensions.empty() && found.storage.shape.size() == 1 &&
                axes.contains(name)) {
                found.dimensions.emplace_back(name);  // Only here does it serve as coordinates.
            }
            inventory_.erase(found.path);
            add(id, found);
        }
        return std::move(record_);
    }

private:
    /// Returns `work(Source)` for iteration `id`.
    template <class Work>
    auto within(std::uint64_t id, const std::string& path, const Work& work) {
        const auto task = [&] { return concat("reuse ", quote(path), " of iteration ", id); };
        try {
            sources_.try_emplace(id, catalog_.file(id), id, opening_);
        } catch (const Error&) {
            Failure::current().in(task()).raise();
        }
        const Source& source = sources_.at(id);
        return source.run(task, [&] { return work(source); });
    }

    Original look_up(std::uint64_t id, const std::string& path) {
        return within(id, path, [&](const Source& source) {
            Original found = inspect(source.tree(), id, path);
            if (found.kind == Kind::other) {
                throw NotFoundError("there is no such dataset or group");
            }
            return found;
        });
    }

    /// If the file of `user` is a symbolic link, it may take its originals from another run, while
    /// a new link could name only a file of this series.
    void check_same_original(std::uint64_t user, const Original& found) {
        const std::uint64_t id = found.origin.iteration;
        if (id == user || catalog_.pattern().is_one_file() || !checked_.emplace(user, id).second) {
            return;
        }
        const std::filesystem::path own = catalog_.file(id);
        const auto used = reader::find_named_file(own.filename(), catalog_.file(user));
        if (std::error_code ignored; used && !equivalent(*used, own, ignored)) {
            throw UsageError(concat("reuse ", quote(found.path), " of iteration ", user,
                                    ": its original lies in another directory, in ",
                                    quote(used->native()), "; link that file here too"));
        }
    }

    /// `user` is the iteration in which it was looked up.
    plan::Link link_to(std::uint64_t user, const Original& found) {
        check_same_original(user, found);
        const std::uint64_t id = found.origin.iteration;
        const std::string group = within(id, found.path, [&](const Source& source) {
            return reader::find_iteration(source.file(), id).value_or("");
        });
        const bool is_here = catalog_.pattern().is_one_file();
        return {found.path, is_here ? std::string() : catalog_.file(id).filename().native(),
                concat(group, '/', found.path)};
    }

    void note(const Original& found) {
        if (found.kind != Kind::other) {
            record_.emplace(found.path, found.origin);
        }
        for (const Original& member : found.members) {
            note(member);
        }
    }

    void copy_attributes(std::uint64_t id, const std::string& path) {
        within(id, path, [&](const Source& source) {
            const std::shared_ptr<const reader::Entry> entry = source.tree().at(path);
            for (const std::string& name : reader::attribute_names(*entry, PathStart::iteration)) {
                additions_.attributes[path].set(
                    {name, reader::Attribute::of(*entry, name).value()});
            }
        });
    }

    /// `id` is the iteration in which it was looked up.
    void add(std::uint64_t id, const Original& found) {
        plan::Node& node = inventory_.add(found.path);
        if (found.is_plain()) {
            node.kind = found.kind == Kind::other ? Kind::other : Kind::link;
            additions_.links.push_back(link_to(id, found));
            note(found);
            return;
        }
        copy_attributes(id, found.path);
        if (found.kind == Kind::group) {
            node.kind = Kind::group;
            additions_.groups.push_back(found.path);
            for (const Original& member : found.members) {
                add(id, member);
            }
            return;
        }
        node.kind = Kind::link;
        node.storage.shape = found.storage.shape;
        node.dimensions = found.dimensions;
        plan::Link& link = additions_.links.emplace_back(link_to(id, found));
        link.type = found.type;
        link.storage = found.storage;
        note(found);
    }

    const series::Catalog& catalog_;
    plan::Inventory& inventory_;
    plan::Additions& additions_;
    reader::ReuseList record_;
    std::set<std::pair<std::uint64_t, std::uint64_t>> checked_;
    reader::Opening opening_{std::make_shared<reader::OpenFiles>(4), 1};
    std::map<std::uint64_t, Source> sources_;
};

}  // namespace

reader::ReuseList link_originals(const series::Catalog& catalog, plan::Inventory& inventory,
                                 plan::Additions& additions) {
    return OriginalLinker(catalog, inventory, additions).run();
}

}  // namespace cistern::collector
