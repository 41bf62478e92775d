#include "read/series/lock_file.hpp"

#include "base/failure.hpp"
#include "base/sys/directory.hpp"
#include "base/sys/hazards.hpp"
#include "base/sys/process.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chrono>
#include <thread>

namespace cistern::series {
namespace {

namespace fs = std::filesystem;
using sys::File;
using sys::LockResult;

constexpr std::string_view free_word = "free ";

std::string text_in(const File& file) {
    std::string text(512, '\0');
    text.resize(file.read_some(0, std::as_writable_bytes(std::span(text))));
    return text;
}

std::optional<std::string> text_at(const fs::path& path) {
    try {
        return text_in(File(path, File::Mode::read));
    } catch (const NotFoundError&) {
        return std::nullopt;
    } catch (const ChangedError&) {
        return std::nullopt;
    }
}

std::string note_of(const std::string& text) {
    return text.substr(text.starts_with(free_word) ? free_word.size() : 0);
}

bool says_free(const std::string& text) {
    return text.starts_with(free_word) || sys::has_ended(text);
}

bool is_known_everywhere(const File& file, LockResult result) {
    return result != LockResult::unsupported && !sys::has_local_locks(file);
}

/// Nothing if another job has just made the file, or just removed it.
std::optional<sys::LockHolder> open_or_create(const fs::path& path, bool exists) {
    try {
        sys::LockHolder holder(path, exists ? File::Mode::update : File::Mode::create_new);
        if (!exists) {
            fchmod(holder.file().descriptor(), 0666);  // For the jobs of other users.
        }
        return holder;
    } catch (const NotFoundError&) {
        if (!exists) {
            throw;
        }
    } catch (const sys::ExistsError&) {
        return std::nullopt;
    }
    return std::nullopt;
}

/// Another user's job has made the file and is about to open it to all, or was killed just then.
bool is_closed_to_us(const fs::path& path) {
    return faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) != 0 && errno == EACCES;
}

}  // namespace

LockFile& LockFile::operator=(LockFile&& other) noexcept {
    if (this != &other) {
        release();
        holder_ = std::move(other.holder_);
        is_reliable_ = other.is_reliable_;
        found_ = std::move(other.found_);
    }
    return *this;
}

bool LockFile::try_take(const fs::path& path, bool insist) try {
    bool exists = sys::is_present(path);
    if (exists && is_closed_to_us(path)) {
        if (!insist) {
            return false;
        }
        sys::remove_file(path);
        exists = false;
    }
    std::optional<sys::LockHolder> holder = open_or_create(path, exists);
    if (!holder) {
        return false;
    }
    const LockResult result = holder->mark();
    is_reliable_ = is_known_everywhere(holder->file(), result);
    const std::string text = exists ? text_in(holder->file()) : "";
    found_ = exists ? std::optional(note_of(text)) : std::nullopt;
    if (exists || is_reliable_) {
        // A job removes its lock file before it lets go, so one without a name was another's.
        if (result == LockResult::held_by_another || !holder->file().has_its_name()) {
            return false;
        }
        if (!is_reliable_ && !insist && !says_free(text)) {
            return false;
        }
    }
    holder_ = std::move(*holder);
    if (exists || !is_reliable_) {
        write(is_reliable_ ? "" : sys::describe_this_process());
    }
    return true;
} catch (const ChangedError&) {
    return false;  // On NFS, an open file is gone once its job on another host has removed it.
}

/// On a full disk the file stays empty, which says that its owner is unknown.
void LockFile::write(const std::string& text) const noexcept {
    Outcome ignored;
    attempt(ignored, [&] {
        holder_.file().resize(0);
        sys::check_size_limit(holder_.file().path(), text.size());
        holder_.file().write(0, std::as_bytes(std::span(text)));
        holder_.file().duplicate().close();  // Other nodes see it from then on.
    });
}

void LockFile::leave(const std::string& note) noexcept {
    if (is_held()) {
        write(std::string(free_word) + note);
        holder_ = {};
    }
}

void LockFile::release() noexcept {
    if (is_held()) {
        unlink(holder_.file().path().c_str());  // If this fails, the next job uses the file again.
    }
    holder_ = {};
}

std::optional<std::string> LockFile::note_in(const fs::path& path) {
    const std::optional<std::string> text = text_at(path);
    return text ? std::optional(note_of(*text)) : std::nullopt;
}

bool LockFile::is_abandoned(const fs::path& path) {
    using namespace std::chrono_literals;
    const std::optional<sys::Identity> version = sys::identity_if_any(path);
    const std::optional<std::string> text = text_at(path);
    if (!text || (!text->empty() && !sys::has_ended(note_of(*text))) || is_taken(path)) {
        return false;
    }
    std::this_thread::sleep_for(200ms);  // A job may have made it, and be about to lock it.
    return version && !is_taken(path) && sys::identity_if_any(path) == version;
}

bool LockFile::is_taken(const fs::path& path) {
    if (sys::type_at(path) != fs::file_type::regular) {
        return false;
    }
    try {
        const File file(path, File::Mode::read);
        const LockResult result = sys::probe_mark(file);
        return result == LockResult::held_by_another ||
               (!is_known_everywhere(file, result) && !says_free(text_in(file)));
    } catch (const NotFoundError&) {
        return false;  // Its job has just removed it.
    } catch (const ChangedError&) {
        return false;
    }
}

}  // namespace cistern::series
