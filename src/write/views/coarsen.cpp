/// \file
/// Coarsening a field by averaging.
///
/// Each rank sums its own cells into every coarse cell that they touch. A coarse cell belongs to
/// the rank that has its first fine cell, and the others send their sums there. Where values
/// may be missing, those that are not are counted in the same way.

#include <cistern/views.hpp>

#include "base/byte_order.hpp"
#include "base/cast.hpp"
#include "base/layout/chunk_grid.hpp"
#include "base/limits.hpp"
#include "base/message.hpp"
#include "base/path.hpp"
#include "base/type_node.hpp"
#include "write/collector/iteration.hpp"
#include "write/config/validate.hpp"
#include "write/views/derived.hpp"

#include <cmath>

namespace cistern {
namespace {

using layout::View;
using views::Derived;
using views::SpreadField;

constexpr std::uint64_t piece_cells = 8192;

/// Calls `visit` with the first cell of each row of a box, in C order.
template <class Visit>
void for_each_row(const Box& box, Visit visit) {
    Shape cell = box.offset;
    const std::size_t last = cell.size() - 1;
    for (std::uint64_t rows = box.shape.elements() / std::max<std::uint64_t>(box.shape[last], 1);
         rows > 0; --rows) {
        visit(cell);
        for (std::size_t axis = last; axis-- > 0;) {
            if (++cell[axis] < box.offset[axis] + box.shape[axis]) {
                break;
            }
            cell[axis] = box.offset[axis];
        }
    }
}

/// A number for each cell of a box of the coarse field.
struct Sums {
    explicit Sums(Box cells = {}) : box(std::move(cells)), values(box.shape.elements()) {}

    [[nodiscard]] double* at(const Shape& cell) {
        std::uint64_t position = 0;
        for (std::size_t axis = 0; axis < cell.size(); ++axis) {
            position = position * box.shape[axis] + cell[axis] - box.offset[axis];
        }
        return &values[position];
    }

    /// Adds those of `other` that lie in this box.
    void add(Sums& other) {
        if (const std::optional<Box> shared = layout::intersect(box, other.box)) {
            const std::uint64_t length = shared->shape[shared->shape.size() - 1];
            for_each_row(*shared, [&](const Shape& cell) {
                std::transform(at(cell), at(cell) + length, other.at(cell), at(cell), std::plus());
            });
        }
    }

    Box box;
    std::vector<double> values;
};

/// The type of the means.
const Type& mean_type(const Type& given) {
    return native_of(given) == type_of<float>() ? type_of<float>() : type_of<double>();
}

class Coarsening {
public:
    /// `markers` are those of missing values. The first one marks a box that has no others.
    Coarsening(const SpreadField& field, const Buffer& data, Shape factors,
               std::span<const Value> markers)
        : field_(field), data_(data), factors_(std::move(factors)), last_(factors_.size() - 1) {
        for (const precision::Marker& marker :
             precision::resolve_markers(markers, native_of(data.type), mean_type(data.type))) {
            markers_.push_back(static_cast<double>(marker.stored));
            markers_.insert(markers_.end(), marker.given.begin(), marker.given.end());
        }
        for (std::size_t axis = 0; axis <= last_; ++axis) {
            factors_[axis] = std::clamp<std::uint64_t>(field.shape[axis], 1, factors_[axis]);
        }
        weight_ = std::ldexp(1.0, -static_cast<int>(std::bit_width(factors_.elements() - 1)));
    }

    /// Collective.
    [[nodiscard]] Derived run() {
        // Ranks whose options differ are refused by the write, but must get that far together.
        std::array<std::uint64_t, 1> most_markers{markers_.size()};
        field_.comm.maximise(most_markers);
        Sums sums = sum_all(Term::value);
        const Sums weights = most_markers[0] == 0 ? Sums() : sum_all(Term::weight);
        std::optional<Derived> result;
        field_.comm.together([&] {
            if (markers_.empty()) {
                divide_by_all_cells(sums);
            } else {
                std::ranges::transform(sums.values, weights.values, sums.values.begin(),
                                       std::divides());
            }
            result = mean_type(data_.type) == type_of<float>() ? means_as<float>(sums, weights)
                                                               : means_as<double>(sums, weights);
        });
        return std::move(result).value();
    }

    /// Of this rank's values that `run` has averaged.
    [[nodiscard]] const precision::Range& range() const noexcept { return range_; }

private:
    /// What a cell adds to a sum, unless it is missing: its value, or 1.
    enum class Term : std::uint8_t { value, weight };

    struct Message {
        int rank;
        Sums sums;
    };

