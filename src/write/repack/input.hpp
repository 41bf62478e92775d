/// \file
/// A file that is copied or compared. libhdf5 has it open for its structure, and the reader for the
/// values of its datasets.
#pragma once

#include "hdf5/elements.hpp"
#include "read/source.hpp"

namespace cistern::repacking {

/// A dataset as both have it. It must not outlive its `Input`.
class OpenDataset {
public:
    OpenDataset(hid_t file, const std::string& path, format::decode::Place place);

    [[nodiscard]] hid_t id() const noexcept { return handle_; }
    [[nodiscard]] hid_t type_id() const noexcept { return type_; }
    [[nodiscard]] const reader::Dataset& operator*() const { return entry_->dataset(); }
    [[nodiscard]] const reader::Dataset* operator->() const { return &entry_->dataset(); }

    /// As libhdf5 needs them in memory. \pre The box has an element.
    [[nodiscard]] h5::Elements elements(const Box& box) const;

    /// Whether it is virtual, or has raw files.
    [[nodiscard]] bool is_elsewhere() const;
    /// Whether it names a file by a relative path, `.` included.
    [[nodiscard]] bool has_relative_sources() const;
    /// The filters of a virtual dataset's first source; of any other dataset, its own.
    [[nodiscard]] Pipeline source_pipeline() const;

private:
    std::unique_ptr<const reader::Entry> entry_;
    h5::Dataset handle_;
    h5::Datatype type_;
};

class Input {
public:
    /// \throws as `Reader::open_file` does.
    explicit Input(const std::filesystem::path& path, seal::Trust trust = seal::Trust::nothing);

    [[nodiscard]] hid_t id() const noexcept { return handle_; }
    [[nodiscard]] const reader::Source& source() const noexcept { return source_; }

    [[nodiscard]] OpenDataset dataset(const std::string& path) const;

    /// Closes the files that the reader has opened. It opens them again if it needs them.
    void close_sources() const { opening_.open_files->close_all(); }

private:
    reader::Opening opening_;
    reader::Source source_;
    h5::File handle_;
};

}  // namespace cistern::repacking
