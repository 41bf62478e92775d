/// \file
/// libhdf5 runs filters only on a dataset's chunks. So it gets a file in memory whose one dataset
/// has the same filters and one chunk, and never sees the user's file. The encoder writes that
/// file, since libhdf5 would change the filters' parameters if it made the dataset itself.

#include "read/fallback.hpp"

#include "base/limits.hpp"
#include "base/message.hpp"
#include "format/encode/encode.hpp"
#include "hdf5/file.hpp"
#include "hdf5/filters.hpp"
#include "hdf5/properties.hpp"

#include <cistern/detail/hdf5_mutex.hpp>

namespace cistern::reader {
namespace {

constexpr std::string_view prepare_filters = "prepare the filters";

/// A filter of our own, which is undone last. It checks the size of what the others have made,
/// which libhdf5 does not. Its number is from the range that is set aside for private use.
constexpr int size_filter = 46700;

std::size_t check_decoded_size(unsigned /*flags*/, std::size_t /*parameter_count*/,
                               const unsigned* parameters, std::size_t size,
                               std::size_t* /*capacity*/, void** /*buffer*/) noexcept {
    if (size < parameters[0]) {
        h5::push_error(FormatError("it decodes to too few bytes"), H5E_PLINE, H5E_CANTFILTER);
        return 0;
    }
    return parameters[0];
}

void require_filters(const std::vector<FilterInfo>& filters) {
    h5::register_filters();
    const H5Z_class2_t own{H5Z_CLASS_T_VERS, size_filter, 1,       1,
                           "cistern size",   nullptr,     nullptr, check_decoded_size};
    h5::check(H5Zregister(&own), prepare_filters);
    for (const FilterInfo& filter : filters) {
        if (filter.id == size_filter || H5Zfilter_avail(filter.id) <= 0) {
            throw MissingFilterError(concat(
                "the filter ", quote(filter.name), " (id ", filter.id, ") is not available: ",
                filter.id < H5Z_FILTER_RESERVED
                    ? "install an HDF5 that was built with it"
                    : "install its HDF5 plugin (conda-forge's hdf5plugin has the common ones) and "
                      "name the plugin's directory in HDF5_PLUGIN_PATH"));
        }
    }
}

std::vector<std::byte> file_for(const std::vector<FilterInfo>& filters, std::size_t chunk_bytes) {
    Pipeline pipeline{{size_filter, false, {static_cast<unsigned>(chunk_bytes)}}};
    for (const FilterInfo& filter : filters) {
        pipeline.push_back({filter.id, true, filter.parameters});
    }
    format::Model model;
    model.add("chunk", format::Dataset{type_of<std::uint8_t>(),
                                       {{chunk_bytes}, {chunk_bytes}, std::move(pipeline)}});
    std::vector<std::byte> file(format::superblock_bytes);
    const format::Encoded encoded = format::encode(
        model, file.size(), [&](std::uint64_t /*address*/, std::span<const std::byte> bytes) {
            file.insert(file.end(), bytes.begin(), bytes.end());
        });
    std::ranges::copy(encoded.superblock, file.begin());
    return file;
}

/// Its owner holds the lock whenever it uses it.
class OneChunk {
public:
    OneChunk(const std::vector<FilterInfo>& filters, std::size_t chunk_bytes) {
        require_filters(filters);
        std::vector<std::byte> image = file_for(filters, chunk_bytes);
        const h5::Properties access = h5::make_properties(H5P_FILE_ACCESS);
        h5::use_native_connector(access);
        h5::check(H5Pset_fapl_core(access, 64 * KiB, false), prepare_filters);
        h5::check(H5Pset_file_image(access, image.data(), image.size()), prepare_filters);
        h5::check(H5Pset_cache(access, 0, 0, 0, 0), prepare_filters);
        // No file on disk has such a name, and no other one in memory.
        const std::string name = concat("/dev/null/cistern-", static_cast<const void*>(this));
        file_ = h5::File(h5::check(H5Fopen(name.c_str(), H5F_ACC_RDWR, access), prepare_filters));
        dataset_ = h5::Dataset(h5::check(H5Dopen2(file_, "chunk", H5P_DEFAULT), prepare_filters));
    }

    void decode(std::span<const std::byte> stored, std::span<std::byte> chunk) const {
        const hsize_t origin = 0;
        h5::check(H5Dwrite_chunk(dataset_, H5P_DEFAULT, 0, &origin, stored.size(), stored.data()),
                  prepare_filters);
        h5::check(H5Dread(dataset_, H5T_NATIVE_UINT8, H5S_ALL, H5S_ALL, H5P_DEFAULT, chunk.data()),
                  "undo its filters");
    }

private:
    h5::File file_;
    h5::Dataset dataset_;
};

/// Keeps other threads out of libhdf5, and that from printing.
struct Turn {
    std::scoped_lock<std::recursive_mutex> lock{detail::hdf5_mutex()};
    h5::Quiet quiet;
};

}  // namespace

Fallback make_fallback(const std::vector<FilterInfo>& filters, std::size_t chunk_bytes) {
    const auto close = [](const OneChunk* file) {
        const Turn turn;
        delete file;
    };
    const Turn turn;
    try {
        return [file = std::shared_ptr<const OneChunk>(new OneChunk(filters, chunk_bytes), close)](
                   std::span<const std::byte> stored, std::span<std::byte> chunk) {
            const Turn each;
            file->decode(stored, chunk);
        };
    } catch (const UsageError& error) {
        throw UnsupportedError(error.what());  // The encoder's limits.
    }
}

}  // namespace cistern::reader
