/// \file
/// What a collector adds when ranks share a file.
#pragma once

#include <splash/DataCollector.hpp>
#include <splash/pdc_defines.hpp>

#include <mpi.h>

namespace splash {

/// Every call is collective, with the same iteration, names, type and global size on all ranks,
/// except `append`, `getMaxID`, `getEntryIDs` and `getMPISize`. A bad argument on one rank, or a
/// disagreement, is a `DCException` on all. Any rank may take part with no elements.
class IParallelDataCollector : public DataCollector {
public:
    using DataCollector::append;
    using DataCollector::readGlobalAttribute;
    using DataCollector::write;
    using DataCollector::writeGlobalAttribute;

    /// Derives the layout from all ranks' `select.count`. With one axis the blocks are joined in
    /// rank order; with more they form a rectilinear grid over the topology.
    void write(int32_t id, const CollectionType& type, uint32_t ndims, Selection select,
               const char* name, const void* buf) override = 0;

    /// Each rank stores its selection at `globalOffset`. Blocks must not overlap, unless they are
    /// the same block with the same values. What none covers reads as zero.
    virtual void write(int32_t id, Dimensions globalSize, Dimensions globalOffset,
                       const CollectionType& type, uint32_t ndims, Selection select,
                       const char* name, const void* buf) = 0;

    /// Makes a dataset of zeros, for `append` to fill.
    virtual void reserve(int32_t id, Dimensions globalSize, uint32_t ndims,
                         const CollectionType& type, const char* name) = 0;

    /// The same with a derived layout, which it returns. Either pointer may be NULL.
    virtual void reserve(int32_t id, Dimensions size, Dimensions* globalSize,
                         Dimensions* globalOffset, uint32_t ndims, const CollectionType& type,
                         const char* name) = 0;

    /// Independent. Stores a dense block in a dataset, which does not grow. Its file must still be
    /// open from a collective call.
    virtual void append(int32_t id, Dimensions size, uint32_t ndims, Dimensions globalOffset,
                        const char* name, const void* buf) = 0;

    /// \name Attributes of an iteration's file
    /// \{
    SPLASH_DEPRECATED("use readGlobalAttributeInfo, which checks the buffer")
    virtual void readGlobalAttribute(int32_t id, const char* name, void* buf) = 0;
    virtual void writeGlobalAttribute(int32_t id, const CollectionType& type, const char* name,
                                      const void* buf) = 0;
    virtual void writeGlobalAttribute(int32_t id, const CollectionType& type, const char* name,
                                      uint32_t ndims, Dimensions dims, const void* buf) = 0;
    /// \}

    /// Closes, and frees all that belongs to MPI. May be repeated. It, or the destructor, must run
    /// before `MPI_Finalize`.
    virtual void finalize() = 0;
};

}  // namespace splash
