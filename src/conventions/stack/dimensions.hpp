/// \file
/// Which axes of a run's variables are one dimension.
#pragma once

#include "conventions/stack/values.hpp"

#include <deque>
#include <tuple>

namespace cistern::stack {

/// An axis in one iteration.
struct Extent {
    const Variable* user = nullptr;  ///< Null where the iteration lacks it.
    const description::Axis* axis = nullptr;
    const Variable* list = nullptr;  ///< Its coordinates, whose `constant` has their values.

    [[nodiscard]] bool has_coordinates() const { return list != nullptr || axis->ruler; }
};

/// Axes that have one name, and the same length and coordinates in each iteration.
struct SharedAxis {
    description::Axis example;    ///< Gives its name, which may be empty, and its kind.
    std::vector<Extent> extents;  ///< For each iteration.
    std::string group;            ///< The innermost one that holds all its users.

    [[nodiscard]] std::uint64_t longest() const;
    /// Whether its length and coordinates are the same in all iterations that state them.
    [[nodiscard]] bool is_fixed() const;
    /// Its coordinates as a variable for `pile_up`; empty if it has none.
    [[nodiscard]] Track<Variable> coordinates() const;
};

class SharedAxes {
public:
    /// By its path, each variable that holds coordinates, with their values as its `constant`.
    using Lists = std::map<std::string, Track<Variable>>;

    /// With `keeps_groups`, equal axes of two groups stay apart. `lists` must outlive it.
    SharedAxes(const Lists& lists, std::size_t places, bool keeps_groups)
        : lists_(lists), places_(places), keeps_groups_(keeps_groups) {}

    /// The numbers of the variable's dimensions, which all differ. `track` must outlive this.
    /// \throws MismatchError if the name of an axis changes.
    [[nodiscard]] std::vector<std::size_t> add(const Track<Variable>& track,
                                               const std::string& group);

    [[nodiscard]] const std::deque<SharedAxis>& all() const noexcept { return all_; }

private:
    /// Only axes with equal keys can be one dimension.
    using Key = std::tuple<description::Axis::Kind, std::string, std::string, std::size_t>;

    [[nodiscard]] SharedAxis axis_of(const Track<Variable>& track, std::size_t index) const;
    [[nodiscard]] Key key_of(const SharedAxis& shared, std::size_t index) const;

    const Lists& lists_;
    std::size_t places_;
    bool keeps_groups_;
    std::deque<SharedAxis> all_;
    std::map<Key, std::vector<std::size_t>> by_key_;
};

/// Null if the track has nothing at that place.
template <class T>
[[nodiscard]] const T* value_at(const Track<T>& track, std::size_t place) {
    const auto span = std::ranges::upper_bound(track, place, {}, &description::Span<T>::end);
    return span != track.end() && span->begin <= place ? span->value.get() : nullptr;
}

}  // namespace cistern::stack
