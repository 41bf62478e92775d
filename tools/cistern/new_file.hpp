/// \file
/// An HDF5 file that the program makes with the library's own encoder.
#pragma once

#include "base/sys/file.hpp"
#include "format/model.hpp"

namespace cistern::program {

/// It has a temporary name until `save`. All members throw `IoError`.
class NewFile {
public:
    explicit NewFile(std::filesystem::path path);
    NewFile(const NewFile&) = delete;
    NewFile& operator=(const NewFile&) = delete;
    ~NewFile();

    [[nodiscard]] const std::filesystem::path& path() const noexcept { return path_; }
    [[nodiscard]] format::Model& model() noexcept { return model_; }
    /// For the elements. Several threads may write at once.
    [[nodiscard]] const sys::File& file() const noexcept { return file_; }

    /// The address of so many bytes that nothing else has.
    [[nodiscard]] std::uint64_t take(std::uint64_t bytes);
    /// Has the disk set aside all that has been taken, so that a lack of space shows at once.
    void allocate() const;

    /// Encodes the model, and gives the file its name.
    void save();

private:
    std::filesystem::path path_;
    sys::File file_;
    format::Model model_;
    std::uint64_t end_;
};

}  // namespace cistern::program
