#include "base/threads.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

namespace cistern {
namespace {

/// The lower of two limits, where 0 stands for none.
std::size_t tighter(std::size_t one, std::size_t other) {
    return one == 0 || other == 0 ? one + other : std::min(one, other);
}

/// The number that a variable starts with, as in `4(x2),3`, or 0.
std::size_t number_in_variable(const char* name) {
    const char* value = std::getenv(name);
    const std::string_view text = value != nullptr ? value : "";
    std::size_t number = 0;
    std::from_chars(text.data(), text.data() + text.size(), number);
    return number;
}

/// 0 if the launcher does not say.
std::size_t launched_ranks_on_node() {
    // Slurm comes last, since it counts the daemons of an mpirun that runs under it.
    for (const char* name : {"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS", "PALS_LOCAL_SIZE",
                             "MV2_COMM_WORLD_LOCAL_SIZE", "SLURM_STEP_TASKS_PER_NODE"}) {
        if (const std::size_t ranks = number_in_variable(name); ranks > 0) {
            return ranks;
        }
    }
    return 0;
}

/// 0 if the system does not say.
std::size_t cores_of_process(pid_t process) {
    std::array<cpu_set_t, 8> cores{};  // Linux has at most 8,192.
    if (sched_getaffinity(process, sizeof(cores), cores.data()) != 0) {
        return 0;
    }
    return static_cast<std::size_t>(CPU_COUNT_S(sizeof(cores), cores.data()));
}

/// The quota of one control group, of either version, rounded up to whole cores.
std::size_t quota_of_group(const std::filesystem::path& group) {
    long long time = 0;
    long long period = 0;
    if (!(std::ifstream("/sys/fs/cgroup" / group / "cpu.max") >> time >> period)) {
        std::ifstream("/sys/fs/cgroup/cpu" / group / "cpu.cfs_quota_us") >> time;
        std::ifstream("/sys/fs/cgroup/cpu" / group / "cpu.cfs_period_us") >> period;
    }
    return time > 0 && period > 0 ? static_cast<std::size_t>((time + period - 1) / period) : 0;
}

/// The lowest quota of this process's control group and of those above it.
std::size_t quota_of_process() {
    std::size_t cores = quota_of_group("");
    std::ifstream groups("/proc/self/cgroup");
    for (std::string line; std::getline(groups, line);) {  // As in "4:cpu,cpuacct:/jobs/17".
        const std::size_t path = line.find(":/");
        const std::string_view head = std::string_view(line).substr(0, path);
        if (path != std::string::npos && (head == "0:" || head.find("cpu") != std::string::npos)) {
            for (std::filesystem::path group = line.substr(path + 2); group.has_relative_path();
                 group = group.parent_path()) {
                cores = tighter(cores, quota_of_group(group));
            }
        }
    }
    return cores;
}

}  // namespace

std::size_t CoreLimits::share() const noexcept {
    // Being bound is not enough to tell: launchers also bind several ranks to one socket.
    const std::size_t for_all_ranks = tighter(std::max(job_cores, own_cores), quota_cores);
    const std::size_t for_each = std::min(own_cores, for_all_ranks / ranks_on_node);
    return tighter(std::max<std::size_t>(for_each, 1), omp_threads);
}

std::size_t default_threads(std::size_t ranks_if_unknown) {
    static const CoreLimits at_first = {.job_cores = cores_of_process(getppid()),
                                        .quota_cores = quota_of_process(),
                                        .ranks_on_node = launched_ranks_on_node(),
                                        .omp_threads = number_in_variable("OMP_NUM_THREADS")};
    CoreLimits limits = at_first;
    limits.own_cores = cores_of_process(0);
    limits.ranks_on_node = limits.ranks_on_node > 0 ? limits.ranks_on_node : ranks_if_unknown;
    return limits.share();
}

}  // namespace cistern
