/// \file
/// Finds the files of a request, and describes them while a job may be changing them.
#include "base/cast.hpp"
#include "base/message.hpp"
#include "base/path.hpp"
#include "conventions/description/patience.hpp"
#include "conventions/description/run.hpp"
#include "conventions/stack/stack.hpp"

#include <atomic>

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
    if (bytes > most_bytes) {
        return;
    }
    for (auto& entry : run.variables) {
        std::shared_ptr<const description::Variable>& described = entry.second.front().value;
        if (described->constant || run.coordinates.contains(described->path) ||
            !is_number(described->type)) {
            continue;
        }
        description::Variable variable = *described;
        try {
            variable.constant = reader.read_value(
                variable.path, {Shape::filled(variable.shape.size(), 0), variable.shape});
        } catch (const ChangedError&) {
            throw;
        } catch (const Error&) {
            continue;  // Whoever asks for its values meets this error again.
        }
        described = std::make_shared<const description::Variable>(std::move(variable));
    }
}

Stack open_file(const Request& request) {
    if (request.iterations) {
        throw NotFoundError(quote(request.name.native()) + " has no iterations to choose from");
    }
    return description::despite_commits([&] {
        description::Run run = description::describe_each(
            1, [&](std::size_t) { return Reader::open_file(request.name, request.threads); },
            request.group, 1);
        read_if_small(detail::reopen(run.origins.front()), run);
        return stack_of(run, request, true);
    });
}

Stack open_iterations(const Series& series, const std::vector<std::uint64_t>& ids,
                      const Request& request) {
    if (ids.empty()) {
        throw NotFoundError("there is no iteration to open in " + quote(request.name.native()));
    }
    std::atomic<bool> has_marks = false;
    const auto open_place = [&](std::size_t place) {
        Reader reader = series.read(ids[place]);
        if (detail::has_run_mark(reader)) {
            has_marks = true;
        }
        return reader;
    };
    const description::Run run =
        description::describe_each(ids.size(), open_place, request.group, request.threads);
    if (has_marks && !request.iterations) {
        series.warn_of_two_runs();
    }
    return stack_of(run, request, series.file(0) == series.file(1));
}

Stack open_series(const Series& series, std::vector<std::uint64_t> present,
                  const Request& request) {
    if (request.iterations) {
        for (const std::uint64_t id : *request.iterations) {
            if (!std::ranges::binary_search(present, id)) {
                throw NotFoundError(
                    concat("there is no iteration ", id, " in ", quote(request.name.native())));
            }
        }
        return open_iterations(series, *request.iterations, request);
    }
    for (;;) {
        try {
            return open_iterations(series, present, request);
        } catch (const NotFoundError&) {  // A job that keeps only its last iterations removes some.
            std::vector<std::uint64_t> left = series.iterations();
            if (std::ranges::includes(left, present)) {
                throw;
            }
            present = std::move(left);
        }
    }
}

Request with_normal_paths(Request request) {
    request.group = normal_path(request.group);
    for (std::vector<std::string>* const names : {&request.only, &request.dropped}) {
        for (std::string& name : *names) {
            name = normal_path(name);
        }
    }
    return request;
}

}  // namespace

Stack open(const Request& request) {
    const Request normal = with_normal_paths(request);
    const bool is_file = std::filesystem::is_regular_file(request.name);
    if (is_file && request.name.extension() != ".h5") {
        return open_file(normal);
    }
    const Series series = Series::open(request.name, request.threads);
    std::vector<std::uint64_t> present = series.iterations();
    return is_file && present.empty() ? open_file(normal)
                                      : open_series(series, std::move(present), normal);
}

}  // namespace cistern::stack
