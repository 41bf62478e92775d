/// \file
/// A table with a row of numbers for each step of a run.
///
/// Rows are buffered. They are written at the first `cistern_history_add` after 2 s, before every
/// commit of the collector, and when that closes.
#ifndef CISTERN_C_HISTORY_H
#define CISTERN_C_HISTORY_H

#include <cistern/c/collector.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cistern_history cistern_history;

/// Collective. Starts or continues a history: "energy" of the series "out/sim" is the file
/// out/sim.energy.h5.
int cistern_open_history(cistern_collector* collector, const char* name, cistern_history** history);

/// Local, and only the rows of rank 0 count. Adds a row with `values[k]` in the column
/// `columns[k]`. An `iteration` at or below the last one replaces the rows from there on.
///
/// A bad row or a failed write returns 0 here. The collector's next collective call returns its
/// error, on every rank.
int cistern_history_add(cistern_history* history, int64_t iteration, size_t count,
                        const char* const* columns, const double* values);

/// Local. Stands for the adding of a bad row, with this text for its usage error.
int cistern_history_reject(cistern_history* history, const char* reason);

/// Local. The rows stay with the collector.
int cistern_history_free(cistern_history* history);

#ifdef __cplusplus
}
#endif

#endif
