#include "runner.hpp"

#include "base/sys/directory.hpp"
#include "site.hpp"
#include "timing.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <stdexcept>

namespace bench {
namespace {

Workload load_workload(const std::string& name, const Settings& settings, int rank, int ranks) {
    if (name == "e3sm") {
        if (settings.maps.empty()) {
            throw std::runtime_error("the workload e3sm needs --maps");
        }
        return make_e3sm(settings.maps, settings.scale, rank, ranks);
    }
    Workload workload = make_workload(name, settings.scale, rank, ranks);
    if (workload.is_sampled) {
        workload.sample = read_sample(settings.sample);
    }
    return workload;
}

Job make_job(const std::string& name, const Settings& settings) {
    Job job{MPI_COMM_WORLD, 0, 0, settings.directory, {}, {}};
    MPI_Comm_rank(job.comm, &job.rank);
    MPI_Comm_size(job.comm, &job.ranks);
    job.workload = load_workload(name, settings, job.rank, job.ranks);
    job.arrays = make_arrays(job.workload);
    return job;
}

/// A job that reads what all ranks have written, on a communicator of its own.
class Readers {
public:
    /// Collective. Ranks without a `key` take no part; the others are numbered in its order.
    Readers(const Job& all, std::optional<int> key,
            const std::function<Workload(int rank, int ranks)>& workload_of) {
        Job job{MPI_COMM_NULL, 0, 0, all.directory, {}, {}};
        MPI_Comm_split(all.comm, key ? 0 : MPI_UNDEFINED, key.value_or(0), &job.comm);
        if (key) {
            MPI_Comm_rank(job.comm, &job.rank);
            MPI_Comm_size(job.comm, &job.ranks);
            job.workload = workload_of(job.rank, job.ranks);
            job.arrays = make_arrays(job.workload);
            job_ = std::move(job);
        }
    }
    Readers(const Readers&) = delete;
    Readers& operator=(const Readers&) = delete;
    ~Readers() {
        if (job_) {
            MPI_Comm_free(&job_->comm);
        }
    }

    /// Null on the ranks that take no part.
    [[nodiscard]] Job* job() { return job_ ? &*job_ : nullptr; }

private:
    std::optional<Job> job_;
};

/// The lowest ranks read even parts.
Readers restarting(const Job& all, const Settings& settings) {
    const bool reads = settings.phases.contains(Phase::restart) && all.workload.maps.empty() &&
                       all.rank < settings.restart_ranks;
    return {all, reads ? std::optional(all.rank) : std::nullopt,
            [&](int rank, int ranks) { return redistributed(all.workload, rank, ranks); }};
}

/// Each rank takes the place of one on the next node.
Readers rotated(const Job& all, const std::string& workload, const Settings& settings,
                const NodePlacement& placement) {
    const int key = (all.rank + placement.distance_between_nodes) % all.ranks;
    return {all, settings.rotate ? std::optional(key) : std::nullopt,
            [&](int rank, int ranks) { return load_workload(workload, settings, rank, ranks); }};
}

class Runner {
public:
    Runner(const std::string& workload, const Settings& settings)
        : settings_(settings),
          job_(make_job(workload, settings)),
          restart_(restarting(job_, settings)),
          rotated_(rotated(job_, workload, settings, placement_)),
          result_{workload, job_.workload.bytes(), job_.ranks, settings.restart_ranks, {}} {}

    Measurement run() && {
        for (int repeat = 0; repeat < settings_.repeats; ++repeat) {
            for (const std::string& name : settings_.methods) {
                try {
                    const bool verifying = settings_.verify && repeat == 0;
                    run_one_iteration(name, verifying);
                    run_ten_iterations(name, verifying);
                } catch (const std::exception& error) {
                    throw std::runtime_error(name + " on " + result_.workload + ": " +
                                             error.what());
                }
            }
        }
        std::ranges::stable_sort(result_.samples, {}, &Samples::phase);
        return std::move(result_);
    }

private:
    [[nodiscard]] bool is_wanted(const Method& method, Phase phase) const {
        return settings_.phases.contains(phase) && method.supports(job_.workload, phase) &&
               (phase != Phase::restart || job_.workload.maps.empty());
    }

