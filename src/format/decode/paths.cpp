#include "format/decode/paths.hpp"

#include "format/decode/group.hpp"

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

}  // namespace cistern::format::decode
