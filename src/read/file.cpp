#include "read/file.hpp"

#include "base/failure.hpp"
#include "base/message.hpp"
#include "base/nearby.hpp"
#include "base/short_lock.hpp"
#include "base/threads.hpp"
#include "format/decode/group.hpp"
#include "read/links.hpp"
#include "read/named_file.hpp"

namespace cistern::reader {
namespace {

/// Throws the decoder's error that is being handled, with the file's name.
[[noreturn]] void refuse_file(const std::filesystem::path& path) {
    constexpr std::string_view subject = "the file";
    Failure failure = Failure::current();
    const std::string name = quote(path.native());
    if (failure.message.starts_with(concat(subject, " is "))) {
        failure.message.replace(0, subject.size(), name);
    } else if (failure.message.find(name) == std::string::npos) {
        failure = failure.in("cannot open " + name);
    }
    failure.raise();
}

const File* open_external(const decode::File& parent, std::string_view name) {
    const auto& file = static_cast<const File&>(parent);
    return file.set().named(file, name);
}

/// It keeps `disk` alive.
std::shared_ptr<const decode::Source> source_of(const std::shared_ptr<const DiskFile>& disk,
                                                seal::Trust trust) {
    std::shared_ptr<const decode::Source> pages(disk, disk->pages().get());
    return disk->seal().table
               ? std::make_shared<const seal::CheckedSource>(std::move(pages), disk->seal(), trust)
               : pages;
}

}  // namespace

File::File(const FileSet& set, const std::shared_ptr<const DiskFile>& disk)
    : decode::File(source_of(disk, set.trust())), set_(set), disk_(*disk) {}

File::~File() = default;

const Tree& File::tree() const {
    return tree_.get([&] { return Tree(decode::root_of(*this), PathStart::file); });
}

std::string File::name_of(std::uint64_t address) const {
    const auto& names = names_.get([&] { return names_by_address(tree()); });
    const auto found = names.find(address);
    return found != names.end() ? found->second : std::string();
}

std::optional<decode::Place> resolve(decode::Place start, std::string_view path) {
    return decode::resolve(start, path, open_external);
}

std::optional<decode::Object> object_at(decode::Place start, std::string_view path) {
    const std::optional<decode::Place> place = reader::resolve(start, path);
    return place ? std::optional(decode::Object(*place->file, place->address)) : std::nullopt;
}

std::optional<decode::Link> link_at(decode::Place start, std::string_view path) {
    const std::optional<decode::Place> group = reader::resolve(start, parent_path(path));
    return group ? decode::Group::at(*group->file, group->address)->find(last_part(path))
                 : std::nullopt;
}

FileSet::FileSet(const std::filesystem::path& path, std::shared_ptr<OpenFiles> open_files,
                 std::size_t threads, seal::Trust trust,
                 const std::shared_ptr<const Preload>& preload)
    : open_files_(std::move(open_files)),
      threads_(threads),
      trust_(trust),
      first_(open(path, preload)) {}

std::unique_ptr<const File> FileSet::open(const std::filesystem::path& path,
                                          const std::shared_ptr<const Preload>& preload) const {
    // A commit in place may make a sound file look truncated or foreign. So a failure counts only
    // if it recurs while the file stays the same.
    std::optional<sys::Identity> before;
    for (int tries_left = 10; tries_left > 0; --tries_left) {
        try {
            auto file = std::make_unique<const File>(
                *this, std::make_shared<const DiskFile>(path, open_files_, preload, trust_));
            // Version 2 has the flag too, but libhdf5 has never heeded it there.
            if (file->superblock().has_write_flag && file->superblock().version >= 3) {
                throw IoError(concat(quote(path.native()),
                                     " was not closed by its writer; if that ",
                                     "has ended, `h5clear -s` makes the file readable"));
            }
            return file;
        } catch (const ChangedError&) {
            before.reset();
        } catch (const FormatError&) {
            if (const sys::Identity after = sys::identity_at(path);
                std::exchange(before, after) == after) {
                refuse_file(path);
            }
        }
    }
    throw ChangedError(concat(quote(path.native()), " keeps changing while it is being opened"));
}

const File* FileSet::named(const File& parent, std::string_view name) const {
    first_->disk().keep_open();
    std::pair key(&parent, std::string(name));
    {
        const ShortLock lock(this);
        if (const auto known = by_name_.find(key); known != by_name_.end()) {
            return known->second;
        }
    }
    const std::optional<std::filesystem::path> path = find_named_file(name, parent.disk().path());
    std::unique_ptr<const File> fresh;  // If it is not needed, it closes after the lock has ended.
    try {
        fresh = path ? open(*path, {}) : nullptr;
    } catch (const NotFoundError&) {
        return nullptr;  // It has only just gone.
    }
    if (!fresh) {
        return nullptr;
    }
    const sys::Identity identity = fresh->disk().identity();
    const ShortLock lock(this);
    const File* const file =
        identity == first_->disk().identity()
            ? first_.get()
            : others_.try_emplace(identity, std::move(fresh)).first->second.get();
    return by_name_.try_emplace(std::move(key), file).first->second;
}

std::size_t FileSet::threads_for(std::uint64_t bytes) const {
    constexpr std::uint64_t least_bytes_each = 128 * KiB;
    if (bytes < 2 * least_bytes_each) {
        return 1;
    }
    return std::min<std::uint64_t>(threads_ > 0 ? threads_ : default_threads(),
                                   bytes / least_bytes_each);
}

}  // namespace cistern::reader
