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

}  // namespace

Table::Table(std::shared_ptr<const format::decode::Source> file, std::uint64_t base,
             const Extent& root)
    : file_(std::move(file)),
      base_(base),
      serial_(next_table_serial++),
      root_{root, {0, ~std::uint64_t{0}}},
      root_page_(std::make_shared<const Page>(read(root_))) {}

Table::Node Table::Node::child(const Page& page, std::size_t index) const noexcept {
    const PageRefs& children = page.children;
    const std::uint64_t start = index == 0 ? keys.address : children[index].first;
    const std::uint64_t end = index + 1 == children.size() ? keys.end() : children[index + 1].first;
    return {children[index].stored, {start, end - start}, depth + 1};
}

Page Table::read(const Node& node) const {
    const Extent& stored = node.stored;
    if (node.depth > most_levels || stored.size > most_page_bytes ||
        stored.address > file_->size() || stored.end() > file_->size()) {
        return {};
    }
    const format::decode::Piece piece = file_->load(stored.address, stored.size);
    if (digest_of(piece.bytes) != stored.digest) {
        return {};
    }
    Page page = decode_page(piece.bytes, base_);
    const auto is_within = [&](std::uint64_t first, std::uint64_t end) {
        return first >= node.keys.address && end <= std::min(node.keys.end(), file_->size());
    };
    if (!page.children.empty()) {
        return is_within(page.children.front().first, page.children.back().first) ? page : Page();
    }
    return page.extents.empty() ||
                   is_within(page.extents.front().address, page.extents.back().end())
               ? page
               : Page();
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
                                     " of the file count as damaged, since its seal has lost "
                                     "their digest"));
        }
    };
    const auto visit_in_turn = [&](const Extent& extent) {
        expect(extent.address);
        next = extent.end();
        visit(extent);
    };
    for_each(range, std::cref(visit_in_turn));
    expect(range.end());
}

void refuse(FileRange extent) {
    throw FormatError(concat("bytes ", extent.address, " to ", extent.end() - 1,
                             " of the file are damaged: they differ from its seal"));
}

}  // namespace cistern::seal
