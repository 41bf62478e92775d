#include "conventions/stack/dimensions.hpp"

#include "base/message.hpp"
#include "base/nearby.hpp"
#include "base/path.hpp"
#include "conventions/stack/layers.hpp"

namespace cistern::stack {
namespace {

using description::Axis;

bool have_same_coordinates(const Extent& left, const Extent& right) {
    if (left.list == nullptr || right.list == nullptr || left.list == right.list) {
        return left.list == right.list && left.axis->ruler == right.axis->ruler &&
               (!left.axis->ruler || left.axis->units == right.axis->units);
    }
    return left.list->constant == right.list->constant &&
           fingerprint(*left.list) == fingerprint(*right.list);
}

/// An axis of which nothing is known is shared only between variables of one shape.
bool are_same(const Extent& left, const Extent& right, const Axis& example) {
    if (example.name.empty() && example.kind == Axis::Kind::plain &&
        left.user->shape != right.user->shape) {
        return false;
    }
    return left.axis->length == right.axis->length && have_same_coordinates(left, right);
}

/// The first with coordinates, or else the first of all.
const Extent& typical(const SharedAxis& shared) {
    const auto is_present = [](const Extent& extent) { return extent.user != nullptr; };
    const auto found = std::ranges::find_if(shared.extents, [&](const Extent& extent) {
        return is_present(extent) && extent.has_coordinates();
    });
    return found != shared.extents.end() ? *found
                                         : *std::ranges::find_if(shared.extents, is_present);
}

bool can_be_joined(const SharedAxis& left, const SharedAxis& right) {
    bool have_met = false;
    for (std::size_t place = 0; place < left.extents.size(); ++place) {
        if (left.extents[place].user != nullptr && right.extents[place].user != nullptr) {
            if (!are_same(left.extents[place], right.extents[place], left.example)) {
                return false;
            }
            have_met = true;
        }
    }
    return have_met || left.example.kind == Axis::Kind::particle ||
           (are_same(typical(left), typical(right), left.example) && left.is_fixed() &&
            right.is_fixed());
}

void join(SharedAxis& shared, const SharedAxis& added) {
    for (std::size_t place = 0; place < shared.extents.size(); ++place) {
        if (shared.extents[place].user == nullptr) {
            shared.extents[place] = added.extents[place];
        }
    }
    while (!shared.group.empty() && !is_within(added.group, shared.group)) {
        shared.group.resize(parent_path(shared.group).size());
    }
}

/// What the description says of an axis can depend on the shape, as when there are three particles.
/// A name from the file counts most, and then the largest shape.
Axis example_of(const Track<Variable>& track, std::size_t index) {
    const auto is_stated = [&](const Variable& variable) {
        return variable.axes[index].kind == Axis::Kind::plain && !variable.axes[index].name.empty();
    };
    const Variable& best =
        *std::ranges::max(track, {}, [&](const auto& span) {
             return std::pair(is_stated(*span.value), span.value->shape.elements());
         }).value;
    for (const auto& span : track) {
        const std::string& name = span.value->axes[index].name;
        if (is_stated(*span.value) && name != best.axes[index].name) {
            refuse_unlike(best.path, concat("the names ", quote(best.axes[index].name), " and ",
                                            quote(name), " for axis ", index));
        }
    }
    return best.axes[index];
}

}  // namespace

std::uint64_t SharedAxis::longest() const {
    std::uint64_t length = 0;
    for (const Extent& extent : extents) {
        length = std::max(length, extent.user == nullptr ? 0 : extent.axis->length);
    }
    return length;
}

bool SharedAxis::is_fixed() const {
    const Extent& model = typical(*this);
    return std::ranges::all_of(extents, [&](const Extent& extent) {
        return extent.user == nullptr ||
               (extent.axis->length == model.axis->length &&
                (!extent.has_coordinates() || have_same_coordinates(extent, model)));
    });
}

Track<Variable> SharedAxis::coordinates() const {
    Track<Variable> track;
    for (std::size_t place = 0; place < extents.size(); ++place) {
        const Extent& extent = extents[place];
        if (extent.user == nullptr || !extent.has_coordinates()) {
            continue;
        }
        if (!track.empty() && track.back().end == place && extents[place - 1].list == extent.list &&
            (extent.list != nullptr || *extents[place - 1].axis == *extent.axis)) {
            ++track.back().end;
        } else if (extent.list != nullptr) {  // The lists outlive this, so it needs no owner.
            track.push_back({place, place + 1, {std::shared_ptr<void>(), extent.list}});
        } else {
            Variable ruler{{}, type_of<double>(), {extent.axis->length}};
            ruler.axes = {*extent.axis};
            ruler.units = extent.axis->units;
            track.push_back({place, place + 1, std::make_shared<const Variable>(std::move(ruler))});
        }
    }
    return track;
}

SharedAxis SharedAxes::axis_of(const Track<Variable>& track, std::size_t index) const {
    SharedAxis shared{example_of(track, index), std::vector<Extent>(places_), {}};
    for (const auto& [begin, end, variable] : track) {
        const Axis& axis = variable->axes[index];
        const auto list = lists_.find(axis.coordinates);
        for (std::size_t place = begin; place < end; ++place) {
            shared.extents[place] = {
                variable.get(), &axis,
                list == lists_.end() ? nullptr : value_at(list->second, place)};
        }
    }
    return shared;
}

SharedAxes::Key SharedAxes::key_of(const SharedAxis& shared, std::size_t index) const {
    const Axis& axis = shared.example;
    const Extent& extent = typical(shared);
    const std::string group(
        parent_path((extent.list == nullptr ? extent.user : extent.list)->path));
    if (!axis.owner.empty() || axis.kind == Axis::Kind::particle) {
        return {axis.kind, {}, axis.owner, 0};
    }
    if (axis.name.empty()) {
        return {axis.kind, {}, group, axis.kind == Axis::Kind::plain ? index : 0};
    }
    const bool is_local = keeps_groups_ && extent.user->geometry.empty();
    return {Axis::Kind::plain, axis.name, is_local ? group : "", 0};
}

std::vector<std::size_t> SharedAxes::add(const Track<Variable>& track, const std::string& group) {
    std::vector<std::size_t> numbers;
    for (std::size_t index = 0; index < track.front().value->shape.size(); ++index) {
        SharedAxis added = axis_of(track, index);
        added.group = group;
        std::vector<std::size_t>& known = by_key_[key_of(added, index)];
        const auto found = std::ranges::find_if(known, [&](std::size_t number) {
            return std::ranges::count(numbers, number) == 0 && can_be_joined(all_[number], added);
        });
        if (found != known.end()) {
            join(all_[*found], added);
            numbers.push_back(*found);
        } else {
            numbers.push_back(known.emplace_back(all_.size()));
            all_.push_back(std::move(added));
        }
    }
    return numbers;
}

}  // namespace cistern::stack
