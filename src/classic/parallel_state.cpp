#include "classic/parallel_state.hpp"

#include "base/message.hpp"
#include "base/sys/directory.hpp"
#include "classic/header.hpp"
#include "read/series/pattern.hpp"
#include "read/series/temporary.hpp"
#include "write/engine/mpio/access.hpp"

#include <algorithm>

namespace cistern::classic {
namespace {

namespace fs = std::filesystem;

/// The iterations that have a file `<base>_<id>.h5`, with the number as `to_string` spells it.
std::set<std::uint64_t> scan(const std::string& base) {
    const auto pattern = series::Pattern::with_prefix(base + '_');
    std::set<std::uint64_t> ids;
    for (const std::string& name : sys::file_names(pattern.directory())) {
        const auto match = pattern.match(series::proper_name(name));
        if (match && match->width == 0 && std::in_range<std::int32_t>(match->id)) {
            ids.insert(match->id);
        }
    }
    return ids;
}

}  // namespace

ParallelState::ParallelState(MPI_Comm parent, MPI_Info info, const Dimensions& topology,
                             std::uint32_t max_files)
    : CollectorState(max_files, parent), striping_(engine::mpio::striping_in(info)) {
    mpi_size_ = topology;
    at_mpi_finalize_.set([this] { shut_down(); });
}

ParallelState::~ParallelState() { shut_down(); }

void ParallelState::open(const char* filename, Mode mode) {
    const std::string text =
        concat("open ", show(filename), " as ", show(mode), " on ", mpi_size_.toString(),
               " with up to ", files_.capacity(), " files");
    begin({Need::closed, text, Verbosity::files}, [&] {
        check_open_arguments(filename, mode);
        if (mode != Mode::FAT_CREATE && comm_.is_root()) {
            const fs::directory_iterator listable(sys::parent_of(filename));
        }
    });
    name_ = filename;
    mode_ = mode;
    closed_.clear();
}

void ParallelState::finalize() {
    close();
    shut_down();
}

void ParallelState::shut_down() noexcept {
    close_and_report();
    comm_.release();
}

hid_t ParallelState::file(std::int32_t id, Missing missing, std::uint64_t /*piece*/) {
    const Key key = file_key(id);
    if (is_reading()) {
        return file_to_read(key, [&] { return file_name(id); });
    }
    hid_t file = H5I_INVALID_HID;
    collectively([&] {
        if (!is_editing(key)) {
            open_to_write(id, missing);
        }
        file = use_edit(key);
    });
    return file;
}

void ParallelState::make_room() {
    while (const std::optional<Key> key = files_.next_to_close()) {
        closed_[*key] = false;
        commit(*key);
        closed_[*key] = true;
    }
}

h5::HandleManager::Key ParallelState::file_key(std::int32_t id) const {
    return is_full_name(*name_) ? 0 : static_cast<h5::HandleManager::Key>(id);
}

hid_t ParallelState::open_file(std::int32_t id, const std::string& path) {
    if (!files_.is_open(file_key(id))) {
        throw UsageError(concat(quote(file_name(id)), " is not open: reserve the dataset first"));
    }
    return use_alone(id, path);
}

std::vector<std::int32_t> ParallelState::iterations() const {
    if (!name_) {
        return {};
    }
    if (!is_full_name(*name_)) {
        // New files come from memory, so that another job's drafts are not listed.
        std::set<std::uint64_t> ids = scan(*name_);
        std::ranges::copy(edited_keys(), std::inserter(ids, ids.end()));
        return {ids.begin(), ids.end()};
    }
    if (is_editing(0)) {
        return iterations_in(files_.peek(0));
    }
    return sys::is_present(series::file_or_backup(*name_))
               ? classic::iterations_in(open_to_read(*name_))
               : std::vector<std::int32_t>();
}

std::string ParallelState::file_name(std::int32_t id) const {
    return is_full_name(*name_) ? *name_ : *name_ + '_' + std::to_string(id) + ".h5";
}

Edit::Start ParallelState::choose_start(std::int32_t id, Missing missing) const {
    const std::string path = file_name(id);
    const auto closed = closed_.find(file_key(id));
    if (closed != closed_.end() && !closed->second) {
        throw IoError(concat("an earlier call has failed to finish ", quote(path)));
    }
    series::restore_name(path);
    if (mode_ == Mode::FAT_CREATE ? closed != closed_.end() : sys::is_present(path)) {
        return Edit::Start::change;
    }
    if (missing == Missing::fail) {
        throw NotFoundError(concat("nothing has been written to ", quote(path)));
    }
    return mode_ == Mode::FAT_CREATE ? Edit::Start::replace : Edit::Start::first;
}

void ParallelState::open_to_write(std::int32_t id, Missing missing) {
    make_room();
    const std::string chosen =
        comm_.from_root([&] { return Packer().choice(choose_start(id, missing)).take(); });
    Edit::Request request{file_name(id), Unpacker(chosen).choice<Edit::Start>(), true,
                          is_full_name(*name_) ? InSeries::maybe : InSeries::yes};
    if (striping_ != sys::Striping()) {
        request.create = [&](const fs::path& path) {
            return engine::mpio::create_striped(
                path, sys::choose_striping(striping_, sys::parent_of(path), 1));
        };
    }
    const hid_t file = start_edit(file_key(id), request);
    try {
        comm_.together([&] {
            if (request.start != Edit::Start::change) {
                write_header(file, {id, mpi_size_, std::nullopt, false});
            }
            if (is_full_name(*name_)) {
                max_id_ = read_max_id(file);
            }
        });
    } catch (const Error&) {
        discard(file_key(id));
        throw;
    }
}

}  // namespace cistern::classic
