#include "read/sections.hpp"

#include "format/decode/walk.hpp"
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
        return {parts(), std::move(damage_)};
    }

private:
    void mark(std::uint64_t position, std::uint64_t owner) {
        if (marks_.empty() || marks_.back().position != position || marks_.back().owner != owner) {
            marks_.push_back({position, owner});
        }
    }

    std::vector<std::uint64_t> survey(std::uint64_t address) {
        std::vector<std::uint64_t> members;
        Outcome outcome;
        attempt(outcome, [&] {
            members = decode::load_structures({watched_, address},
                                              [&](const Box& /*box*/, FileRange bytes) {
                                                  mark(bytes.address, owner_ + 1);
                                                  ends_.push_back({bytes.end(), owner_});
                                              });
            if (scrutiny_ == Scrutiny::checksums) {
                verify_checksums(Entry({&file_, address}));
            }
        });
        if (outcome && outcome->cause == ErrorCode::format && scrutiny_ != Scrutiny::none) {
            mark(file_.superblock().position + address, damaged_owner);
            damage_ = damage_ ? damage_ : outcome->in(quote(file_.name_of(address)));
        } else if (outcome && !is_about_contents(outcome->cause)) {
            outcome->raise();
        }
        return members;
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
