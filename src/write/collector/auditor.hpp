/// \file
/// Learning whether an iteration is sound, before others are deleted on the strength of it.
#pragma once

#include "read/verify.hpp"
#include "write/comm/communicator.hpp"
#include "write/series/catalog.hpp"

namespace cistern::collector {

/// Rank 0 decides what is read, and checks the metadata. The other ranks take their shares of large
/// data. It reads nothing twice while its file stays the same, and nothing of an unsealed file.
class Auditor {
public:
    Auditor(const comm::Communicator& comm, const series::Catalog& catalog) noexcept
        : comm_(comm), catalog_(catalog) {}

    /// Collective. Rank 0 runs `work`, which may call `audit`, while the others help.
    void run(const std::function<void()>& work) const;

    /// Checks the iteration that `file` has open against its seal, with its subfiles and all that
    /// it reuses. \throws FormatError for damage, or as reading does.
    void audit(const Reader& file, std::uint64_t id) const;

private:
    /// Of iteration `id`: the object at `path`, all below it, and the subfiles.
    void audit_part(const Reader& file, std::uint64_t id, const std::string& path) const;
    void expect_sound(const reader::File& file, const std::vector<FileRange>& ranges) const;
    /// Collective. For each rank, whether it has found its share of the job sound.
    [[nodiscard]] std::vector<std::uint64_t> check_shares(const std::string& job) const;

    const comm::Communicator& comm_;
    const series::Catalog& catalog_;
};

}  // namespace cistern::collector
