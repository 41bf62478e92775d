/// \file
/// Listing, removing and referring to what a file holds. Every function is collective.
#pragma once

#include "classic/session.hpp"

namespace cistern::classic {

/// Either pointer may be NULL.
void list_datasets(Session& session, std::int32_t id, splash::DataCollector::DCEntry* entries,
                   std::size_t* count);

/// Local. Hands out a list of iterations in the same way.
void hand_out(const std::vector<std::int32_t>& list, std::int32_t* ids, std::size_t* count);

void remove_iteration(Session& session, std::int32_t id);
void remove_object(Session& session, const Name& name);

/// The elements `offset + i * stride` of a dataset, for `i` below `count`.
struct Lattice {
    Dimensions count;
    Dimensions offset;
    Dimensions stride;
};

/// Refers to all of the source, or to a lattice in it.
void create_reference(Session& session, const Name& source, const Name& destination,
                      const std::optional<Lattice>& lattice);

}  // namespace cistern::classic
