#include "write/plan/axes.hpp"

#include "base/failure.hpp"
#include "base/message.hpp"
#include "base/nearby.hpp"
#include "base/path.hpp"
#include "write/config/dimensions.hpp"

#include <cistern/error.hpp>

namespace cistern::plan {
namespace {

/// openPMD-api lists no meshes once it has met a scale among them.
bool is_openpmd_record(const std::string& path, const Attributes& attributes) {
    return (is_within(path, "meshes") || is_within(path, "particles")) &&
           (has_change(attributes, path, "unitSI") ||
            has_change(attributes, std::nullopt, "openPMD"));
}

class ScalePlanner {
public:
    ScalePlanner(Inventory& inventory, const Attributes& attributes, Additions& additions)
        : inventory_(inventory), attributes_(attributes), additions_(additions) {}

    void add(const std::string& path, const Node& node) {
        std::vector<std::string> scales;
        scales.reserve(node.dimensions.size());
        for (std::size_t axis = 0; axis < node.dimensions.size(); ++axis) {
            scales.push_back(scale_for(path, node.dimensions[axis], node.storage.shape[axis]));
        }
        if (scales.front() != path) {
            additions_.users.emplace(path, std::move(scales));
        }
    }

private:
    /// Null unless the object at `path` can be the coordinates of the axis that it is named after.
    const Node* coordinates_at(const std::string& path) {
        const Node* const node = inventory_.find(path);
        const bool fits = node != nullptr && !node->is_placeholder &&
                          node->storage.shape.size() == 1 &&
                          (node->dimensions.empty() || node->dimensions[0] == last_part(path));
        return fits && !is_openpmd_record(path, attributes_) ? node : nullptr;
    }

    /// Coordinates are marked by attributes of their own, and so are changed by their first use.
    void check_new_role(const std::string& path, const Node& node, const std::string& user) const {
        try {
            if (node.dimensions.empty()) {
                inventory_.refuse_original(path);
            }
            const auto own = attributes_.find(path);
            for (const char* const name : {"CLASS", "NAME"}) {
                // One that is in the way may be removed.
                if (own != attributes_.end() && own->second.contains(name) &&
                    (!own->second.removals().contains(name) || !node.dimensions.empty())) {
                    throw UsageError(concat("dimension scales need the attribute ", quote(name)));
                }
            }
        } catch (const UsageError&) {
            Failure::current().in(concat(quote(path), " as coordinates of ", quote(user))).raise();
        }
    }

    /// An attribute's path that names nothing becomes a group.
    bool is_taken(const std::string& path) {
        const auto has_attributes_within = [&](const std::string& start) {
            const auto next = attributes_.lower_bound(start);
            return next != attributes_.end() && is_within(next->first.value_or(""), path);
        };
        const Node* const node = inventory_.find(path);
        return (node != nullptr && !node->is_placeholder) || has_attributes_within(path) ||
               has_attributes_within(path + '/');
    }

    /// `places` are where the scale may lie, the nearest first.
    std::string choose(const std::vector<std::string>& places, const std::string& user,
                       std::uint64_t length) {
        for (const std::string& place : places) {
            const bool is_own_group = &place == &places.front();
            if (const Node* const found = coordinates_at(place)) {
                if (is_own_group || found->storage.shape[0] == length) {
                    check_new_role(place, *found, user);
                    additions_.scales.try_emplace(place,
                                                  Scale{found->storage.shape[0], false, place});
                    return place;
                }
                break;
            }
            if (is_own_group && is_taken(place)) {
                throw UsageError(concat("dataset ", quote(user), ": expected ", quote(place),
                                        " to be the coordinates of its axis, a dataset with that "
                                        "one axis; give the axis another name"));
            }
        }
        additions_.scales.try_emplace(places.front(), Scale{length, true, user});
        return places.front();
    }

    const std::string& scale_for(const std::string& user, const std::string& name,
                                 std::uint64_t length) {
        const std::vector<std::string> places = paths_near(user, name);
        std::string& chosen = chosen_[places.front()];
        if (chosen.empty()) {
            chosen = choose(places, user, length);
        }
        if (const Scale& scale = additions_.scales.at(chosen); scale.length != length) {
            throw MismatchError(concat("dataset ", quote(user), ": expected the length ",
                                       scale.length, " for the axis ", quote(name), " as in ",
                                       quote(scale.first_user), ", received ", length));
        }
        return chosen;
    }

    Inventory& inventory_;
    const Attributes& attributes_;
    Additions& additions_;
    std::map<std::string, std::string> chosen_;  ///< From a name within a group to its scale.
};

}  // namespace

void name_axes(Node& node, const std::string& name, bool is_new, const DatasetOptions& given,
               const ScheduleOptions& policy) {
    const std::size_t axes = node.storage.shape.size();
    const std::vector<std::string>& names = given.dimensions;
    if (names.empty()) {
        std::string warning;
        if (is_new) {
            node.dimensions = config::dimensions_by_rule(policy.options, name, axes, warning);
        }
        if (!warning.empty()) {
            policy.warn(warning);
        }
        return;
    }
    config::AxisNames::check(names);
    if (names.size() != axes) {
        throw UsageError(concat("dimensions: expected a name for each of its ", axes,
                                " axes, received ", config::quote_names(names)));
    }
    if (!node.dimensions.empty() && node.dimensions != names) {
        throw MismatchError(concat("expected the dimensions ", config::quote_names(node.dimensions),
                                   " that it has, received ", config::quote_names(names)));
    }
    node.dimensions = names;
}

void plan_scales(Inventory& inventory, const Attributes& attributes,
                 const std::function<void(const std::string&)>& warn, Additions& additions) {
    ScalePlanner planner(inventory, attributes, additions);
    std::map<std::string, Shape> placeholders;
    for (const auto& [path, node] : inventory.nodes()) {
        if (node.is_placeholder) {
            placeholders.emplace(path, node.storage.shape);
        } else if (!node.dimensions.empty() && is_openpmd_record(path, attributes)) {
            warn("dimensions are ignored for openPMD records, whose axisLabels name their axes");
        } else if (!node.dimensions.empty()) {
            planner.add(path, node);
        }
    }
    for (const auto& [path, shape] : placeholders) {
        const auto scale = additions.scales.find(path);
        if (scale == additions.scales.end() || shape != Shape{scale->second.length}) {
            additions.removals.push_back(path);
        }
        inventory.erase(path);
    }
}

}  // namespace cistern::plan
