#include "handles.hpp"

using namespace cistern;
using namespace cistern::c;

struct cistern_history {
    History history;
    std::vector<History::Entry> row = {};  ///< Keeps its memory from one call to the next.
};

int cistern_open_history(cistern_collector* collector, const char* name,
                         cistern_history** history) {
    clear(history);
    return guarded([&] {
        ParallelDataCollector& self = collector_from(collector);
        self.together([&] {
            required(name, "name");
            required(history, "history");
        });
        *history = new cistern_history{self.history(name)};
    });
}

int cistern_history_add(cistern_history* history, int64_t iteration, size_t count,
                        const char* const* columns, const double* values) {
    return guarded([&] {
        auto& [table, row] = required(history, "history");
        row.clear();
        try {
            const std::span<const double> numbers = array(values, count, "values");
            for (const std::string_view column : texts(columns, count, "columns")) {
                row.emplace_back(column, numbers[row.size()]);
            }
        } catch (const std::exception& error) {
            table.reject(error.what());
            return;
        }
        table.add(static_cast<std::uint64_t>(iteration), row);
    });
}

int cistern_history_reject(cistern_history* history, const char* reason) {
    return guarded([&] {
        required(history, "history").history.reject(reason != nullptr ? reason : "a bad row");
    });
}

int cistern_history_free(cistern_history* history) { return release(history, "history"); }
