/// \file
/// What a domain collector adds when ranks share a file.
#pragma once

#include <splash/domains/IDomainCollector.hpp>

namespace splash {

/// Every call is collective. A file is a single piece, whose domain is the global one.
class IParallelDomainCollector : public IDomainCollector {
public:
    using IDomainCollector::writeDomain;

    /// Each rank stores its selection at `globalOffset`.
    virtual void writeDomain(int32_t id, Dimensions globalSize, Dimensions globalOffset,
                             const CollectionType& type, uint32_t ndims, Selection select,
                             const char* name, Domain globalDomain, DomDataClass dataClass,
                             const void* buf) = 0;

    /// Reserves a dataset for `append`, and writes its domain.
    virtual void reserveDomain(int32_t id, Dimensions globalSize, uint32_t ndims,
                               const CollectionType& type, const char* name, Domain domain,
                               DomDataClass dataClass) = 0;

    /// The same with a derived layout, which it returns. Either pointer may be NULL.
    virtual void reserveDomain(int32_t id, Dimensions size, Dimensions* globalSize,
                               Dimensions* globalOffset, uint32_t ndims, const CollectionType& type,
                               const char* name, Domain domain, DomDataClass dataClass) = 0;
};

}  // namespace splash
