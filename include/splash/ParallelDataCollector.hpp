/// \file
/// One file per iteration, which all ranks share.
#pragma once

#include <splash/IParallelDataCollector.hpp>

#include <memory>

namespace cistern {
namespace classic {
class ParallelState;
}
}  // namespace cistern

namespace splash {

/// A base name stands for `<base>_<id>.h5`; a full name for one file with all iterations. A file is
/// opened by the first call that needs it.
class ParallelDataCollector : public IParallelDataCollector {
public:
    /// Collective. Duplicates `comm`, and takes `striping_factor` and `striping_unit` from `info`.
    /// The ranks fill `topology` with x fastest. Keeps at most `maxFileHandles` files open at once;
    /// 0 sets no bound.
    ParallelDataCollector(MPI_Comm comm, MPI_Info info, Dimensions topology,
                          uint32_t maxFileHandles);
    ParallelDataCollector(const ParallelDataCollector&) = delete;
    ParallelDataCollector& operator=(const ParallelDataCollector&) = delete;
    /// Collective. Finalizes, and reports a failure on standard error.
    ~ParallelDataCollector() override;

    /// Of `attr`, only `fileAccType` counts. It succeeds even if no file exists.
    void open(const char* filename, FileCreationAttr& attr) override;
    void close() override;
    void finalize() override;

    /// Local. These two look at the disk afresh, so files of earlier runs count. Iterations ascend;
    /// without any, the highest is -1.
    int32_t getMaxID() override;
    void getEntryIDs(int32_t* ids, size_t* count) override;
    /// Local. The constructor's topology.
    void getMPISize(Dimensions& mpiSize) override;
    void getEntriesForID(int32_t id, DCEntry* entries, size_t* count) override;

    void write(int32_t id, const CollectionType& type, uint32_t ndims, Selection select,
               const char* name, const void* buf) override;
    void write(int32_t id, Dimensions globalSize, Dimensions globalOffset,
               const CollectionType& type, uint32_t ndims, Selection select, const char* name,
               const void* buf) override;
    void reserve(int32_t id, Dimensions globalSize, uint32_t ndims, const CollectionType& type,
                 const char* name) override;
    void reserve(int32_t id, Dimensions size, Dimensions* globalSize, Dimensions* globalOffset,
                 uint32_t ndims, const CollectionType& type, const char* name) override;
    void append(int32_t id, Dimensions size, uint32_t ndims, Dimensions globalOffset,
                const char* name, const void* buf) override;

    /// The iteration's file stays, so the iteration is still listed.
    void remove(int32_t id) override;
    void remove(int32_t id, const char* name) override;

    /// Throws unless `srcID` equals `dstID`.
    void createReference(int32_t srcID, const char* srcName, int32_t dstID,
                         const char* dstName) override;

    /// \name Attributes
    /// If ranks write different values, rank 0's is stored, and until `close` each rank reads back
    /// its own. `mpiPosition` has no effect.
    /// \{
    AttributeInfo readGlobalAttributeInfo(int32_t id, const char* name,
                                          Dimensions* mpiPosition = nullptr) override;
    SPLASH_DEPRECATED("use readGlobalAttributeInfo, which checks the buffer")
    void readGlobalAttribute(int32_t id, const char* name, void* buf) override;
    void writeGlobalAttribute(int32_t id, const CollectionType& type, const char* name,
                              const void* buf) override;
    void writeGlobalAttribute(int32_t id, const CollectionType& type, const char* name,
                              uint32_t ndims, Dimensions dims, const void* buf) override;

    AttributeInfo readAttributeInfo(int32_t id, const char* dataName, const char* attrName,
                                    Dimensions* mpiPosition = nullptr) override;
    SPLASH_DEPRECATED("use readAttributeInfo, which checks the buffer")
    void readAttribute(int32_t id, const char* dataName, const char* attrName, void* buf,
                       Dimensions* mpiPosition = nullptr) override;
    void writeAttribute(int32_t id, const CollectionType& type, const char* dataName,
                        const char* attrName, const void* buf) override;
    void writeAttribute(int32_t id, const CollectionType& type, const char* dataName,
                        const char* attrName, uint32_t ndims, Dimensions dims,
                        const void* buf) override;
    /// \}

    void read(int32_t id, const char* name, Dimensions& sizeRead, void* buf) override;
    void read(int32_t id, const char* name, Dimensions dstBuffer, Dimensions dstOffset,
              Dimensions& sizeRead, void* buf) override;
    CollectionType* readMeta(int32_t id, const char* name, Dimensions dstBuffer,
                             Dimensions dstOffset, Dimensions& sizeRead) override;

    /// Reads a block, which may differ by rank. `sizeRead` becomes `localSize`.
    void read(int32_t id, Dimensions localSize, Dimensions globalOffset, const char* name,
              Dimensions& sizeRead, void* buf);

    /// The same, to `dstOffset` in a buffer of extents `dstBuffer`.
    void read(int32_t id, Dimensions localSize, Dimensions globalOffset, const char* name,
              Dimensions dstBuffer, Dimensions dstOffset, Dimensions& sizeRead, void* buf);

protected:
    /// For the library's own use.
    std::unique_ptr<cistern::classic::ParallelState> state_;

private:
    // These have no parallel form, and throw.
    void readGlobalAttribute(const char* name, void* buf,
                             Dimensions* mpiPosition = nullptr) override;
    void writeGlobalAttribute(const CollectionType& type, const char* name,
                              const void* buf) override;
    void writeGlobalAttribute(const CollectionType& type, const char* name, uint32_t ndims,
                              Dimensions dims, const void* buf) override;
    void append(int32_t id, const CollectionType& type, size_t count, const char* name,
                const void* buf) override;
    void append(int32_t id, const CollectionType& type, size_t count, size_t offset, size_t stride,
                const char* name, const void* buf) override;
    void createReference(int32_t srcID, const char* srcName, int32_t dstID, const char* dstName,
                         Dimensions count, Dimensions offset, Dimensions stride) override;
};

}  // namespace splash
