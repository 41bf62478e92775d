#include "new_file.hpp"

#include "format/encode/encode.hpp"
#include "read/series/temporary.hpp"

#include <limits>

namespace cistern::program {

NewFile::NewFile(std::filesystem::path path)
    : path_(std::move(path)),
      file_(series::temporary_name(path_), sys::File::Mode::create_new),
      end_(format::superblock_bytes) {}

NewFile::~NewFile() {
    if (file_.path() != path_) {
        std::error_code ignored;
        std::filesystem::remove(file_.path(), ignored);
    }
}

std::uint64_t NewFile::take(std::uint64_t bytes) {
    if (bytes > std::numeric_limits<std::int64_t>::max() - end_) {
        throw IoError("no file can be as large as " + path_.string() + " would be");
    }
    return std::exchange(end_, end_ + bytes);
}

void NewFile::allocate() const {
    sys::check_size_limit(path_, end_);
    file_.allocate(0, end_);
}

void NewFile::save() {
    const format::Encoded encoded =
        format::encode(model_, end_, [&](std::uint64_t address, std::span<const std::byte> bytes) {
            file_.write(address, bytes);
        });
    file_.write(0, encoded.superblock);
    file_.resize(encoded.end);
    // A write error that comes late must not leave a file under the name.
    file_.duplicate().close();
    file_.rename(path_);
    file_.close();
}

}  // namespace cistern::program
