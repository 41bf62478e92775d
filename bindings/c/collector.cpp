// Each collective call checks its arguments in `together`, so that all ranks go on or none.

#include "starting.hpp"
#include "writing.hpp"

using namespace cistern;
using namespace cistern::c;

static_assert(CISTERN_CREATE == static_cast<int>(Access::create) &&
              CISTERN_APPEND == static_cast<int>(Access::append) &&
              CISTERN_READ_WRITE == static_cast<int>(Access::read_write) &&
              CISTERN_READ_ONLY == static_cast<int>(Access::read_only));

struct cistern_collector {
    ParallelDataCollector collector;
    std::shared_ptr<Step> last_step = {};  ///< For the statistics, as a commit releases its writer.
};

ParallelDataCollector& c::collector_from(cistern_collector* handle) {
    return required(handle, "collector").collector;
}

namespace {

WriteStats stats_from(const cistern_collector* handle) {
    if (!required(handle, "collector").last_step) {
        throw UsageError("there are no statistics before an iteration has begun");
    }
    return handle->last_step->writer().stats();
}

/// Collective. Checks the number of an iteration, and the places for a call's results.
template <class... Result>
std::uint64_t check_together(ParallelDataCollector& collector, std::int64_t iteration,
                             Result*... results) {
    return collector.together([&] {
        (required(results, "the place for the result"), ...);
        return not_negative(iteration, "iteration");
    });
}

int open_collector(MPI_Comm comm, const char* name, int access, const char* options,
                   std::optional<MPI_Info> info, cistern_collector** collector) {
    clear(collector);
    return guarded([&] {
        Options settings;
        together(comm, [&] {
            required(collector, "collector");
            required(name, "name");
            if (access < CISTERN_CREATE || access > CISTERN_READ_ONLY) {
                refuse("access",
                       "CISTERN_CREATE, CISTERN_APPEND, CISTERN_READ_WRITE or CISTERN_READ_ONLY",
                       access);
            }
            settings = options_from(options, comm);
        });
        settings.info = info;
        *collector = new cistern_collector{{comm, name, static_cast<Access>(access), settings}};
    });
}

}  // namespace

int cistern_open(MPI_Comm comm, const char* name, int access, const char* options,
                 cistern_collector** collector) {
    return open_collector(comm, name, access, options, std::nullopt, collector);
}

int cistern_open_with_info(MPI_Comm comm, const char* name, int access, const char* options,
                           MPI_Info info, cistern_collector** collector) {
    return open_collector(comm, name, access, options, info, collector);
}

int cistern_open_f(MPI_Fint comm, const char* name, int access, const char* options,
                   const MPI_Fint* info, cistern_collector** collector) {
    const bool has_info = info != nullptr && is_mpi_running();
    return open_collector(comm_from_fortran(comm), name, access, options,
                          has_info ? std::optional(MPI_Info_f2c(*info)) : std::nullopt, collector);
}

int cistern_close(cistern_collector* collector) {
    return guarded([&] { take(collector, "collector")->collector.close(); });
}

int cistern_abandon_collector(cistern_collector* collector) {
    return guarded([&] { take(collector, "collector")->collector.abandon(); });
}

int cistern_begin(cistern_collector* collector, int64_t iteration, cistern_writer** step) {
    clear(step);
    return guarded([&] {
        ParallelDataCollector& self = collector_from(collector);
        const std::uint64_t id = check_together(self, iteration, step);
        *step = new cistern_writer{std::make_shared<Step>(self.begin(id))};
        collector->last_step = (*step)->step;
    });
}

int cistern_wait(cistern_collector* collector) {
    return guarded([&] { collector_from(collector).wait(); });
}

int cistern_open_iteration(cistern_collector* collector, int64_t iteration,
                           cistern_reader** reader) {
    clear(reader);
    return guarded([&] {
        ParallelDataCollector& self = collector_from(collector);
        Reader opened = self.read(check_together(self, iteration, reader));
        *reader = new cistern_reader{std::move(opened)};
    });
}

