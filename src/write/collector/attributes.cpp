#include "write/collector/attributes.hpp"

#include "base/byte_order.hpp"
#include "base/limits.hpp"
#include "base/message.hpp"
#include "base/path.hpp"
#include "base/reserved.hpp"
#include "base/type_node.hpp"
#include "format/encode/datatype.hpp"
#include "write/collector/attribute_merge.hpp"
#include "write/precision/meaning.hpp"

namespace cistern::collector {
namespace {

using plan::AttributeOwner;
using plan::Attributes;

/// Changes are to the attributes of the `owner` before them.
enum class LogEntry : std::uint8_t { owner, set, remove, forget, end_round };

/// A longer log is replayed, so that setting one attribute again and again takes no more memory.
constexpr std::size_t most_log_bytes = 16 * MiB;

void check_and_clean(Value& value) {
    if (!is_writable(native_of(value.type))) {
        throw UsageError(concat("expected a type that can be written, received ", value.type));
    }
    value.shape.validate("the shape");
    const std::uint64_t count = value.shape.elements();
    if (count > limits::attribute_bytes / value.type.size()) {
        throw UsageError(concat("expected at most ", limits::attribute_bytes / MiB,
                                " MiB, received ", count, " of ", value.type,
                                "; store it as a dataset"));
    }
    if (value.bytes.size() != count * value.type.size()) {
        throw UsageError(concat("expected ", count * value.type.size(), " bytes, received ",
                                value.bytes.size()));
    }
    if (!is_native(value.type)) {
        value = {native_of(value.type), value.shape, to_native(value.type, value.bytes)};
    }
    format::check(value.type);
    clear_padding(padding_of(value.type), value.type.size(), value.bytes.data(), count);
}

void erase_within(Attributes& attributes, std::string_view path) {
    // Such as "a.b" sort between "a" and "a/b".
    auto entry = attributes.lower_bound(std::string(path));
    while (entry != attributes.end() && entry->first->starts_with(path)) {
        entry = is_within(*entry->first, path) ? attributes.erase(entry) : std::next(entry);
    }
}

/// Datasets tend to repeat each other's attributes: units, positions, markers. Those are held once.
class AttributePool {
public:
    /// Reads a name and a value.
    const format::SharedAttribute& unpack(Unpacker& in) {
        const std::string_view name = in.text();
        const plan::ValueView value(in);
        const std::hash<std::string_view> hash;
        format::SharedAttribute& slot = slots_[(hash(name) + hash(value.bytes)) % slots_.size()];
        if (!slot || slot->name != name || !value.equals(slot->value)) {
            slot = std::make_shared<const format::Attribute>(
                format::Attribute{std::string(name), value.copy()});
        }
        return slot;
    }

private:
    std::array<format::SharedAttribute, 256> slots_;  ///< Each has the last with its hash.
};

}  // namespace

void PendingAttributes::set(std::optional<std::string_view> path, std::string_view name,
                            std::optional<Value>&& value) {
    const bool has_last_owner = last_owner_ && *last_owner_ == path;
    AttributeOwner other_owner;
    try {
        validate_attribute_name(name);
        if (path && !has_last_owner) {
            other_owner = normal_path(*path);
        }
        if (value) {
            check_and_clean(*value);
        }
        refuse_reserved_attribute(name, value ? &*value : nullptr);
    } catch (const Error&) {
        Failure::current().in(plan::describe_attribute(AttributeOwner(path), name)).raise();
    }
    if (!has_last_owner) {
        pack_owner(log_.choice(LogEntry::owner), last_owner_.emplace(std::move(other_owner)));
    }
    if (value) {
        plan::pack_value(log_.choice(LogEntry::set).text(name), *value);
    } else {
        log_.choice(LogEntry::remove).text(name);
    }
    if (const AttributeOwner& owner = *last_owner_; owner && precision::is_note(*owner, name)) {
        notes_[{*owner, std::string(name)}] = std::move(value);
    }
    has_set_in_round_ = true;
    if (log_.bytes().size() > most_log_bytes) {
        replay();
    }
}

void PendingAttributes::forget(const std::string& path) {
    log_.choice(LogEntry::forget).text(path);
    last_owner_.reset();
    plan::forget_within(notes_, path);
}

void PendingAttributes::end_round(const std::map<std::string, int>& removed) {
    notes_.clear();
    if (std::exchange(has_set_in_round_, false) || !removed.empty()) {
        last_owner_.reset();
        log_.choice(LogEntry::end_round).number(removed.size());
        for (const auto& [path, rank] : removed) {
            log_.text(path);
        }
    }
}

void PendingAttributes::end_round_now(std::span<const std::string_view> removed) {
    for (const std::string_view path : removed) {
        erase_within(earlier_, path);
    }
    if (earlier_.empty()) {
        earlier_.swap(recent_);
    }
    earlier_.merge(recent_);  // That leaves the owners which both have.
    for (const auto& [owner, changes] : std::exchange(recent_, {})) {
        earlier_.at(owner).apply(changes);
    }
}

void PendingAttributes::replay() {
    has_replayed_ = true;
    last_owner_.reset();
    const std::string log = std::exchange(log_, {}).take();
    AttributePool pool;
    auto last = recent_.end();
    for (Unpacker in(log); !in.at_end();) {
        switch (in.choice<LogEntry>()) {
            case LogEntry::owner:  // It tends to belong right after the last one.
                last = recent_.try_emplace(last, unpack_owner(in));
                break;
            case LogEntry::set:
                last->second.set(pool.unpack(in));
                break;
            case LogEntry::remove: {
                const std::string_view name = in.text();
                const auto earlier = earlier_.find(last->first);
                const bool is_known = last->second.contains(name) ||
                                      (earlier != earlier_.end() && earlier->second.contains(name));
                last->second.remove(name, !is_known);
                break;
            }
            case LogEntry::forget: {
                const std::string_view path = in.text();
                erase_within(earlier_, path);
                erase_within(recent_, path);
                last = recent_.end();
                break;
            }
            case LogEntry::end_round: {
                std::vector<std::string_view> removed(in.number());
                std::ranges::generate(removed, [&] { return in.text(); });
                end_round_now(removed);
                last = recent_.end();
            }
        }
    }
}

Attributes PendingAttributes::merge(const comm::Communicator& comm, bool is_needed) && {
    const std::uint64_t hash = std::hash<std::string>()(log_.bytes());
    // All ranks have the same hash if each of its bits is common to all, or its opposite is.
    std::array<std::uint64_t, 3> common{hash, ~hash, has_replayed_ ? 0U : 1U};
    comm.intersect(common);
    const bool are_alike = comm.size() == 1 || (common[0] == ~common[1] && common[2] == 1);
    Packer own;
    comm.together([&] {
        if (is_needed || !are_alike) {
            replay();
            end_round_now({});
            sort_by_name(earlier_);
        }
        if (!are_alike) {
            pack_attributes(own, earlier_);
        }
    });
    if (!are_alike) {
        const comm::DistinctTexts groups = comm::gather_distinct(comm, own.bytes());
        if (groups.lowest_ranks.size() > 1) {
            comm.together([&] {
                if (is_needed) {
                    earlier_ = merge_attributes_of(groups);
                }
            });
        }
    }
    return std::move(earlier_);
}

}  // namespace cistern::collector
