#include "format/seal/recorder.hpp"

#include <utility>

namespace cistern::seal {

void Recorder::add(std::uint64_t address, ByteSpan bytes) {
    if (address != run_.end()) {
        end_run();
        run_.address = address;
    }
    while (!bytes.empty()) {
        const ByteSpan part =
            bytes.first(std::min(bytes.size(), extent_bytes - run_.size % extent_bytes));
        bytes = bytes.subspan(part.size());
        run_.size += part.size();
        if (part.size() < extent_bytes) {
            rest_.add(part);
        }
        if (run_.size % extent_bytes == 0) {
            extents_.push_back({{run_.end() - extent_bytes, extent_bytes},
                                part.size() == extent_bytes ? digest_of(part) : rest_.finish()});
        }
    }
}

void Recorder::add_apart(std::uint64_t address, ByteSpan bytes) {
    end_run();
    add(address, bytes);
    end_run(0);
}

void Recorder::end_run(std::uint64_t least_hashed_bytes) {
    if (const std::uint64_t rest = run_.size % extent_bytes; rest > 0) {
        const std::uint64_t digest = rest_.finish();
        extents_.push_back({{run_.end() - rest, rest},
                            run_.size < least_hashed_bytes ? Extent::unhashed : digest});
    }
    run_ = {};
}

Extents Recorder::take() {
    end_run();
    return std::exchange(extents_, {});
}

}  // namespace cistern::seal
