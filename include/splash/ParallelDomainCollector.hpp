/// \file
/// Domains in one file per iteration.
#pragma once

#include <splash/ParallelDataCollector.hpp>
#include <splash/domains/IParallelDomainCollector.hpp>

namespace splash {

class ParallelDomainCollector : public IParallelDomainCollector, public ParallelDataCollector {
public:
    ParallelDomainCollector(MPI_Comm comm, MPI_Info info, Dimensions topology,
                            uint32_t maxFileHandles);
    ~ParallelDomainCollector() override;

    Domain getGlobalDomain(int32_t id, const char* name) override;
    Domain getLocalDomain(int32_t id, const char* name) override;

    /// Requests may differ by rank. One of size 0 counts as meeting the data.
    DataContainer* readDomain(int32_t id, const char* name, Domain domain, DomDataClass* dataClass,
                              bool lazyLoad = false) override;
    void readDomainLazy(DomainData* domainData) override;

    /// Derives the layout, as `write` does. `localDomain` has no effect.
    void writeDomain(int32_t id, const CollectionType& type, uint32_t ndims, Selection select,
                     const char* name, Domain localDomain, Domain globalDomain,
                     DomDataClass dataClass, const void* buf) override;
    void writeDomain(int32_t id, Dimensions globalSize, Dimensions globalOffset,
                     const CollectionType& type, uint32_t ndims, Selection select, const char* name,
                     Domain globalDomain, DomDataClass dataClass, const void* buf) override;

    void reserveDomain(int32_t id, Dimensions globalSize, uint32_t ndims,
                       const CollectionType& type, const char* name, Domain domain,
                       DomDataClass dataClass) override;
    void reserveDomain(int32_t id, Dimensions size, Dimensions* globalSize,
                       Dimensions* globalOffset, uint32_t ndims, const CollectionType& type,
                       const char* name, Domain domain, DomDataClass dataClass) override;

protected:
    // These have no parallel form, and throw.
    void appendDomain(int32_t id, const CollectionType& type, size_t count, const char* name,
                      Domain localDomain, Domain globalDomain, const void* buf) override;
    void appendDomain(int32_t id, const CollectionType& type, size_t count, size_t offset,
                      size_t striding, const char* name, Domain localDomain, Domain globalDomain,
                      const void* buf) override;
};

}  // namespace splash
