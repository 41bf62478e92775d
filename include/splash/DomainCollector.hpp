/// \file
/// Domains in one file per process.
#pragma once

#include <splash/SerialDataCollector.hpp>
#include <splash/domains/IDomainCollector.hpp>

namespace splash {

/// Each file holds one piece of a domain. `FAT_READ` sees one piece and `FAT_READ_MERGED` all of
/// them; domains cannot be read in the other modes.
class DomainCollector : public IDomainCollector, public SerialDataCollector {
public:
    DomainCollector(uint32_t maxFileHandles);  // NOLINT(*-explicit-*)
    ~DomainCollector() override;

    /// Of a merged set, from the last file.
    Domain getGlobalDomain(int32_t id, const char* name) override;
    /// Of a merged set, from the file at (0,0,0).
    Domain getLocalDomain(int32_t id, const char* name) override;

    /// Poly entries ascend by offset, x fastest.
    DataContainer* readDomain(int32_t id, const char* name, Domain domain, DomDataClass* dataClass,
                              bool lazyLoad = false) override;
    void readDomainLazy(DomainData* domainData) override;

    void writeDomain(int32_t id, const CollectionType& type, uint32_t ndims, Selection select,
                     const char* name, Domain localDomain, Domain globalDomain,
                     DomDataClass dataClass, const void* buf) override;
    void appendDomain(int32_t id, const CollectionType& type, size_t count, const char* name,
                      Domain localDomain, Domain globalDomain, const void* buf) override;
    void appendDomain(int32_t id, const CollectionType& type, size_t count, size_t offset,
                      size_t striding, const char* name, Domain localDomain, Domain globalDomain,
                      const void* buf) override;
};

}  // namespace splash
