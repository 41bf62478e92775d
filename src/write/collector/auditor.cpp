#include "write/collector/auditor.hpp"

#include "read/series/subfiles.hpp"
#include "read/source.hpp"

namespace cistern::collector {
namespace {

/// Less is not worth another rank's opening the file.
constexpr std::uint64_t least_share_bytes = 16 * MiB;

std::vector<FileRange> share_for(int rank, const comm::Communicator& comm,
                                 std::span<const FileRange> ranges) {
    return even_share(ranges, static_cast<std::size_t>(rank), static_cast<std::size_t>(comm.size()),
                      least_share_bytes);
}

}  // namespace

void Auditor::run(const std::function<void()>& work) const {
    Outcome outcome;
    std::string job;  // An empty one is the last.
    if (comm_.is_root()) {
        attempt(outcome, work);
    }
    for (comm_.broadcast(job); !job.empty(); comm_.broadcast(job)) {
        static_cast<void>(check_shares(job));
    }
    comm_.agree(outcome);
}

void Auditor::audit(const Reader& file, std::uint64_t id) const {
    audit_part(file, id, "");
    const auto reused = reader::reuse_list_of(reader::Source::of(file).tree().root());
    for (const auto& [path, origin] : *reused) {
        if (!catalog_.ledger().is_known_sound(origin.iteration, "")) {
            audit_part(file, origin.iteration, path);
        }
    }
}

void Auditor::audit_part(const Reader& file, std::uint64_t id, const std::string& path) const {
    if (catalog_.ledger().is_known_sound(id, path)) {
        return;
    }
    const reader::Source& source = reader::Source::of(file);
    source.run(
        [&] { return concat("check iteration ", id); },
        [&] {
            const std::shared_ptr<const reader::Entry> top = source.tree().at(path);
            const reader::File& home = reader::file_of(top->object());
            reader::SealedBytes needed;
            needed.add_all_below({&home, top->object().address()});
            series::Ledger::Files files{{home.disk().path(), home.disk().identity()}};
            for (const auto& [owner, ranges] : needed.ranges()) {
                expect_sound(*owner, ranges.list());
            }
            for (const std::filesystem::path& name : series::subfiles_of(home.disk().path())) {
                const reader::Source subfile(name);
                reader::SealedBytes all;
                all.add_all_below(format::decode::root_of(subfile.file()));
                for (const auto& [owner, ranges] : all.ranges()) {
                    expect_sound(*owner, ranges.list());
                }
                files.emplace_back(name, subfile.file().disk().identity());
            }
            catalog_.ledger().note_sound(id, path, std::move(files));
        });
}

/// Another node may not see the file as rank 0 does yet. So only rank 0's reading proves damage.
void Auditor::expect_sound(const reader::File& file, const std::vector<FileRange>& ranges) const {
    const sys::Identity& identity = file.disk().identity();
    std::vector<FileRange> doubtful = ranges;
    if (comm_.size() > 1 && !share_for(1, comm_, ranges).empty()) {
        std::string job = Packer()
                              .text(file.disk().path().native())
                              .number(identity.size)
                              .number(static_cast<std::uint64_t>(identity.modified_ns))
                              .text(pack_ranges(ranges))
                              .take();
        comm_.broadcast(job);
        doubtful.clear();
        for (int rank = 0; const std::uint64_t is_sound : check_shares(job)) {
            if (is_sound == 0) {
                std::ranges::copy(share_for(rank, comm_, ranges), std::back_inserter(doubtful));
            }
            ++rank;
        }
    }
    if (FileRanges damage = reader::find_damage(file, doubtful); !damage.empty()) {
        reader::expect_no_damage({{&file, std::move(damage)}});
    }
}

std::vector<std::uint64_t> Auditor::check_shares(const std::string& job) const {
    bool is_sound = false;
    Outcome ignored;
    attempt(ignored, [&] {
        Unpacker in(job);
        const std::filesystem::path path = in.text();
        const std::uint64_t size = in.number();
        const auto modified_ns = static_cast<std::int64_t>(in.number());
        const std::vector<FileRange> share =
            share_for(comm_.rank(), comm_, unpack_ranges(in.text()));
        if (share.empty()) {
            is_sound = true;
            return;
        }
        const reader::Source source(path, std::nullopt, {.threads = 1});
        const reader::DiskFile& disk = source.file().disk();
        is_sound = disk.identity().size == size && disk.identity().modified_ns == modified_ns &&
                   disk.seal().table && reader::find_damage(source.file(), share).empty();
    });
    return comm_.gather(is_sound ? 1 : 0);
}

}  // namespace cistern::collector
