/// \file
/// A C++11 program with the habits of those written for libSplash. It pins the signatures, and
/// keeps types and collectors alive before `MPI_Init` and after `MPI_Finalize`.

#include "splash/splash.h"

#include <memory>
#include <type_traits>

using namespace splash;

// Programs have these names for themselves.
namespace detail {}
struct Session {};
int generateCollectionType = 0;

namespace {

typedef Dimensions Dim;
typedef const CollectionType& CT;
typedef const char* Str;
typedef const void* In;
typedef IDomainCollector::DomDataClass Class;

/// Compiles only if the class has a public member of exactly that signature.
template <class Collector, class Signature>
void has(Signature Collector::* /*member*/) {}

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

template <class C>
void pinDataCollector() {
    has<C, void(Str, DataCollector::FileCreationAttr&)>(&C::open);
    has<C, void()>(&C::close);
    has<C, int32_t()>(&C::getMaxID);
    has<C, void(Dim&)>(&C::getMPISize);
    has<C, void(int32_t*, size_t*)>(&C::getEntryIDs);
    has<C, void(int32_t, DataCollector::DCEntry*, size_t*)>(&C::getEntriesForID);
    has<C, void(int32_t, CT, uint32_t, Selection, Str, In)>(&C::write);
    has<C, void(int32_t)>(&C::remove);
    has<C, void(int32_t, Str)>(&C::remove);
    has<C, void(int32_t, Str, int32_t, Str)>(&C::createReference);
    has<C, AttributeInfo(int32_t, Str, Dim*)>(&C::readGlobalAttributeInfo);
    has<C, AttributeInfo(int32_t, Str, Str, Dim*)>(&C::readAttributeInfo);
    has<C, void(int32_t, Str, Str, void*, Dim*)>(&C::readAttribute);
    has<C, void(int32_t, CT, Str, Str, In)>(&C::writeAttribute);
    has<C, void(int32_t, CT, Str, Str, uint32_t, Dim, In)>(&C::writeAttribute);
    has<C, void(int32_t, Str, Dim&, void*)>(&C::read);
    has<C, void(int32_t, Str, Dim, Dim, Dim&, void*)>(&C::read);
    has<C, CollectionType*(int32_t, Str, Dim, Dim, Dim&)>(&C::readMeta);
}

template <class C>
void pinSerial() {
    pinDataCollector<C>();
    has<C, void(int32_t, CT, size_t, Str, In)>(&C::append);
    has<C, void(int32_t, CT, size_t, size_t, size_t, Str, In)>(&C::append);
    has<C, void(int32_t, Str, int32_t, Str, Dim, Dim, Dim)>(&C::createReference);
    has<C, void(Str, void*, Dim*)>(&C::readGlobalAttribute);
    has<C, void(CT, Str, In)>(&C::writeGlobalAttribute);
    has<C, void(CT, Str, uint32_t, Dim, In)>(&C::writeGlobalAttribute);
}

template <class C>
void pinParallel() {
    has<C, void(int32_t, Dim, Dim, CT, uint32_t, Selection, Str, In)>(&C::write);
    has<C, void(int32_t, Dim, uint32_t, CT, Str)>(&C::reserve);
    has<C, void(int32_t, Dim, Dim*, Dim*, uint32_t, CT, Str)>(&C::reserve);
    has<C, void(int32_t, Dim, uint32_t, Dim, Str, In)>(&C::append);
    has<C, void(int32_t, Str, void*)>(&C::readGlobalAttribute);
    has<C, void(int32_t, CT, Str, In)>(&C::writeGlobalAttribute);
    has<C, void(int32_t, CT, Str, uint32_t, Dim, In)>(&C::writeGlobalAttribute);
    has<C, void()>(&C::finalize);
}

template <class C>
void pinDomains() {
    has<C, Domain(int32_t, Str)>(&C::getGlobalDomain);
    has<C, Domain(int32_t, Str)>(&C::getLocalDomain);
    has<C, DataContainer*(int32_t, Str, Domain, Class*, bool)>(&C::readDomain);
    has<C, void(DomainData*)>(&C::readDomainLazy);
    has<C, void(int32_t, CT, uint32_t, Selection, Str, Domain, Domain, Class, In)>(&C::writeDomain);
}

template <class C>
void pinSerialDomains() {
    pinDomains<C>();
    has<C, void(int32_t, CT, size_t, Str, Domain, Domain, In)>(&C::appendDomain);
    has<C, void(int32_t, CT, size_t, size_t, size_t, Str, Domain, Domain, In)>(&C::appendDomain);
}

template <class C>
void pinParallelDomains() {
    has<C, void(int32_t, Dim, Dim, CT, uint32_t, Selection, Str, Domain, Class, In)>(
        &C::writeDomain);
    has<C, void(int32_t, Dim, uint32_t, CT, Str, Domain, Class)>(&C::reserveDomain);
    has<C, void(int32_t, Dim, Dim*, Dim*, uint32_t, CT, Str, Domain, Class)>(&C::reserveDomain);
}

void pinSignatures() {
    typedef ParallelDataCollector Parallel;
    pinSerial<DataCollector>();
    pinSerial<SerialDataCollector>();
    pinDataCollector<Parallel>();
    pinParallel<IParallelDataCollector>();
    pinParallel<Parallel>();
    has<Parallel, void(int32_t, Dim, Dim, Str, Dim&, void*)>(&Parallel::read);
    has<Parallel, void(int32_t, Dim, Dim, Str, Dim, Dim, Dim&, void*)>(&Parallel::read);
    pinSerialDomains<IDomainCollector>();
    pinSerialDomains<DomainCollector>();
    pinDomains<ParallelDomainCollector>();
    pinParallelDomains<IParallelDomainCollector>();
    pinParallelDomains<ParallelDomainCollector>();
}

// NOLINTBEGIN(misc-redundant-expression)
static_assert(sizeof(Dim) == 24 && std::is_trivially_copyable<Dim>::value, "a raw buffer");
static_assert(std::is_convertible<Dim, Selection>::value, "implicit");
static_assert(!std::is_default_constructible<Selection>::value, "needs a size");
static_assert(!std::is_default_constructible<AttributeInfo>::value, "needs an attribute");
static_assert(!std::is_same<ColTypeInt, ColTypeInt32>::value, "distinct classes");
static_assert(!std::is_base_of<DataCollector, IDomainCollector>::value, "separate interfaces");
static_assert(std::has_virtual_destructor<IDomainCollector>::value, "deleted through the base");
static_assert(!std::is_copy_constructible<DomainData>::value &&
                  !std::is_copy_constructible<DataContainer>::value &&
                  !std::is_copy_constructible<DomainCollector>::value &&
                  !std::is_copy_constructible<ParallelDomainCollector>::value,
              "no second owner");
static_assert(DataCollector::FAT_CREATE == 0 && DataCollector::FAT_READ == 1 &&
                  DataCollector::FAT_READ_MERGED == 2 && DataCollector::FAT_WRITE == 3,
              "modes");
static_assert(SPLASH_VERSION_MAJOR == 1 && SPLASH_VERSION_MINOR == 7 && SPLASH_VERSION_PATCH == 0 &&
                  SPLASH_SUPPORTED_SERIAL == 1 && SPLASH_SUPPORTED_PARALLEL == 1 &&
                  DSP_DIM_MAX == 3,
              "version");
// NOLINTEND(misc-redundant-expression)

#ifdef TOO_MANY_MEMBERS
TYPE_COMPOUND(Seven, H5T_NATIVE_INT, int, 7)
#endif

const ColTypeDim early;  // NOLINT(*-throwing-static-initialization): made before MPI_Init.

void expect(bool holds, Str what) {
    if (!holds) {
        printf("expected %s\n", what);
        exit(1);
    }
}

void checkMacros() {
    unsigned major = 0;
    unsigned minor = 0;
    unsigned release = 0;
    H5get_libversion(&major, &minor, &release);
    std::ostringstream version;
    version << "HDF5 " << major << '.' << minor << '.' << release;
    expect(version.str() == "HDF5 " SPLASH_HDF5_VERSION, "the version of HDF5");
    expect(
        strcmp(SDC_GROUP_ITERATION " " SDC_ATTR_DIM_LOCAL " " SDC_ATTR_DIM_GLOBAL
                                   " " SDC_ATTR_GRID_SIZE " " SDC_ATTR_SIZE " " PDC_ATTR_APPEND
                                   " " DOMCOL_ATTR_ELEMENTS " " PDC_GROUP_CUSTOM,
               "iteration dim_local dim_global grid_size client_size pdc_fillsize _elements /") ==
            0,
        "the names that no file holds");
}

}  // namespace

