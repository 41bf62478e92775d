#include "classic/parallel_session.hpp"

#include "classic/header.hpp"
#include "core/decimal.hpp"
#include "core/message.hpp"
#include "engine/mpio/access.hpp"
#include "sys/file.hpp"

#include <unistd.h>

#include <algorithm>

namespace cistern::classic {
namespace {

namespace fs = std::filesystem;

fs::path directory_of(const fs::path& file) {
    return file.has_parent_path() ? file.parent_path() : ".";
}

/// The iterations that have a file `<base>_<id>.h5`, with the number as `to_string` spells it.
std::vector<std::int32_t> scan(const std::string& base) {
    const fs::path stem = base + '_';
    const std::string prefix = stem.filename();
    std::vector<std::int32_t> ids;
    for (const fs::directory_entry& entry : fs::directory_iterator(directory_of(stem))) {
        const std::string name = entry.path().stem();
        if (entry.path().extension() != ".h5" || !name.starts_with(prefix)) {
            continue;
        }
        const std::string digits = name.substr(prefix.size());
        const auto id = parse_decimal(digits);
        if (id && std::in_range<std::int32_t>(*id) && std::to_string(*id) == digits &&
            !entry.is_directory()) {
            ids.push_back(static_cast<std::int32_t>(*id));
        }
    }
    std::ranges::sort(ids);
    return ids;
}

/// HDF5 can hang if only some ranks fail to open a file, so the usual causes are ruled out first.
void expect_writable(const fs::path& file) {
    engine::mpio::check_path(file);
    if (fs::is_directory(file)) {
        throw IoError(concat(quote(file.native()), " is a directory"));
    }
    const bool exists = fs::exists(file);
    if (access(exists ? file.c_str() : directory_of(file).c_str(),
               exists ? R_OK | W_OK : W_OK | X_OK) != 0) {
        sys::throw_errno("write", file);
    }
}

/// Every dataset is chunked, and by default even the smallest gets an index node of 2 KiB.
h5::Properties with_small_chunk_index() {
    h5::Properties creation(h5::check(H5Pcreate(H5P_FILE_CREATE), "make a property list"));
    h5::check(H5Pset_istore_k(creation, 4), "make a property list");
    return creation;
}

}  // namespace

ParallelSession::ParallelSession(MPI_Comm parent, MPI_Info info, const Dimensions& topology,
                                 std::uint32_t max_files)
    : Session(max_files, parent), access_(engine::mpio::make_access(comm_.handle(), info)) {
    mpi_size_ = topology;
    at_mpi_finalize_.set([this] { shut_down(); });
}

ParallelSession::~ParallelSession() { shut_down(); }

void ParallelSession::open(const char* filename, Mode mode) {
    const std::string text =
        concat("open ", show(filename), " as ", show(mode), " on ", mpi_size_.toString(),
               " with up to ", files_.capacity(), " files");
    begin({Need::closed, text, Verbosity::files}, [&] {
        check_open_arguments(filename, mode);
        if (mode != Mode::FAT_CREATE && comm_.is_root()) {
            const fs::directory_iterator listable(directory_of(filename));
        }
    });
    name_ = filename;
    mode_ = mode;
    created_.clear();
}

void ParallelSession::finalize() {
    close();
    shut_down();
}

void ParallelSession::shut_down() noexcept {
    close_and_report();
    access_ = {};
    comm_.release();
}

hid_t ParallelSession::file(std::int32_t id, Missing missing, std::uint64_t /*piece*/) {
    h5::File opened;
    if (!files_.is_open(file_key(id))) {
        together([&] { files_.make_room(); });
        opened = is_reading() ? together([&] { return open_to_read(file_name(id)); })
                              : open_to_write(id, missing);
    }
    return files_.get(file_key(id), [&] { return std::move(opened); });
}

h5::HandleManager::Key ParallelSession::file_key(std::int32_t id) const {
    return is_full_name(*name_) ? 0 : static_cast<h5::HandleManager::Key>(id);
}

hid_t ParallelSession::open_file(std::int32_t id) const {
    if (!files_.is_open(file_key(id))) {
        throw UsageError(concat(quote(file_name(id)), " is not open: reserve the dataset first"));
    }
    return files_.peek(file_key(id));
}

std::vector<std::int32_t> ParallelSession::iterations() const {
    if (!name_) {
        return {};
    }
    if (!is_full_name(*name_)) {
        return scan(*name_);
    }
    if (files_.is_open(0)) {
        return iterations_in(files_.peek(0));
    }
    return fs::exists(*name_) ? classic::iterations_in(open_to_read(*name_))
                              : std::vector<std::int32_t>();
}

std::string ParallelSession::file_name(std::int32_t id) const {
    return is_full_name(*name_) ? *name_ : *name_ + '_' + std::to_string(id) + ".h5";
}

/// Rank 0 decides, and checks the file that it decides on.
bool ParallelSession::must_create(std::int32_t id, Missing missing) const {
    const std::string path = file_name(id);
    const bool is_new =
        mode_ == Mode::FAT_CREATE ? !created_.contains(file_key(id)) : !fs::exists(path);
    if (is_new && missing == Missing::fail) {
        throw NotFoundError(concat("nothing has been written to ", quote(path)));
    }
    expect_writable(path);
    if (!is_new) {
        open_to_read(path).close();
    }
    return is_new;
}

h5::File ParallelSession::open_to_write(std::int32_t id, Missing missing) {
    const std::string path = file_name(id);
    std::uint64_t is_new =
        together([&] { return comm_.is_root() && must_create(id, missing); }) ? 1 : 0;
    comm_.maximise({&is_new, 1});

    h5::File file = together([&] {
        return h5::File(
            is_new != 0 ? h5::check(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, with_small_chunk_index(),
                                              access_),
                                    "create", path)
                        : h5::check(H5Fopen(path.c_str(), H5F_ACC_RDWR, access_), "open", path));
    });
    together([&] {
        if (is_new != 0) {
            write_header(file, {id, mpi_size_, std::nullopt, false});
        }
        if (is_full_name(*name_)) {
            max_id_ = read_max_id(file);
        }
    });
    created_.insert(file_key(id));
    return file;
}

}  // namespace cistern::classic
