#include "conventions/arkouda/limbs.hpp"

#include <cistern/bigint.hpp>

#include <bit>

namespace cistern {
namespace {

using namespace conventions;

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

}  // namespace cistern
