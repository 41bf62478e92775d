#include "write/plan/forms.hpp"

#include "base/cast.hpp"
#include "base/nearby.hpp"

#include <cistern/error.hpp>

namespace cistern::plan {
namespace {

using precision::Conversion;
using precision::Form;
using precision::Precision;
using precision::Role;

std::string convert_scalar(const Conversion& conversion, const std::string& given) {
    std::string stored(conversion.stored_type().size(), '\0');
    const auto* const in = reinterpret_cast<const std::byte*>(given.data());
    const auto view = layout::View::dense({1}, given.size());
    conversion.check(in, view);
    conversion.apply(in, view, reinterpret_cast<std::byte*>(stored.data()),
                     layout::View::dense({1}, stored.size()));
    return stored;
}

bool changes_values(const DatasetRule& rule) {
    const DatasetOptions& options = rule.options;
    return options.store_as || options.tolerance || options.significant_bits || options.fill;
}

/// Whether a form keeps less of floating-point values than the `other` does.
bool rounds_more(const Form& form, const Form& other) {
    return part_of(form.type).kind() == Type::Kind::floating_point &&
           (form.type.size() < other.type.size() ||
            (form.precision != other.precision && form.precision.tolerance != 0));
}

/// Rounds that convert alike share one conversion.
SharedConversion conversion_of(Node& node, const Type& given, const Form& form) {
    std::vector<SharedConversion>& known = history_of(node).conversions;
    const auto same = std::ranges::find_if(known, [&](const SharedConversion& conversion) {
        return conversion->given_type() == given && conversion->form() == form;
    });
    if (same != known.end()) {
        return *same;
    }
    const SharedConversion conversion = Conversion::make(given, form);
    return conversion ? known.emplace_back(conversion) : nullptr;
}

void check_averaging(const Averaging& averaging, std::span<const Value> markers) {
    const auto resolve = [&](std::span<const Value> values) {
        return precision::resolve_markers(values, averaging.type, type_of<double>());
    };
    const std::vector<precision::Marker> known = resolve(averaging.markers);
    for (const precision::Marker& marker : resolve(markers)) {
        if (marker.given.back() >= averaging.range.low &&
            marker.given.front() <= averaging.range.high &&
            std::ranges::count(known, marker.given, &precision::Marker::given) == 0) {
            precision::refuse_late_marker(marker, "averaged");
        }
    }
}

/// netCDF's readers take no notice of HDF5's fill value. What the program itself has set or removed
/// stays so.
void record_fill(const std::string& name, const Node& node, Attributes& attributes) {
    if (!node.storage.fill.empty() && is_number(*node.type)) {
        constexpr const char* marker = "_FillValue";
        AttributeChanges& changes = attributes[name];
        if (!changes.contains(marker)) {
            changes.set({marker, {*node.type, {}, node.storage.fill}});
        } else if (changes.removals().contains(marker)) {
            changes.remove(marker, false);
        }
    }
}

}  // namespace

FormHistory& history_of(Node& node) {
    if (!node.history) {
        node.history = std::make_shared<FormHistory>();
    }
    return *node.history;
}

std::vector<std::string> learn_meanings(const MergedRequests& plan, const Options& options,
                                        Inventory& inventory) {
    Meanings& meanings = inventory.meanings();
    for (const auto& [path, rank] : plan.removals) {
        forget_within(meanings.notes, path);
    }
    for (const auto& [key, value] : plan.notes) {
        meanings.notes.insert_or_assign(key, value);
    }
    std::vector<std::string> changed;
    if (std::ranges::none_of(options.datasets, changes_values)) {
        return changed;
    }
    for (const auto& [key, value] : plan.notes) {
        if (value) {
            std::ranges::move(meanings.roles.learn_note(key.first, key.second, *value),
                              std::back_inserter(changed));
        }
    }
    for (const auto& [name, dataset] : plan.datasets) {
        std::ranges::move(meanings.roles.learn_axes(name, dataset.spec->options.dimensions),
                          std::back_inserter(changed));
    }
    return changed;
}

Role Forms::role_of(const std::string& name, std::size_t axes) const {
    const std::vector<DatasetRule>& rules = policy_.options.datasets;
    if (std::ranges::none_of(rules, changes_values)) {
        return Role::data;
    }
    const auto names_it = [&](const DatasetRule& rule) {
        return std::ranges::count(rule.options.dimensions, last_part(name)) > 0;
    };
    const bool is_axis = axes == 1 && std::ranges::any_of(rules, names_it);
    return std::max(inventory_.meanings().roles.of(name, axes),
                    is_axis ? Role::coordinates : Role::data);
}

Form Forms::choose(const std::string& name, const DatasetSpec& spec, Role role) const {
    const std::vector<DatasetRule>& rules = policy_.options.datasets;
    if (role == Role::data) {
        return precision::choose_form(*spec.type, spec.options, rules, name);
    }
    return precision::choose_form(*spec.type, spec.options, precision::rules_for(role, name, rules),
                                  name);
}

precision::Notes Forms::notes_of(const std::string& name, const Node* node) const {
    precision::Notes notes = node != nullptr ? node->earlier_notes : precision::Notes();
    const Notes& set = inventory_.meanings().notes;
    for (auto note = set.lower_bound({name, ""}); note != set.end() && note->first.first == name;
         ++note) {
        notes.erase(note->first.second);
        if (note->second) {
            notes.emplace(note->first.second, *note->second);
        }
    }
    return notes;
}

std::vector<Value> Forms::markers_of(const std::string& name, const Node* node,
                                     const Form* asked) const {
    std::vector<Value> markers = precision::markers_among(notes_of(name, node));
    const auto add = [&](const std::vector<Value>& more) {
        markers.insert(markers.end(), more.begin(), more.end());
    };
    if (asked != nullptr &&
        (node == nullptr || (!node->given_type && node->storage.fill == asked->fill))) {
        add(asked->markers);
    }
    if (node != nullptr && node->history) {
        add(node->history->given_fill);
    }
    if (node != nullptr && !node->given_type && node->type && !node->storage.fill.empty()) {
        add({Value{*node->type, {}, node->storage.fill}});
    }
    return markers;
}

std::vector<Value> Forms::markers_for(const std::string& name, const DatasetSpec& spec) const {
    const Node* const node = inventory_.find(name);
    const bool is_new = node == nullptr || (node->is_inherited && policy_.access == Access::append);
    const Form asked = choose(name, spec, role_of(name, 0));
    return markers_of(name, is_new ? nullptr : node, &asked);
}

void Forms::set(Node& node, const std::string& name, const DatasetSpec& spec) const {
    const Role role = role_of(name, node.storage.shape.size());
    const Form form = choose(name, spec, role);
    node.given_type = spec.type;
    node.type = form.type;
    node.precision = form.precision;
    node.storage.fill = form.fill;
    if (!form.markers.empty()) {
        history_of(node).given_fill = form.markers;
    }
    if (role == Role::data && (form.type != *spec.type || form.precision != Precision())) {
        history_of(node).is_rounded_by_pattern =
            rounds_more(form, choose(name, spec, Role::coordinates));
    }
}

bool Forms::converts(const Node& node, const std::string& name, const DatasetSpec& spec) const {
    if (!spec.type || !node.type || !is_convertible(*spec.type, *node.type)) {
        return false;
    }
    // An earlier commit may have made it under another role.
    return *spec.type == *node.type || spec.type == node.given_type ||
           choose(name, spec, Role::coordinates).type == *node.type ||
           choose(name, spec, Role::data).type == *node.type;
}

void Forms::convert_blocks(Update& update, Node& node, const DatasetSpec& spec) const {
    if (!spec.type) {
        return;
    }
    const Form asked = choose(update.name, spec, role_of(update.name, node.storage.shape.size()));
    // What the call that created it has asked for holds for the rest of the iteration.
    const bool is_as_created = node.given_type && asked.precision == Precision();
    const Precision precision =
        precision::within(node.precision, is_as_created ? node.precision : asked.precision);
    if (*spec.type == *node.type && !precision.may_round) {
        return;
    }
    const SharedConversion conversion = conversion_of(
        node, *spec.type,
        {*node.type, precision, node.storage.fill, markers_of(update.name, &node, &asked)});
    if (!conversion) {
        return;
    }
    try {
        for (SourceBlock& source : update.sources) {
            source.convert_by(conversion);
        }
        if (update.scalar) {
            update.scalar = convert_scalar(*conversion, *update.scalar);
        }
    } catch (const UsageError& error) {
        throw UsageError(error.what(), policy_.rank);
    }
}

void Forms::keep_copy(Node& node, const MergedDataset& plan,
                      std::shared_ptr<PlannedDecomposition> blocks,
                      std::span<const QueuedBlock> queued) const {
    if (!node.history || !node.history->is_rounded_by_pattern) {
        return;
    }
    // Each takes only a part of the room that is left, so that smaller ones still fit later. Most
    // coordinates have one axis.
    std::uint64_t& room = inventory_.meanings().copy_room_bytes;
    const std::uint64_t part = room / (node.storage.shape.size() == 1 ? 2 : 16);
    if (node.storage.shape.elements() > part / node.given_type->size()) {
        return;
    }
    room -= node.storage.shape.elements() * node.given_type->size();
    DatasetCopy& copy = node.history->copy.emplace(DatasetCopy{plan, std::move(blocks), {}});
    for (const auto& [payload, memory] : queued) {
        const auto dense = layout::View::dense(memory.shape, memory.element_bytes);
        std::vector<std::byte> bytes(memory.shape.elements() * memory.element_bytes);
        layout::copy(payload.buffer.data, memory, bytes.data(), dense);
        copy.queued.push_back({detail::own(payload.buffer.type, std::move(bytes)), dense});
    }
}

std::optional<DatasetCopy> Forms::take_copy(const std::string& name) const {
    Node* const node = inventory_.find(name);
    if (node == nullptr || !node->history ||
        role_of(name, node->storage.shape.size()) == Role::data) {
        return std::nullopt;
    }
    return std::exchange(node->history->copy, std::nullopt);
}

void Forms::check_history(const std::string& name, const Node& node) const {
    const FormHistory& history = *node.history;
    if (history.is_rounded_by_pattern && role_of(name, node.storage.shape.size()) != Role::data) {
        throw UsageError(
            "a rule's pattern has rounded it before it was known to hold coordinates; write it "
            "after what names it as such, or give it a rule or options of its own");
    }
    const std::vector<Value> markers = markers_of(name, &node);
    for (const SharedConversion& conversion : history.conversions) {
        conversion->check_late(markers);
    }
    if (history.averaging) {
        check_averaging(*history.averaging, markers);
    }
}

void Forms::finish_marker(const std::string& name, const std::string& attribute,
                          const Value& marker, Attributes& attributes) const {
    const Node* const node = inventory_.find(name);
    if (node == nullptr || !node->type) {
        return;
    }
    const Type& type = *node->type;
    if (node->has_earlier_values) {
        Form earlier{type, node->precision, {}, precision::markers_among(node->earlier_notes)};
        if (!node->storage.fill.empty()) {
            earlier.markers.push_back({type, {}, node->storage.fill});
        }
        if (const SharedConversion conversion = Conversion::make(type, earlier)) {
            conversion->check_unchanged({&marker, 1});
        }
    }
    const bool has_other_type =
        node->given_type.value_or(type) != type ||
        node->earlier_notes.contains(precision::given_type_attribute) ||
        (node->history && node->history->averaging && node->history->averaging->type != type);
    if (std::optional<Value> converted =
            has_other_type ? precision::marker_as(type, marker) : std::nullopt) {
        attributes[name].set({attribute, std::move(*converted)});
    }
}

void Forms::finish_attributes(Attributes& attributes) const {
    const auto about = [](const std::string& name, const auto& work) {
        try {
            work();
        } catch (const Error&) {
            rethrow_about(name, Error::no_rank);
        }
    };
    for (const auto& entry : inventory_.nodes()) {
        const Node& node = entry.second;
        if (node.history) {
            about(entry.first, [&] { check_history(entry.first, node); });
        }
        if (node.given_type && node.type) {
            for (auto& [name, value] :
                 precision::make_notes(*node.given_type, *node.type, node.precision)) {
                attributes[entry.first].set({name, std::move(value)});
            }
            record_fill(entry.first, node, attributes);
        }
    }
    for (const auto& note : inventory_.meanings().notes) {
        const auto& key = note.first;
        if (note.second && precision::is_marker(key.second)) {
            about(key.first,
                  [&] { finish_marker(key.first, key.second, *note.second, attributes); });
        }
    }
}

}  // namespace cistern::plan
