/// \file
/// Errors, warnings, and the memory of results.
#ifndef CISTERN_C_BASE_H
#define CISTERN_C_BASE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// What a call returns. The numbers are those of `cistern::ErrorCode`.
enum {
    CISTERN_OK = 0,
    CISTERN_ERROR_USAGE = 1,           ///< A call or an argument is wrong in itself.
    CISTERN_ERROR_MISMATCH = 2,        ///< Ranks disagree, or a request with what is stored.
    CISTERN_ERROR_NOT_FOUND = 3,       ///< No such file, iteration, dataset or attribute.
    CISTERN_ERROR_IO = 4,              ///< The system refused: space, permission, a transfer.
    CISTERN_ERROR_FORMAT = 5,          ///< A file is damaged, or is not HDF5.
    CISTERN_ERROR_MISSING_FILTER = 6,  ///< A dataset needs an HDF5 plugin.
    CISTERN_ERROR_PEER = 7,            ///< Another rank gave up, or the program's own code failed.
    CISTERN_ERROR_OTHER = 8,           ///< No other code fits.
    CISTERN_ERROR_UNSUPPORTED = 9,     ///< A sound file holds what this release cannot read.
    CISTERN_ERROR_OUT_OF_MEMORY = 10,  ///< There was not enough memory.
    CISTERN_ERROR_CHANGED = 11         ///< A file changed while it was read: open it again.
};

enum {
    CISTERN_NONE = -1,     ///< In place of an iteration or a rank, where there is none.
    CISTERN_MAX_AXES = 32  ///< An array that receives a shape or an offset has room for this many.
};

/// In place of the path of an attribute: the file's root group.
#define CISTERN_FILE ((const char*)1)  // NOLINT(*-int-to-ptr)

/// The text of this thread's last error, or "". It lasts until another call fails on this thread.
const char* cistern_error_message(void);

/// The rank on which this thread's last error arose, or `CISTERN_NONE` if that error was local.
int cistern_error_rank(void);

/// Makes an error of the program's own this thread's last one, and returns `code`. For
/// `cistern_together` and the callback of `cistern_restore`.
int cistern_fail(int code, const char* message);

/// Receives a warning: one line, without its end. It may be called on the thread of a background
/// commit, and must not call Cistern.
typedef void (*cistern_warning_handler)(const char* message, void* context);

/// Sends this process's warnings to `handler`, or to standard error again if it is null.
/// `context` is only passed on, and may be null.
int cistern_set_warning_handler(cistern_warning_handler handler, void* context);

/// Releases a list or a text that a call has allocated. A list of strings goes with its strings.
int cistern_free(void* result);

/// The release of the library, such as "1.2.0".
const char* cistern_version(void);

#ifdef __cplusplus
}
#endif

#endif
