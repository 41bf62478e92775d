/// \file
/// Finds the files of a request, and describes them while a job may be changing them.
#include "base/cast.hpp"
#include "base/message.hpp"
#include "base/path.hpp"
#include "conventions/description/patience.hpp"
#include "conventions/description/run.hpp"
#include "conventions/stack/stack.hpp"

namespace cistern::stack {
namespace {

/// A small file is read at once, so that all its columns are of one commit whatever a job does
/// next. A history's rows may be replaced after a restart.
void read_if_small(const Reader& reader, description::Run& run) {
    constexpr double most_bytes = 64 << 20;
    double bytes = 0;
    for (const auto& [path, track] : run.variables) {
        const description::Variable& variable = *track.front().value;
        bytes += static_cast<double>(variable.shape.elements()) *
                 static_cast<double>(variable.type.size());
    }
    for (auto& [path, track] : run.variables) {
        description::Variable variable = *track.front().value;
        const Type::Kind kind = variable.type.kind();
        if (bytes <= most_bytes && !variable.constant && !run.coordinates.contains(path) &&
            (is_number(variable.type) || kind == Type::Kind::boolean)) {
            variable.constant =
                reader.read_value(path, {Shape::filled(variable.shape.size(), 0), variable.shape});
            track.front().value =
                std::make_shared<const description::Variable>(std::move(variable));
        }
    }
}

Stack open_file(const Request& request) {
    return description::despite_commits([&] {
        description::Run run = description::describe_each(
            1, [&](std::size_t) { return Reader::open_file(request.name, request.threads); },
            request.group, 1);
        read_if_small(detail::reopen(run.origins.front()), run);
        return stack_of(run, request, true);
    });
}

Stack open_series(const Series& series, std::vector<std::uint64_t> present,
                  const Request& request) {
    for (const std::uint64_t id : request.iterations.value_or(std::vector<std::uint64_t>())) {
        if (!std::ranges::binary_search(present, id)) {
            throw NotFoundError(
                concat("there is no iteration ", id, " in ", quote(request.name.native())));
        }
    }
    while (!request.iterations.value_or(present).empty()) {
        std::optional<description::Run> run;
        try {
            const std::vector<std::uint64_t>& ids =
                request.iterations ? *request.iterations : present;
            run = description::describe_each(
                ids.size(), [&](std::size_t place) { return series.read(ids[place]); },
                request.group, request.threads);
        } catch (const NotFoundError&) {  // A job that keeps only its last iterations removes some.
            std::vector<std::uint64_t> left = series.iterations();
            if (request.iterations || std::ranges::includes(left, present)) {
                throw;
            }
            present = std::move(left);
            continue;
        }
        return stack_of(*run, request, series.file(0) == series.file(1));
    }
    throw NotFoundError(concat("there is no iteration to open in ", quote(request.name.native())));
}

}  // namespace

Stack open(const Request& given) {
    Request request = given;
    request.group = normal_path(given.group);
    for (std::string& name : request.only) {
        name = normal_path(name);
    }
    const bool is_file = std::filesystem::is_regular_file(request.name);
    std::optional<Series> series;
    std::vector<std::uint64_t> present;
    if (!is_file || request.name.extension() == ".h5") {
        series = Series::open(request.name, request.threads);
        present = series->iterations();
    }
    Stack stack = is_file && present.empty() && !request.iterations
                      ? open_file(request)
                      : open_series(series.value_or(Series::open(request.name)), present, request);
    if (!request.iterations && present.size() > 1) {
        series->warn_of_two_runs();
    }
    return stack;
}

}  // namespace cistern::stack
