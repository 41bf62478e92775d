#include "write/collector/settings.hpp"

#include "base/message.hpp"
#include "base/threads.hpp"
#include "write/config/settings.hpp"

#include <array>

namespace cistern::collector {
namespace {

const char* name_of(Access access) {
    static constexpr std::array names{"create", "append", "read_write", "read_only"};
    return names.at(static_cast<std::size_t>(access));
}

std::size_t share_of_cores(const comm::Communicator& comm) {
    int level = MPI_THREAD_SINGLE;
    MPI_Query_thread(&level);
    return level == MPI_THREAD_SINGLE ? 1 : default_threads(static_cast<std::size_t>(comm.size()));
}

}  // namespace

Settings::Settings(const comm::Communicator& comm, const std::filesystem::path& name, Access access,
                   const Options& options)
    : access_(access) {
    std::string call;
    comm.together([&] {
        // Absolute, so that the series stays where it is if the program changes its directory.
        catalog_.emplace(name.empty() ? name : std::filesystem::absolute(name));
        call = concat(quote(name.native()), " with Access::", name_of(access));
    });
    // The quoted name may have been shortened.
    const std::string expected =
        comm.from_root([&] { return Packer().text(call).text(name.native()).take(); });
    comm.together([&] {
        if (expected != Packer().text(call).text(name.native()).bytes()) {
            throw MismatchError(concat("expected the series ", Unpacker(expected).text(),
                                       " as on rank 0, received ", call));
        }
    });
    const std::string text =
        comm.from_root([&] { return config::serialise(config::with_environment(options)); });
    comm.together([&] {
        options_ = config::deserialise(text);
        threads_ = options_.threads ? *options_.threads : share_of_cores(comm);
    });
}

}  // namespace cistern::collector
