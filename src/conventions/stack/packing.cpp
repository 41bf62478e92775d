/// \file
/// An array's layers as bytes, so that Python can pickle it.
#include "base/wire.hpp"
#include "conventions/stack/values.hpp"

#include <bit>

namespace cistern::stack {
namespace {

std::string_view as_text(std::span<const std::byte> bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

std::vector<std::byte> take_bytes(Unpacker& in) {
    const auto bytes = std::as_bytes(std::span<const char>(in.text()));
    return {bytes.begin(), bytes.end()};
}

void put_reals(Packer& out, const std::vector<double>& numbers) {
    out.number(numbers.size());
    for (const double number : numbers) {
        out.number(std::bit_cast<std::uint64_t>(number));
    }
}

std::vector<double> take_reals(Unpacker& in) {
    std::vector<double> numbers(in.number());
    for (double& number : numbers) {
        number = std::bit_cast<double>(in.number());
    }
    return numbers;
}

void put_files(Packer& out, const Files& files) {
    out.flag(files.is_one_file).number(files.origins.size());
    for (std::size_t place = 0; place < files.origins.size(); ++place) {
        const detail::Origin& origin = files.origins[place];
        out.text(origin.file.native()).flag(origin.iteration.has_value());
        out.number(origin.iteration.value_or(0)).number(origin.threads).number(origin.file_bytes);
        out.number(static_cast<std::uint64_t>(origin.modified_ns)).text(files.times[place]);
    }
}

Files take_files(Unpacker& in) {
    Files files{{}, {}, in.flag()};
    for (std::uint64_t left = in.number(); left > 0; --left) {
        const std::string_view file = in.text();
        const bool has_iteration = in.flag();
        const std::uint64_t iteration = in.number();
        files.origins.push_back({file, has_iteration ? std::optional(iteration) : std::nullopt,
                                 in.number(), in.number(), static_cast<std::int64_t>(in.number())});
        files.times.emplace_back(in.text());
    }
    return files;
}

void put_layer(Packer& out, const Layer& layer) {
    out.number(layer.begin).number(layer.end).choice(layer.source).shape(layer.shape);
    out.type(layer.stored).text(layer.path).text(layer.meaning).text(as_text(layer.bytes));
    out.flag(layer.unpacking.has_value());
    if (const std::optional<Unpacking>& unpacking = layer.unpacking) {
        put_reals(out, {unpacking->factor, unpacking->offset, unpacking->wrap});
        put_reals(out, unpacking->missing);
    }
}

Layer take_layer(Unpacker& in) {
    Layer layer{in.number(),
                in.number(),
                in.choice<Layer::Source>(),
                in.shape(),
                in.type(),
                std::string(in.text()),
                std::string(in.text()),
                take_bytes(in)};
    if (in.flag()) {
        const std::vector<double> terms = take_reals(in);
        layer.unpacking = {terms[0], terms[1], terms[2], take_reals(in)};
    }
    return layer;
}

}  // namespace

std::string fingerprint(const Variable& variable) {
    Packer out;
    out.text(variable.type.name()).text(variable.units).number(variable.shape.size());
    put_reals(out, {variable.scale_factor, variable.add_offset, variable.unit_si});
    for (const Value& mark : variable.missing) {
        out.text(as_text(mark.bytes));
    }
    return out.take();
}

std::string fingerprint(const std::optional<description::Time>& time) {
    return time ? Packer().number(std::bit_cast<std::uint64_t>(time->value)).take() : "";
}

std::string Values::pack() const {
    Packer out;
    put_files(out, *state_->files);
    out.flag(state_->has_places).type(type()).shape(shape()).text(as_text(state_->padding));
    for (const Layer& layer : state_->layers) {
        put_layer(out, layer);
    }
    return out.take();
}

Values Values::unpack(std::string_view packed) {
    Unpacker in(packed);
    State state{std::make_shared<const Files>(take_files(in)), in.flag(), in.type(), in.shape(),
                take_bytes(in)};
    while (!in.at_end()) {
        state.layers.push_back(take_layer(in));
    }
    return Values(std::make_shared<const State>(std::move(state)));
}

}  // namespace cistern::stack
