#include "site.hpp"

#include "base/sys/striping.hpp"
#include "write/comm/communicator.hpp"
#include "write/layout/node_map.hpp"

#include <cistern/cistern.hpp>

#include <algorithm>

namespace bench {

Site survey_site(const std::filesystem::path& directory) {
    using namespace cistern;
    const comm::Communicator all(MPI_COMM_WORLD);
    ParallelDataCollector out(MPI_COMM_WORLD, directory / "site", Access::create);
    out.begin(0).commit();
    out.close();
    Site site;
    site.ranks = all.size();
    site.nodes = NodePlacement().nodes;
    if (all.is_root()) {
        const sys::File file(directory / "site_0.h5", sys::File::Mode::read);
        site.directory_layout = sys::LustreLayout::of(directory);
        site.file_layout = sys::LustreLayout::of(file.path());
        site.stripe_bytes = sys::stripe_bytes_of(file);
    }
    return site;
}

NodePlacement::NodePlacement() {
    const cistern::comm::Communicator all(MPI_COMM_WORLD);
    const std::vector<int> lowest = all.lowest_ranks_of_nodes();
    nodes = cistern::layout::NodeMap(lowest).nodes();
    is_first_on_node = lowest[static_cast<std::size_t>(all.rank())] == all.rank();
    if (nodes > 1) {
        distance_between_nodes = *std::ranges::find_if(lowest, [](int rank) { return rank != 0; });
    }
}

}  // namespace bench
