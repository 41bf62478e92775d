#include "write/repack/reduction.hpp"

#include "base/decimal.hpp"
#include "base/message.hpp"
#include "hdf5/attribute.hpp"
#include "hdf5/dataset.hpp"
#include "hdf5/decoded_file.hpp"
#include "hdf5/listed_file.hpp"
#include "write/repack/structure.hpp"

#include <cistern/error.hpp>

namespace cistern::repacking {
namespace {

using precision::Form;
using precision::Role;

/// As a collector's rules see it: without `/data/100/`. Outside an iteration, without the `/`.
std::string name_for_rules(std::string_view path) {
    constexpr std::string_view data = "/data/";
    const std::size_t end = path.find('/', data.size());
    const bool is_in_iteration = path.starts_with(data) && end != std::string_view::npos &&
                                 parse_decimal(path.substr(data.size(), end - data.size()));
    return std::string(path.substr(is_in_iteration ? end + 1 : 1));
}

}  // namespace

std::optional<Reduction> Reduction::of(const OpenDataset& dataset, const Settings& options) {
    const Type& type = dataset->type();
    if (options.datasets.empty() || !is_convertible(type, type) || dataset->shape().empty() ||
        dataset->shape().elements() == 0) {
        return std::nullopt;
    }
    if (dataset.is_elsewhere() && !merges(dataset, options)) {
        return std::nullopt;
    }
    const std::string path = h5::path_of(dataset.id());
    const auto role = options.roles.find(path);
    const std::string name = name_for_rules(path);
    std::vector<DatasetRule> rules = precision::rules_for(
        role == options.roles.end() ? Role::data : role->second, name, options.datasets);
    const precision::Notes notes = precision::read_notes(dataset->object(), path);
    const std::vector<Value> markers = precision::markers_among(notes);
    const std::vector<std::byte> old_fill = dataset->chosen_fill();
    if (!old_fill.empty()) {
        // Where attributes mark missing values too, other readers would take a new fill for data.
        rules.insert(markers.empty() ? rules.end() : rules.begin(),
                     {"*", {.fill = Value{type, {}, old_fill}}});
    }
    Form form = precision::choose_form(type, {}, rules, name);
    if (form.type == type && form.precision == precision::Precision() && form.fill == old_fill) {
        return std::nullopt;
    }
    form.markers.insert(form.markers.end(), markers.begin(), markers.end());
    return Reduction(dataset, form, notes);
}

Reduction::Reduction(const OpenDataset& dataset, const Form& form, const precision::Notes& notes)
    : given_(dataset->type()),
      type_(form.type),
      stored_bytes_(dataset->element_bytes()),
      fill_(form.fill),
      conversion_(precision::Conversion::make(given_, form)) {
    fill_.resize(type_.size());
    const std::vector<std::byte> old_fill = dataset->chosen_fill();
    if (!old_fill.empty()) {
        const Value fill = form.fill.empty() ? Value{type_, {}, fill_} : form.markers.front();
        new_marker_ = precision::choose_form(given_, {.fill = fill}, {}, {}).fill;
        new_marker_.resize(given_.size());
        old_marker_ = new_marker_ == old_fill ? std::vector<std::byte>() : old_fill;
    }
    if (!dataset->is_native()) {
        to_native_ = reader::make_converter(dataset->file(), dataset->stored_type(), given_);
    }
    // The record speaks of the values that were first given, so errors of both roundings add up.
    const precision::Precision earlier = precision::recorded_precision(dataset.id());
    precision::Precision total = form.precision;
    if (total.tolerance) {
        *total.tolerance += earlier.tolerance.value_or(0);
    }
    if (total.significant_bits && earlier.significant_bits) {
        total.significant_bits = std::min(total.significant_bits, earlier.significant_bits);
    }
    record_ = precision::make_notes(given_, type_, total);
    for (const auto& [name, value] : notes) {
        if (name == precision::given_type_attribute) {
            record_.erase(name);
        } else if (precision::is_marker(name) && given_ != type_) {
            if (std::optional<Value> converted = precision::marker_as(type_, value)) {
                record_.emplace(name, std::move(*converted));
            }
        }
    }
}

void Reduction::apply(const std::byte* stored, std::byte* out, const layout::View& view) const {
    std::vector<std::byte> native;
    if (to_native_) {
        native.resize(view.shape.elements() * given_.size());
        to_native_({stored, stored_bytes_, native.data(), given_.size(), view.shape.elements()});
        stored = native.data();
    }
    if (!old_marker_.empty()) {
        if (!to_native_) {
            native.assign(stored, stored + view.shape.elements() * given_.size());
            stored = native.data();
        }
        for (std::size_t at = 0; at < native.size(); at += given_.size()) {
            if (std::ranges::equal(old_marker_, std::span(native).subspan(at, given_.size()))) {
                std::ranges::copy(new_marker_, &native[at]);
            }
        }
    }
    const auto packed = layout::View::dense(view.shape, given_.size());
    if (conversion_) {
        conversion_->check(stored, packed);
        conversion_->apply(stored, packed, out, view);
    } else {
        layout::copy(stored, packed, out, view);
    }
}

std::map<std::string, Role> roles_in(const h5::ListedFile& file) {
    precision::Roles roles;
    for (const h5::Link& link : file.table.links) {
        if (!link.is_first_to_object()) {
            continue;
        }
        const std::string path = link.path.substr(1);
        concerning(link.path, [&] {
            const h5::Object object = h5::open_object(file.file, link.path);
            for (const auto& [name, value] :
                 precision::read_notes(h5::DecodedFile(object).object(object), path)) {
                roles.learn_note(path, name, value);
            }
        });
    }
    std::map<std::string, Role> found;
    for (const h5::Link& link : file.table.links) {
        // Scales say what they are in an attribute, so the number of axes does not matter.
        const Role role = roles.of(link.path.substr(1), 0);
        if (role != Role::data && link.type == H5L_TYPE_HARD) {
            found[h5::path_of(h5::open_object(file.file, link.target))] = role;
        }
    }
    return found;
}

precision::Notes record_for(const Input& original, const std::string& path,
                            const Settings& options) {
    if (options.datasets.empty() ||
        h5::kind_of_object(h5::open_object(original.id(), path)) != H5I_DATASET) {
        return {};
    }
    const auto reduction = Reduction::of(original.dataset(path), options);
    return reduction ? reduction->record() : precision::Notes();
}

std::vector<std::string> attributes_beside(const precision::Notes& record, hid_t object) {
    std::vector<std::string> names = h5::attributes_in_order(object);
    std::erase_if(names, [&](const std::string& name) { return record.contains(name); });
    return names;
}

void check_rules(const RepackOptions& options, const std::filesystem::path& from,
                 const std::filesystem::path& to) {
    for (const auto& [pattern, rule] : options.datasets) {
        if (rule.chunks || rule.compression || rule.resizable || !rule.dimensions.empty()) {
            throw UsageError(
                concat("datasets ", quote(pattern),
                       ": expected only store_as, tolerance, significant_bits and fill"));
        }
    }
    std::error_code absent;
    if (options.salvage && std::filesystem::equivalent(from, to, absent)) {
        throw UsageError("what is salvaged must not replace the original");
    }
    if (!options.datasets.empty() && std::filesystem::equivalent(from, to, absent)) {
        throw UsageError(
            "store_as, tolerance, significant_bits and fill change values, so the copy "
            "must not replace the original");
    }
}

}  // namespace cistern::repacking
