#include "conventions/description/meaning.hpp"

namespace cistern::description {

const Variable* Iteration::find(std::string_view path) const {
    const auto found = std::ranges::lower_bound(variables, path, {}, &Variable::path);
    return found != variables.end() && found->path == path ? &*found : nullptr;
}

Iteration describe(const Reader& reader, std::string_view start) {
    Objects objects(reader, start);
    for (const std::string& path : objects.listed()) {
        Variable& variable = *objects.variable(path);
        add_units(objects, variable);
        add_rulers(objects, variable);
        add_coordinates(objects, variable);
    }
    Iteration iteration;
    iteration.file_attributes = attributes_of(reader, std::nullopt);
    iteration.time = find_time(objects, iteration.file_attributes);
    std::move(objects).move_to(iteration);
    find_meshes(iteration);
    find_species(iteration);
    return iteration;
}

std::optional<Time> time_of(const Reader& reader) { return describe(reader, "time").time; }

}  // namespace cistern::description
