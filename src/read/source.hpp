/// \file
/// The file behind a `Reader`.
#pragma once

#include "base/failure.hpp"
#include "base/message.hpp"
#include "hdf5/refusals.hpp"
#include "read/chunks.hpp"
#include "read/dataset.hpp"
#include "read/no_traps.hpp"
#include "read/open.hpp"
#include "read/reused.hpp"

namespace cistern::reader {

class SourceFiles;

/// What is open in a file. The handle manager owns it, and drops it along with the file.
struct OpenFile {
    /// A dataset stays open until another is used, since its blocks are read one call at a time.
    struct Current {
        std::string name;
        Dataset dataset;
        DecodedChunk decoded = {};
        std::shared_ptr<SourceFiles> source_files = {};  ///< If null, made when first needed.
    };

    /// \throws UsageError, NotFoundError, FormatError
    Current& use(std::string_view name);

    hid_t file;
    h5::Group root;  ///< The iteration, or `/`.
    std::shared_ptr<const h5::Image> image;
    std::shared_ptr<SourceFiles> source_files;
    std::optional<Current> current = {};
    Reused reused = {};
};

/// \throws ChangedError if the file on disk is not what it was when it was opened.
void check_unchanged(const h5::Image& image);

class Source {
public:
    /// Opens the file now. Without an `iteration`, names are relative to `/`.
    Source(const std::filesystem::path& path, std::optional<std::uint64_t> iteration,
           std::shared_ptr<h5::HandleManager> handles, CommRank comm_rank,
           std::shared_ptr<const h5::Preload> preload = {});
    Source(const Source&) = delete;
    Source& operator=(const Source&) = delete;
    ~Source();

    [[nodiscard]] const CommRank& comm_rank() const noexcept { return comm_rank_; }
    [[nodiscard]] const sys::Identity& identity() const noexcept { return *identity_; }

    /// Returns `work(OpenFile&)`, provided that the file is all along the one that was opened
    /// first, and that the system refuses nothing. An error is made to name the file and `task()`,
    /// such as `read "fields/E"`.
    template <class Task, class Work>
    auto run(const Task& task, const Work& work) {
        const h5::Quiet quiet;
        const NoTraps no_traps;
        const h5::Refusals refusals;
        try {
            const std::shared_ptr<OpenFile> file = open();
            if constexpr (std::is_void_v<decltype(work(*file))>) {
                work(*file);
                refusals.check();
                check_unchanged(*file->image);
            } else {
                auto result = work(*file);
                refusals.check();
                check_unchanged(*file->image);
                return result;
            }
        } catch (...) {
            real_cause(refusals).in(concat(task(), " in ", quote(name_.native()))).raise();
        }
    }

private:
    [[nodiscard]] std::shared_ptr<OpenFile> open();
    /// As `find_root`, but a refusal or a change of the file counts before what that throws.
    [[nodiscard]] h5::Group open_root(hid_t file, const h5::Image& image) const;
    [[nodiscard]] h5::Group find_root(hid_t file) const;
    void check_still_named() const;
    /// Of the exception that is being handled.
    [[nodiscard]] Failure real_cause(const h5::Refusals& refusals) const;

    std::filesystem::path name_;  ///< As the caller gave it.
    std::filesystem::path path_;  ///< Absolute, in case the program changes its directory.
    std::optional<std::uint64_t> iteration_;
    std::shared_ptr<h5::HandleManager> handles_;
    h5::HandleManager::Key key_;
    CommRank comm_rank_;
    std::shared_ptr<const h5::Preload> preload_;
    std::shared_ptr<SourceFiles> source_files_;
    std::optional<sys::Identity> identity_;
    std::weak_ptr<OpenFile> open_;
};

}  // namespace cistern::reader
