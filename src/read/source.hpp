/// \file
/// What the copies of a `Reader` share, and the errors that all its calls have in common.
#pragma once

#include "base/failure.hpp"
#include "base/message.hpp"
#include "read/history.hpp"
#include "read/open.hpp"
#include "read/tree.hpp"

namespace cistern::reader {

/// Any thread may use it.
class Source {
public:
    /// Opens the file now. Without an `iteration`, names are relative to `/`.
    explicit Source(const std::filesystem::path& path, std::optional<std::uint64_t> iteration = {},
                    const Opening& opening = {});

    /// \throws UsageError if the reader has been moved from.
    [[nodiscard]] static const Source& of(const Reader& reader);

    [[nodiscard]] const CommRank& comm_rank() const noexcept { return comm_rank_; }
    [[nodiscard]] std::optional<std::uint64_t> iteration_id() const noexcept {
        return iteration_id_;
    }
    [[nodiscard]] const File& file() const noexcept { return files_.first(); }
    [[nodiscard]] const Tree& tree() const { return iteration_ ? *iteration_ : file().tree(); }

    /// Returns `work()`. An error is made to name the file and `task()`, such as `read "fields/E"`.
    template <class Task, class Work>
    auto run(const Task& task, const Work& work) const {
        try {
            file().disk().check_lately_unchanged();
            return work();
        } catch (...) {
            real_cause().in(concat(task(), " in ", quote(name_))).raise();
        }
    }

    std::optional<Follower> follower;  ///< Of a history that `open_whole_file` has opened.

private:
    void enter_iteration(std::uint64_t id);
    /// Of the exception that is being handled.
    [[nodiscard]] Failure real_cause() const;

    std::string name_;  ///< As the caller gave it.
    std::optional<std::uint64_t> iteration_id_;
    CommRank comm_rank_;
    FileSet files_;
    std::optional<Tree> iteration_;
};

}  // namespace cistern::reader
