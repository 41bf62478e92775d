#include "write/plan/requests.hpp"

#include "base/cast.hpp"
#include "base/message.hpp"
#include "write/config/dimensions.hpp"
#include "write/config/settings.hpp"

#include <cistern/error.hpp>

#include <array>

namespace cistern::plan {
namespace {

std::string encode(const layout::Contribution& contribution) {
    Packer out;
    out.choice(contribution.placement)
        .shape(contribution.frame)
        .number(contribution.axes)
        .number(contribution.blocks);
    for (const std::uint64_t number : contribution.numbers) {
        out.number(number);
    }
    for (const std::size_t block : contribution.shared) {
        out.number(block);
    }
    return out.take();
}

std::string_view bytes_as_text(const Value& value) {
    return {reinterpret_cast<const char*>(value.bytes.data()), value.bytes.size()};
}

/// Packs whether a value is there, and returns that.
template <class T>
bool has(Packer& out, const std::optional<T>& value) {
    out.flag(value.has_value());
    return value.has_value();
}

void pack_spec(Packer& out, const DatasetSpec& spec) {
    if (has(out, spec.type)) {
        out.type(*spec.type);
    }
    config::pack_dataset_options(out, spec.options);
    for (const auto* shape : {&spec.declared, &spec.resized}) {
        if (has(out, *shape)) {
            out.shape(**shape);
        }
    }
    if (has(out, spec.scalar)) {
        out.text(*spec.scalar);
    }
    config::pack_names(out, spec.options.dimensions);
    if (has(out, spec.reused)) {
        out.number(*spec.reused);
    }
}

DatasetSpec unpack_spec(std::string_view packed) {
    Unpacker in(packed);
    DatasetSpec spec;
    if (in.flag()) {
        spec.type = in.type();
    }
    spec.options = config::unpack_dataset_options(in);
    for (auto* shape : {&spec.declared, &spec.resized}) {
        if (in.flag()) {
            *shape = in.shape();
        }
    }
    if (in.flag()) {
        spec.scalar = in.text();
    }
    spec.options.dimensions = config::unpack_names(in);
    if (in.flag()) {
        spec.reused = in.number();
    }
    return spec;
}

/// Packs a spec as its number, which is followed by its contents where they first occur.
class SpecPacker {
public:
    void pack(Packer& out, const DatasetSpec& spec) {
        const auto [known, is_unknown] = by_address_.try_emplace(&spec);
        if (!is_unknown) {
            out.number(known->second);
            return;
        }
        Packer contents;
        pack_spec(contents, spec);
        const auto [same, is_new] = by_contents_.try_emplace(contents.take(), by_contents_.size());
        out.number(known->second = same->second);
        if (is_new) {
            out.text(same->first);
        }
    }

private:
    std::map<const DatasetSpec*, std::size_t> by_address_;
    std::map<std::string, std::size_t> by_contents_;
};

std::string describe(const DatasetOptions& options) {
    static constexpr std::array codecs{"none", "gzip", "zstd", "lz4"};
    std::string text;
    if (!options.dimensions.empty()) {
        text += concat(", dimensions ", config::quote_names(options.dimensions));
    }
    if (options.chunks) {
        const bool is_none = options.chunks->mode == Chunks::Mode::none;
        text += options.chunks->mode == Chunks::Mode::fixed
                    ? concat(", chunks ", options.chunks->shape)
                    : concat(", chunks ", is_none ? "none" : "auto");
    }
    if (options.compression) {
        text += concat(", compression ",
                       codecs.at(static_cast<std::size_t>(options.compression->codec)), ":",
                       options.compression->level);
    }
    if (options.resizable) {
        text += *options.resizable ? ", resizable" : ", not resizable";
    }
    if (options.store_as) {
        text += concat(", store_as ", *options.store_as);
    }
    if (options.tolerance) {
        text += concat(", tolerance ", to_text(to_value(*options.tolerance)));
    }
    if (options.significant_bits) {
        text += concat(", significant_bits ", *options.significant_bits);
    }
    if (options.fill) {
        const Value& fill = options.fill->value;
        text += concat(", fill ", to_text(fill), " of ", fill.type);
    }
    return text.empty() ? "no options" : concat("the options {", text.substr(2), "}");
}

[[noreturn]] void disagree(const std::string& expected, std::string_view whence,
                           const std::string& received) {
    throw MismatchError(concat("expected ", expected, " as ", whence, ", received ", received));
}

}  // namespace

void DatasetSpec::merge(const DatasetSpec& other, std::string_view whence) {
    if (type && other.type) {
        const bool are_strings =
            type->kind() == Type::Kind::string && other.type->kind() == Type::Kind::string;
        if (!are_strings && *type != *other.type) {
            disagree(type->name(), whence, other.type->name());
        }
        if (options != other.options) {
            disagree(describe(options), whence, describe(other.options));
        }
    }
    if (other.type && (!type || other.type->size() > type->size())) {
        type = other.type;
        options = other.options;
    }
    for (const auto shape : {&DatasetSpec::declared, &DatasetSpec::resized}) {
        if (this->*shape && other.*shape && this->*shape != other.*shape) {
            disagree(concat("the shape ", *(this->*shape)), whence, to_string(*(other.*shape)));
        }
        if (other.*shape) {
            this->*shape = other.*shape;
        }
    }
    if (scalar && other.scalar && scalar != other.scalar) {
        disagree("the same value", whence, "another");
    }
    if (other.scalar) {
        scalar = other.scalar;
    }
    if (reused && other.reused && reused != other.reused) {
        disagree(concat("its reuse from iteration ", *reused), whence,
                 concat("iteration ", *other.reused));
    }
    if (other.reused) {
        reused = other.reused;
    }
}

void merge_into(SharedSpec& spec, const SharedSpec& other, std::string_view whence) {
    if (!spec) {
        spec = other;
    } else if (spec != other && *spec != *other) {
        DatasetSpec merged = *spec;
        merged.merge(*other, whence);
        spec = std::make_shared<const DatasetSpec>(std::move(merged));
    }
}

void forget_within(Notes& notes, const std::string& path) {
    for (const auto& [first, end] :
         {std::pair{path, path + '\0'}, {path + '/', path + char{'/' + 1}}}) {
        notes.erase(notes.lower_bound({first, ""}), notes.lower_bound({end, ""}));
    }
}

void pack_value(Packer& out, const Value& value) {
    out.type(value.type).shape(value.shape).text(bytes_as_text(value));
}

Value ValueView::copy() const {
    const auto elements = std::as_bytes(std::span(bytes));
    return {type, shape, {elements.begin(), elements.end()}};
}

bool ValueView::equals(const Value& value) const {
    return bytes == bytes_as_text(value) && type == value.type && shape == value.shape;
}

PackedRequests encode(const Requests& requests, const Notes& notes) {
    Packer descriptions;
    descriptions.text(requests.call).number(requests.removals.size());
    for (const auto& [path, must_exist] : requests.removals) {
        descriptions.text(path).flag(must_exist);
    }
    descriptions.number(notes.size());
    for (const auto& [key, value] : notes) {
        if (has(descriptions.text(key.first).text(key.second), value)) {
            pack_value(descriptions, *value);
        }
    }

    descriptions.number(requests.datasets.size());
    SpecPacker specs;
    std::map<std::string, std::size_t> places;
    std::vector<std::string> contributions;
    const layout::Contribution* last = nullptr;
    std::size_t place = 0;
    for (const auto& [name, entry] : requests.datasets) {
        specs.pack(descriptions.text(name), *entry.spec);
        if (!has(descriptions, entry.contribution)) {
            continue;
        }
        if (last == nullptr || *last != *entry.contribution) {
            last = &*entry.contribution;
            const auto [known, is_new] = places.try_emplace(encode(*last), places.size());
            if (is_new) {
                contributions.push_back(known->first);
            }
            place = known->second;
        }
        descriptions.number(place);
    }
    return {descriptions.take(), std::move(contributions)};
}

Descriptions decode_descriptions(std::string_view descriptions) {
    Unpacker in(descriptions);
    Descriptions result{in.text(), {}, {}};
    for (std::uint64_t left = in.number(); left > 0; --left) {
        result.removals.insert({in.text(), in.flag()});
    }
    for (std::uint64_t left = in.number(); left > 0; --left) {
        const Notes::key_type key{in.text(), in.text()};
        result.notes[key] = in.flag() ? std::optional(ValueView(in).copy()) : std::nullopt;
    }
    result.datasets.reserve(in.number());
    for (std::vector<SharedSpec> specs; !in.at_end();) {
        const std::string_view name = in.text();
        const std::size_t spec = in.number();
        if (spec == specs.size()) {
            specs.push_back(std::make_shared<const DatasetSpec>(unpack_spec(in.text())));
        }
        result.datasets.push_back(
            {name, specs[spec], in.flag() ? std::optional(in.number()) : std::nullopt});
    }
    return result;
}

void decode_contribution(std::string_view packed, layout::Contribution& contribution) {
    Unpacker in(packed);
    contribution.placement = in.choice<layout::Placement>();
    if (const std::size_t axes = in.number(); axes != contribution.frame.size()) {
        contribution.frame = Shape::filled(axes, 0);
    }
    for (std::uint64_t& extent : contribution.frame) {
        extent = in.number();
    }
    contribution.axes = in.number();
    contribution.blocks = in.number();
    contribution.numbers.resize(2 * contribution.axes * contribution.blocks);
    for (std::uint64_t& number : contribution.numbers) {
        number = in.number();
    }
    for (contribution.shared.clear(); !in.at_end();) {
        contribution.shared.push_back(in.number());
    }
}

}  // namespace cistern::plan
