#include "diff/elements.hpp"

#include "base/cast.hpp"
#include "numbers.hpp"
#include "terminal.hpp"

#include <cmath>
#include <limits>

namespace cistern::program::diff {
namespace {

bool is_text(const Type& type) {
    return type.kind() == Type::Kind::string || type.kind() == Type::Kind::variable_string;
}

/// The plain number that `type` reads as; nothing if it is none.
std::optional<Type> plain_number(const Type& type) {
    if (type.kind() == Type::Kind::boolean) {
        return type_of<std::uint8_t>();
    }
    if (type.kind() == Type::Kind::enumeration) {
        return type.element();
    }
    return is_number(type) ? std::optional(type) : std::nullopt;
}

using PartVisitor = std::function<void(const Field& left, const Field& right)>;

/// Visits each pair of numbers or texts in the elements. Returns false if they do not pair up.
bool pair_parts(const Field& left, const Field& right, const PartVisitor& visit) {
    if ((is_text(left.type) && is_text(right.type)) ||
        (plain_number(left.type) && plain_number(right.type))) {
        visit(left, right);
        return true;
    }
    const auto pair_inner = [&](const std::string& suffix, const Field& a, const Field& b) {
        return pair_parts({left.name + suffix, left.offset_bytes + a.offset_bytes, a.type},
                          {{}, right.offset_bytes + b.offset_bytes, b.type}, visit);
    };
    if (left.type.kind() == Type::Kind::array) {
        bool pairs_up = left.type.shape() == right.type.shape();
        for (std::size_t i = 0; pairs_up && i < left.type.shape().elements(); ++i) {
            const Type& a = left.type.element();
            const Type& b = right.type.element();
            pairs_up = pair_inner('[' + std::to_string(i) + ']', {{}, i * a.size(), a},
                                  {{}, i * b.size(), b});
        }
        return pairs_up;
    }
    const std::vector<Field> members = members_of(left.type);
    const std::vector<Field> others = members_of(right.type);
    return !members.empty() && members.size() == others.size() &&
           std::ranges::all_of(members, [&](const Field& member) {
               const auto other = std::ranges::find(others, member.name, &Field::name);
               return other != others.end() && pair_inner('.' + member.name, member, *other);
           });
}

/// One part of each element.
struct Column {
    const Elements& elements;
    const Field& part;

    [[nodiscard]] const std::byte* at(std::size_t index) const {
        return elements.bytes.data() + index * elements.type.size() + part.offset_bytes;
    }

    [[nodiscard]] std::string_view text_at(std::size_t index) const {
        const std::string_view padded(reinterpret_cast<const char*>(at(index)), part.type.size());
        return padded.substr(0, padded.find_last_not_of('\0') + 1);
    }

    [[nodiscard]] std::string shown(std::size_t index) const {
        return is_text(part.type) ? in_quotes(text_at(index))
                                  : cistern::number_text(*plain_number(part.type), at(index));
    }

    /// Whether a `double` holds each of its numbers exactly.
    [[nodiscard]] bool fits_double() const {
        return part.type.size() < sizeof(double) || part.type == type_of<double>();
    }
};

/// Gives a column's numbers as `Real`, a batch at a time.
template <class Real>
class Widener {
public:
    static constexpr std::size_t batch = 512;

    explicit Widener(const Column& column)
        : column_(column),
          cast_(make_rounding_cast(*plain_number(column.part.type), type_of<Real>())) {}

    const Real* operator()(std::size_t first, std::size_t count) {
        const std::size_t bytes = column_.part.type.size();
        const std::byte* source = column_.at(first);
        if (bytes != column_.elements.type.size()) {
            for (std::size_t i = 0; i < count; ++i) {
                std::memcpy(&packed_[i * bytes], column_.at(first + i), bytes);
            }
            source = packed_.data();
        }
        cast_(source, reinterpret_cast<std::byte*>(numbers_.data()), count);
        return numbers_.data();
    }

private:
    Column column_;
    Cast cast_;
    std::array<std::byte, batch * sizeof(long double)> packed_;
    std::array<Real, batch> numbers_;
};

class Comparison {
public:
    Comparison(const Box& box, const Tolerance& tolerance)
        : box_(box), tolerance_(tolerance), differs_(box.shape.elements()) {}

