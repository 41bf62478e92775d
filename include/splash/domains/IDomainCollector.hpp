/// \file
/// Datasets that know their place in the simulated volume.
#pragma once

#include <splash/CollectionType.hpp>
#include <splash/Selection.hpp>
#include <splash/domains/DataContainer.hpp>
#include <splash/domains/Domain.hpp>
#include <splash/sdc_defines.hpp>

namespace splash {

class IDomainCollector {
public:
    enum DomDataClass {
        UndefinedType = 0,
        PolyType = 10,  ///< An unordered list that lies somewhere within its domain.
        GridType = 20   ///< One element per cell.
    };

    virtual ~IDomainCollector() = default;

    virtual Domain getGlobalDomain(int32_t id, const char* name) = 0;

    /// Its offset counts from the global domain's.
    virtual Domain getLocalDomain(int32_t id, const char* name) = 0;

    /// Reads what meets `domain`, which is in absolute coordinates. The caller deletes the result.
    ///
    /// Grid data gives one entry of exactly that domain, with zeros where nothing is stored. Poly
    /// data gives the whole of each piece, and with `lazyLoad` leaves the reading to
    /// `readDomainLazy`. `dataClass` is set unless it is NULL.
    virtual DataContainer* readDomain(int32_t id, const char* name, Domain domain,
                                      DomDataClass* dataClass, bool lazyLoad = false) = 0;

    /// Fills an entry of a lazy `readDomain`, even after its `freeData`.
    virtual void readDomainLazy(DomainData* domainData) = 0;

    /// Writes a dataset, and its domains as attributes. They are not checked.
    virtual void writeDomain(int32_t id, const CollectionType& type, uint32_t ndims,
                             Selection select, const char* name, Domain localDomain,
                             Domain globalDomain, DomDataClass dataClass, const void* buf) = 0;

    /// Appends Poly data, and writes the domains again.
    virtual void appendDomain(int32_t id, const CollectionType& type, size_t count,
                              const char* name, Domain localDomain, Domain globalDomain,
                              const void* buf) = 0;
    virtual void appendDomain(int32_t id, const CollectionType& type, size_t count, size_t offset,
                              size_t striding, const char* name, Domain localDomain,
                              Domain globalDomain, const void* buf) = 0;
};

}  // namespace splash
