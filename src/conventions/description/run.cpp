#include "conventions/description/run.hpp"

#include "base/threads.hpp"
#include "conventions/description/patience.hpp"

#include <tuple>

namespace cistern::description {
namespace {

template <class T>
bool are_alike(const T& left, const T& right) {
    return left == right;
}

bool are_alike(const LinkInfo& left, const LinkInfo& right) {
    return std::tie(left.kind, left.target, left.destination, left.same_as, left.fault) ==
           std::tie(right.kind, right.target, right.destination, right.same_as, right.fault);
}

/// Notes the `value` that something has at places after all that the track has. `share` gives it an
/// owner, and is called only if it is new.
template <class T, class Share>
void add_span(Track<T>& track, std::size_t begin, std::size_t end, const T& value,
              const Share& share) {
    if (track.empty() || !are_alike(*track.back().value, value)) {
        track.push_back({begin, end, share()});
    } else if (track.back().end == begin) {
        track.back().end = end;
    } else {
        track.push_back({begin, end, track.back().value});
    }
}

template <class T>
void add_at(Track<T>& track, std::size_t place, T& value) {
    add_span(track, place, place + 1, value,
             [&] { return std::make_shared<const T>(std::move(value)); });
}

template <class T>
void append(Track<T>& track, const Track<T>& later) {
    for (const Span<T>& span : later) {
        add_span(track, span.begin, span.end, *span.value, [&] { return span.value; });
    }
}

template <class T>
void append(std::map<std::string, Track<T>>& tracks, const std::map<std::string, Track<T>>& later) {
    for (const auto& [path, track] : later) {
        append(tracks[path], track);
    }
}

/// All that a run keeps of one iteration.
struct Visit {
    Iteration iteration;
    detail::Origin origin;
    std::map<std::string, Value> coordinates = {};
};

Visit visit(const Reader& reader, std::string_view start) {
    Visit found{describe_unchanged(reader, start), detail::origin_of(reader)};
    for (const Variable& variable : found.iteration.variables) {
        if (variable.axes.size() == 1 && variable.axes[0].coordinates == variable.path) {
            found.coordinates.emplace(variable.path,
                                      reader.read_value(variable.path, {{0}, variable.shape}));
        }
    }
    return found;
}

void add_tracks(Run& run, std::size_t place, Visit& found) {
    for (Variable& variable : found.iteration.variables) {
        add_at(run.variables[variable.path], place, variable);
    }
    for (auto& [path, values] : found.coordinates) {
        add_at(run.coordinates[path], place, values);
    }
    for (auto& [path, attributes] : found.iteration.groups) {
        add_at(run.groups[path], place, attributes);
    }
    add_at(run.file_attributes, place, found.iteration.file_attributes);
    for (LinkInfo& link : found.iteration.skipped) {
        add_at(run.skipped[link.path], place, link);
    }
}

}  // namespace

Run describe_each(std::size_t count, const std::function<Reader(std::size_t)>& open,
                  std::string_view start, std::size_t threads) {
    constexpr std::size_t parts_per_thread = 8;  // So that all finish at about the same time.
    threads = threads == 0 ? default_threads() : threads;
    Run run;
    run.iterations.resize(count);
    run.origins.resize(count);
    run.times.resize(count);
    std::vector<Run> parts(std::min(count, threads * parts_per_thread));
    parallel_for(parts.size(), threads, [&](std::size_t part, std::size_t /*slot*/) {
        const std::size_t end = count * (part + 1) / parts.size();
        for (std::size_t place = count * part / parts.size(); place < end; ++place) {
            Visit found = despite_commits([&] { return visit(open(place), start); });
            add_tracks(parts[part], place, found);
            run.iterations[place] = found.origin.iteration.value_or(0);
            run.origins[place] = std::move(found.origin);
            run.times[place] = std::move(found.iteration.time);
        }
    });
    for (const Run& part : parts) {
        append(run.variables, part.variables);
        append(run.coordinates, part.coordinates);
        append(run.groups, part.groups);
        append(run.file_attributes, part.file_attributes);
        append(run.skipped, part.skipped);
    }
    return run;
}

Run describe_run(const Series& series, std::span<const std::uint64_t> iterations,
                 std::string_view start) {
    const auto open = [&](std::size_t place) { return series.read(iterations[place]); };
    return describe_each(iterations.size(), open, start, 0);
}

}  // namespace cistern::description
