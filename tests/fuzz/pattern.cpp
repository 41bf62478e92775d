/// \file
/// Any name is a `UsageError`, or a pattern that knows its own files again.

#include "read/series/pattern.hpp"

#include <cistern/error.hpp>

#include <fuzzer/FuzzedDataProvider.h>

#undef NDEBUG  // The assertions are the checks.
#include <cassert>

using cistern::series::Pattern;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    FuzzedDataProvider input(data, size);
    const auto id = input.ConsumeIntegral<std::uint64_t>() >> input.ConsumeIntegralInRange(0, 63);
    const std::string name = input.ConsumeRandomLengthString();
    const std::string stranger = input.ConsumeRemainingBytesAsString();

    std::optional<Pattern> pattern;
    try {
        pattern.emplace(name);
    } catch (const cistern::UsageError&) {
        return 0;
    }
    if (pattern->is_one_file()) {
        return 0;
    }
    const auto own = pattern->match(pattern->file(id, pattern->width()).filename().string());
    assert(own && own->id == id);
    if (const auto match = pattern->match(stranger)) {
        assert(pattern->file(match->id, match->width).filename() == stranger);
    }
    return 0;
}
