#include "whole/faults/lustre.hpp"

#include "write/faults/shim.hpp"

#include <mpi.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>

namespace fs = std::filesystem;

namespace faults {
namespace {

Lustre* mounted = nullptr;

Lustre::Hints striping_hints(MPI_Info info) {
    Lustre::Hints hints;
    for (const char* key : {"striping_factor", "striping_unit", "stripe_width", "stripe_size"}) {
        std::array<char, 32> value{};
        int is_set = 0;
        MPI_Info_get(info, key, 31, value.data(), &is_set);
        if (is_set != 0) {
            hints[key] = value.data();
        }
    }
    return hints;
}

void grant(Lustre::Hints hints) {
    mounted->creations.push_back(hints);
    if (mounted->targets > 0) {
        hints.insert({{"striping_factor", "1"}, {"striping_unit", "1048576"}});
        const int count = std::min(std::stoi(hints["striping_factor"]), mounted->targets);
        mounted->granted =
            lustre::plain(static_cast<std::uint32_t>(std::stoul(hints["striping_unit"])),
                          static_cast<std::uint16_t>(count));
    }
}

}  // namespace

Lustre::Lustre() {
    fs::create_directories(directory);
    imitate(root, FileSystem::lustre);
    give_layouts([this](const std::string& path) {
        const auto own = layouts.find(path);
        return own != layouts.end() ? own->second : fs::is_directory(path) ? "" : granted;
    });
    mounted = this;
}

Lustre::~Lustre() {
    mounted = nullptr;
    heal();
    unsetenv("CISTERN_TEST_MANY_NODES");
}

void Lustre::split_into_nodes(int ranks_per_node) {
    setenv("CISTERN_TEST_MANY_NODES", std::to_string(ranks_per_node).c_str(), 1);
}

}  // namespace faults

extern "C" int MPI_File_open(MPI_Comm comm, const char* filename, int amode, MPI_Info info,
                             MPI_File* fh) {
    const bool creates = (amode & MPI_MODE_CREATE) != 0 && !fs::exists(filename);
    const int result = PMPI_File_open(comm, filename, amode, info, fh);
    if (creates && faults::mounted != nullptr) {
        faults::grant(faults::striping_hints(info));
        chmod(filename, 0644);  // As Open MPI does from 4.1.6 on.
    }
    return result;
}
