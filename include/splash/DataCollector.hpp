/// \file
/// What the serial and the parallel collector have in common.
#pragma once

#include <splash/AttributeInfo.hpp>
#include <splash/CollectionType.hpp>
#include <splash/DCException.hpp>
#include <splash/Dimensions.hpp>
#include <splash/Selection.hpp>
#include <splash/core/macros.hpp>
#include <splash/sdc_defines.hpp>

namespace splash {

/// Writes and reads datasets and attributes, by iteration (`id`) and name.
///
/// A call throws `DCException` for a bad argument, a missing object, or a mode that does not permit
/// it. The collector then stays open and usable. `ndims` is 1 to 3.
class DataCollector {
public:
    enum FileAccType {
        FAT_CREATE,       ///< Truncates. Data cannot be read back.
        FAT_READ,         ///< Reads one file.
        FAT_READ_MERGED,  ///< Reads a set of serial files.
        FAT_WRITE         ///< Reads and writes, and creates what is missing.
    };

    typedef struct _FileCreationAttr {
        _FileCreationAttr()
            : fileAccType(FAT_CREATE), mpiPosition(0, 0, 0), enableCompression(false) {}

        FileAccType fileAccType;
        Dimensions mpiSize;
        Dimensions mpiPosition;
        bool enableCompression;
    } FileCreationAttr;

    typedef struct _DCEntry {
        std::string name;
        CollectionType* colType;  ///< The caller deletes it.
    } DCEntry;

    static void initFileCreationAttr(FileCreationAttr& attr) { attr = FileCreationAttr(); }

    virtual ~DataCollector() = default;

    /// `filename` is a base, or a full name that ends in `.h5`. After a failure it stays closed.
    virtual void open(const char* filename, FileCreationAttr& attr) = 0;

    /// Commits the files: only now do others see the changes. Does nothing if it is closed.
    virtual void close() = 0;

    virtual int32_t getMaxID() = 0;
    virtual void getMPISize(Dimensions& mpiSize) = 0;

    /// Either pointer may be NULL. The caller sizes `ids` by an earlier call's `count`.
    virtual void getEntryIDs(int32_t* ids, size_t* count) = 0;

    /// The same for an iteration's datasets: depth first, each group in byte order of names.
    virtual void getEntriesForID(int32_t id, DCEntry* entries, size_t* count) = 0;

    /// Makes a dataset of size `select.count` in place of any object of that name. Without `buf`
    /// it reads as zeros.
    virtual void write(int32_t id, const CollectionType& type, uint32_t ndims, Selection select,
                       const char* name, const void* buf) = 0;

    /// Adds `buf[offset + i * stride]`, for `i` below `count`, to the end of a dataset of one axis,
    /// which is created if it is missing. Throws for one that `write` has filled.
    virtual void append(int32_t id, const CollectionType& type, size_t count, const char* name,
                        const void* buf) = 0;
    virtual void append(int32_t id, const CollectionType& type, size_t count, size_t offset,
                        size_t stride, const char* name, const void* buf) = 0;

    /// Unlinks an iteration, or a dataset or group in it.
    virtual void remove(int32_t id) = 0;
    virtual void remove(int32_t id, const char* name) = 0;

    /// Refers to a dataset of the same file, or to a region of it. Reads follow the reference.
    virtual void createReference(int32_t srcID, const char* srcName, int32_t dstID,
                                 const char* dstName) = 0;
    virtual void createReference(int32_t srcID, const char* srcName, int32_t dstID,
                                 const char* dstName, Dimensions count, Dimensions offset,
                                 Dimensions stride) = 0;

    /// \name Attributes of the file
    /// `mpiPosition` picks a file of a merged set. Writing replaces value, type and shape.
    /// \{
    virtual AttributeInfo readGlobalAttributeInfo(int32_t id, const char* name,
                                                  Dimensions* mpiPosition = nullptr) = 0;
    SPLASH_DEPRECATED("use readGlobalAttributeInfo, which checks the buffer")
    virtual void readGlobalAttribute(const char* name, void* buf,
                                     Dimensions* mpiPosition = nullptr) = 0;
    virtual void writeGlobalAttribute(const CollectionType& type, const char* name,
                                      const void* buf) = 0;
    virtual void writeGlobalAttribute(const CollectionType& type, const char* name, uint32_t ndims,
                                      Dimensions dims, const void* buf) = 0;
    /// \}

    /// \name Attributes of a dataset or a group
    /// A NULL `dataName` stands for the iteration. Writing to an unknown one creates a group.
    /// \{
    virtual AttributeInfo readAttributeInfo(int32_t id, const char* dataName, const char* attrName,
                                            Dimensions* mpiPosition = nullptr) = 0;
    SPLASH_DEPRECATED("use readAttributeInfo, which checks the buffer")
    virtual void readAttribute(int32_t id, const char* dataName, const char* attrName, void* buf,
                               Dimensions* mpiPosition = nullptr) = 0;
    virtual void writeAttribute(int32_t id, const CollectionType& type, const char* dataName,
                                const char* attrName, const void* buf) = 0;
    virtual void writeAttribute(int32_t id, const CollectionType& type, const char* dataName,
                                const char* attrName, uint32_t ndims, Dimensions dims,
                                const void* buf) = 0;
    /// \}

    /// Reads a whole dataset as its stored type, in this machine's byte order. Without `buf` only
    /// `sizeRead` is set. An empty dataset reports (1,1,1) and leaves the buffer alone.
    virtual void read(int32_t id, const char* name, Dimensions& sizeRead, void* buf) = 0;

    /// The same, to `dstOffset` in a buffer of extents `dstBuffer`, whose rest is untouched.
    virtual void read(int32_t id, const char* name, Dimensions dstBuffer, Dimensions dstOffset,
                      Dimensions& sizeRead, void* buf) = 0;

    /// Sets a dataset's size and returns its type, which the caller deletes. `dstBuffer` and
    /// `dstOffset` have no effect.
    virtual CollectionType* readMeta(int32_t id, const char* name, Dimensions dstBuffer,
                                     Dimensions dstOffset, Dimensions& sizeRead) = 0;
};

}  // namespace splash
