#include "classic/edit.hpp"

#include "base/message.hpp"
#include "base/sys/directory.hpp"
#include "base/sys/file_system.hpp"
#include "classic/collector_state.hpp"
#include "format/journal/recovery.hpp"
#include "hdf5/ending.hpp"
#include "hdf5/file.hpp"
#include "hdf5/free_list.hpp"
#include "hdf5/naming.hpp"
#include "hdf5/properties.hpp"
#include "hdf5/walk.hpp"
#include "write/engine/mpio/access.hpp"
#include "write/engine/tree.hpp"

namespace cistern::classic {
namespace {

namespace fs = std::filesystem;

/// About what a call adds in metadata.
constexpr std::uint64_t call_bytes = 256;

h5::Properties editing_access(bool is_parallel) {
    h5::Properties access = h5::driver_access();
    h5::set_format_bounds(access);
    if (is_parallel) {
        engine::tune_metadata(access);
        // An eviction can allocate space, which all ranks must do alike. And a cached chunk would
        // be written whole, over the parts of other ranks.
        engine::mpio::keep_all_metadata(access);
        h5::check(H5Pset_cache(access, 0, 0, 0, 0), "turn the chunk cache off");
    }
    return access;
}

h5::Properties file_creation(bool is_parallel) {
    h5::Properties creation = h5::make_properties(H5P_FILE_CREATE);
    if (is_parallel) {
        // Every dataset is chunked, and by default even the smallest gets an index node of 2 KiB.
        h5::check(H5Pset_istore_k(creation, 4), "make a property list");
    }
    return creation;
}

/// Stands in for replacing a file whose directory is read-only.
void remove_contents(hid_t file) {
    for (const std::string& name : h5::link_names(file, "/")) {
        h5::unlink_object(file, name);
    }
    for (const std::string& name : h5::attribute_names(file)) {
        h5::check(H5Adelete(file, name.c_str()), "remove the attribute", name);
    }
}

series::Draft::Start draft_start(const fs::path& target, Edit::Start start) {
    const fs::file_type type = sys::type_at(target);
    const bool exists = type != fs::file_type::not_found;
    if (exists && type != fs::file_type::regular) {
        throw IoError(concat(quote(target.native()), type == fs::file_type::directory
                                                         ? " is a directory"
                                                         : " is not a regular file"));
    }
    const bool is_new = start == Edit::Start::replace || start == Edit::Start::first;
    if (is_new && access(sys::parent_of(target).c_str(), W_OK | X_OK) == 0) {
        return start == Edit::Start::first ? series::Draft::Start::first
                                           : series::Draft::Start::empty;
    }
    if (is_new && !exists) {
        sys::throw_errno("write", target);  // Unlike a draft, libSplash makes no directories.
    }
    open_to_read(target).close();  // It tells best what is wrong with a file.
    return series::Draft::Start::in_place;
}

}  // namespace

Edit::Edit(const comm::Communicator& comm, const Request& request)
    : comm_(comm),
      is_parallel_(request.is_parallel),
      is_new_(request.start == Start::replace || request.start == Start::first),
      is_changed_(is_new_) {
    // The program may change its working directory before the commit.
    const auto target = [&] { return fs::absolute(sys::file_behind(request.name)); };
    comm_.together([&] { reuse_.emplace(request.name, request.in_series); });
    const std::string draft = comm_.from_root([&] { return start_draft(target(), request); });
    Unpacker unpacker(draft);
    const std::string name(unpacker.text());
    const std::uint64_t committed_bytes = unpacker.number();
    const bool is_in_place = unpacker.flag();
    is_durable_ = unpacker.flag();

    comm_.together([&] { open(target().replace_filename(name), is_in_place, committed_bytes); });
}

std::string Edit::start_draft(const fs::path& target, const Request& request) {
    const series::Draft::Start start = draft_start(target, request.start);
    if (request.start == Start::replace) {
        reuse_->expect_unused();
    }
    std::optional<bool> durable;
    if (request.start == Start::fill) {
        durable = sys::may_be_shared(sys::File(target, sys::File::Mode::read));
    }
    draft_ = std::make_unique<series::Draft>(target, start, durable, request.create);
    sys::File committed(draft_->path(), sys::File::Mode::read);
    return Packer()
        .text(draft_->path().filename().native())
        .number(journal::view_last_commit(committed))
        .flag(draft_->in_place())
        .flag(draft_->is_durable())
        .take();
}

void Edit::open(const fs::path& path, bool is_in_place, std::uint64_t committed_bytes) {
    const h5::Properties access = editing_access(is_parallel_);
    opened_ = h5::File(h5::check(
        is_in_place ? H5Fopen(path.c_str(), H5F_ACC_RDWR, access)
                    : H5Fcreate(path.c_str(), H5F_ACC_TRUNC, file_creation(is_parallel_), access),
        "open", path.native()));
    file_ = opened_;
    image_ = h5::image_of(file_);
    h5::protect_seal(file_);
    if (is_in_place && comm_.is_root()) {
        h5::prepare_first_seal(*image_);
    }
    if (!is_in_place) {
        image_->rebase(sys::File(path, sys::File::Mode::read));
    } else if (is_new_) {
        remove_contents(file_);
    } else {
        h5::refuse_linked_series(file_);
    }
    const bool shares_pages =
        comm_.size() > 1 && sys::file_system_of(image_->base()) == sys::FileSystem::nfs;
    sys::File file(path, shares_pages ? sys::File::Mode::write_through : sys::File::Mode::update);
    writer_.emplace(comm_, std::move(file), draft_.get(), image_, committed_bytes);
    diversion_ = std::make_shared<h5::Diversion>(std::bind_front(&Edit::divert, this));
    h5::divert_writes(file_, diversion_);
}

bool Edit::divert(H5FD_mem_t kind, std::uint64_t address, std::span<const std::byte> bytes) {
    const bool waits_for_commit = is_parallel_ ? kind != H5FD_MEM_DRAW : kind == H5FD_MEM_SUPER;
    if (waits_for_commit || !is_own()) {
        return false;
    }
    if (is_creating_) {
        writer_->write_shared_zeros(address, bytes);
    } else {
        writer_->write(address, bytes);
    }
    return true;
}

void Edit::exchange() {
    if (is_parallel_) {
        writer_->exchange(h5::address_space_of(file_).end(),
                          static_cast<std::uint64_t>(H5Fget_freespace(file_)));
    }
}

void Edit::start_call(bool is_changing) {
    if (!is_own()) {
        throw UsageError("the file was opened by the process from which this one was forked");
    }
    is_changed_ = is_changed_ || is_changing;
    exchange();
    if (!is_changing && comm_.size() > 1) {
        writer_->show_writes();
    }
}

void Edit::reserve(std::uint64_t bytes) {
    writer_->reserve(h5::address_space_of(file_).end() + std::min(bytes, limits::dataset_bytes) +
                     call_bytes);
}

void Edit::create_dataset(const std::function<void()>& create) {
    is_creating_ = is_parallel_;
    Outcome outcome;
    attempt(outcome, create);
    is_creating_ = false;
    comm_.agree(outcome);
    exchange();
}

void Edit::commit(const std::function<void()>& close_file) {
    diversion_.reset();
    std::uint64_t is_changed = is_changed_ || writer_->has_written() ? 1 : 0;
    comm_.maximise({&is_changed, 1});
    Outcome outcome;
    attempt(outcome, [&] {
        comm_.together(close_file);
        if (is_parallel_ && is_changed != 0 && is_own()) {
            writer_->exchange(image_->size());
        }
    });
    if (!is_own()) {
        return;
    }
    // Also after a failure: no rank's writes may be under way while rank 0 rolls back.
    comm_.together([&] { writer_->close(is_durable_ && !comm_.is_root()); });
    if (outcome) {
        outcome->raise();
    }
    seal::Extents records = writer_->gather_records();
    comm_.together([&] {
        const std::unique_ptr<series::Draft> draft = std::move(draft_);
        if (draft && is_changed != 0) {
            writer_->save(std::move(records));
            reuse_->publish(*draft);
        }
    });
}

}  // namespace cistern::classic
