#include "format/seal/table.hpp"

#include "base/message.hpp"

#include <cistern/error.hpp>

#include <algorithm>
#include <atomic>

namespace cistern::seal {
namespace {

// No table that Cistern writes comes near these.
constexpr unsigned most_levels = 32;
constexpr std::uint64_t most_page_bytes = 64 * KiB;

std::atomic<std::uint64_t> next_table_serial = 1;

bool lies_within(const Page& page, FileRange bounds) {
    if (!page.children.empty()) {
        return page.children.front().first >= bounds.address &&
               page.children.back().first < bounds.end();
    }
    return page.extents.empty() || (page.extents.front().address >= bounds.address &&
                                    page.extents.back().end() <= bounds.end());
}

}  // namespace

Table::Table(std::shared_ptr<const format::decode::Source> file, std::uint64_t base,
             const Extent& root)
    : file_(std::move(file)),
      base_(base),
      serial_(next_table_serial++),
      root_{root, range_from(base)},
      root_page_(std::make_shared<const Page>(read(root_))) {}

Table::Node Table::Node::child(const Page& page, std::size_t index) const noexcept {
    const PageRefs& children = page.children;
    const std::uint64_t start = index == 0 ? keys.address : children[index].first;
    const std::uint64_t end = index + 1 == children.size() ? keys.end() : children[index + 1].first;
    return {children[index].stored, {start, end - start}, depth + 1};
}

Page Table::read(const Node& node) const {
    const Extent& stored = node.stored;
    const FileRange bounds = overlap_of(node.keys, {0, file_->size()});
    if (node.depth <= most_levels && stored.size <= most_page_bytes &&
        stored.address <= file_->size() && stored.end() <= file_->size()) {
        if (const format::decode::Piece piece = file_->load(stored.address, stored.size);
            digest_of(piece.bytes) == stored.digest) {
            if (Page page = decode_page(piece.bytes, base_); lies_within(page, bounds)) {
                return page;
            }
        }
    }
    return {.extents = {{bounds, Extent::unhashed}}, .children = {}, .is_damaged = true};
}

std::shared_ptr<const Page> Table::load(const Node& node) const {
    if (node.depth == 0) {
        return root_page_;
    }
    // Not by its address: a page that is named twice must fail its checks the second time.
    const std::uint64_t key = node.keys.address * (most_levels + 2) + node.depth;
    if (const std::shared_ptr<const void> known = pages_.find(key)) {
        return std::static_pointer_cast<const Page>(known);
    }
    const auto page = std::make_shared<const Page>(read(node));
    pages_.add(key, page, page->bytes_held());
    return page;
}

void Table::walk(const Node& node, FileRange range, const Visitor& visit) const {
    const std::shared_ptr<const Page> page = load(node);
    const Extents& extents = page->extents;
    for (auto next = std::ranges::upper_bound(extents, range.address, {}, &Extent::end);
         next != extents.end() && next->address < range.end(); ++next) {
        visit(*next);
    }
    const PageRefs& children = page->children;
    auto child = std::ranges::upper_bound(children, range.address, {}, &PageRef::first);
    for (child -= child == children.begin() ? 0 : 1;
         child != children.end() && child->first < range.end(); ++child) {
        walk(node.child(*page, static_cast<std::size_t>(child - children.begin())), range, visit);
    }
}

void Table::for_each(FileRange range, const Visitor& visit) const {
    if (range.size > 0) {
        walk(root_, range, visit);
    }
}

void Table::cover(FileRange range, const Visitor& visit) const {
    std::uint64_t next = range.address;
    const auto expect = [&](std::uint64_t address) {
        if (address > next) {
            throw FormatError(concat("bytes ", next, " to ", address - 1,
                                     " of the file count as damaged, since its seal has no "
                                     "digest of them"));
        }
    };
    const auto visit_in_turn = [&](const Extent& extent) {
        expect(extent.address);
        if (extent.digest == Extent::unhashed) {
            throw FormatError(concat("the file's seal is damaged, and cannot vouch for bytes ",
                                     extent.address, " to ", extent.end() - 1,
                                     "; `cistern seal --force` takes them as they are"));
        }
        next = extent.end();
        visit(extent);
    };
    for_each(range, std::cref(visit_in_turn));
    expect(range.end());
}

bool Table::has_lost(std::uint64_t address) const {
    bool is_lost = false;
    for_each({address, 1},
             [&](const Extent& extent) { is_lost = extent.digest == Extent::unhashed; });
    return is_lost;
}

void refuse(FileRange extent) {
    throw FormatError(concat("bytes ", extent.address, " to ", extent.end() - 1,
                             " of the file are damaged: they differ from its seal"));
}

}  // namespace cistern::seal
