#include "read/series/temporary.hpp"

#include "base/message.hpp"
#include "base/sys/directory.hpp"
#include "base/sys/hazards.hpp"
#include "base/sys/lookup.hpp"
#include "base/sys/random.hpp"
#include "read/series/lock_file.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <iomanip>

namespace cistern::series {
namespace {

namespace fs = std::filesystem;
using sys::File;

constexpr std::size_t token_digits = 16;
constexpr std::size_t tail_bytes = 1 + token_digits + suffix::locked.size();
constexpr std::size_t longest_stem = 200;

std::string hexadecimal(std::uint64_t number) {
    return concat(std::hex, std::setfill('0'), std::setw(token_digits), number);
}

/// Stands for a name that leaves no room for the rest. It is the same for every iteration.
std::string digest(std::string name) {
    std::erase_if(name, [](char character) { return character >= '0' && character <= '9'; });
    return hexadecimal(std::hash<std::string>()(name));
}

bool is_temporary_of(const Pattern& pattern, std::string_view name) {
    if (!is_temporary(name)) {
        return false;
    }
    const std::string_view stem = name.substr(1, name.size() - 1 - tail_bytes);
    return pattern.includes(stem) || stem == digest(pattern.file(0, 0).filename());
}

/// The hidden name from which those of a target's temporary files and lock file are made.
fs::path hidden_stem_of(const fs::path& target) {
    const std::string name = target.filename();
    return target.parent_path() / concat('.', name.size() <= longest_stem ? name : digest(name));
}

bool is_abandoned(const fs::path& path) {
    try {
        // In the order of the renaming. Only a lock file can be there without either.
        if (!sys::is_present(with_suffix(path, suffix::unlocked)) &&
            !sys::is_present(with_suffix(path, suffix::locked))) {
            return sys::is_present(path);
        }
        const File file(path, File::Mode::read);
        // Otherwise the writer may have yet to take the lock, or hold it where only its node knows.
        const bool lock_tells = sys::is_present(with_suffix(path, suffix::locked)) &&
                                !sys::has_local_locks(file) &&
                                sys::probe_mark(file) != sys::LockResult::unsupported;
        if (!lock_tells &&
            fs::file_time_type::clock::now() - fs::last_write_time(path) < std::chrono::hours(24)) {
            return false;
        }
        // In the order in which a lock moves. A writer renames or removes its files before it
        // lets go of the lock.
        return sys::probe_mark(file) != sys::LockResult::held_by_another &&
               !(lock_tells && LockFile::is_taken(with_suffix(path, suffix::lock))) &&
               sys::is_present(path);
    } catch (const std::runtime_error&) {
        return false;  // It has just been published, or is another user's.
    }
}

/// Whether it is the backup of a file that has its name, or the abandoned lock file of the series
/// or of one of its files.
bool is_spare_name(const Pattern& pattern, const fs::path& path) {
    const std::string name = path.filename();
    if (const auto target = backed_up_name(name)) {
        return pattern.includes(*target) &&
               sys::type_at(path.parent_path() / *target) == fs::file_type::regular;
    }
    return name.starts_with('.') && name.ends_with(suffix::lock) &&
           (path == lock_name(pattern.unpadded()) ||
            pattern.includes(path.stem().native().substr(1))) &&
           LockFile::is_abandoned(path);
}

}  // namespace

fs::path temporary_name(const fs::path& target) {
    const std::string token = hexadecimal(sys::random_token());
    return hidden_stem_of(target) += concat('.', token, suffix::unlocked);
}

bool is_token(std::string_view text) {
    return text.size() == token_digits &&
           text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

std::string token_of(const fs::path& temporary) {
    return temporary.stem().extension().native().substr(1);
}

bool is_temporary(std::string_view name) {
    return name.size() > 1 + tail_bytes && name.starts_with('.') &&
           name[name.size() - tail_bytes] == '.' &&
           (name.ends_with(suffix::unlocked) || name.ends_with(suffix::locked) ||
            name.ends_with(suffix::lock));
}

bool is_in_progress(const fs::path& target, std::string_view token) {
    return std::ranges::any_of(std::array{suffix::unlocked, suffix::locked}, [&](auto suffix) {
        const fs::path path = hidden_stem_of(target) += concat('.', token, suffix);
        return sys::is_present(path) && !is_abandoned(path);
    });
}

fs::path lock_name(const fs::path& target) { return hidden_stem_of(target) += suffix::lock; }

fs::path backup_name(const fs::path& target) {
    return target.parent_path() / concat('.', target.filename().native(), suffix::backup);
}

std::optional<std::string_view> backed_up_name(std::string_view name) {
    if (!name.starts_with('.') || !name.substr(1).ends_with(suffix::backup)) {
        return std::nullopt;
    }
    return name.substr(1, name.size() - 1 - suffix::backup.size());
}

bool is_only_backed_up(const fs::path& target) {
    struct stat status {};
    return !sys::look_up(target, status) && errno == ENOENT &&
           access(backup_name(target).c_str(), F_OK) == 0;
}

fs::path file_or_backup(const fs::path& target) {
    return is_only_backed_up(target) ? backup_name(target) : target;
}

void remove_backup(const fs::path& target) {
    const fs::path backup = backup_name(target);
    if (unlink(backup.c_str()) != 0 && errno != ENOENT && errno != ENAMETOOLONG) {
        sys::throw_errno("remove", backup);
    }
}

void restore_name(const fs::path& target) {
    const fs::path backup = backup_name(target);
    // A link, since the job that made the backup may be about to rename its file.
    if (!sys::is_present(target) && link(backup.c_str(), target.c_str()) != 0 && errno != EEXIST &&
        errno != ENAMETOOLONG && sys::is_present(backup)) {
        sys::throw_errno("give its name back to", backup);
    }
}

fs::path with_suffix(fs::path path, std::string_view suffix) {
    return path.replace_extension(suffix);
}

std::vector<fs::path> abandoned_files(const Pattern& pattern) {
    std::vector<fs::path> paths;
    for (const std::string& name : sys::file_names(pattern.directory())) {
        fs::path path = pattern.file(0, 0).replace_filename(name);
        if (is_temporary_of(pattern, name) ? is_abandoned(path) : is_spare_name(pattern, path)) {
            paths.push_back(std::move(path));
        }
    }
    std::ranges::sort(paths);
    return paths;
}

bool remove_leftover(const fs::path& path) {
    if (path.extension() == suffix::lock && !is_temporary(path.filename().native())) {
        return LockFile().try_take(path);  // Letting go removes it.
    }
    return sys::remove_file(path);
}

}  // namespace cistern::series
