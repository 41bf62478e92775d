/// \file
/// A file in the making, which takes its name only when it is whole.
#pragma once

#include "sys/file.hpp"

#include <vector>

namespace cistern::series {

/// Holds the writer's lock on its file until it is published or discarded.
class Draft {
public:
    enum class Start {
        empty,     ///< A hidden temporary file beside the target.
        first,     ///< The same, but it must not replace a target that appears meanwhile.
        copy,      ///< As `empty`, with the target's contents and permissions.
        in_place,  ///< The target itself.
    };

    /// Creates missing directories, and with `durable` syncs their names.
    /// \throws IoError, also for a target that is a directory, or that another job writes in
    /// place; NotFoundError if the target is needed and missing.
    Draft(std::filesystem::path target, Start start, bool durable = false);

    Draft(const Draft&) = delete;
    Draft& operator=(const Draft&) = delete;
    Draft(Draft&& other) noexcept = default;
    Draft& operator=(Draft&& other) noexcept;
    ~Draft() { discard(); }

    /// Where the bytes go.
    [[nodiscard]] const std::filesystem::path& path() const noexcept { return file_.path(); }
    [[nodiscard]] const sys::File& file() const noexcept { return file_; }
    [[nodiscard]] bool in_place() const noexcept { return in_place_; }

    /// Closes the file and gives it the target's name. With `durable`, syncs the file before and
    /// the directory after. Only if that last step fails is the target replaced despite an error.
    void publish(bool durable);

    /// Removes the temporary file, unless it is published. The target stays as it is.
    void discard() noexcept;

private:
    /// Locks the file itself or, where that would be in the way, one at `lock_path`.
    [[nodiscard]] sys::File::Lock lock(const std::filesystem::path& lock_path);
    void open_target();
    void create_temporary();

    std::filesystem::path target_;
    sys::File file_;  ///< Open for as long as there is something to publish or discard.
    sys::File lock_file_;
    bool in_place_ = false;
    bool must_be_first_ = false;
};

}  // namespace cistern::series
