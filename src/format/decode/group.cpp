#include "format/decode/group.hpp"

#include <algorithm>

namespace cistern::format::decode {
namespace {

void sort_links(std::vector<Link>& links, std::uint64_t group) {
    std::ranges::sort(links, {}, &Link::name);
    Structure{"group", group}.require(
        std::ranges::adjacent_find(links, {}, &Link::name) == links.end(),
        "has two links of one name");
}

}  // namespace

Group::Group(const Object& object)
    : file_(&object.file()),
      address_(object.address()),
      header_bytes_(object.bytes_held()),
      dense_(DenseStorage::of(object, Message::link)) {
    if (dense_) {
        return;
    }
    if (object.has(Message::link_info)) {
        for (const HeaderMessage& entry : object.messages()) {
            if (entry.type == Message::link) {
                compact_.push_back(read_link(*file_, address_, object.body(entry)));
            }
        }
        sort_links(compact_, address_);
    } else if (const std::optional<Piece> table = object.find(Message::symbol_table)) {
        table_.emplace(*file_, object.cursor("symbol table message", *table));
    }
}

std::shared_ptr<const Group> Group::at(const File& file, std::uint64_t address) {
    return file.cached<Group>(address, 0, [&] { return Group(Object(file, address)); });
}

std::optional<Link> Group::find(std::string_view name) const {
    if (table_) {
        return table_->find(name);
    }
    if (!dense_) {
        const auto found = std::ranges::lower_bound(compact_, name, {}, &Link::name);
        return found != compact_.end() && found->name == name ? std::optional(*found)
                                                              : std::nullopt;
    }
    std::optional<Link> found;
    const auto compare = [&](const Piece& body, std::optional<std::uint32_t> /*order*/) {
        if (Link link = read_link(*file_, address_, body); link.name == name) {
            found = std::move(link);
        }
    };
    dense_->for_each_like(name, std::cref(compare));
    return found;
}

std::vector<Link> Group::links() const {
    if (!dense_) {
        return table_ ? table_->links() : compact_;
    }
    std::vector<Link> links;
    dense_->for_each([&](const Piece& body, std::optional<std::uint32_t> /*order*/) {
        links.push_back(read_link(*file_, address_, body));
    });
    sort_links(links, address_);
    return links;
}

std::size_t Group::bytes_held() const noexcept {
    return header_bytes_ + compact_.size() * sizeof(Link) + (table_ ? table_->bytes_held() : 0);
}

}  // namespace cistern::format::decode
