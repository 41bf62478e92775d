#include "format/sample.hpp"

#include "base/limits.hpp"
#include "hdf5/attribute.hpp"
#include "hdf5/file.hpp"
#include "hdf5/space.hpp"
#include "hdf5/storage.hpp"
#include "hdf5/types.hpp"
#include "support/support.hpp"

#include <fstream>

namespace test {
namespace {

using namespace cistern;
using format::Chunk;

template <class Result>
Result ok(Result result) {
    return h5::check(result, "write the twin");
}

void write_chunks(hid_t target, const format::Dataset& dataset, const format::Chunked& list,
                  std::span<const std::byte> data) {
    const Storage& storage = dataset.storage;
    std::vector<Chunk> chunks(list.count);
    list.read(0, chunks);
    for (const Chunk& chunk : chunks) {
        h5::Extents offset{};
        std::uint64_t rest = chunk.number;
        for (std::size_t axis = storage.shape.size(); axis-- > 0;) {
            const std::uint64_t grid = (storage.shape[axis] - 1) / storage.chunk[axis] + 1;
            offset.at(axis) = rest % grid * storage.chunk[axis];
            rest /= grid;
        }
        ok(H5Dwrite_chunk(target, H5P_DEFAULT, chunk.skipped, offset.data(), chunk.bytes,
                          &data[chunk.address]));
    }
}

h5::Object write_dataset(hid_t file, const std::string& path, const format::Dataset& dataset,
                         std::span<const std::byte> data) {
    const h5::Datatype type = h5::to_hdf5(dataset.type);
    const h5::Properties creation = h5::creation_properties(
        dataset.storage, dataset.may_have_gaps ? h5::Fill::by_engine : h5::Fill::never);
    const auto* const compact = std::get_if<format::Compact>(&dataset.layout);
    if (compact != nullptr) {
        ok(H5Pset_layout(creation, H5D_COMPACT));
    }
    if (!dataset.storage.fill.empty()) {
        ok(H5Pset_fill_value(creation, type, dataset.storage.fill.data()));
        ok(H5Pset_fill_time(creation, H5D_FILL_TIME_IFSET));
    }
    h5::Object target(ok(H5Dcreate2(
        file, path.c_str(), type, h5::make_space(dataset.storage.shape, dataset.storage.resizable),
        H5P_DEFAULT, creation, H5P_DEFAULT)));
    if (const auto* const list = std::get_if<format::Chunked>(&dataset.layout)) {
        write_chunks(target, dataset, *list, data);
    } else if (dataset.storage.shape.elements() > 0) {
        const std::byte* const elements =
            compact != nullptr ? compact->bytes.data()
                               : &data[std::get<format::Contiguous>(dataset.layout).address];
        ok(H5Dwrite(target, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, elements));
    }
    return target;
}

void write_object(hid_t file, const format::Object& object, std::span<const std::byte> data) {
    const std::string path = "/" + std::string(object.path());
    if (const format::ExternalLink* const link = object.link()) {
        ok(H5Lcreate_external(link->file.c_str(), link->path.c_str(), file, path.c_str(),
                              H5P_DEFAULT, H5P_DEFAULT));
        return;
    }
    const h5::Object target =
        object.is_group() ? h5::Object(ok(path == "/" ? H5Oopen(file, "/", H5P_DEFAULT)
                                                      : H5Gcreate2(file, path.c_str(), H5P_DEFAULT,
                                                                   H5P_DEFAULT, H5P_DEFAULT)))
                          : write_dataset(file, path, *object.dataset(), data);
    h5::AttributeWriter writer;
    for (const format::Attribute& attribute : object.attributes.all()) {
        writer.create(target, attribute.name, attribute.value);
    }
    for (const format::Object* const child : object.children()) {
        write_object(file, *child, data);
    }
}

}  // namespace

std::uint64_t Sample::store(std::span<const std::byte> bytes) {
    data_.insert(data_.end(), bytes.begin(), bytes.end());
    return data_.size() - bytes.size();
}

void Sample::write(const std::filesystem::path& file) const {
    std::ofstream out(file, std::ios::binary);
    const auto put = [&](std::span<const std::byte> bytes) {
        out.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
    };
    put(data_);
    std::uint64_t end = data_.size();
    const format::Encoded encoded =
        format::encode(model, end, [&](std::uint64_t address, std::span<const std::byte> bytes) {
            BOOST_TEST(address == end);
            BOOST_TEST(bytes.size() <= 4 * MiB);
            end += bytes.size();
            put(bytes);
        });
    BOOST_TEST(encoded.end == end);
    BOOST_TEST(format::encoded_size(model) == end - data_.size());
    out.seekp(0);
    put(encoded.superblock);
    BOOST_REQUIRE(out.flush());
}

void Sample::write_with_libhdf5(const std::filesystem::path& file) const {
    const h5::Properties access(ok(H5Pcreate(H5P_FILE_ACCESS)));
    h5::set_format_bounds(access);
    const h5::File target(ok(H5Fcreate(file.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access)));
    write_object(target, model.root(), data_);
}

format::Chunked list_of(std::vector<Chunk> chunks) {
    const std::size_t count = chunks.size();
    return {count, [all = std::move(chunks)](std::uint64_t first, std::span<Chunk> batch) {
                std::ranges::copy(std::span(all).subspan(first, batch.size()), batch.begin());
            }};
}

}  // namespace test
