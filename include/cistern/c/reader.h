/// \file
/// Reading one iteration, or any HDF5 file. All calls here are local, and none needs MPI.
///
/// Reads convert byte order and number type. A list comes in one allocation, for `cistern_free`,
/// even if it is empty. A list of strings also ends with a null pointer.
#ifndef CISTERN_C_READER_H
#define CISTERN_C_READER_H

#include <cistern/c/block.h>
#include <cistern/c/type.h>

#ifdef __cplusplus
extern "C" {
#endif

/// A committed iteration. It stays valid after its collector or series is released.
typedef struct cistern_reader cistern_reader;

/// Opens any HDF5 file. Names are relative to "/".
int cistern_open_file(const char* path, cistern_reader** reader);
/// The same, and one read uses at most `threads` threads. With 0, as for `cistern_open_file`, that
/// is this process's share of the cores. If `unchecked` is not 0, the file's seal is ignored, so
/// damage may read as wrong values.
int cistern_open_file_with(const char* path, int threads, int unchecked, cistern_reader** reader);
int cistern_reader_free(cistern_reader* reader);

/// Full paths, sorted.
int cistern_datasets(const cistern_reader* reader, char*** names, size_t* count);
int cistern_groups(const cistern_reader* reader, char*** names, size_t* count);

/// Whether there is a dataset or a group of this name.
int cistern_contains(const cistern_reader* reader, const char* name, int* found);

int cistern_dataset_shape(const cistern_reader* reader, const char* name, int* axes,
                          int64_t* shape);
/// A type to release.
int cistern_dataset_type(const cistern_reader* reader, const char* name, const cistern_type** type);
/// The shape of its chunks, without axes if it has none; and what it takes in the file.
int cistern_dataset_storage(const cistern_reader* reader, const char* name, int* chunk_axes,
                            int64_t* chunks, int64_t* stored_bytes);
/// The names of its axes, if all have one.
int cistern_dataset_dimensions(const cistern_reader* reader, const char* name, char*** names,
                               size_t* count);

/// The regions that have storage. For each, `boxes` has an offset and then a shape.
int cistern_dataset_blocks(const cistern_reader* reader, const char* name, int64_t** boxes,
                           size_t* count);

/// This rank's even part of a dataset; without MPI, all of it. With no `grid_axes` the parts lie
/// along axis 0. Otherwise they are tiles on a process grid, in which a 0 leaves the choice to
/// Cistern. `offset` and `shape` receive one number for each axis of the dataset.
int cistern_share(const cistern_reader* reader, const char* name, int grid_axes,
                  const int64_t* grid, int64_t* offset, int64_t* shape);

/// Reads a placed or indexed block, or with a null `block` the whole dataset, into `count` elements
/// at `data`. The rest of a buffer that the block lies within is untouched.
int cistern_read(const cistern_reader* reader, const char* name, const cistern_type* type,
                 void* data, size_t count, const cistern_block* block);

/// The same for a box, without the need for a block.
int cistern_read_box(const cistern_reader* reader, const char* name, const cistern_type* type,
                     void* data, size_t count, int axes, const int64_t* offset,
                     const int64_t* shape);

/// Reads a box of a dataset of strings; with no `axes`, all of it.
int cistern_read_strings(const cistern_reader* reader, const char* name, int axes,
                         const int64_t* offset, const int64_t* shape, char*** strings,
                         size_t* count);

/// \name Attributes
/// `path` is a dataset, a group, "" for the iteration, or `CISTERN_FILE`.
/// \{

/// Their names, sorted.
int cistern_attributes(const cistern_reader* reader, const char* path, char*** names,
                       size_t* count);
int cistern_attribute_shape(const cistern_reader* reader, const char* path, const char* name,
                            int* axes, int64_t* shape);
/// A type to release.
int cistern_attribute_type(const cistern_reader* reader, const char* path, const char* name,
                           const cistern_type** type);
/// Reads an attribute of exactly `count` elements. `type` must not be strided. Unless it is a
/// string, a truth value or a C type of numbers, it must be the stored one.
int cistern_read_attribute(const cistern_reader* reader, const char* path, const char* name,
                           const cistern_type* type, void* values, size_t count);
/// A text for `cistern_free`.
int cistern_read_string_attribute(const cistern_reader* reader, const char* path, const char* name,
                                  char** text);
int cistern_read_strings_attribute(const cistern_reader* reader, const char* path, const char* name,
                                   char*** strings, size_t* count);
/// \}

/// A series of iterations, for programs without MPI. Each call looks at the disk afresh.
typedef struct cistern_series cistern_series;

/// `name` is as for `cistern_open`. The series need not exist yet.
int cistern_series_open(const char* name, cistern_series** series);
/// `threads` and `unchecked` are as for `cistern_open_file_with`.
int cistern_series_open_with(const char* name, int threads, int unchecked, cistern_series** series);
int cistern_series_free(cistern_series* series);

/// As the collector's calls of these names.
int cistern_series_iterations(const cistern_series* series, int64_t** iterations, size_t* count);
int cistern_series_latest(const cistern_series* series, int64_t* iteration);
int cistern_series_wait_for_next(const cistern_series* series, int64_t after,
                                 double timeout_seconds, int64_t* iteration);
int cistern_series_open_iteration(const cistern_series* series, int64_t iteration,
                                  cistern_reader** reader);
int cistern_series_remove_iteration(const cistern_series* series, int64_t iteration);

/// The file that holds, or would hold, an iteration, as a text for `cistern_free`.
int cistern_series_file(const cistern_series* series, int64_t iteration, char** path);

#ifdef __cplusplus
}
#endif

#endif
