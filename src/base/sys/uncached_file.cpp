#include "base/sys/uncached_file.hpp"

#include "base/sys/file_system.hpp"

#include <fcntl.h>

namespace cistern::sys {

UncachedFile::UncachedFile(File file)
    : file_(std::move(file)),
      may_be_shared_(file_system_of(file_) != FileSystem::overwrites_in_place) {
    advise(POSIX_FADV_DONTNEED);
    advise(POSIX_FADV_RANDOM);  // Pages that are read ahead may arrive after the last drop.
}

UncachedFile::~UncachedFile() { advise(POSIX_FADV_DONTNEED); }

void UncachedFile::advise(int advice) const noexcept {
    if (may_be_shared_) {
        posix_fadvise(file_.descriptor(), 0, 0, advice);
    }
}

}  // namespace cistern::sys
