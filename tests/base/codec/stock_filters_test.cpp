/// \file
/// Chunks go both ways between Cistern's codecs and HDF5's own filters, zlib and hdf5plugin.

#include "base/codec/pipeline.hpp"
#include "base/codec/samples.hpp"
#include "hdf5/filters.hpp"
#include "hdf5/handle.hpp"
#include "support/support.hpp"

#include <cistern/error.hpp>

using namespace cistern;
using namespace cistern::codec;
using test::Bytes;

namespace {

constexpr hsize_t chunk_elements = 70001;
constexpr std::size_t chunk_bytes = 4 * chunk_elements;

/// A file whose datasets each hold all samples, one to a chunk; `plain` has no filter.
class SampleFile {
public:
    SampleFile() {
        h5::register_filters();
        write_through_hdf5("plain", {});
    }

    void write_through_hdf5(const std::string& name, const Pipeline& pipeline) {
        const h5::Dataset dataset = create(name, pipeline);
        h5::check(H5Dwrite(dataset, H5T_STD_U32LE, H5S_ALL, H5S_ALL, H5P_DEFAULT, all().data()),
                  "write");
    }

    void write_encoded(const std::string& name, const Pipeline& pipeline) {
        const h5::Dataset dataset = create(name, pipeline);
        Encoder encoder;
        for (hsize_t offset = 0; const Bytes& chunk : chunks_) {
            const Encoded stored = encoder.encode(pipeline, chunk);
            h5::check(H5Dwrite_chunk(dataset, H5P_DEFAULT, stored.skipped, &offset,
                                     stored.bytes.size(), stored.bytes.data()),
                      "write");
            offset += chunk_elements;
        }
    }

    void check_through_hdf5(const std::string& name) const {
        Bytes read(chunks_.size() * chunk_bytes);
        h5::check(H5Dread(open(name), H5T_STD_U32LE, H5S_ALL, H5S_ALL, H5P_DEFAULT, read.data()),
                  "read");
        BOOST_CHECK_MESSAGE(read == all(), name);
    }

    void check_decoded(const std::string& name, const Pipeline& pipeline) const {
        const h5::Dataset dataset = open(name);
        Decoder decoder;
        for (hsize_t offset = 0; const Bytes& chunk : chunks_) {
            hsize_t size = 0;
            h5::check(H5Dget_chunk_storage_size(dataset, &offset, &size), "measure");
            Bytes stored(size);
            std::uint32_t skipped = 0;
#if H5_VERSION_GE(2, 0, 0)
            std::size_t room = size;
            h5::check(H5Dread_chunk2(dataset, H5P_DEFAULT, &offset, &skipped, stored.data(), &room),
                      "read");
#else
            h5::check(H5Dread_chunk(dataset, H5P_DEFAULT, &offset, &skipped, stored.data()),
                      "read");
#endif
            Bytes read(chunk_bytes);
            decoder.decode(pipeline, {stored, skipped}, read);
            BOOST_CHECK_MESSAGE(read == chunk, name << " at " << offset);
            offset += chunk_elements;
        }
    }

    [[nodiscard]] h5::Dataset open(const std::string& name) const {
        return h5::Dataset(h5::check(H5Dopen2(file_, name.c_str(), H5P_DEFAULT), "open"));
    }

    /// Closes the file for a script, which may reopen it to write.
    void run_python(const std::string& script, const std::string& interpreter) {
        file_.close();
        test::check_with_h5py(path_, script, interpreter);
        file_ = h5::File(h5::check(H5Fopen(path_.c_str(), H5F_ACC_RDWR, H5P_DEFAULT), "open"));
    }

private:
    [[nodiscard]] Bytes all() const {
        Bytes bytes;
        for (const Bytes& chunk : chunks_) {
            bytes.insert(bytes.end(), chunk.begin(), chunk.end());
        }
        return bytes;
    }

