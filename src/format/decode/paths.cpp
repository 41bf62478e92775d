#include "format/decode/paths.hpp"

#include "format/decode/group.hpp"

#include <unordered_set>

namespace cistern::format::decode {
namespace {

class Resolver {
public:
    explicit Resolver(const OpenExternal& open) noexcept : open_(open) {}

    std::optional<Place> resolve(Place start, std::string_view path) {
        std::optional<Place> place = path.starts_with('/') ? root_of(*start.file) : start;
        while (place && !path.empty()) {
            const std::string_view name = path.substr(0, path.find('/'));
            path.remove_prefix(std::min(name.size() + 1, path.size()));
            if (!name.empty() && name != ".") {
                const std::optional<Link> link =
                    Group::at(*place->file, place->address)->find(name);
                place = link ? follow(*place, *link) : std::nullopt;
            }
        }
        return place;
    }

private:
    std::optional<Place> follow(Place group, const Link& link) {
        if (link.kind == Link::Kind::hard) {
            return Place{group.file, link.address};
        }
        if (link.kind == Link::Kind::user_defined || --links_left_ < 0) {
            return std::nullopt;
        }
        if (link.kind == Link::Kind::soft) {
            return resolve(group, link.path);
        }
        const File* const other = open_ ? open_(*group.file, link.file) : nullptr;
        return other != nullptr ? resolve(root_of(*other), link.path) : std::nullopt;
    }

    const OpenExternal& open_;
    int links_left_ = 16;
};

}  // namespace

std::optional<Place> resolve(Place start, std::string_view path, const OpenExternal& open) {
    return Resolver(open).resolve(start, path);
}

void walk_links(Place start, const LinkVisitor& visit) {
    struct Level {
        std::vector<Link> links;
        std::size_t prefix_bytes;  ///< Of the path, up to the links' names.
        std::size_t next = 0;
    };
    // No recursion, since a file may nest groups deeper than the stack would bear.
    std::vector<Level> levels;
    levels.push_back({Group::at(*start.file, start.address)->links(), 0});
    std::unordered_set<std::uint64_t> entered = {start.address};
    std::string path;
    while (!levels.empty()) {
        Level& level = levels.back();
        if (level.next == level.links.size()) {
            levels.pop_back();
            continue;
        }
        const Link& link = level.links[level.next++];
        path.resize(level.prefix_bytes);
        path += link.name;
        if (link.kind != Link::Kind::hard) {
            visit(path, link, nullptr);
            continue;
        }
        const Object object(*start.file, link.address);
        visit(path, link, &object);
        if (object.kind() == Object::Kind::group && entered.insert(link.address).second) {
            path += '/';
            levels.push_back({Group(object).links(), path.size()});
        }
    }
}

}  // namespace cistern::format::decode
