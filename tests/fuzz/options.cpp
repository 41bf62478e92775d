/// \file
/// Any text is a `UsageError`, or gives options that reach other ranks and apply to a dataset.

#include "write/config/settings.hpp"
#include "write/config/text.hpp"

#include <cistern/error.hpp>

#undef NDEBUG  // The assertions are the checks.
#include <cassert>

using namespace cistern;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::string_view text(reinterpret_cast<const char*>(data), size);
    if (config::trim(text).starts_with('@')) {
        return -1;  // It would open a file.
    }
    Options options;
    try {
        options = Options::parse(text);
    } catch (const UsageError&) {
        return 0;
    }
    const std::string bytes = config::serialise(options);
    assert(config::serialise(config::deserialise(bytes)) == bytes);

    std::string warning;
    const auto settings = config::settings_for(options, "fields/E", 2, {}, warning);
    assert(settings.chunks.mode != Chunks::Mode::fixed || settings.chunks.shape.size() == 2);
    assert(settings.chunks.mode != Chunks::Mode::none ||
           settings == (config::DatasetSettings{Chunks::none(), Compression::none()}));
    return 0;
}
