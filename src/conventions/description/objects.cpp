#include "conventions/description/objects.hpp"

#include "base/failure.hpp"
#include "base/nearby.hpp"
#include "base/path.hpp"

namespace cistern::description {
namespace {

using Target = LinkInfo::Target;

bool has_members(const std::vector<LinkInfo>& sorted, const std::string& group) {
    const auto first = std::ranges::lower_bound(sorted, group + '/', {}, &LinkInfo::path);
    return group.empty() || (first != sorted.end() && first->path.starts_with(group + '/'));
}

std::optional<Shape> stated_shape(const Reader& reader, const std::string& group,
                                  const Attributes& attributes) {
    if (!attributes.contains("value") || !attributes.contains("shape")) {
        return std::nullopt;
    }
    Shape shape = reader.attribute<std::vector<std::uint64_t>>(group, "shape");
    shape.validate("the constant's shape");
    (void)shape.elements();  // Refuses one that is too large.
    return shape;
}

}  // namespace

Attributes attributes_of(const Reader& reader, std::optional<std::string_view> path) {
    Attributes attributes;
    for (auto& [name, value] : detail::attribute_values(reader, path)) {
        if (value) {
            attributes.emplace_hint(attributes.end(), std::move(name), std::move(*value));
        }
    }
    return attributes;
}

Objects::Objects(const Reader& reader, std::string_view start) : reader_(reader) {
    const std::vector<LinkInfo> links = reader.links(start);
    start_ = links.front().path;
    for (const LinkInfo& link : links) {
        if (link.target == Target::dataset) {
            skip_if_failing(link, [&] { add_dataset(link.path); });
        } else if (link.target == Target::group) {
            skip_if_failing(link, [&] { add_group(link.path, has_members(links, link.path)); });
        } else if (link.target != Target::named_type) {
            skipped_.push_back(link);
        }
    }
    for (auto& [path, variable] : variables_) {
        listed_.push_back(path);
    }
    for (const std::string& path : listed_) {
        if (Variable& variable = variables_.at(path); variable.constant && variable.shape.empty()) {
            skip_if_failing({path}, [&] { variable.shape = shape_of_constant(path); });
            variable.axes.clear();
            for (const std::uint64_t length : variable.shape) {
                variable.axes.push_back({length});
            }
        }
    }
}

void Objects::skip_if_failing(LinkInfo link, const std::function<void()>& work) {
    Outcome failure;
    attempt(failure, work);
    if (failure) {
        link.target = failure->cause == ErrorCode::format ? Target::damaged : Target::unreadable;
        link.fault = failure->message;
        skipped_.push_back(std::move(link));
    }
}

std::vector<std::string> Objects::outermost() const {
    std::vector<std::string> paths;
    if (start_.empty()) {
        paths = listed_;
    } else {
        for (LinkInfo& link : reader_.links()) {
            if (link.target == Target::dataset) {
                paths.push_back(std::move(link.path));
            }
        }
    }
    std::erase_if(paths, [](const std::string& path) { return !parent_path(path).empty(); });
    return paths;
}

void Objects::add_dataset(const std::string& path) {
    detail::Outline outline = detail::outline_of(reader_, path);
    if (outline.is_bare_axis) {
        return;
    }
    Variable variable{path, outline.type, outline.shape, outline.chunks};
    variable.attributes = attributes_of(reader_, path);
    for (std::size_t axis = 0; axis < outline.shape.size(); ++axis) {
        variable.axes.push_back(
            {outline.shape[axis], outline.dimensions.empty() ? "" : outline.dimensions[axis]});
    }
    for (const char* const name : {"_FillValue", "missing_value"}) {
        if (const auto found = variable.attributes.find(name); found != variable.attributes.end()) {
            variable.missing.push_back(found->second);
        }
    }
    if (outline.fill && std::ranges::count(variable.missing, *outline.fill) == 0) {
        variable.missing.push_back(std::move(*outline.fill));
    }
    variables_.emplace(path, std::move(variable));
}

void Objects::add_group(const std::string& path, bool has_members) {
    Attributes attributes = attributes_of(reader_, path);
    const auto value = attributes.find("value");
    if (has_members || value == attributes.end() || value->second.shape.elements() != 1) {
        groups_.emplace(path, std::move(attributes));
        return;
    }
    Variable constant{path, value->second.type,
                      stated_shape(reader_, path, attributes).value_or(Shape{})};
    constant.constant = Value{value->second.type, {}, value->second.bytes};
    constant.attributes = std::move(attributes);
    for (const std::uint64_t length : constant.shape) {
        constant.axes.push_back({length});
    }
    variables_.emplace(path, std::move(constant));
}

bool Objects::is_listed(std::string_view path) const {
    return start_.empty() || is_within(path, start_);
}

Variable* Objects::variable(const std::string& path) {
    if (!is_listed(path) && !variables_.contains(path)) {
        skip_if_failing({path}, [&] {
            try {
                if (reader_.contains(path)) {
                    add_dataset(path);
                }
            } catch (const NotFoundError&) {
                return;  // It is a group.
            }
        });
    }
    const auto found = variables_.find(path);
    return found == variables_.end() ? nullptr : &found->second;
}

const Attributes& Objects::attributes(const std::string& path) {
    if (const auto group = groups_.find(path); group != groups_.end()) {
        return group->second;
    }
    if (const auto variable = variables_.find(path); variable != variables_.end()) {
        return variable->second.attributes;
    }
    const auto [outer, is_new] = outer_groups_.try_emplace(path);
    if (Attributes& attributes = outer->second; is_new && !is_listed(path)) {
        skip_if_failing({path}, [&] {
            attributes = reader_.contains(path) ? attributes_of(reader_, path) : Attributes();
        });
    }
    return outer->second;
}

/// The components of a mesh have one shape, and so have all records of a species.
Shape Objects::shape_of_constant(const std::string& path) {
    const std::string parent(parent_path(path));
    if (attributes(path).contains("gridSpacing")) {
        return {};  // A scalar mesh. Its neighbours may lie on other grids.
    }
    if (!attributes(parent).contains("gridSpacing")) {
        for (const std::string& species : {parent, std::string(parent_path(parent))}) {
            if (reader_.contains(joined_path(species, "position"))) {
                return shape_below(species);
            }
        }
    }
    return parent.empty() ? Shape() : shape_below(parent);
}

Shape Objects::shape_below(const std::string& group) {
    const auto [known, is_new] = shapes_below_.try_emplace(group);
    const std::string patches = joined_path(group, "particlePatches");
    for (const LinkInfo& link : is_new ? reader_.links(group) : std::vector<LinkInfo>{}) {
        if (!known->second.empty() || is_within(link.path, patches)) {
            continue;
        }
        if (link.target == Target::dataset) {
            known->second = reader_.shape(link.path);
        } else if (link.target == Target::group) {
            known->second =
                stated_shape(reader_, link.path, attributes(link.path)).value_or(Shape{});
        }
    }
    return known->second;
}

void Objects::move_to(Iteration& iteration) && {
    groups_.try_emplace("", attributes(""));
    iteration.variables.reserve(variables_.size());
    for (auto& [path, variable] : variables_) {
        if (!is_listed(path) && variable.role == Variable::Role::data) {
            continue;
        }
        if (const std::string& record = variable.record; !record.empty() && record != path) {
            groups_.try_emplace(record, attributes(record));
        }
        iteration.variables.push_back(std::move(variable));
    }
    iteration.groups = std::move(groups_);
    std::ranges::stable_sort(skipped_, {}, &LinkInfo::path);
    const auto repeated = std::ranges::unique(skipped_, {}, &LinkInfo::path);
    skipped_.erase(repeated.begin(), repeated.end());
    iteration.skipped = std::move(skipped_);
}

}  // namespace cistern::description
