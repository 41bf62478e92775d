#include "format/journal/recovery.hpp"

#include "base/message.hpp"
#include "format/journal/records.hpp"
#include "format/journal/superblock.hpp"
#include "format/seal/trailer.hpp"

namespace cistern::journal {
namespace {

/// The way from a file that has a journal to its last commit.
struct Undo {
    std::uint64_t size = 0;  ///< Of the file at that commit.
    bool needs_records = false;
    std::optional<Superblock> barred = {};
};

Undo plan_undo(const sys::File& file, const Trailer& trailer) {
    if (!trailer.bars_file) {
        return {trailer.committed_size, true};
    }
    const std::optional<Superblock> superblock = find_superblock(file);
    if (superblock && superblock->is_barred) {
        if (!has_records(file, trailer)) {
            refuse_lost_journal(file);
        }
        return {trailer.committed_size, true, superblock};
    }
    // The change has overwritten nothing yet, or it is committed.
    if (!superblock || !superblock->end || *superblock->end > trailer.records) {
        throw FormatError(concat(quote(file.path().native()),
                                 " is damaged: its superblock does not suit its journal"));
    }
    std::array<std::byte, seal::trailer_bytes> tail{};
    const bool is_sealed = file.read_some(*superblock->end, tail) == tail.size() &&
                           seal::is_trailer(tail, *superblock->end - superblock->address);
    return {*superblock->end + (is_sealed ? tail.size() : 0)};
}

std::uint64_t redirect_to_last_commit(sys::File& file, std::uint64_t size) {
    const std::optional<Trailer> trailer = read_trailer(file, size);
    if (!trailer) {
        if (const auto superblock = find_superblock(file); superblock && superblock->is_barred) {
            refuse_lost_journal(file);
        }
        return size;
    }
    const Undo undo = plan_undo(file, *trailer);
    if (undo.needs_records) {
        for_each_record(file, *trailer, [&](const Record& record) {
            file.redirect({record.address, record.bytes.size()}, record.saved_at);
        });
    }
    return undo.size;
}

}  // namespace

bool has_journal(const sys::File& file) {
    return read_trailer(file, file.identity().size).has_value();
}

std::uint64_t view_last_commit(sys::File& file, const sys::Identity& before) {
    try {
        return redirect_to_last_commit(file, before.size);
    } catch (const FormatError&) {
        if (file.identity() == before) {
            throw;
        }
        throw ChangedError(concat(quote(file.path().native()), " has changed while it was opened"));
    }
}

bool roll_back(const sys::File& file) {
    const std::optional<Trailer> trailer = read_trailer(file, file.identity().size);
    if (!trailer) {
        return false;
    }
    const Undo undo = plan_undo(file, *trailer);
    if (undo.needs_records) {
        for_each_record(file, *trailer, [&](const Record& record) {
            if (!undo.barred || record.address != undo.barred->version_address) {
                sys::check_size_limit(file.path(), record.address + record.bytes.size());
                file.write(record.address, record.bytes);
            }
        });
    }
    if (undo.barred) {
        file.sync();
        set_barred(file, *undo.barred, false);
    }
    // What is on disk may need the journal until then, even if what is cached does not.
    if (has_records(file, *trailer)) {
        file.sync();
    }
    cut_off(file, undo.size);
    return true;
}

void cut_off(const sys::File& file, std::uint64_t size) {
    file.resize(size);
    file.reserve_past_end(128 * KiB);
}

}  // namespace cistern::journal
