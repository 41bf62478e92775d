/// \file
/// The handles that several files use, and the core's objects behind them.
#pragma once

#include "results.hpp"

#include <cistern/cistern.hpp>

#include <map>

struct cistern_type {
    cistern::Type element;
    std::vector<cistern::BufferAxis> axes = {};  ///< Of a strided type.
};

struct cistern_block {
    cistern::Block block = cistern::joined();
    std::exception_ptr error = {};  ///< Why making or changing it has failed.
};

struct cistern_reader {
    cistern::Reader reader;
    /// `Reader::info` visits every chunk, which is too slow to repeat for each box that is read.
    mutable std::map<std::string, cistern::DatasetInfo> known_datasets = {};
};

namespace cistern::c {

/// The type behind a handle, predefined or not.
const cistern_type& type_from(const cistern_type* handle);

/// The same, where a strided type is an error.
const Type& element_from(const cistern_type* handle);

/// A predefined handle if there is one, or else a new one.
const cistern_type* new_type(const Type& type);

/// The body of a C function whose result is the type that `make` returns.
template <class Make>
int create_type(const cistern_type** type, const Make& make) noexcept {
    clear(type);
    return guarded([&] {
        const cistern_type*& result = required(type, "the place for the type");
        result = new_type(make());
    });
}

/// `joined()` for a null handle. \throws the error that the handle keeps.
const Block& block_from(const cistern_block* handle);

/// Gives the caller a block in any case: without memory, one that keeps that error.
int allocate_block(cistern_block** block) noexcept;

/// The body of a C function that replaces a block by `make(old)`. What that throws is also kept in
/// the block.
template <class Make>
int change_block(cistern_block* block, const Make& make) noexcept {
    return guarded([&] {
        const Block& old = block_from(&required(block, "block"));
        try {
            block->block = make(old);
        } catch (...) {
            block->error = std::current_exception();
            throw;
        }
    });
}

/// The same for a new block.
template <class Make>
int create_block(cistern_block** block, const Make& make) noexcept {
    const int status = allocate_block(block);
    return status != CISTERN_OK ? status
                                : change_block(*block, [&](const Block&) { return make(); });
}

ParallelDataCollector& collector_from(cistern_collector* handle);

inline const Reader& reader_from(const cistern_reader* handle) {
    return required(handle, "reader").reader;
}

/// The type in which data is written: its truth values may be any byte, as a mask of `char` or a
/// `logical` of some Fortran compilers has it.
Type as_given(const Type& type);

inline Buffer buffer_from(const cistern_type* type, const void* data, std::size_t count) {
    const auto& [element, axes] = type_from(type);
    return {as_given(element), static_cast<const std::byte*>(data), count, 0, axes};
}

inline MutableBuffer destination_from(const cistern_type* type, void* data, std::size_t count) {
    const auto& [element, axes] = type_from(type);
    return {element, static_cast<std::byte*>(data), count, 0, axes};
}

/// The path of an attribute, or nothing for `CISTERN_FILE`.
inline std::optional<std::string_view> attribute_path(const char* path) {
    if (path == CISTERN_FILE) {
        return std::nullopt;
    }
    return text(path, "path");
}

}  // namespace cistern::c
