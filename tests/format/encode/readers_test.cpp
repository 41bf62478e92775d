// Stock programs read and change what `format` has encoded.
#include "format/header.hpp"
#include "format/sample.hpp"
#include "hdf5/header.hpp"
#include "support/support.hpp"

#include <cstdlib>

namespace {

using namespace cistern;
using format::Dataset;
using test::Sample;

/// Two seeds, or as many as `CISTERN_TEST_SEEDS` says.
void judge_random_models(unsigned first, const std::string& python, const std::string& h5repack) {
    const std::filesystem::path directory = test::scratch();
    const char* const seeds = std::getenv("CISTERN_TEST_SEEDS");
    const char* const judge = std::getenv("CISTERN_TEST_JUDGE");
    BOOST_REQUIRE(judge != nullptr);
    for (unsigned seed = first; seed < first + (seeds != nullptr ? std::stoul(seeds) : 2); ++seed) {
        const Sample sample = test::random_sample(seed);
        sample.write(directory / "ours.h5");
        sample.write_with_libhdf5(directory / "twin.h5");
        BOOST_REQUIRE_MESSAGE(
            test::run({python, judge, directory / "ours.h5", directory / "twin.h5",
                       std::to_string(seed), h5repack}) == 0,
            "seed " << seed);
    }
}

std::filesystem::path write_virtual_datasets() {
    const std::filesystem::path directory = test::scratch();
    Sample source;
    source.add<int>("5%/x", {0, 1, 2, 3, 4, 5, 6, 7});
    source.write(directory / "100%b.h5");

    Sample sample;
    sample.add<int>("own", {10, 11}).dataset()->storage.shape = {1, 2};
    sample.add<int>("one", {42}).dataset()->storage.shape = {};
    const auto add = [&](const std::string& path, const Shape& shape, format::Virtual layout) {
        sample.model.add(
            path,
            Dataset{type_of<int>(), {shape, {}, {}, false, to_value(-1).bytes}, std::move(layout)});
    };
    add("mixed", {3, 3},
        {{{"100%b.h5", "/5%/x", {{2}, {4}}, {{0, 1}, {2, 2}}},
          {"absent.h5", "/x", {{0}, {0}}, {{0, 0}, {0, 3}}},
          {".", "/own", {{0, 0}, {1, 2}}, {{2, 0}, {1, 2}}}}});
    add("scalar", {}, {{{".", "/one", {}, {}}}});
    add("none", {2}, {});
    add("long", {1ULL << 33U}, {{{"100%b.h5", "/5%/x", {{6}, {2}}, {{1ULL << 32U}, {2}}}}});
    for (int i = 0; i < 400; ++i) {  // More than one collection of the heap.
        add("many/" + std::to_string(i), {1},
            {{{"100%b.h5", "/5%/x", {{i % 8}, {1}}, {{0}, {1}}}}});
    }
    sample.model.add("linked", format::ExternalLink{"100%b.h5", "/5%"});
    sample.write(directory / "main.h5");
    return directory / "main.h5";
}

std::filesystem::path write_scales() {
    const std::filesystem::path file = test::scratch() / "scales.h5";
    Sample sample;
    Dataset& field = *sample.add<float>("data/0/T", {1, 2, 3, 4, 5, 6}).dataset();
    field.storage.shape = {2, 3};
    field.scales = {"data/0/y", "data/0/x"};
    sample.add<double>("data/0/x", {0.5, 1.5, 2.5}).dataset()->scale_name = "x";
    sample.model.add("data/0/y", format::netcdf_dimension(2));
    for (int i = 0; i < 4200; ++i) {  // Their REFERENCE_LIST passes 64 KiB.
        sample.add<int>("data/0/below/" + std::to_string(i), {i, i}).dataset()->scales = {
            "data/0/y"};
    }
    sample.write(file);
    return file;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(readers)

BOOST_AUTO_TEST_CASE(the_systems_hdf5_reads_changes_and_repacks_random_models) {
    judge_random_models(0, test::python(), "/usr/bin/h5repack");
}

BOOST_AUTO_TEST_CASE(hdf5_2_reads_changes_and_repacks_random_models, *test::needs_conda_python()) {
    const std::filesystem::path python = test::conda_python();
    judge_random_models(1000, python, python.parent_path() / "h5repack");
}

BOOST_AUTO_TEST_CASE(virtual_datasets_read_their_sources) {
    test::check_with_h5py(write_virtual_datasets(),
                          test::python_call("check_and_change_virtual_datasets"));
}

BOOST_AUTO_TEST_CASE(scales_are_attached) {
    test::check_with_h5py(write_scales(), test::python_call("check_and_change_scales"));
}

BOOST_AUTO_TEST_CASE(hdf5_2_reads_virtual_datasets_and_scales, *test::needs_conda_python()) {
    test::check_with_h5py(write_virtual_datasets(),
                          test::python_call("check_and_change_virtual_datasets"),
                          test::conda_python());
    test::check_with_h5py(write_scales(), test::python_call("check_and_change_scales"),
                          test::conda_python());
}

BOOST_AUTO_TEST_CASE(netcdf_sees_named_dimensions,
                     *test::needs(
                         "ncdump", [] { return std::filesystem::exists("/usr/bin/ncdump"); },
                         "ncdump is not installed")) {
    test::check_with_h5py(write_scales(), test::python_call("check_with_ncdump"));
}

BOOST_AUTO_TEST_CASE(a_flipped_bit_never_changes_a_group) {
    Sample sample;
    for (int i = 0; i < 250; ++i) {  // Two blocks of the heap, and two levels of the index.
        sample.model.add("a long name " + std::to_string(i), format::ExternalLink{"a", "b"});
    }
    sample.model.require_group("compact/child");
    const std::filesystem::path file = test::scratch() / "groups.h5";
    sample.write(file);
    test::check_with_h5py(file, test::python_call("flip_bits"));
}

BOOST_AUTO_TEST_CASE(the_header_is_that_of_libhdf5s_files) {
    const std::filesystem::path directory = test::scratch();
    Sample sample;
    sample.write_with_libhdf5(directory / "twin.h5");
    h5::write_header(h5::File(H5Fopen((directory / "twin.h5").c_str(), H5F_ACC_RDWR, H5P_DEFAULT)),
                     7, 3, true);
    format::add_header(sample.model, 7, 3, true);
    sample.write(directory / "ours.h5");
    test::check_with_h5py(directory / "ours.h5", test::python_call("compare_headers"));
}

BOOST_AUTO_TEST_SUITE_END()
