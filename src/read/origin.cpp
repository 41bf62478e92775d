#include <cistern/detail/reading.hpp>

#include "base/message.hpp"
#include "read/source.hpp"

namespace cistern::detail {

Origin origin_of(const Reader& reader) {
    const reader::Source& source = reader::Source::of(reader);
    const reader::DiskFile& disk = source.file().disk();
    return {disk.path(), source.iteration_id(), source.file().set().chosen_threads(),
            disk.identity().size, disk.identity().modified_ns};
}

Reader reopen_latest(const Origin& origin) {
    return Reader(std::make_shared<const reader::Source>(
        origin.file, origin.iteration, reader::Opening{.threads = origin.threads}));
}

Reader reopen(const Origin& origin) {
    Reader reader = reopen_latest(origin);
    const Origin found = origin_of(reader);
    if (found.file_bytes != origin.file_bytes || found.modified_ns != origin.modified_ns) {
        throw ChangedError(concat(quote(origin.file.native()),
                                  " has been changed since this Reader opened it; open it again"));
    }
    return reader;
}

}  // namespace cistern::detail
