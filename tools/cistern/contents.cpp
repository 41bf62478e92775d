#include "contents.hpp"

#include "names.hpp"
#include "reports.hpp"
#include "terminal.hpp"

#include <cistern/error.hpp>

#include <map>

namespace cistern::program {
namespace {

bool has_members(const std::vector<LinkInfo>& sorted, const std::string& group) {
    const auto first = std::ranges::lower_bound(sorted, group + '/', {}, &LinkInfo::path);
    return first != sorted.end() && first->path.starts_with(group + '/');
}

std::optional<Shape> stated_shape(const Reader& reader, const std::string& group) {
    if (!has_attribute(reader, group, "value") || !has_attribute(reader, group, "shape")) {
        return std::nullopt;
    }
    Shape shape = reader.attribute<std::vector<std::uint64_t>>(group, "shape");
    shape.validate("the constant's shape");
    return shape;
}

/// Finds the shapes of constants that state none. The components of a mesh have one shape, and
/// so have all records of a species.
class ShapeFinder {
public:
    explicit ShapeFinder(const Reader& reader) : reader_(reader) {}

    std::optional<Shape> shape_of(const std::string& constant) {
        if (std::optional<Shape> shape = stated_shape(reader_, constant)) {
            return shape;
        }
        const std::string parent = parent_of(constant);
        if (has_attribute(reader_, constant, "gridSpacing")) {
            return std::nullopt;  // A scalar mesh. Its neighbours may lie on other grids.
        }
        if (has_attribute(reader_, parent, "gridSpacing")) {
            return shape_below(parent);
        }
        for (const std::string& species : {parent, parent_of(parent)}) {
            if (reader_.contains(join(species, "position"))) {
                return shape_below(species);
            }
        }
        return parent.empty() ? std::nullopt : shape_below(parent);
    }

private:
    std::optional<Shape> shape_below(const std::string& group) {
        const auto [known, is_new] = shapes_.try_emplace(group);
        for (const LinkInfo& link : is_new ? reader_.links(group) : std::vector<LinkInfo>{}) {
            if (known->second || relative_to(group, link.path).starts_with("particlePatches")) {
                continue;
            }
            if (link.target == LinkInfo::Target::dataset) {
                known->second = reader_.info(link.path).shape;
            } else if (link.target == LinkInfo::Target::group) {
                known->second = stated_shape(reader_, link.path);
            }
        }
        return known->second;
    }

    const Reader& reader_;
    std::map<std::string, std::optional<Shape>> shapes_;
};

void add_if_constant(const Reader& reader, const std::string& group, ShapeFinder& shapes,
                     std::vector<Constant>& constants) {
    const std::optional<Value> value = find_attribute(reader, group, "value");
    if (value && value->shape.elements() == 1) {
        constants.push_back({group, *value, shapes.shape_of(group)});
    }
}

}  // namespace

void Remarks::leave_out(const std::string& name, const std::string& reason) {
    add("left out " + in_quotes(name) + ": " + reason);
}

void Remarks::lose(const std::string& name, const std::string& cause) {
    leave_out(name, cause);
    has_losses_ = true;
}

bool Remarks::attempt(const std::string& name, const std::function<void()>& work) {
    try {
        work();
        return true;
    } catch (const Error& error) {
        lose(name, error.what());
        return false;
    }
}

Status Remarks::print() const {
    std::ranges::for_each(texts_, warn);
    return has_losses_ ? Status::negative : Status::success;
}

std::string problem_of(const LinkInfo& link) {
    switch (link.target) {
        case LinkInfo::Target::known_group:
            return "it is another name for the group " +
                   in_quotes(link.same_as.empty() ? "." : link.same_as);
        case LinkInfo::Target::nothing:
            return "the link to " + link.destination + " leads nowhere";
        case LinkInfo::Target::damaged:
        case LinkInfo::Target::unreadable:
            return link.fault;
        default:
            return {};
    }
}

bool is_loss(const LinkInfo& link) {
    return link.target == LinkInfo::Target::damaged ||
           link.target == LinkInfo::Target::unreadable ||
           (link.target == LinkInfo::Target::nothing && link.kind != LinkInfo::Kind::soft);
}

Contents contents_of(const Reader& reader, const std::string& start, Remarks& remarks) {
    Contents contents;
    ShapeFinder shapes(reader);
    const std::vector<LinkInfo> links = reader.links(start);
    for (const LinkInfo& link : links) {
        if (link.target == LinkInfo::Target::dataset) {
            contents.datasets.push_back(link.path);
        } else if (link.target == LinkInfo::Target::group) {
            contents.groups.push_back(link.path);
            if (!link.path.empty() && !has_members(links, link.path)) {
                remarks.attempt(link.path, [&] {
                    add_if_constant(reader, link.path, shapes, contents.constants);
                });
            }
        } else if (is_loss(link)) {
            remarks.lose(link.path, problem_of(link));
        } else if (link.target != LinkInfo::Target::named_type) {  // That holds no values.
            remarks.leave_out(link.path, problem_of(link));
        }
    }
    return contents;
}

}  // namespace cistern::program
