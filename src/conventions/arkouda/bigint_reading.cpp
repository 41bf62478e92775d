#include "conventions/arkouda/limbs.hpp"

#include <cistern/bigint.hpp>

#include <bit>

namespace cistern {
namespace {

using namespace conventions;

/// How a group's limbs make up its values.
struct Encoding {
    std::int64_t limbs;
    std::int64_t max_bits;
    bool is_signed;

    static Encoding of(const Reader& reader, std::string_view name) {
        const Encoding found{reader.attribute<std::int64_t>(name, "NumLimbs"),
                             attribute_or(reader, name, "MaxBits", unlimited_bits),
                             attribute_or<std::int64_t>(reader, name, "isSigned", 0) != 0};
        if (found.limbs < 1 || std::cmp_greater(found.limbs, max_limbs) ||
            found.max_bits < unlimited_bits) {
            throw UnsupportedError(concat("read ", quote(name), ": expected NumLimbs from 1 to ",
                                          max_limbs, " and MaxBits from -1, received ", found.limbs,
                                          " and ", found.max_bits));
        }
        return found;
    }

    /// Turns the stored limbs in `value.magnitude` into sign and magnitude.
    void decode(Limbs& value) const {
        Words& words = value.magnitude;
        const auto bits = static_cast<std::uint64_t>(max_bits);
        if (max_bits != unlimited_bits && bits / limb_bits < words.size()) {
            words.resize(bits / limb_bits + 1);
            words.back() &= (std::uint64_t{1} << (bits % limb_bits)) - 1;
        }
        value.negative = is_signed && std::countl_one(words.back()) > 0;
        if (value.negative) {
            negate(words);
        }
        trim(words);
    }
};

std::vector<Words> read_columns(const Reader& reader, std::string_view name, const Box& box,
                                const Shape& shape, std::size_t limbs) {
    std::vector<Words> columns;
    for (std::size_t limb = 0; limb < limbs; ++limb) {
        const std::string path = limb_name(name, limb);
        if (!reader.contains(path) || reader.info(path).shape != shape) {
            throw FormatError(concat("read ", quote(name), ": expected ", limbs, " limbs of shape ",
                                     shape, ", but Limb_", limb, " is missing or has another"));
        }
        columns.push_back(reader.read<std::uint64_t>(path, box));
    }
    return columns;
}

}  // namespace

Shape bigint_shape(const Reader& reader, std::string_view name) {
    expect_group(reader, name, ObjectType::array, "Limb_0");
    return reader.info(limb_name(name, 0)).shape;
}

void detail::read_limbs(const Reader& reader, std::string_view name, const Box& box,
                        const JoinNext& join) {
    const Shape shape = bigint_shape(reader, name);
    check_box(name, box, shape);
    const Encoding encoding = Encoding::of(reader, name);
    const std::vector<Words> columns =
        read_columns(reader, name, box, shape, static_cast<std::size_t>(encoding.limbs));
    Limbs value;
    for (std::size_t index = 0; index < columns.front().size(); ++index) {
        value.magnitude.clear();
        for (const Words& column : columns) {
            value.magnitude.push_back(column[index]);
        }
        encoding.decode(value);
        if (!join(value)) {
            throw MismatchError(concat("read ", quote(name), ": the requested type cannot hold ",
                                       "element ", index, " of ", box));
        }
    }
}

}  // namespace cistern