int cistern_iterations(cistern_collector* collector, int64_t** iterations, size_t* count) {
    clear(iterations);
    return guarded([&] {
        ParallelDataCollector& self = collector_from(collector);
        self.together([&] {
            required(count, "count") = 0;
            required(iterations, "iterations");
        });
        const std::vector<std::uint64_t> ids = self.iterations();
        *iterations = new_list(ids);
        *count = ids.size();
    });
}

int cistern_latest(cistern_collector* collector, int64_t* iteration) {
    return guarded([&] {
        ParallelDataCollector& self = collector_from(collector);
        self.together([&] { required(iteration, "iteration"); });
        *iteration = to_signed(self.latest());
    });
}

int cistern_wait_for_next(cistern_collector* collector, int64_t after, double timeout_seconds,
                          int64_t* iteration) {
    return guarded([&] {
        ParallelDataCollector& self = collector_from(collector);
        const std::optional<std::uint64_t> known = self.together([&] {
            required(iteration, "iteration");
            return optional_iteration(after, "after");
        });
        *iteration =
            to_signed(self.wait_for_next(known, std::chrono::duration<double>(timeout_seconds)));
    });
}

int cistern_remove_iteration(cistern_collector* collector, int64_t iteration) {
    return guarded([&] {
        ParallelDataCollector& self = collector_from(collector);
        self.remove(check_together(self, iteration));
    });
}

int cistern_remove_after(cistern_collector* collector, int64_t iteration) {
    return guarded([&] {
        ParallelDataCollector& self = collector_from(collector);
        self.remove_after(check_together(self, iteration));
    });
}

int cistern_restore(cistern_collector* collector, cistern_loader load, void* context,
                    int64_t* iteration) {
    return guarded([&] {
        ParallelDataCollector& self = collector_from(collector);
        self.together([&] {
            required(load, "load");
            required(iteration, "iteration");
        });
        *iteration = to_signed(self.restore([&](const Reader& reader) {
            const cistern_reader handle{reader};
            raise_status(load(&handle, context));
        }));
    });
}

int cistern_read_together(cistern_collector* collector, const cistern_reader* reader,
                          const char* name, const cistern_type* type, void* data, size_t count,
                          const cistern_block* block) {
    return guarded([&] {
        ParallelDataCollector& self = collector_from(collector);
        const MutableBuffer buffer = self.together([&] {
            reader_from(reader);
            required(name, "name");
            block_from(&required(block, "block"));
            return destination_from(type, data, count);
        });
        self.read_bytes(reader->reader, name, buffer, block->block);
    });
}

int cistern_together(cistern_collector* collector, int status) {
    return guarded([&] { collector_from(collector).together([&] { raise_status(status); }); });
}

int cistern_together_on(MPI_Comm comm, int status) {
    return guarded([&] { together(comm, [&] { raise_status(status); }); });
}

int cistern_together_on_f(MPI_Fint comm, int status) {
    return cistern_together_on(comm_from_fortran(comm), status);
}

int cistern_stats(const cistern_collector* collector, int64_t* bytes_in, int64_t* bytes_stored,
                  int64_t* rounds) {
    return guarded([&] {
        const WriteStats stats = stats_from(collector);
        required(bytes_in, "bytes_in") = to_signed(stats.bytes_in);
        required(bytes_stored, "bytes_stored") = to_signed(stats.bytes_stored);
        required(rounds, "rounds") = to_signed(stats.rounds);
    });
}

int cistern_phase_time(const cistern_collector* collector, int phase, double* seconds,
                       double* slowest_seconds, int* slowest_rank) {
    return guarded([&] {
        const WriteStats stats = stats_from(collector);
        const std::vector phases{stats.wait,     stats.plan,  stats.compress,
                                 stats.metadata, stats.write, stats.publish};
        const PhaseTime& time = item(phases, not_negative(phase, "phase"), "phase");
        required(seconds, "seconds") = time.seconds;
        required(slowest_seconds, "slowest_seconds") = time.slowest_seconds;
        required(slowest_rank, "slowest_rank") = time.slowest_rank;
    });
}
