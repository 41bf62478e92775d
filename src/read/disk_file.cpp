#include "read/disk_file.hpp"

#include "base/message.hpp"
#include "format/journal/recovery.hpp"

namespace cistern::reader {
namespace {

constexpr std::chrono::microseconds a_moment(100);

std::atomic<std::uint64_t> next_serial = 1;

[[noreturn]] void throw_changed(std::string_view how) {
    throw ChangedError(
        concat("the file has been ", how, " since this Reader opened it; open it again"));
}

}  // namespace

DiskFile::DiskFile(const std::filesystem::path& path, std::shared_ptr<OpenFiles> open_files,
                   std::shared_ptr<const Preload> preload, seal::Trust trust)
    : open_files_(std::move(open_files)), serial_(next_serial++) {
    open_files_->make_room();
    sys::File file(path, sys::File::Mode::read);
    std::error_code ignored;  // The relative path still works where it is.
    path_ = path.is_absolute() ? path : std::filesystem::current_path(ignored) / path;
    identity_ = file.identity();
    size_ = journal::view_last_commit(file, identity_);
    if (preload && preload->is_of(identity_)) {
        preload_ = std::move(preload);
    }
    open_files_->add(serial_, std::make_shared<const sys::File>(std::move(file)));
    try {
        pages_ = std::make_shared<const format::decode::PagedSource>(
            size_, std::bind_front(&DiskFile::read, this));
        if (trust != seal::Trust::everything) {
            seal_ = seal::find_seal(pages_);
        }
    } catch (...) {
        open_files_->close(serial_);
        throw;
    }
}

Descriptor DiskFile::descriptor() const {
    Descriptor descriptor = open_files_->find(serial_);
    if (descriptor) {
        return descriptor;
    }
    open_files_->make_room();
    try {
        sys::File file(path_, sys::File::Mode::read);
        check_unchanged(file);
        static_cast<void>(journal::view_last_commit(file, identity_));
        descriptor = std::make_shared<const sys::File>(std::move(file));
    } catch (const NotFoundError&) {
        throw_changed("removed");
    }
    open_files_->add(serial_, descriptor);
    return descriptor;
}

void DiskFile::read(std::uint64_t position, std::span<std::byte> bytes) const {
    if (!preload_ || !preload_->read(position, bytes)) {
        with_file([&](const sys::File& file) { file.read(position, bytes); });
    }
}

void DiskFile::check_unchanged(const sys::File& file) const {
    check_identity(file.identity());
    last_check_.store(Clock::now(), std::memory_order_relaxed);
}

void DiskFile::check_lately_unchanged() const {
    if (Clock::now() - last_check_.load(std::memory_order_relaxed) > a_moment) {
        check_unchanged();
    }
}

void DiskFile::check_still_named() const {
    const std::optional<sys::Identity> named = sys::identity_if_any(path_);
    if (!named) {
        throw_changed("removed");
    }
    check_identity(*named);
}

void DiskFile::check_identity(const sys::Identity& found) const {
    if (found != identity_) {
        throw_changed(found.inode != identity_.inode ? "replaced" : "changed");
    }
}

}  // namespace cistern::reader
