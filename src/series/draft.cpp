/// \file
/// A temporary file is named `.<target>.<token>.new` until its lock is taken, and from then on
/// `.<target>.<token>.tmp`. So a `.tmp` file without a lock has certainly lost its writer.

#include "series/draft.hpp"

#include "core/message.hpp"
#include "sys/directory.hpp"

#include <cistern/error.hpp>

#include <unistd.h>

#include <algorithm>
#include <iomanip>
#include <random>

namespace cistern::series {
namespace {

namespace fs = std::filesystem;
using sys::File;

constexpr std::string_view unlocked_suffix = ".new";
constexpr std::string_view locked_suffix = ".tmp";
constexpr std::size_t token_digits = 16;
constexpr std::size_t tail_bytes = 1 + token_digits + locked_suffix.size();
constexpr std::size_t longest_stem = 200;

std::string hexadecimal(std::uint64_t number) {
    return concat(std::hex, std::setfill('0'), std::setw(token_digits), number);
}

/// Stands for a name that leaves no room for the rest. It is the same for every iteration.
std::string digest(std::string name) {
    std::erase_if(name, [](char character) { return character >= '0' && character <= '9'; });
    return hexadecimal(std::hash<std::string>()(name));
}

fs::path unique_name(const fs::path& target) {
    const std::string name = target.filename();
    std::random_device source;
    const std::string token = hexadecimal(std::uniform_int_distribution<std::uint64_t>()(source));
    return target.parent_path() / concat('.', name.size() <= longest_stem ? name : digest(name),
                                         '.', token, unlocked_suffix);
}

bool is_draft_of(const Pattern& pattern, std::string_view name) {
    if (name.size() <= 1 + tail_bytes || !name.starts_with('.') ||
        name[name.size() - tail_bytes] != '.' ||
        !(name.ends_with(locked_suffix) || name.ends_with(unlocked_suffix))) {
        return false;
    }
    const std::string_view stem = name.substr(1, name.size() - 1 - tail_bytes);
    const std::string first = pattern.file(0, 0).filename();
    return pattern.match(stem) || (pattern.is_one_file() && stem == first) || stem == digest(first);
}

bool is_abandoned(const fs::path& path) {
    try {
        const File file(path, File::Mode::read);
        // Where its writer could not lock, a file keeps its first name, and may be in use.
        if (path.native().ends_with(unlocked_suffix) &&
            (file.identity().size > 0 ||
             fs::file_time_type::clock::now() - fs::last_write_time(path) <
                 std::chrono::hours(24))) {
            return false;
        }
        // A writer renames its file before it lets go of the lock.
        return file.probe_lock() == File::Lock::taken && fs::exists(path);
    } catch (const std::runtime_error&) {
        return false;  // It has just been published, or is another user's.
    }
}

}  // namespace

Draft::Draft(fs::path target, Start start)
    : target_(std::move(target)), in_place_(start == Start::in_place) {
    if (sys::type_at(target_) == fs::file_type::directory) {
        throw IoError(concat("cannot write ", quote(target_.native()), ": it is a directory"));
    }
    if (in_place_) {
        open_target();
        return;
    }
    new_directories_ = sys::make_directories(sys::parent_of(target_));
    try {
        create_temporary();
        if (start == Start::copy) {
            file_.copy_from(File(target_, File::Mode::read));
        }
    } catch (...) {
        discard();
        throw;
    }
}

Draft& Draft::operator=(Draft&& other) noexcept {
    if (this != &other) {
        discard();
        target_ = std::move(other.target_);
        file_ = std::move(other.file_);
        new_directories_ = std::move(other.new_directories_);
        in_place_ = other.in_place_;
    }
    return *this;
}

void Draft::open_target() {
    file_ = File(target_, File::Mode::update);
    if (file_.try_lock() == File::Lock::held_by_another) {
        throw IoError(
            concat("cannot write ", quote(target_.native()), ": another job is writing it"));
    }
}

void Draft::create_temporary() {
    file_ = File(unique_name(target_), File::Mode::create_new);
    if (file_.try_lock() == File::Lock::taken) {
        file_.rename(fs::path(path()).replace_extension(locked_suffix));
    }
}

void Draft::publish(bool durable) {
    if (in_place_) {
        file_.stamp();  // Tells its readers that the file has changed.
    }
    if (durable) {
        file_.sync();
    }
    // Closing a twin reports delayed write errors, as on NFS, and keeps the lock.
    file_.duplicate().close();
    if (!in_place_) {
        file_.rename(target_);
    }
    const File published = std::move(file_);
    if (durable && !in_place_) {
        sys::sync_directory(sys::parent_of(target_));
        for (const fs::path& directory : new_directories_) {
            sys::sync_directory(sys::parent_of(directory));
        }
    }
}

void Draft::discard() noexcept {
    const File file = std::move(file_);
    if (file.is_open() && !in_place_) {
        unlink(file.path().c_str());  // If this fails, the file is one of the leftovers.
    }
}

std::vector<fs::path> abandoned_drafts(const Pattern& pattern) {
    std::vector<fs::path> paths;
    for (const std::string& name : sys::file_names(pattern.directory())) {
        if (is_draft_of(pattern, name) && is_abandoned(pattern.directory() / name)) {
            paths.push_back(pattern.file(0, 0).replace_filename(name));
        }
    }
    std::ranges::sort(paths);
    return paths;
}

}  // namespace cistern::series
