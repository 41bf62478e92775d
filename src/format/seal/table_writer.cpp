#include "format/seal/table_writer.hpp"

#include <algorithm>

namespace cistern::seal {
namespace {

// Either makes a page of 2 to 3 KiB.
constexpr std::size_t leaf_extents = 256;
constexpr std::size_t branch_children = 128;

/// A page for each of the fewest parts of at most `most` entries. Even parts leave room to grow.
template <class Entry, class Make>
PageRefs paginate(std::span<const Entry> entries, std::size_t most, const Make& make) {
    PageRefs pages;
    for (std::size_t left = (entries.size() + most - 1) / most; left > 0; --left) {
        const std::size_t count = entries.size() / left;
        pages.push_back(make(entries.first(count)));
        entries = entries.subspan(count);
    }
    return pages;
}

Extents remainder_of(const Extents& extents, const FileRanges& cleared) {
    Extents kept;
    for (const Extent& extent : extents) {
        if (!cleared.meets(extent)) {
            kept.push_back(extent);
        } else if (!extent.is_hashed()) {
            for (const FileRange& rest : cleared.missing(extent)) {
                kept.push_back({rest, extent.digest});
            }
        }
    }
    return kept;
}

}  // namespace

PageRef TableWriter::put(std::uint64_t first, std::vector<std::byte> bytes) const {
    const std::uint64_t address = store_.put(bytes);
    return {first, {{address, bytes.size()}, digest_of(bytes)}};
}

PageRefs TableWriter::leaves(std::span<const Extent> extents) const {
    return paginate(extents, leaf_extents, [&](std::span<const Extent> part) {
        return put(part.front().address, encode_leaf(part, base_));
    });
}

PageRefs TableWriter::stretches(std::span<const Extent> extents) const {
    PageRefs tops;
    while (!extents.empty()) {
        const auto gap = std::ranges::adjacent_find(
            extents, [](auto& extent, auto& next) { return extent.end() != next.address; });
        const std::span stretch(extents.begin(), gap == extents.end() ? gap : std::next(gap));
        tops.push_back(join(leaves(stretch)));
        extents = extents.subspan(stretch.size());
    }
    return tops;
}

PageRefs TableWriter::leaves_among(PageRefs tops, std::span<const Extent> extents) const {
    std::ranges::sort(tops, {}, &PageRef::first);
    PageRefs own;
    for (std::size_t next = 0; !extents.empty(); ++next) {
        const std::uint64_t limit = next < tops.size() ? tops[next].first : range_from(0).end();
        const std::span before(extents.begin(),
                               std::ranges::lower_bound(extents, limit, {}, &Extent::address));
        std::ranges::copy(leaves(before), std::back_inserter(own));
        extents = extents.subspan(before.size());
    }
    const auto middle = tops.insert(tops.end(), own.begin(), own.end());
    std::ranges::inplace_merge(tops, middle, {}, &PageRef::first);
    return tops;
}

PageRefs TableWriter::branches(std::span<const PageRef> children) const {
    return paginate(children, branch_children, [&](std::span<const PageRef> part) {
        return part.size() == 1 ? part.front()
                                : put(part.front().first, encode_branch(part, base_));
    });
}

PageRef TableWriter::join(PageRefs pages) const {
    while (pages.size() > 1) {
        pages = branches(pages);
    }
    return pages.at(0);
}

PageRefs TableWriter::update(const Table& old, const FileRanges& cleared,
                             std::span<const Extent> added) const {
    return rewrite(old, old.root(), cleared, added);
}

/// `added` are those that start among the node's keys.
PageRefs TableWriter::rewrite(const Table& old, const Table::Node& node, const FileRanges& cleared,
                              std::span<const Extent> added) const {
    const std::shared_ptr<const Page> page = old.load(node);
    if (!page->is_damaged) {  // The space of a damaged one is not trusted again.
        store_.release(node.stored);
    }
    if (page->children.empty()) {
        Extents merged;
        std::ranges::merge(remainder_of(page->extents, cleared), added, std::back_inserter(merged),
                           {}, &Extent::address, &Extent::address);
        return leaves(merged);
    }
    PageRefs children;
    for (std::size_t index = 0; index < page->children.size(); ++index) {
        const Table::Node child = node.child(*page, index);
        if (!cleared.meets(child.keys)) {
            children.push_back(page->children[index]);
            continue;
        }
        const std::span own(
            added.begin(), std::ranges::lower_bound(added, child.keys.end(), {}, &Extent::address));
        std::ranges::copy(rewrite(old, child, cleared, own), std::back_inserter(children));
        added = added.subspan(own.size());
    }
    return branches(children);
}

}  // namespace cistern::seal
