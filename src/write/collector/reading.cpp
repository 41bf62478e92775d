#include "write/collector/reading.hpp"

#include "base/message.hpp"
#include "read/open.hpp"

#include <thread>

namespace cistern::collector {
namespace {

/// Collective. A file that rank 0 sees may take a moment to appear on other nodes.
reader::Opened open_on_all_ranks(const Session& session, const std::filesystem::path& file,
                                 std::uint64_t id) {
    const comm::Communicator& comm = session.comm();
    using namespace std::chrono_literals;
    // The pauses add up to 10 s. All ranks count them alike, as they would not read a clock.
    for (std::chrono::milliseconds pause = 5ms;; pause *= 2) {
        // Rank 0 reads the metadata for all, so that the others ask the file system only for data.
        std::string metadata = comm.from_root([&] { return reader::Preload::read_from(file); });
        try {
            std::optional<reader::Opened> opened;
            comm.together([&] {
                opened = reader::open_iteration(
                    file, id,
                    {session.handles(),
                     session.settings().threads(),
                     {comm.rank(), comm.size()},
                     std::make_shared<const reader::Preload>(std::move(metadata))});
            });
            return std::move(opened).value();
        } catch (const NotFoundError& error) {
            if (error.rank() <= 0) {
                throw;
            }
            if (pause > 6s) {
                throw IoError(concat("the directory ", quote(file.parent_path().native()),
                                     " is not shared by all nodes: rank 0 finds iteration ", id,
                                     " there, and this rank has not within 10 s"),
                              error.rank());
            }
        }
        std::this_thread::sleep_for(pause);
    }
}

}  // namespace

Reader open_reader(const Session& session, std::uint64_t id) {
    const comm::Communicator& comm = session.comm();
    const std::filesystem::path file =
        comm.from_root([&] { return session.settings().catalog().file(id).native(); });
    constexpr int attempts = 3;
    for (int attempt = 0; attempt < attempts; ++attempt) {
        const reader::Opened opened = open_on_all_ranks(session, file, id);
        // Another job may replace the file between two ranks' opens. Either sign will do: a file
        // that is written in place keeps only its inode, and on some file systems each node makes
        // up its own inodes.
        const auto time = static_cast<std::uint64_t>(opened.identity.modified_ns);
        if (comm.is_same_on_all_ranks(time) || comm.is_same_on_all_ranks(opened.identity.inode)) {
            if (comm.is_root()) {
                reader::warn_if_open_elsewhere(opened.reader);
            }
            return opened.reader;
        }
    }
    throw IoError(concat("cannot read ", quote(file.native()), ": the ranks see different files"),
                  0);
}

}  // namespace cistern::collector