    /// Collective. For the coarse cells of this rank.
    [[nodiscard]] Sums sum_all(Term term) {
        Sums own;
        std::vector<Message> outgoing;
        std::vector<Message> incoming;
        field_.comm.together([&] {
            Sums partial = sum_own_cells(term);
            own = Sums(owned_by(field_.own_box()));
            own.add(partial);
            prepare_messages(partial, outgoing, incoming);
        });
        exchange(outgoing, incoming);
        field_.comm.together([&] {
            std::ranges::for_each(incoming, [&](Message& message) { own.add(message.sums); });
        });
        return own;
    }

    [[nodiscard]] bool is_missing(double value) const {
        return std::ranges::any_of(markers_, [&](double marker) {
            return value == marker || (std::isnan(value) && std::isnan(marker));
        });
    }

    void to_terms(std::span<double> values, Term term) {
        if (markers_.empty()) {
            include(precision::range_within(precision::Range::everything(), sizeof(double),
                                            std::as_bytes(values).data(), values.size()));
            return;
        }
        double low = HUGE_VAL;
        double high = -HUGE_VAL;
        for (double& value : values) {
            if (is_missing(value)) {
                value = 0;
            } else {
                low = std::min(low, value);
                high = std::max(high, value);
                value = term == Term::value ? value : 1;
            }
        }
        include({low, high});
    }

    void include(const precision::Range& more) {
        if (!more.is_empty()) {
            range_ = {std::min(range_.low, more.low), std::max(range_.high, more.high)};
        }
    }

    /// The coarse cells whose first fine cell lies in `fine`.
    [[nodiscard]] Box owned_by(const Box& fine) const {
        Box coarse = fine;
        for (std::size_t axis = 0; axis <= last_; ++axis) {
            const std::uint64_t factor = factors_[axis];
            coarse.offset[axis] = (fine.offset[axis] + factor - 1) / factor;
            coarse.shape[axis] =
                (fine.offset[axis] + fine.shape[axis] + factor - 1) / factor - coarse.offset[axis];
        }
        return coarse;
    }

    /// The coarse cells that have any fine cell in `fine`.
    [[nodiscard]] Box touched_by(Box fine) const {
        for (std::size_t axis = 0; axis <= last_; ++axis) {
            const std::uint64_t before = fine.offset[axis] % factors_[axis];
            fine.offset[axis] -= before;
            fine.shape[axis] += before;
        }
        return owned_by(fine);
    }

    [[nodiscard]] Sums sum_own_cells(Term term) {
        const Box& fine = field_.own_box();
        Sums sums(touched_by(fine));
        if (fine.shape.elements() == 0) {
            return sums;
        }
        const Cast cast = make_rounding_cast(native_of(data_.type), type_of<double>());
        std::vector<std::byte> packed(piece_cells * data_.type.size());
        std::vector<double> values(piece_cells);
        for (const Box& piece : layout::slabs_of(fine, piece_cells)) {
            layout::copy(data_.data, field_.memory.part(piece, fine.offset), packed.data(),
                         View::dense(piece.shape, data_.type.size()));
            if (!is_native(data_.type)) {
                std::ranges::copy(to_native(data_.type, packed), packed.begin());
            }
            cast(packed.data(), reinterpret_cast<std::byte*>(values.data()),
                 piece.shape.elements());
            to_terms(std::span(values).first(piece.shape.elements()), term);
            add_piece(piece, values.data(), sums);
        }
        return sums;
    }

    void add_piece(const Box& piece, const double* value, Sums& sums) const {
        for_each_row(piece, [&](Shape cell) {
            std::uint64_t room = factors_[last_] - cell[last_] % factors_[last_];
            std::ranges::transform(cell, factors_, cell.begin(), std::divides());
            double* sum = sums.at(cell);
            for (std::uint64_t left = piece.shape[last_]; left > 0; ++sum, room = factors_[last_]) {
                const std::uint64_t count = std::min(room, left);
                for (const double* const end = value + count; value != end; ++value) {
                    *sum += *value * weight_;
                }
                left -= count;
            }
        });
    }

    void prepare_messages(Sums& partial, std::vector<Message>& outgoing,
                          std::vector<Message>& incoming) const {
        const Box own = owned_by(field_.own_box());
        for (int rank = 0; rank < field_.comm.size(); ++rank) {
            const Box& other = field_.boxes[static_cast<std::size_t>(rank)];
            if (rank == field_.comm.rank()) {
                continue;
            }
            if (const std::optional<Box> box = layout::intersect(partial.box, owned_by(other))) {
                outgoing.emplace_back(Message{rank, Sums(*box)}).sums.add(partial);
            }
            if (const std::optional<Box> box = layout::intersect(touched_by(other), own)) {
                incoming.push_back({rank, Sums(*box)});
            }
        }
    }

