/// \file
/// The iteration that the fault tests write. Every array counts up from the iteration's stamp, so
/// a torn or a mixed file cannot pass for a whole one.
#pragma once

#include <cistern/cistern.hpp>

#include <algorithm>
#include <numeric>

namespace faults {

struct Workload {
    MPI_Comm comm = MPI_COMM_WORLD;
    int rows = 4;
    bool in_background = false;

    /// A field split by columns, and particles in uneven numbers, in two rounds.
    void fill(cistern::Writer& step, std::int64_t stamp) const {
        int rank = 0;
        int size = 0;
        MPI_Comm_rank(comm, &rank);
        MPI_Comm_size(comm, &size);
        constexpr int columns = 1024;
        Numbers field;
        for (int row = 0; row < rows; ++row) {
            const Numbers line = counting(stamp + (row * size + rank) * columns, columns);
            field.insert(field.end(), line.begin(), line.end());
        }

        const int before = 50 * rank * (rank + 1);
        const int count = 100 * (rank + 1);
        step.write("particles", counting(stamp + before, count),
                   cistern::placed({50 * size * (size + 1)}, {before}, {count}));
        step.put("field", std::move(field), cistern::tiled({1, size}, {rows, columns}));
        step.set_attribute("", "stamp", stamp);
    }

    void write(cistern::ParallelDataCollector& out, std::uint64_t id, std::int64_t stamp) const {
        cistern::Writer step = out.begin(id);
        fill(step, stamp);
        if (in_background) {
            step.commit_async();
            out.wait();
        } else {
            step.commit();
        }
    }

    /// The stamp of a whole iteration; otherwise -1.
    static std::int64_t stamp_of(const cistern::Reader& step) {
        const auto stamp = step.attribute<std::int64_t>("", "stamp");
        const bool whole = std::ranges::all_of(std::array{"field", "particles"}, [&](auto name) {
            const Numbers values = step.read<std::int64_t>(name);
            return !values.empty() && values == counting(stamp, std::ssize(values));
        });
        return whole ? stamp : -1;
    }

private:
    using Numbers = std::vector<std::int64_t>;

    static Numbers counting(std::int64_t first, std::int64_t count) {
        Numbers numbers(static_cast<std::size_t>(count));
        std::iota(numbers.begin(), numbers.end(), first);
        return numbers;
    }
};

}  // namespace faults
