#include "conventions/description/meaning.hpp"

#include <tuple>

namespace cistern::description {
namespace {

template <class T>
bool are_equal(const T& left, const T& right) {
    return left == right;
}

bool are_equal(const LinkInfo& left, const LinkInfo& right) {
    return std::tie(left.kind, left.target, left.destination, left.same_as, left.fault) ==
           std::tie(right.kind, right.target, right.destination, right.same_as, right.fault);
}

/// Notes the `value` that something has at a `place` after all that the track has.
template <class T>
void extend(Track<T>& track, std::size_t place, T value) {
    if (track.empty() || !are_equal(*track.back().value, value)) {
        track.push_back({place, place + 1, std::make_shared<const T>(std::move(value))});
    } else if (track.back().end == place) {
        ++track.back().end;
    } else {
        track.push_back({place, place + 1, track.back().value});
    }
}

}  // namespace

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

Run describe_run(const Series& series, std::span<const std::uint64_t> iterations,
                 std::string_view start) {
    Run run;
    run.iterations.assign(iterations.begin(), iterations.end());
    for (std::size_t place = 0; place < iterations.size(); ++place) {
        const Reader reader = series.read(iterations[place]);
        Iteration iteration = describe(reader, start);
        run.origins.push_back(detail::origin_of(reader));
        run.times.push_back(std::move(iteration.time));
        for (Variable& variable : iteration.variables) {
            const std::string path = variable.path;
            if (variable.axes.size() == 1 && variable.axes[0].coordinates == path) {
                extend(run.coordinates[path], place,
                       reader.read_value(path, {{0}, variable.shape}));
            }
            extend(run.variables[path], place, std::move(variable));
        }
        for (auto& [path, attributes] : iteration.groups) {
            extend(run.groups[path], place, std::move(attributes));
        }
        extend(run.file_attributes, place, std::move(iteration.file_attributes));
        for (const LinkInfo& link : iteration.skipped) {
            extend(run.skipped[link.path], place, link);
        }
    }
    return run;
}

}  // namespace cistern::description
