#include "write/plan/round.hpp"

#include "base/message.hpp"

#include <cistern/error.hpp>

namespace cistern::plan {

std::string describe(const AttributeKey& key) {
    const char* const whole = key.path ? "the iteration" : "the file";
    return concat("attribute ", quote(key.name), " of ",
                  key.path && !key.path->empty() ? quote(*key.path) : whole);
}

void throw_missing(const AttributeKey& key) {
    throw NotFoundError(concat("cannot remove the attribute ", quote(key.name), " of ",
                               key.path ? quote(*key.path) : "the file", ": there is none"));
}

}  // namespace cistern::plan
