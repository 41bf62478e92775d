/// \file
/// One file while a classic collector has it open for writing, up to its commit.
///
/// A new file is a draft under a hidden name. One that exists is changed in place behind its
/// journal, so the cost is that of the change and not that of the file.
///
/// Each rank opens the file in an HDF5 of its own, through Cistern's driver. The same calls give
/// all of them the same addresses, so each writes its own blocks there. Rank 0's metadata is
/// stored.
#pragma once

#include "classic/draft_writer.hpp"
#include "classic/reuse_check.hpp"
#include "hdf5/driver.hpp"

#include <unistd.h>

namespace cistern::classic {

/// Unless it is committed, the file stays as it was. All is collective unless it says otherwise,
/// and throws on all ranks.
class Edit {
public:
    enum class Start : std::uint8_t {
        replace,  ///< A new file, in place of any that has the name.
        first,    ///< A new file. The commit fails if the name has been taken meanwhile.
        change,   ///< The file as it is.
        fill,     ///< The same for one that holds nothing yet, and so is synced like a new one.
    };

    struct Request {
        std::filesystem::path name;
        Start start;
        bool is_parallel;
        InSeries in_series;
        series::Draft::Creator create = {};
    };

    Edit(const comm::Communicator& comm, const Request& request);
    Edit(const Edit&) = delete;
    Edit& operator=(const Edit&) = delete;

    /// Local, and only once. Whoever takes the file closes it for `commit`.
    [[nodiscard]] h5::File take_file() noexcept { return std::move(opened_); }

    /// Starts each call that uses the file, and takes in what single ranks have appended.
    void start_call(bool is_changing);

    /// Makes sure that the file can grow by `bytes` and some metadata.
    void reserve(std::uint64_t bytes);

    /// Runs `create`, which makes a dataset on all ranks. Afterwards each may write its part.
    void create_dataset(const std::function<void()>& create);

    /// Local. Throws what the disk has refused since the last call.
    void check() { writer_->check(); }

    /// Runs `close_file`, and publishes the draft if anything has changed.
    void commit(const std::function<void()>& close_file);

    [[nodiscard]] bool is_new() const noexcept { return is_new_; }
    [[nodiscard]] ReuseCheck& reuse() { return *reuse_; }

private:
    /// False in a forked child, which leaves the file to its parent.
    [[nodiscard]] bool is_own() const noexcept { return getpid() == process_; }
    /// Rank 0 only. Returns what the others need to know of it.
    [[nodiscard]] std::string start_draft(const std::filesystem::path& target,
                                          const Request& request);
    void open(const std::filesystem::path& path, bool is_in_place, std::uint64_t committed_bytes);
    bool divert(H5FD_mem_t kind, std::uint64_t address, std::span<const std::byte> bytes);
    void exchange();

    const comm::Communicator& comm_;
    pid_t process_ = getpid();
    bool is_parallel_;
    bool is_new_;
    bool is_changed_;
    bool is_durable_ = false;
    bool is_creating_ = false;
    std::optional<ReuseCheck> reuse_;
    std::unique_ptr<series::Draft> draft_;  ///< Only on rank 0.
    h5::File opened_;
    hid_t file_ = H5I_INVALID_HID;
    std::shared_ptr<h5::Image> image_;
    std::optional<DraftWriter> writer_;
    std::shared_ptr<h5::Diversion> diversion_;
};

}  // namespace cistern::classic
