/// \file
/// Where a rank's data goes in a dataset, and where it lies in the rank's memory.
///
/// The numbers of a block are checked by the call that uses it. If a function here fails, its block
/// is not null, which would mean "joined", but keeps the error: a collective call that uses it
/// fails on all ranks. Release it like any other.
#ifndef CISTERN_C_BLOCK_H
#define CISTERN_C_BLOCK_H

#include <cistern/c/base.h>

#ifdef __cplusplus
extern "C" {
#endif

/// One rank's part of a dataset. It may be used any number of times. Where a call takes a block,
/// null stands for all of the data: as one axis in rank order for a write, and the whole dataset
/// for a read.
typedef struct cistern_block cistern_block;

/// Blocks follow each other along axis 0, in rank order, then call order. The other axes agree.
int cistern_joined(int axes, const int64_t* shape, cistern_block** block);

/// The ranks form the process grid `grid`, last axis fastest, as `MPI_Cart_create` numbers them.
/// The dataset's size and the offsets follow from all ranks' shapes, which may be uneven.
int cistern_tiled(int axes, const int64_t* grid, const int64_t* shape, cistern_block** block);

/// An explicit place in a dataset of shape `global`. Blocks must not overlap unless they are
/// shared; what none covers reads as zero.
int cistern_placed(int axes, const int64_t* global, const int64_t* offset, const int64_t* shape,
                   cistern_block** block);

/// Row `k` of the data is row `ids[k]` of a dataset of `rows` rows, each of `row_shape`. The first
/// collective use works out which rank sends what to which, so keep the block for later ones.
int cistern_indexed(int64_t rows, size_t count, const int64_t* ids, int row_axes,
                    const int64_t* row_shape, cistern_block** block);

/// The one element of a dataset without axes. One rank is enough; the others give a count of 0.
int cistern_scalar(cistern_block** block);

/// A new block with the ids and the route of the indexed block `rows`, for rows of another shape.
int cistern_rows_of(const cistern_block* rows, int row_axes, const int64_t* row_shape,
                    cistern_block** block);

/// Gives a tiled block this rank's coordinates on the grid, for codes that number ranks otherwise.
int cistern_block_at(cistern_block* block, int axes, const int64_t* coordinates);

/// The block is part of a larger buffer, as with ghost cells: its element `i` is at
/// `start + i * stride`. All three count elements. A null `stride` is 1 on every axis.
int cistern_block_within(cistern_block* block, int axes, const int64_t* buffer,
                         const int64_t* start, const int64_t* stride);

/// The block's elements count as one axis, so that unequal patches can join one dataset.
int cistern_block_flatten(cistern_block* block);

/// This indexed or placed block may have elements in common with others of its round, as with nodes
/// or faces that several ranks have, if those are shared too. The lowest rank's value counts.
int cistern_block_share(cistern_block* block);

/// The ids of this indexed block index `axis`, in memory and in the file. Its row shape gives the
/// other axes.
int cistern_block_along(cistern_block* block, int axis);

int cistern_block_free(cistern_block* block);

#ifdef __cplusplus
}
#endif

#endif
