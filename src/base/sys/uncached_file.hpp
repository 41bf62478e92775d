/// \file
/// Reading a file that both this node and others are writing.
#pragma once

#include "base/sys/file.hpp"

namespace cistern::sys {

/// Its reads come from the file's server, and it leaves no pages in this node's cache.
///
/// CephFS's FUSE client does not notice another node's writes if this node writes the file too. It
/// would go on giving the pages that it has read, to every program, even after all have closed it.
class UncachedFile {
public:
    explicit UncachedFile(File file);
    UncachedFile(const UncachedFile&) = delete;
    UncachedFile& operator=(const UncachedFile&) = delete;
    ~UncachedFile();

    [[nodiscard]] const File& get() const noexcept { return file_; }

private:
    void advise(int advice) const noexcept;

    File file_;
    bool may_be_shared_;
};

}  // namespace cistern::sys
