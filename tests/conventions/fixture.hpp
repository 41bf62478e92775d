/// \file
/// A series in the test case's own directory, and short ways to write and judge it.
#pragma once

#include "support/support.hpp"

#include <cistern/cistern.hpp>

namespace test {

struct SeriesFixture {
    using Work = std::function<void(cistern::Writer&)>;

    /// Collective. Commits what `work` writes as iteration 0, and opens it.
    cistern::Reader write(const Work& work,
                          cistern::Access access = cistern::Access::create) const {
        cistern::ParallelDataCollector series(MPI_COMM_WORLD, directory / "sim", access);
        auto step = series.begin(0);
        work(step);
        step.commit();
        return series.read(0);
    }

    /// Collective. Checks that writing fails alike on all ranks.
    template <class Expected = cistern::UsageError>
    void check_refused(const Work& work, std::initializer_list<std::string_view> parts) const {
        check_fails_together<Expected>([&] { write(work); }, parts);
    }

    /// Collective. As `check_with_h5py`, with `it` the iteration's group.
    void judge(const std::string& script) const {
        check_with_h5py(directory / "sim_0.h5", "it = f['data/0']\n" + script);
    }

    /// Collective. A file that a script fills through h5py, as `f`.
    [[nodiscard]] cistern::Reader made_by_h5py(const std::string& script) const {
        const std::filesystem::path file = directory / "foreign.h5";
        create_with_h5py(file, script);
        return cistern::Reader::open_file(file);
    }

    std::filesystem::path directory = scratch();
};

inline bool is_last_rank() { return rank() == size() - 1; }

/// This rank's part of `all`. The parts are uneven, and with several ranks the first is empty.
template <class T>
std::vector<T> part_of(const std::vector<T>& all) {
    const auto edge = [&](int index) {
        const int busy = size() - 1;
        return all.begin() + (busy == 0 ? std::ssize(all) * index
                                        : std::ssize(all) * std::max(index - 1, 0) / busy);
    };
    return {edge(rank()), edge(rank() + 1)};
}

/// Calls `visit` with every range of `all`, the empty ones included, as a box and as its elements.
template <class T, class Visit>
void for_each_range(const std::vector<T>& all, Visit visit) {
    for (auto first = all.begin(); first != all.end(); ++first) {
        for (std::ptrdiff_t count = 0; count <= all.end() - first; ++count) {
            visit(cistern::Box{{first - all.begin()}, {count}},
                  std::vector<T>(first, first + count));
        }
    }
    visit(cistern::Box{{all.size()}, {0}}, std::vector<T>{});
}

}  // namespace test
