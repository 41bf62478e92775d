/// \file
/// A series, as a job that changes it knows it. Everything here is local.
#pragma once

#include "read/series/listing.hpp"
#include "write/series/ledger.hpp"

namespace cistern::series {

/// For one thread at a time.
class Catalog : public Listing {
public:
    using Listing::Listing;

    [[nodiscard]] Ledger& ledger() const noexcept { return ledger_; }

    /// Undoes what a killed job has left half done: a change to the one file, or the replacing of a
    /// file. Returns whether there was any. `insist` is as for `series::recover`.
    bool recover(bool insist = false) const;  // NOLINT(*-nodiscard)
    /// Only the second of these.
    bool restore_names() const;  // NOLINT(*-nodiscard)

private:
    mutable Ledger ledger_{*this};
};

}  // namespace cistern::series