    void exchange(std::vector<Message>& outgoing, std::vector<Message>& incoming) const {
        constexpr int tag = 0;
        constexpr std::size_t most = limits::transfer_bytes / sizeof(double);
        std::vector<MPI_Request> requests;
        const auto post = [&](std::vector<Message>& messages, auto call) {
            for (auto& [rank, sums] : messages) {
                for (std::size_t done = 0; done < sums.values.size(); done += most) {
                    const auto count = static_cast<int>(std::min(most, sums.values.size() - done));
                    comm::check(call(&sums.values[done], count, MPI_DOUBLE, rank, tag,
                                     field_.comm.handle(), &requests.emplace_back()));
                }
            }
        };
        post(incoming, MPI_Irecv);
        post(outgoing, MPI_Isend);
        for (MPI_Request& request : requests) {
            comm::check(MPI_Wait(&request, MPI_STATUS_IGNORE));
        }
    }

    void divide_by_all_cells(Sums& sums) const {
        const auto fine_cells = [&](std::size_t axis, std::uint64_t index) {
            return static_cast<double>(
                std::min(factors_[axis], field_.shape[axis] - index * factors_[axis]));
        };
        for_each_row(sums.box, [&](const Shape& cell) {
            double row_weight = weight_;
            for (std::size_t axis = 0; axis < last_; ++axis) {
                row_weight *= fine_cells(axis, cell[axis]);
            }
            double* const row = sums.at(cell);
            for (std::uint64_t index = 0; index < sums.box.shape[last_]; ++index) {
                row[index] /= row_weight * fine_cells(last_, cell[last_] + index);
            }
        });
    }

    template <class Mean>
    [[nodiscard]] Derived means_as(const Sums& means, const Sums& weights) const {
        std::vector<Mean> values(means.values.begin(), means.values.end());
        for (std::size_t index = 0; !markers_.empty() && index < values.size(); ++index) {
            Mean& value = values[index];
            if (weights.values[index] == 0) {
                value = static_cast<Mean>(markers_.front());
                continue;
            }
            // A mean of data may happen to equal a marker.
            const Mean away = std::copysign(std::numeric_limits<Mean>::infinity(), -value);
            while (std::isfinite(value) && is_missing(value)) {
                value = std::nextafter(value, away);
            }
        }
        const Shape shape = owned_by({Shape::filled(last_ + 1, 0), field_.shape}).shape;
        return {copy(values), placed(shape, means.box.offset, means.box.shape)};
    }

    const SpreadField& field_;
    const Buffer& data_;
    Shape factors_;
    std::size_t last_;   ///< The fastest axis.
    double weight_ = 1;  ///< Of each cell: a power of two, small enough that no sum overflows.
    std::vector<double> markers_;
    precision::Range range_{HUGE_VALL, -HUGE_VALL};
};

void check(const SpreadField& field, const Type& type, const Shape& factors) {
    if (!is_number(type)) {
        throw UsageError(concat("expected numbers, received ", type));
    }
    factors.validate("the factors");
    if (factors.empty() || factors.size() != field.shape.size() || std::ranges::min(factors) == 0) {
        throw UsageError(concat("expected a factor of at least 1 for each axis of ", field.shape));
    }
    if (!field.is_covered) {
        throw UsageError(concat("expected blocks that cover the field ", field.shape));
    }
}

}  // namespace

void write_coarsened(Writer& step, std::string_view name, const Payload& data, const Block& block,
                     const Shape& factors, const DatasetOptions& options) {
    const Type& type = native_of(data.buffer.type);
    std::string path;
    plan::Averaging averaging{type, {}, {}};
    views::write_derived(step, name, concat("write_coarsened by ", factors), data, block, options,
                         [&](const SpreadField& field) {
                             std::optional<Coarsening> coarsening;
                             field.comm.together([&] {
                                 check(field, type, factors);
                                 config::validate(options);
                                 path = normal_path(name);
                                 averaging.markers = step.iteration().planner().forms().markers_for(
                                     path, {mean_type(type), options});
                                 coarsening.emplace(field, data.buffer, factors, averaging.markers);
                             });
                             Derived means = coarsening->run();
                             averaging.range = coarsening->range();
                             return means;
                         });
    plan::Node* const node = step.iteration().planner().inventory().find(path);
    plan::history_of(*node).averaging = std::move(averaging);
}

}  // namespace cistern