    void run_one_iteration(const std::string& name, bool verifying) {
        const auto method = make_method(name);
        const auto wanted = [&](Phase phase) { return is_wanted(*method, phase); };
        double& spent = spent_seconds_[{name, Phase::write}];
        if (std::ranges::none_of(std::array{Phase::write, Phase::sync, Phase::read, Phase::restart},
                                 wanted) ||
            spent > settings_.patience_seconds) {
            return;
        }

        start_run(*method);
        settle(result_.bytes);
        const Cost written = time_together([&] {
            method->open(job_);
            method->write(job_);
            method->close();
        });
        end_run(*method);
        spent += written.seconds;
        if (wanted(Phase::write)) {
            record(name, Phase::write, written, method->breakdown());
        }
        if (wanted(Phase::sync)) {
            const Cost synced = time_together([&] { sync_output(); });
            record(name, Phase::sync, {written.seconds + synced.seconds, written.peak_bytes});
        }
        if (wanted(Phase::read)) {
            Job* const readers = settings_.rotate ? rotated_.job() : &job_;
            record(name, Phase::read, time_read(*method, readers, verifying));
        }
        if (wanted(Phase::restart)) {
            record(name, Phase::restart, time_read(*method, restart_.job(), verifying));
        }
        if (verifying) {
            verify_output(*method);
        }
    }

    void run_ten_iterations(const std::string& name, bool verifying) {
        const auto method = make_method(name);
        double& spent = spent_seconds_[{name, Phase::tenth}];
        if (!is_wanted(*method, Phase::tenth) || spent > settings_.patience_seconds) {
            return;
        }

        start_run(*method);
        spent += time_together([&] {
                     for (method->open(job_); job_.iteration < 9; ++job_.iteration) {
                         method->write(job_);
                     }
                 }).seconds;
        settle(result_.bytes);
        const Cost written = time_together([&] { method->write(job_); });
        method->close();
        end_run(*method);
        record(name, Phase::tenth, written, method->breakdown());
        if (verifying) {
            verify_output(*method);
        }
    }

    void sync_output() const {
        if (placement_.nodes > 1) {  // A rank's sync of a file leaves other nodes' caches alone.
            if (placement_.is_first_on_node) {
                cistern::sys::sync_file_system(job_.directory);
            }
            barrier();
        }
        sync_tree(job_.directory, job_.rank, job_.ranks);
    }

    void start_run(Method& method) {
        empty_directory(job_.directory);
        job_.iteration = 0;
        method.before_run(job_);
    }

    static void end_run(Method& method) {
        method.after_run();
        barrier();
    }

    /// A rank without a job only waits.
    static Cost time_read(Method& method, Job* job, bool verifying) {
        if (job == nullptr) {
            return time_together([] {});
        }
        if (verifying) {
            erase(job->arrays);
        }
        const Cost cost = time_together([&] { method.read(*job); });
        if (verifying) {
            verify(job->workload, job->arrays);
        }
        return cost;
    }

    void verify_output(Method& method) {
        erase(job_.arrays);
        if (std::filesystem::exists(job_.hdf5_file())) {
            read_with_stock_hdf5(job_);
        } else {
            method.read(job_);
        }
        verify(job_.workload, job_.arrays, method.is_lossy() ? job_.workload.tolerance() : 0);
        if (method.is_lossy()) {
            job_.arrays = make_arrays(job_.workload);
        }
    }

    void record(const std::string& method, Phase phase, const Cost& cost,
                const std::map<std::string, double>& breakdown = {}) {
        auto& all = result_.samples;
        auto samples = std::ranges::find_if(all, [&](const Samples& other) {
            return other.method == method && other.phase == phase;
        });
        if (samples == all.end()) {
            samples = all.insert(samples, {method, phase, {}, tree_bytes(job_.directory), {}});
        }
        samples->costs.push_back(cost);
        if (cost.seconds <= std::ranges::min(samples->costs, {}, &Cost::seconds).seconds) {
            samples->breakdown = breakdown;
        }
    }

    const Settings& settings_;
    NodePlacement placement_;
    Job job_;
    Readers restart_;
    Readers rotated_;
    Measurement result_;
    std::map<std::pair<std::string, Phase>, double> spent_seconds_;
};

}  // namespace

Measurement measure(const std::string& workload, const Settings& settings) {
    return Runner(workload, settings).run();
}

}  // namespace bench
