#include "whole/scale/model.hpp"

#include <cstring>
#include <sstream>

namespace test {
namespace {

using namespace cistern;

Box at_origin(const Shape& shape) { return {Shape::filled(shape.size(), 0), shape}; }

/// The array `old`, whose elements have `width` bytes, cut or padded with zeros.
Bytes reshaped(const Bytes& old, std::size_t width, const Shape& from, const Shape& to) {
    Box kept = at_origin(from);
    for (std::size_t axis = 0; axis < from.size(); ++axis) {
        kept.shape[axis] = std::min(from[axis], to[axis]);
    }
    Bytes result(to.elements() * width);
    const std::vector<std::size_t> sources = positions(from, kept);
    const std::vector<std::size_t> targets = positions(to, kept);
    for (std::size_t i = 0; i < sources.size(); ++i) {
        std::memcpy(&result[targets[i] * width], &old[sources[i] * width], width);
    }
    return result;
}

std::string hex(const Bytes& bytes) {
    constexpr std::string_view digits = "0123456789abcdef";
    std::string text;
    for (const std::byte byte : bytes) {
        text += digits[std::to_integer<std::size_t>(byte) / 16];
        text += digits[std::to_integer<std::size_t>(byte) % 16];
    }
    return text;
}

}  // namespace

ModelDataset::ModelDataset(const Type& type, const Shape& shape)
    : value{type, shape, Bytes(shape.elements() * type.size())}, written(shape.elements()) {}

void ModelDataset::resize(const Shape& shape) {
    value.bytes = reshaped(value.bytes, value.type.size(), value.shape, shape);
    written = reshaped(written, 1, value.shape, shape);
    value.shape = shape;
}

void ModelDataset::write(const Box& box, const Bytes& bytes) {
    const std::size_t width = value.type.size();
    for (std::size_t i = 0; const std::size_t at : positions(value.shape, box)) {
        std::memcpy(&value.bytes[at * width], &bytes[i++ * width], width);
        written[at] = std::byte{1};
    }
}

bool ModelDataset::is_free(const Box& box) const {
    return std::ranges::all_of(positions(value.shape, box),
                               [&](std::size_t at) { return written[at] == std::byte{0}; });
}

Box ModelDataset::whole() const { return at_origin(value.shape); }

void ModelDataset::commit() {
    std::ranges::fill(written, std::byte{0});
    is_inherited = true;
    is_declared = false;
    is_sized = false;
}

void ModelIteration::check(const Reader& reader) const {
    ModelIteration found;
    Names owners{""};
    for (const std::string& name : reader.groups()) {
        found.groups.insert(name);
        owners.push_back(name);
    }
    for (const std::string& name : reader.datasets()) {
        const DatasetInfo info = reader.info(name);
        Bytes& bytes =
            found.datasets.try_emplace(name, info.type, info.shape).first->second.value.bytes;
        reader.read_bytes(name, {info.type, bytes.data(), info.shape.elements()}, joined());
        owners.push_back(name);
    }
    for (const std::string& owner : owners) {
        for (const std::string& name : reader.attributes(owner)) {
            found.attributes[owner][name] = reader.attribute<std::int64_t>(owner, name);
        }
    }

    const std::string want = listing();
    const std::string got = found.listing();
    if (got != want) {
        const auto at =
            static_cast<std::size_t>(std::ranges::mismatch(got, want).in1 - got.begin());
        const std::size_t line = at == 0 ? 0 : got.rfind('\n', at - 1) + 1;
        throw std::runtime_error("the reader finds <" + got.substr(at, 40) + "> for <" +
                                 want.substr(at, 40) + "> at column " + std::to_string(at - line) +
                                 " of <" + got.substr(line, 40) + ">");
    }
}

std::string ModelIteration::listing() const {
    std::ostringstream out;
    for (const std::string& name : groups) {
        out << "group " << name << '\n';
    }
    for (const auto& [name, dataset] : datasets) {
        out << "dataset " << name << ' ' << dataset.value.type << ' ' << dataset.value.shape << ' '
            << hex(dataset.value.bytes) << '\n';
    }
    for (const auto& [owner, values] : attributes) {
        for (const auto& [name, value] : values) {
            out << "attribute " << owner << '@' << name << ' ' << value << '\n';
        }
    }
    return out.str();
}

}  // namespace test
