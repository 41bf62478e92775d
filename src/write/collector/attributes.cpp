#include "write/collector/attributes.hpp"

#include "base/byte_order.hpp"
#include "base/limits.hpp"
#include "base/message.hpp"
#include "base/path.hpp"
#include "base/reserved.hpp"
#include "format/encode/datatype.hpp"
#include "write/comm/distinct.hpp"
#include "write/precision/meaning.hpp"

namespace cistern::collector {
namespace {

using plan::AttributeChange;
using plan::AttributeKey;
using plan::Attributes;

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
    auto entry = attributes.lower_bound({std::string(path), ""});
    while (entry != attributes.end() && entry->first.path->starts_with(path)) {
        entry = is_within(*entry->first.path, path) ? attributes.erase(entry) : std::next(entry);
    }
}

void encode(Packer& out, const AttributeKey& key, const AttributeChange& change) {
    out.flag(key.path.has_value()).text(key.path ? std::string_view(*key.path) : "").text(key.name);
    out.flag(change.must_exist).flag(change.value.has_value());
    if (const auto& value = change.value) {
        plan::pack_value(out, *value);
    }
}

std::pair<AttributeKey, AttributeChange> decode(Unpacker& in) {
    const bool has_path = in.flag();
    AttributeKey key{std::string(in.text()), std::string(in.text())};
    if (!has_path) {
        key.path.reset();
    }
    AttributeChange change{std::nullopt, in.flag()};
    if (in.flag()) {
        change.value = plan::unpack_value(in);
    }
    return {std::move(key), std::move(change)};
}

std::string describe(const std::optional<Value>& value) {
    if (!value) {
        return "its removal";
    }
    return value->shape.empty() ? value->type.name() : concat(value->shape, " of ", value->type);
}

Attributes merge_groups(const comm::DistinctTexts& groups) {
    Attributes merged;
    std::map<AttributeKey, int> first_ranks;
    for (const int rank : groups.lowest_ranks) {
        for (Unpacker in(groups.of(rank)); !in.at_end();) {
            auto [key, change] = decode(in);
            const auto [first, is_new] = first_ranks.try_emplace(key, rank);
            if (is_new) {
                merged.emplace(std::move(key), std::move(change));
            } else if (const auto& known = merged.at(key).value; known != change.value) {
                const bool is_alike = describe(known) == describe(change.value);
                throw MismatchError(concat(plan::describe(key), ": expected ",
                                           is_alike ? "the same value" : describe(known),
                                           " as on rank ", first->second, ", received ",
                                           is_alike ? "another" : describe(change.value)),
                                    rank);
            }
        }
    }
    return merged;
}

}  // namespace

void PendingAttributes::set(std::optional<std::string_view> path, std::string_view name,
                            std::optional<Value> value) {
    AttributeKey key{std::nullopt, std::string(name)};
    try {
        validate_attribute_name(name);
        if (path) {
            key.path = normal_path(*path);
        }
        if (value) {
            check_and_clean(*value);
        }
        refuse_reserved_attribute(name, value ? &*value : nullptr);
    } catch (const Error&) {
        Failure::current().in(plan::describe({std::optional<std::string>(path), key.name})).raise();
    }
    if (key.path && precision::is_note(*key.path, key.name)) {
        notes_[{*key.path, key.name}] = value;
    }
    encode(log_.choice(Entry::set), key, {std::move(value)});
    has_set_in_round_ = true;
    if (log_.bytes().size() > most_log_bytes) {
        replay();
    }
}

void PendingAttributes::forget(const std::string& path) {
    log_.choice(Entry::forget).text(path);
    plan::forget_within(notes_, path);
}

void PendingAttributes::end_round(const std::map<std::string, int>& removed) {
    notes_.clear();
    if (std::exchange(has_set_in_round_, false) || !removed.empty()) {
        log_.choice(Entry::end_round).number(removed.size());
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
    while (!recent_.empty()) {
        auto entry = recent_.extract(recent_.begin());
        earlier_.erase(entry.key());
        earlier_.insert(std::move(entry));
    }
}

void PendingAttributes::replay() {
    has_replayed_ = true;
    const std::string log = std::exchange(log_, {}).take();
    auto next = recent_.end();  // An attribute tends to belong right after the last one.
    for (Unpacker in(log); !in.at_end();) {
        const auto entry = in.choice<Entry>();
        if (entry == Entry::set) {
            auto [key, change] = decode(in);
            change.must_exist = !change.value && !recent_.contains(key) && !earlier_.contains(key);
            next = std::next(recent_.insert_or_assign(next, std::move(key), std::move(change)));
            continue;
        }
        if (entry == Entry::forget) {
            const std::string_view path = in.text();
            erase_within(earlier_, path);
            erase_within(recent_, path);
        } else {
            std::vector<std::string_view> removed(in.number());
            std::ranges::generate(removed, [&] { return in.text(); });
            end_round_now(removed);
        }
        next = recent_.end();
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
        }
        for (auto entry = earlier_.begin(); !are_alike && entry != earlier_.end(); ++entry) {
            encode(own, entry->first, entry->second);
        }
    });
    if (!are_alike) {
        const comm::DistinctTexts groups = comm::gather_distinct(comm, own.bytes());
        if (groups.lowest_ranks.size() > 1) {
            comm.together([&] {
                if (is_needed) {
                    earlier_ = merge_groups(groups);
                }
            });
        }
    }
    return std::move(earlier_);
}

}  // namespace cistern::collector
