/// \file
/// A hidden file that exists to be locked.
#pragma once

#include "base/sys/lock_holder.hpp"

namespace cistern::series {

/// The lock is the kernel's, where all nodes know of that. Elsewhere it is the file itself: whoever
/// creates it writes into it who they are, and it is held until they are known to be gone.
class LockFile {
public:
    LockFile() = default;
    LockFile(const LockFile&) = delete;
    LockFile& operator=(const LockFile&) = delete;
    LockFile(LockFile&& other) noexcept = default;
    LockFile& operator=(LockFile&& other) noexcept;
    /// Removes the file if it is held.
    ~LockFile() { release(); }

    /// Never waits. With `insist`, an owner of whom nothing is known counts as gone.
    [[nodiscard]] bool try_take(const std::filesystem::path& path, bool insist = false);

    [[nodiscard]] bool is_held() const noexcept { return holder_.is_open(); }
    /// After `try_take`. Whether the kernel's locks tell all nodes who holds it.
    [[nodiscard]] bool is_reliable() const noexcept { return is_reliable_; }
    /// After `try_take`. The note or the owner that the file had, if it was there already.
    [[nodiscard]] const std::optional<std::string>& found() const noexcept { return found_; }

    /// Lets go, but leaves the file, which says that it is free and has `note` for the next taker.
    void leave(const std::string& note) noexcept;

    /// The note or the owner that the file has; nothing if there is no file.
    [[nodiscard]] static std::optional<std::string> note_in(const std::filesystem::path& path);
    /// Whether `try_take` would fail.
    [[nodiscard]] static bool is_taken(const std::filesystem::path& path);
    /// Whether it is there only because a job was killed.
    [[nodiscard]] static bool is_abandoned(const std::filesystem::path& path);

private:
    void write(const std::string& text) const noexcept;
    void release() noexcept;

    sys::LockHolder holder_;
    bool is_reliable_ = true;
    std::optional<std::string> found_;
};

}  // namespace cistern::series
