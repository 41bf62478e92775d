/// \file
/// Getting back to the last commit of a file whose journal is still there.
#pragma once

#include "base/sys/file.hpp"

namespace cistern::journal {

/// Whether a change to the file is under way, or was interrupted.
[[nodiscard]] bool has_journal(const sys::File& file);

/// Makes reads through `file` give the bytes of the last commit, and returns the size that the
/// file had then. Writes nothing. `before` is the identity that it has now.
/// \throws FormatError if the file needs a journal that is cut off or damaged; ChangedError if it
/// only seems so, since a job has gone on meanwhile.
[[nodiscard]] std::uint64_t view_last_commit(sys::File& file, const sys::Identity& before);
[[nodiscard]] inline std::uint64_t view_last_commit(sys::File& file) {
    return view_last_commit(file, file.identity());
}

/// Puts the committed bytes back and cuts the journal off. Returns whether there was one. If this
/// is interrupted too, the journal is still there.
/// \pre The caller holds the writer's lock.
bool roll_back(const sys::File& file);

/// Ends the file at `size`, and keeps space for the next journal behind that. So iterations can be
/// removed from the file even on a full disk.
void cut_off(const sys::File& file, std::uint64_t size);

}  // namespace cistern::journal
