#include "read/raw_files.hpp"

#include "base/message.hpp"
#include "read/extent.hpp"
#include "read/named_file.hpp"
#include "read/rows.hpp"

#include <algorithm>

namespace cistern::reader {
namespace {

/// The parts of raw files as one row of bytes. It keeps one file open at a time.
class RawBytes {
public:
    explicit RawBytes(const Dataset& dataset)
        : parent_(dataset.file().disk().path()),
          parts_(dataset.layout<decode::RawFiles>()->parts) {}

    /// \pre Each call starts where the last one ended, or later.
    void read(std::uint64_t position, std::span<std::byte> bytes) {
        while (!bytes.empty()) {
            while (position - start_ >= parts_[current_].size) {
                start_ += parts_[current_++].size;
                file_ = {};
            }
            const decode::RawFiles::Part& part = parts_[current_];
            if (!file_.is_open()) {
                file_ = open(part);
            }
            const std::size_t count =
                std::min<std::uint64_t>(bytes.size(), part.size - (position - start_));
            file_.read(part.position + (position - start_), bytes.first(count));
            position += count;
            bytes = bytes.subspan(count);
        }
    }

private:
    [[nodiscard]] sys::File open(const decode::RawFiles::Part& part) const {
        const std::optional<std::filesystem::path> path = find_raw_file(part.name, parent_);
        if (!path) {
            throw FormatError(concat("its external file ", quote(part.name), " is missing"));
        }
        sys::File file(*path, sys::File::Mode::read);
        if (const std::uint64_t size = file.identity().size; size < part.position + part.size) {
            throw FormatError(concat("its external file ", quote(path->native()),
                                     " is truncated: expected ", part.position + part.size,
                                     " bytes, found ", size));
        }
        return file;
    }

    const std::filesystem::path& parent_;
    const std::vector<decode::RawFiles::Part>& parts_;
    std::size_t current_ = 0;
    std::uint64_t start_ = 0;  ///< Of that part, among all bytes.
    sys::File file_;
};

}  // namespace

void read_raw_files(const Dataset& dataset, const layout::View& stored, const Target& target) {
    RawBytes raw(dataset);
    Scratch slab;
    for_each_slab(target.box(), slab_of(stored), [&](const Box& piece) {
        layout::View view = stored.part(piece, target.box().offset);
        const std::span<std::byte> bytes = slab.get(view.span_bytes());
        raw.read(std::exchange(view.start_bytes, 0), bytes);
        target.put(piece, bytes.data(), view);
    });
}

}  // namespace cistern::reader
