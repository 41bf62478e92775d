/// \file
/// Writing one iteration.
///
/// A local call with a bad argument returns 0. The next collective call of the writer returns its
/// error, on every rank. That fails the iteration, and later calls fail at once; the writer must
/// still be released, by `cistern_abandon` or `cistern_commit`.
///
/// Data is `count` elements of `type` at `data`, where `count` covers the whole buffer of a block
/// that lies within one. `block` may be null. `options` is null, or the settings of one dataset as
/// TOML or JSON, such as "compression = 'gzip'"; a writer parses each text once.
#ifndef CISTERN_C_WRITER_H
#define CISTERN_C_WRITER_H

#include <cistern/c/block.h>
#include <cistern/c/type.h>

#ifdef __cplusplus
extern "C" {
#endif

/// An iteration in the making, from `cistern_begin`.
typedef struct cistern_writer cistern_writer;

/// The `keep` of a call that queues data.
enum {
    /// The caller keeps the data alive and unchanged until the next collective call returns; after
    /// `cistern_commit_async`, until `cistern_wait` does.
    CISTERN_BORROW = 1,
    CISTERN_COPY = 2  ///< The data is copied now.
};

/// Collective. Writes a block, and all that is queued. Nothing is copied, and `data` is free on
/// return. A rank with nothing to give passes a count of 0.
int cistern_write(cistern_writer* step, const char* name, const cistern_type* type,
                  const void* data, size_t count, const cistern_block* block, const char* options);

/// Local. Queues a block.
int cistern_put(cistern_writer* step, const char* name, const cistern_type* type, const void* data,
                size_t count, const cistern_block* block, const char* options, int keep);

/// Local. Queues a copy of some strings, padded to the length of the longest.
int cistern_put_strings(cistern_writer* step, const char* name, const char* const* strings,
                        size_t count, const cistern_block* block, const char* options);

/// Collective. Writes all that is queued.
int cistern_flush(cistern_writer* step);

/// Collective. Flushes, and publishes the iteration. Releases the writer, even if it fails.
int cistern_commit(cistern_writer* step);

/// Collective. The same, but it returns while a thread is still writing. The collector's next
/// collective call, such as `cistern_wait`, publishes the file or returns the failure.
int cistern_commit_async(cistern_writer* step);

/// Local, and never waits. Gives up the iteration and releases the writer. Ranks that go on with
/// the iteration get `CISTERN_ERROR_PEER`.
int cistern_abandon(cistern_writer* step);

/// Local. States the iteration's physical time. `units` is null, or spelt as in the CF conventions:
/// "s", "days since 2000-01-01". One rank is enough; ranks that state it must agree.
int cistern_set_time(cistern_writer* step, double time, const char* units);

/// Local. A dataset without blocks, which reads as zeros until blocks are placed in it.
int cistern_declare(cistern_writer* step, const char* name, const cistern_type* type, int axes,
                    const int64_t* shape, const char* options);

/// Local. Grows or cuts a resizable dataset, before the queued blocks are written.
int cistern_resize(cistern_writer* step, const char* name, int axes, const int64_t* shape);

/// Local. Unlinks a dataset or a group. For the first, one that is missing is an error.
int cistern_remove(cistern_writer* step, const char* path);
int cistern_remove_if_present(cistern_writer* step, const char* path);

/// Local. Links to what an earlier iteration has at `path`, in place of writing it again.
int cistern_reuse(cistern_writer* step, const char* path, int64_t iteration);

/// Local. Makes the next collective call fail on every rank, as a usage error with this text.
int cistern_reject(cistern_writer* step, const char* reason);

/// Collective, with the same `name`. A flush that also sums up one number from each rank: over the
/// lower ranks, and over all. `largest` is the largest of any rank.
int cistern_tally(cistern_writer* step, const char* name, int64_t value, int64_t* before,
                  int64_t* total, int64_t* largest);

/// \name Attributes
/// Local. `path` is a dataset, a group, "" for the iteration, or `CISTERN_FILE`. One rank is
/// enough, and ranks that set the same attribute must agree.
/// \{

/// One element.
int cistern_set_attribute(cistern_writer* step, const char* path, const char* name,
                          const cistern_type* type, const void* value);
int cistern_set_array_attribute(cistern_writer* step, const char* path, const char* name,
                                const cistern_type* type, const void* values, int axes,
                                const int64_t* shape);
int cistern_set_string_attribute(cistern_writer* step, const char* path, const char* name,
                                 const char* text);
int cistern_set_strings_attribute(cistern_writer* step, const char* path, const char* name,
                                  const char* const* strings, size_t count);
int cistern_remove_attribute(cistern_writer* step, const char* path, const char* name);
/// \}

/// Collective, with one block from every rank, as for `cistern_write` of a whole field. Writes the
/// part of it in which each of the `cuts` axes `cut_axes[k]` has the index `cut_indices[k]`.
int cistern_write_slice(cistern_writer* step, const char* name, const cistern_type* type,
                        const void* data, size_t count, const cistern_block* block, int cuts,
                        const int* cut_axes, const int64_t* cut_indices, const char* options);

/// Collective, in the same way. Writes the means of boxes of `factors` cells.
int cistern_write_coarsened(cistern_writer* step, const char* name, const cistern_type* type,
                            const void* data, size_t count, const cistern_block* block, int axes,
                            const int64_t* factors, const char* options);

/// Where the index of the component stands in an array.
enum {
    CISTERN_LEADING = 1,  ///< `e[c][z][y][x]`
    CISTERN_TRAILING = 2  ///< `e[z][y][x][c]`
};

/// Local. Queues each component of an array as the dataset of its name. `block` describes one
/// component, as if the array held no other.
int cistern_put_components(cistern_writer* step, size_t components, const char* const* names,
                           int order, const cistern_type* type, const void* data, size_t count,
                           const cistern_block* block, const char* options, int keep);

#ifdef __cplusplus
}
#endif

#endif
