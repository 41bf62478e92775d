/// \file
/// Makes the C library's file calls fail. The shim is a shared library that comes before the C
/// library, so it also catches the calls of HDF5 and MPI, and Cistern needs no hooks.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace faults {

enum class Call : std::uint8_t {
    make_directory,
    open,
    read,
    copy,
    allocate,
    resize,
    write,
    short_write,  ///< Not an error: half of the bytes are written.
    map,
    populate,  ///< `madvise` on a mapping.
    sync,
    close,
    rename,
    unlink,
};

/// Fails one call, after `spared` others of its kind, on the files below `directory`.
/// Calls made from within one of the functions named in `shelters` do not count.
void fail_call(const std::string& directory, Call call, int spared,
               const std::vector<std::string>& shelters);

/// From now on, no file below `directory` gets bytes or space past `limit_bytes`.
void fill_disk(const std::string& directory, std::uint64_t limit_bytes);

/// From now on, `observer` runs before each call that changes or syncs a file below `directory`,
/// and long writes come in several calls. So it sees the files as a kill at any moment leaves them.
void observe(const std::string& directory, std::function<void(Call)> observer);

/// As `statfs` numbers them.
enum class FileSystem : std::uint32_t {
    real = 0,
    beegfs = 0x19830326,
    cephfs = 0x00c36400,
    lustre = 0x0bd00bd0,  ///< Its times are whole seconds.
    nfs = 0x6969,
    tmpfs = 0x01021994,
};

/// From now on, `directory` seems to be on another file system. One of the above may be added.
void imitate(const std::string& directory, FileSystem file_system);

/// From now on, `layout_of` gives Lustre's attribute for each path there, or nothing for none.
/// A program that only preloads the shim can set `FAULTS_LUSTRE=STRIPE_BYTES,COUNT` instead: all
/// files then seem to be on Lustre, with that layout.
void give_layouts(std::function<std::string(const std::string& path)> layout_of);

/// From now on, `tracer` learns of each range of a file there that is written or allocated.
using Tracer = std::function<void(int descriptor, std::uint64_t offset, std::uint64_t size)>;
void trace(Tracer tracer);

/// From now on, the files there seem to be another user's, so their times cannot be chosen.
void disown();

/// Ends any of these, and returns whether a call was struck.
bool heal();

}  // namespace faults
