#include "handles.hpp"

using namespace cistern;
using namespace cistern::c;

struct cistern_series {
    Series series;
};

namespace {

const Series& series_from(const cistern_series* handle) {
    return required(handle, "series").series;
}

}  // namespace

int cistern_series_open(const char* name, cistern_series** series) {
    return cistern_series_open_with(name, 0, 0, series);
}

int cistern_series_open_with(const char* name, int threads, int unchecked,
                             cistern_series** series) {
    return create(series, "series", [&] {
        return Series::open(text(name, "name"), not_negative(threads, "threads"),
                            unchecked != 0 ? Checking::off : Checking::on);
    });
}

int cistern_series_free(cistern_series* series) { return release(series, "series"); }

int cistern_series_iterations(const cistern_series* series, int64_t** iterations, size_t* count) {
    return create_list(iterations, count, [&] { return series_from(series).iterations(); });
}

int cistern_series_latest(const cistern_series* series, int64_t* iteration) {
    return guarded(
        [&] { required(iteration, "iteration") = to_signed(series_from(series).latest()); });
}

int cistern_series_wait_for_next(const cistern_series* series, int64_t after,
                                 double timeout_seconds, int64_t* iteration) {
    return guarded([&] {
        int64_t& result = required(iteration, "iteration");
        result = to_signed(series_from(series).wait_for_next(
            optional_iteration(after, "after"), std::chrono::duration<double>(timeout_seconds)));
    });
}

int cistern_series_open_iteration(const cistern_series* series, int64_t iteration,
                                  cistern_reader** reader) {
    return create(reader, "reader",
                  [&] { return series_from(series).read(not_negative(iteration, "iteration")); });
}

int cistern_series_remove_iteration(const cistern_series* series, int64_t iteration) {
    return guarded([&] { series_from(series).remove(not_negative(iteration, "iteration")); });
}

int cistern_series_file(const cistern_series* series, int64_t iteration, char** path) {
    return create_text(path, [&] {
        return series_from(series).file(not_negative(iteration, "iteration")).string();
    });
}
