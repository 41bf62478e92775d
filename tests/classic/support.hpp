/// \file
/// What the tests of the classic interface share.
#pragma once

#include "support/support.hpp"

#include <splash/splash.h>

#include <memory>
#include <numeric>

namespace splash {

/// As programs define it, which they could not if the interface did.
inline std::ostream& operator<<(std::ostream& out, const Dimensions& dimensions) {
    return out << dimensions.toString();
}

inline std::ostream& operator<<(std::ostream& out, const Domain& domain) {
    return out << domain.toString();
}

}  // namespace splash

namespace test::classic {

using namespace splash;
using Ints = std::vector<int>;
using Names = std::vector<std::string>;
using Mode = DataCollector::FileAccType;

inline constexpr Mode create = DataCollector::FAT_CREATE;
inline constexpr Mode read_only = DataCollector::FAT_READ;
inline constexpr Mode merged = DataCollector::FAT_READ_MERGED;
inline constexpr Mode update = DataCollector::FAT_WRITE;

inline constexpr Dimensions zero(0, 0, 0);

inline Dimensions line(hsize_t count) { return {count, 1, 1}; }
inline hsize_t me() { return static_cast<hsize_t>(rank()); }
inline hsize_t ranks() { return static_cast<hsize_t>(size()); }

inline Ints count_from(int first, std::size_t count) {
    Ints numbers(count);
    std::iota(numbers.begin(), numbers.end(), first);
    return numbers;
}

/// `value(x, y, z)` for each cell, with x fastest.
template <class T = int, class Value>
std::vector<T> cells(const Dimensions& size, const Dimensions& offset, Value value) {
    std::vector<T> result;
    for (hsize_t i = 0; i < size.getScalarSize(); ++i) {
        const Dimensions at =
            offset + Dimensions(i % size[0], i / size[0] % size[1], i / size[0] / size[1]);
        result.push_back(static_cast<T>(
            value(static_cast<int>(at[0]), static_cast<int>(at[1]), static_cast<int>(at[2]))));
    }
    return result;
}

/// The coordinates as the digits of a number.
inline int digits(int x, int y, int z) { return 100 * z + 10 * y + x; }

/// Closes the collector first.
inline void open(DataCollector& collector, const std::filesystem::path& name, Mode mode,
                 const Dimensions& mpi_size = {}, const Dimensions& position = zero,
                 bool compress = false) {
    DataCollector::FileCreationAttr attr;
    attr.fileAccType = mode;
    attr.mpiSize = mpi_size;
    attr.mpiPosition = position;
    attr.enableCompression = compress;
    collector.close();
    collector.open(name.c_str(), attr);
}

inline void write_ints(DataCollector& collector, int id, const char* name, const Ints& values) {
    collector.write(id, ColTypeInt(), 1, line(values.size()), name, values.data());
}

inline Dimensions size_of(DataCollector& collector, int id, const char* name) {
    Dimensions size = zero;
    collector.read(id, name, size, nullptr);
    return size;
}

template <class T = int>
std::vector<T> read_all(DataCollector& collector, int id, const char* name) {
    Dimensions size = size_of(collector, id, name);
    std::vector<T> values(size.getScalarSize());
    collector.read(id, name, size, values.data());
    return values;
}

template <class T = int>
T value_of(AttributeInfo info) {
    T value{};
    info.read(&value, sizeof value);
    return value;
}

/// Of a string of either kind.
inline std::string text_of(AttributeInfo info) {
    if (info.isVarSize()) {
        const std::unique_ptr<char, void (*)(void*)> text(value_of<char*>(info), free);
        return text.get();
    }
    std::vector<char> text(info.getMemSize() + 1);
    info.read(text.data(), info.getMemSize());
    return text.data();
}

/// Deletes the type.
inline std::string name_of(CollectionType* type) {
    return type != nullptr ? std::unique_ptr<CollectionType>(type)->toString() : "NULL";
}

inline Ints iterations(DataCollector& collector) {
    std::size_t count = 99;
    collector.getEntryIDs(nullptr, &count);
    Ints ids(count);
    collector.getEntryIDs(ids.data(), nullptr);
    return ids;
}

/// As `name:type`.
inline Names entries(DataCollector& collector, int id) {
    std::size_t count = 99;
    collector.getEntriesForID(id, nullptr, &count);
    std::vector<DataCollector::DCEntry> list(count);
    collector.getEntriesForID(id, list.data(), nullptr);
    Names names;
    for (const DataCollector::DCEntry& entry : list) {
        names.push_back(entry.name + ':' + name_of(entry.colType));
    }
    return names;
}

template <class T = int>
std::vector<T> contents(DomainData* entry) {
    const T* const data = static_cast<const T*>(entry->getData());
    return {data, data + entry->getElements().getScalarSize()};
}

}  // namespace test::classic

/// Collective. All ranks get the same `DCException`, which mentions the further arguments.
#define CHECK_REFUSED(call, ...) \
    test::check_fails_together<splash::DCException>([&] { call; }, {__VA_ARGS__})
