#include "format/decode/dense_storage.hpp"

#include "format/checksum.hpp"
#include "format/decode/shared_message.hpp"

namespace cistern::format::decode {
namespace {

// A link's record has the hash and a heap id. An attribute's has a heap id, the message's flags,
// the creation order and the hash.
constexpr std::size_t hash_bytes = 4;
constexpr std::size_t attribute_id_bytes = 8;
constexpr std::size_t attribute_hash_position = attribute_id_bytes + 1 + 4;

}  // namespace

std::optional<DenseStorage> DenseStorage::of(const Object& object, Message kind) {
    const bool has_links = kind == Message::link;
    const std::optional<Piece> info =
        object.find(has_links ? Message::link_info : Message::attribute_info);
    if (!info) {
        return std::nullopt;
    }
    Cursor in = object.cursor(has_links ? "link info message" : "attribute info message", *info);
    in.version(0, 0);
    const bool has_order = (in.u8() & 0x01U) != 0;
    if (has_order) {
        in.skip(has_links ? 8 : 2);  // The highest so far.
    }
    if (Cursor(in).pointer() == no_address) {
        return std::nullopt;
    }
    return DenseStorage(object.file(), kind, has_order, in);
}

DenseStorage::DenseStorage(const File& file, Message kind, bool has_order, Cursor& addresses)
    : file_(&file),
      has_links_(kind == Message::link),
      has_order_(has_order),
      heap_(file, addresses.pointer()),
      index_(file, addresses.pointer(),
             has_links_ ? Btree2::Type::link_names : Btree2::Type::attribute_names,
             hash_bytes + (has_links_ ? heap_.id_bytes() : attribute_hash_position)) {}

void DenseStorage::for_each_like(std::string_view name, const Visitor& visit) const {
    const std::uint32_t hash = checksum(bytes_of(name));
    for_hashes(hash, hash, visit);
}

void DenseStorage::for_hashes(std::uint32_t first, std::uint32_t last, const Visitor& visit) const {
    const auto hash_in = [&](ByteSpan record) {
        return number_in(record.subspan(has_links_ ? 0 : attribute_hash_position, hash_bytes));
    };
    Budget budget(*file_, heap_.max_expansion());
    const auto visit_record = [&](ByteSpan record) {
        if (hash_in(record) > last) {
            return false;
        }
        Cursor in = file_->cursor(index_.header(), record);
        Piece body;
        std::optional<std::uint32_t> order;
        if (has_links_) {
            in.skip(hash_bytes);
            body = heap_.find(in.take(heap_.id_bytes()));
        } else {
            const ByteSpan id = in.take(attribute_id_bytes);
            const bool is_shared = (in.u8() & is_shared_flag) != 0;
            body = is_shared ? shared_heap_body(*file_, Message::attribute, id) : heap_.find(id);
            order = has_order_ ? std::optional(in.u32()) : std::nullopt;
        }
        budget.spend(in, body.bytes.size());
        visit(body, order);
        return true;
    };
    index_.walk([&](ByteSpan record) { return hash_in(record) < first; }, visit_record);
}

}  // namespace cistern::format::decode
