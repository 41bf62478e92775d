#include "read/sections.hpp"

#include "format/decode/walk.hpp"
#include "read/request.hpp"
#include "read/source.hpp"
#include "read/verify.hpp"

namespace cistern::reader {
namespace {

/// From `position` on, the bytes belong to `owner`, up to the next such mark.
struct Mark {
    std::uint64_t position;
    std::uint64_t owner;
};

constexpr std::uint64_t damaged_owner = ~std::uint64_t{0};

/// Tells a visitor where each structure starts that the decoder loads.
class WatchedSource final : public decode::Source {
public:
    WatchedSource(std::shared_ptr<const decode::Source> file,
                  std::function<void(std::uint64_t)> visit)
        : file_(std::move(file)), visit_(std::move(visit)) {}

    [[nodiscard]] std::uint64_t size() const noexcept override { return file_->size(); }
    [[nodiscard]] decode::Piece load(std::uint64_t position, std::size_t count) const override {
        visit_(position);
        return file_->load(position, count);
    }

private:
    std::shared_ptr<const decode::Source> file_;
    std::function<void(std::uint64_t)> visit_;
};

/// Each object two links below the root, as `/data/100` is, owns all below it. An owner's metadata
/// has an even number, and its data the next.
class Surveyor {
public:
    Surveyor(const File& file, Scrutiny scrutiny)
        : file_(file),
          scrutiny_(scrutiny),
          watched_(std::make_shared<WatchedSource>(
              file.disk().pages(), [this](std::uint64_t position) { mark(position, owner_); })) {}

    Sections run() && {
        std::uint64_t last_owner = 0;
        decode::for_each_below(file_.superblock().root, [&](std::uint64_t address, unsigned depth) {
            if (depth <= 2) {
                owner_ = depth < 2 ? 0 : last_owner += 2;
            }
            return survey(address);
        });
        leave_out_failed_chunks();
        return {parts(), std::move(damage_)};
    }

private:
    void mark(std::uint64_t position, std::uint64_t owner) {
        if (marks_.empty() || marks_.back().position != position || marks_.back().owner != owner) {
            marks_.push_back({position, owner});
        }
    }

    /// A structure that fails its checks will fail them under a seal too, so it may have one.
    std::vector<std::uint64_t> survey(std::uint64_t address) {
        std::vector<std::uint64_t> members;
        passes(address, [&] {
            const Entry entry({&file_, address});
            members =
                decode::load_structures({watched_, address}, [&](const Box& box, FileRange bytes) {
                    if (passes(address, [&] { decode_chunk(entry.dataset(), box); })) {
                        mark(bytes.address, owner_ + 1);
                        ends_.push_back({bytes.end(), owner_});
                        sound_data_.add(bytes);
                    } else {
                        failed_chunks_.emplace_back(bytes, file_.superblock().position + address);
                    }
                });
            if (scrutiny_ == Scrutiny::checksums) {
                verify_heap(entry);
            }
        });
        return members;
    }

    void decode_chunk(const Dataset& dataset, const Box& box) const {
        if (scrutiny_ == Scrutiny::checksums && !dataset.pipeline().empty()) {
            examine(dataset, box);
        }
    }

    /// Returns false if `work` finds damage in the object at `address`.
    bool passes(std::uint64_t address, const std::function<void()>& work) {
        Outcome outcome;
        attempt(outcome, work);
        if (outcome && !is_about_contents(outcome->cause)) {
            outcome->raise();
        }
        if (!outcome || outcome->cause != ErrorCode::format) {
            return true;
        }
        damage_ = damage_ ? damage_ : outcome->in(concat("the object at ", address));
        return false;
    }

    /// A sealed chunk counts as sound without being decoded, so one that fails must stay out. If
    /// its bytes are another's too, its index is wrong, and its dataset's header stays out instead.
    void leave_out_failed_chunks() {
        std::ranges::sort(marks_, {}, &Mark::position);
        std::vector<Mark> damaged;
        for (const auto& [bytes, header] : failed_chunks_) {
            const auto next = std::ranges::lower_bound(marks_, bytes.address, {}, &Mark::position);
            const bool is_shared =
                sound_data_.meets(bytes) || (next != marks_.end() && next->position < bytes.end());
            damaged.push_back({is_shared ? header : bytes.address, damaged_owner});
            if (!is_shared) {
                ends_.push_back({bytes.end(), 0});
            }
        }
        marks_.insert(marks_.end(), damaged.begin(), damaged.end());
    }

    static bool is_about_contents(ErrorCode cause) noexcept {
        return cause == ErrorCode::format || cause == ErrorCode::unsupported ||
               cause == ErrorCode::missing_filter;
    }

    /// What follows data is not data, unless a mark says so. Of marks at one place, the last
    /// counts.
    seal::Surroundings parts() {
        std::ranges::stable_sort(marks_, {}, &Mark::owner);
        marks_.insert(marks_.begin(), ends_.begin(), ends_.end());
        std::ranges::stable_sort(marks_, {}, &Mark::position);
        const std::uint64_t end = file_.superblock().position + file_.end();
        seal::Surroundings parts;
        Mark current{file_.superblock().position + file_.superblock().size, 0};
        const auto end_part = [&](std::uint64_t position) {
            if (current.owner != damaged_owner && position > current.position) {
                parts.kept.push_back({current.position, position - current.position});
            }
        };
        for (auto next = marks_.begin(); next != marks_.end() && next->position < end; ++next) {
            const bool counts = next + 1 == marks_.end() || next[1].position != next->position;
            if (counts && next->position >= current.position && next->owner != current.owner) {
                end_part(next->position);
                current = *next;
            }
        }
        end_part(end);
        return parts;
    }

    const File& file_;
    Scrutiny scrutiny_;
    std::vector<Mark> marks_;
    std::vector<Mark> ends_;  ///< Of data.
    FileRanges sound_data_;
    std::vector<std::pair<FileRange, std::uint64_t>> failed_chunks_;  ///< With their headers.
    std::uint64_t owner_ = 0;
    Outcome damage_;
    decode::File watched_;
};

/// A sparse file's holes need not be read.
void take_out_holes(const sys::File& file, FileRange all, seal::Surroundings& parts) {
    FileRanges written;
    for (const FileRange& range : file.written_parts(all)) {
        written.add(range);
    }
    parts.zeros = std::exchange(parts.kept, {});
    for (const FileRange& part : parts.zeros) {
        std::ranges::copy(written.within(part), std::back_inserter(parts.kept));
    }
}

}  // namespace

Sections sections_of(const std::filesystem::path& path, Scrutiny scrutiny) {
    const Source source(path, std::nullopt, {.trust = seal::Trust::everything});
    return source.run([] { return "survey the objects"; },
                      [&] {
                          const DiskFile& disk = source.file().disk();
                          Sections sections = Surveyor(source.file(), scrutiny).run();
                          take_out_holes(sys::File(path, sys::File::Mode::read), {0, disk.size()},
                                         sections.parts);
                          return sections;
                      });
}

}  // namespace cistern::reader
