// The libhdf5 that this program is linked to judges structures at their limits.
#include "base/codec/pipeline.hpp"
#include "base/limits.hpp"
#include "format/checksum.hpp"
#include "format/sample.hpp"
#include "hdf5/attribute.hpp"
#include "hdf5/file.hpp"
#include "hdf5/space.hpp"
#include "hdf5/storage.hpp"
#include "hdf5/types.hpp"
#include "support/support.hpp"

#include <cstring>
#include <numeric>

namespace {

using namespace cistern;
using Codec = Compression::Codec;
using format::Chunk;
using format::Dataset;
using test::Sample;

template <class Result>
Result ok(Result result) {
    return h5::check(result, "judge the file");
}

h5::File open(const std::filesystem::path& path) {
    return h5::File(ok(H5Fopen(path.c_str(), H5F_ACC_RDWR, H5P_DEFAULT)));
}

struct Fixture {
    h5::File write() const {
        sample.write(path);
        return open(path);
    }

    Sample sample;
    std::filesystem::path path = test::scratch() / "sample.h5";
};

h5::Dataset open_dataset(hid_t file, const std::string& path) {
    return h5::Dataset(ok(H5Dopen2(file, path.c_str(), H5P_DEFAULT)));
}

std::vector<std::byte> read_attribute(hid_t object, const std::string& name) {
    const h5::Attribute attribute(ok(H5Aopen(object, name.c_str(), H5P_DEFAULT)));
    std::vector<std::byte> bytes(H5Aget_storage_size(attribute));
    ok(H5Aread(attribute, h5::Datatype(H5Aget_type(attribute)), bytes.data()));
    return bytes;
}

/// `count` chunks of one element each, which holds the chunk's number. Every other one is stored.
void add_counting_chunks(Sample& sample, const std::string& path, std::uint32_t count) {
    std::vector<Chunk> chunks;
    for (std::uint32_t number = 0; number < 2 * count; number += 2) {
        chunks.push_back({number, sample.store(std::as_bytes(std::span(&number, 1))), 4});
    }
    sample.model.add(path, Dataset{type_of<std::uint32_t>(),
                                   {{2 * count}, {1}, {}, true},
                                   test::list_of(std::move(chunks))});
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(encode, Fixture)

BOOST_AUTO_TEST_CASE(the_checksum_is_lookup3) {
    const std::string_view text = "Four score and seven years ago";
    BOOST_TEST(format::checksum({}) == 0xdeadbeefU);
    BOOST_TEST(format::checksum(std::as_bytes(std::span(text))) == 0x17770551U);
}

BOOST_AUTO_TEST_CASE(every_type_equals_libhdf5s) {
    std::vector<Type> types = test::all_kinds_of_types();
    for (const std::size_t bytes : {255U, 256U, 65535U, 65536U, 1U << 24U}) {  // Offsets widen.
        types.push_back(Type::compound(bytes, {{"last", bytes - 1, Type::boolean()}}));
    }
    for (std::size_t i = 0; i < types.size(); ++i) {
        sample.model.add(std::to_string(i), Dataset{types[i], {{0}, {}, {}}});
    }
    const h5::File file = write();
    for (std::size_t i = 0; i < types.size(); ++i) {
        const h5::Datatype stored(H5Dget_type(open_dataset(file, std::to_string(i))));
        BOOST_TEST(H5Tequal(stored, h5::to_hdf5(types[i])) > 0, types[i]);
    }
}

BOOST_AUTO_TEST_CASE(filters_keep_their_names_and_parameters) {
    for (const Codec codec : {Codec::zstd, Codec::lz4, Codec::gzip}) {
        const Storage storage{{9}, {4}, codec::make_pipeline({codec}, true, 8), true};
        sample.model.remove("x");
        sample.model.add("x", Dataset{type_of<double>(), storage});
        BOOST_CHECK(h5::storage_of(open_dataset(write(), "x")) == storage);
        const int id = storage.pipeline[storage.pipeline.size() - 2].id;
        if (codec != Codec::gzip) {
            test::check_with_h5py(path, "assert f['x'].id.get_create_plist().get_filter_by_id(" +
                                            std::to_string(id) + ")[2] == b'" +
                                            codec::filter_name(id) + "'");
        }
    }
}

BOOST_AUTO_TEST_CASE(chunk_indices_of_every_depth_are_searched_and_cut) {
    const std::vector<std::uint32_t> counts = {1, 64, 65, 4096, 4097, 8193, 262145};
    for (const std::uint32_t count : counts) {
        add_counting_chunks(sample, std::to_string(count), count);
    }
    const h5::File file = write();
    for (const std::uint32_t count : counts) {
        const h5::Dataset dataset = open_dataset(file, std::to_string(count));
        BOOST_TEST(H5Dget_storage_size(dataset) == 4 * count);
        const auto element = [&](std::uint32_t index) {
            const h5::Space space(H5Dget_space(dataset));
            h5::select(space, {{index}, {1}});
            std::uint32_t value = 1;
            ok(H5Dread(dataset, H5T_NATIVE_UINT32, h5::make_space({}), space, H5P_DEFAULT, &value));
            return value;
        };
        for (std::uint32_t chunk = 0; chunk < count; chunk += 1 + count / 1000) {
            BOOST_REQUIRE(element(2 * chunk) == 2 * chunk && element(2 * chunk + 1) == 0);
        }
        BOOST_TEST(element(2 * count - 2) == 2 * count - 2);
        const hsize_t kept = count - std::min(count, 5000U);
        ok(H5Dset_extent(dataset, std::array{2 * kept}.data()));
        BOOST_TEST(H5Dget_storage_size(dataset) == 4 * kept);
    }
}

BOOST_AUTO_TEST_CASE(many_small_indices_take_little_space) {
    for (int i = 0; i < 100; ++i) {
        add_counting_chunks(sample, std::to_string(i), 2);
    }
    BOOST_TEST(format::encoded_size(sample.model) < 100 * 600U);
}

BOOST_AUTO_TEST_CASE(the_hint_leaves_out_only_large_indices) {
    add_counting_chunks(sample, "small", 64);
    add_counting_chunks(sample, "large", 65);
    const format::Encoded encoded = format::encode(
        sample.model, 1000, [](auto, auto) {}, 1 * GiB);
    std::array<std::uint64_t, 2> hint{};
    std::memcpy(hint.data(), &encoded.superblock[56], sizeof(hint));
    BOOST_TEST(std::memcmp(&encoded.superblock[48], "CSTNHEAD", 8) == 0);
    BOOST_TEST(hint[0] == 1000U + 3 * 2096U);  // Two leaves and their root.
    BOOST_TEST(hint[0] + hint[1] == 1000 + format::encoded_size(sample.model));
    BOOST_TEST(encoded.end == 1 * GiB);
}

BOOST_AUTO_TEST_CASE(a_group_of_20000_links_is_searched_grown_and_emptied) {
    // Two of the names have the same hash.
    std::vector<std::string> names;
    std::map<std::uint32_t, std::string> by_hash;
    for (int i = 0; names.empty(); ++i) {
        const std::string name = "same" + std::to_string(i);
        const auto [first, is_new] =
            by_hash.emplace(format::checksum(std::as_bytes(std::span(name))), name);
        if (!is_new) {
            names = {name, first->second};
        }
    }
    while (names.size() < 20000) {
        names.push_back("n" + std::to_string(names.size()));
    }
    for (const std::string& name : names) {
        sample.model.require_group(name);
    }
    h5::File file = write();
    for (int i = 0; i < 20000; ++i) {
        names.push_back("added" + std::to_string(i));
        ok(H5Lcreate_soft("/", file, names.back().c_str(), H5P_DEFAULT, H5P_DEFAULT));
    }
    file.close();
    file = open(path);
    BOOST_TEST(h5::link_names(file, "/").size() == names.size());
    for (const std::string& name : names) {
        ok(H5Ldelete(file, name.c_str(), H5P_DEFAULT));
    }
    BOOST_TEST(h5::link_names(file, "/").empty());
}

BOOST_AUTO_TEST_CASE(attributes_may_be_many_and_large) {
    format::Attributes& attributes = sample.model.find("")->attributes;
    for (int i = 0; i < 10000; ++i) {
        attributes.set({std::to_string(i), to_value(i)});
    }
    for (std::size_t i = 0; i < 130; ++i) {  // On either side of "huge", and two levels of those.
        attributes.set({"large" + std::to_string(i),
                        to_value(std::vector<char>(65450 + i, static_cast<char>(i)))});
    }
    std::vector<std::uint64_t> largest(limits::attribute_bytes / 8);
    std::iota(largest.begin(), largest.end(), 0);
    sample.model.require_group("g").attributes.set({"largest", to_value(largest)});

    const h5::File file = write();
    const h5::Group group(H5Gopen2(file, "g", H5P_DEFAULT));
    h5::AttributeWriter().create(group, "small", to_value(1));
    BOOST_CHECK(read_attribute(group, "largest") == to_value(largest).bytes);
    const Value added = to_value(std::vector<int>(50000, 3));
    h5::AttributeWriter().create(file, "added", added);
    for (const format::Attribute& attribute : attributes.all()) {
        BOOST_REQUIRE(read_attribute(file, attribute.name) == attribute.value.bytes);
        ok(H5Adelete(file, attribute.name.c_str()));
    }
    BOOST_CHECK(read_attribute(file, "added") == added.bytes);
}

BOOST_AUTO_TEST_SUITE_END()
