/// \file
/// What Cistern asks of Lustre, and reads from it, against an imitation of its layout attribute.

#include "base/sys/striping.hpp"
#include "support/support.hpp"
#include "whole/faults/workload.hpp"
#include "write/faults/shim.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <cstring>
#include <map>

using namespace cistern;
namespace fs = std::filesystem;

namespace {

using Hints = std::map<std::string, std::string>;

std::map<std::string, std::string> layouts;  ///< By path.
std::vector<Hints> creations;                ///< Of the files that MPI-IO has created.

template <class Number>
void put(std::string& bytes, std::size_t offset, Number number) {
    std::memcpy(bytes.data() + offset, &number, sizeof number);
}

std::string plain_layout(std::uint32_t stripe_bytes, std::uint16_t count) {
    std::string bytes(32, '\0');
    put(bytes, 0, 0x0bd10bd0U);
    put(bytes, 24, stripe_bytes);
    put(bytes, 28, count);
    return bytes;
}

std::string composite_layout(const std::vector<std::uint32_t>& stripes) {
    std::string bytes(32 + 48 * stripes.size(), '\0');
    put(bytes, 0, 0x0bd60bd0U);
    put(bytes, 14, static_cast<std::uint16_t>(stripes.size()));
    for (std::size_t entry = 0; entry < stripes.size(); ++entry) {
        put(bytes, 32 + 48 * entry + 24, static_cast<std::uint32_t>(bytes.size()));
        bytes += plain_layout(stripes[entry], 1);
    }
    return bytes;
}

struct Lustre {
    Lustre() {
        fs::create_directories(directory);
        faults::imitate(root, faults::FileSystem::lustre);
    }
    Lustre(const Lustre&) = delete;
    Lustre& operator=(const Lustre&) = delete;
    ~Lustre() {
        faults::heal();
        layouts.clear();
        unsetenv("CISTERN_TEST_MANY_NODES");
    }

    /// Checks the hints with which an iteration's file is created.
    void check_creation(const Hints& given, const Hints& expected) const {
        MPI_Info info = MPI_INFO_NULL;
        MPI_Info_create(&info);
        for (const auto& [key, value] : given) {
            MPI_Info_set(info, key.c_str(), value.c_str());
        }
        creations.clear();
        ParallelDataCollector out(MPI_COMM_WORLD, directory / "sim", Access::create,
                                  {.info = info});
        MPI_Info_free(&info);
        faults::Workload().write(out, 1, 10);
        BOOST_CHECK_EQUAL(faults::Workload::stamp_of(out.read(1)), 10);
        const bool creates = test::rank() == 0 && !expected.empty();
        BOOST_CHECK(creations == std::vector<Hints>(creates ? 1 : 0, expected));
    }

    fs::path root = fs::canonical(test::scratch());
    fs::path directory = root / "run";
};

}  // namespace

extern "C" ssize_t getxattr(const char* path, const char* name, void* value, size_t size) {
    const auto layout = layouts.find(path);
    if (name != std::string_view("lustre.lov") || layout == layouts.end()) {
        return syscall(SYS_getxattr, path, name, value, size);
    }
    return static_cast<ssize_t>(layout->second.copy(static_cast<char*>(value), size));
}

extern "C" int MPI_File_open(MPI_Comm comm, const char* filename, int amode, MPI_Info info,
                             MPI_File* fh) {
    if ((amode & MPI_MODE_CREATE) != 0 && !fs::exists(filename)) {
        Hints& hints = creations.emplace_back();
        for (const char* key : {"striping_factor", "striping_unit"}) {
            std::array<char, 32> value{};
            int is_set = 0;
            MPI_Info_get(info, key, 31, value.data(), &is_set);
            if (is_set != 0) {
                hints[key] = value.data();
            }
        }
    }
    return PMPI_File_open(comm, filename, amode, info, fh);
}

BOOST_FIXTURE_TEST_SUITE(striping, Lustre)

BOOST_AUTO_TEST_CASE(the_stripe_size_comes_from_the_files_layout) {
    constexpr std::uint32_t mebibyte = 1U << 20U;
    const sys::File file(directory / std::to_string(test::rank()), sys::File::Mode::create_new);
    const auto stripe_bytes_with = [&](std::string layout) {
        layouts[file.path()] = std::move(layout);
        return sys::stripe_bytes_of(file);
    };
    BOOST_CHECK_EQUAL(stripe_bytes_with(plain_layout(mebibyte, 8)), mebibyte);
    BOOST_CHECK_EQUAL(stripe_bytes_with(composite_layout({2 * mebibyte, 0, 3 * mebibyte})),
                      6 * mebibyte);
    BOOST_CHECK_EQUAL(stripe_bytes_with(composite_layout({mebibyte}).substr(0, 90)), 4 * mebibyte);
    BOOST_CHECK_EQUAL(stripe_bytes_with(std::string(32, 'x')), 4 * mebibyte);
}

BOOST_AUTO_TEST_CASE(the_file_is_created_with_the_programs_hints) {
    const Hints both{{"striping_factor", "-1"}, {"striping_unit", "1048576"}};
    check_creation(both, both);
    check_creation({{"striping_factor", "many"}}, {});
    check_creation({}, {});
}

BOOST_AUTO_TEST_CASE(each_node_gets_a_stripe_unless_the_directory_has_a_layout,
                     *test::needs_peers()) {
    setenv("CISTERN_TEST_MANY_NODES", "1", 1);
    const Hints one_each{{"striping_factor", std::to_string(test::size())}};
    check_creation({}, one_each);
    check_creation({{"striping_factor", "7"}}, {{"striping_factor", "7"}});
    layouts[root] = layouts[directory] = plain_layout(65536, 1);
    check_creation({}, one_each);
    layouts[directory] = plain_layout(65536, 4);
    check_creation({}, {});
    layouts[root] = layouts[directory] = composite_layout({65536, 65536});
    check_creation({}, {});
}

BOOST_AUTO_TEST_SUITE_END()