int main(int argc, char** argv) {
    pinSignatures();
    checkMacros();
    MPI_Init(&argc, &argv);
    const ColTypeString late(4);

    DataCollector::FileCreationAttr attr;
    ParallelDomainCollector finalized(MPI_COMM_WORLD, MPI_INFO_NULL, Dim(2, 1, 1), 0);
    ParallelDomainCollector forgotten(MPI_COMM_WORLD, MPI_INFO_NULL, Dim(2, 1, 1), 0);
    finalized.open("finalized", attr);
    forgotten.open("forgotten", attr);
    const Dim value(1, 2, 3);
    finalized.write(0, early, 1, Dim(), "a", &value);
    forgotten.write(0, early, 1, Dim(), "a", &value);
    finalized.writeAttribute(0, late, "a", "text", "four");
    SPLASH_UNUSED const AttributeInfo kept = finalized.readAttributeInfo(0, "a", "text");
    finalized.finalize();
    MPI_Finalize();

    attr.fileAccType = DataCollector::FAT_READ;
    for (Str name : {"finalized_0.h5", "forgotten_0.h5"}) {
        const std::unique_ptr<DataCollector> reader(new SerialDataCollector(1));
        reader->open(name, attr);
        std::vector<Dim> values(2);
        Dim size;
        reader->read(0, "a", size, values.data());
        expect(values[0] == value && values[1] == value, name);
    }
    return 0;
}
