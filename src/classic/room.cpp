#include "classic/room.hpp"

#include "core/limits.hpp"
#include "h5/check.hpp"
#include "sys/file.hpp"

#include <algorithm>

namespace cistern::classic {
namespace {

/// About what a call adds in metadata, and more than it adds at once.
constexpr std::uint64_t entry_bytes = 256;
constexpr std::uint64_t margin_bytes = 64 * KiB;

std::string path_of(hid_t file) {
    const auto length = h5::check(H5Fget_name(file, nullptr, 0), "name a file");
    std::string path(static_cast<std::size_t>(length), '\0');
    h5::check(H5Fget_name(file, path.data(), path.size() + 1), "name a file");
    return path;
}

/// Allocates a file's space up to `end`. Unless it is to `keep` it, that is only a trial.
void allocate(const std::string& path, std::uint64_t end, bool keep) {
    const sys::File file(path, sys::File::Mode::update);
    const std::uint64_t size = file.identity().size;
    Outcome outcome;
    attempt(outcome, [&] { file.allocate(size, std::max(size, end) - size); });
    if (outcome || !keep) {
        file.resize(size);
    }
    if (outcome) {
        outcome->raise();
    }
}

}  // namespace

void Room::secure(const comm::Communicator& comm, hid_t file, std::uint64_t bytes) {
    const bool is_mpio = comm.handle() != MPI_COMM_NULL;
    Ends& ends = ends_of(comm, file);
    if (!is_mpio) {
        hsize_t size = 0;
        h5::check(H5Fget_filesize(file, &size), "find the end of a file");
        ends.used = size;
    }
    const std::uint64_t used = ends.used + bytes + entry_bytes;
    if (used + margin_bytes > ends.secured) {
        const std::uint64_t end = used + 8 * margin_bytes;
        comm.together([&] { sys::check_size_limit(path_of(file), end); });
        comm.together([&] {
            if (comm.is_root()) {
                // Only with MPI-IO is HDF5 sure to cut off what is left over, when it closes.
                allocate(path_of(file), end, is_mpio);
            }
        });
        ends.secured = end;
    }
    ends.used = used;
}

Room::Ends& Room::ends_of(const comm::Communicator& comm, hid_t file) {
    if (!files_.contains(file)) {
        std::erase_if(files_, [](const auto& entry) { return H5Iis_valid(entry.first) <= 0; });
        std::uint64_t size = 0;
        comm.together(
            [&] { size = comm.is_root() ? std::filesystem::file_size(path_of(file)) : 0; });
        comm.maximise({&size, 1});
        files_[file].used = size;
    }
    return files_[file];
}

}  // namespace cistern::classic
