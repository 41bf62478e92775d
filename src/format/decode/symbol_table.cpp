#include "format/decode/symbol_table.hpp"

namespace cistern::format::decode {

/// Collects the link of one name, or all links.
struct SymbolTable::Search {
    const File& file;
    const LocalHeap& names;
    std::optional<std::string_view> wanted;
    Budget budget{file};
    std::vector<Link> found = {};

    /// A key and an entry both start with the offset of a name.
    [[nodiscard]] std::string_view name_in(ByteSpan bytes) const {
        return names.text_at(file.cursor({"symbol table", no_address}, bytes).length());
    }

    /// A key is the last name of the child before it.
    [[nodiscard]] bool is_passed(ByteSpan key) const { return wanted && name_in(key) < *wanted; }

    /// The order of the names is tested when they are listed.
    static void check(const Btree1::Node& /*node*/, ByteSpan /*lower*/, ByteSpan /*upper*/) {}

    bool visit(ByteSpan /*key*/, std::uint64_t address) {
        constexpr std::size_t prefix_bytes = 8;
        const Structure node{"symbol table node", address};
        const Piece prefix = file.load(node, prefix_bytes);
        Cursor in = file.cursor(node, prefix.bytes);
        in.signature("SNOD");
        in.version(1, 1);
        in.skip(1);
        const std::size_t count = in.u16();
        const std::size_t entry_bytes = file.widths().length + file.widths().address + 24;
        const Piece content = file.load(node, prefix_bytes + count * entry_bytes);
        budget.spend(node, content.bytes.size());

        const auto entry = [&](std::size_t i) {
            return content.bytes.subspan(prefix_bytes + i * entry_bytes, entry_bytes);
        };
        std::size_t i = skip_passed(0, count, [&](std::size_t k) { return is_passed(entry(k)); });
        for (; i < count && (!wanted || name_in(entry(i)) == *wanted); ++i) {
            add(file.cursor(node, entry(i)));
        }
        return !wanted;
    }

    void add(Cursor entry) {
        constexpr std::uint32_t caches_soft_link = 2;
        Link link{.name = names.text_at(entry.length()), .owner = names.data().owner};
        const std::uint64_t address = entry.pointer();
        if (entry.u32() == caches_soft_link) {
            entry.skip(4);
            link.kind = Link::Kind::soft;
            link.path = names.text_at(entry.u32());
        } else {
            link.address = address;
        }
        entry.require(link.name > (found.empty() ? std::string_view() : found.back().name),
                      "has names that are out of order");
        budget.spend(entry, link.name.size() + link.path.size());
        found.push_back(std::move(link));
    }
};

SymbolTable::SymbolTable(const File& file, Cursor in)
    : file_(&file),
      tree_(file, in.pointer(), Btree1::Type::group, file.widths().length),
      names_(file, in.pointer()) {}

std::optional<Link> SymbolTable::find(std::string_view name) const {
    Search search{*file_, names_, name};
    tree_.walk(search);
    return search.found.empty() ? std::nullopt : std::optional(std::move(search.found.front()));
}

std::vector<Link> SymbolTable::links() const {
    Search search{*file_, names_, std::nullopt};
    tree_.walk(search);
    return std::move(search.found);
}

}  // namespace cistern::format::decode
