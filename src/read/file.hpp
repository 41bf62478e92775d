/// \file
/// The files behind a `Reader`: the one that it has opened, and those that this leads to.
#pragma once

#include "base/lazy.hpp"
#include "format/decode/paths.hpp"
#include "read/disk_file.hpp"

#include <map>

namespace cistern::reader {

namespace decode = format::decode;

class FileSet;
class Tree;

/// A file's structure, on top of one version of its bytes. Any thread may use it.
class File : public decode::File {
public:
    File(const FileSet& set, const std::shared_ptr<const DiskFile>& disk);
    File(const File&) = delete;
    File& operator=(const File&) = delete;
    ~File();  // NOLINT(bugprone-derived-method-shadowing-base-method)

    [[nodiscard]] const FileSet& set() const noexcept { return set_; }
    [[nodiscard]] const DiskFile& disk() const noexcept { return disk_; }

    /// Its objects, by their paths from the root group.
    [[nodiscard]] const Tree& tree() const;

    /// The last part of some path to an object; empty if there is none. The first call walks the
    /// whole file.
    [[nodiscard]] std::string name_of(std::uint64_t address) const;

private:
    const FileSet& set_;
    const DiskFile& disk_;
    Lazy<Tree> tree_;
    Lazy<std::unordered_map<std::uint64_t, std::string>> names_;
};

/// \pre The decoder has reached it from a `reader::File`.
[[nodiscard]] inline const File& file_of(const decode::Object& object) noexcept {
    return static_cast<const File&>(object.file());
}

/// As `decode::resolve`, through external links too.
[[nodiscard]] std::optional<decode::Place> resolve(decode::Place start, std::string_view path);

/// The object that `path` leads to, if any.
[[nodiscard]] std::optional<decode::Object> object_at(decode::Place start, std::string_view path);

/// The link that is the last part of `path`, wherever it leads.
[[nodiscard]] std::optional<decode::Link> link_at(decode::Place start, std::string_view path);

/// Owns its files, and opens each one once. Any thread may use it.
class FileSet {
public:
    /// `threads` may take part in one read; with 0, `default_threads()`.
    /// \throws NotFoundError; IoError, also for a file that its writer has not closed;
    /// ChangedError; UnsupportedError; FormatError, which tells an empty, a foreign and a truncated
    /// file apart. Each names the file.
    FileSet(const std::filesystem::path& path, std::shared_ptr<OpenFiles> open_files,
            std::size_t threads, seal::Trust trust, const std::shared_ptr<const Preload>& preload);

    [[nodiscard]] const File& first() const noexcept { return *first_; }

    /// The file that `parent` names in a link or a mapping; null if it is missing.
    /// \throws as the constructor does.
    [[nodiscard]] const File* named(const File& parent, std::string_view name) const;

    [[nodiscard]] seal::Trust trust() const noexcept { return trust_; }

    /// 0 for the default.
    [[nodiscard]] std::size_t chosen_threads() const noexcept { return threads_; }

    /// How many threads are worth their start for so many bytes of work.
    [[nodiscard]] std::size_t threads_for(std::uint64_t bytes) const;

private:
    [[nodiscard]] std::unique_ptr<const File> open(
        const std::filesystem::path& path, const std::shared_ptr<const Preload>& preload) const;

    std::shared_ptr<OpenFiles> open_files_;
    std::size_t threads_;
    seal::Trust trust_;
    std::unique_ptr<const File> first_;
    /// Whichever names lead to them, so that a circle of files ends.
    mutable std::map<sys::Identity, std::unique_ptr<const File>> others_;
    mutable std::map<std::pair<const File*, std::string>, const File*> by_name_;
};

}  // namespace cistern::reader
