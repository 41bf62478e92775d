/// \file
/// Options as bytes, for ranks that run the same program. One description serves both directions.

#include "config/settings.hpp"

#include <cistern/error.hpp>

#include <cstring>
#include <type_traits>

namespace cistern::config {
namespace {

struct Packer {
    std::string bytes;

    void transfer(const void* data, std::size_t size) {
        bytes.append(static_cast<const char*>(data), size);
    }
};

struct Unpacker {
    std::string_view bytes;

    void transfer(void* data, std::size_t size) {
        if (size > bytes.size()) {
            throw UsageError("the serialised options are cut short");
        }
        std::memcpy(data, bytes.data(), size);
        bytes.remove_prefix(size);
    }
};

/// Passes every field to a `Packer` or an `Unpacker`.
template <class Wire>
struct Walk {
    Wire wire;

    template <class... Fields>
    void each(Fields&... fields) {
        (visit(fields), ...);
    }

    template <class T>
        requires std::is_scalar_v<T>
    void visit(T& value) {
        wire.transfer(&value, sizeof value);
    }

    template <class T>
    void visit(std::optional<T>& optional) {
        bool is_set = optional.has_value();
        visit(is_set);
        if (is_set) {
            visit(optional ? *optional : optional.emplace());
        }
    }

    template <class Sequence>
        requires requires(Sequence sequence) { sequence.resize(0); }
    void visit(Sequence& sequence) {
        std::size_t size = sequence.size();
        visit(size);
        sequence.resize(size);
        for (auto& element : sequence) {
            visit(element);
        }
    }

    void visit(Compression& compression) { each(compression.codec, compression.level); }

    void visit(Chunks& chunks) {
        std::vector<std::uint64_t> extents(chunks.shape.begin(), chunks.shape.end());
        each(chunks.mode, extents);
        chunks.shape = extents;
    }

    void visit(DatasetRule& rule) {
        each(rule.pattern, rule.options.chunks, rule.options.compression, rule.options.resizable);
    }

    void visit(Options& options) {
        each(options.engine, options.compression, options.checksum, options.durable,
             options.keep_last, options.max_open_files, options.chunks, options.collective,
             options.max_async_bytes, options.datasets);
    }
};

}  // namespace

std::string serialise(const Options& options) {
    Options copy = options;
    Walk<Packer> walk;
    walk.visit(copy);
    return std::move(walk.wire.bytes);
}

Options deserialise(std::string_view text) {
    Options options;
    Walk<Unpacker>{{text}}.visit(options);
    return options;
}

}  // namespace cistern::config
