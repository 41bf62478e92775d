#include "format/encode/named_messages.hpp"

#include "base/ascii.hpp"
#include "base/message.hpp"
#include "format/checksum.hpp"
#include "format/encode/dataset_messages.hpp"
#include "format/encode/datatype.hpp"
#include "format/encode/record_tree.hpp"

#include <cistern/error.hpp>

namespace cistern::format {
namespace {

/// libhdf5's default, which an empty Group Info message stands for.
constexpr std::size_t most_compact_links = 8;
/// Far more than libhdf5's default of 8, since dense storage costs a KiB and three reads at the
/// least, and jsfive finds no attributes there. The header does not state this number: pyfive and
/// jsfive refuse one that does, and libhdf5 reads and extends it all the same.
constexpr std::size_t most_compact_attributes = 256;

constexpr std::size_t link_id_bytes = 7;
constexpr std::size_t attribute_id_bytes = 8;
constexpr std::uint64_t name_is_utf8 = 1;

constexpr std::uint64_t name_length_has_2_bytes = 0x01;
constexpr std::uint64_t states_link_type = 0x08;
constexpr std::uint64_t states_character_set = 0x10;
constexpr std::uint64_t external_link_type = 64;

/// Text that is all ASCII is marked so, since some readers take no other.
Text text_of(const Attribute& attribute) {
    const bool is_plain = is_ascii(attribute.value);
    if (attribute.null_terminated) {
        return is_plain ? Text::c_ascii : Text::c_utf8;
    }
    return is_plain ? Text::ascii : Text::utf8;
}

void check_length(const char* what, std::string_view name, std::size_t bytes) {
    if (bytes > max_message_bytes) {
        throw UsageError(concat(what, ' ', quote(name), ": expected at most ", max_message_bytes,
                                " bytes, received ", bytes));
    }
}

}  // namespace

void NamedMessages::clear() noexcept {
    heads_.clear();
    entries_.clear();
    heap_ = no_address;
    name_index_ = no_address;
}

void NamedMessages::add(const Attribute& attribute) {
    const Value& value = attribute.value;
    check_length("the attribute name", attribute.name, attribute.name.size() + 1);
    if (value.bytes.size() != value.shape.elements() * value.type.size()) {
        throw UsageError(concat("the attribute ", quote(attribute.name), " has ",
                                value.bytes.size(), " bytes for ", value.type, value.shape));
    }
    const std::size_t start = heads_.size();
    heads_.u8(3);  // The version.
    heads_.u8(0);  // Neither type nor shape is shared.
    heads_.u16(attribute.name.size() + 1);
    const std::size_t lengths = heads_.size();
    heads_.u32(0);
    heads_.u8(name_is_utf8);
    heads_.c_string(attribute.name);
    const std::size_t datatype = heads_.size();
    put_datatype(heads_, value.type, text_of(attribute));
    const std::size_t dataspace = heads_.size();
    put_dataspace(heads_, value.shape, false);
    heads_.patch(lengths, dataspace - datatype, 2);
    heads_.patch(lengths + 2, heads_.size() - dataspace, 2);
    entries_.push_back({attribute.name, start, heads_.size(), value.bytes});
}

void NamedMessages::add(const Object& child, std::uint64_t address) {
    const std::string_view name = child.name();
    const ExternalLink* const link = child.link();
    const bool has_long_name = name.size() > 0xff;
    const std::size_t start = heads_.size();
    heads_.u8(1);  // The version.
    heads_.u8(states_character_set | (has_long_name ? name_length_has_2_bytes : 0) |
              (link != nullptr ? states_link_type : 0));
    if (link != nullptr) {
        heads_.u8(external_link_type);
    }
    heads_.u8(name_is_utf8);
    heads_.number(name.size(), has_long_name ? 2 : 1);
    heads_.text(name);
    if (link != nullptr) {
        heads_.u16(link->file.size() + link->path.size() + 3);
        heads_.u8(0);  // The version and flags of what follows.
        heads_.c_string(link->file);
        heads_.c_string(link->path);
    } else {
        heads_.u64(address);
    }
    check_length("the link", name, heads_.size() - start);
    entries_.push_back({name, start, heads_.size(), {}});
}

HeapObject NamedMessages::bytes_at(const Entry& entry) const noexcept {
    return {heads_.from(entry.start).first(entry.end - entry.start), entry.tail};
}

bool NamedMessages::fits_header() const noexcept {
    const std::size_t most = kind_ == Message::link ? most_compact_links : most_compact_attributes;
    return entries_.size() <= most && std::ranges::all_of(entries_, [&](const Entry& entry) {
               return bytes_at(entry).size() <= max_message_bytes;
           });
}

void NamedMessages::write_dense_storage(Output& out) {
    if (fits_header()) {
        return;
    }
    std::vector<HeapObject> objects;
    objects.reserve(entries_.size());
    for (const Entry& entry : entries_) {
        objects.push_back(bytes_at(entry));
    }
    const FractalHeap heap = write_fractal_heap(
        out, kind_ == Message::link ? link_id_bytes : attribute_id_bytes, objects);
    heap_ = heap.address;
    name_index_ = write_name_index(out, heap.ids);
}

std::uint64_t NamedMessages::write_name_index(Output& out,
                                              std::span<const std::uint64_t> ids) const {
    struct Key {
        std::uint32_t hash;
        std::size_t entry;
    };
    std::vector<Key> keys;
    keys.reserve(entries_.size());
    for (const Entry& entry : entries_) {
        keys.push_back({checksum(bytes_of(entry.name)), keys.size()});
    }
    std::sort(keys.begin(), keys.end(), [&](const Key& left, const Key& right) {
        return left.hash != right.hash ? left.hash < right.hash
                                       : entries_[left.entry].name < entries_[right.entry].name;
    });

    Bytes records;
    for (const Key& key : keys) {
        if (kind_ == Message::link) {
            records.u32(key.hash);
            records.number(ids[key.entry], link_id_bytes);
        } else {
            records.number(ids[key.entry], attribute_id_bytes);
            records.zeros(5);  // The message's flags, and a creation order, which is not tracked.
            records.u32(key.hash);
        }
    }
    return write_record_tree(
        out, kind_ == Message::link ? RecordType::link_name : RecordType::attribute_name,
        records.size() / keys.size(), records.from(0));
}

void NamedMessages::add_to(ObjectHeader& header) const {
    if (kind_ == Message::attribute && entries_.empty()) {
        return;
    }
    header.add(kind_ == Message::link ? Message::link_info : Message::attribute_info,
               [&](Bytes& out) {
                   out.u8(0);  // The version.
                   out.u8(0);  // No creation order.
                   out.u64(heap_);
                   out.u64(name_index_);
               });
    if (heap_ != no_address) {
        return;
    }
    for (const Entry& entry : entries_) {
        header.add(kind_, [&](Bytes& out) {
            out.append(bytes_at(entry).head);
            out.append(entry.tail);
        });
    }
}

}  // namespace cistern::format
