#include "layout/record.hpp"

#include "core/message.hpp"

#include <cistern/error.hpp>

#include <array>
#include <cstring>

namespace cistern::layout {
namespace {

/// The extents start with the tally and a table of where each offer starts, all of a fixed
/// width, so that any offer is found at once.
using Start = std::uint32_t;

template <class Number>
void append(std::string& bytes, Number value) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

template <class Number>
Number load(std::string_view bytes, std::size_t position) {
    Number value = 0;
    std::memcpy(&value, bytes.data() + position, sizeof value);
    return value;
}

std::string encode(const Offer& offer) {
    Packer out;
    out.choice(offer.placement).shape(offer.frame).number(offer.axes).number(offer.blocks);
    for (const std::uint64_t number : offer.numbers) {
        out.number(number);
    }
    return out.take();
}

/// Packs whether a value is there, and returns that.
template <class T>
bool has(Packer& out, const std::optional<T>& value) {
    out.flag(value.has_value());
    return value.has_value();
}

void pack(Packer& out, const Wish& wish) {
    const DatasetOptions& options = wish.options;
    if (has(out, wish.type)) {
        out.type(*wish.type);
    }
    if (has(out, options.chunks)) {
        out.choice(options.chunks->mode).shape(options.chunks->shape);
    }
    if (has(out, options.compression)) {
        out.choice(options.compression->codec).choice(options.compression->level);
    }
    if (has(out, options.resizable)) {
        out.flag(*options.resizable);
    }
    for (const auto* shape : {&wish.declared, &wish.resized}) {
        if (has(out, *shape)) {
            out.shape(**shape);
        }
    }
    if (has(out, wish.scalar)) {
        out.text(*wish.scalar);
    }
}

Wish unpack_wish(Unpacker& in) {
    Wish wish;
    if (in.flag()) {
        wish.type = in.type();
    }
    if (in.flag()) {
        Chunks& chunks = wish.options.chunks.emplace();
        chunks.mode = in.choice<Chunks::Mode>();
        chunks.shape = in.shape();
    }
    if (in.flag()) {
        wish.options.compression = {in.choice<Compression::Codec>(), in.choice<int>()};
    }
    if (in.flag()) {
        wish.options.resizable = in.flag();
    }
    for (auto* shape : {&wish.declared, &wish.resized}) {
        if (in.flag()) {
            *shape = in.shape();
        }
    }
    if (in.flag()) {
        wish.scalar = in.text();
    }
    return wish;
}

std::string describe(const DatasetOptions& options) {
    static constexpr std::array codecs{"none", "gzip", "zstd", "lz4"};
    std::string text;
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
    return text.empty() ? "no options" : concat("the options {", text.substr(2), "}");
}

[[noreturn]] void disagree(const std::string& expected, std::string_view whence,
                           const std::string& received) {
    throw MismatchError(concat("expected ", expected, " as ", whence, ", received ", received));
}

}  // namespace

void Wish::merge(const Wish& other, std::string_view whence) {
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
    for (const auto shape : {&Wish::declared, &Wish::resized}) {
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
}

Statement encode(const Record& record) {
    Packer catalogue;
    catalogue.text(record.focus).number(record.removals.size());
    for (const std::string& path : record.removals) {
        catalogue.text(path);
    }

    std::map<std::string, std::size_t> places;
    std::vector<const std::string*> offers;
    for (const auto& [name, entry] : record.datasets) {
        pack(catalogue.text(name), entry.wish);
        if (has(catalogue, entry.offer)) {
            const auto [known, is_new] = places.try_emplace(encode(*entry.offer), places.size());
            if (is_new) {
                offers.push_back(&known->first);
            }
            catalogue.number(known->second);
        }
    }

    std::string extents;
    append(extents, record.tally);
    std::size_t start = extents.size() + offers.size() * sizeof(Start);
    for (const std::string* offer : offers) {
        append(extents, static_cast<Start>(start));
        start += offer->size();
    }
    for (const std::string* offer : offers) {
        extents += *offer;
    }
    return {catalogue.take(), std::move(extents)};
}

Catalogue decode_catalogue(std::string_view catalogue) {
    Unpacker in(catalogue);
    Catalogue result{in.text(), {}, {}};
    for (std::uint64_t left = in.number(); left > 0; --left) {
        result.removals.push_back(in.text());
    }
    while (!in.at_end()) {
        result.datasets.push_back(
            {in.text(), unpack_wish(in), in.flag() ? std::optional(in.number()) : std::nullopt});
    }
    return result;
}

std::uint64_t decode_tally(std::string_view extents) { return load<std::uint64_t>(extents, 0); }

void decode_offer(std::string_view extents, std::size_t place, Offer& offer) {
    Unpacker in(
        extents.substr(load<Start>(extents, sizeof(Record::tally) + place * sizeof(Start))));
    offer.placement = in.choice<Placement>();
    if (const std::size_t axes = in.number(); axes != offer.frame.size()) {
        offer.frame = Shape::filled(axes, 0);
    }
    for (std::uint64_t& extent : offer.frame) {
        extent = in.number();
    }
    offer.axes = in.number();
    offer.blocks = in.number();
    offer.numbers.resize(2 * offer.axes * offer.blocks);
    for (std::uint64_t& number : offer.numbers) {
        number = in.number();
    }
}

}  // namespace cistern::layout