    void add(const Column& left, const Column& right) {
        if (is_text(left.part.type)) {
            add_texts(left, right);
        } else if (left.fits_double() && right.fits_double()) {
            add_numbers<double>(left, right);
        } else {
            add_numbers<long double>(left, right);
        }
    }

    [[nodiscard]] Differences result() && {
        found_.elements = static_cast<std::uint64_t>(std::ranges::count(differs_, 1));
        return std::move(found_);
    }

private:
    void add_texts(const Column& left, const Column& right) {
        std::optional<std::size_t> first;
        for (std::size_t i = 0; i < differs_.size(); ++i) {
            if (left.text_at(i) != right.text_at(i)) {
                differs_[i] = 1;
                first = first.value_or(i);
            }
        }
        if (first) {
            found_.add({0, difference_at(*first, left, right, std::nullopt)});
        }
    }

    template <class Real>
    void add_numbers(const Column& left, const Column& right) {
        constexpr Real infinity = std::numeric_limits<Real>::infinity();
        const auto [absolute, relative] = tolerance_;
        struct Place {
            std::size_t index = 0;
            Real distance = 0;
        } first, largest;
        Widener<Real> widen_left(left);
        Widener<Real> widen_right(right);
        for (std::size_t start = 0; start < differs_.size(); start += Widener<Real>::batch) {
            const std::size_t count = std::min(Widener<Real>::batch, differs_.size() - start);
            const Real* const a = widen_left(start, count);
            const Real* const b = widen_right(start, count);
            for (std::size_t i = 0; i < count; ++i) {
                Real distance = std::abs(a[i] - b[i]);
                if (distance < infinity) {
                    if (distance <=
                        absolute + relative * std::max(std::abs(a[i]), std::abs(b[i]))) {
                        continue;
                    }
                } else if (a[i] == b[i] || (std::isnan(a[i]) && std::isnan(b[i]))) {
                    continue;
                } else {
                    distance = infinity;
                }
                differs_[start + i] = 1;
                if (distance > largest.distance) {
                    first = largest.distance == 0 ? Place{start + i, distance} : first;
                    largest = {start + i, distance};
                }
            }
        }
        if (largest.distance > 0) {
            found_.add({0, difference_at(first.index, left, right, first.distance),
                        difference_at(largest.index, left, right, largest.distance)});
        }
    }

    [[nodiscard]] Difference difference_at(std::size_t index, const Column& left,
                                           const Column& right,
                                           std::optional<long double> distance) const {
        Shape position = box_.offset;
        for (std::size_t axis = position.size(), rest = index; axis-- > 0;) {
            position[axis] += rest % box_.shape[axis];
            rest /= box_.shape[axis];
        }
        return {position, left.part.name, left.shown(index), right.shown(index), distance};
    }

    const Box& box_;
    Tolerance tolerance_;
    std::vector<std::uint8_t> differs_;  ///< For each element.
    Differences found_;
};

bool comes_before(const Difference& one, const Difference& other) {
    return std::ranges::lexicographical_compare(one.position, other.position);
}

}  // namespace

void Differences::add(const Differences& part) {
    elements += part.elements;
    if (part.first && (!first || comes_before(*part.first, *first))) {
        first = part.first;
    }
    if (part.largest &&
        (!largest || part.largest->distance > largest->distance ||
         (part.largest->distance == largest->distance && comes_before(*part.largest, *largest)))) {
        largest = part.largest;
    }
}

bool are_comparable(const Type& left, const Type& right) {
    return pair_parts({{}, 0, left}, {{}, 0, right}, [](const Field&, const Field&) {});
}

Differences compare(const Elements& left, const Elements& right, const Box& box,
                    const Tolerance& tolerance) {
    if (left.bytes.empty() ||
        (left.type == right.type &&
         std::memcmp(left.bytes.data(), right.bytes.data(), left.bytes.size()) == 0)) {
        return {};
    }
    Comparison comparison(box, tolerance);
    pair_parts({{}, 0, left.type}, {{}, 0, right.type}, [&](const Field& a, const Field& b) {
        comparison.add({left, a}, {right, b});
    });
    return std::move(comparison).result();
}

}  // namespace cistern::program::diff
