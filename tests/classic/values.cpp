/// \file
/// The value classes and the element types. A case's suffix names the libSplash fault it excludes.

#include "classic/placement.hpp"
#include "classic/support.hpp"
#include "hdf5/handle.hpp"

#include <splash/basetypes/generateCollectionType.hpp>

#include <bit>
#include <random>

using namespace test::classic;
using cistern::h5::Datatype;

namespace {

TYPE_ATOMIC(Short, H5T_NATIVE_SHORT, short)
TYPE_ARRAY(Seven, H5T_NATIVE_DOUBLE, double, 7);
TYPE_COMPOUND(Six, H5T_NATIVE_FLOAT, float, 6)

template <class Type>
void check_type(const std::string& name, std::size_t bytes, hid_t expected,
                const std::string& found = "") {
    const Type type;
    BOOST_TEST(type.toString() == name);
    BOOST_TEST(type.getSize() == bytes);
    BOOST_TEST(H5Tequal(type.getDataType(), expected) > 0, name);
    const std::unique_ptr<CollectionType> made(Type::genType(expected));
    BOOST_TEST(dynamic_cast<Type*>(made.get()) != nullptr, name);
    BOOST_TEST(name_of(Type::genType(H5T_NATIVE_OPAQUE)) == "NULL");
    BOOST_TEST(name_of(generateCollectionType(expected)) == (found.empty() ? name : found));
}

Datatype array_of(hid_t element, hsize_t count) {
    return Datatype(H5Tarray_create2(element, 1, &count));
}

Datatype compound_of(hid_t member, const std::string& names) {
    const std::size_t bytes = H5Tget_size(member);
    Datatype type(H5Tcreate(H5T_COMPOUND, names.size() * bytes));
    for (std::size_t i = 0; i < names.size(); ++i) {
        H5Tinsert(type, names.substr(i, 1).c_str(), i * bytes, member);
    }
    return type;
}

Datatype enum_of(const Names& names) {
    Datatype type(H5Tenum_create(H5T_NATIVE_INT8));
    for (const std::string& name : names) {
        const auto value = static_cast<std::int8_t>(name == "TRUE" ? 1 : name == "FALSE" ? 0 : 2);
        H5Tenum_insert(type, name.c_str(), &value);
    }
    return type;
}

template <class Compound, class Array>
void check_vectors(const std::string& base, hid_t element, std::size_t count) {
    const std::string name = base + std::to_string(count);
    const std::size_t bytes = count * H5Tget_size(element);
    check_type<Compound>(name, bytes, compound_of(element, std::string("xyzu", count)));
    check_type<Array>(name + "Array", bytes, array_of(element, count));
}

DomainData* entry_at(const Dimensions& offset, const Dimensions& size, hsize_t count = 1) {
    return new DomainData(Domain(offset, size), line(count), sizeof(int), DCDT_INT32);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(values)

BOOST_AUTO_TEST_CASE(dimensions_are_three_numbers) {
    Dimensions d(6, 4, 2);
    BOOST_TEST(Dimensions() == Dimensions(1, 1, 1));
    BOOST_TEST(d.toString() == "(6,4,2)");
    BOOST_TEST(d + Dimensions(1, 2, 3) == Dimensions(7, 6, 5));
    BOOST_TEST(d - Dimensions(1, 2, 3) == Dimensions(5, 2, ~hsize_t{0}));
    BOOST_TEST(d * Dimensions(1, 2, 3) == Dimensions(6, 8, 6));
    BOOST_TEST(d / Dimensions(4, 2, 3) == Dimensions(1, 2, 0));
    BOOST_TEST((d += Dimensions()) == Dimensions(7, 5, 3));
    BOOST_TEST((d -= Dimensions()) == Dimensions(6, 4, 2));
    BOOST_TEST(d != Dimensions(6, 4, 3));
    BOOST_TEST(d.getScalarSize() == 48U);
    BOOST_TEST(Dimensions::getSize() == 24U);
    BOOST_TEST(static_cast<void*>(d.getPointer()) == static_cast<void*>(&d));

    for (const std::uint32_t ndims : {0U, 1U, 4U, 2U, 3U}) {
        d.swapDims(ndims);
    }
    BOOST_TEST(d == Dimensions(2, 6, 4));
    BOOST_TEST(d.getDims() == 3U);
    d.set(1, 5, 1);
    BOOST_TEST(d.getDims() == 2U);
    d[1] = 1;
    BOOST_TEST(d.getDims() == 1U);
    d.set(zero);
    BOOST_TEST(d.getDims() == 3U);
}

BOOST_AUTO_TEST_CASE(selections_fill_in_what_is_left_out) {
    const Selection whole = Dimensions(4, 5, 6);
    BOOST_TEST(whole.toString() == "{size=(4,5,6), count=(4,5,6), offset=(0,0,0), stride=(1,1,1)}");
    BOOST_TEST(Selection({4, 5, 6}, {1, 2, 3}, {0, 1, 2}).stride == Dimensions());
    Selection part({4, 5, 6}, {1, 2, 3}, {0, 1, 2}, {3, 2, 1});
    part.swapDims(3);
    BOOST_TEST(part.toString() == "{size=(6,5,4), count=(3,2,1), offset=(2,1,0), stride=(1,2,3)}");
}

BOOST_AUTO_TEST_CASE(exceptions_keep_their_text) {
    BOOST_TEST(std::runtime_error(DCException("a")).what() == std::string("a"));
    BOOST_TEST(DCException(std::string("b")).what() == std::string("b"));
}

BOOST_AUTO_TEST_CASE(every_type_has_its_name_size_and_hdf5_type) {
    check_type<ColTypeFloat>("Float", 4, H5T_NATIVE_FLOAT);
    check_type<ColTypeDouble>("Double", 8, H5T_NATIVE_DOUBLE);
    check_type<ColTypeInt>("Int", 4, H5T_NATIVE_INT, "Int32");
    check_type<ColTypeChar>("Char", 1, H5T_NATIVE_CHAR, std::is_signed_v<char> ? "Int8" : "UInt8");
    check_type<ColTypeInt8>("Int8", 1, H5T_STD_I8LE);
    check_type<ColTypeInt16>("Int16", 2, H5T_STD_I16LE);
    check_type<ColTypeInt32>("Int32", 4, H5T_STD_I32LE);
    check_type<ColTypeInt64>("Int64", 8, H5T_STD_I64LE);
    check_type<ColTypeUInt8>("UInt8", 1, H5T_STD_U8LE);
    check_type<ColTypeUInt16>("UInt16", 2, H5T_STD_U16LE);
    check_type<ColTypeUInt32>("UInt32", 4, H5T_STD_U32LE);
    check_type<ColTypeUInt64>("UInt64", 8, H5T_STD_U64LE);
    check_vectors<ColTypeFloat2, ColTypeFloat2Array>("Float", H5T_NATIVE_FLOAT, 2);
    check_vectors<ColTypeFloat3, ColTypeFloat3Array>("Float", H5T_NATIVE_FLOAT, 3);
    check_vectors<ColTypeFloat4, ColTypeFloat4Array>("Float", H5T_NATIVE_FLOAT, 4);
    check_vectors<ColTypeDouble2, ColTypeDouble2Array>("Double", H5T_NATIVE_DOUBLE, 2);
    check_vectors<ColTypeDouble3, ColTypeDouble3Array>("Double", H5T_NATIVE_DOUBLE, 3);
    check_vectors<ColTypeDouble4, ColTypeDouble4Array>("Double", H5T_NATIVE_DOUBLE, 4);
    check_vectors<ColTypeInt2, ColTypeInt2Array>("Int", H5T_NATIVE_INT, 2);
    check_vectors<ColTypeInt3, ColTypeInt3Array>("Int", H5T_NATIVE_INT, 3);
    check_vectors<ColTypeInt4, ColTypeInt4Array>("Int", H5T_NATIVE_INT, 4);
    check_type<ColTypeBool>("Bool", 1, enum_of({"TRUE", "FALSE"}));
    check_type<ColTypeDim>("Dim", 24, compound_of(H5T_NATIVE_HSIZE, "xyz"));
    check_type<ColTypeDimArray>("DimArray", 24, array_of(H5T_NATIVE_HSIZE, 3));

    const ColTypeUnknown unknown;
    BOOST_TEST(unknown.getDataType() == -1);
    BOOST_TEST(unknown.getSize() == 0U);
    BOOST_TEST(name_of(generateCollectionType(-1)) == "Unknown");
}

BOOST_AUTO_TEST_CASE(macros_define_types_that_the_search_does_not_know) {
    check_type<ColTypeShort>("Short", 2, H5T_NATIVE_SHORT, "Int16");
    check_type<ColTypeSevenArray>("SevenArray", 56, array_of(H5T_NATIVE_DOUBLE, 7), "Unknown");
    check_type<ColTypeSix>("Six", 24, compound_of(H5T_NATIVE_FLOAT, "xyzuvw"), "Unknown");

    const Datatype own = array_of(H5T_NATIVE_INT, 5);
    static const hid_t own_id = own;
    TYPE_ATOMIC(Borrowed, own_id, int)
    BOOST_TEST(ColTypeBorrowed().getDataType() == own_id);
    BOOST_TEST(name_of(ColTypeBorrowed::genType(own_id)) == "Borrowed");
    BOOST_TEST(H5Iis_valid(own_id) > 0);
}

BOOST_AUTO_TEST_CASE(strings_are_fixed_or_variable) {
    const ColTypeString variable;
    BOOST_TEST((variable.isVariableLength() && variable.isNullTerminated()));
    BOOST_TEST(variable.getSize() == sizeof(char*));
    BOOST_TEST(name_of(generateCollectionType(variable.getDataType())) == "VLString");

    const ColTypeString fixed(5);
    BOOST_TEST((!fixed.isVariableLength() && fixed.isNullTerminated()));
    BOOST_TEST(fixed.toString() == "String");
    BOOST_TEST(fixed.getSize() == 5U);
    BOOST_TEST(H5Tget_size(fixed.getDataType()) == 6U);
    BOOST_TEST(H5Tget_cset(fixed.getDataType()) == H5T_CSET_ASCII);

    const Datatype padded(H5Tcopy(fixed.getDataType()));
    H5Tset_strpad(padded, H5T_STR_NULLPAD);
    const std::unique_ptr<CollectionType> found(ColTypeString::genType(padded));
    BOOST_TEST(found->getSize() == 6U);
    BOOST_TEST(H5Tequal(found->getDataType(), padded) > 0);
    BOOST_TEST(name_of(ColTypeString::genType(H5T_NATIVE_CHAR)) == "NULL");
}

BOOST_AUTO_TEST_CASE(a_match_compares_all_members) {
    const auto found = [](hid_t type) { return name_of(generateCollectionType(type)); };
    BOOST_TEST(found(compound_of(H5T_NATIVE_FLOAT, "xab")) == "Unknown");
    BOOST_TEST(found(compound_of(H5T_NATIVE_FLOAT, "yxz")) == "Unknown");
    BOOST_TEST(found(compound_of(H5T_NATIVE_INT64, "xyz")) == "Unknown");
    BOOST_TEST(found(compound_of(H5T_IEEE_F64BE, "xyz")) == "Double3");
    BOOST_TEST(found(H5T_STD_I16BE) == "Int16");
    BOOST_TEST(found(enum_of({"FALSE", "TRUE"})) == "Bool");
    BOOST_TEST(found(enum_of({"FALSE", "TRUE", "MAYBE"})) == "Unknown");
    BOOST_TEST(found(enum_of({"TRUE", "OFF"})) == "Unknown");
}

BOOST_AUTO_TEST_CASE(types_copy_safely) {
    hid_t id = -1;
    {
        auto original = std::make_unique<ColTypeFloat3>();
        ColTypeFloat3 assigned;
        assigned = ColTypeFloat3(*original);
        original.reset();
        id = assigned.getDataType();
        BOOST_TEST(H5Tget_size(id) == 12U);

        ColTypeString text(3);
        text = ColTypeString(7);
        BOOST_TEST(text.getSize() == 7U);
    }
    BOOST_TEST(H5Iis_valid(id) == 0);
}

BOOST_AUTO_TEST_CASE(domains_are_boxes_and_an_empty_one_meets_nothing) {
    Domain box({1, 2, 3}, {4, 5, 1});
    BOOST_TEST(Domain() == Domain(zero, {}));
    BOOST_TEST(box.toString() == "(offset: (1,2,3), size: (4,5,1))");
    BOOST_TEST(box.getBack() == Dimensions(4, 6, 3));
    BOOST_TEST(box.getDims() == 2U);
    BOOST_TEST(Domain::testIntersection(box, Domain({4, 6, 3}, {})));
    BOOST_TEST(Domain::testIntersection(box, Domain({2, 2, 2}, {~hsize_t{0}, 9, 9})));
    BOOST_TEST(!Domain::testIntersection(box, Domain({5, 6, 3}, {})));
    BOOST_TEST(!Domain::testIntersection(box, Domain({4, 6, 4}, {})));
    BOOST_TEST(!Domain::testIntersection(box, Domain(zero, zero)));
    BOOST_TEST(!Domain::testIntersection(Domain({2, 3, 3}, {1, 0, 1}), box));
    box.getSize()[0] = 9;
    box.getOffset()[2] = 0;
    BOOST_TEST(box != Domain({1, 2, 3}, {9, 5, 1}));
    BOOST_TEST(box == Domain({1, 2, 0}, {9, 5, 1}));
}

BOOST_AUTO_TEST_CASE(domain_data_owns_its_buffer) {
    DomainData data(Domain({1, 2, 3}, {}), {2, 3, 1}, 8, DCDT_FLOAT64);
    BOOST_TEST(data.getElements() == Dimensions(2, 3, 1));
    BOOST_TEST((data.getData() != nullptr && data.getTypeSize() == 8 && data.getDataType() == 2));
    BOOST_TEST(data.getLoadingReference() == nullptr);
    data.setLoadingReference(10, 0, 4, "p", {}, zero, {2, 3, 1}, zero);
    BOOST_TEST(data.getLoadingReference()->name == "p");
    BOOST_TEST(data.getLoadingReference()->srcSize == Dimensions(2, 3, 1));
    data.freeData();
    BOOST_TEST(data.getData() == nullptr);

    Names formats;
    for (int type = DCDT_FLOAT32; type <= DCDT_UINT64; ++type) {
        formats.push_back(DomainData({}, {}, 8, static_cast<DCDataType>(type)).getFormatString());
    }
    BOOST_TEST(formats == Names({"%f", "%f", "%d", "%ld", "%u", "%lu"}));
    CHECK_REFUSED(DomainData({}, {}, 1, DCDT_UNKNOWN).getFormatString());
    CHECK_REFUSED(DomainData({}, {1ULL << 40U, 1ULL << 40U, 1}, 1, DCDT_UNKNOWN));
}

BOOST_AUTO_TEST_CASE(a_container_is_a_grid_of_entries) {
    DataContainer container;
    BOOST_TEST(Domain(container.getOffset(), container.getSize()) == Domain());
    CHECK_REFUSED(container.add(nullptr));
    const std::unique_ptr<DomainData> freed(entry_at(zero, {}));
    freed->freeData();
    CHECK_REFUSED(container.add(freed.get()));

    container.add(entry_at({14, 22, 0}, {2, 3, 1}, 2));
    container.add(entry_at({10, 20, 0}, {4, 2, 1}, 3));
    container.add(entry_at({14, 20, 0}, {2, 2, 1}));
    BOOST_TEST(container.getOffset() == Dimensions(10, 20, 0));
    BOOST_TEST(container.getSize() == Dimensions(6, 5, 1));
    BOOST_TEST(container.getBack() == Dimensions(15, 24, 0));
    BOOST_TEST(container.getNumSubdomains() == 3U);
    BOOST_TEST(container.getNumElements() == 6U);

    BOOST_TEST(container.get(0) == container.getIndex(1));
    BOOST_TEST(container.get(1, 0) == container.getIndex(2));
    BOOST_TEST(container.get(1, 1, 0) == container.getIndex(0));
    CHECK_REFUSED(container.get(2));
    CHECK_REFUSED(container.get(0, 1));
    CHECK_REFUSED(container.get(0, 0, 1));
    CHECK_REFUSED(container.getIndex(3));
    BOOST_TEST(container.getElement(4) == static_cast<int*>(container.getIndex(1)->getData()) + 2);
    BOOST_TEST(container.getElement(6) == nullptr);
}

BOOST_AUTO_TEST_CASE(chunks_are_powers_of_two_within_the_dataset) {
    std::mt19937_64 random(4);  // NOLINT(*-random-generator-seed)
    for (std::size_t round = 0; round < 3000; ++round) {
        cistern::layout::Decomposition whole;
        whole.shape = cistern::Shape::filled(1 + round % 3, 0);
        for (std::uint64_t& extent : whole.shape) {
            extent = 1 + random() % (2U << random() % 20);
        }
        const cistern::Shape chunk = cistern::classic::choose_chunk(whole, 4, false);
        bool is_right =
            chunk.elements() * 4 <= 4 << 20 &&
            chunk.elements() * 8 >= std::min<std::uint64_t>(whole.shape.elements(), 128 << 10);
        for (std::size_t axis = 0; axis < chunk.size(); ++axis) {
            is_right =
                is_right && std::has_single_bit(chunk[axis]) && chunk[axis] <= whole.shape[axis];
        }
        BOOST_TEST(is_right, chunk << " for " << whole.shape);
    }
}

BOOST_AUTO_TEST_SUITE_END()
