#include "format/seal/page.hpp"

#include "format/decode/cursor.hpp"
#include "format/journal/words.hpp"

namespace cistern::seal {
namespace {

using format::decode::Cursor;

constexpr std::byte leaf_tag{'L'};
constexpr std::byte branch_tag{'B'};

/// Of a run. The other kinds are `Extent::zeros` and `Extent::unhashed`.
constexpr std::uint64_t hashed_kind = 2;
constexpr std::uint64_t kinds = 3;

/// LEB128: seven bits in each byte, and the eighth if more follow.
void append_number(std::vector<std::byte>& bytes, std::uint64_t number) {
    for (; number >= 0x80; number >>= 7U) {
        bytes.push_back(static_cast<std::byte>(number | 0x80U));
    }
    bytes.push_back(static_cast<std::byte>(number));
}

std::uint64_t next_number(Cursor& in) {
    std::uint64_t number = 0;
    for (unsigned shift = 0, byte = 0x80; (byte & 0x80U) != 0; shift += 7) {
        in.require(shift < 64, "has a number beyond 64 bits");
        byte = in.u8();
        number |= std::uint64_t{byte & 0x7fU} << shift;
    }
    return number;
}

bool has_entry(const Cursor& in) { return !in.rest().empty() && in.rest()[0] != std::byte{0}; }

/// The leading extents that one entry can describe: they touch, and all but the last are full.
std::span<const Extent> first_run(std::span<const Extent> extents) {
    const auto last = std::ranges::adjacent_find(extents, [](auto& extent, auto& next) {
        return !extent.is_hashed() || !next.is_hashed() || extent.size != extent_bytes ||
               extent.end() != next.address;
    });
    return {extents.begin(), last == extents.end() ? last : std::next(last)};
}

void read_runs(Cursor in, std::uint64_t end, Extents& extents) {
    while (has_entry(in)) {
        const std::uint64_t size_and_kind = next_number(in);
        std::uint64_t address = in.sum(end, next_number(in));
        end = in.sum(address, size_and_kind / kinds);
        in.require(address < end, "has an empty run");
        if (const std::uint64_t kind = size_and_kind % kinds; kind != hashed_kind) {
            extents.push_back({{address, end - address}, kind});
            continue;
        }
        for (; address < end; address = extents.back().end()) {
            extents.push_back({{address, std::min(extent_bytes, end - address)}, in.number(8)});
        }
    }
}

void read_children(Cursor in, std::uint64_t base, PageRefs& children) {
    while (has_entry(in)) {
        PageRef child;
        child.stored.size = next_number(in);
        child.stored.address = in.sum(base, next_number(in));
        child.first = in.sum(base, next_number(in));
        child.stored.digest = in.number(8);
        in.require(children.empty() || children.back().first < child.first, "is out of order");
        children.push_back(child);
    }
}

}  // namespace

std::vector<std::byte> encode_leaf(std::span<const Extent> extents, std::uint64_t base) {
    std::vector<std::byte> bytes{leaf_tag};
    for (std::uint64_t end = base; !extents.empty();) {
        const std::span<const Extent> run = first_run(extents);
        const std::uint64_t kind = std::min(run.front().digest, hashed_kind);
        append_number(bytes, kinds * (run.back().end() - run.front().address) + kind);
        append_number(bytes, run.front().address - end);
        for (const Extent& extent : run.first(kind == hashed_kind ? run.size() : 0)) {
            journal::append_words(bytes, {extent.digest});
        }
        end = run.back().end();
        extents = extents.subspan(run.size());
    }
    return bytes;
}

std::vector<std::byte> encode_branch(std::span<const PageRef> children, std::uint64_t base) {
    std::vector<std::byte> bytes{branch_tag};
    for (const PageRef& child : children) {
        append_number(bytes, child.stored.size);
        append_number(bytes, child.stored.address - base);
        append_number(bytes, child.first - base);
        journal::append_words(bytes, {child.stored.digest});
    }
    return bytes;
}

Page decode_page(ByteSpan bytes, std::uint64_t base) {
    Cursor in({"page of the seal", format::no_address}, bytes, {});
    Page page;
    if (const std::byte tag{in.u8()}; tag == leaf_tag) {
        read_runs(in, base, page.extents);
    } else {
        in.require(tag == branch_tag, "is of no known kind");
        read_children(in, base, page.children);
    }
    return page;
}

}  // namespace cistern::seal