    h5::Dataset create(const std::string& name, const Pipeline& pipeline) {
        const h5::Properties creation(H5Pcreate(H5P_DATASET_CREATE));
        H5Pset_chunk(creation, 1, &chunk_elements);
        for (const auto& [filter, optional, parameters] : pipeline) {
            H5Pset_filter(creation, filter, optional ? H5Z_FLAG_OPTIONAL : H5Z_FLAG_MANDATORY,
                          parameters.size(), parameters.data());
        }
        const hsize_t length = chunks_.size() * chunk_elements;
        const h5::Space space(H5Screate_simple(1, &length, nullptr));
        return h5::Dataset(h5::check(H5Dcreate2(file_, name.c_str(), H5T_STD_U32LE, space,
                                                H5P_DEFAULT, creation, H5P_DEFAULT),
                                     "create"));
    }

    std::vector<Bytes> chunks_ = test::samples(chunk_bytes);
    std::filesystem::path path_ = test::scratch() / "samples.h5";
    h5::File file_{H5Fcreate(path_.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT)};
};

}  // namespace

BOOST_FIXTURE_TEST_CASE(hdf5_and_the_codecs_read_each_other, SampleFile) {
    int number = 0;
    for (const Compression compression : test::compressions) {
        const Pipeline pipeline = make_pipeline(compression, ++number % 2 == 1, 4);
        const std::string name = std::to_string(number);
        write_encoded("ours" + name, pipeline);
        check_through_hdf5("ours" + name);
        write_through_hdf5("theirs" + name, pipeline);
        check_decoded("theirs" + name, pipeline);
    }
}

BOOST_FIXTURE_TEST_CASE(a_checksum_may_come_first_as_in_netcdf, SampleFile) {
    const Pipeline pipeline{
        {id::fletcher32, false, {}}, {id::shuffle, true, {4}}, {id::gzip, true, {4}}};
    write_through_hdf5("theirs", pipeline);
    check_decoded("theirs", pipeline);
    write_encoded("ours", pipeline);
    check_through_hdf5("ours");
}

BOOST_FIXTURE_TEST_CASE(zlib_reads_gzip_chunks_and_is_hardly_smaller, SampleFile) {
    write_encoded("gzip", make_pipeline(Compression::gzip(), false, 4));
    run_python(test::python_call("zlib_decodes_the_chunks"), test::python());
}

BOOST_FIXTURE_TEST_CASE(hdf5plugin_and_the_codecs_read_each_other, SampleFile,
                        *test::needs_conda_python()) {
    const Pipeline zstd = make_pipeline(Compression::zstd(), true, 4);
    const Pipeline lz4 = make_pipeline(Compression::lz4(), true, 4);
    write_encoded("zstd", zstd);
    write_encoded("lz4", lz4);
    write_through_hdf5("lent zstd", zstd);
    write_through_hdf5("lent lz4", lz4);
    run_python(test::python_call("plugins_read_ours_and_write_theirs"), test::conda_python());
    check_decoded("their zstd", zstd);
    check_decoded("their lz4", lz4);
    check_decoded("their lz4 blocks", lz4);
    check_through_hdf5("their zstd");
    check_through_hdf5("their lz4 blocks");
}

BOOST_FIXTURE_TEST_CASE(a_lent_filter_reports_a_damaged_chunk, SampleFile) {
    write_encoded("zstd", make_pipeline(Compression::zstd(), false, 4));
    const hsize_t offset = 0;
    const Bytes garbage = test::noise(100);
    h5::check(H5Dwrite_chunk(open("zstd"), H5P_DEFAULT, 0, &offset, 100, garbage.data()), "write");
    const h5::Quiet quiet;
    const std::string message =
        test::check_throws<FormatError>([&] { check_through_hdf5("zstd"); });
#if !H5_VERSION_GE(1, 14, 0)  // Later versions drop a filter's own words.
    test::check_mentions(message, {"zstd", "damaged"});
#endif
    test::check_mentions(message, {"cannot read"});
}

BOOST_AUTO_TEST_CASE(filters_are_lent_again_after_hdf5_forgot_them) {
    h5::register_filters();
    BOOST_CHECK_GE(H5Zunregister(id::lz4), 0);
    h5::register_filters();
    BOOST_CHECK_GT(H5Zfilter_avail(id::lz4), 0);
    H5close();
    h5::register_filters();
    BOOST_CHECK_GT(H5Zfilter_avail(id::zstd), 0);
    BOOST_CHECK_GT(H5Zfilter_avail(id::lz4), 0);
}
