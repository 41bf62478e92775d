/// \file
/// In the reader-only build, takes the place of the commands that change files.
#include "commands.hpp"

#include <cistern/detail/reader_only.hpp>

namespace cistern::program {

Status run(const Import& /*command*/) { detail::refuse_in_reader_only("import"); }
Status run(const Prune& /*command*/) { detail::refuse_in_reader_only("prune"); }
Status run(const Recover& /*command*/) { detail::refuse_in_reader_only("recover"); }
Status run(const Repack& /*command*/) { detail::refuse_in_reader_only("repack"); }
Status run(const Salvage& /*command*/) { detail::refuse_in_reader_only("salvage"); }
Status run(const Seal& /*command*/) { detail::refuse_in_reader_only("seal"); }
Status run(const Tune& /*command*/) { detail::refuse_in_reader_only("tune"); }

}  // namespace cistern::program
