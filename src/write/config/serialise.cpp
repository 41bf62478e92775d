/// \file
/// Options as bytes, for ranks that run the same program.

#include "base/wire.hpp"
#include "write/config/dimensions.hpp"
#include "write/config/options.hpp"
#include "write/config/settings.hpp"

#include <bit>
#include <type_traits>

namespace cistern::config {
namespace {

template <class T>
void pack(Packer& out, const T& value) {
    if constexpr (std::is_same_v<T, Compression>) {
        out.choice(value.codec).choice(value.level);
    } else if constexpr (std::is_same_v<T, Chunks>) {
        out.choice(value.mode).shape(value.shape);
    } else if constexpr (std::is_same_v<T, Type>) {
        out.type(value);
    } else if constexpr (std::is_same_v<T, FillValue>) {
        const auto& [type, shape, bytes] = value.value;
        out.type(type).shape(shape).text(
            {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
    } else if constexpr (std::is_same_v<T, double>) {
        out.number(std::bit_cast<std::uint64_t>(value));
    } else if constexpr (std::is_same_v<T, Subfiles>) {
        out.choice(value.mode).choice(value.count);
    } else {
        static_assert(std::is_integral_v<T> || std::is_enum_v<T>, "add this type, also to unpack");
        out.choice(value);
    }
}

template <class T>
void unpack(Unpacker& in, std::optional<T>& value) {
    if constexpr (std::is_same_v<T, Compression>) {
        value = {in.choice<Compression::Codec>(), in.choice<int>()};
    } else if constexpr (std::is_same_v<T, Chunks>) {
        Chunks& chunks = value.emplace();
        chunks.mode = in.choice<Chunks::Mode>();
        chunks.shape = in.shape();
    } else if constexpr (std::is_same_v<T, Type>) {
        value = in.type();
    } else if constexpr (std::is_same_v<T, FillValue>) {
        Value element{in.type(), in.shape(), {}};
        const auto bytes = std::as_bytes(std::span<const char>(in.text()));
        element.bytes.assign(bytes.begin(), bytes.end());
        value = element;
    } else if constexpr (std::is_same_v<T, double>) {
        value = std::bit_cast<double>(in.number());
    } else if constexpr (std::is_same_v<T, Subfiles>) {
        Subfiles subfiles;
        subfiles.mode = in.choice<Subfiles::Mode>();
        subfiles.count = in.choice<std::int64_t>();
        value = subfiles;
    } else {
        value = in.choice<T>();
    }
}

template <class Table, class Owner>
void pack_options(Packer& out, const Table& table, const Owner& options) {
    for_each_option(table, [&](const auto& option) {
        const auto& value = options.*option.field;
        out.flag(value.has_value());
        if (value) {
            pack(out, *value);
        }
    });
}

template <class Table, class Owner>
void unpack_options(Unpacker& in, const Table& table, Owner& options) {
    for_each_option(table, [&](const auto& option) {
        if (in.flag()) {
            unpack(in, options.*option.field);
        }
    });
}

}  // namespace

void pack_dataset_options(Packer& out, const DatasetOptions& options) {
    pack_options(out, dataset_options, options);
}

DatasetOptions unpack_dataset_options(Unpacker& in) {
    DatasetOptions options;
    unpack_options(in, dataset_options, options);
    return options;
}

std::string serialise(const Options& options) {
    Packer out;
    pack_options(out, collector_options, options);
    for (const DatasetRule& rule : options.datasets) {
        pack_options(out.text(rule.pattern), dataset_options, rule.options);
        pack_names(out, rule.options.dimensions);
    }
    return out.take();
}

Options deserialise(std::string_view text) {
    Unpacker in(text);
    Options options;
    unpack_options(in, collector_options, options);
    while (!in.at_end()) {
        options.datasets.push_back({std::string(in.text())});
        unpack_options(in, dataset_options, options.datasets.back().options);
        options.datasets.back().options.dimensions = unpack_names(in);
    }
    return options;
}

}  // namespace cistern::config
