#include "format/decode/filters.hpp"

#include "base/codec/pipeline.hpp"

namespace cistern::format::decode {

Filters read_filters(Cursor in) {
    constexpr int first_plugin = 256;
    const bool is_version_1 = in.version(1, 2) == 1;
    const std::size_t count = in.u8();
    in.require(count <= codec::max_filters, "has too many filters");
    in.skip(is_version_1 ? 6 : 0);

    Filters filters;
    for (std::size_t k = 0; k < count; ++k) {
        Filter& filter = filters.pipeline.emplace_back();
        filter.id = in.u16();
        const std::size_t name_bytes = is_version_1 || filter.id >= first_plugin ? in.u16() : 0;
        filter.optional = (in.u16() & 1U) != 0;
        const std::size_t parameters = in.u16();
        filters.names.emplace_back(text_before_zero(in.take(name_bytes)));
        for (std::size_t i = 0; i < parameters; ++i) {
            filter.parameters.push_back(in.u32());
        }
        if (is_version_1) {
            in.skip_padding(4 * parameters);
        }
    }
    return filters;
}

}  // namespace cistern::format::decode
