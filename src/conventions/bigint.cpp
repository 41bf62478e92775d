#include "conventions/arkouda.hpp"

#include <cistern/bigint.hpp>

#include <bit>

namespace cistern {
namespace {

using namespace conventions;

constexpr std::uint64_t limb_bits = 64;
constexpr std::uint64_t max_limbs = 65536;
constexpr std::int64_t unlimited_bits = -1;

using Words = std::vector<std::uint64_t>;

std::string limb_name(std::string_view name, std::size_t limb) {
    return child(name, "Limb_" + std::to_string(limb));
}

void trim(Words& words) {
    while (!words.empty() && words.back() == 0) {
        words.pop_back();
    }
}

/// Two's complement negation, at the width of `words`.
void negate(Words& words) {
    bool carry = true;
    for (std::uint64_t& word : words) {
        word = ~word + (carry ? 1 : 0);
        carry = carry && word == 0;
    }
}

/// What a rank's values need.
struct Width {
    std::uint64_t bits = 0;  ///< Without the sign.
    bool any_negative = false;
};

Width measure(std::size_t count, const detail::SplitAt& split) {
    Width width;
    Limbs value;
    for (std::size_t index = 0; index < count; ++index) {
        split(index, value);
        Words& words = value.magnitude;
        trim(words);
        if (value.negative && !words.empty()) {
            // -m takes the bits of m - 1, since two's complement reaches one further below zero.
            width.any_negative = true;
            for (auto word = words.begin(); (*word)-- == 0; ++word) {
            }
            trim(words);
        }
        if (!words.empty()) {
            const auto unused = static_cast<std::uint64_t>(std::countl_zero(words.back()));
            width.bits = std::max(width.bits, limb_bits * words.size() - unused);
        }
    }
    return width;
}

/// One column for each limb.
std::vector<Words> to_columns(std::size_t count, const detail::SplitAt& split,
                              std::uint64_t limbs) {
    if (limbs > max_limbs) {
        throw UsageError(concat("expected at most ", max_limbs, " limbs, received ", limbs));
    }
    std::vector<Words> columns(limbs, Words(count));
    Limbs value;
    for (std::size_t index = 0; index < count; ++index) {
        split(index, value);
        value.magnitude.resize(limbs);
        if (value.negative) {
            negate(value.magnitude);
        }
        for (std::size_t limb = 0; limb < limbs; ++limb) {
            columns[limb][index] = value.magnitude[limb];
        }
    }
    return columns;
}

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
            throw UnsupportedError(concat("read ", quote(name), ": expected ", limbs,
                                          " limbs of shape ", shape, ", but Limb_", limb,
                                          " is missing or has another"));
        }
        columns.push_back(reader.read<std::uint64_t>(path, box));
    }
    return columns;
}

}  // namespace

void detail::write_limbs(Writer& writer, std::string_view name, std::size_t count,
                         const SplitAt& split, const Block& block, const DatasetOptions& options) {
    Width width;
    checked(writer, name, [&] { width = measure(count, split); });
    const std::uint64_t bits =
        begin_group(writer, name, ObjectType::array, options, width.bits).largest;
    const bool is_signed = writer.tally("negative values", width.any_negative ? 1 : 0).total > 0;
    const std::uint64_t limbs =
        std::max<std::uint64_t>(1, (bits + (is_signed ? 1 : 0) + limb_bits - 1) / limb_bits);

    std::vector<Words> columns;
    checked(writer, name, [&] { columns = to_columns(count, split, limbs); });
    for (std::size_t limb = 0; limb < columns.size(); ++limb) {
        writer.put(limb_name(name, limb), std::move(columns[limb]), block, for_structure(options));
        mark(writer, limb_name(name, limb), ObjectType::array);
    }
    writer.set_attribute(name, "isBigInt", std::int64_t{1});
    writer.set_attribute(name, "NumLimbs", static_cast<std::int64_t>(limbs));
    writer.set_attribute(name, "MaxBits", unlimited_bits);
    if (is_signed) {
        writer.set_attribute(name, "isSigned", std::int64_t{1});
    }
    writer.flush();
}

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
